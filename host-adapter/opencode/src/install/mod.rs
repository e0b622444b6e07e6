//! `install` and `uninstall`.

mod register;
mod source;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use host_adapter::{Environment, Registration};

use crate::Bundle;
use crate::config::{ConfigFile, Entry, Host, HostConfig, Scope, cache};
use crate::doctor::Health;
use crate::output::print;
use crate::package::npm;
pub(crate) use register::server_file;
use source::Source;

/// Puts the package where OpenCode finds it and registers it, for all projects or for this one.
pub(crate) fn run(bundle: &Bundle, env: &Environment, project: bool, out: &mut dyn Write) -> Result<()> {
    let scope = if project { Scope::Project } else { Scope::Global };
    let source = Source::of(bundle, env);
    let config = HostConfig::scan(env);
    let refusal = |file: &ConfigFile, cause: &str| {
        format!(
            "nothing was changed, because of {}: {cause}. Correct that and try again, or run `{} package FOLDER` \
             and add its line by hand",
            file.path.display(),
            npm::command(bundle)
        )
    };
    for file in config.files.iter().filter(|file| file.scope == scope) {
        if let Err(cause) = &file.document {
            bail!(refusal(file, cause));
        }
    }
    let is_later = |entry: &Entry| entry.file.scope == scope && entry.target.is_later_than(bundle.version);
    if let Some(entry) = config.entries_of(bundle).into_iter().find(is_later) {
        bail!(
            "nothing was changed: {entry} is later than this program, which is {} and may not read its data. To go back \
             all the same, uninstall first",
            bundle.version
        );
    }
    let dropped = register::register(&config, bundle, scope, &source.spec(bundle))?;
    for file in &config.files {
        if let Err(error) = file.check_writable() {
            bail!(refusal(file, &error.to_string()));
        }
    }

    // Nothing is printed until all is written, so that a closed pipe cannot stop the work halfway.
    let mut lines = vec![source.provide(bundle)?];
    for file in &config.files {
        if file.save().with_context(|| format!("cannot write {}", file.path.display()))? {
            lines.push(format!("Registered in {}", file.path.display()));
        }
    }
    lines.extend(dropped);

    let health = Health::examine(bundle, env, Host::BOTH);
    lines.extend(health.plugins.iter().flat_map(|plugin| plugin.headline()).map(|line| format!("  {line}")));
    lines.extend(health.problems.iter().flat_map(|problem| problem.lines("Warning: ")));
    let program = source.command(bundle);
    lines.push(format!("Restart OpenCode to load it. To check on it, run: {program} doctor"));
    Ok(print(&lines, out)?)
}

/// Removes the bundle's entries from every file that applies here, or from this project's alone.
pub(crate) fn uninstall(
    bundle: &Bundle,
    env: &Environment,
    project: bool,
    purge: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let config = HostConfig::scan(env);
    let is_chosen = |file: &ConfigFile| !project || file.scope == Scope::Project;
    let entries = config.entries_of(bundle);
    let entries: Vec<_> = entries.iter().filter(|entry| is_chosen(entry.file)).collect();
    let lost = register::options_lost(entries.iter().copied());
    let data = own_data(bundle, env, &config);
    register::remove(&config, &entries);

    let (mut lines, mut failures) = (Vec::new(), Vec::new());
    for file in config.files.iter().filter(|file| is_chosen(file)) {
        let saved = file
            .document
            .as_ref()
            .map_err(String::clone)
            .and_then(|_| file.save().map_err(|it| it.to_string()));
        match saved {
            Ok(true) => lines.push(format!("Removed {} from {}", bundle.package_name(), file.path.display())),
            Ok(false) => {}
            Err(cause) => failures.push(format!("{} was left untouched: {cause}", file.path.display())),
        }
    }
    if entries.is_empty() && failures.is_empty() {
        lines.push(format!("{} is not registered here", bundle.package_name()));
    }
    lines.extend(lost);

    if purge && failures.is_empty() {
        for path in data {
            match delete(&path) {
                Ok(()) => lines.push(format!("Deleted {}", path.display())),
                Err(error) => failures.push(format!("cannot delete {}: {error}", path.display())),
            }
        }
        // These go only if they are empty.
        for folder in bundle.log_path(env).ancestors().skip(1).take_while(|it| it.starts_with(env.data_dir()))
        {
            fs::remove_dir(folder).ok();
        }
        let others = env.data_dir().read_dir().into_iter().flatten().flatten().map(|child| child.path());
        lines.extend(list("This remains:", others));
    } else {
        let heading = format!("This remains, and `{} uninstall --purge` deletes it:", npm::command(bundle));
        lines.extend(list(&heading, data.into_iter()));
    }
    print(&lines, out)?;
    if !failures.is_empty() {
        bail!("{}. Correct that and try again", failures.join("; "));
    }
    Ok(())
}

/// What `bundle` has on disk. Other bundles share the data folder, so that is never taken whole.
fn own_data(bundle: &Bundle, env: &Environment, config: &HostConfig) -> Vec<PathBuf> {
    let (log, options) = (bundle.log_path(env), config.options_of(bundle));
    let of_plugin = |plugin: &Registration| {
        let elsewhere = (plugin.files_elsewhere)(env, &options.of(plugin).cloned().unwrap_or_default());
        [env.data_dir().join(plugin.name)].into_iter().chain(elsewhere)
    };
    let shared =
        [log.with_extension("log.old"), log, bundle.installed_folder(env), env.switches_dir(bundle.name)];
    let fetched = cache::all_fetched(env, &bundle.package_name());
    bundle
        .plugins
        .iter()
        .flat_map(of_plugin)
        .chain(shared)
        .chain(fetched)
        .filter(|path| path.exists())
        .collect()
}

fn delete(path: &Path) -> std::io::Result<()> {
    // Windows cannot delete a running program, so this one first moves out of the way.
    #[cfg(windows)]
    if std::env::current_exe()?.canonicalize()?.starts_with(path.canonicalize()?) {
        self_replace::self_delete_outside_path(path)?;
    }
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

fn list(heading: &str, paths: impl Iterator<Item = PathBuf>) -> Vec<String> {
    let mut lines: Vec<_> = paths.map(|path| format!("  {}", path.display())).collect();
    lines.sort();
    if !lines.is_empty() {
        lines.insert(0, heading.into());
    }
    lines
}
