//! Writes the KTX2 file around encoded levels, as `KHR_texture_basisu` asks for it.

use std::num::NonZeroU8;

use ktx2::dfd::{Basic, Block, ChannelTypeQualifiers, DataFormatFlags, SampleInformation};
use ktx2::{ColorModel, ColorPrimaries, Header, Index, LevelIndex, SupercompressionScheme, TransferFunction};

const WRITER: &[u8] = b"KTXwriter\0bake\0";

/// A texture's supercompressed levels, largest first.
pub struct Payload {
    pub codec: Codec,
    pub has_alpha: bool,
    pub levels: Vec<Vec<u8>>,
}

pub enum Codec {
    /// Under Zstandard.
    Uastc,
    /// Under BasisLZ, whose codebooks all levels share.
    Etc1s { global_data: Vec<u8> },
}

/// The number of 4x4 blocks in a level.
pub fn blocks((width, height): (u32, u32), level: u32) -> u64 {
    u64::from((width >> level).max(1).div_ceil(4)) * u64::from((height >> level).max(1).div_ceil(4))
}

pub fn write(size: (u32, u32), is_srgb: bool, payload: &Payload) -> Vec<u8> {
    let (scheme, global_data, block_bytes) = match &payload.codec {
        Codec::Uastc => (SupercompressionScheme::Zstandard, &[][..], 16),
        Codec::Etc1s { global_data } => (SupercompressionScheme::BasisLZ, &global_data[..], 0),
    };
    let mut file = vec![0; Header::LENGTH + payload.levels.len() * LevelIndex::LENGTH];
    let (dfd_offset, dfd_length) = append_sized(&mut file, &descriptor(is_srgb, payload), 4);
    let (kvd_offset, kvd_length) = append_sized(&mut file, WRITER, 0);
    let mut sgd_offset = 0;
    if !global_data.is_empty() {
        sgd_offset = file.len().next_multiple_of(8);
        file.resize(sgd_offset, 0);
        file.extend(global_data);
    }

    // The index lists the largest level first, and the data the smallest.
    file.reserve_exact(payload.levels.iter().map(Vec::len).sum());
    for (level, data) in payload.levels.iter().enumerate().rev() {
        let entry = LevelIndex {
            byte_offset: file.len() as u64,
            byte_length: data.len() as u64,
            uncompressed_byte_length: blocks(size, level as u32) * block_bytes,
        };
        file[Header::LENGTH + level * LevelIndex::LENGTH..][..LevelIndex::LENGTH]
            .copy_from_slice(&entry.as_bytes());
        file.extend(data);
    }

    let header = Header {
        format: None,
        type_size: 1,
        pixel_width: size.0,
        pixel_height: size.1,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: payload.levels.len() as u32,
        supercompression_scheme: Some(scheme),
        index: Index {
            dfd_byte_offset: dfd_offset,
            dfd_byte_length: dfd_length,
            kvd_byte_offset: kvd_offset,
            kvd_byte_length: kvd_length,
            sgd_byte_offset: sgd_offset as u64,
            sgd_byte_length: global_data.len() as u64,
        },
    };
    file[..Header::LENGTH].copy_from_slice(&header.as_bytes());
    file
}

/// Appends a length (that of `data` plus `extra`), the data and padding. Returns where they lie.
fn append_sized(file: &mut Vec<u8>, data: &[u8], extra: u32) -> (u32, u32) {
    let start = file.len();
    file.extend((data.len() as u32 + extra).to_le_bytes());
    file.extend(data);
    file.resize(file.len().next_multiple_of(4), 0);
    (start as u32, (file.len() - start) as u32)
}

fn descriptor(is_srgb: bool, payload: &Payload) -> Vec<u8> {
    // Channel numbers are those of the Khronos Data Format Specification: RGB, RGBA and AAA.
    let (model, channels, bytes): (_, &[u8], u8) = match (&payload.codec, payload.has_alpha) {
        (Codec::Uastc, false) => (ColorModel::UASTC, &[0], 16),
        (Codec::Uastc, true) => (ColorModel::UASTC, &[3], 16),
        (Codec::Etc1s { .. }, false) => (ColorModel::ETC1S, &[0], 8),
        (Codec::Etc1s { .. }, true) => (ColorModel::ETC1S, &[0, 15], 8),
    };
    let nonzero = |n| NonZeroU8::new(n).expect("sizes are not zero");
    let sample = |(&channel_type, plane): (&u8, u16)| SampleInformation {
        bit_offset: plane * 64,
        bit_length: nonzero(bytes * 8),
        channel_type,
        channel_type_qualifiers: ChannelTypeQualifiers::empty(),
        sample_positions: [0; 4],
        lower: 0,
        upper: u32::MAX,
    };
    Block::Basic(Basic {
        color_model: Some(model),
        color_primaries: is_srgb.then_some(ColorPrimaries::BT709),
        transfer_function: Some(if is_srgb { TransferFunction::SRGB } else { TransferFunction::Linear }),
        flags: DataFormatFlags::STRAIGHT_ALPHA,
        texel_block_dimensions: [4, 4, 1, 1].map(nonzero),
        bytes_planes: std::array::from_fn(|plane| if plane < channels.len() { bytes } else { 0 }),
        sample_information: channels.iter().zip(0..).map(sample).collect(),
    })
    .to_vec()
}
