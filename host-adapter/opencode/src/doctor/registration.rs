//! Whether OpenCode will load the bundle: once, whole, and with nothing in its way.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;

use host_adapter::{Check, Registration};

use crate::config::{Entry, Host, HostConfig, List, Role, Scope, Target, effective, manifest_field};
use crate::{Bundle, package};

const SUBJECT: &str = "registration";

/// What is wrong with the config files, or worth knowing, for a user of `hosts`.
pub(super) fn check(config: &HostConfig, bundle: &Bundle, hosts: &[Host]) -> Vec<Check> {
    let mut checks = Vec::new();
    for file in config.files.iter().filter(|file| file.hosts.iter().any(|host| hosts.contains(host))) {
        if let Err(cause) = &file.document {
            let finding = format!("cannot read {}: {cause}", file.path.display());
            checks.push(Check::problem(
                "config",
                finding,
                "correct the file; it must be JSON or JSONC, in UTF-8",
            ));
        }
    }

    let entries = config.entries_of(bundle);
    let install = |entry: Option<&Entry>| {
        let in_project = entry.is_some_and(|entry| entry.file.scope == Scope::Project);
        format!("run `{} install{}`", bundle.name, if in_project { " --project" } else { "" })
    };
    let loads =
        |role, host| entries.iter().any(|entry| entry.file.role == role && entry.hosts.contains(&host));
    let Some(server) = entries.iter().rfind(|entry| entry.file.role == Role::Server) else {
        let finding = format!("no opencode.json that applies here lists {}", bundle.package_name());
        checks.push(Check::problem(SUBJECT, finding, install(None)));
        return checks;
    };
    for &host in hosts.iter().filter(|host| !loads(Role::Server, **host)) {
        let finding = format!(
            "OpenCode {host:?} ignores the entry in {}: {}",
            server.file.path.display(),
            why_ignored(config, server, host)
        );
        checks.push(Check::problem(SUBJECT, finding, install(Some(server))));
    }
    if hosts.contains(&Host::V1) && !loads(Role::Terminal, Host::V1) {
        checks.push(Check::problem(
            SUBJECT,
            "no tui.json lists it, so OpenCode V1 shows no panels",
            install(Some(server)),
        ));
    }

    let mut copies: Vec<&Entry> = Vec::new();
    for entry in entries.iter().filter(|entry| entry.hosts.iter().any(|host| hosts.contains(host))) {
        if copies.iter().any(|copy| copy.target.is_same(&entry.target)) {
            continue;
        }
        if let Some(first) = copies.first() {
            let finding =
                format!("it is listed as two copies, of which only one can run: {first} and {entry}");
            let fix = format!("remove one of the two, or {}", install(Some(entry)));
            checks.push(Check::problem(SUBJECT, finding, fix));
        }
        if let Target::Path(folder) = &entry.target {
            checks.extend(check_package(bundle, folder, install(Some(entry))));
        }
        copies.push(entry);
    }

    if let Some(winner) = effective(&entries) {
        let overridden = entries.iter().filter(|entry| {
            entry.file.role == Role::Server
                && entry.item.options().is_some_and(|it| Some(it) != winner.item.options())
        });
        checks.extend(overridden.map(|entry| {
            let (loser, winner) = (entry.file.path.display(), winner.file.path.display());
            Check::fine(
                "options",
                format!("those in {loser} do not apply here: the entry in {winner} replaces them"),
            )
        }));
    }
    checks
}

/// The configured plugins that `plugin` replaces, or that get in its way.
pub(super) fn rivals(config: &HostConfig, plugin: &Registration) -> Vec<Check> {
    let listed = config.entries().into_iter().filter(|entry| !entry.hosts.is_empty()).map(|entry| {
        (entry.target.name(), format!("remove {:?} from {}", entry.item.spec, entry.file.path.display()))
    });
    let dropped_in = config
        .dropped_in()
        .into_iter()
        .map(|path| (Target::Path(path.clone()).name(), format!("remove {}", path.display())));
    let check = |(name, removal): (String, String)| {
        // A script or checkout goes by its file name, which has no scope.
        let is = |package: &str| package == name || package.rsplit('/').next() == Some(&name);
        let reason = match plugin.conflicts.iter().find(|(package, _)| is(package)) {
            Some((_, reason)) => format!("{name} is configured too, and {reason}"),
            None if plugin.replaces.iter().any(|package| is(package)) => {
                format!("{name}, which it replaces, is still configured")
            }
            None => return None,
        };
        let fix = format!("{removal}, or set \"{}\": false in the bundle's options", plugin.name);
        Some(Check::problem("conflict", reason, fix))
    };
    listed.chain(dropped_in).filter_map(check).collect()
}

fn why_ignored(config: &HostConfig, entry: &Entry, host: Host) -> String {
    match config.hider_of(entry.file) {
        _ if !entry.item.is_well_formed() => "it does not have the form that its list takes".into(),
        _ if !entry.file.hosts.contains(&host) => "it does not read that file".into(),
        Some(hider) if entry.item.list == List::Plugin => {
            format!("the \"plugin\" list in {} replaces that file's", hider.path.display())
        }
        _ => "it does not read the \"plugins\" key".into(),
    }
}

/// The engine is compared and never run, since a project's config can name any folder.
fn check_package(bundle: &Bundle, folder: &Path, install: String) -> Option<Check> {
    let engine = folder.join(format!("bin/{}{EXE_SUFFIX}", bundle.name));
    let problem = |finding: String| Some(Check::problem("package", finding, &install));
    let needed = ["package.json", "server.js", "tui.js", "bundle.js"].map(|name| folder.join(name));
    if let Some(missing) = needed.iter().chain([&engine]).find(|path| !path.is_file()) {
        return problem(format!("{} is missing", missing.display()));
    }
    if !package::is_runnable(&engine) {
        return problem(format!("{} is not executable", engine.display()));
    }
    let version = manifest_field(folder, "version").unwrap_or_default();
    if version != bundle.version {
        return problem(format!(
            "{} is version {version}, and this program is {}",
            folder.display(),
            bundle.version
        ));
    }
    let is_this_program = std::env::current_exe().and_then(fs::read).ok() == fs::read(&engine).ok();
    let finding =
        format!("{} is another build than this program, and may hold other plugins", engine.display());
    (!is_this_program).then(|| Check::fine("package", finding))
}
