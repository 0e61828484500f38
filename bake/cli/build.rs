//! `bake build`.

use crate::context::Context;
use crate::progress::Progress;
use crate::{summary, terminal};
use bake_build::cache::{Team, TeamSettings};
use bake_build::{Error, Result, Sources};
use bake_pipeline::driver::{self, Options, Report};
use bake_pipeline::project::Job;
use serde_json::json;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bake build\n  bake build alps desert --timings\n  bake build downloads/fir.glb"
)]
pub struct Args {
    /// Names of manifests, or models to bake with default settings [default: every manifest]
    #[arg(value_name = "NAME or FILE")]
    targets: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let jobs = context.jobs(&args.targets)?;
    for (index, job) in jobs.iter().enumerate() {
        if jobs[..index].iter().any(|other| {
            other.name == job.name && (&other.root, &other.manifest) != (&job.root, &job.manifest)
        }) {
            return Err(Error::new(format!(
                "two different things would be baked into {}",
                context.show(&job.bundle)
            ))
            .hint("rename one, or bake them with different `--out` folders"));
        }
    }
    let bake_and_show = |team: Option<&Team>, job: &Job| {
        let report = bake(context, job, &job.sources_to_bake(), team)?;
        summary::show(context, job, &report);
        Ok(summary::json(context, job, &report))
    };
    // One bad manifest does not keep the others from baking.
    let bundles = with_team(context, |team| Error::gather(jobs.iter().map(|job| bake_and_show(team, job))))?;
    if context.options.json {
        terminal::print_json(&json!({ "ok": true, "bundles": bundles }));
    }
    Ok(())
}

pub fn bake(context: &Context, job: &Job, sources: &Sources, team: Option<&Team>) -> Result<Report> {
    let progress = Progress::start(context, &job.name);
    let (use_cache, cache_limit) = (!context.options.no_cache, context.options.cache_size);
    driver::bake(
        job,
        sources,
        Options { use_cache, cache_limit, team, observer: &|event| progress.show(event) },
    )
}

/// Does `work` with the team's cache, if there is one, and then warns if that failed.
pub fn with_team<T>(context: &Context, work: impl FnOnce(Option<&Team>) -> Result<T>) -> Result<T> {
    let options = &context.options;
    let open = |address| {
        Team::open(TeamSettings {
            address,
            read_only: options.cache_read_only,
            ask_metadata_service: options.cache_metadata,
        })
    };
    let team = options.cache.clone().filter(|address| !address.is_empty()).map(open).transpose()?;
    let result = work(team.as_ref());
    if let Some(warning) = team.and_then(Team::finish) {
        terminal::say("warning:", &warning);
    }
    result
}
