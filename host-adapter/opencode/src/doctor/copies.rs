//! Whether the copy that an entry leads to is whole, and of this version.
//!
//! Its engine is compared and never run, since a project's config can name any folder.

use std::fs;
use std::path::Path;

use host_adapter::{Check, Environment};

use crate::config::{Entry, Host, Target, cache, manifest_field};
use crate::{Bundle, package};

const SUBJECT: &str = "package";

/// `install` is the fix that replaces the entry.
pub(super) fn check(
    bundle: &Bundle,
    env: &Environment,
    entry: &Entry,
    hosts: &[Host],
    install: &str,
) -> Vec<Check> {
    if let Target::Path(folder) = &entry.target {
        return Vec::from_iter(check_folder(bundle, folder, install, install));
    }
    let Some(wanted) = entry.target.wanted() else { return Vec::new() };
    if entry.target.is_later_than(bundle.version) {
        let finding = format!("{entry} is a later version than this program, which is {}", bundle.version);
        return vec![Check::problem(SUBJECT, finding, format!("run `npx {} doctor`", entry.item.spec))];
    }
    if semver::Version::parse(wanted).is_ok() && wanted != bundle.version {
        let finding = format!("{entry} is another version than this program, which is {}", bundle.version);
        return vec![Check::problem(SUBJECT, finding, install)];
    }
    let mut checks = Vec::new();
    for &host in hosts.iter().filter(|host| entry.hosts.contains(host)) {
        if let Some(copy) = cache::fetched(env, host, &bundle.package_name(), wanted) {
            let refetch = format!(
                "check that npm does not omit optional packages, then delete {} and restart OpenCode",
                copy.root.display()
            );
            checks.extend(check_folder(bundle, &copy.package, &refetch, install));
        } else {
            checks.push(Check::fine(
                SUBJECT,
                format!("OpenCode {host:?} has yet to fetch {}", entry.item.spec),
            ));
        }
    }
    checks
}

fn check_folder(bundle: &Bundle, folder: &Path, repair: &str, upgrade: &str) -> Option<Check> {
    let engine = package::engine_of(bundle, folder);
    let needed = ["package.json", "server.js", "tui.js", "bundle.js"].map(|name| folder.join(name));
    if let Some(missing) = needed.iter().chain([&engine]).find(|path| !path.is_file()) {
        return Some(Check::problem(SUBJECT, format!("{} is missing", missing.display()), repair));
    }
    if !package::is_runnable(&engine) {
        return Some(Check::problem(SUBJECT, format!("{} is not executable", engine.display()), repair));
    }
    let version = manifest_field(folder, "version").unwrap_or_default();
    if version != bundle.version {
        let finding =
            format!("{} is version {version}, and this program is {}", folder.display(), bundle.version);
        return Some(Check::problem(SUBJECT, finding, upgrade));
    }
    let is_this_program = std::env::current_exe().and_then(fs::read).ok() == fs::read(&engine).ok();
    let finding =
        format!("{} is another build than this program, and may hold other plugins", engine.display());
    (!is_this_program).then(|| Check::fine(SUBJECT, finding))
}
