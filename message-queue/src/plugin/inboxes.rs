//! Every session's queue, kept in step with the store and the host. Nothing here waits for the disk or a lock.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use host_adapter::{Answer, Context, InboxAction, Level, Millis, PromptVerdict, SessionId, Worker};

use super::admissions::{Admission, Admissions};
use super::text;
use crate::{Action, Event, Keeper, Message, Mode, Pause, Queue, Store, StoreError, Written};

/// Each held message keeps a file open.
const MAX_HELD: usize = 500;
/// How soon the store is looked at again after another process had it locked.
const LOCK_RETRY: Millis = 100;

/// How to look for what dead processes left behind. A claim includes a peek.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Peek,
    Claim,
}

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
    /// Before the store, so that at the end it finishes the drafts that the store still wants.
    writer: Worker<(SessionId, String, Written)>,
    store: Store,
    /// Finds, at the start, the sessions that may have been deleted with nobody listening.
    census: Worker<BTreeSet<String>>,
    admissions: Admissions,
    /// Sessions for which the store was locked, and when to try again.
    locked_out: HashMap<SessionId, (Look, Millis)>,
    /// Only sessions that are busy or have messages.
    active: HashMap<SessionId, Inbox>,
    empty: Queue,
}

impl Inboxes {
    pub fn new(cx: &Context, keeper: Keeper, folder: &Path) -> Self {
        let folder = folder.join(if keeper == Keeper::Host { "listed" } else { "held" });
        let [store, reader] = [(); 2].map(|()| Store::new(&folder).for_database(&cx.host().database));
        let mut census = Worker::default();
        census.run(cx, move || reader.sessions());
        Self {
            keeper,
            writer: Worker::default(),
            store,
            census,
            admissions: Admissions::default(),
            locked_out: HashMap::new(),
            active: HashMap::new(),
            empty: Queue::new(keeper),
        }
    }

    pub fn queue(&self, session: &SessionId) -> &Queue {
        self.active.get(session).map_or(&self.empty, |inbox| &inbox.queue)
    }

    pub fn sessions(&self, chosen: impl Fn(&SessionId, &Queue) -> bool) -> Vec<SessionId> {
        let chosen = self.active.iter().filter(|(session, inbox)| chosen(session, &inbox.queue));
        chosen.map(|(session, _)| session.clone()).collect()
    }

    /// Whether a message that the user sends now has to wait. None may overtake one that is being stored.
    pub fn should_hold(&self, session: &SessionId, mode: Mode) -> bool {
        self.queue(session).should_hold(mode) || self.admissions.count(session) > 0
    }

    /// Whether the store may have messages for the session that could not be looked at yet.
    pub fn is_locked_out(&self, session: &SessionId) -> bool {
        self.locked_out.contains_key(session)
    }

    pub fn deadline(&self) -> Option<Millis> {
        let ticks =
            self.active.values().filter_map(|inbox| inbox.queue.deadline()?.as_millis().try_into().ok());
        ticks.chain(self.locked_out.values().map(|(_, due)| *due)).min()
    }

    /// Goes on with what waited for the disk or the lock.
    pub fn catch_up(&mut self, cx: &mut Context) {
        if let Some(sessions) = self.census.finished().filter(|sessions| !sessions.is_empty()) {
            cx.look_up(sessions.iter().map(|id| SessionId::from(&**id)).collect());
        }
        while let Some((session, id, written)) = self.writer.finished() {
            let stored = self.store.finish(written);
            if let Some(admission) = self.admissions.close(&session, &id) {
                self.admit(cx, &session, admission, stored);
            } else if let Err(error) = stored {
                let text =
                    format!("Held messages are safe, but /queue will not list them after a restart: {error}");
                cx.notify_once("store", Level::Warning, &text);
            }
        }
        let now = cx.now();
        for (session, (look, _)) in self.locked_out.extract_if(|_, (_, due)| *due <= now).collect::<Vec<_>>()
        {
            self.load(cx, &session, look);
        }
    }

    /// Stores a message and then holds it. If it cannot be stored, the user is told and it passes.
    pub fn hold(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        message: Message,
        content: &str,
    ) -> Answer<PromptVerdict> {
        let queue = self.queue(session);
        if queue.unsent().count() + self.admissions.count(session) >= MAX_HELD {
            let text = format!("A session holds at most {MAX_HELD} messages. More are sent at once.");
            cx.notify_once("full", Level::Warning, &text);
            self.apply(cx, session, Event::Passed(message.id));
            return Answer::Pass;
        }
        self.write(cx, session, &message, content, queue.pause().is_some());
        Answer::Later(self.admissions.open(cx, session, message))
    }

    /// Lists a message that the host's own queue has stored.
    pub fn list(&mut self, cx: &mut Context, session: &SessionId, message: Message) {
        if self.queue(session).unsent().count() < MAX_HELD {
            self.write(cx, session, &message, "", false);
            self.apply(cx, session, Event::Held(message));
        }
    }

    fn write(&mut self, cx: &Context, session: &SessionId, message: &Message, content: &str, first: bool) {
        if let Some(draft) = self.store.begin(session.as_str(), message, first) {
            let (session, id, content) = (session.clone(), message.id.clone(), content.to_owned());
            self.writer.run(cx, move || (session, id, draft.write(&content)));
        }
    }

    /// Answers the host, and lets the queue hear what happened while the message was being written.
    fn admit(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        admission: Admission,
        stored: Result<(), StoreError>,
    ) {
        let Admission { message, ticket, mut events } = admission;
        match stored {
            Ok(()) => {
                cx.resolve(ticket, PromptVerdict::Hold);
                events.insert(0, Event::Held(message));
            }
            Err(error) => {
                let text = format!("Messages cannot be stored, so they are sent at once: {error}");
                cx.notify_once("store", Level::Warning, &text);
                cx.pass(ticket);
                events.push(Event::Passed(message.id));
            }
        }
        events.into_iter().for_each(|event| self.apply_now(cx, session, event));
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
        self.load(cx, session, if may_send { Look::Claim } else { Look::Peek });
    }

    /// Takes over what dead processes left behind for the session, before anything is sent or dropped.
    pub fn claim(&mut self, cx: &mut Context, session: &SessionId) {
        self.load(cx, session, Look::Claim);
    }

    /// Forgets a session that the host does not have. Unless it `was_here`, it may be another host's.
    pub fn delete(&mut self, cx: &mut Context, session: &SessionId, was_here: bool) {
        self.active.remove(session);
        self.locked_out.remove(session);
        self.admissions.cancel(cx, session);
        let remove = if was_here { Store::remove_session } else { Store::remove_missing_session };
        let removed = remove(&mut self.store, session.as_str());
        report(cx, removed);
    }

    pub fn apply(&mut self, cx: &mut Context, session: &SessionId, event: Event) {
        if let Some(event) = self.admissions.unless_put_off(session, event) {
            self.apply_now(cx, session, event);
        }
    }

    fn apply_now(&mut self, cx: &mut Context, session: &SessionId, event: Event) {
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

    fn load(&mut self, cx: &mut Context, session: &SessionId, look: Look) {
        let look = self.locked_out.remove(session).map_or(look, |(owed, _)| owed.max(look));
        let found = match look {
            Look::Peek => self.store.try_peek(session.as_str()),
            Look::Claim => self.store.try_claim(session.as_str()),
        };
        let Some(found) = found else { return self.load_later(cx, session, look) };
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
        if look == Look::Claim {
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

    fn load_later(&mut self, cx: &mut Context, session: &SessionId, look: Look) {
        self.locked_out.insert(session.clone(), (look, cx.now() + LOCK_RETRY));
        // What is only shown here must not be sent from here. It comes back, paused, with the claim.
        if look == Look::Claim
            && let Some(inbox) = self.active.get_mut(session)
        {
            for id in std::mem::take(&mut inbox.unclaimed) {
                self.apply(cx, session, Event::Removed(id));
            }
        }
    }
}

fn report<T>(cx: &mut Context, result: Result<T, StoreError>) -> Option<T> {
    result.map_err(|error| cx.notify_once("store", Level::Warning, &format!("Held messages: {error}"))).ok()
}
