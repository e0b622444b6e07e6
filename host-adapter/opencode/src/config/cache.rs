//! Where OpenCode keeps the plugins that it has fetched from npm.

use std::path::{Path, PathBuf};

use host_adapter::Environment;

use super::Host;

/// What OpenCode fetched for one spec. It fetches again only if `root` is gone.
pub struct Fetched {
    /// The folder that is named after the spec.
    pub root: PathBuf,
    /// The package inside it.
    pub package: PathBuf,
}

/// The copy that `host` has of the package `name`, at the version, range or tag that is `wanted`.
pub fn fetched(env: &Environment, host: Host, name: &str, wanted: &str) -> Option<Fetched> {
    let spec = format!("{name}@{wanted}");
    let root = roots(env, host).find(|root| root.file_name().is_some_and(|it| *it == *spec))?;
    let current = match host {
        Host::V1 => root.clone(),
        Host::V2 => children(&root).filter(|it| generation(it).is_some()).max_by_key(|it| generation(it))?,
    };
    let package = current.join("node_modules").join(name);
    package.is_dir().then_some(Fetched { root, package })
}

/// The folders of all versions of the package `name`, of both hosts.
pub fn all_fetched(env: &Environment, name: &str) -> Vec<PathBuf> {
    let prefix = format!("{name}@");
    let is_of_it =
        |root: &PathBuf| root.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&prefix));
    Host::BOTH.iter().flat_map(|host| roots(env, *host)).filter(is_of_it).collect()
}

fn roots(env: &Environment, host: Host) -> impl Iterator<Item = PathBuf> + use<> {
    let cache = env.variable("XDG_CACHE_HOME").map_or_else(|| env.home.join(".cache"), PathBuf::from);
    children(&cache.join("opencode").join(if host == Host::V1 { "packages" } else { "npm" }))
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|child| child.path())
}

/// V2 puts each update of a spec in a folder with a higher number.
fn generation(folder: &Path) -> Option<u64> {
    folder.file_name()?.to_str()?.parse().ok()
}
