//! Hashes what decides a bake's bytes and is not known to the compiler's own identity of a crate; see `identity.rs`.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The crates whose code makes a bundle.
const CRATES: [&str; 7] = ["build", "bundle", "import", "pipeline", "plant", "texture", "world"];
/// What steers the Rust, C and C++ compilers.
const VARIABLES: [&str; 5] = ["CARGO_ENCODED_RUSTFLAGS", "CC", "CXX", "CFLAGS", "CXXFLAGS"];

fn main() {
    let here = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let mut hasher = blake3::Hasher::new();
    let mut add = |bytes: &[u8]| _ = hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);

    // From a registry they do not lie side by side, and there a version never changes.
    for folder in
        CRATES.map(|name| here.with_file_name(name).join("src")).iter().filter(|folder| folder.is_dir())
    {
        println!("cargo::rerun-if-changed={}", folder.display());
        for file in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap) {
            add(file.file_name().as_encoded_bytes());
            add(&fs::read(file.path()).unwrap_or_default());
        }
    }
    for name in VARIABLES {
        println!("cargo::rerun-if-env-changed={name}");
        add(env::var_os(name).unwrap_or_default().as_encoded_bytes());
    }
    for is_cpp in [false, true] {
        let mut compiler = std::process::Command::new(cc::Build::new().cpp(is_cpp).get_compiler().path());
        let version =
            compiler.arg("--version").env("LC_ALL", "C").output().expect("bake needs a C and a C++ compiler");
        add(&[version.stdout, version.stderr].concat());
    }
    if has_patched_library(&here.join("../../Cargo.lock")) {
        // Its code can change under the same name and version, so each build is one of a kind.
        println!("cargo::rerun-if-changed=this file does not exist");
        add(format!("{:?}", std::time::SystemTime::now()).as_bytes());
    }
    println!("cargo::rustc-env=BAKE_SOURCE_HASH={}", hasher.finalize());
}

/// Whether a library that is not ours comes from a folder.
fn has_patched_library(lock: &Path) -> bool {
    let Ok(text) = fs::read_to_string(lock) else { return false };
    println!("cargo::rerun-if-changed={}", lock.display());
    let mut packages = text.split("[[package]]").skip(1);
    packages.any(|package| !package.contains("\nsource = ") && !package.contains("\nname = \"bake"))
}
