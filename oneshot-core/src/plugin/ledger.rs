//! What each session and each day has cost, in journals that all processes share.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use host_adapter::{Millis, SessionId};
use host_adapter_files::{Journal, JournalError, file_name_for, remove_files_unused_for};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use lru::LruCache;
use serde::{Deserialize, Serialize};

use crate::{Account, Scope, Spending};

const FORMAT: u32 = 1;
/// Others are read from their files again.
const SESSIONS_IN_MEMORY: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// A session can be deleted with nobody listening, so the figures of one that rests this long are dropped.
const KEPT_FOR: Duration = Duration::from_hours(90 * 24);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Entry {
    /// A turn began with the prompt of this id.
    Turn(String),
    /// The turn goes on under the prompt of this id.
    SameTurn(String),
    Step,
    Spent(f64),
    /// Dollars beyond the cap of the journal's own scope.
    Extra(f64),
    ExtraForTurn(f64),
    ExtraForNextTurn(f64),
    /// The step with this id completed a loop while the plugin was off, and so must never get a note.
    OverlookedLoop(String),
}

/// The sum of a journal. A day's has no turns.
#[derive(Debug, Default)]
struct Totals {
    whole: Account,
    turn: Account,
    turn_steps: u32,
    prompt: String,
    extra_for_next_turn: f64,
    overlooked_loops: HashSet<String>,
}

impl Totals {
    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Turn(prompt) if prompt == self.prompt => {}
            Entry::Turn(prompt) => {
                let turn = Account { spent: 0.0, extra: self.extra_for_next_turn };
                (self.turn, self.prompt, self.turn_steps, self.extra_for_next_turn) = (turn, prompt, 0, 0.0);
            }
            Entry::SameTurn(prompt) => self.prompt = prompt,
            Entry::Step => self.turn_steps += 1,
            Entry::Spent(dollars) => {
                self.whole.spent += dollars;
                self.turn.spent += dollars;
            }
            Entry::Extra(dollars) => self.whole.extra += dollars,
            Entry::ExtraForTurn(dollars) => self.turn.extra += dollars,
            Entry::ExtraForNextTurn(dollars) => self.extra_for_next_turn += dollars,
            Entry::OverlookedLoop(step) => _ = self.overlooked_loops.insert(step),
        }
    }
}

/// A journal with its sum. What cannot be written still counts in this process.
#[derive(Debug)]
struct Book {
    journal: Option<Journal<Entry>>,
    totals: Totals,
    is_readable: bool,
    problem: Option<JournalError>,
}

impl Book {
    fn open(folder: Option<&Path>, name: &str) -> Self {
        let journal = folder.map(|folder| Journal::at(folder.join(name), FORMAT));
        let mut book = Self { journal, totals: Totals::default(), is_readable: true, problem: None };
        book.catch_up();
        book
    }

    fn record(&mut self, entry: Entry) {
        if let Some(journal) = &self.journal
            && self.is_readable
        {
            match journal.append(&entry) {
                Ok(()) => return,
                Err(error) => self.problem = Some(error),
            }
        }
        self.catch_up();
        self.totals.add(entry);
    }

    fn catch_up(&mut self) -> &Totals {
        if let Some(journal) = &mut self.journal {
            let read = journal.read_new();
            self.is_readable = read.is_ok();
            match read {
                Ok(entries) => entries.into_iter().for_each(|entry| self.totals.add(entry)),
                Err(error) => self.problem = Some(error),
            }
        }
        &self.totals
    }
}

/// Sessions here are top-level ones.
#[derive(Debug)]
pub(super) struct Ledger {
    /// `None` keeps everything in memory.
    folder: Option<PathBuf>,
    sessions: LruCache<SessionId, Book>,
    today: Option<(Date, Book)>,
}

impl Ledger {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, sessions: LruCache::new(SESSIONS_IN_MEMORY), today: None }
    }

    /// Whether this is a turn other than the last.
    pub fn note_prompt(&mut self, session: &SessionId, prompt: &str) -> bool {
        let book = self.session(session);
        let is_new = book.totals.prompt != prompt && book.catch_up().prompt != prompt;
        if is_new {
            book.record(Entry::Turn(prompt.to_owned()));
        }
        is_new
    }

    pub fn note_repeated_prompt(&mut self, session: &SessionId, prompt: &str) {
        let book = self.session(session);
        if book.catch_up().prompt != prompt {
            book.record(Entry::SameTurn(prompt.to_owned()));
        }
    }

    pub fn note_step(&mut self, session: &SessionId) {
        self.session(session).record(Entry::Step);
    }

    pub fn note_cost(&mut self, session: &SessionId, dollars: f64, now: Millis) {
        self.session(session).record(Entry::Spent(dollars));
        self.day(now).record(Entry::Spent(dollars));
    }

    pub fn overlook_loop(&mut self, session: &SessionId, step: &str) {
        self.session(session).record(Entry::OverlookedLoop(step.into()));
    }

    pub fn is_loop_overlooked(&mut self, session: &SessionId, step: &str) -> bool {
        self.session(session).catch_up().overlooked_loops.contains(step)
    }

    /// Between turns, a raise of the turn's cap is for the next one.
    pub fn raise(&mut self, session: &SessionId, scope: Scope, dollars: f64, is_in_turn: bool, now: Millis) {
        match scope {
            Scope::Day => self.day(now).record(Entry::Extra(dollars)),
            Scope::Session => self.session(session).record(Entry::Extra(dollars)),
            Scope::Turn if is_in_turn => self.session(session).record(Entry::ExtraForTurn(dollars)),
            Scope::Turn => self.session(session).record(Entry::ExtraForNextTurn(dollars)),
            Scope::TurnSteps => {}
        }
    }

    /// With the latest turn's figures.
    pub fn spending(&mut self, session: &SessionId, now: Millis) -> Spending {
        let day = self.day(now).catch_up().whole;
        let Totals { whole, turn, turn_steps, .. } = *self.session(session).catch_up();
        Spending { turn, session: whole, day, turn_steps }
    }

    /// As it will be when the next turn starts.
    pub fn spending_at_next_turn(&mut self, session: &SessionId, now: Millis) -> Spending {
        let spending = self.spending(session, now);
        let extra = self.session(session).totals.extra_for_next_turn;
        Spending { turn: Account { spent: 0.0, extra }, turn_steps: 0, ..spending }
    }

    pub fn delete(&mut self, session: &SessionId) -> Result<(), JournalError> {
        self.sessions.pop(session);
        let path = self.subfolder("sessions").map(|folder| folder.join(file_name(session)));
        path.map_or(Ok(()), |path| Journal::<Entry>::at(path, FORMAT).remove())
    }

    /// What went wrong with the session's journal or today's since the last call.
    pub fn take_problem(&mut self, session: &SessionId) -> Option<JournalError> {
        let of_day = self.today.as_mut().and_then(|(_, book)| book.problem.take());
        self.sessions.peek_mut(session).and_then(|book| book.problem.take()).or(of_day)
    }

    fn session(&mut self, session: &SessionId) -> &mut Book {
        let folder = self.subfolder("sessions");
        self.sessions.get_or_insert_mut_ref(session, || Book::open(folder.as_deref(), &file_name(session)))
    }

    fn day(&mut self, now: Millis) -> &mut Book {
        let time = Timestamp::from_millisecond(now.cast_signed()).unwrap_or_default();
        let date = TimeZone::system().to_datetime(time).date();
        self.today.take_if(|(open, _)| *open != date);
        let folders = self.subfolder("days").zip(self.subfolder("sessions"));
        let open = || {
            let book = Book::open(folders.as_ref().map(|(days, _)| &**days), &format!("{date}.jsonl"));
            if let Some((days, sessions)) = folders {
                std::thread::spawn(move || {
                    [days, sessions].map(|folder| remove_files_unused_for(&folder, KEPT_FOR))
                });
            }
            (date, book)
        };
        &mut self.today.get_or_insert_with(open).1
    }

    fn subfolder(&self, name: &str) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(name))
    }
}

fn file_name(session: &SessionId) -> String {
    format!("{}.jsonl", file_name_for(session.as_str()))
}
