//! The OpenCode package: `package.json`, the shims and the engine, in one folder or split up for npm.

mod command;
mod contents;
pub(crate) mod npm;
mod platform;

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use host_adapter::settings::read_jsonc;

use crate::{Bundle, files};
pub(crate) use command::Arguments;
use contents::{File, GENERATOR};
pub(crate) use platform::Platform;

/// Why a package was not written.
#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    /// The folder holds someone else's files.
    #[error("{0} is not empty and is not an earlier bundle, so it was left alone; choose another folder")]
    Foreign(PathBuf),
    /// Reading or writing failed.
    #[error("{0}: {1}")]
    Io(PathBuf, io::Error),
}

impl Bundle {
    /// Writes the OpenCode package, with the running program as its engine.
    ///
    /// Files are replaced one by one and atomically, so OpenCode may be using the folder.
    ///
    /// # Errors
    /// If `folder` holds anything but an earlier package, or cannot be written.
    pub fn write_package(&self, folder: &Path) -> Result<(), PackageError> {
        let program = std::env::current_exe().and_then(fs::read).map_err(at(Path::new(self.name)))?;
        write_files(folder, &contents::whole(self, &Platform::current(), program))
    }
}

fn write_files(folder: &Path, contents: &[File]) -> Result<(), PackageError> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) && !is_package(folder) {
        return Err(PackageError::Foreign(folder.into()));
    }
    for File { name, content, is_program } in contents {
        let path = folder.join(name);
        if fs::read(&path).is_ok_and(|present| present == *content) && (!is_program || is_runnable(&path)) {
            continue;
        }
        if *is_program && cfg!(windows) && path.exists() {
            // Windows lets a running program be renamed, but not replaced.
            fs::rename(&path, path.with_extension(format!("{}.old", std::process::id())))
                .map_err(at(&path))?;
        }
        files::replace(&path, content, if *is_program { 0o755 } else { 0o644 }).map_err(at(&path))?;
    }
    remove_leftovers(&contents.iter().map(|file| folder.join(&file.name)).collect());
    Ok(())
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> PackageError {
    |error| PackageError::Io(path.to_owned(), error)
}

/// Removes an earlier version's shims and binaries from among the `current` files. The rest is the user's.
fn remove_leftovers(current: &BTreeSet<PathBuf>) {
    let folders: BTreeSet<_> = current.iter().filter_map(|path| path.parent()).collect();
    for path in folders.into_iter().flat_map(fs::read_dir).flatten().flatten().map(|child| child.path()) {
        if !current.contains(&path) && path.extension().is_some_and(|it| it == "js" || it == "old") {
            // An old binary that is still running stays until the next upgrade, and does no harm.
            fs::remove_file(path).ok();
        }
    }
}

/// Whether `folder` was written by this module.
pub(crate) fn is_package(folder: &Path) -> bool {
    manifest_value(folder, "generator").is_some_and(|name| name == GENERATOR)
}

fn manifest_value(folder: &Path, field: &str) -> Option<serde_json::Value> {
    read_jsonc(&folder.join("package.json")).ok()??.get(field).cloned()
}

/// Whether the program at `path` may be run.
pub(crate) fn is_runnable(path: &Path) -> bool {
    which::which(path).is_ok()
}

/// Where the shims in `folder` look for their engine.
pub(crate) fn engine_of(bundle: &Bundle, folder: &Path) -> PathBuf {
    let home = npm::engine_package_of(bundle, folder).unwrap_or_else(|| folder.to_owned());
    home.join(Platform::current().program(bundle)).components().collect()
}
