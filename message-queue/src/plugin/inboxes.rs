//! Every session's queue, kept in step with the store and the host.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use host_adapter::{Context, InboxAction, Level, Millis, SessionId};

use super::text;
use crate::{Action, Event, Keeper, Message, Pause, Queue, Store, StoreError};

/// Each held message keeps a file open.
const MAX_HELD: usize = 500;

struct Inbox {
    queue: Queue,
    /// Messages from a dead process that are only shown here. Another process may still claim them.
    unclaimed: HashSet<String>,
    /// Messages found in the store. The host still has the content of all others.
    restored: HashSet<String>,
    /// What the host was last told.
    flowing: bool,
}

pub(super) struct Inboxes {
    pub keeper: Keeper,
    store: Store,
    /// Only sessions that are busy or have messages.
    active: HashMap<SessionId, Inbox>,
    empty: Queue,
}

impl Inboxes {
    pub fn new(keeper: Keeper, folder: &Path) -> Self {
        let store = Store::new(folder.join(if keeper == Keeper::Host { "listed" } else { "held" }));
        Self { keeper, store, active: HashMap::new(), empty: Queue::new(keeper) }
    }

    pub fn queue(&self, session: &SessionId) -> &Queue {
        self.active.get(session).map_or(&self.empty, |inbox| &inbox.queue)
    }

    pub fn sessions(&self, chosen: impl Fn(&SessionId, &Queue) -> bool) -> Vec<SessionId> {
        let chosen = self.active.iter().filter(|(session, inbox)| chosen(session, &inbox.queue));
        chosen.map(|(session, _)| session.clone()).collect()
    }

    pub fn deadline(&self) -> Option<Millis> {
        let first = self.active.values().filter_map(|inbox| inbox.queue.deadline()).min()?;
        first.as_millis().try_into().ok()
    }

    /// Stores a message and then holds it. If it cannot be stored, the user is told and it is not held.
    pub fn hold(&mut self, cx: &mut Context, session: &SessionId, message: Message, content: &str) -> bool {
        let queue = self.queue(session);
        let stored = if queue.unsent().count() < MAX_HELD {
            self.store.put(session.as_str(), &message, content, queue.pause().is_some()).map_err(|error| {
                let text = format!("Messages cannot be stored, so they are sent at once: {error}");
                cx.notify_once("store", Level::Warning, &text);
            })
        } else {
            let text = format!("A session holds at most {MAX_HELD} messages. More are sent at once.");
            cx.notify_once("full", Level::Warning, &text);
            Err(())
        };
        if stored.is_ok() {
            self.apply(cx, session, Event::Held(message));
        }
        stored.is_ok()
    }

    /// Lists a message that the host's own queue has stored.
    pub fn list(&mut self, cx: &mut Context, session: &SessionId, message: Message) {
        if self.queue(session).unsent().count() >= MAX_HELD {
            return;
        }
        if let Err(error) = self.store.put(session.as_str(), &message, "", false) {
            let text =
                format!("Held messages are safe, but /queue will not list them after a restart: {error}");
            cx.notify_once("store", Level::Warning, &text);
        }
        self.apply(cx, session, Event::Held(message));
    }

    /// Applies an event by which the message `id` needs no keeping any more, whoever held it.
    pub fn settle(&mut self, cx: &mut Context, session: &SessionId, id: &str, event: fn(String) -> Event) {
        let removed = self.store.remove(session.as_str(), id);
        report(cx, removed);
        self.apply(cx, session, event(id.to_owned()));
    }

    /// Shows what dead processes left behind for the session.
    pub fn peek(&mut self, cx: &mut Context, session: &SessionId) {
        let queue = self.queue(session);
        let may_send = queue.unsent().next().is_some() && queue.pause() != Some(Pause::Restarted);
        self.load(cx, session, may_send);
    }

    /// Takes over what dead processes left behind for the session, before anything is sent or dropped.
    pub fn claim(&mut self, cx: &mut Context, session: &SessionId) {
        self.load(cx, session, true);
    }

    pub fn delete(&mut self, cx: &mut Context, session: &SessionId) {
        self.active.remove(session);
        for message in self.store.claim(session.as_str()).messages {
            let removed = self.store.remove(session.as_str(), &message.id);
            report(cx, removed);
        }
    }

    pub fn apply(&mut self, cx: &mut Context, session: &SessionId, event: Event) {
        let mut inbox = self.take(session);
        // The queue forgets messages by itself only when time passes.
        let before: Vec<_> =
            inbox.queue.unsent().filter(|_| event == Event::Tick).map(|m| m.id.clone()).collect();
        let actions = inbox.queue.handle(event, Duration::from_millis(cx.now()));
        for id in before.iter().filter(|id| inbox.queue.unsent().all(|message| message.id != **id)) {
            let removed = self.store.remove(session.as_str(), id);
            report(cx, removed);
        }

        let has_messages = inbox.queue.unsent().next().is_some();
        let flowing = has_messages && inbox.queue.pause().is_none();
        if std::mem::replace(&mut inbox.flowing, flowing) != flowing {
            cx.inbox(session, InboxAction::Flowing(flowing));
        }
        for action in actions {
            match action {
                Action::Send(id) => {
                    let read = || report(cx, self.store.content(session.as_str(), &id)).flatten();
                    let content = inbox.restored.contains(&id).then(read).flatten();
                    cx.inbox(session, InboxAction::Send { id, content });
                }
                Action::Wake(id) => cx.inbox(session, InboxAction::Wake(id)),
                Action::Promote(ids) => cx.inbox(session, InboxAction::Promote(ids)),
                Action::Announce(pause) => cx.notify(Level::Warning, &text::paused(pause, &inbox.queue)),
            }
        }
        if has_messages || inbox.queue.is_busy() {
            self.active.insert(session.clone(), inbox);
        }
    }

    fn take(&mut self, session: &SessionId) -> Inbox {
        let new = || Inbox {
            queue: Queue::new(self.keeper),
            unclaimed: HashSet::new(),
            restored: HashSet::new(),
            flowing: false,
        };
        self.active.remove(session).unwrap_or_else(new)
    }

    fn load(&mut self, cx: &mut Context, session: &SessionId, claim: bool) {
        let found =
            if claim { self.store.claim(session.as_str()) } else { self.store.peek(session.as_str()) };
        for problem in found.problems {
            report::<()>(cx, Err(problem));
        }
        let mut inbox = self.take(session);
        let stored: HashSet<_> = found.messages.iter().map(|message| &message.id).collect();
        let taken: Vec<_> = inbox.unclaimed.extract_if(|id| !stored.contains(id)).collect();
        let known: HashSet<_> = inbox.queue.unsent().map(|message| &message.id).collect();
        let new: Vec<_> = found.messages.into_iter().filter(|message| !known.contains(&message.id)).collect();
        let new_ids: Vec<_> = new.iter().map(|message| message.id.clone()).collect();
        inbox.restored.extend(new_ids.clone());
        if claim {
            inbox.unclaimed.clear();
        } else {
            inbox.unclaimed.extend(new_ids.clone());
        }
        self.active.insert(session.clone(), inbox);

        self.apply(cx, session, Event::Restored(new));
        for id in taken {
            self.apply(cx, session, Event::Removed(id));
        }
        // The process that held them may have died between sending one and deleting it.
        if !new_ids.is_empty() {
            cx.inbox(session, InboxAction::Check(new_ids));
        }
    }
}

fn report<T>(cx: &mut Context, result: Result<T, StoreError>) -> Option<T> {
    result.map_err(|error| cx.notify_once("store", Level::Warning, &format!("Held messages: {error}"))).ok()
}
