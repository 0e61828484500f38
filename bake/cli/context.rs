//! What every command starts from: the options and the project.

use crate::args::{self, Options};
use crate::terminal;
use bake_build::{Error, Result, did_you_mean};
use bake_bundle::Bundle;
use bake_bundle::index::INDEX_FILE;
use bake_pipeline::project::{Job, Project, bundle_name};
use std::path::{Path, PathBuf};

pub struct Context {
    pub options: Options,
    pub project: Project,
}

impl Context {
    pub fn new(options: Options) -> Result<Self> {
        // The main thread is one of the jobs, so `--jobs 1` starts no other.
        let threads = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.unwrap_or(0).into());
        threads.use_current_thread().build_global().map_err(Error::new)?;
        let current = std::env::current_dir().map_err(|cause| Error::io("read", Path::new("."), cause))?;
        Ok(Self { project: Project::find(&current, options.out.as_deref()), options })
    }

    /// The jobs that `targets` name, or with none, those of every manifest.
    pub fn jobs(&self, targets: &[String]) -> Result<Vec<Job>> {
        let targets = if targets.is_empty() { &self.project.names() } else { targets };
        if targets.is_empty() {
            return Err(Error::new("there is no manifests/NAME.toml here or in a folder above")
                .hint("`bake init NAME` writes one, and `bake FILE.glb` needs none"));
        }
        Error::gather(targets.iter().map(|target| self.project.job(target)))
    }

    /// The folder of the bundle that `name` means: one in `out/`, a path to one, or that of a baked model.
    pub fn bundle_folder(&self, name: &str) -> Result<PathBuf> {
        let (out, path) = (&self.project.out, self.project.current.join(name));
        let of_file = path.is_file().then(|| match path.ends_with(INDEX_FILE) {
            true => path.parent().map(PathBuf::from),
            false => bundle_name(&path).map(|name| out.join(name)),
        });
        let mut candidates = [out.join(name), path].into_iter().chain(of_file.clone().flatten());
        candidates.find(|folder| folder.join(INDEX_FILE).exists()).ok_or_else(|| {
            let names = self.project.names();
            let hint = match of_file.is_some() || names.is_empty() || names.iter().any(|known| known == name)
            {
                true => Some(format!("run `{}` first", args::build_command(name))),
                false => did_you_mean(name, names.iter().map(String::as_str)),
            };
            Error::new(format!("there is no bundle `{name}` in {}", self.show(out))).hint(hint)
        })
    }

    pub fn bundle(&self, name: &str) -> Result<Bundle> {
        Bundle::open(self.bundle_folder(name)?).map_err(Error::new)
    }

    /// A path as short as it can be said from the current folder.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.project.current).unwrap_or(path).display().to_string()
    }

    /// A message that `--quiet` hides.
    pub fn say(&self, label: &str, text: &str) {
        if !self.options.quiet {
            terminal::say(label, text);
        }
    }

    /// Like [`Self::say`], with a table under it.
    pub fn say_table(&self, label: &str, text: &str, table: &[String]) {
        if !self.options.quiet {
            terminal::say_table(label, text, table);
        }
    }
}
