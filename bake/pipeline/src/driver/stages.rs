//! The stages in their order: manifest in, a staged bundle and its lock out.

use super::{Event, Job, Observer};
use crate::art::{self, Art, Catalog};
use crate::assemble::Assembly;
use crate::credits;
use crate::manifest::Manifest;
use bake_build::cache::Cache;
use bake_build::lock::Lock;
use bake_build::output::Staging;
use bake_build::sources::{Sources, paths};
use bake_build::steps::{Steps, Taken};
use bake_build::{Error, Result, provenance};
use bake_bundle::extras::{Keyword, MaterialExtras};
use bake_bundle::index::{Index, TERRAIN};
use bake_world::landscape::{Content, Entry, Inputs, Landscape, Plan};
use std::collections::HashSet;
use std::time::{Duration, Instant};

pub struct Made {
    pub index: Index,
    pub lock: Lock,
    pub notes: Vec<String>,
    pub steps: Vec<Taken>,
}

/// Times the phases of a bake, which follow one another, and announces each.
pub struct Clock<'a> {
    observer: Observer<'a>,
    phases: Vec<(&'static str, Instant)>,
}

impl<'a> Clock<'a> {
    pub fn new(observer: Observer<'a>) -> Self {
        Self { observer, phases: Vec::new() }
    }

    pub fn begin(&mut self, phase: &'static str) {
        (self.observer)(Event::Phase(phase));
        self.phases.push((phase, Instant::now()));
    }

    pub fn finish(self) -> Vec<(&'static str, Duration)> {
        let ends = self.phases.iter().skip(1).map(|&(_, start)| start).chain([Instant::now()]);
        self.phases.iter().zip(ends).map(|(&(phase, start), end)| (phase, end - start)).collect()
    }
}

pub fn run(
    job: &Job,
    sources: &Sources,
    cache: &Cache,
    staging: &Staging,
    clock: &mut Clock,
) -> Result<Made> {
    let (manifest, observer) = (&job.manifest, clock.observer);
    let announce = |step: &_| observer(Event::Step(step));
    let steps = Steps::new(cache, &announce);

    clock.begin("import");
    let catalog = Catalog::import(manifest, sources).map_err(|error| with_missing_files(job, error))?;
    let (tiers, entries) = (manifest.tiers(), catalog.entries(manifest));
    if entries.is_empty() && manifest.terrain.is_none() {
        return Err(Error::new("there is nothing to bake")
            .hint("add a `[pack]`, an `[atlas]` or a `[terrain]`")
            .key(&["pack"]));
    }
    let plan = Plan::new(sources, inputs(manifest, &tiers, &entries));
    let plan = plan.map_err(|error| with_missing_files(job, error))?;

    clock.begin("meshes and textures");
    let (digests, art) = rayon::join(
        || provenance::digest(&sources.files(), &Default::default(), cache),
        || art::bake(manifest, &catalog, &plan.used(), sources, &steps, staging),
    );
    let mut art = art?;

    clock.begin("terrain and layers");
    let landscape = plan.build(&steps, &art.shapes)?;
    let terrain_material = terrain_material(manifest, &landscape, &mut art, &steps, staging)?;

    clock.begin("assemble");
    let mut lock = Lock::new(manifest, &crate::STAGES.concat());
    let files = sources.files();
    lock.searches = sources.searches();
    lock.inputs = files.iter().map(|(path, blob)| (path.clone(), blob.hash)).collect();
    let credited =
        catalog.packs.values().flat_map(|pack| &pack.credits).map(|credit| credit.file.clone()).collect();
    staging.add(
        bake_build::publish::CREDITS_FILE,
        credits::markdown(manifest, &catalog.packs).as_bytes(),
        &credited,
    )?;
    let index = Assembly { manifest, art: &art, landscape: &landscape, terrain_material, staging }.write()?;
    let statement =
        provenance::statement(&lock, &provenance::digest(&files, &digests?, cache)?, &staging.files());
    staging.add(provenance::FILE, &statement, &Default::default())?;
    lock.outputs = staging.files().into_iter().map(|(path, file)| (path, file.digest.blake3)).collect();

    let imported = catalog.packs.values().flat_map(|pack| pack.notes.clone());
    // Two packs can read one file, and would each say the same of it.
    let mut said = HashSet::new();
    let notes = imported.chain(art.materials.notes).chain(art.notes).chain(landscape.notes);
    let notes = notes.filter(|note| said.insert(note.clone())).collect();
    Ok(Made { index, lock, notes, steps: steps.finish() })
}

/// Adds the pictures and tables that later stages would miss, so that the user hears of all of them at once.
fn with_missing_files(job: &Job, mut error: Error) -> Error {
    for (key, path) in job.manifest.files() {
        if let Err(missing) = paths::respell(&job.root, &paths::tidy(&job.root, &path.0))
            && error.0.iter().all(|fault| fault.key != key)
        {
            error.0.extend(missing.key(&key).0);
        }
    }
    error
}

fn inputs<'a>(manifest: &'a Manifest, tiers: &'a [String], catalog: &'a [Entry]) -> Inputs<'a> {
    Inputs {
        seed: manifest.seed,
        encoding: manifest.output.geometry,
        wind: manifest.wind.as_ref().map(|settings| settings.wind()),
        tiers,
        terrain: manifest.terrain.as_ref(),
        layers: &manifest.layer,
        catalog,
    }
}

fn terrain_material(
    manifest: &Manifest,
    landscape: &Landscape,
    art: &mut Art,
    steps: &Steps,
    staging: &Staging,
) -> Result<Option<usize>> {
    let Some(material) = &landscape.terrain_material else { return Ok(None) };
    let request = art::request(manifest, TERRAIN, material);
    art.materials.textures.bake(steps, staging, &[request])?;
    let material = art.materials.resolve(&request, MaterialExtras::default());
    let mut cells = landscape.tiers.iter().flat_map(|tier| &tier.layers).flat_map(|layer| &layer.batches);
    let is_painted = cells.any(|cell| {
        let Content::Terrain { geometry, .. } = &cell.content else { return false };
        geometry.attributes.contains_key("COLOR_0")
    });
    Ok(Some(art.materials.add(&material, is_painted.then_some(Keyword::VERTEX_COLOR))))
}
