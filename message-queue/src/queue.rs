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

/// Who keeps the messages while they wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeper {
    /// The caller, who is told when to [`Send`](Action::Send) each.
    Caller,
    /// The host, which has a queue of its own and drains it unasked. The [`Queue`] follows along.
    Host,
}

#[derive(Debug)]
enum Turn {
    Idle,
    /// A turn should start soon, so the session already counts as busy.
    Expected {
        until: Duration,
    },
    Running {
        failing: bool,
    },
}

#[derive(Debug)]
struct Entry {
    message: Message,
    /// Released by the user, so it does not wait for the turn to end.
    released: bool,
    attempts: usize,
    /// Set while it is on its way to the transcript.
    due: Option<Duration>,
}

/// One session's held messages. Times are durations since any fixed moment.
#[derive(Debug)]
pub struct Queue {
    keeper: Keeper,
    entries: Vec<Entry>,
    turn: Turn,
    /// The message that was last let through, until it arrives.
    passing: Option<String>,
    pause: Option<Pause>,
}

impl Queue {
    /// An empty queue in an idle session.
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, entries: Vec::new(), turn: Turn::Idle, passing: None, pause: None }
    }

    /// Whether a message that the user sends now has to wait.
    pub fn should_hold(&self, mode: Mode) -> bool {
        mode == Mode::Hold && self.is_busy()
    }

    /// Whether a turn is running or about to.
    pub fn is_busy(&self) -> bool {
        !matches!(self.turn, Turn::Idle) || self.entries.iter().any(|entry| entry.due.is_some())
    }

    /// Why the queue is paused, if it is. An empty queue never is.
    pub fn pause(&self) -> Option<Pause> {
        self.pause
    }

    /// The messages that wait, in the order in which they will be sent.
    pub fn waiting(&self) -> impl Iterator<Item = &Message> {
        self.entries.iter().filter(|entry| entry.due.is_none()).map(|entry| &entry.message)
    }

    /// The messages that must stay in storage: those that wait, and the one on its way.
    pub fn unsent(&self) -> impl Iterator<Item = &Message> {
        self.entries.iter().map(|entry| &entry.message)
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
            Event::Passed(id) => {
                if self.keeper == Keeper::Caller {
                    self.pause = None;
                }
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
            Event::TurnStarted => self.start_turn(),
            Event::TurnFailing => {
                if let Turn::Running { failing } = &mut self.turn {
                    *failing = true;
                }
            }
            Event::TurnEnded(outcome) => actions.extend(self.end_turn(outcome, now)),
            Event::Resume => actions.extend(self.resume()),
            Event::Release => actions.extend(self.release()),
            Event::Tick => actions.extend(self.expire(now)),
        }
        if self.entries.is_empty() {
            self.pause = None;
        }
        actions.extend(self.send_next(now));
        actions
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.message.id == id)
    }

    fn insert(&mut self, index: usize, message: Message) {
        if self.position(&message.id).is_none() {
            self.entries.insert(index, Entry { message, released: false, attempts: 0, due: None });
        }
    }

    fn hold(&mut self, message: Message) {
        let is_new = self.position(&message.id).is_none();
        // The first prompt after a pause is usually a correction, so it goes first.
        let corrects = is_new && self.keeper == Keeper::Caller && self.pause.take().is_some();
        self.insert(if corrects { 0 } else { self.entries.len() }, message);
    }

    fn restore(&mut self, messages: Vec<Message>) {
        let host_is_draining = self.keeper == Keeper::Host && matches!(self.turn, Turn::Running { .. });
        if self.entries.is_empty() && !host_is_draining {
            self.pause = Some(Pause::Restarted);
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
        if !matches!(self.turn, Turn::Running { .. }) {
            self.turn = Turn::Expected { until };
        }
    }

    fn start_turn(&mut self) {
        if !matches!(self.turn, Turn::Running { .. }) {
            self.turn = Turn::Running { failing: false };
            if self.keeper == Keeper::Host {
                self.pause = None;
                self.entries.iter_mut().for_each(|entry| entry.due = None);
            }
        }
    }

    fn end_turn(&mut self, outcome: Outcome, now: Duration) -> Option<Action> {
        let Turn::Running { failing } = self.turn else { return None };
        self.turn = Turn::Idle;
        match outcome {
            _ if failing => self.stop(Pause::Failed),
            Outcome::Failed => self.stop(Pause::Failed),
            Outcome::Aborted => self.stop(Pause::Aborted),
            Outcome::Completed => {
                // A host finishes only when its queue is empty. What is still listed here either came just now,
                // and starts another turn, or left while nobody was listening.
                if self.keeper == Keeper::Host {
                    self.entries.iter_mut().for_each(|entry| entry.due = Some(now + SETTLING));
                }
                None
            }
        }
    }

    fn stop(&mut self, reason: Pause) -> Option<Action> {
        for entry in &mut self.entries {
            (entry.released, entry.attempts, entry.due) = (false, 0, None);
        }
        (!self.entries.is_empty() && self.pause.replace(reason).is_none()).then_some(Action::Announce(reason))
    }

    fn resume(&mut self) -> Option<Action> {
        match self.keeper {
            Keeper::Caller => {
                self.pause = None;
                None
            }
            // The pause ends when the host starts a turn.
            Keeper::Host => self.entries.first().map(|entry| Action::Wake(entry.message.id.clone())),
        }
    }

    fn release(&mut self) -> Option<Action> {
        match self.keeper {
            Keeper::Caller => {
                self.entries.iter_mut().for_each(|entry| entry.released = true);
                self.resume()
            }
            Keeper::Host => (!self.entries.is_empty())
                .then(|| Action::Promote(self.unsent().map(|message| message.id.clone()).collect())),
        }
    }

    fn expire(&mut self, now: Duration) -> Option<Action> {
        if matches!(self.turn, Turn::Expected { until } if until <= now) {
            self.turn = Turn::Idle;
        }
        let is_overdue = |entry: &Entry| entry.due.is_some_and(|due| due <= now);
        if self.keeper == Keeper::Host {
            self.entries.retain(|entry| !is_overdue(entry));
        }
        let overdue = self.entries.first_mut().filter(|entry| is_overdue(entry))?;
        overdue.due = None;
        if overdue.attempts < SEND_WAITS.len() { None } else { self.stop(Pause::Undeliverable) }
    }

    fn send_next(&mut self, now: Duration) -> Option<Action> {
        let next = self.entries.first_mut()?;
        let its_turn = next.released || matches!(self.turn, Turn::Idle);
        if self.keeper == Keeper::Host || self.pause.is_some() || next.due.is_some() || !its_turn {
            return None;
        }
        next.due = Some(now + *SEND_WAITS.get(next.attempts)?);
        next.attempts += 1;
        Some(Action::Send(next.message.id.clone()))
    }
}
