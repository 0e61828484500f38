//! What one pass draws: what `bake_bundle::select` chooses, gathered into draws and put in order.

use super::gpu_scene::GpuScene;
use super::vertices::GpuInstance;
use crate::view::View;
use bake_bundle::detail::Level;
use bake_bundle::reader::Instance;
use bake_bundle::select::{Draws, Sight};
use std::ops::Range;

/// One primitive of a mesh.
pub struct Draw {
    pub mesh: usize,
    pub primitive: usize,
    pub of: Part,
}

#[derive(Clone)]
pub enum Part {
    /// Some of [`Selection::instances`].
    Chosen(Range<u32>),
    /// Some of a static buffer's plants.
    Plants(u64, Range<u32>),
    /// Some of the indices of a tile's ground, in place of the primitive's own geometry.
    Ground(u64, Range<u32>),
}

pub struct Selection {
    pub instances: Vec<GpuInstance>,
    /// What is opaque or cut out, and then what is translucent from back to front.
    pub draws: Vec<Draw>,
}

/// By mesh.
struct Gathered<'a> {
    gpu_scene: &'a GpuScene,
    instances: Vec<Vec<GpuInstance>>,
    parts: Vec<Vec<Part>>,
}

impl Draws for Gathered<'_> {
    fn instance(&mut self, batch: usize, instance: &Instance, level: Level) {
        self.instances[self.gpu_scene.lods[batch][level.lod]].push(GpuInstance::new(instance, level));
    }

    fn plants(&mut self, batch: usize, buffer: u64, plants: Range<u32>) {
        self.parts[self.gpu_scene.static_meshes[&batch]].push(Part::Plants(buffer, plants));
    }

    fn ground(&mut self, buffer: u64, indices: Range<u32>) {
        self.parts[self.gpu_scene.static_meshes[&0]].push(Part::Ground(buffer, indices));
    }
}

impl Selection {
    pub fn new(gpu_scene: &GpuScene, view: &View, sight: &Sight) -> Self {
        let count = gpu_scene.meshes.len();
        let mut gathered =
            Gathered { gpu_scene, instances: vec![Vec::new(); count], parts: vec![Vec::new(); count] };
        gpu_scene.selector.select(&gpu_scene.scene, &gpu_scene.streamed.streamer, sight, &mut gathered);

        let (mut instances, mut primitives) = (Vec::new(), Vec::new());
        for (mesh, (chosen, parts)) in gathered.instances.iter().zip(&mut gathered.parts).enumerate() {
            let first = instances.len() as u32;
            instances.extend(chosen);
            parts.extend((!chosen.is_empty()).then_some(Part::Chosen(first..instances.len() as u32)));
            let own = gpu_scene.meshes[mesh].primitives.iter().enumerate().filter(|_| !parts.is_empty());
            let own =
                own.filter(|(_, primitive)| view.only_material.is_none_or(|only| only == primitive.material));
            primitives.extend(own.map(|(primitive, _)| (mesh, primitive)));
        }
        // The order must not depend on what was culled, or coplanar surfaces would swap at the screen's edge.
        primitives.sort_by_key(|&(mesh, primitive)| {
            let mesh = &gpu_scene.meshes[mesh];
            // The bits of positive floats sort as the floats do.
            let distance = mesh.center.distance(view.camera.eye).to_bits();
            if mesh.primitives[primitive].blended {
                (true, 0, !distance)
            } else {
                (false, mesh.order, distance)
            }
        });
        let draws = primitives.into_iter().flat_map(|(mesh, primitive)| {
            gathered.parts[mesh].iter().map(move |part| Draw { mesh, primitive, of: part.clone() })
        });
        Self { instances, draws: draws.collect() }
    }
}

impl Draw {
    pub fn triangles(&self, gpu_scene: &GpuScene) -> u64 {
        match &self.of {
            Part::Chosen(instances) | Part::Plants(_, instances) => {
                gpu_scene.meshes[self.mesh].primitives[self.primitive].geometry.triangles
                    * instances.len() as u64
            }
            Part::Ground(_, indices) => indices.len() as u64 / 3,
        }
    }
}
