//! The shader's own vertices agree with the Rust reference, and lie inside the bounds in the strongest wind.
//! So do those of a loader that reads no wind weights.

use super::report::Findings;
use crate::Result;
use crate::camera::{Camera, corners};
use crate::render::{GpuScene, Pose, Renderer};
use crate::view::{Look, View};
use bake_bundle::billboard::Eye;
use bake_bundle::reader::{Batch, BatchKind, Instance};
use bake_bundle::wind::{Moment, Weather, Wind, WindClass};
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Vertices that are read back at once.
const CHUNK: usize = 1 << 20;

pub fn check(found: &mut Findings, renderer: &mut Renderer, gpu_scene: &GpuScene) -> Result<()> {
    let view = View {
        moment: strongest(gpu_scene, 0.0),
        ..View::new(Camera::new(Vec3::Z, Vec3::ZERO), Look::Neutral)
    };
    let poses: Vec<_> = (0..gpu_scene.scene.batches.len())
        .into_par_iter()
        .flat_map_iter(|batch| poses(gpu_scene, batch))
        .collect();
    let (mut rest, mut faulty) = (&poses[..], BTreeSet::new());
    while !rest.is_empty() {
        let mut ends = vec![0];
        for pose in rest {
            let start = ends[ends.len() - 1];
            if start >= CHUNK {
                break;
            }
            ends.push(start + pose.primitive(gpu_scene).positions().len());
        }
        let poses = rest.split_off(..ends.len() - 1).expect("there is an end for each pose");
        let offsets = renderer.probe(gpu_scene, &view, poses)?;
        found.examined(offsets.len());
        for (pose, range) in poses.iter().zip(ends.windows(2)) {
            let vertices = offsets[range[0]..range[1]].par_iter().with_min_len(4096).enumerate();
            let fault = vertex_fault(gpu_scene, pose);
            if let Some(cause) = vertices.find_map_first(|(vertex, &offset)| fault(vertex, offset))
                && faulty.insert(pose.batch)
            {
                found.fault(Some(&gpu_scene.scene.batches[pose.batch].name), cause);
            }
        }
    }
    Ok(())
}

fn strongest(gpu_scene: &GpuScene, time: f32) -> Moment {
    Moment { time, strength: gpu_scene.wind.map_or(0.0, |wind| wind.max_strength), weather: Weather::STORM }
}

fn wind_toward(gpu_scene: &GpuScene, heading: Vec2) -> Wind {
    Wind { direction: heading.x.atan2(heading.y).to_degrees(), ..gpu_scene.wind.unwrap_or_default() }
}

/// Every primitive of every LOD, on the instances nearest to leaving the bounds, blown outward by their
/// strongest gust, and with billboards turned to reach out too.
fn poses(gpu_scene: &GpuScene, index: usize) -> Vec<Pose> {
    let (scene, batch) = (&gpu_scene.scene, &gpu_scene.scene.batches[index]);
    let mut poses = Vec::new();
    let mut posed = BTreeSet::new();
    for (outermost, heading) in outermost(gpu_scene, batch) {
        let instance = batch.instances[outermost];
        let time = peak_time(gpu_scene, batch, &instance, heading);
        let (out, side) = (vec3(heading.x, 0.0, heading.y), vec3(-heading.y, 0.0, heading.x));
        // An impostor stands in front of its plant, and leans back from an eye that is above it.
        let eyes = [side, side + out, side - out + Vec3::Y, 0.6 * side + out + 1.6 * Vec3::Y];
        for (lod, mesh) in batch.meshes().enumerate() {
            for (number, primitive) in scene.meshes[mesh].primitives.iter().enumerate() {
                let sways =
                    scene.materials[primitive.material].extras.keywords.wind_class() != WindClass::Still;
                let varies = sways || scene.billboard_offsets(primitive).is_some();
                if posed.insert((outermost, lod, number)) || varies {
                    let is_impostor = scene.materials[primitive.material].extras.impostor.is_some();
                    let pose =
                        |&eye| Pose { batch: index, lod, primitive: number, instance, eye, time, heading };
                    poses.extend(eyes.iter().take(if is_impostor { eyes.len() } else { 1 }).map(pose));
                }
            }
        }
    }
    poses
}

/// For each face of the box, and for the sphere, the instance that comes nearest to it and the way out.
fn outermost(gpu_scene: &GpuScene, batch: &Batch) -> Vec<(usize, Vec2)> {
    let level = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
    if batch.instances.len() == 1 {
        return level.map(|heading| (0, heading)).into();
    }
    let (shape, center) =
        (gpu_scene.scene.extent(&gpu_scene.scene.meshes[batch.mesh]), batch.extras.bounds.center);
    let quads = batch.meshes().flat_map(|mesh| &gpu_scene.scene.meshes[mesh].primitives);
    let offsets = quads.filter_map(|quad| gpu_scene.scene.billboard_offsets(quad)).flatten();
    let radius = offsets.map(|offset| offset.x.abs()).fold(0.0, f32::max);
    let mut best = [(f32::MIN, 0); 7];
    for (index, instance) in batch.instances.iter().enumerate() {
        // A billboard reaches as far whichever way its plant is turned.
        let around = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|out| instance.pivot + (out * radius * instance.scale.xz().max_element()).as_dvec3());
        for at in corners(&shape).map(|corner| instance.place(corner)).chain(around) {
            let at = at.as_vec3() - center;
            for (best, reach) in best.iter_mut().zip([at.x, -at.x, at.z, -at.z, at.y, -at.y, at.length()]) {
                *best = if reach > best.0 { (reach, index) } else { *best };
            }
        }
    }
    let outward = |index: usize| (batch.instances[index].pivot.as_vec3() - center).xz().normalize_or(Vec2::X);
    let heading = |face: usize, index| level.get(face).copied().unwrap_or_else(|| outward(index));
    best.iter().enumerate().map(|(face, &(_, index))| (index, heading(face, index))).collect()
}

/// When, in the ten minutes that its gusts take to repeat, the wind takes a plant's top furthest.
fn peak_time(gpu_scene: &GpuScene, batch: &Batch, instance: &Instance, heading: Vec2) -> f32 {
    let trees = gpu_scene.scene.meshes[batch.mesh]
        .primitives
        .iter()
        .filter(|_| matches!(batch.kind, BatchKind::MergedBillboards { .. }));
    let outermost = trees
        .flat_map(|trees| trees.positions())
        .max_by(|a, b| a.xz().dot(heading).total_cmp(&b.xz().dot(heading)));
    let (pivot, wind) =
        (instance.place(outermost.copied().unwrap_or_default()).as_vec3(), wind_toward(gpu_scene, heading));
    // Where there are weights, the vertex that they let move furthest shows when.
    let primitives = gpu_scene.scene.meshes[batch.mesh].primitives.iter();
    let weighted = primitives.filter_map(|own| {
        let (weights, positions) = (gpu_scene.scene.wind_weights(own)?, own.positions());
        Some(
            (0..positions.len())
                .step_by(positions.len() / 256 + 1)
                .map(move |vertex| (weights(vertex), positions[vertex])),
        )
    });
    let reach = |&((weights, height), _): &(_, Vec3)| wind.bend_reach(weights, height).sideways;
    let freest = weighted.flatten().max_by(|a, b| reach(a).total_cmp(&reach(b)));
    let top = |time| match freest {
        Some(((weights, height), position)) => {
            let offset = if outermost.is_some() { Vec3::Y } else { instance.offset(position) };
            wind.bend(weights, strongest(gpu_scene, time), pivot, offset, height)
        }
        None => {
            wind.sway(WindClass::Foliage, strongest(gpu_scene, time), pivot, Vec3::Y * wind.canopy_height)
        }
    };
    let times = (0..400).map(|step| step as f32 * 1.57).map(|time| (top(time).xz().dot(heading), time));
    times.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, time)| time)
}

/// Says what is wrong with a vertex of `pose` that the shader put at some offset from the instance's pivot.
fn vertex_fault<'a>(gpu_scene: &'a GpuScene, pose: &'a Pose) -> impl Fn(usize, Vec3) -> Option<String> + 'a {
    let (primitive, Pose { instance, lod, .. }) = (pose.primitive(gpu_scene), pose);
    let class = gpu_scene.scene.materials[primitive.material].extras.keywords.wind_class();
    let (wind, moment) = (wind_toward(gpu_scene, pose.heading), strongest(gpu_scene, pose.time));
    let sway = gpu_scene.scene.sway(primitive, instance, wind, moment);
    let eye = Eye { position: pose.eye.extend(0.0), right: Vec3::X };
    let posed = gpu_scene.scene.pose(primitive, *instance, eye);
    let (origin, bounds) = (instance.pivot.as_vec3(), gpu_scene.scene.batches[pose.batch].extras.bounds);
    move |vertex, drawn| {
        let (foot, mut offset) = posed(vertex);
        let plain_sway = (class != WindClass::Still).then(|| wind.sway(class, moment, origin + foot, offset));
        let without_weights = origin + foot + offset + plain_sway.unwrap_or_default();
        offset += sway(vertex, origin + foot, offset);
        // A millimetre, and a few roundings of a float of this size.
        let tolerance = 1e-3 + 4.0 * f32::EPSILON * (origin.length() + drawn.length());
        let (error, at) = (drawn.distance(foot + offset), origin + drawn);
        if error.is_nan() || error > tolerance {
            return Some(format!(
                "the shader puts vertex {vertex} of LOD {lod} {error:.3} m from the reference"
            ));
        }
        let outside = [at, without_weights].into_iter().find(|&at| !bounds.contains(at, tolerance));
        outside.map(|at| format!("vertex {vertex} of LOD {lod} leaves the bounds, at {at:.3}"))
    }
}
