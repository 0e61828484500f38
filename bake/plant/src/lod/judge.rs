//! Whether a mesh may follow another as a plant's next level.

use super::difference::Difference;
use super::look::{Look, Studio};
use super::views;
use crate::raster::{Finishes, RasterMesh};
use bake_build::{Context, Result};
use bake_import::model::{Material, Mesh};

/// `validate` allows a switch 10%. The rest is for what these pictures miss: mips, perspective and soft shadows.
const AREA: f32 = 0.075;
const BRIGHTNESS: f32 = 0.0715;
const COLOR: f32 = 0.08;
const TRUNK: f32 = 0.33;
/// Over the plant's size.
const ERROR: f32 = 1.0 / 40.0;
/// A LOD may be this many such switches from the full mesh.
const DRIFT: f32 = 1.75;
/// An impostor shows the full mesh, with errors of its own, so a LOD before one may be only this far from that.
const BEFORE_AN_IMPOSTOR: f32 = 0.65;

/// A full mesh, and what it takes to render it and its LODs.
pub struct Source<'a> {
    context: &'a Context<'a>,
    materials: &'a [Material],
    pub mesh: &'a Mesh,
    pub scene: RasterMesh,
}

impl<'a> Source<'a> {
    pub fn new(context: &'a Context<'a>, mesh: &'a Mesh, materials: &'a [Material]) -> Result<Self> {
        Ok(Self { context, materials, mesh, scene: RasterMesh::new(context, mesh, materials)? })
    }

    /// For pictures with pixels of `pixel` metres. A switch is seen with about twice as many each way.
    pub fn finishes(&self, mesh: &Mesh, pixel: f32) -> Result<Finishes> {
        Finishes::new(self.context, mesh, self.materials, pixel / 2.0)
    }
}

/// The full mesh's look, to hold others against.
pub struct Judge<'a> {
    pub source: &'a Source<'a>,
    pub finishes: Finishes,
    /// The side of one in metres.
    pub pixel: f32,
    studio: Studio,
    full: Look,
    size: f32,
    /// How many switches a LOD may be from the full mesh.
    pub drift: f32,
}

/// How a mesh would do as the next level.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// Its worst difference in shape or colour, over what is allowed of that.
    pub shape: f32,
    /// The same in brightness.
    pub brightness: f32,
    /// Metres by which what is seen of it has moved.
    pub error: f32,
}

impl Verdict {
    pub fn excess(self) -> f32 {
        self.shape.max(self.brightness)
    }

    /// Whether it is beyond what `validate` allows, and not only without room to spare.
    pub fn is_seen(self) -> bool {
        self.shape > 1.2 || self.brightness > 1.25
    }

    pub fn keeps_look(self) -> bool {
        self.excess() <= 1.0
    }
}

impl<'a> Judge<'a> {
    pub fn new(source @ Source { scene, .. }: &'a Source<'a>, has_impostor: bool) -> Result<Self> {
        let studio = Studio::new(scene, views::everywhere(scene));
        let pixel = studio.cameras[0].pixel;
        let finishes = source.finishes(source.mesh, pixel)?;
        let drift = if has_impostor { BEFORE_AN_IMPOSTOR } else { DRIFT };
        Ok(Self {
            drift,
            full: studio.look(scene, &finishes),
            source,
            finishes,
            pixel,
            studio,
            size: scene.size(),
        })
    }

    /// Whether the full mesh shows anything.
    pub fn is_visible(&self) -> bool {
        self.full.area() > 0.0
    }

    pub fn look(&self, scene: &RasterMesh, finishes: &Finishes) -> Look {
        self.studio.look(scene, finishes)
    }

    pub fn look_at(&self, mesh: &Mesh) -> Result<Look> {
        let own = Source::new(self.source.context, mesh, self.source.materials)?;
        Ok(self.look(&own.scene, &own.finishes(mesh, self.pixel)?))
    }

    /// `last` is the look of the LOD before, if there is one.
    pub fn verdict(&self, look: &Look, last: Option<&Look>) -> Verdict {
        let against = |before: &Look, slack: f32| {
            let Difference { area, brightness, color, trunk, error } = Difference::between(before, look);
            // A later LOD gets no more room for its trunk, or to begin farther away.
            let shares =
                [area / AREA / slack, color / COLOR / slack, trunk / TRUNK, error / (ERROR * self.size)];
            Verdict {
                shape: shares.into_iter().fold(0.0, f32::max),
                brightness: brightness / BRIGHTNESS / slack,
                error,
            }
        };
        let Some(last) = last else { return against(&self.full, self.drift.min(1.0)) };
        let (own, step) = (against(&self.full, self.drift), against(last, 1.0));
        Verdict {
            shape: own.shape.max(step.shape),
            brightness: own.brightness.max(step.brightness),
            error: own.error.max(step.error),
        }
    }
}
