//! A mesh in the viewer's daylight, with its own shadows, under several suns at once.

use crate::raster::{Camera, Finished, Finishes, RasterMesh, Sample, luminance};
use bake_bundle::light::{GROUND_LIGHT, LEAF_TRANSLUCENCY, SKY_LIGHT, SUN_ELEVATION, SUN_LIGHT};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use std::array::from_fn;

/// Suns are in groups of four, one to a lane.
const GROUPS: usize = 2;
pub const SUNS: usize = 4 * GROUPS;
/// Degrees. Instances turn, so the viewer's sun may stand on any side.
const ELEVATIONS: [f32; SUNS] = {
    let mut elevations = [SUN_ELEVATION; SUNS];
    (elevations[2], elevations[5]) = (25.0, 55.0);
    elevations
};
/// Texels of a shadow map across the plant's box, as in `validate`.
const RESOLUTION: f32 = 256.0;
/// Texels by which a look-up steps off its own surface.
const LIFT: f32 = 1.5;
/// Light above this is compressed, as a display does, so that a few highlights do not outweigh a crown.
const SHOULDER: f32 = 0.28;

/// Brightness under each sun.
pub type Lights = [Vec4; GROUPS];

/// Where each sun's shadow map lies.
pub struct Suns(pub [Camera; SUNS]);

/// Four vectors: their X, Y and Z.
type Lanes = [Vec4; 3];

fn lanes(vectors: [Vec3; 4]) -> Lanes {
    from_fn(|axis| Vec4::from_array(vectors.map(|vector| vector[axis])))
}

#[inline]
fn dot([x, y, z]: &Lanes, vector: Vec3) -> Vec4 {
    *x * vector.x + *y * vector.y + *z * vector.z
}

/// Four suns, and what each reaches.
struct Group {
    toward: Lanes,
    /// [`Camera::project`], as three rows and an offset.
    rows: [Lanes; 3],
    offset: Lanes,
    /// The width and height of each map, and where it starts in `nearness`.
    layout: Lanes,
    nearness: Vec<f32>,
}

/// One mesh under the suns.
pub struct Daylight<'a> {
    pub scene: &'a RasterMesh,
    finishes: &'a Finishes,
    groups: [Group; GROUPS],
    texel: f32,
}

impl Suns {
    /// `first` is the share of a step by which they are turned.
    pub fn around(scene: &RasterMesh, first: f32) -> Self {
        Self::at(scene, from_fn(|sun| [(sun as f32 + first) * 360.0 / SUNS as f32, ELEVATIONS[sun]]))
    }

    /// Each has an azimuth and an elevation, in degrees.
    pub fn at(scene: &RasterMesh, suns: [[f32; 2]; SUNS]) -> Self {
        let [least, most] = scene.extent();
        let texel = (least.distance(most) / RESOLUTION).max(1e-9);
        Self(suns.map(|[azimuth, elevation]| {
            Camera::framing(&scene.positions, Camera::orbit(azimuth / 360.0, elevation / 360.0), texel, 8)
        }))
    }

    pub fn on<'a>(&self, scene: &'a RasterMesh, finishes: &'a Finishes) -> Daylight<'a> {
        let casters = scene.surfaces.iter().any(|surface| surface.is_blended).then(|| {
            let mut casters = scene.clone();
            casters.triangles.retain(|&triangle| !scene.surface(triangle).is_blended);
            casters
        });
        let map = |camera| casters.as_ref().unwrap_or(scene).render(camera, true).nearness();
        let mut maps = self.0.par_iter().map(map).collect::<Vec<_>>().into_iter();
        let group = |group: usize| {
            let cameras: [&Camera; 4] = from_fn(|lane| &self.0[4 * group + lane]);
            let row = |axis: usize| {
                let sign = if axis == 1 { -1.0 } else { 1.0 };
                lanes(cameras.map(|camera| camera.rotation.row(axis) * (sign / camera.pixel)))
            };
            let mut nearness = Vec::new();
            let mut append = |_| {
                let (map, start) = (maps.next().expect("a map for each sun"), nearness.len());
                nearness.extend(map.values);
                map.size.as_vec2().extend(start as f32)
            };
            Group {
                layout: lanes(from_fn(&mut append)),
                toward: lanes(cameras.map(Camera::toward)),
                rows: from_fn(row),
                offset: lanes(cameras.map(|camera| camera.project(Vec3::ZERO))),
                nearness,
            }
        };
        Daylight { scene, finishes, groups: from_fn(group), texel: self.0[0].pixel }
    }
}

impl Group {
    /// 1 for each sun that reaches a point on a face, and else 0.
    #[inline(always)]
    fn reaches(&self, point: Vec3, face: Vec3, lift: f32) -> Vec4 {
        // Floats from this one on are whole, and count up as their bits do. It saves twelve conversions.
        const WHOLE: f32 = (1 << 23) as f32;
        let along = |axis: usize| dot(&self.rows[axis], point) + self.offset[axis];
        let texel =
            |axis: usize| (along(axis) - 0.5).min(self.layout[axis] - 1.0).max(Vec4::ZERO) + WHOLE - WHOLE;
        let indices = texel(1) * self.layout[0] + texel(0) + self.layout[2] + WHOLE;
        let read = |index: f32| self.nearness[(index.to_bits() - WHOLE.to_bits()) as usize];
        let nearest = Vec4::new(read(indices.x), read(indices.y), read(indices.z), read(indices.w));
        // A shadow map is biased by the slope of its faces, here about 1.5 times the tangent.
        let cosine = dot(&self.toward, face).abs().max(Vec4::splat(0.15));
        let slant = (cosine.recip() - cosine) * 1.4 + 0.4;
        Vec4::select((along(2) + slant + lift).cmpge(nearest), Vec4::ONE, Vec4::ZERO)
    }
}

#[inline]
pub fn ambient(direction: Vec3) -> Vec3 {
    GROUND_LIGHT.lerp(SKY_LIGHT, 0.5 + 0.5 * direction.y)
}

/// A sample in the light.
pub struct Lit {
    pub light: Lights,
    /// 1 for each sun that reaches it, and else 0.
    reaches: Lights,
    surface: Finished,
    translucency: f32,
}

impl Daylight<'_> {
    /// The brightness of a sample to an eye that lies `toward` it, as `shade` in the viewer's `light.wgsl` has it.
    #[inline(always)]
    pub fn shade(&self, sample: &Sample, toward: Vec3) -> Lit {
        let (point, lift) = match sample.is_cutout {
            true => (sample.position, LIFT),
            false => (sample.position + sample.normal * (LIFT * self.texel), 0.0),
        };
        let surface = self.finishes.at(self.scene, sample);
        let Finished { color, normal, finish: Vec3 { x: openness, y: roughness, z: metallic }, emission } =
            surface;
        let is_leaf =
            sample.is_cutout && !self.scene.surface(self.scene.triangles[sample.triangle]).is_blended;
        let translucency = if is_leaf { LEAF_TRANSLUCENCY } else { 0.0 };
        let diffuse = color * (1.0 - metallic);
        let specular = color * metallic + 0.04 * (1.0 - roughness) * (1.0 - metallic);
        let (facing_eye, width) = (normal.dot(toward), (roughness * roughness).max(0.02));
        let mirrored = ambient(2.0 * facing_eye * normal - toward);
        let skylit = emission + (diffuse * ambient(normal) + specular * mirrored) * openness;
        let (diffuse, specular) = (diffuse * SUN_LIGHT, specular * SUN_LIGHT);
        let (mut light, mut reaches) = (Lights::default(), Lights::default());
        for (index, group) in self.groups.iter().enumerate() {
            reaches[index] = group.reaches(point, sample.face, lift);
            let (facing, mut highlight) = (dot(&group.toward, normal) * reaches[index], Vec4::ZERO);
            if specular != Vec3::ZERO {
                // The squared length of the sum of the ways to sun and eye, which is along the halfway vector.
                let sum = (dot(&group.toward, toward) * 2.0 + 2.0).max(Vec4::splat(1e-4));
                let aligned = ((facing + facing_eye) * (facing + facing_eye) / sum).min(Vec4::ONE);
                let lobe = width / (aligned * (width * width - 1.0) + 1.0);
                highlight =
                    (lobe * lobe / sum.max(Vec4::ONE)).min(Vec4::splat(50.0)) * facing.max(Vec4::ZERO);
            }
            let direct = facing.max(facing * -translucency);
            for (at, channel) in Vec3::AXES.into_iter().enumerate() {
                light[index] +=
                    shown(direct * diffuse[at] + highlight * specular[at] + skylit[at]) * luminance(channel);
            }
        }
        Lit { light, reaches, surface, translucency }
    }

    /// Adds how a sample answers a tilt of its vertices' normals. Highlights are taken for diffuse light.
    #[inline(always)]
    pub fn add_slopes(
        &self,
        sample: &Sample,
        Lit { light, reaches, surface, translucency }: &Lit,
        to: &mut Slopes,
    ) {
        let (color, normal) = (surface.color * (1.0 - 0.5 * surface.finish.z), surface.normal);
        let (sun, sky) = (luminance(color * SUN_LIGHT), luminance(color * (SKY_LIGHT - GROUND_LIGHT)) / 2.0);
        let side = if sample.is_flipped { -1.0 } else { 1.0 };
        to.weight += sun;
        for (group, slopes) in to.lanes.iter_mut().enumerate() {
            let [x, y, z] = self.groups[group].toward;
            let facing = dot(&[x, y, z], normal);
            let through = Vec4::splat(-translucency);
            let gain = (2.0 - light[group] / SHOULDER).clamp(Vec4::splat(0.1), Vec4::ONE) * side;
            let sun =
                Vec4::select(facing.cmpgt(Vec4::ZERO), Vec4::ONE, through) * reaches[group] * gain * sun;
            let free = [x * sun, y * sun + gain * sky, z * sun];
            // A normal keeps its length.
            let along = dot(&free, normal);
            to.directed[group] += along * side;
            (0..3).for_each(|axis| slopes[axis] += free[axis] - along * normal[axis]);
        }
    }
}

/// How the brightness of some pixels under each sun answers a tilt of their normals.
#[derive(Default)]
pub struct Slopes {
    lanes: [Lanes; GROUPS],
    /// The part of the brightness that is in proportion to the normals.
    directed: Lights,
    /// How bright the pixels could be.
    pub weight: f32,
}

impl Slopes {
    #[inline]
    pub fn along(&self, tilt: Vec3) -> Lights {
        [dot(&self.lanes[0], tilt), dot(&self.lanes[1], tilt)]
    }

    /// The same without taking the tilt for small: a normal that turns any way leaves the light that it faced.
    #[inline]
    pub fn exactly(&self, tilt: Vec3) -> Lights {
        let (along, kept) = (self.along(tilt), (1.0 + tilt.length_squared()).sqrt().recip());
        from_fn(|group| (self.directed[group] + along[group]) * kept - self.directed[group])
    }

    /// The tilt that does most for this mix of suns.
    #[inline]
    pub fn toward(&self, mix: Lights) -> Vec3 {
        let axis =
            |axis: usize| self.lanes.iter().zip(mix).map(|(lanes, mix)| lanes[axis] * mix).sum::<Vec4>();
        Vec3::from_array(from_fn(|at| axis(at).element_sum()))
    }
}

#[inline]
pub fn shown(light: Vec4) -> Vec4 {
    let over = (light / SHOULDER - 1.0).max(Vec4::ZERO);
    light.min(Vec4::splat(SHOULDER)) + SHOULDER - SHOULDER / (1.0 + over + over * over * 0.6)
}
