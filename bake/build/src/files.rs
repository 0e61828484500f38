//! Files and folders: listing them, and changing them so that a crash leaves nothing half done.

use bake_bundle::Hash;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// How the name of a file that is still being written begins.
pub const TEMPORARY: &str = ".bake-tmp";

/// Writes `parts` beside `path`, to be renamed to it with `persist`.
pub fn write_aside(path: &Path, parts: &[impl AsRef<[u8]>]) -> io::Result<NamedTempFile> {
    // Not `tempfile_in`, whose files only their owner may read.
    let create = |path: &Path| fs::File::create_new(path);
    let file = tempfile::Builder::new().prefix(TEMPORARY).make_in(path.parent().unwrap_or(path), create)?;
    let mut writer = BufWriter::new(file.as_file());
    parts.iter().try_for_each(|part| writer.write_all(part.as_ref()))?;
    writer.into_inner()?;
    Ok(file)
}

/// Replaces the file at `path`; a reader sees all of the old bytes or all of the new.
pub fn replace(path: &Path, parts: &[impl AsRef<[u8]>]) -> io::Result<()> {
    write_aside(path, parts)?.persist(path)?;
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
    Ok(walk(folder)?.0)
}

/// [`list`], and the folders under `folder`, each before those in it.
pub fn walk(folder: &Path) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut files, mut folders, mut pending) = (Vec::new(), Vec::new(), vec![PathBuf::new()]);
    while let Some(inner) = pending.pop() {
        for entry in fs::read_dir(folder.join(&inner))? {
            let entry = entry?;
            let path = inner.join(entry.file_name());
            if entry.file_type()?.is_dir() {
                pending.push(path.clone());
                folders.push(path);
            } else {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok((files, folders))
}

/// Whether a file is one that Finder, Explorer or the like leaves in any folder that it has shown.
pub fn is_desktop_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let known =
        [".ds_store", ".localized", "icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"];
    known.contains(&name.as_str()) || name.starts_with("._")
}

/// Hashes a file without holding it in memory.
pub fn hash(path: &Path) -> io::Result<Hash> {
    // A pipe or a device would never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize().into())
}

/// A relative path as locks and bundles write it.
pub fn portable(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}
