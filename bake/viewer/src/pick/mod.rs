//! Which plant a pixel shows. A ray is cast on the CPU, at full detail and without wind.

mod ray;

use crate::Result;
use crate::camera::Camera;
use crate::gpu::Size;
use bake_bundle::reader::{Batch, BatchKind, Instance};
use bake_bundle::tiles::Rect;
use bake_bundle::world::Placed;
use bake_bundle::{Bundle, World};
use glam::{DVec3, UVec2, Vec2, Vec3Swizzles, vec3};
use ray::Ray;
use serde::Serialize;
use std::fmt;

/// In metres: the ray is followed in stretches from the shortest to the longest, and up to the end.
const SHORTEST: f32 = 16.0;
const LONGEST: f32 = 256.0;
const END: f32 = 16_000.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Picked {
    pub layer: String,
    pub variant: String,
    pub pivot: [f64; 3],
    /// The entry for its layer's `remove`. A cover has no such key, nor has a layer placed by hand.
    pub remove: Option<[f64; 2]>,
    pub is_cover: bool,
}

/// Its distance, batch and pivot.
type Hit = (f32, usize, DVec3);

/// `pixel` counts from the top left of a picture of `size`.
pub fn pick(
    bundle: &Bundle,
    tier: Option<&str>,
    camera: Camera,
    size: Size,
    pixel: Vec2,
) -> Result<Option<Picked>> {
    let world = &World::open(bundle, bundle.tier(tier)?)?;
    let size = UVec2::from(size).as_vec2();
    let slope = (2.0 * pixel - size) / size.y * (0.5 * camera.field_of_view).to_radians().tan();
    let direction = (camera.axes() * vec3(slope.x, -slope.y, -1.0)).normalize();
    let hit =
        nearest(&mut Ray { world, eye: camera.billboard_eye(), direction, pictures: Default::default() })?;
    Ok(hit.map(|(_, batch, pivot)| Picked::new(world, batch, pivot)))
}

fn nearest(ray: &mut Ray) -> Result<Option<Hit>> {
    let (world, nearer) = (ray.world, |a: &Hit, b: &Hit| a.0.total_cmp(&b.0));
    let reach = |batch: &Batch| {
        let extent = world.scene.extent(&world.scene.meshes[batch.mesh]);
        if is_merged(world, batch) || batch.kind == BatchKind::Ground {
            0.0
        } else {
            extent.max.max(-extent.min).length()
        }
    };
    let reaches: Vec<_> = world.scene.batches.iter().map(reach).collect();
    let scale =
        |index: usize| match world.directory.as_ref().and_then(|directory| directory.models.get(index)) {
            Some(model) => model.max_scale,
            None => world.scene.batches[index]
                .instances
                .iter()
                .map(|one| one.scale.max_element())
                .fold(1.0, f32::max),
        };
    let widest = (0..).zip(&reaches).map(|(index, reach)| reach * scale(index)).fold(0.0, f32::max);
    let cover_reach =
        world.covers.kinds.iter().filter_map(|kind| kind.layer.draw_distance).fold(0.0, f32::max);

    let (mut best, mut start) = (far_trees(ray).into_iter().min_by(nearer), 0.0);
    while start < END {
        let end = start + start.clamp(SHORTEST, LONGEST);
        let rect = Rect::from_iter([start, end].map(|distance| ray.at(distance).xz()));
        let mut plants = world.plants(rect.grown(widest.into()))?;
        if start < cover_reach {
            plants.extend(world.cover(rect.grown(2.0))?);
        }
        for Placed { batch, instance } in plants {
            if ray.passes(instance.pivot, reaches[batch] * instance.scale.max_element()) {
                best = best.into_iter().chain(plant(ray, batch, instance)).min_by(nearer);
            }
        }
        let ground = world.ground(rect)?.and_then(|ground| ray.meets_ground(&ground, start..end));
        if ground.is_some() || best.is_some_and(|hit| hit.0 <= end) {
            return Ok(best.filter(|hit| hit.0 <= ground.unwrap_or(end)));
        }
        start = end;
    }
    Ok(None)
}

fn plant(ray: &mut Ray, batch: usize, instance: Instance) -> Option<Hit> {
    let scene = &ray.world.scene;
    let meet = |primitive: &bake_bundle::reader::Primitive| {
        let triangles = &primitive.indices.as_chunks::<3>().0[..primitive.triangles() as usize];
        Some(ray.meets(primitive, instance, triangles.iter().copied())?.0)
    };
    let distance =
        scene.meshes[scene.batches[batch].mesh].primitives.iter().filter_map(meet).reduce(f32::min)?;
    is_drawn(ray, batch, instance.pivot).then_some((distance, batch, instance.pivot))
}

/// Those that are vertices of a merged batch, and not instances.
fn far_trees(ray: &mut Ray) -> Vec<Hit> {
    let (world, mut hits) = (ray.world, Vec::new());
    for (index, batch) in world.scene.batches.iter().enumerate().filter(|(_, batch)| is_merged(world, batch))
    {
        for primitive in &world.scene.meshes[batch.mesh].primitives {
            let instance = batch.instances[0];
            let met = ray.meets(primitive, instance, primitive.indices.as_chunks::<3>().0.iter().copied());
            let hit = met
                .map(|(distance, vertex)| (distance, index, instance.place(primitive.positions()[vertex])));
            hits.extend(hit.filter(|hit| is_drawn(ray, index, hit.2)));
        }
    }
    hits
}

fn is_merged(world: &World, batch: &Batch) -> bool {
    matches!(batch.kind, BatchKind::MergedBillboards { .. }) && world.directory.is_none()
}

fn is_drawn(ray: &Ray, batch: usize, pivot: DVec3) -> bool {
    let layer = ray.world.bundle.index.layers.get(&ray.world.scene.batches[batch].extras.layer);
    layer.and_then(|layer| layer.draw_distance).is_none_or(|most| pivot.distance(ray.at(0.0)) <= most.into())
}

impl Picked {
    fn new(world: &World, batch: usize, pivot: DVec3) -> Self {
        let (extras, is_cover) = (&world.scene.batches[batch].extras, world.covers.has_model(batch));
        let is_scattered =
            world.bundle.index.layers.get(&extras.layer).is_some_and(|own| own.given_heights.is_none());
        // A rendered far tree's batch is called `pack (Name)/*`.
        let rendered = extras.variant.strip_suffix(")/*").map(|name| name.replacen(" (", "/", 1));
        let pivot = (pivot * 1e3).round() / 1e3;
        Self {
            layer: extras.layer.clone(),
            variant: rendered
                .filter(|name| world.bundle.index.variants.contains_key(name))
                .unwrap_or(extras.variant.clone()),
            pivot: pivot.into(),
            remove: (is_scattered && !is_cover).then(|| pivot.xz().into()),
            is_cover,
        }
    }
}

impl fmt::Display for Picked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { layer, variant, pivot: [x, _, z], .. } = self;
        match self.remove {
            Some(_) => write!(f, "`{variant}` in [layer.{layer}]: remove = [[{x}, {z}]]"),
            None if self.is_cover => write!(
                f,
                "`{variant}` in [cover.{layer}]: exclude = [{{ center = [{x}, {z}], radius = 0.1 }}]"
            ),
            None => write!(f, "`{variant}` in [layer.{layer}]: placed at {x}, {z}, and not scattered"),
        }
    }
}
