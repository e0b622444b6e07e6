//! A conversation as headroom sees it, and what is worked out once for each message.

mod key;
mod message;
mod transcript;

use std::{fmt::Write, ops::Range, sync::Arc};

pub(crate) use self::key::Key;
use self::key::Keys;
pub use self::message::{Call, Message, Outcome, Part, Role, ToMessage};
use crate::{Config, Frame, Hash, Output, ToolKind, protect, tokens};

/// A message with its measurements.
pub(crate) struct Entry {
    pub message: Message,
    pub tokens: u64,
    /// The share of `tokens` that calls to headroom's tools take, and of that, what the model wrote.
    pub own_tokens: u64,
    pub own_written: u64,
    /// Covers the turn from its prompt up to this message.
    digest: Hash,
    /// Covers the whole history up to this message, so it names the request that ends here.
    pub trail: Key,
}

/// The output of a completed call.
pub(crate) struct ToolResult {
    pub message: usize,
    pub part: usize,
    pub call: Arc<Call>,
    pub text: Arc<str>,
    /// Where it came from, in one short line.
    pub label: String,
    pub key: Key,
    pub hash: Hash,
    pub chars: usize,
    pub tokens: u64,
    pub protected: bool,
    pub kind: ToolKind,
    pub frame: Frame,
}

impl ToolResult {
    pub fn output(&self) -> Output<'_> {
        Output { text: &self.text, kind: self.kind, subject: &self.call.subject, frame: &self.frame }
    }
}

/// The start of `text`, safe to show on a terminal.
pub(crate) fn one_line(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(MOST_CHARS).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

/// A prompt and everything up to the next one.
pub(crate) struct Turn {
    pub messages: Range<usize>,
    pub prompt: Key,
    pub key: Key,
}

#[derive(Default)]
pub(crate) struct Conversation {
    pub entries: Vec<Entry>,
    pub results: Vec<ToolResult>,
    pub turns: Vec<Turn>,
}

/// What a provider adds around each message and call.
const FRAME_TOKENS: u64 = 4;

impl Conversation {
    /// Takes the host's history, measuring only what follows its `unchanged` leading messages.
    pub fn update(&mut self, history: &[impl ToMessage], unchanged: usize, config: &Config) {
        let mut known = unchanged.min(self.entries.len()).min(history.len());
        // The caller's previous history may not be the last one that came here.
        if known > 0 && history[known - 1].to_message().id != self.entries[known - 1].message.id {
            known = 0;
        }
        self.entries.truncate(known);
        self.results.truncate(self.results.partition_point(|result| result.message < known));
        for message in &history[known..] {
            self.push(message.to_message(), config);
        }
        self.assign_keys();
    }

    fn push(&mut self, message: Message, config: &Config) {
        let earlier_digest =
            self.entries.last().filter(|_| message.role != Role::User).map(|entry| entry.digest);
        // Outputs, reasoning and notes stay out of a turn's identity, since hosts prune, drop and renew them.
        let mut identity = earlier_digest.map(|digest| digest.to_string()).unwrap_or_default();
        let (mut total, mut own_tokens, mut own_written) = (FRAME_TOKENS, 0, 0);
        for (index, part) in message.parts.iter().enumerate() {
            let call = match part {
                Part::Text(text) => {
                    let _ = write!(identity, "\0{text}");
                    total += tokens::estimate(text);
                    continue;
                }
                Part::Reasoning { length, .. } => {
                    total += length / 4;
                    continue;
                }
                Part::Attachment(_) => continue,
                Part::Call(call) => call,
            };
            let input = &call.input;
            let _ = write!(identity, "\0{}\0{}\0{input}", call.id, call.tool);
            let written = 2 * FRAME_TOKENS + tokens::estimate(input);
            let output = call.outcome.text().map_or(0, |text| tokens::estimate(text));
            total += written + output;
            if protect::is_own_tool(&call.tool) {
                own_tokens += written + output;
                own_written += written;
            }
            if let Outcome::Completed(text) = &call.outcome {
                let hash = Hash::of(text);
                self.results.push(ToolResult {
                    message: self.entries.len(),
                    part: index,
                    call: Arc::clone(call),
                    text: Arc::clone(text),
                    label: one_line(&format!("{} {}", call.tool, call.subject)),
                    key: Key::of(&format!("{}\0{hash}", call.id)),
                    hash,
                    chars: text.chars().count(),
                    tokens: output,
                    protected: protect::is_protected(call, &config.policy.protected_tools),
                    kind: config.dialect.kind(&call.tool),
                    frame: config.dialect.frame(text),
                });
            }
        }
        let digest = match earlier_digest {
            Some(digest) if message.role == Role::Note => digest,
            _ => Hash::of(&identity),
        };
        let earlier_trail = self.entries.last().map_or_else(|| Key::of(""), |entry| entry.trail);
        let trail = match message.role {
            Role::Note => earlier_trail,
            _ => Key::of(&format!("{earlier_trail}{digest}")),
        };
        self.entries.push(Entry { message, tokens: total, own_tokens, own_written, digest, trail });
    }

    fn assign_keys(&mut self) {
        let mut keys = Keys::default();
        for result in &mut self.results {
            result.key = keys.next(result.key.digest);
        }
        let (mut prompts, mut turns) = (Keys::default(), Keys::default());
        let mut start = self.entries.iter().take_while(|entry| entry.message.role == Role::Note).count();
        let split = self.entries[start..].chunk_by(|_, next| next.message.role != Role::User);
        self.turns.clear();
        for entries in split {
            let messages = start..start + entries.len();
            start = messages.end;
            let (first, last) = (entries[0].digest, entries[entries.len() - 1].digest);
            self.turns.push(Turn { messages, prompt: prompts.next(first), key: turns.next(last) });
        }
    }

    pub fn finished_turns(&self) -> &[Turn] {
        self.turns.split_last().map_or(&[], |(_, finished)| finished)
    }

    /// The index of the last user message.
    pub fn current_start(&self) -> usize {
        self.turns.last().map_or(0, |turn| turn.messages.start)
    }

    /// The index of the first message that the model has not answered yet.
    pub fn unanswered_start(&self) -> usize {
        let last_reply = self.entries.iter().rposition(|entry| entry.message.role == Role::Assistant);
        last_reply.unwrap_or(0).max(self.current_start())
    }

    pub fn is_at_prompt(&self) -> bool {
        self.steps(self.current_start()..self.entries.len()) == 0
    }

    /// How many requests `messages` took.
    pub fn steps(&self, messages: Range<usize>) -> usize {
        self.entries[messages].iter().filter(|entry| entry.message.role == Role::Assistant).count()
    }

    pub fn results_in(&self, messages: &Range<usize>) -> &[ToolResult] {
        let bound = |index| self.results.partition_point(|result| result.message < index);
        &self.results[bound(messages.start)..bound(messages.end)]
    }

    pub fn parts(&self, messages: Range<usize>) -> impl Iterator<Item = &Part> {
        self.entries[messages].iter().flat_map(|entry| &entry.message.parts)
    }

    pub fn calls(&self, messages: Range<usize>) -> impl Iterator<Item = &Call> {
        self.parts(messages).filter_map(Part::as_call)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.entries.len()
    }

    /// Roughly the memory that its texts take.
    pub fn bytes(&self) -> u64 {
        self.entries.iter().map(|entry| entry.tokens * 4).sum()
    }

    /// The content blocks that a provider sees from message `start` on: a call and its result are two.
    pub fn blocks_from(&self, start: usize) -> usize {
        self.parts(start..self.entries.len()).map(|part| 1 + usize::from(part.as_call().is_some())).sum()
    }

    pub fn has_summary(&self) -> bool {
        self.entries.iter().any(|entry| entry.message.role == Role::Summary)
    }

    pub fn has_signed_reasoning(&self) -> bool {
        self.parts(self.all()).any(|part| matches!(part, Part::Reasoning { signed: true, .. }))
    }
}
