//! The history as it is sent: the edits in force, and the size that they leave.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashSet;

use super::forms::{Form, FormKind, Forms};
use crate::{
    Edit, Hash, Part, Role,
    conversation::{Conversation, Key, ToolResult, Turn},
    folds::Folds,
    protect::Protection,
    text,
};

/// How a result reaches the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    Whole,
    Pointer,
    Trimmed,
    Short,
    Stub,
    /// Its call is left out, or its turn is folded.
    Gone,
}

pub(crate) struct View {
    pub edits: Vec<Edit>,
    /// Estimated tokens of each message, after the edits.
    pub sizes: Vec<u64>,
    /// For each result, how it is shown and in how many tokens.
    pub(super) results: Vec<(Shown, u64)>,
    pub(super) records: usize,
}

/// Everything that decides a [`View`].
pub(super) struct Sources<'a> {
    pub conversation: &'a Conversation,
    pub forms: &'a Forms<'a>,
    pub folds: &'a Folds,
    pub reminders: &'a [(Key, Arc<str>)],
}

/// Where a record of calls is attached: something that is neither the model's voice nor a new prompt.
#[derive(Clone, Copy)]
enum Anchor {
    Prompt(usize),
    Result { message: usize, part: usize },
}

impl View {
    pub(super) fn of(sources: &Sources) -> Self {
        let conversation = sources.conversation;
        let mut view = Self {
            edits: Vec::new(),
            sizes: conversation.entries.iter().map(|entry| entry.tokens).collect(),
            results: Vec::with_capacity(conversation.results.len()),
            records: 0,
        };
        let mut whole_texts = FxHashSet::default();
        for (number, turn) in conversation.turns.iter().enumerate() {
            let is_finished = number + 1 < conversation.turns.len();
            view.show_turn(sources, turn, is_finished, &mut whole_texts);
        }
        view.show_reminders(sources);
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

    fn show_turn(
        &mut self,
        sources: &Sources,
        turn: &Turn,
        is_finished: bool,
        whole_texts: &mut FxHashSet<Hash>,
    ) {
        let conversation = sources.conversation;
        let drops_reasoning = is_finished && sources.forms.get(turn.reasoning_key).is_some();
        let mut anchor = None;
        for message in turn.messages.clone() {
            let entry = &conversation.entries[message];
            let results = conversation.results_in(&(message..message + 1));
            if entry.message.role.is_foldable() && sources.folds.covers(message) {
                self.results.extend(results.iter().map(|_| (Shown::Gone, 0)));
                continue;
            }
            if entry.message.role == Role::User {
                anchor = Some(Anchor::Prompt(message));
            }

            let is_last = message + 1 == conversation.entries.len();
            let mut omitted = Vec::new();
            for result in results {
                let record = result.call_key.and_then(|key| sources.forms.get(key));
                match record.zip(anchor).filter(|_| !is_last && result.protection == Protection::None) {
                    Some((record, anchor)) => {
                        self.show_record(result, record, anchor);
                        omitted.push(result.part);
                    }
                    None => {
                        self.show_result(result, sources.forms.get(result.key), whole_texts);
                        if !result.has_failed {
                            anchor = Some(Anchor::Result { message, part: result.part });
                        }
                    }
                }
            }

            let parts = &entry.message.parts;
            let calls = parts.iter().filter(|part| part.as_call().is_some()).count();
            let has_lost_every_call = calls > 0 && omitted.len() == calls;
            if drops_reasoning && entry.has_reasoning {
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

    fn show_result(&mut self, result: &ToolResult, form: Option<&Form>, whole_texts: &mut FxHashSet<Hash>) {
        let shown_as = |form: &Form| match form.kind {
            FormKind::Short if result.may_be_shortened() => Some(Shown::Short),
            FormKind::Stub if result.may_be_shortened() => Some(Shown::Stub),
            FormKind::Trimmed if result.may_be_shortened() => Some(Shown::Trimmed),
            FormKind::Pointer if whole_texts.contains(&result.hash) => Some(Shown::Pointer),
            FormKind::Lean if !form.text.is_empty() => Some(Shown::Whole),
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
            None => (Shown::Whole, result.tokens),
        };
        if shown == Shown::Whole && !result.has_failed {
            whole_texts.insert(result.hash);
        }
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
        self.results.push((Shown::Gone, 0));
        self.records += 1;
    }

    fn show_reminders(&mut self, sources: &Sources) {
        let conversation = sources.conversation;
        // Once the host stops reminding, as for another agent, an old "read only" would stand uncontradicted.
        let is_reminding = conversation.reminded().is_some();
        let prompts = conversation.entries.iter().enumerate().filter(|_| is_reminding);
        let of_host = prompts.filter_map(|(message, entry)| {
            let text = &sources.forms.get(entry.reminder_key?)?.text;
            let has_it = |part: &Part| matches!(part, Part::Reminder(_)) || part.as_text() == Some(text);
            (!entry.message.parts.iter().any(has_it)).then_some((message, text))
        });
        let of_ours = sources.reminders.iter().filter_map(|(prompt, text)| {
            let message = conversation.turns.iter().find(|turn| turn.prompt == *prompt)?.messages.start;
            (conversation.entries[message].message.role == Role::User).then_some((message, text))
        });
        let reminders = of_host.chain(of_ours).filter(|(message, _)| !sources.folds.covers(*message));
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
