//! One accessor's worth of data, quantized and compressed as it will be written.

use crate::Hash;
use crate::accessor::{AttributeLayout, Elements, Format};
use crate::compression::decompress;
use crate::gltf::{Codec, Component, Element, Filter, Meshopt, Mode};
use bytemuck::cast_slice;
use bytes::Bytes;
use meshopt::ffi;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How geometry is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// Quantized, compressed and instanced.
    #[default]
    Meshopt,
    /// Core glTF with a node per instance, for Godot, Bevy and Blender.
    Plain,
}

/// Streams by attribute name.
pub type Streams = BTreeMap<String, Stream>;

/// How `streams` are stored, for a [`crate::PipelineKey`].
pub fn layout(streams: &Streams) -> AttributeLayout {
    streams.iter().map(|(name, stream)| (name.clone(), stream.format)).collect()
}

/// The vertices and indices of one draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    /// Triangles, lines or points: never strips, fans or loops.
    pub mode: Mode,
    pub attributes: Streams,
    pub indices: Stream,
}

impl Geometry {
    pub fn triangles(&self) -> u64 {
        if self.mode == Mode::Triangles { self.indices.count as u64 / 3 } else { 0 }
    }

    pub fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.attributes.values().chain([&self.indices])
    }
}

/// The stored bytes of an accessor, and what is needed to read them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    pub format: Format,
    pub count: usize,
    /// Bytes from one element to the next, once decompressed.
    pub stride: usize,
    pub compression: Option<(Codec, Filter)>,
    /// The least and greatest value of each component as written, for streams of floats.
    pub extremes: Option<[Vec<f32>; 2]>,
    pub bytes: Bytes,
    /// Covers the bytes and their meaning: streams with one hash are interchangeable.
    pub hash: Hash,
}

impl Stream {
    /// Floats, `width` to an element, kept exactly.
    pub fn floats(encoding: Encoding, values: &[f32], width: usize) -> Self {
        let format =
            Format { component: Component::F32, element: Element::of_width(width), normalized: false };
        let stream = Self::attribute(encoding, format, Filter::None, cast_slice(values));
        Self { extremes: Some(extremes(values, width)), ..stream }
    }

    /// Floats with component `i` rounded to a multiple of 2^`exponents[i]`, which compress far better.
    /// If any is more than 2^23 steps from zero, all are kept exactly instead.
    pub fn on_grid(encoding: Encoding, values: &[f32], exponents: &[i32]) -> Self {
        match *exponents {
            [a] => Self::on_grid_of(encoding, values, [a]),
            [a, b] => Self::on_grid_of(encoding, values, [a, b]),
            [a, b, c] => Self::on_grid_of(encoding, values, [a, b, c]),
            [a, b, c, d] => Self::on_grid_of(encoding, values, [a, b, c, d]),
            _ => unreachable!("an element has 1 to 4 components"),
        }
    }

    fn on_grid_of<const N: usize>(encoding: Encoding, values: &[f32], exponents: [i32; N]) -> Self {
        // The exponential filter's range; and adding this constant rounds to an integer, in vector registers.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let exponents = exponents.map(|exponent| exponent.clamp(-100, 100));
        let (step, per_step) =
            (exponents.map(|e| libm::ldexpf(1.0, e)), exponents.map(|e| libm::ldexp(1.0, -e)));
        let steps = |value: f32, i: usize| (f64::from(value) * per_step[i] + ROUNDER).to_bits() as i32;
        let snap = |value: f32, i: usize| steps(value, i) as f32 * step[i];

        let extremes = extremes(values, N);
        let fits =
            |(i, value): (usize, &f32)| f64::from(value.abs()) * per_step[i] < f64::from((1 << 23) - 1);
        if !extremes.iter().all(|corner| corner.iter().enumerate().all(fits)) {
            return Self::floats(encoding, values, N);
        }
        let elements = values.as_chunks::<N>().0.iter();
        if encoding == Encoding::Plain {
            let snapped: Vec<[f32; N]> = elements.map(|v| std::array::from_fn(|i| snap(v[i], i))).collect();
            return Self::floats(encoding, snapped.as_flattened(), N);
        }
        let word = |value, i: usize| exponents[i] << 24 | steps(value, i) & 0xff_ffff;
        let words: Vec<[i32; N]> = elements.map(|v| std::array::from_fn(|i| word(v[i], i))).collect();
        let format = Format { component: Component::F32, element: Element::of_width(N), normalized: false };
        let stream = Self::attribute(encoding, format, Filter::Exponential, cast_slice(words.as_flattened()));
        let extremes = extremes.map(|corner| corner.iter().enumerate().map(|(i, &v)| snap(v, i)).collect());
        Self { extremes: Some(extremes), ..stream }
    }

    /// Values from 0 to 1 as normalized `U8` or `U16`.
    pub fn unorm(encoding: Encoding, values: &[f32], width: usize, component: Component) -> Self {
        let format = Format { component, element: Element::of_width(width), normalized: true };
        let (size, stride) = (component.size(), format.size().next_multiple_of(4));
        let most = if component == Component::U8 { 255.0 } else { 65535.0 };
        let mut bytes = vec![0; values.len() / width * stride];
        for (element, values) in bytes.chunks_exact_mut(stride).zip(values.chunks_exact(width)) {
            for (bytes, value) in element.chunks_exact_mut(size).zip(values) {
                let [low, high] = ((value.clamp(0.0, 1.0) * most + 0.5) as u16).to_le_bytes();
                bytes[size - 1] = high;
                bytes[0] = low;
            }
        }
        Self::attribute(encoding, format, Filter::None, &bytes)
    }

    /// Unit normals (`width` 3) or tangents (`width` 4, the last being 1 or -1), to about a degree.
    pub fn directions(encoding: Encoding, values: &[f32], width: usize) -> Self {
        if encoding == Encoding::Plain {
            return Self::floats(encoding, values, width);
        }
        let padded = |v: &[f32]| [v[0], v[1], v[2], v.get(3).copied().unwrap_or(0.0)];
        let values: Vec<_> = values.chunks_exact(width).map(padded).collect();
        let format = Format { component: Component::I8, element: Element::of_width(width), normalized: true };
        let packed = meshopt::encode_filter_oct::<i8>(&values, 8);
        Self::attribute(encoding, format, Filter::Octahedral, cast_slice(&packed))
    }

    /// Unit quaternions, XYZW, with `bits` (4 to 16) to a component.
    pub fn rotations(encoding: Encoding, values: &[[f32; 4]], bits: i32) -> Self {
        if encoding == Encoding::Plain {
            return Self::floats(encoding, values.as_flattened(), 4);
        }
        let format = Format { component: Component::I16, element: Element::Vec4, normalized: true };
        Self::attribute(
            encoding,
            format,
            Filter::Quaternion,
            cast_slice(&meshopt::encode_filter_quat(values, bits)),
        )
    }

    /// Indices below `vertex_count`: 16-bit where they fit.
    pub fn indices(encoding: Encoding, indices: &[u32], vertex_count: usize, mode: Mode) -> Self {
        // 65535 itself is reserved for restarting strips.
        let component = if vertex_count <= 65535 { Component::U16 } else { Component::U32 };
        let (codec, bytes) = match (encoding, mode, component) {
            (Encoding::Plain, _, Component::U32) => (None, Ok(cast_slice(indices).to_vec())),
            (Encoding::Plain, ..) => {
                (None, Ok(indices.iter().flat_map(|&i| (i as u16).to_le_bytes()).collect()))
            }
            (_, Mode::Triangles, _) => {
                (Some(Codec::Triangles), meshopt::encode_index_buffer(indices, vertex_count))
            }
            _ => (Some(Codec::Indices), meshopt::encode_index_sequence(indices, vertex_count)),
        };
        let format = Format { component, element: Element::Scalar, normalized: false };
        let bytes = bytes.expect("meshopt's encoders do not fail");
        Self::new(format, indices.len(), component.size(), codec.map(|codec| (codec, Filter::None)), bytes)
    }

    /// The components as a loader will see them.
    pub fn decode(&self) -> Vec<f32> {
        self.elements().floats()
    }

    /// The values of a stream of indices as a loader will see them.
    pub fn decode_indices(&self) -> Vec<u32> {
        self.elements().integers().expect("indices are unsigned")
    }

    /// Bytes once decompressed, as on the GPU.
    pub fn decoded_size(&self) -> usize {
        self.count * self.stride
    }

    /// How to decompress this stream when it is stored at `byte_offset` in `buffer`.
    pub(crate) fn meshopt(&self, buffer: usize, byte_offset: usize) -> Option<Meshopt> {
        let (mode, filter) = self.compression?;
        let (byte_length, byte_stride, count) = (self.bytes.len(), self.stride, self.count);
        Some(Meshopt { buffer, byte_offset, byte_length, byte_stride, count, mode, filter })
    }

    fn elements(&self) -> Elements {
        let bytes = match self.meshopt(0, 0) {
            Some(view) => decompress(&view, &self.bytes).expect("bake's own streams decode").into(),
            None => self.bytes.clone(),
        };
        Elements { bytes, format: self.format, stride: self.stride }
    }

    fn attribute(encoding: Encoding, format: Format, filter: Filter, bytes: &[u8]) -> Self {
        let stride = format.size().next_multiple_of(4);
        let count = bytes.len() / stride;
        if encoding == Encoding::Plain {
            return Self::new(format, count, stride, None, bytes.to_vec());
        }
        // SAFETY: `bytes` holds `count` elements of `stride` bytes, a multiple of 4, and the encoder writes
        // at most the bound. The safe wrapper needs the stride as a type.
        let encoded = unsafe {
            let mut encoded = Vec::with_capacity(ffi::meshopt_encodeVertexBufferBound(count, stride));
            let (to, room, from) = (encoded.as_mut_ptr(), encoded.capacity(), bytes.as_ptr().cast());
            // Version 0 is the only one that `EXT_meshopt_compression` allows.
            encoded.set_len(ffi::meshopt_encodeVertexBufferLevel(to, room, from, count, stride, 0, 0));
            encoded
        };
        Self::new(format, count, stride, Some((Codec::Attributes, filter)), encoded)
    }

    fn new(
        format: Format,
        count: usize,
        stride: usize,
        compression: Option<(Codec, Filter)>,
        bytes: Vec<u8>,
    ) -> Self {
        let meaning =
            serde_json::to_vec(&(format, count, stride, compression)).expect("plain data serialises");
        let hash = Hash::of_parts([&meaning, &bytes]);
        // The encoders reserve their worst case, several times what they use.
        Self {
            format,
            count,
            stride,
            compression,
            extremes: None,
            bytes: Bytes::copy_from_slice(&bytes),
            hash,
        }
    }
}

/// The exponent of the coarsest grid that moves no vertex by 1/8000 of a variant's `size`, its longest side.
/// All of a variant's primitives and LODs use one grid, so vertices that met still meet.
pub fn grid_exponent(size: f32) -> i32 {
    // Rounding moves a vertex by up to half the diagonal of a grid cell, 0.87 steps.
    libm::ilogbf((size / 8000.0 / 0.87).max(f32::MIN_POSITIVE))
}

/// The least and the greatest value of each of `width` components.
pub fn extremes(values: &[f32], width: usize) -> [Vec<f32>; 2] {
    // Twelve lanes hold a whole number of elements of any width, so the loop vectorises.
    let (mut least, mut most) = ([f32::INFINITY; 12], [f32::NEG_INFINITY; 12]);
    let mut include = |lanes: &[f32]| {
        for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(lanes) {
            *least = if value < *least { value } else { *least };
            *most = if value > *most { value } else { *most };
        }
    };
    let (whole, rest) = values.as_chunks::<12>();
    whole.iter().for_each(|lanes| include(lanes));
    include(rest);
    let fold = |lanes: [f32; 12], pick: fn(f32, f32) -> f32| {
        (0..width).map(|i| lanes[i..].iter().step_by(width).copied().fold(lanes[i], pick) + 0.0).collect()
    };
    [fold(least, f32::min), fold(most, f32::max)]
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENCODINGS: [Encoding; 2] = [Encoding::Meshopt, Encoding::Plain];

    #[test]
    fn grid_values_are_within_half_a_step_and_extremes_are_as_written() {
        let values: Vec<f32> = (0..999).map(|i| libm::sinf(i as f32) * 37.0).collect();
        for encoding in ENCODINGS {
            let stream = Stream::on_grid(encoding, &values, &[-6, -6, -6]);
            let written = stream.decode();
            assert!(
                written
                    .iter()
                    .zip(&values)
                    .all(|(w, v)| (w - v).abs() <= 1.0 / 128.0 && (w * 64.0).fract() == 0.0)
            );
            let column = |i: usize| written[i..].iter().step_by(3).copied();
            let expected =
                [f32::min, f32::max].map(|pick| (0..3).filter_map(|i| column(i).reduce(pick)).collect());
            assert_eq!(stream.extremes, Some(expected));
        }
    }

    #[test]
    fn values_too_large_for_the_grid_are_kept_exactly() {
        let values = [5000.123, 0.25, -7.0, 1e-9];
        assert_eq!(Stream::on_grid(Encoding::Meshopt, &values, &[-14, -14]).decode(), values);
    }

    #[test]
    fn attributes_use_the_codec_version_that_the_extension_allows() {
        assert_eq!(Stream::floats(Encoding::Meshopt, &[1.0; 6], 3).bytes[0], 0xa0);
    }

    #[test]
    fn elements_are_padded_to_four_bytes() {
        for (encoding, component, stride) in
            [(ENCODINGS[0], Component::U8, 4), (ENCODINGS[1], Component::U16, 8)]
        {
            let stream = Stream::unorm(encoding, &[0.0, 0.2, 1.0, 0.4, 0.6, 0.8], 3, component);
            assert_eq!((stream.stride, stream.decode()), (stride, vec![0.0, 0.2, 1.0, 0.4, 0.6, 0.8]));
        }
    }

    #[test]
    fn index_65535_is_never_written_in_16_bits() {
        for (last, component) in [(65534, Component::U16), (65535, Component::U32)] {
            let stream = Stream::indices(Encoding::Meshopt, &[0, last], last as usize + 1, Mode::Lines);
            assert_eq!((stream.format.component, stream.decode_indices()), (component, vec![0, last]));
        }
    }
}
