//! A drift has a representative, moves by the clock alone, and stays within its bounds.

use super::report::Findings;
use crate::Result;
use crate::camera::Camera;
use crate::render::{GpuScene, Renderer};
use crate::view::{Look, View};
use bake_bundle::drift::{Anchor, Coat, Drift, Piece, breeze};
use bake_bundle::reader::Scene;
use bake_bundle::tiles::Rect;
use bake_bundle::wind::{Moment, Weather};
use bake_bundle::{Aabb, World};
use glam::{Vec2, Vec3};

/// Of a world, the plants of about this many tiles are tried.
const TILES: usize = 16;
/// Of each anchor that is read back from the shader.
const PIECES: u32 = 64;
/// The corners of a piece's two triangles.
const CORNERS: [[f32; 2]; 6] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];

pub fn check(found: &mut Findings, renderer: &mut Renderer, world: &World) -> Result<()> {
    for (name, drift) in &world.drifts {
        let mut causes = Vec::new();
        if let Some(layer) =
            drift.layer.as_ref().filter(|&layer| !world.bundle.index.layers.contains_key(layer))
        {
            causes.push(Some(format!("comes from layer `{layer}`, which bundle.json does not list")));
        }
        let (anchors, bounds) = (anchors(world, drift)?, Aabb { min: drift.bounds[0], max: drift.bounds[1] });
        let escapes =
            |anchor: &&Anchor| !drift.motion.sweep(anchor).corners().iter().all(|&at| holds(bounds, at));
        causes.push(
            anchors.iter().find(escapes).map(|anchor| format!("leaves its bounds around {:.1}", anchor.to)),
        );
        found.examined(anchors.len() * drift.count as usize);

        // The outermost anchors alone, where no tree hides their pieces.
        let outermost = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
        let outermost =
            outermost.filter_map(|way| anchors.iter().max_by(|a, b| a.to.dot(way).total_cmp(&b.to.dot(way))));
        let specimen = Drift {
            count: drift.count.min(PIECES),
            layer: None,
            anchors: outermost.copied().collect(),
            draw_distance: 1e9,
            paint: Coat { opacity: 1.0, ..drift.paint },
            ..drift.clone()
        };
        if !specimen.anchors.is_empty() {
            let drifts = [(name.clone(), specimen)].into();
            let mut alone =
                renderer.load_world(World { drifts, ..World::of_scene(&world.bundle, Scene::default()) })?;
            causes.push(
                alone.drifts[0]
                    .pink
                    .then(|| "is pink: materials.gltf has nothing with the keyword DRIFT".into()),
            );
            causes.extend([clock_fault(renderer, &alone)?, vertex_fault(renderer, &mut alone)?]);
        }
        causes.into_iter().flatten().for_each(|cause| found.fault(None, format!("drift `{name}` {cause}")));
    }
    Ok(())
}

fn anchors(world: &World, drift: &Drift) -> Result<Vec<Anchor>> {
    let rects = world.directory.as_ref().map_or(vec![Rect::EVERYWHERE], |directory| {
        let finest =
            Vec::from_iter(directory.tiles.iter().filter(|entry| entry.level == 0 && entry.plants > 0));
        finest
            .iter()
            .step_by(finest.len().div_ceil(TILES).max(1))
            .map(|entry| directory.grid.rect(entry.id()))
            .collect()
    });
    let mut anchors = drift.anchors.clone();
    for rect in rects.into_iter().filter(|_| drift.layer.is_some()) {
        let plants = world.plants(rect)?.into_iter();
        anchors.extend(
            plants.filter_map(|one| Some(drift.on_plants(&world.scene.batches[one.batch])?(&one.instance))),
        );
    }
    Ok(anchors)
}

/// Metres that single precision may lose at `point`.
fn tolerance(point: Vec3) -> f32 {
    2e-3 + 1e-6 * point.length()
}

fn holds(bounds: Aabb<Vec3>, point: Vec3) -> bool {
    bounds.grown(tolerance(point)).contains(point)
}

/// In the strongest wind, from each side.
fn vertex_fault(renderer: &mut Renderer, gpu_scene: &mut GpuScene) -> Result<Option<String>> {
    let drift = gpu_scene.drifts[0].drift.clone();
    let camera = Camera::new(drift.anchors[0].to + Vec3::new(40.0, 30.0, 50.0), drift.anchors[0].to);
    let quickest = drift.anchors.iter().map(|anchor| drift.motion.period(anchor)).fold(f32::MAX, f32::min);
    for (direction, time) in
        [(0.0, 0.0), (90.0, 0.7), (180.0, 3.4), (270.0, 9.9)].map(|(to, ways)| (to, ways * quickest))
    {
        gpu_scene.wind.iter_mut().for_each(|wind| wind.direction = direction);
        let moment = Moment { time, strength: f32::MAX, weather: Weather::STORM };
        let vertices =
            renderer.probe_drift(gpu_scene, &View { moment, ..View::new(camera, Look::Neutral) })?;
        let pieces =
            drift.anchors.iter().flat_map(|anchor| (0..drift.count).map(move |number| (anchor, number)));
        for ((anchor, number), drawn) in pieces.zip(vertices.chunks(CORNERS.len())) {
            let Piece { center, right, up, life, .. } =
                drift.piece(anchor, number, time, breeze(gpu_scene.wind, moment), camera.eye);
            // Rounding decides which way a piece is on as it starts another, but it does not show then.
            let is_between_ways = life.min(1.0 - life) < 1e-3;
            for (&drawn, [x, y]) in drawn.iter().zip(CORNERS) {
                let error = drawn.distance(anchor.to + center + right * x + up * y);
                if !holds(drift.motion.sweep(anchor), drawn) {
                    return Ok(Some(format!("has a vertex at {drawn:.2}, outside what its anchor sweeps")));
                } else if error > tolerance(drawn) + tolerance(camera.eye) && !is_between_ways {
                    return Ok(Some(format!("has a vertex {error:.3} m from the reference at {time} s")));
                }
            }
        }
    }
    Ok(None)
}

/// Looks at one piece half way along, and again when it should have gone on.
fn clock_fault(renderer: &mut Renderer, gpu_scene: &GpuScene) -> Result<Option<String>> {
    let drift = &gpu_scene.drifts[0].drift;
    let anchor = &drift.anchors[0];
    let step = 0.1 * drift.motion.period(anchor);
    let at = |time| drift.piece(anchor, 0, time, Vec2::ZERO, anchor.to + Vec3::ONE);
    let time = (0..20)
        .map(|steps| steps as f32 * step)
        .find(|&time| (0.4..0.6).contains(&at(time).life))
        .unwrap_or(0.0);
    let (piece, away) = (at(time), 2.0 * drift.motion.size.max(0.4));
    let target = anchor.to + piece.center;
    let camera = Camera::new(target + piece.right.cross(piece.up).normalize_or(Vec3::Y) * away, target);
    let field_of_view = 2.0 * (drift.motion.size / away).atan().to_degrees();
    let mut view = View::new(Camera { field_of_view, ..camera }, Look::Neutral);
    let [first, again, later] = [time, time, time + step].map(|time| {
        view.moment = Moment { time, strength: 0.0, ..view.moment };
        renderer.picture(gpu_scene, &view, [32; 2]).map(|(picture, _)| picture)
    });
    let first = first?;
    Ok(match (first == again?, first == later?) {
        (false, _) => Some("differs in two frames with the clock pinned".into()),
        (_, true) => Some("is not seen to move with the clock".into()),
        _ => None,
    })
}
