//! The `report` command.

mod progress;

use std::fs;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::RangedU64ValueParser;
use host_adapter::settings::{Options, Problem};
use host_adapter::{Environment, Millis, printable};
use host_adapter_report::{Depth, Filter, Report, Request, Scheme, parse_since, survey};
use serde_json::Value;

use self::progress::Progress;
use crate::config::HostConfig;
use crate::recording::{Recordings, fixed_prompt_of_v1, is_named_like_input};
use crate::{Bundle, database};

const DEFAULT_ROWS: usize = 10;
/// Enough of a file to tell whether it is a page.
const OPENING_BYTES: u64 = 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files that OpenCode exported (also gzipped), folders of them, a database, or - for standard input
    #[arg(value_name = "EXPORT")]
    exports: Vec<PathBuf>,
    /// Only requests from this day (2026-10-01), time (2026-10-01T14:30) or age (7d, 12h) on
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Millis>,
    /// Only the projects in this folder, or with a folder of this name; may be repeated
    #[arg(long, value_name = "FOLDER")]
    project: Vec<String>,
    /// Only this session and its subagents; may be repeated
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
    /// Show only what was spent, which is much quicker
    #[arg(long, conflicts_with_all = ["prices", "options"])]
    spent: bool,
    /// Play every session with a fixed model, prices and cache and V1's fixed prompt, in place of its own
    #[arg(long, value_name = "SCHEME")]
    prices: Option<Scheme>,
    /// Play these options in place of yours, written as in opencode.json
    #[arg(long, value_name = "JSON", value_parser = parse_options)]
    options: Option<Value>,
    /// How many days, projects, models and sessions to list
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROWS, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// Also write the report as one self-contained page, with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

fn parse_options(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map(Value::Object).map_err(|error| format!("expected a JSON object: {error}"))
}

pub fn run(bundle: &Bundle, env: &Environment, arguments: Arguments, out: &mut dyn Write) -> Result<()> {
    if let Some(page) = &arguments.html {
        check_page(page, &arguments.exports)?;
    }
    let report = make(bundle, env, &arguments)?;
    if report.is_empty() {
        let skipped =
            report.skipped.iter().map(|it| format!("\n  {}: {}", printable(&it.name), printable(&it.reason)));
        let skipped: String = skipped.collect();
        ensure!(skipped.is_empty(), "there is no session to report on:{skipped}");
    }
    if let Some(page) = &arguments.html {
        fs::write(page, report.to_html()).with_context(|| format!("cannot write {}", page.display()))?;
        writeln!(io::stderr(), "Wrote {}", page.display()).ok();
    }
    if arguments.json {
        writeln!(out, "{:#}", report.to_json())?;
    } else {
        out.write_all(report.to_text().as_bytes())?;
    }
    Ok(())
}

/// Before the work, so that a slip costs no time, and `--html *.json` no export.
fn check_page(page: &Path, inputs: &[PathBuf]) -> Result<()> {
    ensure!(
        !is_named_like_input(page),
        "--html needs the name of the page to write, and {} looks like an export",
        page.display()
    );
    ensure!(!page.is_dir(), "cannot write {}: it is a folder", page.display());
    let folder = page.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(folder.is_none_or(Path::is_dir), "cannot write {}: its folder does not exist", page.display());
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    ensure!(
        inputs.iter().all(|input| real(input) != real(page)),
        "cannot write {}: it is also an input",
        page.display()
    );
    ensure!(
        !page.is_file()
            || is_empty_or_html(page).with_context(|| format!("cannot check {}", page.display()))?,
        "cannot write {}: it exists and is not an HTML page",
        page.display()
    );
    Ok(())
}

fn is_empty_or_html(file: &Path) -> io::Result<bool> {
    let mut bytes = Vec::new();
    fs::File::open(file)?.take(OPENING_BYTES).read_to_end(&mut bytes)?;
    let opening =
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim_start().to_ascii_lowercase();
    Ok(bytes.is_empty() || opening.starts_with("<!doctype html") || opening.starts_with("<html"))
}

fn make(bundle: &Bundle, env: &Environment, arguments: &Arguments) -> Result<Report> {
    let config = HostConfig::scan(env);
    let in_use = config.options_of(bundle);
    let trial =
        arguments.options.as_ref().map(|options| checked_options(bundle, env, options)).transpose()?;
    let request = Request {
        name: bundle.name,
        plugins: &bundle.plugins,
        options: trial.as_ref().unwrap_or(&in_use),
        replaced_options: trial.is_some().then_some(&in_use),
        is_installed: !config.entries_of(bundle).is_empty(),
        env,
        filter: Filter {
            since: arguments.since,
            projects: arguments.project.iter().map(|name| project(env, name)).collect(),
            sessions: arguments.session.clone(),
        },
        depth: if arguments.spent { Depth::Usage } else { Depth::Content },
        scheme: arguments.prices.map(|scheme| (scheme, fixed_prompt_of_v1(scheme))),
        rows: arguments.top,
    };

    let files = if arguments.exports.is_empty() { own_databases(env)? } else { arguments.exports.clone() };
    let mut progress = Progress::new(io::stderr(), io::stderr().is_terminal(), Instant::now());
    let mut recordings = Recordings::default();
    for (done, file) in (1..).zip(&files) {
        recordings.add(file);
        progress.show("files", done, files.len(), Instant::now());
    }
    let mut report = survey(&recordings, &request, &mut |done, total| {
        progress.show("sessions", done, total, Instant::now())
    });
    progress.clear();
    report.skipped.splice(..0, recordings.skipped);
    Ok(report)
}

/// A plugin would ignore a wrong option, and the report would then price the defaults under another name.
fn checked_options(bundle: &Bundle, env: &Environment, options: &Value) -> Result<Options> {
    let options = Options::new(&bundle.plugins, options, "--options");
    let layers = bundle.plugins.iter().filter_map(|plugin| Some((plugin, options.of(plugin)?)));
    let problems = layers.flat_map(|(plugin, layer)| {
        let problems = (plugin.settings)(env, layer).problems.into_iter();
        problems.filter(|problem| problem.source == layer.source)
    });
    let problems: Vec<Problem> = options.problems.iter().cloned().chain(problems).collect();
    match problems.first() {
        Some(Problem { key, message, .. }) => {
            bail!("--options has a wrong {:?}: {}", key.as_deref().unwrap_or_default(), printable(message))
        }
        None => Ok(options),
    }
}

fn own_databases(env: &Environment) -> Result<Vec<PathBuf>> {
    let files = database::files(env);
    ensure!(
        !files.is_empty(),
        "there is no OpenCode database in {}; name one, or files that OpenCode exported",
        database::folder(env).display()
    );
    Ok(files)
}

/// A path from here, such as `.`, stands for the repository that it is in. Any other name stays as it is.
fn project(env: &Environment, name: &str) -> String {
    let is_from_here =
        matches!(Path::new(name).components().next(), Some(Component::CurDir | Component::ParentDir));
    let folder = match env.directory.join(name).canonicalize() {
        Ok(folder) if is_from_here => folder,
        _ => return name.into(),
    };
    let root = folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
    root.to_string_lossy().into()
}
