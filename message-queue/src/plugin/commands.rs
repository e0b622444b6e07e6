//! Reads `/queue`, and carries out what concerns the queue as a whole.

use host_adapter::{CommandCall, Context, Result, SessionId};

use super::pending::{Change, Goal, Response};
use super::{MessageQueue, receipt, text};
use crate::{Event, Mode, Pause};

const USAGE: &str = "Use /queue with: status, add TEXT, load FILE, edit N TEXT, move N M, drop N, clear, pause, \
                     resume, skip, log, hold [here] or immediate [here].";
const LOCKED: &str = "Another process has the stored messages locked.";

pub(super) enum Command<'a> {
    Status,
    Switch { mode: Mode, here: bool },
    Add(&'a str),
    Load(&'a str),
    Edit(usize, &'a str),
    Move(usize, usize),
    Drop(Option<usize>),
    Pause,
    Resume,
    Skip,
    Log,
}

impl<'a> Command<'a> {
    /// Fails with what to tell the user.
    pub fn parse(arguments: &'a str) -> Result<Self, String> {
        let (name, rest) = split_word(arguments);
        let (first, after_first) = split_word(rest);
        let number = |word: &str| word.strip_suffix('.').unwrap_or(word).parse::<usize>().ok();
        let here = rest.eq_ignore_ascii_case("here");
        Ok(match (&*name.to_lowercase(), rest) {
            ("" | "status", "") => Self::Status,
            ("hold", _) if rest.is_empty() || here => Self::Switch { mode: Mode::Hold, here },
            ("immediate", _) if rest.is_empty() || here => Self::Switch { mode: Mode::Immediate, here },
            ("add", "") => return Err("Give the task, as in /queue add Update the docs.".into()),
            ("add", text) => Self::Add(text),
            ("load", "") => return Err("Give a Markdown file, as in /queue load tasks.md.".into()),
            ("load", path) => Self::Load(path),
            ("edit", _)
                if let Some(number) = number(first)
                    && !after_first.is_empty() =>
            {
                Self::Edit(number, after_first)
            }
            ("edit", _) => {
                return Err("Give a number and the new text, as in /queue edit 2 Update the docs.".into());
            }
            ("move", _) if let (Some(from), Some(to)) = (number(first), number(after_first)) => {
                Self::Move(from, to)
            }
            ("move", _) => {
                return Err("Give a message's number and its new one, as in /queue move 3 1.".into());
            }
            ("drop", _) if let Some(number) = number(rest) => Self::Drop(Some(number)),
            ("drop", _) => return Err("Give the number of one message, as in /queue drop 2.".into()),
            ("clear", "") => Self::Drop(None),
            ("pause", "") => Self::Pause,
            ("resume", "") => Self::Resume,
            ("skip", "") => Self::Skip,
            ("log", "") => Self::Log,
            _ => return Err(format!("\"{:.40}\" is not understood. {USAGE}", arguments.trim())),
        })
    }
}

fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

impl MessageQueue {
    pub(super) fn carry_out(
        &mut self,
        cx: &mut Context,
        call: &CommandCall,
        command: Command,
    ) -> Result<Response> {
        // A subagent's prompts come from its parent, so the queue is that of the session that the user talks in.
        let session = call.session.root();
        let undone = match command {
            Command::Status => return Ok(Response::done(self.status(cx, session))),
            Command::Log => return Ok(Response::done(self.log(cx, session))),
            Command::Switch { mode, here } => return self.switch(cx, session, mode, here),
            Command::Drop(_) => "dropped",
            Command::Resume | Command::Skip => "resumed",
            _ => "changed",
        };
        self.inboxes.claim(cx, session);
        if self.inboxes.is_locked_out(session) {
            return Ok(Response::refused(format!("{LOCKED} Nothing was {undone}; try again.")));
        }
        Ok(match command {
            Command::Add(text) => self.add(cx, call, vec![text.to_owned()], 0),
            Command::Load(path) => self.load_list(cx, call, path),
            Command::Edit(number, text) => self.edit(cx, session, number, text),
            Command::Move(from, to) => self.reorder(cx, session, from, to),
            Command::Drop(number) => self.drop(cx, session, number),
            Command::Pause => self.pause(cx, session),
            Command::Resume => self.resume(cx, session),
            Command::Skip => self.skip(cx, session),
            Command::Status | Command::Log | Command::Switch { .. } => Response::refused(USAGE),
        })
    }

    /// Mode, size and state. The model may read this, so it has nothing of the messages' text.
    pub(super) fn summary(&mut self, cx: &mut Context, session: &SessionId) -> String {
        self.inboxes.peek(cx, session);
        let size = self.inboxes.listed(session).len();
        let summary = text::summary(&self.modes, session.as_str(), self.inboxes.queue(session), size);
        if self.inboxes.is_locked_out(session) {
            format!("{summary}\n{LOCKED} There may be more.")
        } else {
            summary
        }
    }

    fn status(&mut self, cx: &mut Context, session: &SessionId) -> String {
        self.summary(cx, session) + &text::list(&self.inboxes.listed(session))
    }

    fn log(&mut self, cx: &mut Context, session: &SessionId) -> String {
        self.inboxes.peek(cx, session);
        let mut tasks = self.turns.receipt(cx, session);
        tasks.extend(self.inboxes.listed(session).iter().map(receipt::Task::not_run));
        if tasks.is_empty() {
            "Nothing has been queued in this session.".into()
        } else {
            receipt::to_text(&tasks)
        }
    }

    fn pause(&mut self, cx: &mut Context, session: &SessionId) -> Response {
        self.inboxes.apply(cx, session, Event::Pause);
        let running =
            if self.inboxes.queue(session).is_busy() { " The running turn will finish." } else { "" };
        let size = text::count(self.inboxes.listed(session).len());
        let report = format!("Paused with {size}.{running} /queue resume goes on.");
        let with_host = self.inboxes.take_over(session);
        self.wait_for(cx, session, Change::of(Goal::Pause(report), with_host))
    }

    fn failed_task(&mut self, cx: &mut Context, session: &SessionId) -> Option<receipt::Task> {
        if self.inboxes.queue(session).is_busy() { None } else { self.turns.unfinished(cx, session) }
    }

    fn resume(&mut self, cx: &mut Context, session: &SessionId) -> Response {
        let Some(failed) = self.failed_task(cx, session) else { return self.go_on(cx, session) };
        let size = self.inboxes.listed(session).len();
        self.inboxes.go_on_with_last_task(cx, session);
        let rest = if size == 0 { String::new() } else { format!("\nThen {}.", text::count(size)) };
        Response::done(format!("Going on with: {}{rest}", text::line(&failed.text)))
    }

    fn skip(&mut self, cx: &mut Context, session: &SessionId) -> Response {
        let Some(failed) = self.failed_task(cx, session) else {
            return match self.inboxes.queue(session).pause() {
                Some(Pause::Aborted | Pause::Failed | Pause::Restarted) => self.go_on(cx, session),
                _ => Response::refused(
                    "No task has failed, so there is none to skip. /queue drop 1 drops the next.",
                ),
            };
        };
        self.turns.abandon(cx, session);
        match self.go_on(cx, session) {
            Response::Report(mut report) => {
                report.1 = format!("Skipped: {}\n{}", text::line(&failed.text), report.1);
                Response::Report(report)
            }
            waiting => waiting,
        }
    }

    /// Ends a pause.
    fn go_on(&mut self, cx: &mut Context, session: &SessionId) -> Response {
        let waiting = self.inboxes.listed(session);
        let queue = self.inboxes.queue(session);
        let was_running = queue.pause().is_none() && queue.is_busy();
        self.inboxes.apply(cx, session, Event::Resume);
        Response::done(match waiting.len() {
            0 => "Nothing is queued.".into(),
            _ if was_running => "The queue is not paused.".into(),
            size => format!("Resumed with {}.", text::count(size)),
        })
    }
}
