//! Which entries installing and uninstalling add, change and remove. Nothing here writes to disk.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::Bundle;
use crate::config::{ConfigFile, Entry, Host, HostConfig, List, Role, Scope, Target, effective};

/// Leaves exactly one entry for each half of `bundle` in `scope`, with `spec`, which is no relative path.
///
/// Returns a line for each set of options that went with a surplus entry.
pub(super) fn register(
    config: &HostConfig,
    bundle: &Bundle,
    scope: Scope,
    spec: &str,
) -> Result<Vec<String>> {
    let all = config.entries_of(bundle);
    let in_scope = || all.iter().filter(|entry| entry.file.scope == scope);
    let target = Target::parse(spec, Path::new(""));
    let repoint = |entry: &Entry| {
        if !entry.target.is_same(&target) {
            entry.item.point_to(spec);
        }
    };

    // A project's entry replaces the global options whole, so a new one starts with a copy of them.
    let servers = || in_scope().filter(|entry| entry.file.role == Role::Server);
    let loaded = servers().rfind(|entry| !entry.hosts.is_empty());
    let inherited =
        || effective(&all).filter(|entry| scope == Scope::Project || entry.file.scope != Scope::Project);
    let source = loaded.or_else(|| servers().next_back()).or_else(inherited);
    let reused = loaded.filter(|entry| entry.hosts == Host::BOTH);
    let server = match reused {
        Some(entry) => {
            repoint(entry);
            entry.file
        }
        None => {
            let file = server_file(config, scope)?;
            append(file, spec, source.and_then(|entry| entry.item.options_text()));
            file
        }
    };
    let surplus = servers().filter(|entry| reused.is_none_or(|reused| !std::ptr::eq(reused, *entry)));
    let surplus: Vec<_> = surplus.collect();
    let options = source.and_then(|entry| entry.item.options());
    let dropped = options_lost(surplus.iter().copied().filter(|entry| entry.item.options() != options));
    remove(config, &surplus);

    // V2 copies tui.json's entries to cli.json once, and an old path there would win over the new one.
    let terminals = || in_scope().filter(|entry| entry.file.role == Role::Terminal);
    terminals().for_each(repoint);
    if !terminals().any(|entry| entry.hosts.contains(&Host::V1)) {
        let beside = |file: &&ConfigFile| {
            file.role == Role::Terminal && file.hosts == [Host::V1] && file.folder() == server.folder()
        };
        append(best(config.files.iter().filter(beside))?, spec, None);
    }
    Ok(dropped)
}

/// Removes `entries`, and any list that this leaves empty.
pub(super) fn remove(config: &HostConfig, entries: &[&Entry]) {
    for entry in entries {
        entry.item.remove();
        // An empty list that hides another file's from V1 stays, or those plugins would come on.
        let hides = entry.item.list == List::Plugin && config.beneath(entry.file).is_some();
        if let (Ok(document), false) = (&entry.file.document, hides) {
            document.remove_if_empty(entry.item.list);
        }
    }
}

/// A line for each of `entries` that has options, so that the user can put them back.
pub(super) fn options_lost<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> Vec<String> {
    let line = |entry: &Entry| {
        let options =
            entry.item.options().filter(|options| options.as_object().is_none_or(|it| !it.is_empty()))?;
        Some(format!("The entry removed from {} had these options: {options}", entry.file.path.display()))
    };
    entries.filter_map(line).collect()
}

/// The file in `scope` that a new entry goes into.
pub(crate) fn server_file<'a>(config: &'a HostConfig, scope: Scope) -> Result<&'a ConfigFile> {
    let candidates = config.files.iter().filter(|file| file.scope == scope && file.role == Role::Server);
    let file = best(candidates.filter(|file| file.hosts == Host::BOTH && config.covers_its_scope(file)))?;
    if let (false, Some(legacy)) = (file.has_plugin_list(), config.beneath(file)) {
        bail!(
            "nothing was changed: a \"plugin\" list in {} would hide the one in {} from OpenCode V1. \
             Move that list there, then try again",
            file.path.display(),
            legacy.path.display()
        );
    }
    Ok(file)
}

/// The last file with a plugin list, since V1 may read no other; else the first that exists; else the first.
fn best<'a>(files: impl Iterator<Item = &'a ConfigFile>) -> Result<&'a ConfigFile> {
    let files: Vec<_> = files.collect();
    let listing = files.iter().rfind(|file| file.has_plugin_list());
    let chosen = listing.or(files.iter().find(|file| file.exists)).or(files.first());
    chosen.copied().context("this folder is OpenCode's global config folder; leave out --project")
}

fn append(file: &ConfigFile, spec: &str, options: Option<String>) {
    if let Ok(document) = &file.document {
        document.append(spec, options.as_deref());
    }
}
