//! Primitives to streams: weld, order for the GPU, quantize and compress.

use crate::model::{Attribute, Primitive};
use bake_bundle::gltf::{Component, Mode};
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bytemuck::cast_slice;
use meshopt::VertexStream;

/// UVs are rounded to 2^-14: an eighth of a texel of a 4K texture, at worst.
const UV_EXPONENT: i32 = -14;

/// The exponent of the coarsest grid that moves no vertex by 1/8000 of a variant's `size`, its longest side.
/// All of a variant's primitives and LODs use one grid, so vertices that met still meet.
pub fn grid_exponent(size: f32) -> i32 {
    // Rounding moves a vertex by up to half the diagonal of a grid cell, 0.87 steps.
    libm::ilogbf((size / 8000.0 / 0.87).max(f32::MIN_POSITIVE))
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
    if primitive.mode == Mode::Triangles {
        meshopt::optimize_vertex_cache_in_place(&mut indices, unique);
    }
    let mut originals = vec![0u32; unique];
    for (original, &welded) in remap.iter().enumerate().filter(|&(_, &welded)| welded != u32::MAX) {
        originals[welded as usize] = original as u32;
    }
    let order = meshopt::optimize_vertex_fetch(&mut indices, &originals);
    primitive.rearranged(&order, indices)
}

/// Quantizes and compresses, keeping the order. Positions go on the grid of 2^`exponent` metres, or are kept
/// exactly without one.
pub fn encode(primitive: &Primitive, exponent: Option<i32>, encoding: Encoding) -> Geometry {
    let positions = cast_slice(&primitive.positions);
    let positions = match exponent {
        Some(exponent) => Stream::on_grid(encoding, positions, &[exponent; 3]),
        None => Stream::floats(encoding, positions, 3),
    };
    let attributes =
        primitive.attributes.iter().map(|(name, values)| (name.clone(), attribute(name, values, encoding)));
    Geometry {
        mode: primitive.mode,
        attributes: attributes.chain([("POSITION".into(), positions)]).collect(),
        indices: Stream::indices(encoding, &primitive.indices, primitive.positions.len(), primitive.mode),
    }
}

fn attribute(name: &str, &Attribute { width, ref values }: &Attribute, encoding: Encoding) -> Stream {
    match name.split('_').next() {
        _ if encoding == Encoding::Plain => Stream::floats(encoding, values, width),
        Some("NORMAL" | "TANGENT") => Stream::directions(encoding, values, width),
        Some("TEXCOORD") => Stream::on_grid(encoding, values, &[UV_EXPONENT; 2]),
        Some("COLOR") => {
            // Colours are linear, so eight bits would band the darks, unless that is all that they had.
            let is_byte = |value: &f32| (value * 255.0 - (value * 255.0 + 0.5) as u8 as f32).abs() < 0.01;
            Stream::unorm(
                encoding,
                values,
                width,
                if values.iter().all(is_byte) { Component::U8 } else { Component::U16 },
            )
        }
        // Nothing is known of a custom attribute's meaning, so nothing may be rounded.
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
