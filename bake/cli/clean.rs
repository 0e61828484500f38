//! `bake clean`.

use crate::context::Context;
use crate::progress::Progress;
use crate::terminal;
use bake_build::{Error, Result, did_you_mean};
use bake_pipeline::driver;
use std::collections::BTreeMap;

#[derive(clap::Args)]
#[command(
    after_help = "Locks, and files that bake did not make, stay.\n\nExamples:\n  bake clean\n  bake clean alps"
)]
pub struct Args {
    /// Bundles to remove [default: all, and the local cache]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = &context.project;
    let baked = project.baked_names();
    if let Some(name) =
        args.names.iter().find(|name| !baked.contains(name) && !project.names().contains(name))
    {
        let hint = did_you_mean(name, baked.iter().map(String::as_str));
        return Err(Error::new(format!("there is no bundle `{name}`")).hint(hint));
    }
    let mut removed = BTreeMap::new();
    for name in baked.iter().filter(|name| args.names.is_empty() || args.names.contains(name)) {
        let progress = Progress::start(context, name);
        let files = driver::clean(project, name, &|event| progress.show(event))?;
        drop(progress);
        context.say("Removed", &format!("{files} files from {}", context.show(&project.out.join(name))));
        removed.insert(name, files);
    }
    if args.names.is_empty() {
        driver::clean_cache(project);
        context.say("Emptied", "the local cache");
    }
    if context.options.json {
        terminal::print_json(&serde_json::json!({ "ok": true, "removed": removed }));
    }
    Ok(())
}
