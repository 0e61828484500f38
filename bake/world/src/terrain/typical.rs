//! The colour that the terrain's texture has under a cover.

use super::decode::HeightFile;
use super::heightmap::TILED_SQUARES;
use super::sampled::Sampled;
use super::{Stain, StainedRegion};
use bake_build::{Action, Blob, Context, Result};
use bake_bundle::cover::Region;
use bake_bundle::tiles::Rect;
use bake_import::model::Pixels;
use bake_texture::{Kind, srgb};
use glam::{DVec2, UVec2, Vec2, Vec3, uvec2};
use serde::{Deserialize, Serialize};

/// Places that are tried along each side.
const SIDE: u32 = 96;

#[derive(Serialize, Deserialize)]
pub struct TypicalColor {
    pub texture: Blob,
    /// Absent for a texture that repeats, all of which is under any cover.
    pub under: Option<Under>,
}

/// Where a cover grows.
#[derive(Serialize, Deserialize)]
pub struct Under {
    pub heightmap: HeightFile,
    pub size: Vec2,
    pub stain: Stain,
    pub region: StainedRegion,
}

impl Action for TypicalColor {
    const STAGE: &'static str = "swatch";
    type Output = Vec3;

    /// The median, which a path or a pond does not shift.
    fn run(&self, context: &Context) -> Result<Vec3> {
        let picture = Pixels::Encoded(self.texture).decode_as(context, Kind::Color)?;
        let (size, whole) = (UVec2::from(picture.dimensions()), Rect { min: DVec2::ZERO, max: DVec2::ONE });
        let uvs =
            self.under.as_ref().map_or_else(|| Ok(lattice(whole).collect()), |under| under.uvs(context))?;
        let texel = |uv: DVec2| picture[(uv * size.as_dvec2()).as_uvec2().min(size - 1).into()].0;
        let mut texels: Vec<_> = uvs.into_iter().map(texel).collect();
        Ok(Vec3::from([0, 1, 2].map(|channel| {
            let middle = texels.len() / 2;
            srgb::to_linear(texels.select_nth_unstable_by_key(middle, |texel| texel[channel]).1[channel])
        })))
    }
}

impl Under {
    /// Of places where it is at least half as thick as anywhere. There is at least one.
    fn uvs(&self, context: &Context) -> Result<Vec<DVec2>> {
        let (map, size) = (self.heightmap.decode(context, &mut Vec::new())?, self.size.as_dvec2());
        let (region, squares) =
            (Region::decode(&context.read(self.region)?)?, map.squares(self.size, None, TILED_SQUARES));
        let (ground, square) = (Sampled::new(&map, self.size, squares), size / squares.as_dvec2());
        let weigh = |at: DVec2| {
            let (uv, window) = (at / size + 0.5, ground.window(Rect::centered(at, square)));
            let corner = (uv * squares.as_dvec2()).round().as_uvec2();
            (uv, self.stain.weights(&region, &window, (self.size, squares), [corner; 2])[0])
        };
        let places: Vec<_> = lattice(region.rect).map(weigh).collect();
        let most = places.iter().map(|place| place.1).fold(0.0, f32::max);
        Ok(places.into_iter().filter(|place| place.1 >= 0.5 * most).map(|place| place.0).collect())
    }
}

fn lattice(rect: Rect) -> impl Iterator<Item = DVec2> {
    let share = |i: u32| (uvec2(i % SIDE, i / SIDE).as_dvec2() + 0.5) / f64::from(SIDE);
    (0..SIDE * SIDE).map(move |i| rect.min + rect.size() * share(i))
}
