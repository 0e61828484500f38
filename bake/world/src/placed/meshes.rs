//! The variant whose mesh a node holds, for nodes whose names say nothing: Blender calls all that geometry nodes
//! scatter `GN Instance`. A mesh is known by its box.

use super::Placement;
use super::names::Names;
use bake_bundle::Aabb;
use bake_import::SceneNode;
use bake_import::model::InSource;
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// One mesh of a variant.
#[derive(Clone, Copy)]
struct Part {
    bounds: Aabb<DVec3>,
    entry: usize,
    from_variant: DAffine3,
    /// Whether it is the one that places the variant. The others only come with it.
    is_key: bool,
}

pub struct Meshes {
    /// By the longest sides of their boxes.
    parts: Vec<Part>,
    /// What fits each box that has been asked for.
    known: FxHashMap<[[u64; 3]; 2], Vec<Part>>,
}

impl Meshes {
    /// `in_source` is by entry.
    pub fn new(in_source: &[Option<Arc<InSource>>]) -> Self {
        let variants =
            || in_source.iter().enumerate().filter_map(|(entry, own)| Some((entry, own.as_ref()?)));
        // How often each box is used: by all variants, and by each.
        let mut uses = FxHashMap::<_, usize>::default();
        for (entry, variant) in variants() {
            let keys =
                variant.meshes.iter().flat_map(|&(own, _)| [None, Some(entry)].map(|by| (bits(own), by)));
            keys.for_each(|key| *uses.entry(key).or_default() += 1);
        }
        let mut parts = Vec::new();
        for (entry, variant) in variants() {
            // A box that is centred on its origin may be any tool's cube or plane.
            let doubt = |own: Aabb<DVec3>| (uses[&(bits(own), None)] > 1, own.min == -own.max);
            let once = variant
                .meshes
                .iter()
                .map(|&(own, _)| own)
                .filter(|&own| uses[&(bits(own), Some(entry))] == 1);
            let Some(key) = once.min_by_key(|&own| doubt(own)) else { continue };
            parts.extend(variant.meshes.iter().map(|&(bounds, to_variant)| Part {
                bounds,
                entry,
                from_variant: to_variant.inverse(),
                is_key: bounds == key,
            }));
        }
        parts.sort_by(|a, b| a.bounds.longest_side().total_cmp(&b.bounds.longest_side()));
        parts.dedup_by_key(|part| (part.entry, part.bounds));
        Self { parts, known: FxHashMap::default() }
    }

    /// What `node` places, which is nothing for a mesh that only comes with another. `None` if its mesh is unknown.
    pub fn place(&mut self, node: &SceneNode, names: &Names) -> Option<Option<Placement>> {
        let mesh = node.mesh_box?;
        let fitting = self.known.entry(bits(mesh)).or_insert_with(|| {
            let from = |share: f64| {
                self.parts.partition_point(|part| part.bounds.longest_side() < share * mesh.longest_side())
            };
            let near = self.parts.get(from(0.99)..from(1.01)).unwrap_or_default();
            near.iter().filter(|part| is_same_box(part.bounds, mesh)).copied().collect()
        });
        let named = || names.find(node.mesh_name.trim()).ok().flatten();
        let mut keys = fitting.iter().filter(|part| part.is_key);
        let part = match (keys.next(), keys.next()) {
            (Some(only), None) => only,
            (None, _) if !fitting.is_empty() => return Some(None),
            // A stand-in for the variant, with its name on the mesh.
            (None, _) => return named().map(|entry| Some(Placement::new(entry, node.transform, false))),
            // Variants that differ only in colour have one box.
            _ => named().and_then(|entry| fitting.iter().find(|part| part.is_key && part.entry == entry))?,
        };
        let transform = Some(node.transform * part.from_variant).filter(DAffine3::is_finite)?;
        Some(Some(Placement::new(part.entry, transform, false)))
    }
}

/// Allows for another export's rounding.
pub fn is_same_box(a: Aabb<DVec3>, b: Aabb<DVec3>) -> bool {
    let tolerance = 1e-3 * b.longest_side();
    a.min.abs_diff_eq(b.min, tolerance) && a.max.abs_diff_eq(b.max, tolerance)
}

fn bits(bounds: Aabb<DVec3>) -> [[u64; 3]; 2] {
    bounds.corners().map(|corner| corner.to_array().map(f64::to_bits))
}
