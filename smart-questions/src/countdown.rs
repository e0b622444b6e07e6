//! Decides when a recommendation is given. Times are durations since any fixed moment.

use crate::Selection;
use lru::LruCache;
use std::{num::NonZeroUsize, time::Duration};

/// Past this many open requests, the oldest is forgotten and so left to the user.
pub const MAX_OPEN_REQUESTS: usize = 256;

/// How many closed requests, and how many conversations' counts, are kept.
const REMEMBERED: NonZeroUsize = NonZeroUsize::new(1024).expect("not zero");

/// Where a request comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The session that asks.
    pub session: String,
    /// The session that the user talks in: `session` itself, or a subagent's topmost parent.
    pub conversation: String,
    /// The agent that asks, if known.
    pub agent: Option<String>,
}

impl Origin {
    /// A session that is no subagent's.
    pub fn root(session: &str) -> Self {
        Self { session: session.to_owned(), conversation: session.to_owned(), agent: None }
    }

    pub(crate) fn belongs_to(&self, session: &str) -> bool {
        self.session == session || self.conversation == session
    }
}

/// How far an open request has come. Nothing leads back to [`Phase::Counting`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// It will be answered.
    Counting {
        /// When.
        until: Duration,
    },
    /// The user touched the keyboard, or sent a message.
    Interrupted,
    /// The conversation has used up its automatic answers.
    OverLimit,
    /// The answer has been handed out.
    Answered,
    /// The answer did not reach the host.
    Failed,
}

/// A request that has a recommendation and has not been closed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The caller's name for it, never used for another request.
    pub id: String,
    /// Who asks.
    pub origin: Origin,
    /// What is picked when the time is up.
    pub selection: Selection,
    /// How far it has come.
    pub phase: Phase,
}

impl Request {
    /// When it will be answered, if it will.
    pub fn deadline(&self) -> Option<Duration> {
        match self.phase {
            Phase::Counting { until } => Some(until),
            _ => None,
        }
    }
}

/// The countdowns of all sessions. Events may come late or twice: a request is answered at most once.
#[derive(Debug)]
pub struct Countdowns {
    timeout: Duration,
    max_consecutive: u32,
    open: Vec<Request>,
    closed: LruCache<String, ()>,
    /// Automatic answers in each conversation since the user last spoke in it.
    consecutive: LruCache<String, u32>,
}

impl Countdowns {
    /// Answers after `timeout`, at most `max_consecutive` times between two words from the user.
    pub fn new(timeout: Duration, max_consecutive: u32) -> Self {
        Self {
            timeout,
            max_consecutive,
            open: Vec::new(),
            closed: LruCache::new(REMEMBERED),
            consecutive: LruCache::new(REMEMBERED),
        }
    }

    /// How many answers in a row each conversation has had, the least recent conversation first.
    pub fn answers_in_a_row(&self) -> Vec<(String, u32)> {
        self.consecutive.iter().rev().map(|(conversation, count)| (conversation.clone(), *count)).collect()
    }

    /// Goes on from an earlier [`Self::answers_in_a_row`].
    pub fn restore_answers_in_a_row(&mut self, counts: Vec<(String, u32)>) {
        for (conversation, count) in counts {
            self.consecutive.put(conversation, count);
        }
    }

    /// Opens a request and gives its first phase, or `None` if `id` has been seen before.
    pub fn ask(&mut self, id: &str, origin: Origin, selection: Selection, now: Duration) -> Option<Phase> {
        if self.closed.contains(id) || self.get(id).is_some() {
            return None;
        }
        if self.open.len() == MAX_OPEN_REQUESTS {
            self.closed.put(self.open.remove(0).id, ());
        }
        // Running countdowns count too, so that no panel promises an answer that the limit then forbids.
        let given = self.consecutive.get(&origin.conversation).copied().unwrap_or(0);
        let promised =
            self.counting().filter(|other| other.origin.conversation == origin.conversation).count();
        let phase = if promised < self.max_consecutive.saturating_sub(given) as usize {
            Phase::Counting { until: now.saturating_add(self.timeout) }
        } else {
            Phase::OverLimit
        };
        self.open.push(Request { id: id.to_owned(), origin, selection, phase });
        Some(phase)
    }

    /// The requests to answer now. Report how each went with [`Self::close`] or [`Self::fail`].
    #[must_use]
    pub fn expire(&mut self, now: Duration) -> Vec<Request> {
        let mut due = Vec::new();
        for request in self.open.iter_mut().filter(|request| request.deadline().is_some_and(|at| at <= now)) {
            request.phase = Phase::Answered;
            *self.consecutive.get_or_insert_mut(request.origin.conversation.clone(), || 0) += 1;
            due.push(request.clone());
        }
        due
    }

    /// When [`Self::expire`] next has something to give.
    pub fn next_deadline(&self) -> Option<Duration> {
        self.open.iter().filter_map(Request::deadline).min()
    }

    /// Nobody could see the questions for this long, as when the machine slept, so it does not count.
    pub fn postpone(&mut self, by: Duration) {
        for request in &mut self.open {
            if let Phase::Counting { until } = &mut request.phase {
                *until = until.saturating_add(by);
            }
        }
    }

    /// The user pressed a key, pasted or sent a message in `session`: its countdowns, and its subagents', stop for good.
    pub fn interrupt(&mut self, session: &str) {
        for request in &mut self.open {
            if request.deadline().is_some() && request.origin.belongs_to(session) {
                request.phase = Phase::Interrupted;
            }
        }
    }

    /// The user wrote, answered or dismissed something in `conversation`, which starts its count afresh.
    pub fn user_spoke(&mut self, conversation: &str) {
        self.consecutive.pop(conversation);
    }

    /// The request no longer waits, whoever ended it.
    pub fn close(&mut self, id: &str) {
        self.open.retain(|request| request.id != id);
        self.closed.put(id.to_owned(), ());
    }

    /// `session` went idle, was aborted or was deleted, so none of its requests waits any more.
    pub fn close_session(&mut self, session: &str) {
        for request in self.open.extract_if(.., |request| request.origin.session == session) {
            self.closed.put(request.id, ());
        }
    }

    /// The answer to `id` could not be delivered. True if the user has yet to be told.
    pub fn fail(&mut self, id: &str) -> bool {
        let answered =
            self.open.iter_mut().find(|request| request.id == id && request.phase == Phase::Answered);
        answered.map(|request| request.phase = Phase::Failed).is_some()
    }

    /// The open request called `id`.
    pub fn get(&self, id: &str) -> Option<&Request> {
        self.open.iter().find(|request| request.id == id)
    }

    /// The open requests of `session` and of its subagents, oldest first.
    pub fn open_in(&self, session: &str) -> impl Iterator<Item = &Request> {
        self.open.iter().filter(move |request| request.origin.belongs_to(session))
    }

    fn counting(&self) -> impl Iterator<Item = &Request> {
        self.open.iter().filter(|request| request.deadline().is_some())
    }
}
