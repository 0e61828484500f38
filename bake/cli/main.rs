//! The `bake` command: arguments, messages and progress, with one module for each command.

mod args;
mod build;
mod check;
mod clean;
mod context;
mod diff;
mod init;
mod inspect;
#[cfg(feature = "viewer")]
mod picture;
mod progress;
mod summary;
mod table;
mod terminal;
#[cfg(feature = "viewer")]
mod validate;
#[cfg(feature = "viewer")]
mod view;
mod watch;
mod why;

use args::{Cli, Command};
use bake_build::{Error, Result};
use bake_pipeline::manifest::Manifest;
use clap::CommandFactory;
use context::Context;
use std::process::ExitCode;

/// The system's allocator returns large blocks at once, and a bake then spends its time in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(feature = "viewer")]
    view::hush_mesa();
    let Cli { options, command } = Cli::read();
    let json = options.json;
    match Context::new(options).and_then(|context| run(&context, command)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            terminal::show_error(&error);
            if json {
                terminal::print_json(&serde_json::json!({ "ok": false, "errors": error.0 }));
            }
            ExitCode::FAILURE
        }
    }
}

/// `false` is a check that failed, and has said why.
fn run(context: &Context, command: Command) -> Result<bool, Error> {
    match command {
        Command::Build(args) => build::run(context, &args)?,
        Command::Check(args) => return check::run(context, &args),
        #[cfg(feature = "viewer")]
        Command::View(args) => view::run(context, &args)?,
        #[cfg(feature = "viewer")]
        Command::Validate(args) => return validate::run(context, &args),
        Command::Inspect(args) => inspect::run(context, &args)?,
        Command::Why(args) => why::run(context, &args)?,
        Command::Diff(args) => diff::run(context, &args)?,
        Command::Init(args) => init::run(context, &args)?,
        Command::Watch(args) => watch::run(context, &args)?,
        Command::Clean(args) => clean::run(context, &args)?,
        Command::Schema => terminal::print_json(&Manifest::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bake", &mut script);
            terminal::print_lines(String::from_utf8_lossy(&script).lines());
        }
        Command::Other(_) => unreachable!("`Cli::read` makes it a build"),
    }
    Ok(true)
}
