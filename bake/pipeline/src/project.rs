//! Where a project keeps things, and what a name on the command line means.

use crate::manifest::{Chain, Manifest, Pack, Text};
use bake_build::lock::Lock;
use bake_build::sources::paths;
use bake_build::values::Paths;
use bake_build::{Error, Result, Sources, did_you_mean, files, text};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub const MANIFESTS: &str = "manifests";
/// Inside `out/`: the cache, and a work folder for each bundle.
const WORK: &str = ".bake";
const BUNDLES: &str = "bundles";
const OUT: &str = "out";

#[derive(Clone, Debug)]
pub struct Project {
    /// The folder that relative paths on the command line start from.
    pub current: PathBuf,
    /// The nearest folder upward that holds `manifests/`, or else the current one.
    pub root: PathBuf,
    /// Holds a folder for each bundle.
    pub out: PathBuf,
}

/// One bundle to bake, and where its files are.
#[derive(Clone, Debug)]
pub struct Job {
    pub name: String,
    pub manifest: Manifest,
    /// `None` for a model that is baked without a manifest.
    pub text: Option<Chain>,
    /// What the manifest's paths start from.
    pub root: PathBuf,
    pub lock: PathBuf,
    pub bundle: PathBuf,
    pub project: Project,
}

impl Project {
    /// `current` is absolute. `out` takes the place of the project's `out/`.
    pub fn find(current: &Path, out: Option<&Path>) -> Self {
        let root = current.ancestors().find(|folder| folder.join(MANIFESTS).is_dir()).unwrap_or(current);
        Self {
            current: current.into(),
            root: root.into(),
            out: out.map_or(root.join(OUT), |out| current.join(out)),
        }
    }

    /// The names of the manifests, sorted.
    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.root.join(MANIFESTS)).into_iter().flatten().flatten();
        let name = |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned());
        let mut names: Vec<_> = files.filter_map(name).filter(|name| !name.starts_with('.')).collect();
        names.sort();
        names
    }

    /// The bundles that bake has made in `out/`.
    pub fn baked_names(&self) -> Vec<String> {
        let worked_on = fs::read_dir(self.work()).into_iter().flatten().flatten();
        let folders = worked_on.filter(|entry| entry.path().is_dir());
        let mut names: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        names.extend(self.names().into_iter().filter(|name| self.out.join(name).exists()));
        names.sort();
        names.dedup();
        names
    }

    /// The name of a manifest whose lock lists `file` as a source.
    pub fn reader_of(&self, file: &Path) -> Option<String> {
        let (size, sources) = (file.metadata().ok()?.len(), Sources::new(&self.root, &self.root));
        let is_it = |path: PathBuf| {
            path.metadata().is_ok_and(|metadata| metadata.len() == size) && is_same_file(&path, file)
        };
        self.names().into_iter().find(|name| {
            let lock = Lock::read(&self.lock_path(name)).ok().flatten();
            lock.is_some_and(|lock| lock.reads.inputs.keys().any(|path| is_it(sources.on_disk(path))))
        })
    }

    /// `target` is a manifest's name or path, or a model's path.
    pub fn job(&self, target: &str) -> Result<Job> {
        let (names, file) = (self.names(), self.current.join(target));
        let is_manifest = |name: &&String| *name == target || is_same_file(&file, &self.manifest_path(name));
        match names.iter().find(is_manifest) {
            Some(name) => self.manifest_job(name),
            None if target.ends_with(".toml") && file.is_file() => {
                Err(Error::new("it is not one of this project's manifests")
                    .file(target)
                    .hint("move it into manifests/"))
            }
            None if file.is_file() => self.model_job(&file).map_err(|error| error.file(target)),
            None if file.extension().is_some() => {
                Err(Error::new(format!("there is no file or manifest `{target}`")))
            }
            None if names.is_empty() => Err(Error::new(format!("there is no manifest `{target}`"))
                .hint(format!("`bake init {target}` writes one, and `bake FILE.glb` needs none"))),
            None => Err(Error::new(format!("there is no manifest `{target}`"))
                .hint(did_you_mean(target, names.iter().map(String::as_str)))),
        }
    }

    pub fn manifest_path(&self, name: &str) -> PathBuf {
        self.root.join(MANIFESTS).join(format!("{name}.toml"))
    }

    pub fn lock_path(&self, name: &str) -> PathBuf {
        self.root.join(MANIFESTS).join(format!("{name}.lock"))
    }

    /// Where `bake validate` saves a bundle's contact sheet.
    pub fn sheet_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.out.join(name).with_added_extension("sheet.png")
    }

    pub fn cache(&self) -> PathBuf {
        self.out.join(WORK).join("cache")
    }

    /// The folder with each bundle's work folder.
    pub fn work(&self) -> PathBuf {
        self.out.join(WORK).join(BUNDLES)
    }

    fn manifest_job(&self, name: &str) -> Result<Job> {
        let chain = Chain::follow(self.text(name)?, |base| self.base(base))?;
        Ok(self.new_job(name, chain.parse()?, Some(chain), self.root.clone(), self.lock_path(name)))
    }

    fn text(&self, name: &str) -> Result<Text> {
        let (full, path) = (self.manifest_path(name), format!("{MANIFESTS}/{name}.toml"));
        let bytes = fs::read(&full).map_err(|cause| Error::io("read", &full, cause))?;
        let text = text::decode(&bytes).map_err(|error| error.file(&path))?;
        Ok(Text { text: text::with_plain_line_ends(&text).into(), path })
    }

    /// The manifest that `extends` names. It may lie in a folder of `manifests/`, where it is not baked itself.
    fn base(&self, written: &str) -> Result<Text> {
        let folder = self.root.join(MANIFESTS);
        let files = files::list(&folder).unwrap_or_default();
        let name = |file: &PathBuf| Some(files::portable(file).strip_suffix(".toml")?.to_owned());
        let names: Vec<_> = files.iter().filter_map(name).chain(self.names()).collect();
        let path = written.strip_suffix(".toml").unwrap_or(written);
        let meant =
            [&folder, &self.root].map(|from| paths::tidy(&folder, &files::portable(&from.join(path))));
        let is_named =
            |meant: &String| names.iter().find(|name| text::composed(name) == text::composed(meant));
        match meant.iter().find_map(is_named) {
            Some(name) => self.text(name),
            None => Err(Error::new(format!("there is no manifest `{written}` in {MANIFESTS}/ to extend"))
                .hint(did_you_mean(path, BTreeSet::from_iter(names.iter().map(String::as_str))))),
        }
    }

    /// Paths start from the model's own folder, so that its bundle does not depend on where that is.
    fn model_job(&self, file: &Path) -> Result<Job> {
        let source = file.file_name().and_then(|name| name.to_str());
        let Some((source, name)) = source.zip(bundle_name(file)) else {
            return Err(Error::new("no bundle can be named after it").hint("rename the file"));
        };
        let root = file.parent().unwrap_or(file);
        let root = root.canonicalize().map_err(|cause| Error::io("read", root, cause))?;
        let pack = Pack { source: Paths(vec![text::composed(source).into()]), ..Pack::default() };
        let manifest = Manifest { pack: [(name.clone(), pack)].into(), ..Manifest::default() };
        Ok(self.new_job(&name, manifest, None, root, self.work().join(&name).join(Job::MODEL_LOCK)))
    }

    fn new_job(
        &self,
        name: &str,
        manifest: Manifest,
        text: Option<Chain>,
        root: PathBuf,
        lock: PathBuf,
    ) -> Job {
        Job {
            name: name.into(),
            manifest,
            text,
            root,
            lock,
            bundle: self.out.join(name),
            project: self.clone(),
        }
    }
}

impl Job {
    /// In the work folder: the lock of a model that has no manifest.
    pub const MODEL_LOCK: &str = "model.lock";

    pub fn work(&self) -> PathBuf {
        self.project.work().join(&self.name)
    }

    pub fn sources(&self) -> Sources {
        // A bundle under any `--out` has its work folder beside it, so a glob finds the same files under every one.
        let out = self.project.root.join(OUT);
        let is_output = move |folder: &Path| {
            let work = folder.file_name().map(|name| folder.with_file_name(WORK).join(BUNDLES).join(name));
            folder == out || work.is_some_and(|work| work.is_dir())
        };
        Sources::new(&self.root, &self.project.root).passing_over(is_output)
    }

    /// Like [`Self::sources`], with the work folder for what does not fit in memory.
    pub fn sources_to_bake(&self) -> Sources {
        self.sources().overflowing_to(self.work())
    }

    /// The lock of its manifest, before any file is read or written.
    pub fn recipe(&self) -> Lock {
        let extends = self.text.iter().flat_map(|chain| chain.paths().skip(1)).map(String::from).collect();
        Lock { extends, ..Lock::new(&self.manifest) }
    }

    /// The lock's path as messages give it.
    pub fn shown_lock(&self) -> String {
        self.lock.strip_prefix(&self.project.root).unwrap_or(&self.lock).display().to_string()
    }

    /// Refuses to bake a model into the place of a manifest's bundle.
    pub(crate) fn check_name(&self) -> Result<()> {
        let is_default_out = self.project.out == self.project.root.join(OUT);
        let is_taken = is_default_out || self.bundle.exists() && !self.lock.exists();
        let namesake =
            || self.project.names().into_iter().find(|name| text::folded(name) == text::folded(&self.name));
        match (self.text.is_none() && is_taken).then(namesake).flatten() {
            Some(name) => {
                Err(Error::new(format!("this model's bundle would replace that of {MANIFESTS}/{name}.toml"))
                    .hint("rename the model, or choose another folder with `--out`"))
            }
            None => Ok(()),
        }
    }

    /// Points faults at the manifest's lines.
    pub fn locate(&self, error: Error) -> Error {
        match &self.text {
            Some(text) => text.locate(error),
            None => error,
        }
    }
}

/// The name of the bundle and the pack of a model that is baked without a manifest.
pub fn bundle_name(model: &Path) -> Option<String> {
    let folder = model.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
    let path = files::portable(&folder.join(model.file_name()?));
    let title = bake_import::file_title(&path).or(model.file_stem()?.to_str())?;
    Some(text::composed(title).trim_matches('.').replace(['*', '?', '\\'], "_"))
        .filter(|name| !name.is_empty())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
