//! The terrain's mesh, in cells. Every value of a vertex follows from the whole grid alone, so cells that
//! share one agree on it to the bit, and neither cracks nor seams in the light can open.

use super::heightmap::{Heights, grounds};
use super::{Settings, Stain, StainedRegion, look};
use crate::bounds::{Sweep, enclose};
use crate::quantizer::Quantizer;
use crate::{Batch, BatchContent, TierBatches};
use bake_build::{Action, Context, Error, Result, Stored, parallel};
use bake_bundle::cover::Region;
use bake_bundle::gltf::{Component, Mode};
use bake_bundle::ground::{Ground, SQUARE};
use bake_bundle::stream::{Encoding, Geometry, Stream, Streams};
use bytemuck::cast_slice;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, uvec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const MAX_CELLS: u64 = 65536;
/// Squares are drawn in bands this wide, so that a row's vertices are still in the GPU's cache for the next.
const BAND: u32 = 7;

#[derive(Serialize, Deserialize)]
pub struct BakeCells {
    pub settings: Settings,
    /// By tier.
    pub ground: Vec<Stored<Heights>>,
    /// By tier, in the order in which they are painted, each with its colour.
    pub stains: Vec<Vec<(Stain, Vec3, StainedRegion)>>,
    pub encoding: Encoding,
}

impl Action for BakeCells {
    const STAGE: &'static str = "terrain";
    type Output = Stored<TierBatches>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let grounds = grounds(context, &self.ground)?;
        // Every tier has the same cells, so the coarsest decides how many there can be.
        let count = grounds.iter().map(|ground| ground.squares()).fold(count(&self.settings), UVec2::min);
        let tiers: Vec<_> = grounds.iter().zip(&self.stains).collect();
        let cells = parallel::map_distinct(&tiers, |&(ground, stains)| {
            let (squares, whole) =
                ((self.settings.size(), ground.squares()), [UVec2::ZERO, ground.squares()]);
            let weigh = |(stain, color, region): &(Stain, Vec3, StainedRegion)| {
                Ok((*color, stain.weights(&Region::decode(&context.read(*region)?)?, ground, squares, whole)))
            };
            let stains: Vec<_> = stains.par_iter().map(weigh).collect::<Result<_>>()?;
            Ok(batches(ground, count, &self.settings, &stains, self.encoding))
        });
        context.put(cells.into_iter().collect::<Result<_>>()?)
    }
}

/// How many cells the settings ask for along X and Z.
fn count(settings: &Settings) -> UVec2 {
    let size = settings.size().as_dvec2();
    let cell = settings.cell_size.map_or(size.max_element() / 4.0, |cell| cell.0);
    (size / cell + 0.5).as_uvec2().max(UVec2::ONE)
}

pub fn check(settings: &Settings) -> Result<()> {
    match count(settings).as_u64vec2().element_product() {
        ..=MAX_CELLS => Ok(()),
        cells => Err(Error::new(format!("this makes {cells} cells, and the limit is {MAX_CELLS}"))
            .hint("each cell is a draw: make them larger")
            .key(&["cell_size"])),
    }
}

/// `stains` are colours, each with its weight at every corner.
pub fn batches(
    ground: &Ground,
    count: UVec2,
    settings: &Settings,
    stains: &[(Vec3, Vec<f32>)],
    encoding: Encoding,
) -> Vec<Batch> {
    let batch = |index: u32| {
        let cell = uvec2(index % count.x, index / count.x);
        let [first, last] = [cell, cell + 1].map(|corner| corner * ground.squares() / count);
        let (corners, indices) = mesh(first, last);
        // Nodes stay at the origin: with translations of their own, two cells would round a vertex apart.
        let grid = Quantizer::MILLIMETRE;
        let position = |&corner: &UVec2| ground.vertex(corner).map(|value| grid.snap(value)).as_vec3();
        let positions: Vec<Vec3> = corners.iter().map(position).collect();
        let mut attributes = attributes(ground, &corners, &positions, settings, stains, encoding);
        attributes.insert("POSITION".into(), grid.store(encoding, &positions));
        let indices = Stream::indices(encoding, &indices, corners.len(), Mode::Triangles);
        let geometry = Geometry { mode: Mode::Triangles, attributes, indices };
        Batch {
            name: format!("{},{}", cell.x, cell.y),
            bounds: enclose(DVec3::ZERO, positions.len(), |i| [Sweep::point(positions[i])]),
            count: 0,
            discs: Vec::new(),
            colliders: 0,
            content: BatchContent::Terrain { translation: DVec3::ZERO, geometry },
        }
    };
    (0..count.element_product()).into_par_iter().map(batch).collect()
}

/// The grid's corners from `first` to `last`, in the order of their first use, and the triangles.
fn mesh(first: UVec2, last: UVec2) -> (Vec<UVec2>, Vec<u32>) {
    let size = last - first;
    let mut indices = Vec::with_capacity(6 * size.element_product() as usize);
    for band in (0..size.x).step_by(BAND as usize) {
        for row in 0..size.y {
            for column in band..size.x.min(band + BAND) {
                indices.extend(SQUARE.map(|[x, z]| (row + z) * (size.x + 1) + column + x));
            }
        }
    }
    let corners: Vec<_> =
        (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| uvec2(x, z))).collect();
    (meshopt::optimize_vertex_fetch(&mut indices, &corners), indices)
}

fn attributes(
    ground: &Ground,
    corners: &[UVec2],
    positions: &[Vec3],
    settings: &Settings,
    stains: &[(Vec3, Vec<f32>)],
    encoding: Encoding,
) -> Streams {
    let across = |corner: UVec2, step: UVec2| {
        ground.vertex((corner + step).min(ground.squares())) - ground.vertex(corner.saturating_sub(step))
    };
    let normal =
        |&corner: &UVec2| across(corner, UVec2::Y).cross(across(corner, UVec2::X)).normalize().as_vec3();
    let normals: Vec<Vec3> = corners.iter().map(normal).collect();
    let mut streams =
        Streams::from([("NORMAL".into(), Stream::directions(encoding, cast_slice(&normals), 3))]);
    if look::has_vertex_colors(settings) {
        let palette = look::palette(settings);
        let paint = |(at, normal): (&Vec3, &Vec3)| {
            look::vertex_color(settings, &palette, at.y.into(), normal.as_dvec3())
        };
        let stain = |(under, corner): (Vec3, &UVec2)| {
            let index = (corner.y * (ground.squares().x + 1) + corner.x) as usize;
            stains.iter().fold(under, |under, (color, weights)| under.lerp(*color, weights[index]))
        };
        let colors: Vec<Vec3> = positions.iter().zip(&normals).map(paint).zip(corners).map(stain).collect();
        streams.insert("COLOR_0".into(), Stream::unorm(encoding, cast_slice(&colors), 3, Component::U8));
    }
    if settings.texture.is_some() || settings.normal_map.is_some() {
        let (size, repeat) = (settings.size().as_dvec2(), look::uv_size(settings));
        let uv = |&corner: &UVec2| ((ground.vertex(corner).xz() + 0.5 * size) / repeat).as_vec2();
        let uvs: Vec<Vec2> = corners.iter().map(uv).collect();
        // One grid for all cells, so that they round alike.
        let exponent = Quantizer::holding((size / repeat).max_element()).exponent.max(-16);
        streams.insert("TEXCOORD_0".into(), Stream::on_grid(encoding, cast_slice(&uvs), &[exponent; 2]));
    }
    if settings.normal_map.is_some() {
        // U runs along +X, and the picture's up is -Z.
        let tangent = |&corner: &UVec2| across(corner, UVec2::X).normalize().as_vec3().extend(1.0);
        let tangents: Vec<Vec4> = corners.iter().map(tangent).collect();
        streams.insert("TANGENT".into(), Stream::directions(encoding, cast_slice(&tangents), 4));
    }
    streams
}
