//! Messages that will be held once they are on disk.

use std::collections::{HashMap, VecDeque};

use host_adapter::{Context, InboxAction, PromptVerdict, SessionId, Ticket};

use crate::{Event, Message};

pub(super) struct Admission {
    pub message: Message,
    pub ticket: Ticket<PromptVerdict>,
    /// What the queue has to hear after the message has joined it.
    pub events: Vec<Event>,
}

/// Each session's, in the order of writing.
#[derive(Default)]
pub(super) struct Admissions(HashMap<SessionId, VecDeque<Admission>>);

impl Admissions {
    pub fn count(&self, session: &SessionId) -> usize {
        self.0.get(session).map_or(0, VecDeque::len)
    }

    pub fn open(&mut self, cx: &mut Context, session: &SessionId, message: Message) -> Ticket<PromptVerdict> {
        let ticket = cx.ticket();
        self.0.entry(session.clone()).or_default().push_back(Admission {
            message,
            ticket,
            events: Vec::new(),
        });
        ticket
    }

    pub fn close(&mut self, session: &SessionId, id: &str) -> Option<Admission> {
        let open = self.0.get_mut(session)?;
        let closed = open.pop_front_if(|first| first.message.id == id);
        if open.is_empty() {
            self.0.remove(session);
        }
        closed
    }

    /// Throws away the messages of a session that is gone.
    pub fn cancel(&mut self, cx: &mut Context, session: &SessionId) {
        for Admission { message, ticket, .. } in self.0.remove(session).unwrap_or_default() {
            cx.resolve(ticket, PromptVerdict::Hold);
            cx.inbox(session, InboxAction::Cancel(vec![message.id]));
        }
    }

    /// Keeps back the end of a turn, so that a slow disk changes no outcome: a message sent before Esc is paused.
    pub fn unless_put_off(&mut self, session: &SessionId, event: Event) -> Option<Event> {
        let Some(open) = self.0.get_mut(session) else { return Some(event) };
        let has_ended =
            open.iter().flat_map(|it| &it.events).any(|event| matches!(event, Event::TurnEnded(_)));
        let Some(Admission { events, .. }) = open.back_mut() else { return Some(event) };
        match event {
            Event::TurnStarted | Event::TurnFailing if !has_ended => Some(event),
            Event::TurnStarted | Event::TurnFailing | Event::TurnEnded(_) => {
                events.push(event);
                None
            }
            // These are meant for the messages that wait and for the new ones alike.
            Event::Release | Event::Resume => {
                events.push(event.clone());
                Some(event)
            }
            _ => Some(event),
        }
    }
}
