//! `frugal headroom …`

use std::{
    io::{self, IsTerminal, Read, Write},
    time::SystemTime,
};

use clap::Subcommand;
use host_adapter::{Environment, Loaded, Result, grouped, printable};
use serde_json::json;

use super::{Settings, overview, settings, tools};
use crate::{
    Config, Headroom, Hints, MAX_INPUT_BYTES, Output, Reference, Store, files, folds, text::one_line,
};

/// Originals from the shell belong to no conversation. Each project stores them under a name that starts like this.
const SHELL_SESSION: &str = "(shell)";

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Shorten standard input with the built-in compressor, and store the original
    Compress {
        /// The tool that produced it, as a hint: bash, read, grep…
        #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
        tool: String,
        /// The command, path or pattern that the tool was given, as a hint
        #[arg(
            long,
            value_name = "TEXT",
            default_value = "",
            hide_default_value = true,
            allow_hyphen_values = true
        )]
        command: String,
    },
    /// Print an original, or part of it
    Retrieve {
        /// The hex digits after `hash=` in a marker
        hash: String,
        /// Only these lines: 12, 12-40, 12- or 1-5,518-520
        #[arg(long, value_name = "RANGE", visible_alias = "range", conflicts_with = "pattern")]
        lines: Option<String>,
        /// Only the lines that contain this text, in any letter case; A|B finds either
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        pattern: Option<String>,
    },
    /// Search this project's originals
    Search {
        /// Plain text; put `--` before one that starts with a dash
        #[arg(required = true)]
        query: Vec<String>,
        /// The most originals to list
        #[arg(long, default_value_t = tools::MOST_HITS)]
        limit: usize,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a session's figures, this project's saving and what the store holds, as /headroom-status does
    Status {
        /// The session, if not the latest
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// Print JSON, with every session
        #[arg(long)]
        json: bool,
    },
    /// Erase the originals and short forms of all projects. Resumed sessions restore theirs from their history
    Purge {
        /// Also erase the sessions' figures and folds
        #[arg(long)]
        all: bool,
    },
}

pub(super) fn run(
    command: Command,
    env: &Environment,
    settings: &Loaded<Settings>,
    out: &mut dyn Write,
) -> Result<()> {
    let config = settings.value.config(env);
    let mut core = Headroom::new(config.clone());
    match command {
        Command::Compress { tool, command } => {
            shorten(&mut core, &config, Hints { tool: &tool, command: &command }, out)?
        }
        Command::Retrieve { hash, lines, pattern } => {
            let selection = tools::selection(&lines.unwrap_or_default(), &pattern.unwrap_or_default())?;
            let reference: Reference = hash.parse()?;
            // The user may have piped it in from any folder.
            let mut referrers = reference.hash().into_iter().flat_map(|hash| core.referrers(hash));
            let session =
                referrers.find(|id| id.starts_with(SHELL_SESSION)).unwrap_or(shell_session(&config));
            let original = core.retrieve(&session, &reference, SystemTime::now()).or_else(|miss| {
                let proxy = settings::proxy(settings, env).ok().flatten();
                proxy.and_then(|proxy| proxy.retrieve(reference.as_str()).ok()?).map(Into::into).ok_or(miss)
            })?;
            core.warn_if_outdated(&session, &original)
                .iter()
                .try_for_each(|text| warn(text.trim_matches(['[', ']'])))?;
            match selection {
                Some(selection) => writeln!(out, "{}", core.excerpt(&original, &selection)?)?,
                None => out.write_all(original.as_bytes())?,
            }
        }
        Command::Search { query, limit, json } => {
            let hits = core.search(&query.join(" "), limit).map_err(|error| unusable(&config, error))?;
            match json {
                true => writeln!(out, "{:#}", json!(hits))?,
                false if hits.is_empty() => writeln!(
                    out,
                    "No match in the originals of {}. {}",
                    printable(&config.project),
                    Store::SEARCH_ADVICE
                )?,
                false => hits.iter().try_for_each(|hit| writeln!(out, "{}", printable(&hit.to_string())))?,
            }
        }
        Command::Status { session, json } => status(&mut core, session.as_deref(), json, out)?,
        Command::Purge { all } => purge(&config, all, out)?,
    }
    core.take_warnings().iter().try_for_each(|warning| warn(warning))?;
    Ok(())
}

fn shell_session(config: &Config) -> String {
    format!("{SHELL_SESSION} {}", config.project_key())
}

fn purge(config: &Config, all: bool, out: &mut dyn Write) -> Result<()> {
    let purged = Store::open(&config.store_dir, config.limits).and_then(|mut store| store.purge(all));
    writeln!(out, "Originals erased: {}.", grouped(purged.map_err(|error| unusable(config, error))?))?;
    let fold_files = folds::own_files(&config.folds_dir);
    if all {
        fold_files.iter().try_for_each(|path| files::remove(path))?;
    } else if !fold_files.is_empty() {
        writeln!(
            out,
            "The model's summaries of folded turns stay in {}; --all erases them.",
            config.folds_dir.display()
        )?;
    }
    if let Some(folder) = config.legacy_dir.as_ref().filter(|folder| folder.exists()) {
        writeln!(out, "The originals of acp-headroom-opencode stay in {}.", folder.display())?;
    }
    Ok(writeln!(
        out,
        "OpenCode's own history stays, and a session that goes on stores its results again. Delete the session to be rid of them."
    )?)
}

fn warn(text: &str) -> io::Result<()> {
    writeln!(io::stderr(), "warning: {}", printable(text))
}

fn unusable(config: &Config, error: crate::StoreError) -> String {
    format!("the store {} cannot be used: {error}", Store::path_in(&config.store_dir).display())
}

fn shorten(core: &mut Headroom, config: &Config, hints: Hints, out: &mut dyn Write) -> Result<()> {
    if io::stdin().is_terminal() {
        return Err("pipe the text in, as in: cargo test 2>&1 | frugal headroom compress".into());
    }
    let mut input = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut input)?;
    let text = String::from_utf8_lossy(&input);
    let (kind, frame) = (config.dialect.kind(hints.tool), config.dialect.frame(&text));
    let short = Output { text: &text, kind, subject: hints.command, frame: &frame }.compress()?;
    if !hints.is_retrieval()
        && let Some(short) = short
    {
        let label = one_line(&format!("{} {}", hints.tool, hints.command));
        let label = if label.is_empty() { "stdin" } else { &label };
        match core.keep(&shell_session(config), label, &text, SystemTime::now()) {
            Ok(()) => return Ok(writeln!(out, "{}", short.text.trim_end_matches('\n'))?),
            Err(error) => warn(&format!("not shortened, since the store cannot be used: {error}"))?,
        }
    }
    Ok(out.write_all(&input)?)
}

fn status(core: &mut Headroom, session: Option<&str>, json: bool, out: &mut dyn Write) -> Result<()> {
    let config = &core.config().clone();
    let (contents, mut sessions) = core.overview().map_err(|error| unusable(config, error))?;
    let total = overview::total_saving(&sessions);
    if let Some(wanted) = session {
        sessions.retain(|(id, _)| id == wanted);
        if sessions.is_empty() {
            return Err(format!("this project has no figures for a session \"{}\"", printable(wanted)).into());
        }
    }
    if !json {
        let text =
            overview::text(core, session, SystemTime::now()).map_err(|error| unusable(config, error))?;
        return Ok(writeln!(out, "{text}")?);
    }
    let sessions: Vec<_> =
        sessions.iter().map(|(id, status)| json!({ "id": id, "status": status })).collect();
    let report = json!({
        "path": Store::path_in(&config.store_dir).to_string_lossy(), "store": contents, "project": config.project,
        "netSaving": total, "sessions": sessions,
    });
    Ok(writeln!(out, "{report:#}")?)
}
