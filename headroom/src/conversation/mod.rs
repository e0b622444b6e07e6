//! A conversation as headroom sees it, and what is worked out once for each message.

mod documents;
mod key;
mod message;
mod protection;
mod result;
mod transcript;

use std::{
    cell::{OnceCell, RefCell},
    fmt::Write,
    ops::Range,
    sync::Arc,
};

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::message::{Call, Message, Outcome, Part, Role, ToMessage};
pub(crate) use self::{
    documents::{FileUse, Prose},
    key::Key,
    protection::Protection,
    result::ToolResult,
};
use self::{key::Keys, result::FRAMING_TOKENS};
use crate::{Config, Hash, ToolKind, own_tools, text};

/// Hosts pass on only the length of reasoning, which is mostly prose.
const CHARS_PER_REASONING_TOKEN: u64 = 4;
/// Close enough for deciding which sessions stay in memory.
const BYTES_PER_TOKEN: u64 = 4;

/// A message with its measurements.
pub(crate) struct Entry {
    pub message: Message,
    pub tokens: u64,
    /// The share of `tokens` that calls to headroom's tools take, and of that, what the model wrote.
    pub own_tokens: u64,
    pub own_written: u64,
    pub has_reasoning: bool,
    pub has_signed_reasoning: bool,
    pub reasoning_tokens: u64,
    /// For a message in the user's name, names the reminder that the host may have put on it.
    pub reminder_key: Option<Key>,
    /// Covers the turn from its prompt up to this message.
    digest: Hash,
    /// For a reply, names the reasoning of its turn up to here.
    pub reasoning_key: Option<Key>,
    /// Covers the whole history up to this message, so it names the request that ends here.
    pub history_key: Key,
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
    words_of_request: OnceCell<FxHashSet<String>>,
    prompts: OnceCell<String>,
    /// What has been found out about each path from those.
    verdicts: RefCell<FxHashMap<String, bool>>,
}

impl Conversation {
    /// Takes the host's history, measuring only what follows its `unchanged` leading messages.
    pub fn update(&mut self, history: &[impl ToMessage], unchanged: usize, config: &Config) {
        let mut known = unchanged.min(self.entries.len()).min(history.len());
        // The caller's previous history may not be the last one that came here.
        if known > 0 && history[known - 1].to_message().id != self.entries[known - 1].message.id {
            known = 0;
        }
        let is_new_turn = |entry: &Entry| entry.message.role == Role::User;
        let has_lost_prompt = self.entries.drain(known..).any(|entry| is_new_turn(&entry));
        self.results.truncate(self.results.partition_point(|result| result.message < known));
        for message in &history[known..] {
            self.push(message.to_message(), config);
        }
        if has_lost_prompt || self.entries[known..].iter().any(is_new_turn) {
            self.words_of_request.take();
            self.prompts.take();
            self.verdicts.take();
        }
        self.assign_keys();
    }

    fn push(&mut self, message: Message, config: &Config) {
        let earlier_digest =
            if message.role == Role::User { None } else { self.entries.last().map(|entry| entry.digest) };
        // Outputs, reasoning and notes stay out of a turn's identity, since hosts prune, drop and renew them.
        let mut identity = earlier_digest.map(|digest| digest.to_string()).unwrap_or_default();
        let (mut tokens, mut own_tokens, mut own_written, mut reasoning_tokens) = (FRAMING_TOKENS, 0, 0, 0);
        let mut calls = message.parts.iter().filter_map(Part::as_call);
        let changes_files = calls.any(|call| config.dialect.kind(&call.tool) == ToolKind::Change);
        for (index, part) in message.parts.iter().enumerate() {
            match part {
                Part::Text(text) => {
                    let _ = write!(identity, "\0{text}");
                    tokens += text::tokens(text);
                }
                Part::Reminder(text) | Part::MoreOutput { text, .. } => tokens += text::tokens(text),
                Part::Reasoning { length, .. } => reasoning_tokens += length / CHARS_PER_REASONING_TOKEN,
                Part::Signature | Part::Attachment(_) => {}
                Part::Call(call) => {
                    let _ = write!(identity, "\0{}\0{}\0{}", call.id, call.tool, call.input);
                    let result =
                        ToolResult::measure(call, (self.entries.len(), index), changes_files, config);
                    let (written, output) = match &result {
                        Some(result) => (result.argument_tokens, result.tokens),
                        None => (result::argument_tokens(call), 0),
                    };
                    tokens += written + output;
                    if own_tools::includes(&call.tool) {
                        own_tokens += written + output;
                        own_written += written;
                    }
                    if let Some(mut result) = result {
                        result.twin = self.results.iter().rposition(|earlier| earlier.hash == result.hash);
                        self.results.push(result);
                    }
                }
            }
        }
        let digest = match earlier_digest {
            Some(digest) if message.role == Role::Note => digest,
            _ => Hash::of(&identity),
        };
        let earlier_history_key = self.entries.last().map_or_else(|| Key::of(""), |entry| entry.history_key);
        let history_key = match message.role {
            Role::Note => earlier_history_key,
            _ => Key::of(&format!("{earlier_history_key}{digest}")),
        };
        let takes_reminders = matches!(message.role, Role::User | Role::Note);
        self.entries.push(Entry {
            tokens: tokens + reasoning_tokens,
            own_tokens,
            own_written,
            has_reasoning: message.parts.iter().any(|part| matches!(part, Part::Reasoning { .. })),
            has_signed_reasoning: message
                .parts
                .iter()
                .any(|part| matches!(part, Part::Reasoning { signed: true, .. })),
            reasoning_tokens,
            reminder_key: takes_reminders.then(|| Key::of(&format!("reminder\0{identity}"))),
            digest,
            reasoning_key: (!takes_reminders).then(|| Key::of(&format!("reasoning\0{digest}"))),
            history_key,
            message,
        });
    }

    fn assign_keys(&mut self) {
        let mut keys = Keys::with_room(self.results.len() + self.entries.len());
        for result in &mut self.results {
            result.key = keys.next(result.key.digest);
            result.call_key = result.call_key.map(|key| keys.next(key.digest));
        }
        for entry in &mut self.entries {
            entry.reminder_key = entry.reminder_key.map(|key| keys.next(key.digest));
            entry.reasoning_key = entry.reasoning_key.map(|key| keys.next(key.digest));
        }
        let (mut prompts, mut turns) = (Keys::default(), Keys::default());
        let mut start = self.entries.iter().take_while(|entry| entry.message.role == Role::Note).count();
        let split = self.entries[start..].chunk_by(|_, next| next.message.role != Role::User);
        self.turns.clear();
        for entries in split {
            let messages = start..start + entries.len();
            start = messages.end;
            let (first, last) = (&entries[0], &entries[entries.len() - 1]);
            let (prompt, key) = (prompts.next(first.digest), turns.next(last.digest));
            self.turns.push(Turn { messages, prompt, key });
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
        self.last_reply().unwrap_or(0).max(self.current_start())
    }

    pub fn last_reply(&self) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.message.role == Role::Assistant)
    }

    /// The index of the prompt whose turn holds `message`.
    pub fn turn_start(&self, message: usize) -> usize {
        let begun = self.turns.partition_point(|turn| turn.messages.start <= message);
        self.turns[..begun].last().map_or(0, |turn| turn.messages.start)
    }

    /// Names the first prompt, which a compaction replaces.
    pub fn root(&self) -> Key {
        self.turns.first().map_or_else(|| Key::of(""), |turn| turn.prompt)
    }

    /// The reminder that the host has on the running turn, with its key.
    pub fn reminded(&self) -> Option<(Key, &Arc<str>)> {
        self.entries[self.current_start()..].iter().find_map(|entry| match entry.message.parts.last()? {
            Part::Reminder(text) => Some((entry.reminder_key?, text)),
            _ => None,
        })
    }

    /// Every key that a form of this history could have.
    pub fn form_keys(&self) -> impl Iterator<Item = Key> {
        let of_results =
            self.results.iter().flat_map(|result| result.call_key.into_iter().chain([result.key]));
        of_results.chain(self.entries.iter().filter_map(|entry| entry.reminder_key.or(entry.reasoning_key)))
    }

    /// The words of the newest prompt in lower case, both with and without what follows a dot.
    pub fn words_of_request(&self) -> &FxHashSet<String> {
        self.words_of_request.get_or_init(|| {
            let start = self.current_start();
            let texts = self.parts(start..(start + 1).min(self.entries.len())).filter_map(Part::as_text);
            let words =
                texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)));
            let spellings = words
                .map(|word| word.trim_matches('.'))
                .flat_map(|word| [word, word.split('.').next().unwrap_or(word)]);
            spellings.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
        })
    }

    /// What `judge` makes of the text of every prompt. It is asked once for each path, until the prompts change.
    pub fn judge_by_prompts(&self, path: &str, judge: impl FnOnce(&str) -> bool) -> bool {
        let mut verdicts = self.verdicts.borrow_mut();
        let known = verdicts.get(path).copied();
        known.unwrap_or_else(|| *verdicts.entry(path.into()).or_insert(judge(self.prompts())))
    }

    /// The text of every prompt, in lower case.
    fn prompts(&self) -> &str {
        self.prompts.get_or_init(|| {
            let prompts = self.entries.iter().filter(|entry| entry.message.role == Role::User);
            let texts = prompts.flat_map(|entry| &entry.message.parts).filter_map(Part::as_text);
            texts.map(|text| text.to_lowercase() + "\n").collect()
        })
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
        self.entries.iter().map(|entry| entry.tokens * BYTES_PER_TOKEN).sum()
    }

    /// The content blocks that a provider sees in `messages`: a call and its result are two.
    pub fn blocks(&self, messages: Range<usize>) -> usize {
        self.parts(messages).map(|part| 1 + usize::from(part.as_call().is_some())).sum()
    }

    pub fn has_summary(&self) -> bool {
        self.entries.iter().any(|entry| entry.message.role == Role::Summary)
    }

    pub fn has_signed_reasoning(&self) -> bool {
        self.entries.iter().any(|entry| entry.has_signed_reasoning)
    }
}
