//! What a ray meets of a plant's triangles, and of the ground.

use crate::render::decode_image;
use bake_bundle::World;
use bake_bundle::billboard::Eye;
use bake_bundle::gltf::AlphaMode;
use bake_bundle::ground::Ground;
use bake_bundle::reader::{Instance, Primitive};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles, vec3};
use image::RgbaImage;
use std::collections::HashMap;
use std::ops::Range;

pub struct Ray<'a> {
    pub world: &'a World,
    pub eye: Eye,
    /// Of unit length.
    pub direction: Vec3,
    /// By texture, as they are needed. One that cannot be read is solid.
    pub pictures: HashMap<usize, Option<RgbaImage>>,
}

impl Ray<'_> {
    pub fn at(&self, distance: f32) -> DVec3 {
        self.eye.position.truncate().as_dvec3() + (self.direction * distance).as_dvec3()
    }

    /// Whether it passes within `radius` of a point ahead of the eye, or around it.
    pub fn passes(&self, point: DVec3, radius: f32) -> bool {
        let toward = (point - self.at(0.0)).as_vec3();
        (toward - self.direction * toward.dot(self.direction).max(0.0)).length() <= radius
    }

    /// Where in `span` it first goes under the ground.
    pub fn meets_ground(&self, ground: &Ground, span: Range<f32>) -> Option<f32> {
        let is_under = |&distance: &f32| {
            let at = self.at(distance);
            ground.rect().holds(at.xz()) && at.y < ground.surface(at.xz()).height
        };
        (0..=512).map(|step| span.start + (span.end - span.start) * step as f32 / 512.0).find(is_under)
    }

    /// The distance to the nearest of `triangles` that shows where the ray meets it, with one of its vertices.
    pub fn meets(
        &mut self,
        primitive: &Primitive,
        instance: Instance,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> Option<(f32, usize)> {
        let (pose, from) =
            (self.world.scene.pose(primitive, instance, self.eye), (self.at(0.0) - instance.pivot).as_vec3());
        let meet = |triangle: [u32; 3]| {
            let corners =
                triangle.map(|vertex| pose(vertex as usize)).map(|(pivot, offset)| pivot + offset - from);
            let (distance, weights) = through(corners, self.direction)?;
            self.shows(primitive, triangle, weights).then_some((distance, triangle[0] as usize))
        };
        triangles.filter_map(meet).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// False where a cut-out has a hole.
    fn shows(&mut self, primitive: &Primitive, triangle: [u32; 3], weights: Vec3) -> bool {
        let World { bundle, scene, .. } = self.world;
        let material = &scene.materials[primitive.material].gltf;
        let slot =
            material.pbr.base_color_texture.as_ref().filter(|_| material.alpha_mode != AlphaMode::Opaque);
        let Some((slot, uvs)) = slot.and_then(|slot| Some((slot, primitive.uvs(slot.mapping().0)?))) else {
            return true;
        };
        let read = || decode_image(bundle, &scene.textures[slot.index].uri).ok();
        let Some(picture) = self.pictures.entry(slot.index).or_insert_with(read) else { return true };
        let uv: Vec2 = (0..3).map(|corner| uvs[triangle[corner] as usize] * weights[corner]).sum();
        let (uv, size) = (slot.mapping().1.transform_point2(uv), UVec2::from(picture.dimensions()));
        let alpha = picture[((uv - uv.floor()) * size.as_vec2()).as_uvec2().min(size - 1).into()][3];
        // An impostor has no cutoff: its alpha is how much of a texel is covered.
        f32::from(alpha) / 255.0 >= material.cutoff().max(0.2)
    }
}

/// The distance from the origin along `direction` to a triangle, and the weights of its corners there.
fn through([a, b, c]: [Vec3; 3], direction: Vec3) -> Option<(f32, Vec3)> {
    let (first, second) = (b - a, c - a);
    let (across, upward) = (direction.cross(second), first.cross(a));
    let [u, v, distance] =
        [-a.dot(across), direction.dot(upward), second.dot(upward)].map(|own| own / first.dot(across));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some((distance, vec3(1.0 - u - v, u, v)))
}
