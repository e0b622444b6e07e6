//! Follows each session's latest turn, and puts it on the receipt if the queue had to do with it.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use host_adapter::{Context, Level, Millis, Outcome, SessionId};
use host_adapter_files::JournalError;
use lru::LruCache;

use super::receipt::{CUT_SHORT, Entry, Owner, ReceiptFile, Record, Status, Task, TimerAnswer};
use crate::Message;

/// Others are read from their receipts again.
const SESSIONS_IN_MEMORY: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// Of a question or an answer.
const MAX_ANSWER_CHARS: usize = 300;
const STOPPED: &str = "The turn was stopped";

struct Turn {
    record: Record,
    /// Up to this time, its duration has been counted.
    counted_until: Millis,
    /// An ordinary prompt is on the receipt only once a message has waited for it.
    is_on_receipt: bool,
    was_queued: bool,
    running_mark: Option<File>,
}

#[derive(Default)]
struct Latest {
    turn: Option<Turn>,
    has_file: bool,
}

/// Sessions here are top-level ones.
pub(super) struct Turns {
    folder: PathBuf,
    project: PathBuf,
    sessions: LruCache<SessionId, Latest>,
}

impl Turns {
    pub fn new(folder: PathBuf, project: PathBuf) -> Self {
        Self { folder, project, sessions: LruCache::new(SESSIONS_IN_MEMORY) }
    }

    /// A message has started a turn. A host may go from one to the next without a rest.
    pub fn begin(&mut self, cx: &mut Context, session: &SessionId, message: &Message, was_queued: bool) {
        let failed = self.running(session).is_some_and(|turn| turn.record.task.reason.is_some());
        self.end(cx, session, if failed { Outcome::Failed } else { Outcome::Completed });
        self.abandon(cx, session);
        let task = Task { status: Status::Running, started_at: Some(cx.now()), ..Task::not_run(message) };
        let record = Record { task, host: cx.host().id.clone(), can_go_on: true, is_added: message.is_task };
        let turn = Turn {
            record,
            counted_until: cx.now(),
            is_on_receipt: was_queued,
            was_queued,
            running_mark: None,
        };
        self.latest(cx, session, false).turn = Some(turn);
        self.save(cx, session);
    }

    /// The failed task runs again.
    pub fn go_on(&mut self, cx: &mut Context, session: &SessionId) {
        let Some(turn) = &mut self.latest(cx, session, false).turn else { return };
        (turn.record.task.status, turn.record.task.reason) = (Status::Running, None);
        (turn.record.host, turn.counted_until) = (cx.host().id.clone(), cx.now());
        self.save(cx, session);
    }

    /// The session is busy, perhaps with a task that began before the runtime restarted.
    pub fn note_busy(&mut self, cx: &mut Context, session: &SessionId) {
        self.latest(cx, session, true);
    }

    /// A message waits for the latest turn, or for the user.
    pub fn note_queue(&mut self, cx: &mut Context, session: &SessionId) {
        let turn = self.latest(cx, session, false).turn.as_mut();
        let is_news = turn
            .is_some_and(|turn| turn.record.can_go_on && !std::mem::replace(&mut turn.is_on_receipt, true));
        if is_news {
            self.save(cx, session);
        }
        self.create_file(cx, session);
    }

    pub fn note_cost(&mut self, cx: &mut Context, session: &SessionId, dollars: f64) {
        let Some(turn) = self.running(session) else { return };
        turn.record.task.cost += dollars;
        turn.count_time(cx.now());
        if turn.is_on_receipt {
            let Task { cost, duration_ms, .. } = turn.record.task;
            self.append(cx, session, &Entry::Progress { cost, duration_ms });
        }
    }

    pub fn note_answers(&mut self, cx: &mut Context, session: &SessionId, answers: &[(String, String)]) {
        if answers.is_empty() {
            return;
        }
        let Some(turn) = self.running(session) else { return };
        let short = |text| format!("{text:.MAX_ANSWER_CHARS$}");
        let answers = answers
            .iter()
            .map(|(question, answer)| TimerAnswer { question: short(question), answer: short(answer) });
        turn.record.task.answers.extend(answers);
        self.save(cx, session);
    }

    pub fn note_failure(&mut self, session: &SessionId, reason: String) {
        if let Some(turn) = self.running(session) {
            turn.record.task.reason = Some(reason);
        }
    }

    /// Whether a turn that came from the queue has ended.
    pub fn end(&mut self, cx: &mut Context, session: &SessionId, outcome: Outcome) -> bool {
        let Some(turn) = self.running(session) else { return false };
        turn.count_time(cx.now());
        let Record { task, can_go_on, is_added, .. } = &mut turn.record;
        (task.status, task.reason) = match outcome {
            Outcome::Completed => (Status::Done, None),
            Outcome::Failed => (Status::Failed, task.reason.take()),
            Outcome::Aborted => (Status::Failed, Some(STOPPED.into())),
        };
        // A prompt that was typed and then stopped is the user's to repeat, as it is without a queue.
        *can_go_on = outcome == Outcome::Failed || outcome == Outcome::Aborted && *is_added;
        let was_queued = turn.was_queued;
        self.save(cx, session);
        was_queued
    }

    pub fn is_running(&mut self, session: &SessionId) -> bool {
        self.running(session).is_some()
    }

    /// The task that failed, if the model may still go on with it.
    pub fn unfinished(&mut self, cx: &mut Context, session: &SessionId) -> Option<Task> {
        let Record { task, can_go_on, .. } = &self.latest(cx, session, false).turn.as_ref()?.record;
        (task.status == Status::Failed && *can_go_on).then(|| task.clone())
    }

    /// The failed task stays failed.
    pub fn abandon(&mut self, cx: &mut Context, session: &SessionId) {
        if self.unfinished(cx, session).is_some()
            && let Some(turn) = &mut self.latest(cx, session, false).turn
        {
            turn.record.can_go_on = false;
            self.save(cx, session);
        }
    }

    pub fn receipt(&mut self, cx: &mut Context, session: &SessionId) -> Vec<Task> {
        let file = self.file(cx, session);
        let mut tasks = report(cx, file.read()).map(|receipt| file.tasks(receipt)).unwrap_or_default();
        if let Some(turn) = self.running(session).filter(|turn| turn.is_on_receipt) {
            turn.count_time(cx.now());
            tasks.pop_if(|last| last.id == turn.record.task.id);
            tasks.push(turn.record.task.clone());
        }
        tasks
    }

    pub fn delete(&mut self, cx: &mut Context, session: &SessionId) {
        self.sessions.pop(session);
        let removed = self.file(cx, session).remove();
        report(cx, removed);
    }

    fn running(&mut self, session: &SessionId) -> Option<&mut Turn> {
        self.sessions
            .get_mut(session)?
            .turn
            .as_mut()
            .filter(|turn| turn.record.task.status == Status::Running)
    }

    fn latest(&mut self, cx: &mut Context, session: &SessionId, is_busy: bool) -> &mut Latest {
        let file = self.file(cx, session);
        self.sessions.get_or_insert_mut_ref(session, || {
            let mut receipt = report(cx, file.read()).unwrap_or_default();
            let turn = receipt.records.pop().and_then(|record| Turn::restored(cx, record, &file, is_busy));
            Latest { turn, has_file: receipt.owner.is_some() }
        })
    }

    fn save(&mut self, cx: &mut Context, session: &SessionId) {
        let file = self.file(cx, session);
        let turn = self.sessions.get_mut(session).and_then(|latest| latest.turn.as_ref());
        let Some(record) = turn.filter(|turn| turn.is_on_receipt).map(|turn| turn.record.clone()) else {
            return;
        };
        let is_running = record.task.status == Status::Running;
        self.create_file(cx, session);
        let mark = if is_running { file.mark_running() } else { None };
        self.append(cx, session, &Entry::Task(record));
        if let Some(turn) = &mut self.latest(cx, session, false).turn {
            turn.running_mark = mark;
        }
    }

    fn create_file(&mut self, cx: &mut Context, session: &SessionId) {
        if !std::mem::replace(&mut self.latest(cx, session, false).has_file, true) {
            let (project, database) = (self.project.clone(), cx.host().database.clone());
            self.append(
                cx,
                session,
                &Entry::Owner(Owner { session: session.to_string(), project, database }),
            );
        }
    }

    fn append(&self, cx: &mut Context, session: &SessionId, entry: &Entry) {
        let appended = self.file(cx, session).append(entry);
        report(cx, appended);
    }

    fn file(&self, cx: &Context, session: &SessionId) -> ReceiptFile {
        ReceiptFile::of(&self.folder, &cx.host().database, session.as_str())
    }
}

impl Turn {
    /// `None` if another process runs it.
    fn restored(cx: &Context, mut record: Record, file: &ReceiptFile, is_busy: bool) -> Option<Self> {
        let mut running_mark = None;
        if record.task.status == Status::Running {
            let is_same_host = record.host == cx.host().id;
            if is_same_host && is_busy {
                running_mark = file.mark_running();
            } else if file.is_running() {
                return None;
            } else {
                (record.task.status, record.task.reason) = (Status::Failed, Some(CUT_SHORT.into()));
                // A prompt that was typed is the user's to repeat, as it is without a queue.
                record.can_go_on = record.is_added;
            }
        }
        Some(Self { record, counted_until: cx.now(), is_on_receipt: true, was_queued: true, running_mark })
    }

    fn count_time(&mut self, now: Millis) {
        self.record.task.duration_ms += now.saturating_sub(std::mem::replace(&mut self.counted_until, now));
    }
}

/// Only logged: the user has been told by the store, which shares the folder.
fn report<T>(cx: &mut Context, result: Result<T, JournalError>) -> Option<T> {
    let text = |error| format!("[message-queue] The receipt is incomplete: {error}");
    result.map_err(|error| cx.log(Level::Warning, text(error))).ok()
}
