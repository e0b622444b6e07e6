//! Whether OpenCode will load the bundle: once, whole, and with nothing in its way.

use host_adapter::{Check, Environment, Registration};

use super::copies;
use crate::Bundle;
use crate::config::{Entry, Host, HostConfig, List, Role, Scope, Target, effective};
use crate::package::npm;

const SUBJECT: &str = "registration";

/// What is wrong with the config files, or worth knowing, for a user of `hosts`.
pub(super) fn check(config: &HostConfig, bundle: &Bundle, env: &Environment, hosts: &[Host]) -> Vec<Check> {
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
        format!("run `{} install{}`", npm::command(bundle), if in_project { " --project" } else { "" })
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

    let mut seen: Vec<&Entry> = Vec::new();
    for entry in entries.iter().filter(|entry| entry.hosts.iter().any(|host| hosts.contains(host))) {
        if seen.iter().any(|earlier| earlier.target.is_same(&entry.target)) {
            continue;
        }
        if let Some(first) = seen.iter().find(|earlier| clash(earlier, entry, hosts)) {
            let finding =
                format!("it is listed as two copies, of which only one can run: {first} and {entry}");
            let fix = format!("remove one of the two, or {}", install(Some(entry)));
            checks.push(Check::problem(SUBJECT, finding, fix));
        }
        checks.extend(copies::check(bundle, env, entry, hosts, &install(Some(entry))));
        seen.push(entry);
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
                format!("those in {loser} do not apply here, apart from safeguards such as budgets: the entry in {winner} replaces them"),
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
    match config.file_that_hides(entry.file) {
        _ if !entry.item.is_well_formed() => "it does not have the form that its list takes".into(),
        _ if !entry.file.hosts.contains(&host) => "it does not read that file".into(),
        Some(hider) if entry.item.list == List::Plugin => {
            format!("the \"plugin\" list in {} replaces that file's", hider.path.display())
        }
        _ => "it does not read the \"plugins\" key".into(),
    }
}

/// Of two specs with one package name V1 takes the later, as one would expect. To V2 they are two plugins.
fn clash(one: &Entry, other: &Entry, hosts: &[Host]) -> bool {
    let are_packages = [one, other].iter().all(|entry| matches!(entry.target, Target::Package { .. }));
    !are_packages || [hosts, &one.hosts, &other.hosts].iter().all(|hosts| hosts.contains(&Host::V2))
}
