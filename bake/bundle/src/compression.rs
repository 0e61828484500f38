//! Decoding of meshopt-compressed buffer views.

use crate::Malformed;
use crate::gltf::{Codec, Filter, Meshopt};
use crate::limits::MAX_FILE_BYTES;
use meshopt::ffi;

/// No meshopt codec shrinks data more than this, so a larger claim is a lie.
pub const MAX_RATIO: usize = 1024;

/// Decodes `encoded`, the bytes that `view` points at.
pub fn decompress(view: &Meshopt, encoded: &[u8]) -> Result<Vec<u8>, Malformed> {
    let Meshopt { count, byte_stride: stride, mode, filter, .. } = *view;
    // The C decoders assume all of this, and check none of it.
    let allowed = match (mode, filter) {
        (Codec::Attributes, Filter::None | Filter::Exponential) => {
            stride % 4 == 0 && (4..=256).contains(&stride)
        }
        (Codec::Attributes, Filter::Octahedral | Filter::Color) => stride == 4 || stride == 8,
        (Codec::Attributes, Filter::Quaternion) => stride == 8,
        (Codec::Triangles, Filter::None) => (stride == 2 || stride == 4) && count % 3 == 0,
        (Codec::Indices, Filter::None) => stride == 2 || stride == 4,
        _ => false,
    };
    if !allowed {
        return Err(Malformed(format!(
            "meshopt has no {mode:?} data with filter {filter:?}, stride {stride} and count {count}"
        )));
    }

    let size = count.saturating_mul(stride);
    if size > MAX_FILE_BYTES.min(encoded.len().saturating_mul(MAX_RATIO)) {
        return Err(Malformed(format!("{} compressed bytes cannot hold {size} bytes", encoded.len())));
    }

    let mut decoded = vec![0u32; size.div_ceil(4)];
    let (out, from, length) = (decoded.as_mut_ptr().cast(), encoded.as_ptr(), encoded.len());
    // SAFETY: `decoded` holds `count * stride` aligned bytes, and stride and count are as each function
    // requires. The decoders are written for untrusted input. The safe wrappers need the stride as a type.
    let status = unsafe {
        let status = match mode {
            Codec::Attributes => ffi::meshopt_decodeVertexBuffer(out, count, stride, from, length),
            Codec::Triangles => ffi::meshopt_decodeIndexBuffer(out, count, stride, from, length),
            Codec::Indices => ffi::meshopt_decodeIndexSequence(out, count, stride, from, length),
        };
        match filter {
            Filter::None => {}
            Filter::Octahedral => ffi::meshopt_decodeFilterOct(out, count, stride),
            Filter::Quaternion => ffi::meshopt_decodeFilterQuat(out, count, stride),
            Filter::Exponential => ffi::meshopt_decodeFilterExp(out, count, stride),
            Filter::Color => ffi::meshopt_decodeFilterColor(out, count, stride),
        }
        status
    };
    if status != 0 {
        return Err(Malformed("its meshopt data is damaged".into()));
    }
    Ok(bytemuck::cast_slice(&decoded)[..size].to_vec())
}
