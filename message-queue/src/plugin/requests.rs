//! Changes to the host's own queue. Its TUI makes them, so the answer waits until the host confirms each.

use host_adapter::{Answer, CommandOutput, Context, Level, Millis, Notice, SessionId, ToolOutput};
use serde::Serialize;

use super::text;
use crate::Message;

/// How long a TUI that was there once gets to act, before it is taken to have left.
const PATIENCE: Millis = 4000;

/// The answer to an order.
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

/// What an order leads to.
pub(super) enum Response {
    Report(Report),
    /// The host has been asked to change these messages.
    Asked(Change, Vec<Message>),
}

pub(super) enum Change {
    Drop,
    /// With the text that reports the new mode.
    Release(String),
}

impl Change {
    /// The report once `done` have been changed and `missed` others could not be.
    pub fn report(self, done: &[Message], missed: usize) -> Report {
        let (doing, mut lines) = match self {
            Self::Drop if !done.is_empty() => ("Dropping", vec![text::dropped(done)]),
            Self::Drop if missed == 0 => return Report(Level::Warning, "Too late: it has been sent.".into()),
            Self::Drop => ("Dropping", Vec::new()),
            Self::Release(mode) if done.is_empty() => ("Releasing early", vec![mode]),
            Self::Release(mode) => {
                ("Releasing early", vec![mode, format!("Released {}.", text::count(done.len()))])
            }
        };
        if missed > 0 {
            lines.push(format!(
                "{doing} needs the TUI on this OpenCode. Still queued: {}.",
                text::count(missed)
            ));
        }
        Report(if missed > 0 { Level::Warning } else { Level::Info }, lines.join("\n"))
    }
}

type Resolve = Box<dyn FnOnce(&mut Context, Report)>;

struct Request {
    session: SessionId,
    change: Change,
    open: Vec<Message>,
    done: Vec<Message>,
    due: Millis,
    resolve: Resolve,
}

#[derive(Default)]
pub(super) struct Requests(Vec<Request>);

impl Requests {
    pub fn answer<T>(&mut self, cx: &mut Context, session: &SessionId, response: Response) -> Answer<T>
    where
        T: From<Report> + Serialize + 'static,
    {
        match response {
            Response::Report(report) => Answer::Now(report.into()),
            Response::Asked(change, open) => {
                let (ticket, session, due) = (cx.ticket(), session.clone(), cx.now() + PATIENCE);
                let resolve: Resolve = Box::new(move |cx, report| cx.resolve(ticket, T::from(report)));
                self.0.push(Request { session, change, open, done: Vec::new(), due, resolve });
                Answer::Later(ticket)
            }
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.0.iter().map(|request| request.due).min()
    }

    /// Notes that a message no longer waits, because it was changed as asked or else `delivered` first.
    pub fn note_gone(&mut self, cx: &mut Context, id: &str, delivered: bool) {
        for Request { change, open, done, .. } in &mut self.0 {
            let too_late = delivered && matches!(change, Change::Drop);
            done.extend(open.extract_if(.., |message| message.id == id).filter(|_| !too_late));
        }
        self.close(cx, |request| request.open.is_empty());
    }

    pub fn give_up(&mut self, cx: &mut Context, session: &SessionId) {
        self.close(cx, |request| request.session == *session);
    }

    pub fn expire(&mut self, cx: &mut Context) {
        let now = cx.now();
        self.close(cx, |request| request.due <= now);
    }

    fn close(&mut self, cx: &mut Context, chosen: impl Fn(&Request) -> bool) {
        for Request { change, open, done, resolve, .. } in self.0.extract_if(.., |request| chosen(request)) {
            resolve(cx, change.report(&done, open.len()));
        }
    }
}
