//! `bake validate`.

use crate::context::Context;
use crate::picture::{Destination, png_path};
use crate::terminal::{self, row};
use bake_build::{Error, Result};
use bake_viewer::{Fault, Report};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bake validate alps\n  bake validate alps --json --sheet variants.png")]
pub struct Args {
    /// A bundle in out/, or the path of one
    name: String,
    /// Where to save the contact sheet [default: out/NAME.sheet.png]
    #[arg(long, value_name = "FILE.png", value_parser = png_path)]
    sheet: Option<PathBuf>,
}

/// Whether the bundle has no fault.
pub fn run(context: &Context, args: &Args) -> Result<bool> {
    let bundle = context.bundle(&args.name)?;
    let to = match &args.sheet {
        Some(file) => Destination::named(context, file)?,
        None => Destination::own(
            context,
            &context.project.sheet_path(bundle.folder().file_name().unwrap_or("bundle".as_ref())),
        )?,
    };
    context.say("Validating", &context.show(bundle.folder()));
    let report = bake_viewer::validate(&bundle);
    let ok = report.faults.is_empty();
    let saved =
        report.sheet.as_ref().map(|sheet| to.save(sheet).map(|()| context.show(to.path()))).transpose();

    if !ok {
        let explained = |fault: &Fault| fault.hint.into_iter().fold(Error::new(fault), Error::hint).0;
        terminal::show_error(&Error(report.faults.iter().flat_map(explained).collect()));
    }
    for warning in &report.warnings {
        context.say("warning:", &format!("{warning}; {}", warning.hint.unwrap_or_default()));
    }
    let sheet = saved?;
    if context.options.json {
        let mut json = json!(report);
        (json["ok"], json["sheet"]) = (json!(ok), json!(sheet));
        terminal::print_json(&json);
    } else if !context.options.quiet {
        terminal::print_lines(summary(&report));
    }
    sheet.iter().for_each(|file| context.say("Saved", &format!("{file}: every variant and LOD")));
    Ok(ok)
}

fn summary(report: &Report) -> Vec<String> {
    let rows = report.examined.iter().map(|(&check, examined)| {
        let verdict = match report.faults.iter().filter(|fault| fault.check == check).count() {
            0 if *examined == 0 => "-",
            0 if report.warnings.iter().any(|warning| warning.check == check) => "warning",
            0 => "ok",
            _ => "FAILED",
        };
        row![verdict, check, examined, check.claim()]
    });
    terminal::table(&rows.collect::<Vec<_>>(), &[2])
}
