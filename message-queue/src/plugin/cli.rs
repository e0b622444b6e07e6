//! `frugal queue log`.

use std::io::Write;

use clap::Subcommand;
use host_adapter::{Environment, Result, printable};
use serde::Serialize;
use serde_json::json;

use super::folders::Folders;
use super::receipt::{self, Owner, ReceiptFile, Task};
use crate::Store;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show each queued task as done, failed or not run, with its time, its cost and the timer's answers
    Log {
        /// Print the tasks as JSON
        #[arg(long)]
        json: bool,
        /// Show all projects, and not only the current one
        #[arg(long)]
        all: bool,
        /// Show this session alone, in whichever project it is
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
}

#[derive(Serialize)]
struct Line<'a> {
    session: &'a str,
    project: &'a std::path::Path,
    #[serde(flatten)]
    task: &'a Task,
}

pub(super) fn run(
    Command::Log { json, all, session }: Command,
    env: &Environment,
    out: &mut dyn Write,
) -> Result<()> {
    let is_wanted = |owner: &Owner| match &session {
        Some(session) => owner.session == *session,
        None => all || same_file::is_same_file(&owner.project, &env.project).unwrap_or(false),
    };
    let receipts = read(&Folders::of(env), is_wanted)?;
    if json {
        let lines = receipts.iter().flat_map(|(Owner { session, project, .. }, tasks)| {
            tasks.iter().map(move |task| Line { session, project, task })
        });
        return Ok(writeln!(out, "{:#}", json!({ "tasks": lines.collect::<Vec<_>>() }))?);
    }
    if receipts.is_empty() {
        let place = if all || session.is_some() { "" } else { " in this project. --all shows the others" };
        writeln!(out, "Nothing has been queued{place}.")?;
    }
    for (index, (Owner { session, project, .. }, tasks)) in receipts.iter().enumerate() {
        let heading = printable(&format!("{session} in {}", project.display()));
        writeln!(out, "{}{heading}\n{}", if index > 0 { "\n" } else { "" }, receipt::to_text(tasks))?;
    }
    Ok(())
}

/// The latest last.
fn read(folders: &Folders, is_wanted: impl Fn(&Owner) -> bool) -> Result<Vec<(Owner, Vec<Task>)>> {
    let mut receipts = Vec::new();
    for file in ReceiptFile::all_in(&folders.receipts()) {
        let mut receipt = file.read()?;
        let Some(owner) = receipt.owner.take().filter(&is_wanted) else { continue };
        let mut tasks = file.tasks(receipt);
        for folder in [false, true].map(|has_inbox| folders.messages(has_inbox)) {
            let waiting = Store::new(folder).for_database(&owner.database).list(&owner.session);
            let waiting: Vec<_> = waiting
                .iter()
                .filter(|it| tasks.iter().all(|task| task.id != it.id))
                .map(Task::not_run)
                .collect();
            tasks.extend(waiting);
        }
        if !tasks.is_empty() {
            receipts.push((owner, tasks));
        }
    }
    Ok(receipts)
}
