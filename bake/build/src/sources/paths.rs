//! Finds files from paths as people and exporters write them.

use crate::{Error, Result, did_you_mean};
use std::path::{Component, Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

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

/// The tidy `path` as it is spelt on disk. Windows and macOS ignore letter case, and macOS how accents are
/// composed, so art made there refers to files by names that differ in both.
pub fn respell(root: &Path, path: &str) -> Result<String> {
    // Where the disk ignores case, a wrong spelling exists too, and must not reach the lock.
    if cfg!(target_os = "linux") && root.join(path).exists() {
        return Ok(path.into());
    }
    let fold = |name: &str| name.nfc().flat_map(char::to_lowercase).collect::<String>();
    let mut spelt: Vec<String> = Vec::new();
    for wanted in path.split('/') {
        let entries = std::fs::read_dir(root.join(spelt.join("/"))).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        let alike: Vec<_> = names.iter().filter(|name| fold(name) == fold(wanted)).collect();
        spelt.push(match alike[..] {
            _ if wanted == ".." || wanted.ends_with(':') || names.iter().any(|name| name == wanted) => {
                wanted.into()
            }
            [only] => only.clone(),
            [] => {
                let hint = did_you_mean(wanted, names.iter().map(String::as_str));
                let missing = Error::new(format!("`{path}` does not exist"));
                return Err(if names.is_empty() { missing } else { missing.hint(hint) });
            }
            [first, second, ..] => {
                return Err(Error::new(format!("`{path}` could mean `{first}` or `{second}`"))
                    .hint("rename one of them, or refer to it with its exact letter case"));
            }
        });
    }
    Ok(spelt.join("/"))
}

/// The files that a tidy path or glob names, sorted.
pub fn expand(root: &Path, pattern: &str) -> Result<Vec<String>> {
    // `Tree [old].glb` is a name before it is a pattern.
    match respell(root, pattern) {
        Err(_) if pattern.contains(['*', '?', '[']) => {}
        found => return found.map(|path| vec![path]),
    }
    // Hidden files are the `._Tree.glb` that macOS leaves in archives, and editors' half-saved copies.
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let (fixed, wild) =
        pattern.split_at(folder(&pattern[..pattern.find(['*', '?', '[']).unwrap_or(0)]).len());
    let start =
        if fixed.is_empty() { root.into() } else { root.join(respell(root, fixed.trim_end_matches('/'))?) };
    let full = format!("{}/{wild}", glob::Pattern::escape(&start.to_string_lossy()));
    let matches = glob::glob_with(&full, options)
        .map_err(|cause| Error::new(format!("`{pattern}` is not a valid pattern: {}", cause.msg)))?;
    let mut files = Vec::new();
    for path in matches {
        let path = path.map_err(|cause| Error::new(format!("cannot search for `{pattern}`: {cause}")))?;
        if path.is_file() {
            files.push(tidy(root, &path.to_string_lossy()));
        }
    }
    files.sort();
    if files.is_empty() { Err(Error::new(format!("no file matches `{pattern}`"))) } else { Ok(files) }
}
