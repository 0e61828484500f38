//! Tangents for the few materials that glTF does not let go without them.

use crate::model::{Attribute, Primitive};
use bake_bundle::gltf::{Material, Mode};
use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Vec2, Vec3};

/// The UV set to make tangents from, if `material` needs them. A loader makes its own only for a normal map.
pub fn needed_by(material: &Material) -> Option<usize> {
    let directed = ["clearcoatNormalTexture", "anisotropyTexture"];
    let mut slots = material.textures().into_iter();
    let set = slots.find(|(key, _)| directed.contains(&key.as_str())).map(|(_, slot)| slot.mapping().0);
    let set = set.or(material.extensions.contains_key("KHR_materials_anisotropy").then_some(0));
    set.filter(|_| material.normal_texture.is_none())
}

/// Gives triangles MikkTSpace tangents, and flat normals, where they have none. Their vertices come apart, and
/// are welded again later.
pub fn add(primitive: &mut Primitive, uv_set: usize) {
    if primitive.mode != Mode::Triangles || primitive.attributes.contains_key("TANGENT") {
        return;
    }
    *primitive = primitive.rearranged(&primitive.indices, (0..primitive.indices.len() as u32).collect());
    let flat = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize_or(Vec3::Y).to_array(); 3];
    let flat = primitive.positions.as_chunks().0.iter().flat_map(flat).flatten();
    primitive
        .attributes
        .entry("NORMAL".into())
        .or_insert_with(|| Attribute { width: 3, values: flat.collect() });

    let mut corners = Corners {
        positions: &primitive.positions,
        normals: primitive.normals().unwrap_or_default(),
        uvs: primitive.uvs(uv_set).unwrap_or_default(),
        tangents: vec![[0.0; 4]; primitive.positions.len()],
    };
    // A corner that gets no tangent is given some direction along its face below.
    _ = bevy_mikktspace::generate_tangents(&mut corners);
    let values = corners.tangents.into_flattened();
    primitive.attributes.insert("TANGENT".into(), Attribute { width: 4, values });
    super::repair::tangents(primitive);
}

struct Corners<'a> {
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    uvs: &'a [Vec2],
    tangents: Vec<[f32; 4]>,
}

/// Maths that is the same on every platform.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.positions.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[3 * face + corner].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[3 * face + corner].into()
    }

    /// MikkTSpace counts V upwards.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs.get(3 * face + corner).map_or([0.0; 2], |uv| [uv.x, 1.0 - uv.y])
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map_or([0.0; 4], |space| space.tangent_encoded());
    }
}
