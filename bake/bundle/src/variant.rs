//! The name of a variant.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

/// A variant of a pack, or a tree of an atlas. It is written, and sorted, as `pack/Name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct VariantId {
    full: Arc<str>,
    slash: usize,
}

impl VariantId {
    /// `pack` has no `/` in it; `name` may.
    pub fn new(pack: &str, name: &str) -> Self {
        Self { full: format!("{pack}/{name}").into(), slash: pack.len() }
    }

    /// Reads `pack/Name`.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self { slash: text.find('/')?, full: text.into() })
    }

    /// The name of its pack or atlas.
    pub fn pack(&self) -> &str {
        &self.full[..self.slash]
    }

    /// Its own name, without the pack's.
    pub fn name(&self) -> &str {
        &self.full[self.slash + 1..]
    }

    pub fn as_str(&self) -> &str {
        &self.full
    }
}

impl fmt::Display for VariantId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.full)
    }
}

impl From<VariantId> for String {
    fn from(id: VariantId) -> Self {
        id.as_str().into()
    }
}

impl TryFrom<String> for VariantId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a variant is written `pack/Name`")
    }
}
