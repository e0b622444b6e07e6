//! The commands that add, change or drop messages.

use std::path::{Path, PathBuf};
use std::{fs, io};

use host_adapter::{CommandCall, Context, Environment, Level, SessionId};

use super::inboxes::MAX_HELD;
use super::pending::{Change, Goal, Report, Response};
use super::{MessageQueue, text};
use crate::{Message, Pause, Revision, TaskList};

/// Hundreds of long tasks fit.
const MAX_LIST_BYTES: u64 = 1 << 20;
const PAUSE_WITHOUT_TUI: &str = "Holding back OpenCode's own queue needs the TUI. Without one its next message enters \
                                 the transcript, and is stopped before the model answers.";
/// A longer list is in `/queue status`.
const MAX_LISTED_IN_REPORT: usize = 8;

impl MessageQueue {
    pub(super) fn add(
        &mut self,
        cx: &mut Context,
        call: &CommandCall,
        texts: Vec<String>,
        ticked: usize,
    ) -> Response {
        let session = call.session.root();
        let Some(message) = &call.message else {
            return Response::refused("The host did not pass on the message.");
        };
        if texts.len() > self.inboxes.room(session) {
            return Response::refused(format!(
                "A session holds at most {MAX_HELD} messages. Nothing was added."
            ));
        }
        let mut tasks = Vec::new();
        for text in texts {
            let task =
                Message { is_task: true, ..Message::new(cx.new_message_id(), &text, message.attachments) };
            self.inboxes.add(cx, session, task.clone(), &text, &message.content);
            tasks.push(task);
        }
        Response::Wait(Change::of(Goal::Add { ticked }, tasks))
    }

    pub(super) fn load_list(&mut self, cx: &mut Context, call: &CommandCall, typed: &str) -> Response {
        let path = locate(typed, &self.env);
        let shown = path.display();
        match read_list(&path) {
            Err(error) => Response::refused(format!("Cannot read {shown}: {error}. Nothing was added.")),
            Ok(TaskList { tasks, ticked }) if !tasks.is_empty() => self.add(cx, call, tasks, ticked),
            Ok(TaskList { ticked: 0, .. }) => Response::refused(format!(
                "{shown} has no list items. Start each task with \"- \" or \"1. \"."
            )),
            Ok(_) => Response::refused(format!("Every item in {shown} is ticked, so nothing was added.")),
        }
    }

    pub(super) fn edit(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        number: usize,
        text: &str,
    ) -> Response {
        match numbered(&self.inboxes.listed(session), number) {
            Ok(message) => {
                self.revise(cx, session, message, Revision::Text(text.into()), message.is_with_host)
            }
            Err(refusal) => Response::refused(refusal),
        }
    }

    pub(super) fn reorder(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        from: usize,
        to: usize,
    ) -> Response {
        let mut listed = self.inboxes.listed(session);
        if let Err(refusal) = numbered(&listed, from).and(numbered(&listed, to)) {
            return Response::refused(refusal);
        }
        let reorders_host = listed[from.min(to) - 1..from.max(to)].iter().any(|crossed| crossed.is_with_host);
        let message = listed.remove(from - 1);
        let before = listed.get(to - 1).map(|next| next.id.clone());
        self.revise(cx, session, &message, Revision::Before(before), reorders_host)
    }

    /// Drops the message with this number, or all.
    pub(super) fn drop(&mut self, cx: &mut Context, session: &SessionId, number: Option<usize>) -> Response {
        let listed = self.inboxes.listed(session);
        let chosen = match number.map(|number| numbered(&listed, number)) {
            _ if listed.is_empty() => return Response::done("Nothing is queued."),
            Some(Err(refusal)) => return Response::refused(refusal),
            Some(Ok(message)) => vec![message.clone()],
            None => listed,
        };
        self.inboxes.drop_messages(cx, session, &chosen);
        self.wait_for(cx, session, Change::in_host_inbox(Goal::Drop, chosen))
    }

    pub(super) fn wait_for(&mut self, cx: &mut Context, session: &SessionId, change: Change) -> Response {
        if change.open.is_empty() { self.conclude(cx, session, change) } else { Response::Wait(change) }
    }

    /// What follows once a change will get no further. Its open messages are those that the host did not change.
    pub(super) fn conclude(&mut self, cx: &mut Context, session: &SessionId, change: Change) -> Response {
        let Change { goal, open, done, error } = change;
        let needs_tui = |doing: &str| format!("{doing} needs the TUI on this OpenCode.");
        let partly = |mut lines: Vec<String>, doing: &str| {
            if !open.is_empty() {
                lines.push(format!("{} Still queued: {}.", needs_tui(doing), text::count(open.len())));
            }
            Response::Report(Report(
                if open.is_empty() { Level::Info } else { Level::Warning },
                lines.join("\n"),
            ))
        };
        match (goal, error) {
            (Goal::Add { ticked }, error) => self.report_added(session, done.len(), ticked, error),
            (Goal::Revise(_) | Goal::TakeOver(..), Some(error)) => {
                Response::refused(format!("Nothing was changed: {error}"))
            }
            (Goal::Drop | Goal::Revise(_), _) if done.is_empty() && open.is_empty() => {
                Response::refused(text::TOO_LATE)
            }
            (Goal::Drop, _) if done.is_empty() => partly(Vec::new(), "Dropping"),
            (Goal::Drop, _) => partly(vec![text::dropped(&done)], "Dropping"),
            (Goal::Release(mode), _) if done.is_empty() => partly(vec![mode], "Releasing early"),
            (Goal::Release(mode), _) => {
                partly(vec![mode, format!("Released {}.", text::count(done.len()))], "Releasing early")
            }
            (Goal::Pause(report), _) if open.is_empty() => Response::done(report),
            (Goal::Pause(report), _) => Response::refused(format!("{report}\n{PAUSE_WITHOUT_TUI}")),
            (Goal::TakeOver(..), _) if !open.is_empty() => {
                self.inboxes.note_inbox_closed(cx, session);
                let refusal = needs_tui("Changing a message in OpenCode's own queue");
                Response::refused(format!("{refusal} Tasks from /queue add need none."))
            }
            (Goal::TakeOver(id, revision), _) => match self.inboxes.queue(session).get(&id).cloned() {
                Some(message) => self.revise(cx, session, &message, revision, false),
                None => Response::refused(text::TOO_LATE),
            },
            (Goal::Revise(revision), _) => {
                let verb = if matches!(revision, Revision::Text(_)) { "Edited" } else { "Moved" };
                Response::done(format!("{verb}.{}", self.short_list(session)))
            }
        }
    }

    fn revise(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        message: &Message,
        revision: Revision,
        needs_take_over: bool,
    ) -> Response {
        if needs_take_over {
            let with_host = self.inboxes.take_over(session);
            return Response::Wait(Change::of(Goal::TakeOver(message.id.clone(), revision), with_host));
        }
        if !self.inboxes.revise(cx, session, &message.id, revision.clone()) {
            return Response::refused(
                "That message is still being stored, so nothing was changed; try again.",
            );
        }
        Response::Wait(Change::of(Goal::Revise(revision), vec![message.clone()]))
    }

    fn report_added(
        &self,
        session: &SessionId,
        added: usize,
        ticked: usize,
        error: Option<String>,
    ) -> Response {
        let mut text = format!("Added {added} {}.", if added == 1 { "task" } else { "tasks" });
        if ticked > 0 {
            text += &format!(" Left out {ticked} that {} ticked.", if ticked == 1 { "is" } else { "are" });
        }
        if let Some(error) = error {
            return Response::refused(format!("{text} The rest could not be stored: {error}"));
        }
        text += match self.inboxes.queue(session).pause() {
            Some(Pause::NotStarted) => " /queue resume starts the queue.",
            Some(_) => " The queue is paused; /queue resume goes on.",
            None => "",
        };
        Response::done(text + &self.short_list(session))
    }

    fn short_list(&self, session: &SessionId) -> String {
        let listed = self.inboxes.listed(session);
        if listed.len() > MAX_LISTED_IN_REPORT { String::new() } else { text::list(&listed) }
    }
}

fn numbered(listed: &[Message], number: usize) -> Result<&Message, String> {
    let refusal = || format!("There is no message {number}. The queue has {}.", text::count(listed.len()));
    listed.get(number.wrapping_sub(1)).ok_or_else(refusal)
}

/// The path as it is typed, or else without the quotes, or the `@` that completion puts before it.
fn locate(typed: &str, env: &Environment) -> PathBuf {
    let resolve = |path: &str| match path.strip_prefix("~/") {
        Some(rest) => env.home.join(rest),
        None => env.directory.join(path),
    };
    if resolve(typed).exists() {
        return resolve(typed);
    }
    resolve(typed.strip_prefix('@').unwrap_or(typed).trim_matches(['"', '\'', '`']))
}

fn read_list(path: &Path) -> io::Result<TaskList> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > MAX_LIST_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    let bytes = fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(io::Error::other("it is not Unicode text; save it as UTF-8"));
    }
    Ok(TaskList::parse(&text))
}
