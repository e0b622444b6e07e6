//! The OpenCode package: `package.json`, the shims and this program.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use host_adapter::settings::{options_schema, read_jsonc};
use include_dir::{Dir, include_dir};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Bundle, files, protocol};

static SHIMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/js");

/// The value of `generator` in the `package.json` of a folder that may be overwritten.
const GENERATOR: &str = env!("CARGO_PKG_NAME");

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

pub(crate) fn write(bundle: &Bundle, folder: &Path) -> Result<(), PackageError> {
    let at = |path: &Path| {
        let path = path.to_owned();
        move |error| PackageError::Io(path, error)
    };
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) && !is_package(folder) {
        return Err(PackageError::Foreign(folder.into()));
    }
    let program = std::env::current_exe().and_then(fs::read).map_err(at(Path::new(bundle.name)))?;
    let binary = format!("bin/{}{EXE_SUFFIX}", bundle.name);
    let facts = json!({
        "name": bundle.name,
        "binary": binary,
        "protocol": protocol::version(),
        // V2 reloads a plugin when its JavaScript changes, so a new binary has to show there.
        "build": hex::encode(&Sha256::digest(&program)[..8]),
    });

    // package.json marks even a half-written folder as ours, and bundle.js announces a whole one.
    let mut contents = vec![
        (PathBuf::from("package.json"), format!("{:#}\n", manifest(bundle)).into_bytes()),
        ("options.schema.json".into(), format!("{:#}\n", options_schema(&bundle.plugins)).into_bytes()),
        (PathBuf::from(&binary), program),
    ];
    collect_shims(&SHIMS, &mut contents);
    contents.push(("bundle.js".into(), format!("export default {facts:#}\n").into_bytes()));

    for (name, content) in &contents {
        let path = folder.join(name);
        let is_binary = *name == Path::new(&binary);
        if fs::read(&path).is_ok_and(|present| present == *content) && (!is_binary || is_runnable(&path)) {
            continue;
        }
        if is_binary && cfg!(windows) && path.exists() {
            // Windows lets a running program be renamed, but not replaced.
            fs::rename(&path, path.with_extension(format!("{}.old", std::process::id())))
                .map_err(at(&path))?;
        }
        files::replace(&path, content, if is_binary { 0o755 } else { 0o644 }).map_err(at(&path))?;
    }
    remove_leftovers(&contents.iter().map(|(name, _)| folder.join(name)).collect());
    Ok(())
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

/// Whether `folder` was written by [`write()`].
pub(crate) fn is_package(folder: &Path) -> bool {
    let manifest = read_jsonc(&folder.join("package.json")).ok().flatten();
    manifest.is_some_and(|manifest| manifest.get("generator").is_some_and(|name| name == GENERATOR))
}

/// Whether the program at `path` may be run.
pub(crate) fn is_runnable(path: &Path) -> bool {
    which::which(path).is_ok()
}

/// How OpenCode's config names the package in `folder`, an absolute path.
pub(crate) fn spec(folder: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'?').add(b'{').add(b'}').add(b'\\');
    let path = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

fn manifest(bundle: &Bundle) -> serde_json::Value {
    let names: Vec<_> = bundle.plugins.iter().map(|plugin| plugin.name).collect();
    let os = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let cpu = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    json!({
        "name": bundle.package_name(),
        "version": bundle.version,
        "description": format!("OpenCode plugins: {}", names.join(", ")),
        "generator": GENERATOR,
        "type": "module",
        "exports": { ".": "./server.js", "./server": "./server.js", "./tui": "./tui.js" },
        "os": [os],
        "cpu": [cpu],
    })
}

fn collect_shims(folder: &Dir, contents: &mut Vec<(PathBuf, Vec<u8>)>) {
    folder.dirs().for_each(|inner| collect_shims(inner, contents));
    let scripts =
        folder.files().filter(|file| file.path().extension().is_some_and(|extension| extension == "js"));
    contents.extend(scripts.map(|file| (file.path().to_owned(), file.contents().to_owned())));
}
