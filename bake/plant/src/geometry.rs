//! Primitives to streams: weld, order for the GPU, quantize and compress.

use bake_bundle::gltf::{Component, Mode};
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bake_bundle::wind::WEIGHTS_ATTRIBUTE;
use bake_import::model::{Attribute, Material, Primitive};
use bytemuck::cast_slice;
use glam::Vec2;
use meshopt::VertexStream;
use rayon::prelude::*;
use std::sync::Arc;

/// Texture coordinates are rounded to 2^-14: an eighth of a texel of a 4K texture, at worst.
const UV_EXPONENT: i32 = -14;

/// The exponents of the powers of two that values are rounded to.
#[derive(Clone, Copy, Debug)]
pub struct Precision {
    pub positions: i32,
    pub uvs: i32,
}

/// The exponent for the UVs of a variant with these materials. A texture transform magnifies their rounding.
pub fn uv_exponent(materials: &[Arc<Material>]) -> i32 {
    let slots = materials.iter().flat_map(|material| material.gltf.textures());
    let gains = slots.map(|(_, slot)| slot.mapping().1.matrix2.abs() * Vec2::ONE);
    let gain = gains.fold(Vec2::ONE, Vec2::max).max_element().min(1e30);
    UV_EXPONENT - libm::ilogbf(gain.next_down()) - 1
}

/// Merges equal vertices, drops unused ones, and orders the rest for the vertex cache and for fetching.
pub fn optimize(primitive: &Primitive) -> Primitive {
    let count = primitive.positions.len();
    let sized = |values: &[f32], width| {
        let mut stream = VertexStream::new(values.as_ptr());
        (stream.size, stream.stride) = (width * 4, width * 4);
        stream
    };
    let attributes = primitive.attributes.values().map(|attribute| sized(&attribute.values, attribute.width));
    let streams: Vec<_> = attributes.chain([sized(cast_slice(&primitive.positions), 3)]).collect();
    let (unique, remap) = meshopt::generate_vertex_remap_multi(count, &streams, Some(&primitive.indices));

    let mut indices: Vec<u32> = primitive.indices.iter().map(|&index| remap[index as usize]).collect();
    let mut order = vec![0u32; unique];
    for (original, &welded) in remap.iter().enumerate().filter(|&(_, &welded)| welded != u32::MAX) {
        order[welded as usize] = original as u32;
    }
    // Welding has numbered the vertices in the order of their first use, which is the best for fetching.
    if primitive.mode == Mode::Triangles && !is_in_strips(&indices, unique) {
        // Of meshopt's orders for the vertex cache this one compresses best, by up to a seventh.
        meshopt::optimize_vertex_cache_strip_in_place(&mut indices, unique);
        order = meshopt::optimize_vertex_fetch(&mut indices, &order);
    }
    primitive.rearranged(&order, indices)
}

/// Adds a reversed copy of each triangle, with the same normals. It has vertices of its own, because some importers
/// keep only one of two faces that share all theirs.
pub fn with_backs(primitive: &Primitive) -> Primitive {
    let count = primitive.positions.len() as u32;
    let fronts = &primitive.indices.as_chunks::<3>().0[..primitive.triangles()];
    let backs = fronts.iter().flat_map(|&[a, b, c]| [a, c, b].map(|index| index + count));
    let order: Vec<_> = (0..count).chain(0..if fronts.is_empty() { 0 } else { count }).collect();
    primitive.rearranged(&order, primitive.indices.iter().copied().chain(backs).collect())
}

/// Whether triangles already follow each other as in strips, or as whole cards. Ordering them costs as much as
/// all the rest of their bake, and would gain next to nothing.
fn is_in_strips(indices: &[u32], vertex_count: usize) -> bool {
    /// Corners back to which a vertex counts as just used.
    const RECENT: u32 = 9;
    let (mut last_use, mut fresh) = (vec![0; vertex_count], 0);
    for (now, &index) in (RECENT + 1..).zip(indices) {
        fresh += usize::from(now - std::mem::replace(&mut last_use[index as usize], now) > RECENT);
    }
    fresh <= vertex_count.max(indices.len() / 3 * 21 / 20)
}

/// Quantizes and compresses, keeping the order. Without a `precision`, positions and UVs are kept exactly.
pub fn encode(primitive: &Primitive, precision: Option<Precision>, encoding: Encoding) -> Geometry {
    let positions = ("POSITION", 3, cast_slice(&primitive.positions));
    let others = primitive.attributes.iter().map(|(name, a)| (name.as_str(), a.width, a.values.as_slice()));
    let all = others.chain([positions]).collect::<Vec<_>>().into_par_iter();
    let (attributes, indices) = rayon::join(
        || {
            all.map(|(name, width, values)| {
                (name.into(), attribute(name, values, width, precision, encoding))
            })
            .collect()
        },
        || Stream::indices(encoding, &primitive.indices, primitive.positions.len(), primitive.mode),
    );
    Geometry { mode: primitive.mode, attributes, indices }
}

fn attribute(
    name: &str,
    values: &[f32],
    width: usize,
    precision: Option<Precision>,
    encoding: Encoding,
) -> Stream {
    match (name.split('_').next(), precision) {
        (Some("POSITION"), Some(grid)) => Stream::on_grid(encoding, values, &[grid.positions; 3]),
        _ if name == WEIGHTS_ATTRIBUTE && width == 4 => Stream::unorm(encoding, values, width, Component::U8),
        _ if encoding == Encoding::Plain => Stream::floats(encoding, values, width),
        (Some("NORMAL" | "TANGENT"), _) => Stream::directions(encoding, values, width),
        (Some("TEXCOORD"), Some(grid)) => Stream::on_grid(encoding, values, &[grid.uvs; 2]),
        (Some("COLOR"), _) if values.iter().all(|value| (0.0..=1.0).contains(value)) => {
            // Colours are linear, so eight bits would band the darks, unless that is all that they had.
            let is_byte = |value: &f32| (value * 255.0 - (value * 255.0 + 0.5) as u8 as f32).abs() < 0.01;
            Stream::unorm(
                encoding,
                values,
                width,
                if values.iter().all(is_byte) { Component::U8 } else { Component::U16 },
            )
        }
        // A custom attribute, or a colour out of range, may mean anything, so it is not rounded.
        _ => Stream::floats(encoding, values, width),
    }
}

/// The vertices and indices of `geometry` as written.
pub fn decode(geometry: &Geometry) -> Primitive {
    let mut primitive =
        Primitive { mode: geometry.mode, indices: geometry.indices.decode_indices(), ..Default::default() };
    for (name, stream) in &geometry.attributes {
        let attribute = Attribute { width: stream.format.element.width(), values: stream.decode() };
        match name.as_str() {
            "POSITION" => primitive.positions = cast_slice(&attribute.values).to_vec(),
            _ => _ = primitive.attributes.insert(name.clone(), attribute),
        }
    }
    primitive
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;
    use rand::seq::SliceRandom;

    /// A sheet of 60 by 60 squares, in rows, whose triangles share no vertices.
    fn sheet() -> Vec<[glam::Vec3; 3]> {
        let corner =
            |square: u32, [x, y]: [u32; 2]| glam::uvec3(square % 60 + x, square / 60 + y, 0).as_vec3();
        let halves = [[[0, 1], [0, 0], [1, 1]], [[1, 1], [0, 0], [1, 0]]];
        (0..3600).flat_map(|square| halves.map(|half| half.map(|at| corner(square, at)))).collect()
    }

    #[test]
    fn any_order_is_welded_and_shades_about_one_vertex_a_triangle() {
        let mut shuffled = sheet();
        shuffled.shuffle(&mut rand_pcg::Pcg32::seed_from_u64(1));
        for positions in [sheet(), shuffled].map(Vec::into_flattened) {
            let indices = (0..positions.len() as u32).collect();
            let Primitive { positions, indices, .. } =
                optimize(&Primitive { positions, indices, ..Default::default() });
            assert_eq!((positions.len(), indices.len()), (61 * 61, 3600 * 6));
            assert!(meshopt::analyze_vertex_cache(&indices, positions.len(), 16, 0, 0).acmr < 1.05);
            let newest = indices
                .iter()
                .try_fold(0, |newest, &index| (index <= newest + 1).then_some(index.max(newest)));
            assert!(newest.is_some(), "vertices are not in the order of their first use");
        }
    }
}
