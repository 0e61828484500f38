//! One drawn node.

use bake_bundle::extras::Disc;
use bake_bundle::stream::{Geometry, Streams};
use bake_bundle::{Bounds, VariantId};
use glam::{DQuat, DVec3, Mat3};
use serde::{Deserialize, Serialize};

/// A layer's batches, or the terrain's, in each of the manifest's tiers.
pub type TierBatches = Vec<Vec<Batch>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    /// Unique in its layer: what follows the layer's name in the node's.
    pub name: String,
    pub bounds: Bounds,
    /// Instances or trees; 0 for terrain and water.
    pub count: u32,
    /// What the node lists as its colliders: the variant's discs, after any residual.
    pub discs: Vec<Disc>,
    /// How many discs its instances have in all.
    pub colliders: u32,
    pub content: BatchContent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum BatchContent {
    /// Copies of a variant.
    Copies {
        variant: VariantId,
        /// A mirror or shear, which no instance can express. It goes into a copy of the variant's meshes,
        /// whose positions are then exactly `residual * position`.
        residual: Option<Mat3>,
        /// The node's own transform: the whole of it for plain geometry, else at most a translation that
        /// keeps distant pivots exact.
        translation: DVec3,
        rotation: DQuat,
        scale: DVec3,
        /// `EXT_mesh_gpu_instancing` attributes; none for plain geometry, where a batch is one instance.
        instances: Streams,
        /// For plain geometry.
        tint: Option<[f32; 3]>,
    },
    /// Far trees merged into one mesh, which has the material of `atlas`.
    Billboards {
        atlas: String,
        translation: DVec3,
        geometry: Geometry,
    },
    Terrain {
        translation: DVec3,
        geometry: Geometry,
    },
    /// It has the material of the water that the batch is named after.
    Water {
        geometry: Geometry,
    },
}
