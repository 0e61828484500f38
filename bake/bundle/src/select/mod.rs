//! What a camera or a shadow map draws: culled, thinned, and each plant at its level of detail.
//!
//! Near plants are chosen one by one. Of a static buffer, whole runs are drawn with their last LOD, and the vertex
//! shader fades each plant in and out.

mod frustum;
mod reach;
mod shape;
mod streamed;

pub use frustum::Frustum;

use crate::World;
use crate::detail::{self, Level};
use crate::index::Layer;
use crate::reader::{Batch, BatchKind, Instance, Scene};
use crate::streaming::Streamer;
use crate::tiles::Model;
use crate::tiles::plants::MAX_RANK;
use crate::wind::WindClass;
use glam::Vec3;
use reach::Reach;
use shape::Shape;
use std::collections::BTreeMap;
use std::ops::Range;

/// Texels of a shadow map.
const LOWEST_CASTER: f32 = 5.0;

/// Who is looking.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    /// The camera, for a shadow map too.
    pub eye: Vec3,
    /// Without it nothing is culled.
    pub frustum: Option<Frustum>,
    pub shadow: Option<ShadowMap>,
    /// Draws this batch alone.
    pub only_batch: Option<usize>,
}

/// Lengths are metres across the light's rays.
#[derive(Clone, Copy, Debug)]
pub struct ShadowMap {
    pub width: f32,
    pub texel: f32,
    /// Whether it is used for many frames, and so takes everything as if from afar.
    pub is_kept: bool,
}

/// Takes what is to be drawn. Buffers are named by [`crate::streaming::Plants::id`].
pub trait Draws {
    /// One level of one instance of a batch, grown as thinning has it.
    fn instance(&mut self, batch: usize, instance: &Instance, level: Level);

    /// Some of a static buffer's plants, with the batch's last LOD.
    fn plants(&mut self, batch: usize, buffer: u64, plants: Range<u32>);

    /// Some of [`crate::tiles::TileGround::indices`], with a tile's vertices.
    fn ground(&mut self, buffer: u64, indices: Range<u32>);
}

/// How a batch's plants thin with distance.
pub struct Rule {
    pub layer: Layer,
    /// The default, for a tier without tiles.
    pub model: Model,
    /// For static buffers; see [`Model::max_distances`].
    pub max_distances: [f32; MAX_RANK as usize + 1],
}

/// What choosing needs to know of a world, worked out once.
pub struct Selector {
    /// By batch.
    pub rules: Vec<Rule>,
    /// See [`crate::tiles::Grid::morph`].
    pub morph: [f32; 2],
    /// The batches that are drawn themselves: between the models of tiles and those of ground cover.
    stored: Range<usize>,
    /// By mesh.
    shapes: Vec<Shape>,
    /// By batch, for models. The others have none.
    reaches: BTreeMap<usize, Reach>,
    /// The furthest of those.
    widest: Reach,
    /// The furthest that any wind takes a vertex without weights.
    sway: f32,
}

impl Selector {
    pub fn new(world: &World) -> Self {
        let World { bundle, scene, directory, covers, .. } = world;
        let wind = bundle.index.wind;
        let rule = |(index, batch): (usize, &Batch)| {
            let layer =
                bundle.index.layers.get(&batch.extras.layer).filter(|_| batch.kind != BatchKind::Ground);
            let layer =
                layer.map(|layer| Layer { variants: Vec::new(), thinning: layer.thinning.clone(), ..*layer });
            let layer = layer.unwrap_or_default();
            let untiled = Model { draw_distance: layer.draw_distance, ..Model::default() };
            let model =
                *directory.as_ref().and_then(|directory| directory.models.get(index)).unwrap_or(&untiled);
            Rule { max_distances: model.max_distances(&layer), layer, model }
        };
        let sway = wind.map(|wind| wind.reach(WindClass::Foliage, f32::INFINITY)).unwrap_or_default();
        let rules: Vec<_> = scene.batches.iter().enumerate().map(rule).collect();
        let shapes: Vec<_> = scene.meshes.iter().map(|mesh| Shape::of(scene, mesh, wind)).collect();
        let reach =
            |index: usize| Reach::new(&rules[index], scene.batches[index].meshes().map(|mesh| shapes[mesh]));
        let has_plants =
            |&index: &usize| world.is_model(index) && scene.batches[index].kind != BatchKind::Ground;
        let reaches =
            BTreeMap::from_iter((0..rules.len()).filter(has_plants).map(|index| (index, reach(index))));
        Self {
            widest: reaches.values().fold(Reach::NONE, Reach::union),
            reaches,
            rules,
            morph: directory.as_ref().map_or([0.0, 1.0], |directory| directory.grid.morph()),
            stored: directory.as_ref().map_or(0, |directory| directory.models.len())
                ..(0..scene.batches.len()).take_while(|&batch| !covers.has_model(batch)).count(),
            shapes,
            sway: sway.sideways + sway.down,
        }
    }

    /// `scene` is that of the world, and `streamer` has been updated for the sight's eye.
    pub fn select(&self, scene: &Scene, streamer: &Streamer, sight: &Sight, draws: &mut impl Draws) {
        let Range { start, end } = self.stored;
        let batches = sight.only_batch.map_or(start..end, |only| start.max(only)..end.min(only + 1));
        batches.for_each(|index| self.select_batch(index, &scene.batches[index], sight, draws));
        self.select_streamed(scene, streamer, sight, draws);
    }

    fn select_batch(&self, index: usize, batch: &Batch, sight: &Sight, draws: &mut impl Draws) {
        let (layer, unthinned) = (&self.rules[index].layer, Layer::default());
        if sight.frustum.is_some_and(|frustum| !frustum.meets(&batch.extras.bounds))
            || sight.leaves_out(layer, self.shapes[batch.mesh])
        {
            return;
        }
        // A merged batch is one instance here, however many trees it has: the vertex shader thins those.
        let layer = if sight.is_kept() || batch.kind != BatchKind::Meshes { &unthinned } else { layer };
        for (instance, number) in batch.instances.iter().zip(0..) {
            let distance =
                if sight.is_kept() { f32::MAX } else { instance.pivot.as_vec3().distance(sight.eye) };
            if layer.keeps(number, distance) {
                let seen = Seen {
                    distance,
                    presence: layer.presence(number, distance),
                    growth: layer.growth(distance),
                };
                self.levels(batch, instance, seen, sight, |grown, level| draws.instance(index, grown, level));
            }
        }
    }

    /// Gives each level of one plant that is in sight.
    #[inline]
    fn levels(
        &self,
        batch: &Batch,
        plant: &Instance,
        seen: Seen,
        sight: &Sight,
        mut draw: impl FnMut(&Instance, Level),
    ) {
        let lods = &batch.extras.lods;
        let finest = sight.shadow.map_or(0, |map| detail::finest_in_shadow(lods, map.texel, plant.scale));
        let grown = Instance { scale: plant.scale * seen.growth, ..*plant };
        // What is only a few texels wide casts no shadow worth drawing.
        let (scale, least_radius) =
            (grown.scale.abs().max_element(), sight.shadow.map_or(0.0, |map| 2.0 * map.texel));
        for level in detail::levels(lods, finest, detail::unscaled(seen.distance, plant.scale), seen.presence)
        {
            let shape = self.shapes[level.lod.checked_sub(1).map_or(batch.mesh, |lod| lods[lod].mesh)];
            let is_in_sight =
                |frustum: Frustum| frustum.meets_sphere(plant.pivot.as_vec3(), shape.reach(scale, self.sway));
            if shape.radius * scale >= least_radius && sight.frustum.is_none_or(is_in_sight) {
                draw(&grown, level);
            }
        }
    }
}

/// What its distance does to one plant.
#[derive(Clone, Copy)]
struct Seen {
    distance: f32,
    presence: f32,
    growth: Vec3,
}

impl Sight {
    /// How far away a plant seems at least, for the choice of its level: see [`detail::finest_in_shadow`].
    pub fn least_distance(&self) -> f32 {
        self.shadow.map_or(0.0, |map| if map.is_kept { 1e30 } else { detail::FOCAL_LENGTH * map.texel })
    }

    fn is_kept(&self) -> bool {
        self.shadow.is_some_and(|map| map.is_kept)
    }

    /// Of layers that end at a distance: a kept map would show their shadows where they are no longer drawn, and
    /// another would draw thousands of tufts for shadows that its filter blurs away.
    fn leaves_out(&self, layer: &Layer, shape: Shape) -> bool {
        self.shadow.zip(layer.draw_distance).is_some_and(|(map, distance)| match map.is_kept {
            true => distance < 0.5 * map.width,
            false => shape.height < LOWEST_CASTER * map.texel,
        })
    }
}
