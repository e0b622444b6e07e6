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
use host_adapter::settings::Effective;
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
pub(crate) fn run(bundle: &Bundle, env: &Environment, json: bool, out: &mut dyn Write) -> Result<ExitCode> {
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
        crate::output::print(&report.lines(), out)?;
    }
    Ok(if report.health.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Report {
    fn lines(&self) -> Vec<String> {
        let Self { paths, health, .. } = self;
        let opencode = match &self.opencode {
            Some(OpenCode { path, version }) => {
                format!("{} ({})", version.as_deref().unwrap_or("unknown version"), path.display())
            }
            None => "not found on PATH, so both V1 and V2 are checked for".into(),
        };
        let mut lines = vec![
            format!("{} {}", self.package, self.version),
            format!("OpenCode  {opencode}"),
            format!("Project   {}", paths.project.display()),
            format!("Data      {}", paths.data.display()),
            format!("Log (V1)  {}", paths.log_v1.display()),
            format!("Log (V2)  {}", paths.log_v2.display()),
            String::new(),
            if health.registrations.is_empty() { "Not registered" } else { "Registered in" }.into(),
        ];
        for listing in &health.registrations {
            let hosts: Vec<_> = listing.hosts.iter().map(|host| format!("{host:?}")).collect();
            let hosts = if hosts.is_empty() { "ignored".into() } else { hosts.join(" and ") };
            lines.push(format!("  {} ({}, {hosts}): {}", listing.file.display(), listing.half, listing.spec));
        }
        lines.extend(health.notes.iter().map(|note| format!("  {note}")));

        for plugin in &health.plugins {
            lines.extend([String::new(), plugin.to_string()]);
            lines.extend(plugin.settings.iter().map(|Effective { key, value, source }| match value {
                Value::Null => format!("  {key} is unset  ({source})"),
                _ => format!("  {key} = {value}  ({source})"),
            }));
            lines.extend(plugin.notes.iter().map(|note| format!("  {note}")));
        }
        let heading =
            if self.failures.is_empty() { "No recent failures" } else { "Recent failures, in any project" };
        lines.extend([String::new(), heading.into()]);
        lines.extend(self.failures.iter().map(|failure| format!("  {failure}")));
        lines.extend([
            String::new(),
            if health.problems.is_empty() { "No problems" } else { "Problems" }.into(),
        ]);
        lines.extend(health.problems.iter().flat_map(|problem| problem.lines("  ")));
        lines
    }
}
