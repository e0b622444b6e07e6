//! The packages as npm has installed them.

use std::path::{Path, PathBuf};

use super::{Platform, manifest_value};
use crate::Bundle;

/// Whether the running program lies in its platform's npm package, as it does under `npx`.
pub(crate) fn is_our_source(bundle: &Bundle) -> bool {
    let Ok(program) = std::env::current_exe() else { return false };
    let name = program.ancestors().nth(2).and_then(|package| manifest_value(package, "name"));
    name.is_some_and(|name| name == Platform::current().package_name(bundle))
}

/// What the user types to run this program.
pub(crate) fn command(bundle: &Bundle) -> String {
    if is_our_source(bundle) { format!("npx {}", bundle.package_name()) } else { bundle.name.into() }
}

/// The package that holds the engine for the shims in `folder`, or the place where it is missing.
/// `None` if they come with an engine of their own.
pub(super) fn engine_package_of(bundle: &Bundle, folder: &Path) -> Option<PathBuf> {
    let engines = manifest_value(folder, "optionalDependencies")?;
    let name = Platform::current().package_name(bundle);
    // Node looks from the real folder upwards, and pnpm links to a package from elsewhere.
    let real = dunce::canonicalize(folder).ok()?;
    // Node and OpenCode may be built for different processors, as under Rosetta.
    let for_this_system = name.rsplit_once('-').map_or(&*name, |(start, _)| start);
    let others = engines.as_object()?.keys().filter(|other| other.starts_with(for_this_system));
    let places = |name| real.ancestors().map(move |above| above.join("node_modules").join(name));
    let mut candidates = [&name].into_iter().chain(others).flat_map(places);
    Some(candidates.find(|package| package.is_dir()).unwrap_or_else(|| folder.with_file_name(&name)))
}
