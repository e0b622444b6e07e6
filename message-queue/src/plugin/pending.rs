//! Commands whose answer waits until the disk, or the host's terminal interface, has confirmed each change.

use host_adapter::{Answer, CommandOutput, Context, Level, Millis, Notice, SessionId, ToolOutput};
use serde::Serialize;

use super::inboxes::Progress;
use crate::{Message, Revision};

/// How long a TUI that was there once gets to act, before it is taken to have left.
const TUI_PATIENCE: Millis = 4000;

/// The answer to a command.
pub(super) struct Report(pub Level, pub String);

impl From<Report> for CommandOutput {
    fn from(Report(level, text): Report) -> Self {
        Self::Report(Notice::new(level, "Message queue", &text))
    }
}

impl From<Report> for ToolOutput {
    fn from(Report(_, text): Report) -> Self {
        Self::Text(text)
    }
}

/// What a command leads to.
pub(super) enum Response {
    Report(Report),
    Wait(Change),
}

impl Response {
    pub fn done(text: impl Into<String>) -> Self {
        Self::Report(Report(Level::Info, text.into()))
    }

    pub fn refused(text: impl Into<String>) -> Self {
        Self::Report(Report(Level::Warning, text.into()))
    }
}

pub(super) enum Goal {
    Drop,
    /// With the text that reports the new mode.
    Release(String),
    /// With the number of items that were ticked, and so left out.
    Add {
        ticked: usize,
    },
    /// Get the messages out of the host's inbox, and then revise the one with this id.
    TakeOver(String, Revision),
    Revise(Revision),
    /// Get the messages out of the host's inbox, and then report the pause with this text.
    Pause(String),
}

/// A change to some messages, and how far it has come.
pub(super) struct Change {
    pub goal: Goal,
    pub open: Vec<Message>,
    pub done: Vec<Message>,
    /// Why a file could not be written.
    pub error: Option<String>,
}

impl Change {
    pub fn of(goal: Goal, open: Vec<Message>) -> Self {
        Self { goal, open, done: Vec::new(), error: None }
    }

    /// Those of the messages that we store are done already.
    pub fn in_host_inbox(goal: Goal, messages: Vec<Message>) -> Self {
        let (open, done) = messages.into_iter().partition(|message| message.is_with_host);
        Self { goal, open, done, error: None }
    }

    fn needs_tui(&self) -> bool {
        matches!(self.goal, Goal::Drop | Goal::Release(_) | Goal::TakeOver(..) | Goal::Pause(_))
    }

    fn note(&mut self, id: &str, progress: &Progress) {
        let is_done = match (&self.goal, progress) {
            (Goal::Drop, Progress::Left)
            | (Goal::Release(_), Progress::Left | Progress::Sent)
            | (Goal::TakeOver(..) | Goal::Pause(_), Progress::TakenOver | Progress::Left | Progress::Sent)
            | (Goal::Add { .. } | Goal::Revise(_), Progress::Written) => true,
            (_, Progress::Sent | Progress::Left) => false,
            (Goal::Add { .. } | Goal::Revise(_) | Goal::TakeOver(..), Progress::NotWritten(_)) => false,
            _ => return,
        };
        let Some(index) = self.open.iter().position(|message| message.id == id) else { return };
        let message = self.open.remove(index);
        if is_done {
            self.done.push(message);
        }
        if let Progress::NotWritten(error) = progress {
            self.error = Some(error.clone());
        }
    }
}

type Resolve = Box<dyn FnOnce(&mut Context, Report)>;

/// A command that has yet to be answered.
pub(super) struct Asker {
    pub session: SessionId,
    resolve: Resolve,
}

struct Pending {
    asker: Asker,
    change: Change,
    due: Option<Millis>,
}

#[derive(Default)]
pub(super) struct PendingCommands(Vec<Pending>);

impl PendingCommands {
    pub fn answer<T>(&mut self, cx: &mut Context, session: &SessionId, response: Response) -> Answer<T>
    where
        T: From<Report> + Serialize + 'static,
    {
        if let Response::Report(report) = response {
            return Answer::Now(report.into());
        }
        let ticket = cx.ticket();
        let resolve = Box::new(move |cx: &mut Context, report| cx.resolve(ticket, T::from(report)));
        self.go_on(cx, Asker { session: session.clone(), resolve }, response);
        Answer::Later(ticket)
    }

    pub fn go_on(&mut self, cx: &mut Context, asker: Asker, response: Response) {
        match response {
            Response::Report(report) => (asker.resolve)(cx, report),
            Response::Wait(change) => {
                let due = change.needs_tui().then(|| cx.now() + TUI_PATIENCE);
                self.0.push(Pending { asker, change, due });
            }
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.0.iter().filter_map(|pending| pending.due).min()
    }

    pub fn note(&mut self, id: &str, progress: &Progress, now: Millis) {
        for Pending { change, due, .. } in &mut self.0 {
            let open = change.open.len();
            change.note(id, progress);
            if change.open.len() < open && due.is_some() {
                *due = Some(now + TUI_PATIENCE);
            }
        }
    }

    /// Stops waiting for a TUI.
    pub fn give_up(&mut self, session: &SessionId) {
        for pending in self.0.iter_mut().filter(|pending| pending.asker.session == *session) {
            pending.due = pending.due.map(|_| 0);
        }
    }

    /// The changes that are complete, or that will get no further.
    pub fn take_ended(&mut self, now: Millis) -> Vec<(Asker, Change)> {
        let has_ended = |pending: &mut Pending| {
            pending.change.open.is_empty() || pending.due.is_some_and(|due| due <= now)
        };
        self.0.extract_if(.., has_ended).map(|pending| (pending.asker, pending.change)).collect()
    }
}
