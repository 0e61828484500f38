//! `bake validate`: proves, without a window, that a bundle draws as it says it does.

mod appearance;
mod bedding;
mod billboards;
mod budget;
mod change;
mod clock;
mod counts;
mod culling;
mod drifts;
mod files;
mod levels;
mod memory;
mod report;
mod sheet;
mod switch;
mod tiles;
mod variants;
mod vertices;

pub use appearance::Mismatch;
pub use report::{Check, Fault, Report};

use crate::gpu::Gpu;
use crate::lineup::{Column, Lineup};
use crate::render::{Renderer, Setup};

use bake_bundle::index::Tier;
use bake_bundle::reader::Scene;
use bake_bundle::{Bundle, World};
use sheet::Sheet;

/// Runs every check on every tier, whatever fails. Nodes that cannot be decoded are left out of later checks.
pub fn validate(bundle: &Bundle) -> Report {
    let mut report = Report::default();
    report.run(Check::Files, None, |found| {
        files::check(found, bundle);
        Ok(())
    });
    let representatives = decode(&mut report, bundle, None).unwrap_or_default();
    let mut renderer = report.run(Check::Adapter, None, |found| {
        let gpu = Gpu::headless()?;
        found.examined(1);
        found.report.adapter = Some(gpu.name());
        // Pictures here are small, and so can the shadow maps be. Anisotropic filtering can hold a software
        // adapter for minutes on one frame.
        let mut renderer = Renderer::new(
            &gpu,
            Setup { probe: true, shadow_texels: 256, anisotropy: 1, ..Setup::new(false) },
        );
        renderer.prepare(&representatives);
        gpu.check().map(|()| renderer)
    });

    let (mut sheet, mut seen) = (Sheet::default(), Vec::new());
    for tier in &bundle.index.tiers {
        let (Some(scene), Some(renderer)) = (decode(&mut report, bundle, Some(tier)), &mut renderer) else {
            continue;
        };
        // Tiers mostly share their variants, and one look at each is enough.
        let lineup = Lineup::of(&scene);
        check_scene(&mut report, renderer, bundle, tier, scene);
        if tier.tiles.is_some() && is_sound(&report) {
            report.run(Check::Culling, Some(&tier.name), |found| {
                culling::check_world(found, renderer, World::open(bundle, tier)?)
            });
        }
        if !tier.drifts.is_empty() && is_sound(&report) {
            report.run(Check::Drifts, Some(&tier.name), |found| {
                drifts::check(found, renderer, &World::open(bundle, tier)?)
            });
        }
        let columns = lineup.new_columns(&seen);
        check_variants(&mut report, renderer, bundle, &tier.name, &lineup, &columns, &mut sheet);
        seen.push(lineup);
    }
    if let Some(renderer) = &mut renderer {
        report.run(Check::Memory, None, |found| memory::check(found, renderer, bundle, &representatives));
    }
    Report { sheet: sheet.finish(), ..report }
}

/// Whether everything so far could be decoded.
fn is_sound(report: &Report) -> bool {
    report.faults.iter().all(|fault| ![Check::Data, Check::Tiles].contains(&fault.check))
}

/// Decodes and counts a tier, or with `None` decodes the representatives.
fn decode(report: &mut Report, bundle: &Bundle, tier: Option<&Tier>) -> Option<Scene> {
    let name = tier.map(|tier| &*tier.name);
    let (scene, is_whole) = report.run(Check::Data, name, |found| {
        let (scene, faults) = bundle.salvage(tier)?;
        let is_whole = faults.is_empty();
        found.examined(scene.batches.len() + faults.len());
        faults.into_iter().for_each(|error| found.error(error));
        Ok((scene, is_whole))
    })?;
    let Some(tier) = tier else { return Some(scene) };
    if tier.tiles.is_none() {
        let recount = || is_whole.then(|| counts::recount(bundle, tier, &scene)).transpose();
        report.run(Check::Budget, name, |found| budget::check(found, bundle, tier, recount()));
        report.run(Check::Bedding, name, |found| {
            // A node that is missing has been reported, and a cover may not open without it.
            let world = is_whole.then(|| World::with_scene(bundle, tier, scene.clone())).transpose()?;
            world.map_or(Ok(()), |world| bedding::check(found, &world))
        });
        return Some(scene);
    }
    let sound = report.run(Check::Tiles, name, |found| {
        // Without all of its nodes, no tile can be told what its plants are.
        let world = is_whole.then(|| World::with_scene(bundle, tier, scene.clone())).transpose()?;
        Ok(world.and_then(|world| Some((tiles::check(found, &world, world.directory.as_ref()?)?, world))))
    });
    let sound = sound.flatten();
    report.run(Check::Bedding, name, |found| {
        sound.iter().try_for_each(|(_, world)| bedding::check(found, world))
    });
    let recounted = sound.map(|(models, world)| counts::recount_world(&world, tier, &models));
    report.run(Check::Budget, name, |found| budget::check(found, bundle, tier, recounted.transpose()));
    Some(scene)
}

fn check_scene(
    report: &mut Report,
    renderer: &mut Renderer,
    bundle: &Bundle,
    listed: &Tier,
    scene: Scene,
) -> Option<()> {
    let tier = Some(&*listed.name);
    let gpu_scene = report.run(Check::Data, tier, |found| {
        let gpu_scene = renderer.load(bundle, scene)?;
        gpu_scene.faults.iter().for_each(|error| found.error(error.clone()));
        Ok(gpu_scene)
    })?;
    report.run(Check::Variants, tier, |found| {
        variants::check_listing(found, &gpu_scene.scene, &bundle.index);
        Ok(())
    });
    report.run(Check::Vertices, tier, |found| vertices::check(found, renderer, &gpu_scene));
    report.run(Check::Culling, tier, |found| culling::check(found, renderer, &gpu_scene));
    report.run(Check::Clock, tier, |found| clock::check(found, renderer, &gpu_scene, &bundle.index, listed));
    report.run(Check::Materials, tier, |found| {
        variants::check_representatives(found, &gpu_scene);
        Ok(())
    })
}

fn check_variants(
    report: &mut Report,
    renderer: &mut Renderer,
    bundle: &Bundle,
    tier: &str,
    lineup: &Lineup,
    columns: &[&Column],
    sheet: &mut Sheet,
) -> Option<()> {
    let tier = Some(tier);
    let gpu_scene = report.run(Check::Variants, tier, |_| renderer.load(bundle, lineup.scene.clone()))?;
    report.run(Check::Variants, tier, |found| variants::check(found, renderer, &gpu_scene, columns, sheet));
    report.run(Check::Billboards, tier, |found| {
        let mut gpu_scene = renderer.load(bundle, lineup.chained())?;
        billboards::check(found, renderer, &mut gpu_scene, columns)
    });
    report.run(Check::Switch, tier, |found| {
        let mut gpu_scene = renderer.load(bundle, lineup.chained())?;
        switch::check(found, renderer, &mut gpu_scene, columns, &bundle.index)
    })
}
