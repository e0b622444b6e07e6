//! The history as it is sent: the edits in force, and the size that they leave.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashSet;

use super::{
    forms::{Form, FormKind, Forms},
    pointers, records,
    shown::Shown,
};
use crate::{
    Edit, Model, Part, Role,
    conversation::{Conversation, Key, Protection, ToolResult, Turn},
    folds::Folds,
    text,
};

pub(crate) struct View {
    pub edits: Vec<Edit>,
    /// Estimated tokens of each message, after the edits.
    pub sizes: Vec<u64>,
    /// For each result, how it is shown and in how many tokens.
    pub(super) results: Vec<(Shown, u64)>,
    /// For each message, where records of its calls are attached, or would be.
    pub(super) anchors: Vec<Option<Anchor>>,
    /// The messages that a record with a tool's text in it is attached to.
    pub(super) quoting: FxHashSet<usize>,
    /// The prompts whose first addition is the host's own reminder, put back.
    pub(super) host_reminders: FxHashSet<usize>,
}

/// Everything that decides a [`View`].
pub(super) struct Sources<'a> {
    pub conversation: &'a Conversation,
    pub forms: &'a Forms<'a>,
    pub folds: &'a Folds,
    pub reminders: &'a [(Key, Arc<str>)],
    pub model: &'a Model,
    /// Whether it is for a summariser that the host gives only the start of each result.
    pub crops_results: bool,
}

/// Where a record of calls is attached: something that is neither the model's voice nor a new prompt.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Prompt(usize),
    Result { message: usize, part: usize },
}

impl Anchor {
    pub fn message(self) -> usize {
        match self {
            Self::Prompt(message) | Self::Result { message, .. } => message,
        }
    }

    /// A tool's text must not gain the user's authority, so a record that quotes it cannot join a prompt.
    pub fn takes(self, result: &ToolResult) -> bool {
        matches!(self, Self::Result { .. }) || !records::quotes(result)
    }

    /// The place after a result that stays.
    pub fn after(result: &ToolResult) -> Option<Self> {
        (!result.has_failed).then_some(Self::Result { message: result.message, part: result.part })
    }
}

impl View {
    pub(super) fn of(sources: &Sources) -> Self {
        let conversation = sources.conversation;
        let mut view = Self {
            edits: Vec::new(),
            sizes: conversation.entries.iter().map(|entry| entry.tokens).collect(),
            results: Vec::with_capacity(conversation.results.len()),
            anchors: vec![None; conversation.entries.len()],
            quoting: FxHashSet::default(),
            host_reminders: FxHashSet::default(),
        };
        conversation.turns.iter().for_each(|turn| view.show_turn(sources, turn));
        if !sources.crops_results {
            view.show_reminders(sources);
        }
        view.show_folds(sources);
        view.edits.sort_by_key(Edit::message);
        view
    }

    pub fn tokens(&self, messages: Range<usize>) -> u64 {
        self.sizes.get(messages).map_or(0, |sizes| sizes.iter().sum())
    }

    pub(super) fn count(&self, shown: Shown) -> usize {
        self.results.iter().filter(|result| result.0 == shown).count()
    }

    fn show_turn(&mut self, sources: &Sources, turn: &Turn) {
        let conversation = sources.conversation;
        let is_marked = |message: &usize| {
            conversation.entries[*message].reasoning_key.is_some_and(|key| sources.forms.get(key).is_some())
        };
        let last_without_reasoning =
            if sources.model.needs_reasoning_back() { None } else { turn.messages.clone().rfind(is_marked) };
        let mut anchor = None;
        for message in turn.messages.clone() {
            let entry = &conversation.entries[message];
            // Each earlier result has been shown, so this message's come next.
            let unshown = &conversation.results[self.results.len()..];
            let results = &unshown[..unshown.iter().take_while(|result| result.message == message).count()];
            if entry.message.role.is_foldable() && sources.folds.covers(message) {
                self.results.extend(results.iter().map(|_| (Shown::Folded, 0)));
                continue;
            }
            if entry.message.role == Role::User || sources.crops_results && entry.message.role == Role::Note {
                anchor = Some(Anchor::Prompt(message));
            }
            self.anchors[message] = anchor;

            let record_of = |result: &ToolResult| sources.forms.get(result.call_key?);
            let may_go = |result: &ToolResult| {
                result.protection == Protection::None && anchor.is_some_and(|anchor| anchor.takes(result))
            };
            // A step's records were made together, and its reasoning must not be parted from some of its calls.
            let has_records = message + 1 < conversation.entries.len()
                && results.iter().filter(|result| record_of(result).is_some()).all(may_go);
            let mut omitted = Vec::new();
            for result in results {
                match record_of(result).zip(anchor) {
                    Some((record, anchor)) if has_records => {
                        self.show_record(result, record, anchor);
                        omitted.push(result.part);
                    }
                    _ => {
                        self.show_result(sources, result);
                        if !sources.crops_results {
                            anchor = Anchor::after(result).or(anchor);
                        }
                    }
                }
            }

            let parts = &entry.message.parts;
            let calls = parts.iter().filter(|part| part.as_call().is_some()).count();
            let has_lost_every_call = calls > 0 && omitted.len() == calls;
            if entry.has_reasoning && last_without_reasoning.is_some_and(|last| message <= last) {
                self.sizes[message] -= entry.reasoning_tokens;
                omitted
                    .extend((0..parts.len()).filter(|part| matches!(parts[*part], Part::Reasoning { .. })));
            }
            // A reply that is left without its calls would run into the next, which some providers refuse.
            let has_nothing_to_say = !omitted.is_empty()
                && calls == 0
                && parts.iter().all(|part| part.as_text().is_none_or(|text| text.trim().is_empty()));
            if has_lost_every_call || has_nothing_to_say {
                self.sizes[message] = 0;
                self.edits.push(Edit::Remove(message..message + 1));
            } else {
                self.edits.extend(omitted.into_iter().map(|part| Edit::Omit { message, part }));
            }
        }
    }

    fn show_result(&mut self, sources: &Sources, result: &ToolResult) {
        let (form, results) = (sources.forms.get(result.key), &sources.conversation.results);
        let remade =
            form.filter(|form| form.kind == FormKind::Pointer && form.text.is_empty()).and_then(|_| {
                Some(Form::new(FormKind::Pointer, &pointers::text_for(result, results, &self.results)?))
            });
        let form = remade.as_ref().or(form);
        let shown_as = |form: &Form| match form.kind {
            FormKind::Short if result.may_be_shortened() => Some(Shown::Short),
            FormKind::Stub if result.may_be_shortened() => Some(Shown::Stub),
            FormKind::Trimmed if result.may_be_shortened() => Some(Shown::Trimmed),
            FormKind::Pointer if pointers::holds(&form.text, result, results, &self.results) => {
                Some(Shown::Pointer)
            }
            FormKind::Lean if !form.text.is_empty() && !result.is_cleared => Some(Shown::Whole),
            _ => None,
        };
        let (shown, tokens) = match form.and_then(|form| Some((form, shown_as(form)?))) {
            Some((form, shown)) => {
                self.edits.push(Edit::Output {
                    message: result.message,
                    part: result.part,
                    text: Arc::clone(&form.text),
                });
                (shown, form.tokens)
            }
            None if result.is_cleared => (Shown::Cleared, result.tokens),
            None => (Shown::Whole, result.tokens),
        };
        self.sizes[result.message] = self.sizes[result.message] - result.tokens + tokens;
        self.results.push((shown, tokens));
    }

    fn show_record(&mut self, result: &ToolResult, record: &Form, anchor: Anchor) {
        let text = Arc::clone(&record.text);
        let edit = match anchor {
            Anchor::Prompt(message) => Edit::Append { message, text },
            Anchor::Result { message, part } => Edit::Annotate { message, part, text },
        };
        self.sizes[result.message] -= result.argument_tokens + result.tokens;
        self.sizes[edit.message()] += record.tokens;
        self.edits.push(edit);
        self.results.push((Shown::Recorded, 0));
        if records::quotes(result) {
            self.quoting.insert(anchor.message());
        }
    }

    fn show_reminders(&mut self, sources: &Sources) {
        let conversation = sources.conversation;
        let is_shown = |(message, _): &(usize, &Arc<str>)| !sources.folds.covers(*message);
        let of_host = conversation.entries.iter().enumerate().filter_map(|(message, entry)| {
            let text = &sources.forms.get(entry.reminder_key?)?.text;
            let has_it = |part: &Part| matches!(part, Part::Reminder(_)) || part.as_text() == Some(text);
            (!entry.message.parts.iter().any(has_it)).then_some((message, text))
        });
        let of_ours = sources.reminders.iter().filter_map(|(prompt, text)| {
            let message = conversation.turns.iter().find(|turn| turn.prompt == *prompt)?.messages.start;
            (conversation.entries[message].message.role == Role::User).then_some((message, text))
        });
        let mut reminders: Vec<_> = of_host.filter(is_shown).collect();
        self.host_reminders.extend(reminders.iter().map(|(message, _)| message));
        reminders.extend(of_ours.filter(is_shown));
        let mut edits = Vec::new();
        for (message, text) in reminders {
            self.sizes[message] += text::tokens(text);
            edits.push(Edit::Append { message, text: Arc::clone(text) });
        }
        // They were on their prompts before any record was.
        self.edits.splice(..0, edits);
    }

    fn show_folds(&mut self, sources: &Sources) {
        let entries = &sources.conversation.entries;
        for (placed, fold) in sources.folds.applied() {
            let mut stand_in = Some(fold);
            let mut start = placed.messages.start;
            for run in entries[placed.messages.clone()].split(|entry| !entry.message.role.is_foldable()) {
                let messages = start..start + run.len();
                start = messages.end + 1;
                if messages.is_empty() {
                    continue;
                }
                self.sizes[messages.clone()].fill(0);
                self.edits.push(match stand_in.take() {
                    Some(fold) => {
                        self.sizes[messages.start] = fold.tokens;
                        Edit::Fold { messages, marker: Arc::clone(&fold.marker), summary: fold.shown() }
                    }
                    None => Edit::Remove(messages),
                });
            }
        }
    }
}
