//! What tells one render pipeline from another.

use crate::accessor::AttributeLayout;
use crate::extras::Keywords;
use crate::gltf::Mode;

/// What a representative in `materials.gltf` must share with a draw to stand for it.
///
/// That file lists its nodes in the order of their keys, so the order of these fields is part of the format.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PipelineKey {
    pub keywords: Keywords,
    pub mode: Mode,
    pub vertices: AttributeLayout,
    /// Empty for a node without instancing.
    pub instances: AttributeLayout,
}
