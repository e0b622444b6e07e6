//! `doctor`: what is installed, which settings apply, and what is wrong.

mod copies;
mod failures;
mod health;
mod opencode;
mod registration;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;
use host_adapter::Environment;
use host_adapter::settings::{Effective, Source};
use serde::Serialize;
use serde_json::Value;

use crate::Bundle;
use crate::config::Host;
use failures::Failure;
pub(crate) use health::Health;
use opencode::OpenCode;

#[derive(Serialize)]
struct Report {
    package: String,
    version: &'static str,
    opencode: Option<OpenCode>,
    paths: Paths,
    #[serde(flatten)]
    health: Health,
    /// They are past, so they do not count as problems.
    failures: Vec<Failure>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Paths {
    project: PathBuf,
    data: PathBuf,
    log_v1: PathBuf,
    log_v2: PathBuf,
}

/// Prints the report. The status is a failure if there is any problem.
pub(crate) fn run(
    bundle: &Bundle,
    env: &Environment,
    all: bool,
    json: bool,
    out: &mut dyn Write,
) -> Result<ExitCode> {
    let opencode = OpenCode::find(env);
    let health = Health::examine(bundle, env, opencode.as_ref().map_or(Host::BOTH, OpenCode::hosts));
    let paths = Paths {
        project: env.project.clone(),
        data: env.data_dir(),
        log_v1: env.data_home().join("opencode/log/opencode.log"),
        log_v2: bundle.log_path(env),
    };
    let failures = failures::recent(&bundle.log_path(env), SystemTime::now());
    let (package, version) = (bundle.package_name(), bundle.version);
    let report = Report { package, version, opencode, paths, health, failures };
    if json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        crate::output::print(&report.lines(all), out)?;
    }
    Ok(if report.health.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Report {
    fn lines(&self, all: bool) -> Vec<String> {
        let opencode = match &self.opencode {
            Some(OpenCode { path, version }) => {
                format!("{} ({})", version.as_deref().unwrap_or("unknown version"), path.display())
            }
            None => "not found on PATH, so both V1 and V2 are checked for".into(),
        };
        let mut sections =
            vec![vec![format!("{} {}", self.package, self.version), format!("OpenCode  {opencode}")]];
        if all {
            sections[0].extend(self.paths.lines());
            sections.push(self.registrations());
        }
        sections.push(self.settings(all));
        if !self.failures.is_empty() {
            let failures = self.failures.iter().map(|failure| format!("  {failure}"));
            sections.push(["Recent failures, in any project".into()].into_iter().chain(failures).collect());
        } else if all {
            sections.push(vec!["No recent failures".into()]);
        }
        let problems = self.health.problems.iter().flat_map(|problem| problem.lines("  "));
        let heading = if self.health.problems.is_empty() { "No problems" } else { "Problems" };
        sections.push([heading.into()].into_iter().chain(problems).collect());
        if !all {
            sections.push(vec!["--all also shows the paths, the files and every setting.".into()]);
        }
        sections.join(&String::new())
    }

    fn registrations(&self) -> Vec<String> {
        let Health { registrations, notes, .. } = &self.health;
        let mut lines =
            vec![if registrations.is_empty() { "Not registered" } else { "Registered in" }.into()];
        for listing in registrations {
            let hosts: Vec<_> = listing.hosts.iter().map(|host| format!("{host:?}")).collect();
            let hosts = if hosts.is_empty() { "ignored".into() } else { hosts.join(" and ") };
            lines.push(format!("  {} ({}, {hosts}): {}", listing.file.display(), listing.half, listing.spec));
        }
        lines.extend(notes.iter().map(|note| format!("  {note}")));
        lines
    }

    /// Each plugin, with the settings that someone has set, or with `all` that it has.
    fn settings(&self, all: bool) -> Vec<String> {
        let mut lines = Vec::new();
        for plugin in &self.health.plugins {
            lines.extend(plugin.headline());
            let shown = plugin.settings.iter().filter(|setting| all || setting.source != Source::Default);
            lines.extend(shown.map(|Effective { key, value, source }| match value {
                Value::Null => format!("  {key} is unset  ({source})"),
                _ => format!("  {key} = {value}  ({source})"),
            }));
            if all {
                lines.extend(plugin.notes.iter().map(|note| format!("  {note}")));
            }
        }
        lines
            .extend(self.health.notify_program.iter().map(|program| format!("notifyCommand runs {program}")));
        lines
    }
}

impl Paths {
    fn lines(&self) -> [String; 4] {
        [
            format!("Project   {}", self.project.display()),
            format!("Data      {}", self.data.display()),
            format!("Log (V1)  {}", self.log_v1.display()),
            format!("Log (V2)  {}", self.log_v2.display()),
        ]
    }
}
