//! Every variant is as `bundle.json` lists it, each LOD draws something, and none is pink.

use super::report::Findings;
use super::sheet::{self, Sheet};
use crate::Result;
use crate::camera::Camera;
use crate::lineup::Column;
use crate::render::{GpuScene, Renderer};
use crate::view::{Look, View};
use bake_bundle::index::Index;
use bake_bundle::reader::{BatchKind, Scene};
use image::RgbaImage;
use std::collections::BTreeSet;

pub fn check_representatives(found: &mut Findings, gpu_scene: &GpuScene) {
    let mut seen = BTreeSet::new();
    for (batch, meshes) in gpu_scene.scene.batches.iter().zip(&gpu_scene.lods) {
        for (lod, &mesh) in meshes.iter().enumerate().filter(|&(_, mesh)| seen.insert(mesh)) {
            found.examined(gpu_scene.meshes[mesh].primitives.len());
            for primitive in gpu_scene.meshes[mesh].primitives.iter().filter(|primitive| primitive.pink) {
                let material = &gpu_scene.scene.materials[primitive.material];
                let keywords: Vec<_> = material.extras.keywords.0.iter().map(|keyword| &*keyword.0).collect();
                let cause = format!(
                    "LOD {lod} is pink: materials.gltf has nothing with the layout and keywords of `{}` [{}]",
                    material.name,
                    keywords.join(", ")
                );
                found.fault(Some(&batch.name), cause);
            }
        }
    }
}

/// The checks of the clock and of switches go by this list, and would pass over what it leaves out.
pub fn check_listing(found: &mut Findings, scene: &Scene, index: &Index) {
    let mut seen = BTreeSet::new();
    for batch in scene.batches.iter().filter(|batch| batch.kind == BatchKind::Meshes) {
        let name = &batch.extras.variant;
        if !seen.insert((name, batch.meshes().collect::<Vec<_>>())) {
            continue;
        }
        let Some(listed) = index.variants.get(name) else {
            found.fault(Some(&batch.name), format!("bundle.json does not list `{name}`"));
            continue;
        };
        let lods: Vec<_> = batch.meshes().map(|mesh| &scene.meshes[mesh].primitives).collect();
        let triangles = lods.iter().map(|lod| lod.iter().map(|primitive| primitive.triangles()).sum::<u64>());
        let has_billboard = lods[lods.len() - 1].iter().any(|last| scene.billboard_offsets(last).is_some());
        for (what, agrees) in [
            ("triangles", triangles.eq(listed.triangles.iter().copied())),
            ("primitives", lods[0].len() == listed.primitives.len()),
            ("billboard", has_billboard == listed.billboard.is_some()),
        ] {
            if !agrees {
                found.fault(Some(&batch.name), format!("bundle.json is wrong about the {what} of `{name}`"));
            }
        }
    }
}

/// `gpu_scene` is a line-up.
pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    gpu_scene: &GpuScene,
    columns: &[&Column],
    sheet: &mut Sheet,
) -> Result<()> {
    let tile = sheet.tile(columns.iter().map(|column| column.batches.len()).sum());
    for column in columns {
        let first = &gpu_scene.scene.batches[column.batches.start];
        let cameras = sheet::cameras(&gpu_scene.scene, column);
        let mut cards = Vec::new();
        for (lod, index) in column.batches.clone().enumerate() {
            found.examined(1);
            let batch = &gpu_scene.scene.batches[index];
            // Every LOD is framed as the first is, so that they can be compared.
            let shift = (batch.instances[0].pivot - first.instances[0].pivot).as_vec3();
            let side = |camera: Camera| {
                let camera = Camera { eye: camera.eye + shift, target: camera.target + shift, ..camera };
                renderer
                    .picture(gpu_scene, &View::alone(index, camera), [tile; 2])
                    .map(|(picture, _)| picture)
            };
            let pictures = cameras.into_iter().map(side).collect::<Result<Vec<_>>>()?;
            let is_blank = |picture: &RgbaImage| picture.pixels().all(|pixel| pixel[3] == 0);
            if pictures.iter().all(is_blank) {
                found.fault(Some(&batch.name), format!("LOD {lod} of `{}` draws no pixels", column.label));
            }
            let triangles: u64 =
                gpu_scene.scene.meshes[batch.mesh].primitives.iter().map(|p| p.triangles()).sum();
            let from = lod.checked_sub(1).map(|lod| format!(", from {:.0} m", column.distances[lod]));
            cards.push((
                format!("{}\nLOD {lod}, {triangles} triangles{}", column.label, from.unwrap_or_default()),
                pictures,
            ));
        }
        sheet.add(&column.label, &cards);
    }
    Ok(())
}

impl View {
    /// One batch in the studio, without wind.
    pub(super) fn alone(batch: usize, camera: Camera) -> Self {
        let mut view = Self { only_batch: Some(batch), ..Self::new(camera, Look::Studio) };
        view.moment.strength = 0.0;
        view
    }
}
