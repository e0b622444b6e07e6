//! What the user or the model can ask of the queue.

use host_adapter::{Context, InboxAction, Level, Millis, ModeSwitch, Result, SessionId};

use super::requests::{Change, Report, Response};
use super::{MessageQueue, text};
use crate::{Event, Keeper, Message, Mode, Modes};

const USAGE: &str = "Use /queue with: status, hold [here], immediate [here], drop N, clear or resume.";
const LOCKED: &str = "Another process has the stored messages locked.";

fn done(text: impl Into<String>) -> Response {
    Response::Report(Report(Level::Info, text.into()))
}

fn refused(text: impl Into<String>) -> Response {
    Response::Report(Report(Level::Warning, text.into()))
}

impl MessageQueue {
    /// Carries out `/queue` with these arguments.
    pub(super) fn obey(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        arguments: &str,
    ) -> Result<Response> {
        let lowercase = arguments.to_lowercase();
        let words: Vec<_> = lowercase.split_whitespace().collect();
        let here = words.len() > 1;
        Ok(match words[..] {
            [] | ["status"] => done(self.summary(cx, session) + &text::list(self.inboxes.queue(session))),
            ["hold"] | ["hold", "here"] => self.switch(cx, session, Mode::Hold, here)?,
            ["immediate"] | ["immediate", "here"] => self.switch(cx, session, Mode::Immediate, here)?,
            ["drop", number] if let Ok(number) = number.parse() => self.drop(cx, session, Some(number)),
            ["drop", ..] => refused("Give the number of one message, as in /queue drop 2."),
            ["clear"] => self.drop(cx, session, None),
            ["resume"] => self.resume(cx, session),
            _ => refused(format!("\"{:.40}\" is not understood. {USAGE}", arguments.trim())),
        })
    }

    /// Carries out the tool's action. The model never reads a held message before its turn.
    pub(super) fn obey_model(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        mode: Option<Mode>,
    ) -> Result<Response> {
        match mode {
            Some(mode) => self.switch(cx, session, mode, false),
            None => Ok(done(self.summary(cx, session))),
        }
    }

    fn summary(&mut self, cx: &mut Context, session: &SessionId) -> String {
        self.inboxes.peek(cx, session);
        let summary = text::summary(&self.modes, session.as_str(), self.inboxes.queue(session));
        if self.inboxes.is_locked_out(session) {
            format!("{summary}\n{LOCKED} There may be more.")
        } else {
            summary
        }
    }

    fn claim_waiting(&mut self, cx: &mut Context, session: &SessionId) -> Vec<Message> {
        self.inboxes.claim(cx, session);
        self.inboxes.queue(session).waiting().cloned().collect()
    }

    fn switch(&mut self, cx: &mut Context, session: &SessionId, mode: Mode, here: bool) -> Result<Response> {
        let mut released = Vec::new();
        if here {
            self.modes.set(session.as_str(), mode);
            self.remember_modes(cx)?;
        } else {
            let (project, at) = (self.project.clone(), cx.now().max(self.switched_at + 1));
            cx.inbox(session, InboxAction::Switch(ModeSwitch { project, hold: mode == Mode::Hold, at }));
            released = self.switch_others(cx, mode, at, session)?;
        }
        let report =
            format!("Mode set to {mode} for {}.", if here { "this session" } else { "all sessions" });
        if mode == Mode::Hold {
            return Ok(done(report));
        }
        released.extend(self.release(cx, session));
        Ok(self.respond(Change::Release(report), released))
    }

    /// Puts all sessions in `mode`, and returns what that releases in those other than `origin`.
    pub(super) fn switch_others(
        &mut self,
        cx: &mut Context,
        mode: Mode,
        at: Millis,
        origin: &SessionId,
    ) -> Result<Vec<Message>> {
        // A paused queue in a session that the user is not looking at stays paused.
        let freed = self.inboxes.sessions(|other, queue| {
            (self.modes.of(other.as_str()), mode) == (Mode::Hold, Mode::Immediate)
                && other != origin
                && queue.pause().is_none()
        });
        (self.modes, self.switched_at) = (Modes::all(mode), at);
        self.remember_modes(cx)?;
        Ok(freed.iter().flat_map(|session| self.release(cx, session)).collect())
    }

    fn release(&mut self, cx: &mut Context, session: &SessionId) -> Vec<Message> {
        let waiting = self.claim_waiting(cx, session);
        self.inboxes.apply(cx, session, Event::Release);
        waiting
    }

    /// Drops the message with this number, or all.
    fn drop(&mut self, cx: &mut Context, session: &SessionId, number: Option<usize>) -> Response {
        let waiting = self.claim_waiting(cx, session);
        if self.inboxes.is_locked_out(session) {
            return refused(format!("{LOCKED} Nothing was dropped; try again."));
        }
        let size = waiting.len();
        let numbered = waiting.into_iter().zip(1..).filter(|(_, n)| number.is_none_or(|number| number == *n));
        let chosen: Vec<_> = numbered.map(|(message, _)| message).collect();
        match number {
            _ if size == 0 => return done("Nothing is queued."),
            Some(number) if chosen.is_empty() => {
                return refused(format!(
                    "There is no message {number}. The queue has {}.",
                    text::count(size)
                ));
            }
            _ => {}
        }
        cx.inbox(session, InboxAction::Cancel(chosen.iter().map(|message| message.id.clone()).collect()));
        if self.inboxes.keeper == Keeper::Caller {
            for message in &chosen {
                self.inboxes.settle(cx, session, &message.id, Event::Removed);
            }
        }
        self.respond(Change::Drop, chosen)
    }

    fn resume(&mut self, cx: &mut Context, session: &SessionId) -> Response {
        let size = self.claim_waiting(cx, session).len();
        if self.inboxes.is_locked_out(session) {
            return refused(format!("{LOCKED} Nothing was resumed; try again."));
        }
        let queue = self.inboxes.queue(session);
        if size == 0 {
            return done("Nothing is queued.");
        }
        if queue.pause().is_none() && queue.is_busy() {
            return done("The queue is not paused.");
        }
        self.inboxes.apply(cx, session, Event::Resume);
        done(format!("Resumed with {}.", text::count(size)))
    }

    fn respond(&self, change: Change, messages: Vec<Message>) -> Response {
        if self.inboxes.keeper == Keeper::Host && !messages.is_empty() {
            Response::Asked(change, messages)
        } else {
            Response::Report(change.report(&messages, 0))
        }
    }
}
