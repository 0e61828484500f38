//! What one pass draws: batches culled by their baked bounds, and instances thinned and given a LOD.

use super::gpu_scene::GpuScene;
use super::shadows::Cascade;
use super::vertices::GpuInstance;
use crate::camera::Frustum;
use crate::view::View;
use bake_bundle::detail;
use bake_bundle::index::Layer;
use bake_bundle::reader::{BatchKind, Instance};
use std::ops::Range;

/// A pass's way of choosing.
pub struct Selector {
    pub frustum: Frustum,
    /// The shadow map that is being drawn, if it is not the camera that looks.
    pub map: Option<Cascade>,
}

/// One primitive of a mesh, for some of [`Selection::instances`].
pub struct Draw {
    pub mesh: usize,
    pub primitive: usize,
    pub instances: Range<u32>,
}

pub struct Selection {
    pub instances: Vec<GpuInstance>,
    /// What is opaque or cut out, and then what is translucent from back to front.
    pub draws: Vec<Draw>,
}

impl Selector {
    pub fn select(&self, gpu_scene: &GpuScene, view: &View) -> Selection {
        let mut by_mesh = vec![Vec::new(); gpu_scene.meshes.len()];
        let batches = view.only_batch.map_or(0..gpu_scene.lods.len(), |only| only..only + 1);
        batches.for_each(|batch| self.select_instances(gpu_scene, view, batch, &mut by_mesh));

        let mut selection = Selection { instances: Vec::new(), draws: Vec::new() };
        for (mesh, instances) in by_mesh.iter().enumerate().filter(|(_, instances)| !instances.is_empty()) {
            let first = selection.instances.len() as u32;
            selection.instances.extend(instances);
            let instances = first..selection.instances.len() as u32;
            let primitives = gpu_scene.meshes[mesh].primitives.iter().enumerate();
            let primitives = primitives
                .filter(|(_, primitive)| view.only_material.is_none_or(|only| only == primitive.material));
            selection.draws.extend(primitives.map(|(primitive, _)| Draw {
                mesh,
                primitive,
                instances: instances.clone(),
            }));
        }
        // The order must not depend on what was culled, or coplanar surfaces would swap at the screen's edge.
        selection.draws.sort_by_key(|draw| {
            let mesh = &gpu_scene.meshes[draw.mesh];
            // The bits of positive floats sort as the floats do.
            let distance = mesh.center.distance(view.camera.eye).to_bits();
            if mesh.primitives[draw.primitive].blended {
                (true, 0, !distance)
            } else {
                (false, mesh.order, distance)
            }
        });
        selection
    }

    fn select_instances(
        &self,
        gpu_scene: &GpuScene,
        view: &View,
        index: usize,
        by_mesh: &mut [Vec<GpuInstance>],
    ) {
        let (batch, meshes, unthinned) =
            (&gpu_scene.scene.batches[index], &gpu_scene.lods[index], Layer::default());
        if view.culling && !self.frustum.meets(&batch.extras.bounds) {
            return;
        }
        let layer = gpu_scene.layers.get(&batch.extras.layer).unwrap_or(&unthinned);
        // A map that is kept must not depend on the camera, so it takes everything as if from afar.
        let kept = self.map.filter(|map| map.is_kept);
        if kept.zip(layer.draw_distance).is_some_and(|(map, distance)| distance < 0.5 * map.width) {
            return;
        }
        // A merged batch is one instance here, however many trees it has: the vertex shader thins those.
        let layer = if kept.is_some() || batch.kind != BatchKind::Meshes { &unthinned } else { layer };
        // What is only a few texels wide casts no shadow worth drawing.
        let (sway, least_radius) = (gpu_scene.sway(), self.map.map_or(0.0, |map| 2.0 * map.texel));
        let lods = &batch.extras.lods;
        for (instance, number) in batch.instances.iter().zip(0..) {
            let pivot = instance.pivot.as_vec3();
            let distance = if kept.is_some() { f32::MAX } else { pivot.distance(view.camera.eye) };
            if !layer.keeps(number, distance) {
                continue;
            }
            let finest = self.map.map_or(0, |map| detail::finest_in_shadow(lods, map.texel, instance.scale));
            let grown = Instance { scale: instance.scale * layer.growth(distance), ..*instance };
            let (unscaled, presence) =
                (detail::unscaled(distance, instance.scale), layer.presence(number, distance));
            for level in detail::levels(lods, finest, unscaled, presence) {
                let (mesh, scale) = (&gpu_scene.meshes[meshes[level.lod]], grown.scale.abs().max_element());
                let radius = mesh.radius * scale;
                let reach = radius + sway.max(mesh.bend * scale);
                if radius >= least_radius && (!view.culling || self.frustum.meets_sphere(pivot, reach)) {
                    by_mesh[meshes[level.lod]].push(GpuInstance::new(&grown, level));
                }
            }
        }
    }
}
