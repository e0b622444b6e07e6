//! Short forms, stubs and records that wait for a rewrite. Making them is the slow part of planning, so it is done
//! once for each, and in bounded batches.

use rustc_hash::FxHashMap;

use super::{
    forms::{Form, FormKind},
    originals::Originals,
    planning::{is_large, is_storable},
    records,
    shown::Shown,
    view::View,
};
use crate::{
    BuiltIn, Config, OldEdits, Role, Shortened, Shortener, ToolKind,
    conversation::{Conversation, Key, ToolResult},
    names, text,
};

/// One batch compresses and indexes about this much, which takes some tens of milliseconds.
pub(crate) const BYTES_PER_BATCH: usize = 512 << 10;
/// After this many requests, an outline prevents too few lookups in real sessions to pay for its room.
const FRESH_STEPS: usize = 16;
/// What may be spent on the names that a form leaves out: a share of the original's tokens, up to a most.
const NAMES_IN_SHORT_FORM: (f64, u64) = (0.05, 200);
const NAMES_IN_STUB: (f64, u64) = (0.03, 60);

/// `None` where there is nothing to gain.
pub(crate) type Drafts = FxHashMap<(Key, FormKind), Option<Form>>;

/// New drafts, which may be used once their originals are stored.
#[derive(Default)]
pub(crate) struct Batch<'a> {
    pub drafts: Drafts,
    pub originals: Originals<'a>,
    pub is_unfinished: bool,
    bytes: usize,
}

impl<'a> Batch<'a> {
    /// Drafts what is not `known` yet for the first `count` results.
    pub(super) fn make(
        conversation: &'a Conversation,
        config: &Config,
        view: &View,
        count: usize,
        known: &Drafts,
        shortener: &mut dyn Shortener,
    ) -> Self {
        let mut batch = Self::default();
        let stale = first_fresh_result(conversation);
        for (at, (result, (shown, _))) in conversation.results[..count].iter().zip(&view.results).enumerate()
        {
            let is_open = |kind| is_large(result, config) && !known.contains_key(&(result.key, kind));
            let needs_stub = at < stale && may_become_stub(result, *shown) && is_open(FormKind::Stub);
            let needs_short_form = matches!(shown, Shown::Whole | Shown::Trimmed)
                && is_open(FormKind::Short)
                && is_open(FormKind::Stub);
            let records_calls = config.policy.old_edits == OldEdits::Record && !shown.is_gone();
            let record_key =
                result.call_key.filter(|key| records_calls && !known.contains_key(&(*key, FormKind::Record)));
            if batch.bytes >= BYTES_PER_BATCH && (needs_stub || needs_short_form || record_key.is_some()) {
                batch.is_unfinished = true;
                break;
            }
            if needs_stub {
                batch.add_stub(result);
            } else if needs_short_form {
                batch.add_short_form(result, shortener);
            }
            if let Some(key) = record_key {
                batch.add_record(conversation.call_transcript(result), result, key, config);
            }
        }
        batch
    }

    fn add_stub(&mut self, result: &'a ToolResult) {
        self.originals.add_result(result);
        self.bytes += result.text.len();
        self.drafts.insert((result.key, FormKind::Stub), Some(stub(result)));
    }

    fn add_short_form(&mut self, result: &'a ToolResult, shortener: &mut dyn Shortener) {
        let form = match shortener.shorten(&result.call.tool, result.output(), result.hash) {
            Shortened::To(short) => Some(short_form(short, result)),
            Shortened::Declined => None,
            Shortened::Waiting => return self.is_unfinished = true,
            Shortened::Unavailable => return,
        };
        if form.is_some() {
            self.originals.add_result(result);
        }
        self.bytes += result.text.len();
        self.drafts.insert((result.key, FormKind::Short), form);
    }

    fn add_record(&mut self, transcript: String, result: &'a ToolResult, key: Key, config: &Config) {
        self.bytes += transcript.len();
        let form = match is_storable(&transcript, config) {
            true => records::describe(result, &transcript, config),
            false => None,
        };
        if form.is_some() {
            self.originals.add_text(&result.label, transcript);
        }
        self.drafts.insert((key, FormKind::Record), form);
    }
}

/// The index of the first result that is too new to shrink to a stub.
fn first_fresh_result(conversation: &Conversation) -> usize {
    let replies =
        conversation.entries.iter().enumerate().filter(|(_, entry)| entry.message.role == Role::Assistant);
    let oldest_fresh = replies.rev().nth(FRESH_STEPS).map_or(0, |(message, _)| message);
    conversation.results.partition_point(|result| result.message < oldest_fresh)
}

pub(super) fn built_in_short_form(result: &ToolResult) -> Option<Form> {
    match BuiltIn.shorten(&result.call.tool, result.output(), result.hash) {
        Shortened::To(short) => Some(short_form(short, result)),
        _ => None,
    }
}

pub(super) fn trimmed(result: &ToolResult) -> Option<Form> {
    result.output().trim_noise().ok().flatten().map(|short| Form::new(FormKind::Trimmed, &short.text))
}

pub(super) fn stub(result: &ToolResult) -> Form {
    Form::new(FormKind::Stub, &with_names(bare_stub(result), result, NAMES_IN_STUB))
}

/// A marker with nothing after it. It speaks of no other result, which an undo or a fold could take away.
pub(super) fn bare_stub(result: &ToolResult) -> String {
    let extent = match &result.frame.file {
        Some(file) => format!("lines {}-{}", file.lines.start, file.lines.end - 1),
        None => text::counted(result.text.lines().count(), "line"),
    };
    text::marker(&format!("Only this view is shortened; {extent}, all cut"), result.hash)
}

/// What a command printed may never be seen again, but a file, a search or a page can be had afresh.
fn may_become_stub(result: &ToolResult, shown: Shown) -> bool {
    matches!(shown, Shown::Whole | Shown::Short)
        && matches!(result.kind, ToolKind::Read | ToolKind::Search | ToolKind::List | ToolKind::Web)
}

fn short_form(short: String, result: &ToolResult) -> Form {
    Form::new(FormKind::Short, &with_names(short, result, NAMES_IN_SHORT_FORM))
}

fn with_names(shown: String, result: &ToolResult, (share, most): (f64, u64)) -> String {
    let budget = most.min((result.tokens as f64 * share) as u64);
    match names::missing_from(&shown, &result.text, budget) {
        Some(names) => format!("{}\n[[Some names in the cut parts: {names}]]", shown.trim_end_matches('\n')),
        None => shown,
    }
}
