//! `bake inspect --table`: a layer as the CSV that would place it by hand.

use crate::context::Context;
use crate::terminal;
use bake_build::{Error, Result, did_you_mean};
use bake_bundle::billboard::instance_yaw;
use bake_bundle::reader::{BatchKind, Instance};
use bake_bundle::tiles::Rect;
use bake_bundle::{Bundle, World};
use glam::{Vec3, Vec3Swizzles};

/// Metres of ground around a pivot that its foot may touch.
const FOOT_REACH: f64 = 32.0;

pub fn print(context: &Context, bundle: &Bundle, layer: &str) -> Result<()> {
    let tier = bundle.tier(None).map_err(Error::new)?;
    if !bundle.index.layers.contains_key(layer) || tier.covers.contains_key(layer) {
        let layers = bundle.index.layers.keys().filter(|&name| !tier.covers.contains_key(name));
        let hint = did_you_mean(layer, layers.map(String::as_str));
        return Err(Error::new(format!("the bundle stores no layer `{layer}`")).hint(hint));
    }
    let world = World::open(bundle, tier).map_err(Error::new)?;
    let batches = &world.scene.batches;
    if batches.iter().any(|batch| batch.extras.layer == layer && batch.kind != BatchKind::Meshes) {
        return Err(Error::new(format!(
            "layer `{layer}` has merged billboards, which do not name their variants"
        ))
        .hint("only 3D plants can be listed"));
    }
    let mut plants = world.plants(Rect::EVERYWHERE).map_err(Error::new)?;
    plants.retain(|plant| batches[plant.batch].extras.layer == layer);
    let ground = world.ground(
        plants.iter().map(|plant| plant.instance.pivot.xz()).collect::<Rect>().or_origin().grown(FOOT_REACH),
    );
    let (ground, mut inexact) = (ground.map_err(Error::new)?, 0);
    let rows = plants.iter().map(|plant| {
        let Instance { pivot, rotation, scale, .. } = plant.instance;
        let is_upright = (rotation * Vec3::Y).y > 0.9998 && scale.max_element() < 1.001 * scale.min_element();
        inexact += usize::from(!is_upright);
        let under = ground.as_ref().map_or(0.0, |ground| ground.surface(pivot.xz()).height);
        let foot = bundle.index.variants.get(&*batches[plant.batch].extras.variant).map(|own| &own.foot);
        let depth = foot.zip(ground.as_ref()).map_or(0.0, |(foot, ground)| {
            let on_top = Instance { pivot: pivot.with_y(under), ..plant.instance };
            foot.gap(&on_top, f64::INFINITY, ground)
        });
        // A depth is rounded up, by at most 1/64 m.
        let is_bedded =
            (-0.02..0.005).contains(&(pivot.y + depth - under)) || (pivot.y - under).abs() < 0.005;
        let y = if is_bedded { String::new() } else { format!("{:.4}", pivot.y) };
        let (variant, yaw) =
            (batches[plant.batch].extras.variant.replace('"', "\"\""), 360.0 * instance_yaw(rotation));
        format!("\"{variant}\",{},{y},{},{yaw:.2},{:.5}", pivot.x, pivot.z, scale.x)
    });
    terminal::print_lines(["variant,x,y,z,yaw,scale".into()].into_iter().chain(rows));
    if inexact > 0 {
        context.say("note:", &format!("{inexact} plants lean or are stretched, which a table does not keep"));
    }
    Ok(())
}
