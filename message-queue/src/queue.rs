use crate::{Action, Event, Message, Mode, Outcome, Pause};
use std::time::Duration;

/// How long a message may take to reach the transcript, and then to start its turn. A host may have large
/// attachments to store, and some messages ask for no reply.
const TURN_START: Duration = Duration::from_secs(10);
/// How long to listen for a turn that may have started unheard.
const SETTLING: Duration = Duration::from_secs(1);
/// The waits for a sent message to arrive, one for each attempt.
const SEND_WAITS: [Duration; 4] =
    [Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4), Duration::from_secs(8)];

#[derive(Debug, Default)]
enum Turn {
    #[default]
    Idle,
    /// A turn should start soon, so the session already counts as busy.
    Expected {
        until: Duration,
    },
    Running,
}

#[derive(Debug)]
struct Entry {
    message: Message,
    /// Released by the user, so it does not wait for the turn to end.
    is_released: bool,
    attempts: usize,
    /// Set while it is on its way to the transcript.
    due: Option<Duration>,
}

impl Entry {
    fn put_back(&mut self) {
        (self.is_released, self.attempts, self.due) = (false, 0, None);
    }
}

/// One session's held messages. Times are durations since any fixed moment.
#[derive(Debug, Default)]
pub struct Queue {
    entries: Vec<Entry>,
    turn: Turn,
    /// The message that was last let through, until it arrives.
    passing: Option<String>,
    pause: Option<Pause>,
}

impl Queue {
    /// An empty queue in an idle session.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a message that the user sends now has to wait.
    pub fn should_hold(&self, mode: Mode) -> bool {
        mode == Mode::Hold && self.is_busy()
    }

    /// Whether a turn is running or about to.
    pub fn is_busy(&self) -> bool {
        !matches!(self.turn, Turn::Idle) || self.entries.iter().any(|entry| entry.due.is_some())
    }

    /// Why the queue is paused, if it is. An empty queue can only be paused [by the user](Pause::ByUser).
    pub fn pause(&self) -> Option<Pause> {
        self.pause
    }

    /// Whether the user's next prompt would end a pause. After a turn that went wrong it may be a mere question, so
    /// tasks go on only when the user says so.
    pub fn resumes_at_prompt(&self) -> bool {
        match self.pause {
            None | Some(Pause::NotStarted) => true,
            Some(Pause::ByUser) => false,
            Some(_) => !self.unsent().any(|message| message.is_task),
        }
    }

    /// The messages that wait, in the order in which they will be sent.
    pub fn waiting(&self) -> impl Iterator<Item = &Message> {
        self.entries.iter().filter(|entry| entry.due.is_none()).map(|entry| &entry.message)
    }

    /// The messages that must stay in storage: those that wait, and the one on its way.
    pub fn unsent(&self) -> impl Iterator<Item = &Message> {
        self.entries.iter().map(|entry| &entry.message)
    }

    /// The unsent message with this id.
    pub fn get(&self, id: &str) -> Option<&Message> {
        self.unsent().find(|message| message.id == id)
    }

    /// Whether this message is meant to join a running turn.
    pub fn is_released(&self, id: &str) -> bool {
        self.position(id).is_some_and(|index| self.entries[index].is_released)
    }

    /// When to pass [`Event::Tick`].
    pub fn deadline(&self) -> Option<Duration> {
        let start = if let Turn::Expected { until } = self.turn { Some(until) } else { None };
        self.entries.iter().filter_map(|entry| entry.due).chain(start).min()
    }

    /// Applies `event`, and returns what follows from it.
    pub fn handle(&mut self, event: Event, now: Duration) -> Vec<Action> {
        let mut actions = Vec::new();
        match event {
            Event::Held(message) => self.hold(message),
            Event::Added(message) => self.add(message),
            Event::Changed(message) => self.change(message),
            Event::Moved { id, before } => self.reorder(&id, before.as_deref()),
            Event::Passed(id) => {
                self.end_automatic_pause();
                self.passing = Some(id);
                self.expect_turn(now + TURN_START);
            }
            Event::Arrived(id) => self.arrive(&id, now),
            Event::Removed(id) => self.entries.retain(|entry| entry.message.id != id),
            Event::Restored(messages) => self.restore(messages),
            Event::Continue => {
                self.pause = None;
                self.expect_turn(now + SETTLING);
            }
            Event::TurnStarted => self.turn = Turn::Running,
            Event::TurnEnded(outcome) => actions.extend(self.end_turn(outcome)),
            Event::Pause => self.pause = Some(Pause::ByUser),
            Event::Resume => self.pause = None,
            Event::ResumeWith(message) => {
                self.insert(0, message);
                self.pause = None;
            }
            Event::Release(ids) => self.release(&ids),
            Event::ReleaseFailed => self.put_back_released(),
            Event::Tick => actions.extend(self.expire(now)),
        }
        if self.entries.is_empty() {
            self.end_automatic_pause();
        }
        actions.extend(self.send_next(now));
        actions
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.message.id == id)
    }

    fn insert(&mut self, index: usize, message: Message) {
        if self.position(&message.id).is_none() {
            self.entries.insert(index, Entry { message, is_released: false, attempts: 0, due: None });
        }
    }

    /// Whether there was one.
    fn end_automatic_pause(&mut self) -> bool {
        self.resumes_at_prompt() && self.pause.take().is_some()
    }

    fn hold(&mut self, message: Message) {
        if self.position(&message.id).is_some() {
            return;
        }
        // The first prompt after a pause is usually a correction, so it goes first. A host's inbox keeps its order.
        let is_correction = self.end_automatic_pause();
        let goes_first = is_correction && !self.unsent().any(|other| other.is_with_host);
        self.insert(if goes_first { 0 } else { self.entries.len() }, message);
    }

    fn add(&mut self, message: Message) {
        if !self.is_busy() {
            self.pause.get_or_insert(Pause::NotStarted);
        }
        self.insert(self.entries.len(), message);
    }

    fn change(&mut self, message: Message) {
        if let Some(index) = self.position(&message.id) {
            self.entries[index].message = message;
        }
    }

    /// What is on its way stays in front.
    fn reorder(&mut self, id: &str, before: Option<&str>) {
        let Some(from) = self.position(id).filter(|index| self.entries[*index].due.is_none()) else { return };
        let entry = self.entries.remove(from);
        // If the other has been sent meanwhile, it was the first.
        let to = before.map_or(self.entries.len(), |other| self.position(other).unwrap_or(0));
        self.entries.insert(to.max(self.on_their_way()), entry);
    }

    fn on_their_way(&self) -> usize {
        self.entries.iter().take_while(|entry| entry.due.is_some()).count()
    }

    fn restore(&mut self, messages: Vec<Message>) {
        if self.entries.is_empty() {
            self.pause.get_or_insert(Pause::Restarted);
        }
        for message in messages {
            self.insert(self.entries.len(), message);
        }
    }

    fn arrive(&mut self, id: &str, now: Duration) {
        let was_held = self.position(id).map(|index| self.entries.remove(index)).is_some();
        if self.passing.take_if(|passing| passing == id).is_some() || was_held {
            self.expect_turn(now + TURN_START);
        }
    }

    fn expect_turn(&mut self, until: Duration) {
        if !matches!(self.turn, Turn::Running) {
            self.turn = Turn::Expected { until };
        }
    }

    fn end_turn(&mut self, outcome: Outcome) -> Option<Action> {
        if !matches!(self.turn, Turn::Running) {
            return None;
        }
        self.turn = Turn::Idle;
        match outcome {
            Outcome::Failed => self.stop(Pause::Failed),
            Outcome::Aborted => self.stop(Pause::Aborted),
            Outcome::Completed => None,
        }
    }

    fn stop(&mut self, reason: Pause) -> Option<Action> {
        self.entries.iter_mut().for_each(Entry::put_back);
        if self.entries.is_empty() || self.pause == Some(Pause::ByUser) {
            return None;
        }
        self.pause.replace(reason).is_none().then_some(Action::Announce(reason))
    }

    /// Released messages go ahead of the others, and end a pause that the user did not ask for.
    fn release(&mut self, ids: &[String]) {
        for entry in self.entries.iter_mut().filter(|entry| ids.contains(&entry.message.id)) {
            entry.is_released = true;
        }
        if self.entries.iter().any(|entry| entry.is_released) {
            self.end_automatic_pause();
        }
        let on_their_way = self.on_their_way();
        self.entries[on_their_way..].sort_by_key(|entry| !entry.is_released);
    }

    fn put_back_released(&mut self) {
        let stuck = self.entries.iter_mut().filter(|entry| entry.is_released && entry.message.is_with_host);
        stuck.for_each(Entry::put_back);
    }

    fn expire(&mut self, now: Duration) -> Option<Action> {
        if matches!(self.turn, Turn::Expected { until } if until <= now) {
            self.turn = Turn::Idle;
        }
        let overdue = self.entries.iter_mut().find(|entry| entry.due.is_some_and(|due| due <= now))?;
        overdue.due = None;
        if overdue.attempts < SEND_WAITS.len() {
            return None;
        }
        // The host will still deliver it, only not early.
        if overdue.is_released && overdue.message.is_with_host {
            self.put_back_released();
            return None;
        }
        self.stop(Pause::Undeliverable)
    }

    fn send_next(&mut self, now: Duration) -> Option<Action> {
        let next = self.entries.first_mut().filter(|next| next.due.is_none())?;
        let its_turn = matches!(self.turn, Turn::Idle) && self.pause.is_none();
        if !its_turn && !next.is_released {
            return None;
        }
        next.due = Some(now + *SEND_WAITS.get(next.attempts)?);
        next.attempts += 1;
        Some(Action::Send(next.message.id.clone()))
    }
}
