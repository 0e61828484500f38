//! `bake why`.

use crate::context::Context;
use crate::{args, terminal};
use bake_build::history::History;
use bake_build::{Error, Result};
use bake_pipeline::driver;
use serde_json::json;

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
        lines.extend(
            redone.iter().map(|step| format!("  {} {}: {}", step.stage, step.item, step.reasons.join("; "))),
        );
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
