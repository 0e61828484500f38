//! `bake why`.

use crate::context::Context;
use crate::{args, terminal};
use bake_build::history::History;
use bake_build::{Error, Result};
use bake_pipeline::driver;
use serde_json::json;

/// How many steps with the same reason are named; `--json` has them all.
const MAX_ALIKE: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bake why alps")]
pub struct Args {
    /// Names of manifests, or baked models [default: every manifest]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let mut bundles = Vec::new();
    for job in context.jobs(&args.names)? {
        let name = &job.name;
        let history = History::load(&job.work());
        if history.is_none() && !job.lock.exists() {
            return Err(Error::new(format!("`{name}` has not been baked"))
                .hint(format!("run `{}`", args::build_command(name))));
        }
        let pending = driver::check(&job, false, &|_| {})?;
        let redone = history.as_ref().map(|(last, earlier)| last.explain(earlier)).unwrap_or_default();
        let mut lines = vec![match &history {
            Some((last, _)) => {
                format!("The last bake of {name} did {} of its {} steps.", redone.len(), last.actions.len())
            }
            None => format!("{name} has not been baked into this folder."),
        }];
        // A world has thousands of tiles, and one reason mostly holds for them all.
        for alike in redone.chunk_by(|a, b| (&a.stage, &a.reasons) == (&b.stage, &b.reasons)) {
            let (named, others) = alike.split_at(alike.len().min(MAX_ALIKE));
            lines.extend(
                named
                    .iter()
                    .map(|step| format!("  {} {}: {}", step.stage, step.item, step.reasons.join("; "))),
            );
            lines.extend(
                (!others.is_empty()).then(|| format!("  and {} more for the same reason", others.len())),
            );
        }
        lines.push(
            if pending.is_empty() {
                "Nothing differs from the lock now."
            } else {
                "These differ from the lock now:"
            }
            .into(),
        );
        lines.extend(pending.iter().map(|difference| format!("  {difference}")));
        if !context.options.json {
            terminal::print_lines(lines);
        }
        bundles.push(json!({ "name": name, "redone": redone, "pending": pending }));
    }
    if context.options.json {
        terminal::print_json(&json!({ "ok": true, "bundles": bundles }));
    }
    Ok(())
}
