//! The command line.

use crate::{build, check, clean, diff, init, inspect, watch, why};
use clap::builder::FalseyValueParser;
use clap::{Args, CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  bake tree.glb             Bake one model into out/tree/
  bake init forest          Write manifests/forest.toml from what is in ArtSource/
  bake forest               Bake it into out/forest/
  bake view forest          Look at the result
  bake check --rebuild      In CI: prove that every lock is true";

/// Turns vegetation art into bundles that a game draws as they are.
#[derive(Parser)]
#[command(name = "bake", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(override_usage = "bake [OPTIONS] <NAME or FILE>...\n       bake [OPTIONS] <COMMAND>")]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Bake manifests or models; `bake NAME` is short for `bake build NAME`
    Build(build::Args),
    /// Say whether sources, manifest, lock and bundle agree; writes nothing
    Check(check::Args),
    /// Look at a bundle in a window, or save a picture of it
    #[cfg(feature = "viewer")]
    View(crate::view::Args),
    /// Prove without a window that a bundle draws correctly
    #[cfg(feature = "viewer")]
    Validate(crate::validate::Args),
    /// Show what is in a model or a bundle
    Inspect(inspect::Args),
    /// Say why the last bake redid what it did, and what has changed since
    Why(why::Args),
    /// Say what changed between two bundles
    Diff(diff::Args),
    /// Write a first landscape from what is in ArtSource/
    Init(init::Args),
    /// Bake again whenever a source or the manifest is saved
    Watch(watch::Args),
    /// Remove bundles and the local cache, and nothing else
    Clean(clean::Args),
    /// Print the JSON Schema of a manifest, for editors
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(external_subcommand)]
    Other(#[allow(dead_code, reason = "clap needs somewhere to put the words")] Vec<OsString>),
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Threads to use [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// The folder for bundles and the local cache [default: the project's out/]
    #[arg(long, global = true, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress, notes or summary
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Show where a bake's time went
    #[arg(long, global = true)]
    pub timings: bool,
    /// Do all of the work, and cache none of it
    #[arg(long, global = true, help_heading = "Caches")]
    pub no_cache: bool,
    /// The most that the local cache keeps, such as 500MB
    #[arg(long, global = true, help_heading = "Caches", env = "BAKE_CACHE_SIZE", value_name = "SIZE")]
    #[arg(default_value = "10GB", value_parser = |text: &str| parse_size::parse_size(text))]
    pub cache_size: u64,
    /// A team's cache: a folder, or s3://bucket/prefix
    #[arg(
        long,
        global = true,
        help_heading = "Caches",
        env = "BAKE_CACHE",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub cache: Option<String>,
    /// Take from the team's cache, but add nothing to it
    #[arg(long, global = true, help_heading = "Caches", env = "BAKE_CACHE_READ_ONLY", value_parser = FalseyValueParser::new())]
    pub cache_read_only: bool,
    /// Let S3 credentials come from the cloud's metadata service
    #[arg(long, global = true, help_heading = "Caches", env = "BAKE_CACHE_METADATA", value_parser = FalseyValueParser::new())]
    pub cache_metadata: bool,
}

impl Cli {
    /// Parses the process's arguments, taking a first word that is no command as something to build.
    pub fn read() -> Self {
        match Self::parse() {
            Self { command: Command::Other(_), .. } => {
                let mut words: Vec<_> = std::env::args_os().collect();
                words.insert(1, "build".into());
                Self::parse_from(words)
            }
            cli => cli,
        }
    }
}

/// Whether `bake NAME` would do something else than bake `name`.
pub fn is_reserved(name: &str) -> bool {
    // A build without the viewer still keeps its names free.
    ["help", "view", "validate"].contains(&name)
        || name.starts_with('-')
        || Cli::command().find_subcommand(name).is_some()
}

/// The command that bakes `name`.
pub fn build_command(name: &str) -> String {
    match is_reserved(name) {
        true if name.starts_with('-') => format!("bake build ./manifests/{name}.toml"),
        true => format!("bake build {name}"),
        false => format!("bake {name}"),
    }
}
