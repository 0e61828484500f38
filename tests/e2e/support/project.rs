//! A project in a temporary folder, and runs of the binary in it.

use bake_build::files;
use bake_bundle::reader::Scene;
use bake_bundle::{Bundle, Hash};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Project {
    folder: tempfile::TempDir,
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// Has only an empty `manifests/`.
    pub fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        fs::create_dir(project.path("manifests")).unwrap();
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Creates its folders too.
    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn manifest(&self, name: &str, toml: &str) -> &Self {
        self.write(&format!("manifests/{name}.toml"), toml)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    /// Replaces `from`, which must be there, in a text file.
    pub fn edit(&self, relative: &str, from: &str, to: &str) -> &Self {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} has no `{from}`");
        self.write(relative, text.replace(from, to))
    }

    /// Copies all that is under the folder `from`.
    pub fn copy_in(&self, from: &Path, relative: &str) -> &Self {
        for file in files::list(from).unwrap() {
            self.write(&format!("{relative}/{}", files::portable(&file)), fs::read(from.join(file)).unwrap());
        }
        self
    }

    /// The binary, ready to run here, without the caller's caches and credentials.
    pub fn command(&self, args: &[&str]) -> Command {
        self.command_through(&[], args)
    }

    /// Like [`Self::command`], started by `wrapper`: a program and its arguments.
    pub fn command_through(&self, wrapper: &[&str], args: &[&str]) -> Command {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_bake")], args].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.folder.path()).env("NO_COLOR", "1");
        for (name, _) in
            std::env::vars().filter(|(name, _)| name.starts_with("BAKE_") || name.starts_with("AWS_"))
        {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args)).without_crash()
    }

    /// Bakes a manifest or model, which must succeed, and opens its bundle.
    pub fn bake(&self, target: &str) -> Bundle {
        let report = self.run(&[target, "--json"]).ok().json();
        Bundle::open(self.path(report["bundles"][0]["folder"].as_str().unwrap())).unwrap()
    }

    /// Bakes, and decodes the richest tier.
    pub fn scene(&self, target: &str) -> Scene {
        let bundle = self.bake(target);
        bundle.scene(bundle.tier(None).unwrap()).unwrap()
    }

    /// What the viewer shows of a bundle under its light alone, at 160 x 160. The background is transparent.
    pub fn picture(&self, name: &str, camera: &str) -> image::RgbaImage {
        let options =
            ["--screenshot", "view.png", "--look", "neutral", "--size", "160x160", "--camera", camera];
        self.run(&[&["view", name], &options[..]].concat()).ok();
        image::open(self.path("view.png")).unwrap().into_rgba8()
    }

    /// The hash of every file under a folder.
    pub fn hashes(&self, relative: &str) -> BTreeMap<String, Hash> {
        let folder = self.path(relative);
        let hash = |file: PathBuf| (files::portable(&file), Hash::of(&fs::read(folder.join(file)).unwrap()));
        files::list(&folder).unwrap().into_iter().map(hash).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output =
            command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}; `tests/run` installs it"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { status: output.status.code(), stdout, stderr }
    }

    /// Asserts that it ended of its own accord: by no panic and no signal.
    #[track_caller]
    pub fn without_crash(self) -> Self {
        assert!(
            matches!(self.status, Some(0..=2)) && !self.stderr.contains("panicked"),
            "it crashed: {self:?}"
        );
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts exit status 1, and that the output says each of `words`.
    #[track_caller]
    pub fn fails(self, words: &[&str]) -> Self {
        self.exits(1).says(words)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        let output = format!("{}{}", self.stdout, self.stderr);
        words.iter().for_each(|word| assert!(output.contains(word), "no `{word}` in:\n{output}"));
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
