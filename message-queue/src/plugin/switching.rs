//! Switches the mode, of one session or of all the project's.

use host_adapter::{Context, Millis, Result, SessionId};
use serde::{Deserialize, Serialize};

use super::MessageQueue;
use super::pending::{Change, Goal, Response};
use crate::{Event, Message, Mode, Modes};

/// An order for all of a project's sessions, in whichever folder they work.
#[derive(Serialize, Deserialize)]
pub(super) struct Switch {
    mode: Mode,
    /// When it was given, which tells a new order from a repeated one.
    at: Millis,
}

impl MessageQueue {
    pub(super) fn switch(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        mode: Mode,
        here: bool,
    ) -> Result<Response> {
        let mut released = if mode == Mode::Immediate { self.release(cx, session) } else { Vec::new() };
        if here {
            self.modes.set(session.as_str(), mode);
        } else {
            let switch = Switch { mode, at: cx.now().max(self.switched_at + 1) };
            cx.share(&switch)?;
            released.extend(self.switch_all(cx, &switch, Some(session)));
        }
        self.remember(cx)?;
        let report =
            format!("Mode set to {mode} for {}.", if here { "this session" } else { "all sessions" });
        Ok(self.wait_for(cx, session, Change::in_host_inbox(Goal::Release(report), released)))
    }

    /// Obeys a switch that is new, and returns what that releases in the sessions other than `origin`.
    pub(super) fn switch_all(
        &mut self,
        cx: &mut Context,
        switch: &Switch,
        origin: Option<&SessionId>,
    ) -> Vec<Message> {
        if switch.at <= self.switched_at {
            return Vec::new();
        }
        // A paused queue in a session that the user is not looking at stays paused.
        let freed = self.inboxes.sessions(|other, queue| {
            (self.modes.of(other.as_str()), switch.mode) == (Mode::Hold, Mode::Immediate)
                && Some(other) != origin
                && queue.pause().is_none()
        });
        (self.modes, self.switched_at) = (Modes::all(switch.mode), switch.at);
        freed.iter().flat_map(|session| self.release(cx, session)).collect()
    }

    /// Lets held messages go as the host would have, and pauses the tasks.
    pub(super) fn stand_down(&mut self, cx: &mut Context, session: &SessionId) {
        self.inboxes.claim(cx, session);
        if self.inboxes.queue(session).waiting().any(|message| message.is_task) {
            self.inboxes.apply(cx, session, Event::Pause);
        }
        self.release(cx, session);
    }

    /// Tasks wait in either mode.
    fn release(&mut self, cx: &mut Context, session: &SessionId) -> Vec<Message> {
        self.inboxes.claim(cx, session);
        let held: Vec<_> =
            self.inboxes.queue(session).waiting().filter(|message| !message.is_task).cloned().collect();
        self.inboxes.apply(
            cx,
            session,
            Event::Release(held.iter().map(|message| message.id.clone()).collect()),
        );
        held
    }
}
