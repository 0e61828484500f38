//! File operations that a crash cannot leave half done.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// How the name of a file that is still being written begins.
pub const TEMPORARY: &str = ".bake-tmp";

/// Writes `bytes` beside `path`, to be renamed to it with `persist`.
pub fn write_aside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Not `tempfile_in`, whose files only their owner may read.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file =
        tempfile::Builder::new().prefix(TEMPORARY).make_in(path.parent().unwrap_or(path), create)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Replaces the file at `path`; a reader sees all of the old bytes or all of the new.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_aside(path, bytes)?.persist(path)?;
    Ok(())
}

/// Moves the folder `new` to `target`. What was at `target`, if anything, ends up at `new` or `spare`.
pub fn swap_in(new: &Path, target: &Path, spare: &Path) -> io::Result<()> {
    if !target.exists() {
        return fs::rename(new, target);
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // Windows and network disks cannot exchange. If killed in between, the next bake restores `spare`.
    fs::rename(target, spare)?;
    fs::rename(new, target).inspect_err(|_| _ = fs::rename(spare, target))
}

/// Gives the file `from` a second name, or copies it where the disk has no links.
pub fn link(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}

/// Everything under `folder` but folders, relative to it and sorted. Links are not followed.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        if entry.file_type()?.is_dir() {
            files.extend(list(&entry.path())?.into_iter().map(|inner| name.join(inner)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// A relative path as locks and bundles write it.
pub fn portable(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}
