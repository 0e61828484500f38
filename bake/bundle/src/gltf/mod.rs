//! The glTF 2.0 schema, as far as bake reads or writes it.
//!
//! One schema serves importer, writer and reader. The `gltf` crate does not fit: it holds transforms as
//! `f32`, which loses the millimetre 20 km from the origin, and refuses Draco, meshopt and quantized files.
//! Nothing is validated here; an index is checked where it is followed, with [`crate::item`].

/// Declares glTF objects: camel-case keys, every key optional when read, and defaults left out when written.
macro_rules! objects {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? }
       $(required { $($(#[$required_meta:meta])* $required:ident: $required_type:ty),* $(,)? })?)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($($(#[$required_meta])* pub $required: $required_type,)*)?
            $($(#[$meta])* #[serde(default, skip_serializing_if = "crate::gltf::is_default")] pub $field: $type,)*
        }
    )*};
}

/// Declares an enum that glTF stores as OpenGL constants. The first variant is the default.
macro_rules! constants {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$meta:meta])* $variant:ident = $value:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "u32", into = "u32")]
        pub enum $name { #[default] $($(#[$meta])* $variant = $value),* }

        impl From<$name> for u32 {
            fn from(constant: $name) -> u32 {
                constant as u32
            }
        }

        impl TryFrom<u32> for $name {
            type Error = String;
            fn try_from(value: u32) -> Result<Self, String> {
                match value {
                    $($value => Ok(Self::$variant),)*
                    _ => Err(format!("{value} is not a glTF {}", $what)),
                }
            }
        }
    };
}

mod data;
mod material;
mod scene;

pub use data::*;
pub use material::*;
pub use scene::*;

use serde_json::Value;

/// Extensions or extras that are carried as they are.
pub type Object = serde_json::Map<String, Value>;

/// Names of the extensions that bundles use.
pub mod extension {
    pub const BASISU: &str = "KHR_texture_basisu";
    pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
    pub const MATERIAL_VARIANTS: &str = "KHR_materials_variants";
    pub const MESHOPT: &str = "EXT_meshopt_compression";
    pub const QUANTIZATION: &str = "KHR_mesh_quantization";
    pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
}

objects! {
    /// The root of a glTF file.
    struct Document {
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        extensions: Object,
        extras: Option<Value>,
    } required { asset: Asset }

    struct Asset {
        min_version: Option<String>,
        generator: Option<String>,
        copyright: Option<String>,
        extras: Option<Value>,
    } required { version: String }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
