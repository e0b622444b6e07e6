//! Puts a note in the result that completes a loop. The notes follow from the history alone, so every later request
//! has the same ones, after a restart and in a fork too.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use host_adapter::{Dialect, Edit, History, Message, Part, Role, SessionId, ToolKind, ToolStatus, ToolUse};
use lru::LruCache;
use serde_json::{Map, Value};

use crate::{Loop, LoopDetector, ToolCall};

/// Others are read from their start again.
const SESSIONS_IN_MEMORY: NonZeroUsize = NonZeroUsize::new(32).unwrap();

/// A model chooses these anew for each run of one command.
const REWORDED_ARGUMENTS: [&str; 2] = ["description", "timeout"];

pub(super) const STOPPED: &str = "Stopped a loop. The agent kept getting the same results from the same calls, \
                                  even after it was told so (maxRepeats).";

#[derive(Debug)]
struct Reading {
    /// How many messages have been read.
    read: usize,
    detector: LoopDetector,
    notes: Vec<Edit>,
}

#[derive(Debug)]
pub(super) struct LoopNotes {
    max_repeats: u32,
    dialect: &'static dyn Dialect,
    sessions: LruCache<SessionId, Reading>,
}

impl LoopNotes {
    pub fn new(max_repeats: u32, dialect: &'static dyn Dialect) -> Self {
        Self { max_repeats, dialect, sessions: LruCache::new(SESSIONS_IN_MEMORY) }
    }

    /// A loop whose last step `is_overlooked` gets no note, and is counted afresh.
    pub fn edits(
        &mut self,
        session: &SessionId,
        history: &History,
        mut is_overlooked: impl FnMut(&Message) -> bool,
    ) -> Vec<Edit> {
        let Self { max_repeats, dialect, .. } = *self;
        if max_repeats == 0 {
            return Vec::new();
        }
        let fresh = || LoopDetector::new(max_repeats);
        let reading = self.sessions.get_or_insert_mut_ref(session, || Reading {
            read: 0,
            detector: fresh(),
            notes: Vec::new(),
        });
        if history.unchanged < reading.read {
            let unchanged = &history.messages[..history.unchanged];
            reading.read = unchanged.iter().rposition(|message| message.role == Role::User).unwrap_or(0);
            reading.detector = fresh();
            reading.notes.retain(|note| note.messages().start < reading.read);
        }
        for (index, message) in history.messages.iter().enumerate().skip(reading.read) {
            if message.role == Role::User {
                reading.detector = fresh();
            }
            let Some((newest, _)) = results(message).next_back() else { continue };
            let requests: Vec<_> =
                results(message).map(|(_, tool)| (tool, request_of(tool, dialect))).collect();
            let calls = requests.iter().map(|(tool, arguments)| call(tool, arguments, dialect));
            let Some(found) = reading.detector.step(calls) else { continue };
            if is_overlooked(message) {
                reading.detector = fresh();
            } else {
                let text = note(found, max_repeats.max(2)).into();
                reading.notes.push(Edit::Annotate { message: index, part: newest, text });
            }
        }
        reading.read = history.messages.len();
        reading.notes.clone()
    }

    pub fn must_stop(&self, session: &SessionId) -> bool {
        self.sessions.peek(session).is_some_and(|reading| reading.detector.must_stop())
    }

    /// The detector holds on to the last results.
    pub fn forget(&mut self, session: &SessionId) {
        self.sessions.pop(session);
    }
}

/// The calls that have a result, with their places.
fn results(message: &Message) -> impl DoubleEndedIterator<Item = (usize, &ToolUse)> {
    message.parts.iter().enumerate().filter_map(|(index, part)| match part {
        Part::Tool(tool) if tool.status != ToolStatus::Absent => Some((index, tool)),
        _ => None,
    })
}

/// What a call was asked to do. A shell's command comes first and unescaped, so that a `sleep` in it is found.
fn request_of<'a>(tool: &'a ToolUse, dialect: &dyn Dialect) -> Cow<'a, str> {
    if dialect.kind(&tool.name) != ToolKind::Shell || tool.subject.is_empty() {
        return Cow::Borrowed(&tool.input);
    }
    let mut others: Map<String, Value> = serde_json::from_str(&tool.input).unwrap_or_default();
    others.retain(|name, value| !REWORDED_ARGUMENTS.contains(&&**name) && *value != tool.subject);
    Cow::Owned(format!("{}\n{}", tool.subject, Value::Object(others)))
}

fn call<'a>(tool: &'a ToolUse, arguments: &'a str, dialect: &dyn Dialect) -> ToolCall<'a> {
    let kind = dialect.kind(&tool.name);
    // An image may differ while the words around it do not.
    let rest = if tool.has_attachments { tool.call_id.as_str().into() } else { tool.more_output.clone() };
    let is_command = matches!(kind, ToolKind::Shell | ToolKind::Other);
    ToolCall { tool: &tool.name, arguments, is_command, result: [tool.output.clone(), rest] }
}

fn note(Loop { calls, repeats }: Loop, max_repeats: u32) -> String {
    let subject = match calls {
        1 => "this call has now given the same result".to_owned(),
        _ => format!("the last {calls} calls have now given the same results"),
    };
    format!(
        "[oneshot: {subject} {repeats} times in a row, timings aside. You are in a loop. Try something else, or say \
         what blocks you. {max_repeats} more rounds will stop the turn.]"
    )
}
