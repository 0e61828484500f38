//! Pixels in, KTX2 out: mips that keep foliage whole, and fast UASTC and ETC1S encoders.
//!
//! [`bake`] decodes an image, builds its mips, encodes them and packs the file. The work is split inside a
//! texture, and the bytes are the same at any thread count and on any CPU.

mod baking;
mod blocks;
mod compress;
mod container;
mod cutout;
mod decode;
mod error;
mod etc1s;
mod mips;
mod passthrough;
mod settings;
pub mod srgb;
mod steering;
mod uastc;
mod vectors;

pub use baking::{Baked, Info, bake, bake_decoded, bake_pixels};
pub use cutout::is_cutout;
pub use decode::{MAX_SIDE, decode, decode_heights, dimensions, encode_png};
pub use error::Error;
pub use image::RgbaImage;
pub use mips::mips;
pub use settings::{Alpha, Format, Kind, Quality, Settings, Wrap};
