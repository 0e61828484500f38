//! What one pass draws: what `bake_bundle::select` chooses, gathered into draws and put in order.

use super::gpu_scene::GpuScene;
use super::vertices::GpuInstance;
use crate::view::{Show, View};
use bake_bundle::detail::Level;
use bake_bundle::reader::{BatchKind, Instance};
use bake_bundle::select::{Draws, Sight};
use glam::Vec3;
use std::ops::Range;

/// Metres.
const NEAREST_BAND: f32 = 4.0;

/// One primitive of a mesh.
#[derive(Clone)]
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
    /// What is opaque or cut out from front to back, and then what is translucent from back to front.
    pub draws: Vec<Draw>,
    /// How many there would be if no mesh's instances were divided by distance.
    pub whole_draws: usize,
}

/// By mesh.
struct Gathered<'a> {
    gpu_scene: &'a GpuScene,
    sight: &'a Sight,
    /// And by band.
    instances: Vec<Vec<Vec<GpuInstance>>>,
    /// Each with its band.
    parts: Vec<Vec<(usize, Part)>>,
}

impl Gathered<'_> {
    /// Bands of distance are drawn in turn, so that little is lit and then hidden. Each reaches 1.4 times as far as
    /// the one before. A shadow map lights nothing, and has only one.
    #[inline]
    fn band(&self, place: Vec3) -> usize {
        let squared = place.distance_squared(self.sight.eye) / (NEAREST_BAND * NEAREST_BAND);
        if self.sight.shadow.is_some() { 0 } else { (squared as u32).max(1).ilog2() as usize }
    }

    fn streamed(&mut self, batch: usize, buffer: u64, part: Part) {
        let band = self.band(self.gpu_scene.streamed.loaded[&buffer].center);
        self.parts[self.gpu_scene.static_meshes[&batch]].push((band, part));
    }
}

impl Draws for Gathered<'_> {
    fn instance(&mut self, batch: usize, instance: &Instance, level: Level) {
        let index = self.gpu_scene.lods[batch][level.lod];
        let mesh = &self.gpu_scene.meshes[index];
        let band =
            self.band(if mesh.kind == BatchKind::Meshes { instance.pivot.as_vec3() } else { mesh.center });
        let bands = &mut self.instances[index];
        if bands.len() <= band {
            bands.resize(band + 1, Vec::new());
        }
        bands[band].push(GpuInstance::new(instance, level));
    }

    fn plants(&mut self, batch: usize, buffer: u64, plants: Range<u32>) {
        self.streamed(batch, buffer, Part::Plants(buffer, plants));
    }

    fn ground(&mut self, buffer: u64, indices: Range<u32>) {
        self.streamed(0, buffer, Part::Ground(buffer, indices));
    }
}

impl Selection {
    pub fn new(gpu_scene: &GpuScene, view: &View, sight: &Sight) -> Self {
        let count = gpu_scene.meshes.len();
        let mut gathered =
            Gathered { gpu_scene, sight, instances: vec![Vec::new(); count], parts: vec![Vec::new(); count] };
        gpu_scene.selector.select(&gpu_scene.scene, &gpu_scene.streamed.streamer, sight, &mut gathered);

        let (mut instances, mut draws, mut whole_draws) = (Vec::new(), Vec::new(), 0);
        for (mesh, (bands, parts)) in gathered.instances.iter().zip(&mut gathered.parts).enumerate() {
            let is_ground = gpu_scene.meshes[mesh].kind == BatchKind::Ground;
            let is_drawn = is_ground || sight.shadow.is_none() || view.effects.plant_shadows;
            if view.show == Show::Ground && gpu_scene.meshes[mesh].kind != BatchKind::Ground {
                continue;
            }
            let whole = parts.len() + usize::from(!bands.is_empty());
            for (band, chosen) in bands.iter().enumerate().filter(|(_, chosen)| !chosen.is_empty()) {
                let first = instances.len() as u32;
                instances.extend(chosen);
                parts.push((band, Part::Chosen(first..instances.len() as u32)));
            }
            for (primitive, own) in gpu_scene.meshes[mesh].primitives.iter().enumerate() {
                if is_drawn && view.only_material.is_none_or(|only| only == own.material) {
                    whole_draws += whole;
                    draws.extend(
                        parts.iter().map(|(band, part)| (*band, Draw { mesh, primitive, of: part.clone() })),
                    );
                }
            }
        }
        // The order must not depend on what was culled, or coplanar surfaces would swap at the screen's edge.
        draws.sort_by_cached_key(|(band, draw)| {
            let mesh = &gpu_scene.meshes[draw.mesh];
            // The bits of positive floats sort as the floats do.
            let distance = mesh.center.distance(view.camera.eye).to_bits();
            match mesh.kind {
                // Whatever else is translucent mostly stands above it.
                BatchKind::Water => (true, 0, 0),
                _ if mesh.primitives[draw.primitive].blended => (true, !band, !distance),
                // Hills hide whole forests.
                BatchKind::Ground => (false, band.saturating_sub(1), 0),
                _ => (false, *band, distance),
            }
        });
        Self { instances, draws: draws.into_iter().map(|(_, draw)| draw).collect(), whole_draws }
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
