//! Pixels in, KTX2 out: mips that keep foliage whole, and fast UASTC and ETC1S encoders.
//!
//! [`bake`] decodes an image, builds its mips, encodes them and packs the file. The work is split inside a
//! texture, and the bytes are the same at any thread count and on any CPU.

mod baking;
mod blocks;
mod channels;
mod compress;
mod container;
mod cutout;
mod decode;
mod error;
mod etc1s;
mod footprint;
mod mips;
mod passthrough;
mod settings;
pub mod srgb;
mod steering;
mod uastc;
mod vectors;

pub use baking::{Baked, Info, bake, bake_decoded, bake_pixels};
pub use channels::{decode_dimmed, is_packed, may_have_alpha, peak};
pub use cutout::is_cutout;
pub use decode::{HeightPicture, HeightSource, HeightUnit, MapGrid, decode_heights, map_grid};
pub use decode::{MAX_SIDE, decode, decode_as, dimensions, encode_png, has_unmarked_channel};
pub use error::Error;
pub use footprint::{Footprint, Island, Span};
pub use image::RgbaImage;
pub use mips::mips;
pub use settings::{Alpha, Format, Kind, Quality, Settings, Wrap};
