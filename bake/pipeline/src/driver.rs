//! Runs the stages for a project: bake, check and clean.

use crate::identity;
use crate::progress::{Clock, Event, Observer};
use crate::project::{Job, Project};
use crate::stages::{self, StagedBundle};
use bake_build::cache::{Caches, Folder, Team};
use bake_build::check::{self, Difference};
use bake_build::history::{self, History};
use bake_build::lock::Lock;
use bake_build::publish::Publisher;
use bake_build::staging::Staging;
use bake_build::{Error, Executor, Record, Result, Sources, hash_value};
use bake_bundle::index::{INDEX_FILE, Index};
use rayon::prelude::*;
use std::fs;
use std::time::Duration;

/// In a work folder: says which build made the bundle, and from what. The lock names no build.
const RECEIPT: &str = "receipt";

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
    pub actions: Vec<Record>,
    pub phases: Vec<(&'static str, Duration)>,
}

/// Brings a job's bundle and lock up to date. If it fails, both are as they were.
///
/// `sources` is [`Job::sources_to_bake`], which afterwards tells what was read, even after a failure.
pub fn bake(job: &Job, sources: &Sources, options: Options) -> Result<Report> {
    job.check_name()?;
    let publisher = Publisher::acquire(&job.bundle, &job.work(), || (options.observer)(Event::Waiting))?;
    let mut clock = Clock::new(options.observer);
    clock.begin("compare with the lock");
    let old = Lock::read_to_replace(&job.lock).map_err(|error| error.file(&job.shown_lock()))?;
    if let Some(index) =
        old.as_ref().filter(|_| options.use_cache).and_then(|lock| current_index(job, sources, lock))
    {
        return Ok(Report {
            index,
            unchanged: true,
            notes: Vec::new(),
            actions: Vec::new(),
            phases: clock.finish(),
        });
    }
    publisher.check_place(old.as_ref())?;

    let caches = match options.use_cache {
        true => Caches { local: Some(Folder::new(job.project.cache())), team: options.team },
        false => Caches::default(),
    };
    let staging = Staging::new(&publisher.staging(), &job.bundle)?;
    let staged = stage(job, sources, &caches, &staging, &mut clock);
    clock.begin("publish");
    caches.local.iter().filter(|local| local.grew()).for_each(|local| local.shrink_to(options.cache_limit));
    let published = staged.and_then(|staged| {
        publisher.publish(sources, old.as_ref(), &staged.0.lock, &job.lock).map(|()| staged)
    });
    publisher.discard();
    let (StagedBundle { index, lock, notes }, actions) = published?;

    // Without these the next bake does more work, and `why` says less; nothing else depends on them.
    _ = fs::write(job.work().join(RECEIPT), receipt(job, &lock));
    if job.text.is_some() {
        _ = fs::remove_file(job.work().join(Job::MODEL_LOCK));
    }
    let history = History { code: Some(identity::code()), inputs: lock.reads.inputs, actions };
    history.save(&job.work());
    Ok(Report { index, unchanged: false, notes, actions: history.actions, phases: clock.finish() })
}

fn stage(
    job: &Job,
    sources: &Sources,
    caches: &Caches,
    staging: &Staging,
    clock: &mut Clock,
) -> Result<(StagedBundle, Vec<Record>)> {
    let observer = clock.observer;
    let announce = |stage: &str, item: &str| observer(Event::Action { stage, item });
    let executor = Executor::new(sources, caches, identity::code(), &announce);
    let mut staged =
        stages::run(&job.manifest, &executor, staging, clock).map_err(|error| job.locate(error))?;
    staged.lock.extends = job.recipe().extends;
    Ok((staged, executor.finish()))
}

fn receipt(job: &Job, lock: &Lock) -> [u8; 32] {
    hash_value(&(identity::code(), &job.manifest, &lock.reads, &lock.outputs)).0
}

/// The bundle's index, if this build made it, and manifest, sources and bundle are all as `lock` has them.
fn current_index(job: &Job, sources: &Sources, lock: &Lock) -> Option<Index> {
    // The cheapest first, and the bundle last: an edit is the usual cause, and then it need not be read.
    let differs = fs::read(job.work().join(RECEIPT)).ok()? != receipt(job, lock)
        || !check::recipe(lock, &job.recipe()).is_empty()
        || !job.bundle.exists()
        || check::sources(lock, sources).any(|_| true)
        || check::outputs(lock, &job.bundle).any(|_| true);
    if differs {
        return None;
    }
    serde_json::from_slice(&fs::read(job.bundle.join(INDEX_FILE)).ok()?).ok()
}

/// Where manifest, sources and bundle differ from the lock. A bundle that is not there is not compared.
/// With `rebuild`, a bake from nothing is compared too. Nothing is written.
pub fn check(job: &Job, rebuild: bool, observer: Observer) -> Result<Vec<Difference>> {
    let lock = Lock::read(&job.lock).and_then(|lock| {
        lock.ok_or_else(|| Error::new("there is no lock").hint("bake first, and commit the lock"))
    });
    let (lock, sources) = (lock.map_err(|error| error.file(&job.shown_lock()))?, job.sources());
    let mut differences = check::recipe(&lock, &job.recipe());
    for Difference { name, detail, .. } in &mut differences {
        if let Some((detail, file)) =
            detail.as_mut().zip(job.text.as_ref().and_then(|chain| chain.inherits(name)))
        {
            *detail += &format!(", in {file}");
        }
    }
    differences.par_extend(check::sources(&lock, &sources));
    // With other inputs, other outputs are no news.
    if rebuild && differences.is_empty() {
        let (fresh, _) =
            stage(job, &sources, &Caches::default(), &Staging::default(), &mut Clock::new(observer))?;
        differences.extend(check::rebuilt(&lock, &fresh.lock));
    }
    if job.bundle.exists() {
        differences.par_extend(check::outputs(&lock, &job.bundle));
        differences.extend(check::strays(&lock, &job.bundle));
    }
    differences.sort();
    differences.dedup_by(|a, b| (a.kind, &a.name) == (b.kind, &b.name));
    Ok(differences)
}

/// Removes one of [`Project::baked_names`] and its work folder, and returns the number of files that the bundle had.
pub fn clean(project: &Project, name: &str, observer: Observer) -> Result<usize> {
    let work = project.work().join(name);
    let publisher = Publisher::acquire(&project.out.join(name), &work, || observer(Event::Waiting))?;
    let lock = [project.lock_path(name), work.join(Job::MODEL_LOCK)]
        .iter()
        .find_map(|path| Lock::read(path).ok()?);
    let removed =
        publisher.remove(lock.as_ref(), &[&history::FILES[..], &[Job::MODEL_LOCK, RECEIPT]].concat())?;
    let sheet = project.sheet_path(name);
    if removed > 0 && project.reader_of(&sheet).is_none() {
        _ = fs::remove_file(sheet);
    }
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
