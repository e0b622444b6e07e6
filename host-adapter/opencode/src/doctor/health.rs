//! The state of a bundle in one folder, found without starting it.

use std::path::PathBuf;

use host_adapter::settings::{self, Effective};
use host_adapter::{Check, Environment};
use serde::Serialize;

use super::registration;
use crate::config::{Host, HostConfig, Role};
use crate::{Bundle, notifier};

#[derive(Debug, Default, Serialize)]
pub(crate) struct Health {
    pub registrations: Vec<Listing>,
    pub plugins: Vec<PluginState>,
    /// The program of `notifyCommand`. Its arguments may hold a secret.
    #[serde(rename = "notifyProgram")]
    pub notify_program: Option<String>,
    /// Worth knowing, but needing no action.
    pub notes: Vec<String>,
    pub problems: Vec<Problem>,
}

/// One entry in one of OpenCode's files.
#[derive(Debug, Serialize)]
pub(crate) struct Listing {
    pub file: PathBuf,
    pub spec: String,
    /// "server" or "panels".
    pub half: &'static str,
    /// The versions that load it.
    pub hosts: Vec<Host>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PluginState {
    pub name: &'static str,
    pub summary: &'static str,
    pub on: bool,
    pub state: Option<String>,
    pub settings: Vec<Effective>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Problem {
    pub plugin: Option<&'static str>,
    pub subject: String,
    pub finding: String,
    pub fix: String,
}

impl Health {
    /// Only what affects `hosts` counts as a problem.
    pub fn examine(bundle: &Bundle, env: &Environment, hosts: &[Host]) -> Self {
        let config = HostConfig::scan(env);
        let options = config.options_of(bundle);
        let mut health = Self { notify_program: options.notify_command.first().cloned(), ..Self::default() };
        for entry in config.entries_of(bundle) {
            let half = if entry.file.role == Role::Server { "server" } else { "panels" };
            let (file, spec) = (entry.file.path.clone(), entry.item.spec);
            health.registrations.push(Listing { file, spec, half, hosts: entry.hosts });
        }
        let checks = registration::check(&config, bundle, env, hosts).into_iter();
        let checks = checks.chain(options.notify_command.first().and_then(|program| missing(program, env)));
        health.notes = health.sort(None, checks.chain(options.problems.iter().map(from_settings)));

        for plugin in &bundle.plugins {
            let (name, summary) = (plugin.name, plugin.summary);
            let mut state = PluginState {
                name,
                summary,
                on: false,
                state: None,
                settings: Vec::new(),
                notes: Vec::new(),
            };
            if let Some(layer) = options.of(plugin) {
                let inspection = (plugin.inspect)(env, layer);
                let checks = inspection.problems.iter().map(from_settings).chain(inspection.checks);
                state.notes = health.sort(Some(name), checks.chain(registration::rivals(&config, plugin)));
                state.on = inspection.settings.iter().all(|it| it.key != "enabled" || it.value != false);
                (state.settings, state.state) = (inspection.settings, inspection.state);
            }
            health.plugins.push(state);
        }
        health
    }

    /// Files the problems among `checks`, and gives back the rest as notes.
    fn sort(&mut self, plugin: Option<&'static str>, checks: impl Iterator<Item = Check>) -> Vec<String> {
        let mut notes = Vec::new();
        for Check { subject, finding, fix } in checks {
            match fix {
                Some(fix) => self.problems.push(Problem { plugin, subject, finding, fix }),
                None => notes.push(format!("{subject}: {finding}")),
            }
        }
        notes
    }
}

fn missing(notify_program: &str, env: &Environment) -> Option<Check> {
    which::which_in(notifier::program_path(notify_program, env), env.variable("PATH"), &env.project).err()?;
    let finding = format!("{notify_program:?} is not a program that can be run here");
    Some(Check::problem("notifyCommand", finding, "install it, or give its full path"))
}

fn from_settings(problem: &settings::Problem) -> Check {
    let fix = match &problem.key {
        Some(key) => format!("correct or remove {key:?} in {}", problem.source),
        None => format!("correct {}", problem.source),
    };
    Check::problem("settings", problem.to_string(), fix)
}

impl Problem {
    pub fn lines(&self, prefix: &str) -> [String; 2] {
        let plugin = self.plugin.map(|name| format!("{name}: ")).unwrap_or_default();
        [format!("{prefix}{plugin}{}: {}", self.subject, self.finding), format!("    Fix: {}", self.fix)]
    }
}

impl PluginState {
    /// Whether it is on and what it does, and then its mode if it has one.
    pub fn headline(&self) -> Vec<String> {
        if !self.on {
            return vec![format!("{} is off", self.name)];
        }
        let mode = self.state.iter().map(|state| format!("  {state}"));
        [format!("{} is on: it {}", self.name, self.summary)].into_iter().chain(mode).collect()
    }
}
