//! The record of a session's tasks: its file, and how it is shown.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use host_adapter::{Millis, dollars, printable};
use host_adapter_files::{Journal, JournalError, file_name_for, private_file_options};
use serde::{Deserialize, Serialize};

use super::text;
use crate::Message;

const FORMAT: u32 = 1;
const EXTENSION: &str = "jsonl";
pub(super) const CUT_SHORT: &str = "OpenCode ended while it ran";

/// How a task has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    #[default]
    #[serde(rename = "not run")]
    NotRun,
    Running,
    Done,
    Failed,
}

/// What a timer answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TimerAnswer {
    pub question: String,
    pub answer: String,
}

/// One line of a receipt: a queued message, or the prompt that the queue waited for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Task {
    pub id: String,
    /// The start of its text.
    pub text: String,
    pub status: Status,
    /// Why it failed.
    pub reason: Option<String>,
    pub started_at: Option<Millis>,
    pub duration_ms: Millis,
    /// Dollars, as the host reported them, subagents included.
    pub cost: f64,
    pub answers: Vec<TimerAnswer>,
}

impl Task {
    pub fn not_run(message: &Message) -> Self {
        Self { id: message.id.clone(), text: message.label(usize::MAX), ..Self::default() }
    }
}

/// A task with what the plugin needs to go on from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    pub task: Task,
    /// The host process that ran it.
    pub host: String,
    /// Whether `/queue resume` goes on with it, should it fail or have failed.
    pub can_go_on: bool,
    /// Whether it came from `/queue add` or `/queue load`.
    pub is_added: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Owner {
    pub session: String,
    pub project: PathBuf,
    pub database: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Entry {
    Owner(Owner),
    /// Replaces the last record if that is of the same task.
    Task(Record),
    /// The last task's figures so far.
    Progress {
        cost: f64,
        duration_ms: Millis,
    },
}

/// One session's file.
pub(super) struct ReceiptFile(PathBuf);

/// What is in it.
#[derive(Default)]
pub(super) struct Receipt {
    pub owner: Option<Owner>,
    pub records: Vec<Record>,
}

impl ReceiptFile {
    pub fn of(folder: &Path, database: &str, session: &str) -> Self {
        Self(folder.join(file_name_for(&format!("{session} in {database}"))).with_extension(EXTENSION))
    }

    /// Oldest first.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
        files.retain(|file| file.path().extension().is_some_and(|extension| extension == EXTENSION));
        files.sort_by_cached_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok());
        files.iter().map(|file| Self(file.path())).collect()
    }

    pub fn append(&self, entry: &Entry) -> Result<(), JournalError> {
        Journal::at(&self.0, FORMAT).append(entry)
    }

    pub fn read(&self) -> Result<Receipt, JournalError> {
        let mut receipt = Receipt::default();
        for entry in Journal::at(&self.0, FORMAT).read_new()? {
            match (entry, receipt.records.last_mut()) {
                (Entry::Owner(owner), _) => receipt.owner = Some(owner),
                (Entry::Task(record), Some(last)) if last.task.id == record.task.id => *last = record,
                (Entry::Task(record), _) => receipt.records.push(record),
                (Entry::Progress { cost, duration_ms }, Some(Record { task, .. })) => {
                    (task.cost, task.duration_ms) = (cost, duration_ms);
                }
                (Entry::Progress { .. }, None) => {}
            }
        }
        Ok(receipt)
    }

    /// The tasks that have started. One that no process runs any more has failed.
    pub fn tasks(&self, receipt: Receipt) -> Vec<Task> {
        let mut tasks: Vec<_> = receipt.records.into_iter().map(|record| record.task).collect();
        let ended = tasks.len().saturating_sub(usize::from(self.is_running()));
        for task in tasks[..ended].iter_mut().filter(|task| task.status == Status::Running) {
            (task.status, task.reason) = (Status::Failed, Some(CUT_SHORT.into()));
        }
        tasks
    }

    /// A task runs for as long as the file that this returns is open.
    pub fn mark_running(&self) -> Option<File> {
        let file = private_file_options().read(true).write(true).create(true).open(self.lock_path()).ok()?;
        file.try_lock_shared().ok()?;
        Some(file)
    }

    pub fn is_running(&self) -> bool {
        File::open(self.lock_path()).is_ok_and(|file| file.try_lock().is_err())
    }

    pub fn remove(self) -> Result<(), JournalError> {
        fs::remove_file(self.lock_path()).ok();
        Journal::<Entry>::at(self.0, FORMAT).remove()
    }

    fn lock_path(&self) -> PathBuf {
        self.0.with_extension("lock")
    }
}

/// Such as "3 done, 1 failed, 1 not run. 42m 10s, $1.20."
pub(super) fn totals(tasks: &[Task]) -> String {
    let statuses = [Status::Done, Status::Failed, Status::Running, Status::NotRun];
    let counts =
        statuses.map(|status| (tasks.iter().filter(|task| task.status == status).count(), word(status)));
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    let (time, cost) =
        tasks.iter().fold((0, 0.0), |(time, cost), task| (time + task.duration_ms, cost + task.cost));
    format!("{}. {}, {}.", counts.join(", "), duration(time), dollars(cost))
}

/// Safe for a terminal.
pub(super) fn to_text(tasks: &[Task]) -> String {
    let mut lines = vec![totals(tasks)];
    for (task, number) in tasks.iter().zip(1..) {
        let figures = match task.status {
            Status::NotRun => String::new(),
            _ => format!(", {}, {}", duration(task.duration_ms), dollars(task.cost)),
        };
        lines.push(format!("{number}. {}{figures}: {}", word(task.status), text::line(&task.text)));
        lines.extend(task.reason.iter().map(|reason| format!("   {reason}")));
        lines.extend(
            task.answers
                .iter()
                .map(|it| format!("   The timer answered \"{}\" with \"{}\"", it.question, it.answer)),
        );
    }
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn word(status: Status) -> &'static str {
    match status {
        Status::NotRun => "not run",
        Status::Running => "running",
        Status::Done => "done",
        Status::Failed => "failed",
    }
}

fn duration(millis: Millis) -> String {
    match (millis + 500) / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    }
}
