//! `bake watch`.

use crate::context::Context;
use crate::{build, summary, terminal};
use bake_build::lock::Lock;
use bake_build::sources::ART_FOLDER;
use bake_build::{Error, Result, Sources, files};
use bake_pipeline::project::{Job, MANIFESTS, Project};
use notify::{Event, RecursiveMode, Watcher};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// A save is several writes and renames. It is over when they pause for this long.
const QUIET: Duration = Duration::from_millis(60);
/// A file that never stops changing must not put off the bake for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// Links may go round in circles.
const MAX_LINKS: usize = 40;

#[derive(clap::Args)]
#[command(after_help = "An open `bake view NAME` follows.\n\nExamples:\n  bake watch alps")]
pub struct Args {
    /// The name of a manifest, or a model
    #[arg(value_name = "NAME or FILE")]
    target: String,
}

/// Folders, and whether what lies deeper in each matters too.
type Folders = BTreeMap<PathBuf, bool>;

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project.clone();
    if !project.names().contains(&args.target) && !project.current.join(&args.target).is_file() {
        project.job(&args.target)?;
    }
    let (sender, saves) = mpsc::channel();
    let on_event = move |event: notify::Result<Event>| {
        // An error means that events were lost, so anything may have changed.
        if event.ok().is_none_or(|event| is_a_save(&project, &event)) {
            _ = sender.send(());
        }
    };
    let mut watcher = notify::recommended_watcher(on_event)
        .map_err(|cause| Error::new(format!("cannot watch files: {cause}")))?;
    let (mut watched, mut last) = (Folders::new(), None);
    context.say("Watching", &format!("{}; Ctrl-C stops", args.target));
    loop {
        let folders = attempt(context, &args.target, &mut last);
        // Watches are renewed, as a folder may have been replaced. What was saved into a folder before its
        // first watch began is found by one more attempt.
        let is_watched = |(folder, deep): &(PathBuf, bool)| {
            watcher
                .watch(folder, if *deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive })
                .is_ok()
        };
        let before = watched.len();
        watched.extend(folders.into_iter().filter(is_watched));
        if watched.len() == before {
            saves.recv().map_err(Error::new)?;
            let start = Instant::now();
            while start.elapsed() < LONGEST_WAIT && saves.recv_timeout(QUIET).is_ok() {}
        }
    }
}

/// Bakes and says what came of it, unless that is what it said `last`. Returns the folders to watch.
fn attempt(context: &Context, target: &str, last: &mut Option<Result<(), String>>) -> Folders {
    let root = &context.project.root;
    let mut folders = Folders::from([(root.join(MANIFESTS), true), (root.join(ART_FOLDER), true)]);
    let outcome = context.project.job(target).and_then(|job| {
        let sources = job.sources_to_bake();
        let report = build::with_team(context, |team| build::bake(context, &job, &sources, team));
        for (folder, deep) in source_folders(&job, &sources) {
            *folders.entry(folder).or_default() |= deep;
        }
        let report = report?;
        if !report.unchanged || *last != Some(Ok(())) {
            summary::show(context, &job, &report);
            if context.options.json {
                terminal::print(&summary::json(context, &job, &report).to_string());
            }
        }
        Ok(())
    });
    let said = Some(outcome.clone().map_err(|error| error.to_string()));
    if let Some(error) = outcome.err().filter(|_| said != *last) {
        terminal::show_error(&error);
        context.say("Waiting", "for the next save; the last good bundle stays");
    }
    *last = said;
    for whole in [ART_FOLDER, MANIFESTS].map(|name| root.join(name)) {
        folders.retain(|folder, _| *folder == whole || !folder.starts_with(&whole));
    }
    folders
}

/// The folders of what was read, now or for the lock, and of what the packs ask for.
fn source_folders(job: &Job, sources: &Sources) -> Vec<(PathBuf, bool)> {
    let locked =
        Lock::read(&job.lock).ok().flatten().into_iter().flat_map(|lock| lock.reads.inputs.into_keys());
    let asked = job.manifest.pack.values().flat_map(|pack| pack.source.0.clone());
    let folder = |full: PathBuf| {
        let folder = full.ancestors().skip(1).find(|folder| folder.is_dir())?;
        Some((folder.to_owned(), Some(folder) != full.parent()))
    };
    let paths: BTreeSet<_> = sources.reads().inputs.into_keys().chain(locked).chain(asked).collect();
    let files = paths
        .iter()
        .map(|path| sources.on_disk(path))
        .chain(job.text.iter().flat_map(|chain| chain.paths()).map(|path| job.root.join(path)));
    files.flat_map(with_link_targets).filter_map(folder).collect()
}

/// A file, and each one that it leads to if it is a link. A save shows only in the folder where it happens.
fn with_link_targets(file: PathBuf) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| {
        let target = link.parent()?.join(link.read_link().ok()?);
        Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
    };
    std::iter::successors(Some(file), target).take(MAX_LINKS)
}

/// Whether an event is someone else's change, and not bake's own reading or writing.
fn is_a_save(project: &Project, event: &Event) -> bool {
    let is_ours = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_output = path.starts_with(&project.out) && !project.root.starts_with(&project.out);
        is_output || name.ends_with(".lock") || name.starts_with(files::TEMPORARY)
    };
    event.need_rescan() || !event.kind.is_access() && !event.paths.iter().all(|path| is_ours(path))
}
