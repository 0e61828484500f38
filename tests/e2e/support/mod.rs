//! What the tests share.

pub mod art;
pub mod fbx;
pub mod land;
mod project;
pub mod tiff;

pub use project::{Project, Run};

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A path in the folder of third-party art beside the repository. A test that needs it is marked `#[ignore]`, and
/// `tests/run` includes it wherever the folder is, and always in CI.
pub fn shared_art(path: &str) -> PathBuf {
    repository().join("../shared/art").canonicalize().expect("../shared/art is absent").join(path)
}

/// Runs a script in `tests/` with node.
pub fn node(script: &str, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let tests = repository().join("tests");
    assert!(tests.join("node_modules").exists(), "run `tests/run`, which installs the npm packages");
    Run::of(Command::new("node").arg(tests.join(script)).args(args))
}

/// Asserts that the Khronos validator finds no error in any glTF of these bundles.
pub fn assert_valid_gltf(bundles: impl IntoIterator<Item = impl AsRef<Path>>) {
    let files = bundles.into_iter().flat_map(|bundle| std::fs::read_dir(bundle).unwrap());
    let gltf: Vec<_> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension() == Some("gltf".as_ref()))
        .collect();
    assert!(!gltf.is_empty(), "there is no glTF to validate");
    node("validate.mjs", gltf).ok();
}

/// Asserts that each bundle is valid glTF and draws what its source does, as other projects' code reads both.
pub fn assert_faithful(sources_and_bundles: &[[PathBuf; 2]]) {
    assert_valid_gltf(sources_and_bundles.iter().map(|[_, bundle]| bundle));
    let pair = |[source, bundle]: &[PathBuf; 2]| [source.clone(), bundle.join("default.gltf")];
    node("compare.mjs", sources_and_bundles.iter().flat_map(pair)).ok();
}
