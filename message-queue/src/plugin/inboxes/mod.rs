//! Every session's queue, kept in step with the store and the host. Nothing here waits for the disk or a lock.

mod storage;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use host_adapter::{
    Context, Delivery, HeldMessage, InboxAction, Level, Lineup, LineupEntry, Millis, SessionId, Worker,
};

use super::text;
use crate::{Action, Event, Message, Pause, Queue, Revision, Store, StoreError, Written};

/// Each held message keeps a file open.
pub(super) const MAX_HELD: usize = 500;

/// How to look for what dead processes left behind. A claim includes a peek.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Peek,
    Claim,
}

/// What has become of a message that a command may be waiting for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// Its file is as it was asked to be.
    Written,
    /// Its file could not be written, for this reason.
    NotWritten(String),
    /// It has moved from the host's inbox to our store.
    TakenOver,
    /// It has left the host's inbox without a turn of its own.
    Left,
    /// It is in the transcript, or on its way there.
    Sent,
}

/// What the rest of the plugin has to hear of.
pub(super) enum News {
    Message(String, Progress),
    Paused(Pause),
}

/// Why a file is being written.
enum Purpose {
    Hold,
    Add(Message),
    TakeOver,
    Revise(Revision),
}

/// How far a message has come on its way from the host's inbox to our store.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TakeOver {
    Fetching,
    Writing,
    Withdrawing,
    /// The user has dropped it, so it is not to be fetched.
    CalledOff,
}

#[derive(Default)]
struct Inbox {
    queue: Queue,
    /// Messages from a dead process that are only shown here. Another process may still claim them.
    unclaimed: HashSet<String>,
    /// Messages whose file is yet to be written.
    unwritten: HashSet<String>,
    /// Messages that the host side still has in memory as they are, so that their content need not be read.
    in_memory: HashSet<String>,
    /// The id of the message that has the model go on with a failed task. It is not stored.
    continuation: Option<String>,
    take_overs: HashMap<String, TakeOver>,
    /// Whether a command needs the content of the messages that the host stores.
    needs_all_content: bool,
    /// What the host was last told.
    lineup: Lineup,
}

pub(super) struct Inboxes {
    /// Before the store, so that at the end it finishes the drafts that the store still wants.
    writer: Worker<(SessionId, String, Purpose, Written)>,
    store: Store,
    /// Sessions for which the store was locked, and when to try again.
    locked_out: HashMap<SessionId, (Look, Millis)>,
    /// Only sessions that are busy, paused or have messages.
    active: HashMap<SessionId, Inbox>,
    /// Sessions whose lineup may have changed.
    changed: BTreeSet<SessionId>,
    news: Vec<(SessionId, News)>,
    empty: Queue,
}

/// Reading.
impl Inboxes {
    pub fn new(folder: &Path, database: &str) -> Self {
        Self {
            writer: Worker::default(),
            store: Store::new(folder).for_database(database),
            locked_out: HashMap::new(),
            active: HashMap::new(),
            changed: BTreeSet::new(),
            news: Vec::new(),
            empty: Queue::new(),
        }
    }

    pub fn queue(&self, session: &SessionId) -> &Queue {
        self.active.get(session).map_or(&self.empty, |inbox| &inbox.queue)
    }

    /// The waiting messages that the user is shown, and may name by number. None is shown before it is stored.
    pub fn listed(&self, session: &SessionId) -> Vec<Message> {
        let Some(inbox) = self.active.get(session) else { return Vec::new() };
        let is_stored = |message: &&Message| message.is_with_host || !inbox.unwritten.contains(&message.id);
        inbox.queue.waiting().filter(is_stored).cloned().collect()
    }

    pub fn sessions(&self, chosen: impl Fn(&SessionId, &Queue) -> bool) -> Vec<SessionId> {
        let chosen = self.active.iter().filter(|(session, inbox)| chosen(session, &inbox.queue));
        chosen.map(|(session, _)| session.clone()).collect()
    }

    /// How many more messages the session can hold.
    pub fn room(&self, session: &SessionId) -> usize {
        let held = self.queue(session).unsent().count().max(self.store.count(session.as_str()));
        MAX_HELD.saturating_sub(held)
    }

    pub fn is_continuation(&self, session: &SessionId, id: &str) -> bool {
        self.active.get(session).is_some_and(|inbox| inbox.continuation.as_deref() == Some(id))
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

    pub fn take_news(&mut self) -> Vec<(SessionId, News)> {
        std::mem::take(&mut self.news)
    }
}

/// Changes that the host reports, and those that the user asks for.
impl Inboxes {
    /// Holds a message whose [`HeldMessage`] is yet to come.
    pub fn hold(&mut self, cx: &mut Context, session: &SessionId, message: Message) {
        let inbox = self.inbox(session);
        inbox.unwritten.insert(message.id.clone());
        if !message.is_with_host {
            inbox.in_memory.insert(message.id.clone());
        }
        let (id, is_with_host) = (message.id.clone(), message.is_with_host);
        self.apply(cx, session, Event::Held(message));

        let queue = self.queue(session);
        let ahead = queue.waiting().take_while(|other| other.id != id).filter(|other| !other.is_with_host);
        if is_with_host && queue.pause().is_none() {
            let deliveries: Vec<_> = ahead.map(|other| self.delivery(cx, session, &other.id)).collect();
            if !deliveries.is_empty() {
                cx.inbox(session, InboxAction::KeepAhead(deliveries));
            }
        }
    }

    /// Stores what the host says of a message that waits.
    pub fn note_held(&mut self, cx: &mut Context, session: &SessionId, held: &HeldMessage) {
        let (id, content) = (&held.summary.id, held.content.as_deref());
        if self.queue(session).get(id).is_none() {
            self.claim(cx, session);
        }
        let message = match self.queue(session).get(id) {
            Some(known) if known.is_with_host && content.is_some() => {
                return self.store_fetched(cx, session, held);
            }
            Some(known) if !known.is_with_host && content.is_none() => {
                self.apply(cx, session, Event::Changed(Message { is_with_host: true, ..known.clone() }));
                self.revise(cx, session, id, Revision::WithHost(true));
                return;
            }
            Some(known) => known.clone(),
            None if self.room(session) == 0 => return,
            None => {
                let message = Message { is_with_host: content.is_none(), ..Message::from(&held.summary) };
                self.inbox(session).unwritten.insert(id.clone());
                // The user has put it in the host's inbox, or else an earlier runtime held it.
                let event = match message.is_with_host {
                    true => Event::Added(message.clone()),
                    false => Event::Restored(vec![message.clone()]),
                };
                self.apply(cx, session, event);
                message
            }
        };
        let is_first = self.queue(session).unsent().next().is_some_and(|first| first.id == *id);
        if let Some(draft) = self.store.begin(session.as_str(), &message, is_first) {
            self.write(cx, session, draft, content.unwrap_or_default(), Purpose::Hold);
        }
    }

    /// Stores a task, and then queues it.
    pub fn add(&mut self, cx: &mut Context, session: &SessionId, task: Message, text: &str, content: &str) {
        if let Some(draft) = self.store.begin(session.as_str(), &task, false) {
            self.write(cx, session, draft.with_text(text), content, Purpose::Add(task));
        }
    }

    /// Ends the pause with a message that has the model go on with the task that failed.
    pub fn go_on_with_last_task(&mut self, cx: &mut Context, session: &SessionId) {
        let message = Message { is_task: true, ..Message::new(cx.new_message_id(), text::GO_ON, 0) };
        if let Some(undelivered) = self.inbox(session).continuation.replace(message.id.clone()) {
            self.apply(cx, session, Event::Removed(undelivered));
        }
        self.apply(cx, session, Event::ResumeWith(message));
    }

    /// Stores a change to a message, and then makes it. `false` if its file is missing, or is being written.
    pub fn revise(&mut self, cx: &mut Context, session: &SessionId, id: &str, revision: Revision) -> bool {
        let Some(content) = report(cx, self.store.content(session.as_str(), id)).flatten() else {
            return false;
        };
        let Some(draft) = self.store.revise(session.as_str(), id, &revision) else { return false };
        self.write(cx, session, draft, &content, Purpose::Revise(revision));
        true
    }

    /// Moves all of the session's messages from the host's inbox to our store, where they can be changed or
    /// held back. Returns those that have yet to move.
    pub fn take_over(&mut self, session: &SessionId) -> Vec<Message> {
        let inbox = self.inbox(session);
        inbox.needs_all_content = true;
        inbox.take_overs.retain(|_, stage| *stage == TakeOver::Writing);
        inbox.queue.waiting().filter(|message| message.is_with_host).cloned().collect()
    }

    /// Throws messages away. Those that the host stores go once it has let them go.
    pub fn drop_messages(&mut self, cx: &mut Context, session: &SessionId, messages: &[Message]) {
        let ids = |is_with_host| {
            messages.iter().filter(move |it| it.is_with_host == is_with_host).map(|it| it.id.clone())
        };
        let (ours, hosts): (Vec<_>, Vec<_>) = (ids(false).collect(), ids(true).collect());
        for id in &ours {
            self.remove(cx, session, id, Event::Removed);
        }
        self.inbox(session).take_overs.extend(hosts.iter().map(|id| (id.clone(), TakeOver::CalledOff)));
        if !ours.is_empty() {
            cx.inbox(session, InboxAction::Discard(ours));
        }
        if !hosts.is_empty() {
            cx.inbox(session, InboxAction::Withdraw(hosts));
        }
    }

    /// The host's inbox no longer has this message.
    pub fn note_left(&mut self, cx: &mut Context, session: &SessionId, id: &str) {
        let Some(message) = self.queue(session).get(id).filter(|message| message.is_with_host).cloned()
        else {
            return;
        };
        let progress = if self.inbox(session).take_overs.remove(id) == Some(TakeOver::Withdrawing) {
            self.apply(cx, session, Event::Changed(Message { is_with_host: false, ..message }));
            Progress::TakenOver
        } else {
            self.remove(cx, session, id, Event::Removed);
            Progress::Left
        };
        self.news.push((session.clone(), News::Message(id.to_owned(), progress)));
    }

    /// The message is in the transcript, whoever held it. `event` says since when.
    pub fn note_sent(&mut self, cx: &mut Context, session: &SessionId, id: &str, event: fn(String) -> Event) {
        self.remove(cx, session, id, event);
        self.news.push((session.clone(), News::Message(id.to_owned(), Progress::Sent)));
    }

    /// The host's inbox cannot be changed at present.
    pub fn note_inbox_closed(&mut self, cx: &mut Context, session: &SessionId) {
        self.inbox(session).needs_all_content = false;
        self.apply(cx, session, Event::ReleaseFailed);
    }

    /// Deletes a message's file, and applies the event that removes it from the queue.
    pub fn remove(&mut self, cx: &mut Context, session: &SessionId, id: &str, event: fn(String) -> Event) {
        let removed = self.store.remove(session.as_str(), id);
        report(cx, removed);
        let inbox = self.inbox(session);
        for ids in [&mut inbox.unwritten, &mut inbox.in_memory, &mut inbox.unclaimed] {
            ids.remove(id);
        }
        inbox.take_overs.remove(id);
        self.apply(cx, session, event(id.to_owned()));
    }

    /// Forgets a session that the host does not have. Unless it `was_here`, it may be another host's.
    pub fn delete(&mut self, cx: &mut Context, session: &SessionId, was_here: bool) {
        self.active.remove(session);
        self.locked_out.remove(session);
        let remove = if was_here { Store::remove_session } else { Store::remove_missing_session };
        let removed = remove(&mut self.store, session.as_str());
        report(cx, removed);
    }

    pub fn apply(&mut self, cx: &mut Context, session: &SessionId, event: Event) {
        for action in self.inbox(session).queue.handle(event, Duration::from_millis(cx.now())) {
            match action {
                Action::Send(id) => {
                    let delivery = self.delivery(cx, session, &id);
                    cx.inbox(session, InboxAction::Send(delivery));
                }
                Action::Announce(pause) => self.news.push((session.clone(), News::Paused(pause))),
            }
        }
    }

    /// Tells the host of each lineup that has changed, and returns the sessions in which this process has messages
    /// waiting. Call it at the end of every hook.
    pub fn line_up(&mut self, cx: &mut Context) -> Vec<SessionId> {
        let mut with_messages = Vec::new();
        for session in std::mem::take(&mut self.changed) {
            let Some(inbox) = self.active.get_mut(&session) else { continue };
            let lineup = inbox.lineup();
            if inbox.lineup != lineup {
                inbox.lineup = lineup.clone();
                cx.line_up(&session, lineup);
            }
            let wanted = inbox.start_take_overs();
            if !wanted.is_empty() {
                cx.inbox(&session, InboxAction::Fetch(wanted));
            }
            if inbox.lineup.messages.len() > inbox.unclaimed.len() {
                with_messages.push(session);
            } else if inbox.lineup.messages.is_empty()
                && !inbox.queue.is_busy()
                && inbox.queue.pause().is_none()
            {
                self.active.remove(&session);
            }
        }
        with_messages
    }

    fn inbox(&mut self, session: &SessionId) -> &mut Inbox {
        self.changed.insert(session.clone());
        self.active.entry(session.clone()).or_default()
    }

    fn delivery(&self, cx: &mut Context, session: &SessionId, id: &str) -> Delivery {
        let mut delivery = Delivery { id: id.to_owned(), ..Delivery::default() };
        let Some(Inbox { queue, in_memory, continuation, .. }) = self.active.get(session) else {
            return delivery;
        };
        delivery.joins_turn = queue.is_released(id);
        if continuation.as_deref() == Some(id) {
            delivery.text = Some(text::GO_ON.into());
        } else if !in_memory.contains(id) && queue.get(id).is_some_and(|message| !message.is_with_host) {
            delivery.content = report(cx, self.store.content(session.as_str(), id)).flatten();
            delivery.text = self.store.text(session.as_str(), id).map(str::to_owned);
        }
        delivery
    }
}

impl Inbox {
    fn lineup(&self) -> Lineup {
        let entry =
            |message: &Message| LineupEntry { id: message.id.clone(), is_with_host: message.is_with_host };
        Lineup {
            messages: self.queue.unsent().map(entry).collect(),
            is_paused: self.queue.pause().is_some(),
            resumes_at_prompt: self.queue.resumes_at_prompt(),
        }
    }

    /// The messages whose content to ask for. The host delivers its own after any turn that completes, so
    /// they are taken over as soon as one has to wait for more than the turn before it.
    fn start_take_overs(&mut self) -> Vec<String> {
        let mut after_ours = self.queue.unsent().skip_while(|message| message.is_with_host);
        let must_wait = after_ours.any(|message| message.is_with_host) || !self.queue.resumes_at_prompt();
        self.needs_all_content &= self.queue.unsent().any(|message| message.is_with_host);
        if !must_wait && !self.needs_all_content {
            return Vec::new();
        }
        let is_ready = |id: &String| {
            !self.unwritten.contains(id) && !self.unclaimed.contains(id) && !self.take_overs.contains_key(id)
        };
        let ready = self.queue.waiting().filter(|message| message.is_with_host && is_ready(&message.id));
        let ids: Vec<_> = ready.map(|message| message.id.clone()).collect();
        self.take_overs.extend(ids.iter().map(|id| (id.clone(), TakeOver::Fetching)));
        ids
    }
}

fn report<T>(cx: &mut Context, result: Result<T, StoreError>) -> Option<T> {
    result.map_err(|error| cx.notify_once("store", Level::Warning, &format!("Held messages: {error}"))).ok()
}
