//! Runs the stages for a project: bake, check and clean.

mod project;
mod stages;

pub use project::{Job, MANIFESTS, Project};

use bake_build::cache::{Cache, Folder, Team};
use bake_build::check::{self, Difference};
use bake_build::history::{self, History};
use bake_build::lock::Lock;
use bake_build::output::Staging;
use bake_build::publish::{self, Publisher};
use bake_build::sources::Sources;
use bake_build::steps::{Step, Taken};
use bake_build::{Error, Result};
use bake_bundle::index::{INDEX_FILE, Index};
use rayon::prelude::*;
use stages::Clock;
use std::fs;
use std::time::Duration;

/// What a bake is doing.
pub enum Event<'a> {
    Phase(&'static str),
    Step(&'a Step),
    /// Another process is baking the same bundle.
    Waiting,
}

/// Hears of events, from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// `false` does all of the work, and stores none of it.
    pub use_cache: bool,
    /// The most bytes that the local cache keeps.
    pub cache_limit: u64,
    pub team: Option<&'a Team>,
    pub observer: Observer<'a>,
}

/// What a bake did.
pub struct Report {
    pub index: Index,
    /// Whether the bundle was already right, and so left alone.
    pub unchanged: bool,
    pub notes: Vec<String>,
    pub steps: Vec<Taken>,
    pub phases: Vec<(&'static str, Duration)>,
}

/// Brings a job's bundle and lock up to date. If it fails, both are as they were.
///
/// `sources` is [`Job::sources`], which afterwards tells what was read, even after a failure.
pub fn bake(job: &Job, sources: &Sources, options: Options) -> Result<Report> {
    let publisher = Publisher::acquire(&job.bundle, &job.work(), || (options.observer)(Event::Waiting))?;
    let mut clock = Clock::new(options.observer);
    clock.begin("compare with the lock");
    let old = Lock::read(&job.lock).ok().flatten();
    if let Some(index) = old.as_ref().filter(|_| options.use_cache).and_then(|lock| current_index(job, lock))
    {
        return Ok(Report {
            index,
            unchanged: true,
            notes: Vec::new(),
            steps: Vec::new(),
            phases: clock.finish(),
        });
    }
    publisher.foreign_files(old.as_ref())?;

    let cache = match options.use_cache {
        true => Cache { local: Some(Folder::new(job.project.cache())), team: options.team },
        false => Cache::default(),
    };
    let staging = Staging::new(&publisher.staging(), &job.bundle)?;
    let made = stages::run(job, sources, &cache, &staging, &mut clock).map_err(|error| job.locate(error));
    clock.begin("publish");
    cache.local.iter().filter(|local| local.grew()).for_each(|local| local.shrink_to(options.cache_limit));
    let stages::Made { index, lock, notes, steps } = made?;
    publisher.publish(old.as_ref(), &lock, &job.lock)?;
    let history = History { inputs: lock.inputs, steps };
    history.save(&job.work());
    drop(publisher);
    Ok(Report { index, unchanged: false, notes, steps: history.steps, phases: clock.finish() })
}

/// The bundle's index, if manifest, sources and bundle are all as `lock` has them.
fn current_index(job: &Job, lock: &Lock) -> Option<Index> {
    // The cheapest first, and the bundle last: an edit is the usual cause, and then it need not be read.
    let differs = !check::recipe(lock, &Lock::new(&job.manifest, &crate::STAGES.concat())).is_empty()
        || !job.bundle.exists()
        || check::sources(lock, &job.root).any(|_| true)
        || check::outputs(lock, &job.bundle).any(|_| true);
    if differs {
        return None;
    }
    serde_json::from_slice(&fs::read(job.bundle.join(INDEX_FILE)).ok()?).ok()
}

/// Where manifest, sources and bundle differ from the lock. A bundle that is not there is not compared.
/// With `rebuild`, a bake from nothing is compared too. Nothing is written.
pub fn check(job: &Job, rebuild: bool, observer: Observer) -> Result<Vec<Difference>> {
    let shown = job.lock.strip_prefix(&job.project.root).unwrap_or(&job.lock).to_string_lossy();
    let lock = Lock::read(&job.lock).map_err(|error| error.file(&shown))?;
    let lock = lock
        .ok_or_else(|| Error::new("there is no lock").file(&shown).hint("bake first, and commit the lock"))?;
    let mut differences = check::recipe(&lock, &Lock::new(&job.manifest, &crate::STAGES.concat()));
    differences.par_extend(check::sources(&lock, &job.root));
    // With other inputs, other outputs are no news.
    if rebuild && differences.is_empty() {
        let fresh = stages::run(
            job,
            &job.sources(),
            &Cache::default(),
            &Staging::default(),
            &mut Clock::new(observer),
        );
        differences.extend(check::rebuilt(&lock, &fresh.map_err(|error| job.locate(error))?.lock));
    }
    if job.bundle.exists() {
        differences.par_extend(check::outputs(&lock, &job.bundle));
        differences.extend(check::strays(&lock, &job.bundle));
    }
    differences.sort();
    differences.dedup();
    Ok(differences)
}

/// The bundles that bake has made in the project's `out/`.
pub fn baked_names(project: &Project) -> Vec<String> {
    let worked_on = fs::read_dir(project.work()).into_iter().flatten().flatten();
    let mut names: Vec<_> = worked_on.filter_map(|folder| folder.file_name().into_string().ok()).collect();
    names.extend(project.names().into_iter().filter(|name| project.out.join(name).exists()));
    names.sort();
    names.dedup();
    names
}

/// Removes one of [`baked_names`] and its work folder, and returns the number of files that the bundle had.
pub fn clean(project: &Project, name: &str, observer: Observer) -> Result<usize> {
    let work = project.work().join(name);
    let publisher = Publisher::acquire(&project.out.join(name), &work, || observer(Event::Waiting))?;
    let lock = [project.lock_path(name), work.join(Job::MODEL_LOCK)]
        .iter()
        .find_map(|path| Lock::read(path).ok()?);
    let removed = publisher.remove_bundle(lock.as_ref())?;
    drop(publisher);
    if removed > 0 {
        _ = fs::remove_file(project.sheet_path(name));
    }
    for file in history::FILES.into_iter().chain([Job::MODEL_LOCK, publish::MUTEX]) {
        _ = fs::remove_file(work.join(file));
    }
    _ = fs::remove_dir(work);
    Ok(removed)
}

/// Empties the local cache, and removes the folders that this leaves empty.
pub fn clean_cache(project: &Project) {
    Folder::new(project.cache()).shrink_to(0);
    for folder in
        [&project.cache(), &project.work()].into_iter().flat_map(|folder| folder.ancestors().take(2))
    {
        _ = fs::remove_dir(folder);
    }
}
