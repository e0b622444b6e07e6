//! The files of each kind of package, in the order of writing.
//!
//! `package.json` comes first and marks even a half-written folder as ours. `bundle.js` comes last and
//! announces a whole one.

use std::path::PathBuf;

use host_adapter::settings::options_schema;
use include_dir::{Dir, include_dir};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::Platform;
use crate::{Bundle, protocol};

static SHIMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/js");

/// The value of `generator` in the `package.json` of a folder that may be overwritten.
pub(super) const GENERATOR: &str = env!("CARGO_PKG_NAME");

pub(super) struct File {
    pub name: PathBuf,
    pub content: Vec<u8>,
    pub is_program: bool,
}

impl File {
    fn plain(name: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: content.into(), is_program: false }
    }

    fn engine(bundle: &Bundle, platform: &Platform, content: Vec<u8>) -> Self {
        Self { name: platform.program(bundle).into(), content, is_program: true }
    }
}

/// The shims with their engine, for one platform.
pub(super) fn whole(bundle: &Bundle, platform: &Platform, program: Vec<u8>) -> Vec<File> {
    // V2 reloads a plugin when its JavaScript changes, so a new binary has to show there.
    let build = hex::encode(&Sha256::digest(&program)[..8]);
    let mut files = vec![
        plugin_manifest(bundle, json!({"os": [platform.os], "cpu": platform.processors()})),
        File::engine(bundle, platform, program),
    ];
    files.extend(shims(bundle, json!({"binary": platform.program(bundle), "build": build})));
    files
}

/// The shims alone. Of the packages that they depend on, npm installs the one that suits the machine.
pub(super) fn shims_only(bundle: &Bundle, platforms: &[Platform]) -> Vec<File> {
    let (mut dependencies, mut engines) = (Map::new(), Map::new());
    for platform in platforms {
        let package = platform.package_name(bundle);
        dependencies.insert(package.clone(), bundle.version.into());
        for cpu in platform.processors() {
            let engine = json!({"package": package, "binary": platform.program(bundle)});
            engines.insert(format!("{}-{cpu}", platform.os), engine);
        }
    }
    let fields = json!({
        "keywords": ["opencode", "opencode-plugin"],
        "bin": {bundle.package_name(): "launcher.js", bundle.name: "launcher.js"},
        "optionalDependencies": dependencies,
    });
    let mut files = vec![plugin_manifest(bundle, fields)];
    files.extend(shims(bundle, json!({"engines": engines})));
    files
}

/// One platform's engine, which the package of [`shims_only`] depends on.
pub(super) fn engine_only(bundle: &Bundle, platform: &Platform, program: Vec<u8>) -> Vec<File> {
    let description = format!("The engine of {} for {platform}", bundle.package_name());
    // Yarn would otherwise keep the program inside a zip file.
    let fields = json!({"os": [platform.os], "cpu": platform.processors(), "preferUnplugged": true});
    vec![
        manifest(bundle, &platform.package_name(bundle), &description, fields),
        File::engine(bundle, platform, program),
    ]
}

fn plugin_manifest(bundle: &Bundle, fields: Value) -> File {
    let names: Vec<_> = bundle.plugins.iter().map(|plugin| plugin.name).collect();
    let description = format!("OpenCode plugins: {}", names.join(", "));
    let entry_points = json!({
        "type": "module",
        "exports": { ".": "./server.js", "./server": "./server.js", "./tui": "./tui.js" },
    });
    manifest(bundle, &bundle.package_name(), &description, joined(entry_points, fields))
}

fn manifest(bundle: &Bundle, name: &str, description: &str, fields: Value) -> File {
    let common =
        json!({"name": name, "version": bundle.version, "description": description, "generator": GENERATOR});
    File::plain("package.json", format!("{:#}\n", joined(common, fields)))
}

/// `engine` holds the fields of `bundle.js` that lead to the engine.
fn shims(bundle: &Bundle, engine: Value) -> Vec<File> {
    let schema = options_schema(&bundle.plugins);
    let mut files = vec![File::plain("options.schema.json", format!("{schema:#}\n"))];
    collect_scripts(&SHIMS, &mut files);
    let facts = joined(json!({"name": bundle.name, "protocol": protocol::version()}), engine);
    files.push(File::plain("bundle.js", format!("export default {facts:#}\n")));
    files
}

fn collect_scripts(folder: &Dir, files: &mut Vec<File>) {
    folder.dirs().for_each(|inner| collect_scripts(inner, files));
    let scripts =
        folder.files().filter(|file| file.path().extension().is_some_and(|extension| extension == "js"));
    files.extend(scripts.map(|file| File::plain(file.path(), file.contents())));
}

/// The fields of two JSON objects.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
