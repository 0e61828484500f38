//! Paths as text: relative to the project, with forward slashes.

use std::path::{Component, Path, PathBuf};

/// `path` with forward slashes and without `.` or needless `..`, relative to `root` where it can be.
pub fn tidy(root: &Path, path: &str) -> String {
    let mut full = PathBuf::new();
    for component in root.join(path.replace('\\', "/")).components() {
        match component {
            Component::ParentDir => _ = full.pop(),
            component => full.push(component),
        }
    }
    let shared = root.components().zip(full.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return full.to_string_lossy().replace('\\', "/");
    }
    let up = root.components().skip(shared).map(|_| "..".into());
    let down = full.components().skip(shared).map(|name| name.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The folder part of a tidy path, with its final slash.
pub fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// A file's name without its folder and extension.
pub fn stem(path: &str) -> &str {
    let name = &path[folder(path).len()..];
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a path that some file holds starts at the root of a disk, on any system.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.split(['/', '\\']).next().is_some_and(|first| first.contains(':'))
}
