//! Paints the terrain with `[ground]` materials. See [`bake_bundle::paint`] for what comes of it.
//!
//! A [`PaintPlan`] turns the settings into `rules`, by which the `painter` says how much of each ground lies at a
//! place. Layers ask it through a `limit`. Once they stand, `weights` adds their shade and the covers' colours, for the
//! whole terrain (`maps`) or for each of its `tiles`. The `material` holds that, the `far` map and the `pictures`.

mod canvas;
mod far;
mod limit;
mod maps;
mod material;
mod naming;
mod painter;
mod pictures;
mod plan;
mod rules;
mod settings;
mod stack;
pub(crate) mod tiles;
mod weights;

pub(crate) use canvas::Canvas;
pub(crate) use limit::{GroundLimit, OnGround};
pub use maps::StoredWeights;
pub use plan::PaintPlan;
pub(crate) use rules::Rules;
pub use settings::GroundSettings;
pub(crate) use weights::Shading;
