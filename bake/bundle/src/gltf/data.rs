//! Accessors, buffer views and buffers.

use serde::{Deserialize, Serialize};

constants!(
    /// The type of one number in an accessor.
    Component, "component type" { F32 = 5126, I8 = 5120, U8 = 5121, I16 = 5122, U16 = 5123, U32 = 5125 }
);

impl Component {
    /// Size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// The shape of one element of an accessor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Element {
    #[default]
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

impl Element {
    /// The scalar or vector of `width` (1 to 4) components.
    pub fn of_width(width: usize) -> Self {
        [Self::Scalar, Self::Vec2, Self::Vec3, Self::Vec4][width - 1]
    }

    /// The number of components.
    pub fn width(self) -> usize {
        [1, 2, 3, 4, 4, 9, 16][self as usize]
    }
}

/// Which of meshopt's codecs compressed a buffer view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Codec {
    #[default]
    Attributes,
    Triangles,
    Indices,
}

/// The meshopt filter that is undone after decompression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

objects! {
    struct Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        normalized: bool,
        min: Vec<f64>,
        max: Vec<f64>,
        sparse: Option<Sparse>,
    } required {
        component_type: Component,
        count: usize,
        #[serde(rename = "type")]
        element: Element,
    }

    struct Sparse {} required { count: usize, indices: SparseIndices, values: SparseValues }

    struct SparseIndices { byte_offset: usize } required { buffer_view: usize, component_type: Component }

    struct SparseValues { byte_offset: usize } required { buffer_view: usize }

    struct BufferView {
        byte_offset: usize,
        byte_stride: Option<usize>,
        target: Option<u32>,
        extensions: ViewExtensions,
    } required { buffer: usize, byte_length: usize }

    struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }

    /// Where a buffer view's compressed bytes are, and how to decode them.
    struct Meshopt { byte_offset: usize, filter: Filter } required {
        buffer: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: Codec,
    }

    struct Buffer { uri: Option<String>, extensions: BufferExtensions } required { byte_length: usize }

    struct BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Fallback>,
    }

    /// Marks a buffer that only loaders without meshopt need.
    struct Fallback { fallback: bool }
}

impl Buffer {
    /// Whether this buffer only stands in for decompressed views, and so need not be loaded.
    pub fn is_fallback(&self) -> bool {
        self.extensions.meshopt.as_ref().is_some_and(|meshopt| meshopt.fallback)
    }
}
