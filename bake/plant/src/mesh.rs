//! A variant's meshes as they are written.

use crate::geometry;
use bake_build::{Action, Context, Result, Stored};
use bake_bundle::Aabb;
use bake_bundle::extras::Disc;
use bake_bundle::stream::{Encoding, Geometry};
use glam::{Mat3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Serialize, Deserialize)]
pub struct BakedMesh {
    /// From LOD 0. Materials are indices into the variant's.
    pub lods: Vec<Vec<Draw>>,
    pub colliders: Vec<Disc>,
    pub extras: Option<Value>,
}

/// One primitive.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draw {
    pub geometry: Geometry,
    pub material: usize,
    /// Its other materials, by `KHR_materials_variants` name.
    pub alternatives: Vec<(String, usize)>,
    pub extras: Option<Value>,
}

impl BakedMesh {
    pub fn draws(&self) -> impl Iterator<Item = &Draw> + Clone {
        self.lods.iter().flatten()
    }

    /// The longest side of the box around all its LODs, in metres.
    pub fn size(&self) -> f32 {
        self.extent().max_element()
    }

    /// The sides of that box.
    pub fn extent(&self) -> Vec3 {
        let corners =
            self.draws().filter_map(|draw| draw.geometry.attributes["POSITION"].extremes.as_ref()).flatten();
        corners.map(|corner| Vec3::from_slice(corner)).collect::<Aabb<Vec3>>().or_origin().size()
    }
}

impl Draw {
    pub fn new(geometry: Geometry, material: usize) -> Self {
        Self { geometry, material, alternatives: Vec::new(), extras: None }
    }

    /// Its material and the alternatives to it.
    pub fn materials(&self) -> impl Iterator<Item = usize> {
        [self.material].into_iter().chain(self.alternatives.iter().map(|&(_, material)| material))
    }
}

/// Mirrors or shears a mesh, which no instance can do. Gives the geometry of each of its draws.
#[derive(Serialize, Deserialize)]
pub struct Reshape {
    pub mesh: Stored<BakedMesh>,
    pub matrix: Mat3,
    pub encoding: Encoding,
}

impl Action for Reshape {
    const STAGE: &'static str = "reshape";
    type Output = Vec<Geometry>;

    fn run(&self, context: &Context) -> Result<Vec<Geometry>> {
        let reshape = |draw: &Draw| {
            let mut primitive = geometry::decode(&draw.geometry);
            primitive.transform(self.matrix);
            geometry::encode(&primitive, None, self.encoding)
        };
        Ok(context.load(self.mesh)?.lods.par_iter().flatten().map(reshape).collect())
    }
}
