//! `config get`, `set` and `unset`: the bundle's options in `opencode.json`.

mod key;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, Subcommand};
use host_adapter::Environment;
use host_adapter::settings::{self, Effective, Options, Source};
use serde_json::{Value, json};

use crate::config::{Entry, HostConfig, Scope, Target, effective};
use crate::install::server_file;
use crate::package::npm;
use crate::{Bundle, output};
use key::Key;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// Change this project's options, and not those of all projects
    #[arg(long, global = true)]
    project: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Print an option as it applies in this folder
    Get {
        /// Such as headroom.currentTurn. A plugin's name prints all its options
        key: String,
    },
    /// Set an option, and keep the file's comments
    Set {
        /// Such as headroom.currentTurn. A plugin's name takes true or false
        key: String,
        /// Text, a number, true or false, or a list as JSON or with commas
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Remove an option, so that its default applies
    Unset {
        /// Such as headroom.currentTurn
        key: String,
    },
}

pub(crate) fn run(
    bundle: &Bundle,
    env: &Environment,
    arguments: Arguments,
    out: &mut dyn Write,
) -> Result<()> {
    let scope = if arguments.project { Scope::Project } else { Scope::Global };
    let mut config = HostConfig::scan(env);
    for file in &config.files {
        if let (Err(cause), true) =
            (&file.document, file.scope == scope || matches!(arguments.action, Action::Get { .. }))
        {
            bail!("{} cannot be read: {cause}", file.path.display());
        }
    }
    let lines = match &arguments.action {
        Action::Get { key } => get(&Key::parse(bundle, key)?, &config.options_of(bundle), env),
        Action::Set { key, value } => {
            let key = Key::parse(bundle, key)?;
            let value = read_value(bundle, &key, value, env)?;
            let mut lines = provide_entry(&mut config, bundle, scope)?;
            let is_copy = !lines.is_empty();
            lines.push(set(&entry_in(&config, bundle, scope)?, is_copy, &key, &value)?);
            save(&mut config, bundle, env, scope, &key, lines)?
        }
        Action::Unset { key: typed } => {
            // A misspelt key can be removed too.
            let unknown = || Key { path: typed.split('.').collect(), plugin: None, schema: Value::Null };
            let (key, problem) =
                Key::parse(bundle, typed).map_or_else(|it| (unknown(), Some(it)), |key| (key, None));
            match (unset(&entry_in(&config, bundle, scope)?, bundle, &key), problem) {
                (Some(lines), _) => save(&mut config, bundle, env, scope, &key, lines)?,
                (None, Some(problem)) => return Err(problem),
                (None, None) => {
                    let place = entry_in(&config, bundle, scope)?.file.path.display().to_string();
                    [format!("{key} is not set in {place}")]
                        .into_iter()
                        .chain(overridden(&config, bundle, env, scope, &key))
                        .collect()
                }
            }
        }
    };
    Ok(output::print(&lines, out)?)
}

fn get(key: &Key, options: &Options, env: &Environment) -> Vec<String> {
    let Some(plugin) = key.plugin else { return vec![json!(options.notify_command).to_string()] };
    if key.is_switch() && options.of(plugin).is_none() {
        return vec!["false".into()];
    }
    let line = |Effective { key, value, .. }: &Effective| match value {
        Value::Null => format!("{}.{key} is unset", plugin.name),
        _ => format!("{}.{key} = {value}", plugin.name),
    };
    let mut lines: Vec<_> = match &settings_under(key, options, env)[..] {
        [Effective { value: Value::Null, .. }] if !key.is_switch() => vec!["unset".into()],
        [Effective { value: Value::String(text), .. }] if !key.is_switch() => vec![text.clone()],
        [only] if !key.is_switch() => vec![only.value.to_string()],
        all => all.iter().map(line).collect(),
    };
    if options.of(plugin).is_none() {
        lines.push(format!("That is the default. {} is off.", plugin.name));
    }
    lines
}

/// The settings that `key` names or holds, as they apply.
fn settings_under(key: &Key, options: &Options, env: &Environment) -> Vec<Effective> {
    let Some(plugin) = key.plugin else { return Vec::new() };
    let mut all = (plugin.settings)(env, &options.of(plugin).cloned().unwrap_or_default()).settings;
    all.retain(|setting| setting.key.split('.').collect::<Vec<_>>().starts_with(&key.path[1..]));
    all
}

/// Refuses whatever the plugin would ignore.
fn read_value(bundle: &Bundle, key: &Key, typed: &str, env: &Environment) -> Result<Value> {
    let refusal = |cause: &str| anyhow!("{key} was not set: {cause}");
    // OpenCode fills this in when it starts.
    if typed.starts_with("{env:") && typed.ends_with('}') && !key.is_switch() {
        return Ok(typed.into());
    }
    if key.plugin.is_none() && typed.contains([' ', ',']) && !typed.trim_start().starts_with('[') {
        return Err(refusal(
            r#"give the program and its arguments as a list, such as '["notify-send", "Frugal"]'"#,
        ));
    }
    let schema = if key.is_switch() { &json!({ "type": "boolean" }) } else { &key.schema };
    let value = settings::read_value(typed, schema).map_err(|cause| refusal(&cause))?;
    let alone = key.path.iter().rfold(value.clone(), |inner, name| json!({ *name: inner }));
    let options = Options::new(&bundle.plugins, &alone, "");
    let of_plugin = key.plugin.and_then(|plugin| Some((plugin.settings)(env, options.of(plugin)?).problems));
    let mut problems = options.problems.iter().chain(of_plugin.iter().flatten());
    match problems.find(|problem| matches!(problem.source, Source::Options(_))) {
        Some(problem) => Err(refusal(&problem.message)),
        None => Ok(value),
    }
}

fn entry_in<'a>(config: &'a HostConfig, bundle: &Bundle, scope: Scope) -> Result<Entry<'a>> {
    let mut entries = config.entries_of(bundle);
    entries.retain(|entry| entry.file.scope == scope);
    let (files, flag) =
        if scope == Scope::Project { ("this project's", " --project") } else { ("the global", "") };
    effective(&entries).cloned().with_context(|| {
        let install = format!("`{} install{flag}`", npm::command(bundle));
        let other_way = if scope == Scope::Project { "leave out" } else { "add" };
        format!(
            "none of {files} files lists {}. Run {install}, or {other_way} --project",
            bundle.package_name()
        )
    })
}

/// A project's entry replaces the global options whole, so a new one starts with a copy of them.
fn provide_entry(config: &mut HostConfig, bundle: &Bundle, scope: Scope) -> Result<Vec<String>> {
    let entries = config.entries_of(bundle);
    let is_inherited = |entry: &&Entry| {
        let is_portable = Target::parse(&entry.item.spec, Path::new("")).is_same(&entry.target);
        scope == Scope::Project && entry.file.scope != Scope::Project && is_portable
    };
    let Some(inherited) = effective(&entries).filter(is_inherited) else { return Ok(Vec::new()) };
    let file = server_file(config, scope)?;
    if let Ok(document) = &file.document {
        document.append(&inherited.item.spec, inherited.item.options_text().as_deref());
    }
    let line = format!(
        "This project now has options of its own, which start as a copy of those in {}. Check them, and the entry's path, before you commit the file.",
        inherited.file.path.display()
    );
    config.parse_again();
    Ok(vec![line])
}

/// With `is_copy`, the entry's options also stand in another file.
fn set(entry: &Entry, is_copy: bool, key: &Key, value: &Value) -> Result<String> {
    let file = entry.file.path.display();
    let section = key.plugin.and_then(|plugin| entry.item.options()?.get(plugin.name).cloned());
    match section {
        Some(Value::Bool(false)) if !key.is_switch() => {
            bail!("{key} was not set, since {0} is off in {file}. Set {0} to true first", key.path[0]);
        }
        Some(Value::Object(_)) if key.is_switch() && value == true => {
            return Ok(format!("{key} is already on"));
        }
        Some(Value::Object(options)) if key.is_switch() && !options.is_empty() && !is_copy => {
            bail!(
                "{key} was not set, since that would replace its options in {file}. `config unset {key}` removes them"
            );
        }
        _ => {}
    }
    entry.item.set_option(&key.path, value);
    Ok(format!("Set {key} = {value} in {file}"))
}

fn unset(entry: &Entry, bundle: &Bundle, key: &Key) -> Option<Vec<String>> {
    // A bundle of one plugin also takes its options at the top level.
    let at_top = (bundle.plugins.len() == 1 && key.plugin.is_some()).then(|| &key.path[1..]);
    let options = entry.item.options()?;
    let mut lines = Vec::new();
    for path in [&key.path[..]].into_iter().chain(at_top) {
        if let Some(old) = path.iter().try_fold(&options, |value, name| value.get(name))
            && entry.item.unset_option(path)
        {
            lines.push(format!("Removed {key} = {old} from {}", entry.file.path.display()));
        }
    }
    (!lines.is_empty()).then_some(lines)
}

fn save(
    config: &mut HostConfig,
    bundle: &Bundle,
    env: &Environment,
    scope: Scope,
    key: &Key,
    mut lines: Vec<String>,
) -> Result<Vec<String>> {
    config.parse_again();
    let mut has_changed = false;
    for file in &config.files {
        has_changed |= file.save().with_context(|| format!("cannot write {}", file.path.display()))?;
    }
    lines.extend(overridden(config, bundle, env, scope, key));
    if has_changed {
        lines.push("Restart OpenCode to be sure that it applies.".into());
    }
    Ok(lines)
}

/// A line if something other than the edited entry decides `key` in this folder.
fn overridden(
    config: &HostConfig,
    bundle: &Bundle,
    env: &Environment,
    scope: Scope,
    key: &Key,
) -> Option<String> {
    let entries = config.entries_of(bundle);
    let inherits_it = |entry: &Entry| {
        let options = entry.item.options().unwrap_or_default();
        scope == Scope::Global
            && key.is_safeguard()
            && key.value_in(&options).is_none()
            && options[key.path[0]] != false
    };
    if let Some(entry) = effective(&entries).filter(|entry| entry.file.scope != scope && !inherits_it(entry))
    {
        return Some(format!("In this folder, the options in {} apply instead.", entry.file.path.display()));
    }
    let settings = settings_under(key, &config.options_of(bundle), env);
    let is_from_elsewhere =
        |setting: &&Effective| matches!(setting.source, Source::File(_) | Source::Variable(_));
    let setting = settings.iter().find(|setting| setting.key == key.setting()).filter(is_from_elsewhere)?;
    Some(format!("Here it is {}, which {} sets.", setting.value, setting.source))
}
