//! `bake check`.

use crate::context::Context;
use crate::progress::Progress;
use crate::{args, terminal};
use bake_build::check::DifferenceKind;
use bake_build::{Error, Result};
use bake_pipeline::driver;
use bake_pipeline::project::Job;
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bake check\n  bake check alps --rebuild --json")]
pub struct Args {
    /// Names of manifests [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Also bake from nothing, and compare the result with the lock
    #[arg(long)]
    rebuild: bool,
}

/// Whether everything agrees.
pub fn run(context: &Context, args: &Args) -> Result<bool> {
    let check = |job: &Job| {
        let progress = Progress::start(context, &job.name);
        let differences = driver::check(job, args.rebuild, &|event| progress.show(event))?;
        drop(progress);
        if !context.options.json {
            differences.iter().for_each(|difference| terminal::print(&format!("{}: {difference}", job.name)));
        }
        if differences.is_empty() {
            let compared = [
                (true, "sources, manifest"),
                (job.bundle.exists(), "bundle"),
                (args.rebuild, "a fresh bake"),
            ];
            let compared: Vec<_> =
                compared.into_iter().filter_map(|(was, what)| was.then_some(what)).collect();
            context.say("Checked", &format!("{}: {} and lock agree", job.name, compared.join(", ")));
        } else if differences.iter().all(|difference| difference.kind == DifferenceKind::StrayOutput) {
            context.say(
                "hint:",
                &format!(
                    "bake keeps files that it did not make; move them out of {}",
                    context.show(&job.bundle)
                ),
            );
        } else {
            let fresh = if args.rebuild { " --no-cache" } else { "" };
            context.say(
                "hint:",
                &format!("run `{}{fresh}`, and commit the lock", args::build_command(&job.name)),
            );
        }
        Ok(json!({ "name": job.name, "ok": differences.is_empty(), "differences": differences }))
    };
    let bundles = Error::gather(context.jobs(&args.names)?.iter().map(check))?;
    let ok = bundles.iter().all(|bundle| bundle["ok"] == true);
    if context.options.json {
        terminal::print_json(&json!({ "ok": ok, "bundles": bundles }));
    }
    Ok(ok)
}
