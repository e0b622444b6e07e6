//! What the next rewrite could take out of the history.

use rustc_hash::FxHashMap;

use super::{
    drafts::{Drafts, stub_marker},
    forms::{Form, FormKind},
    needs::{self, Need},
    records,
    scene::{Scene, is_storable},
    schedule::Outlook,
    view::{Shown, View},
};
use crate::{
    Hash, OldEdits, OldReasoning, Part, ToolKind,
    conversation::{Key, ToolResult},
    own_tools,
};

/// A step that says more than this to the user is an explanation, and stays with its calls.
const LONGEST_NARRATION: usize = 600;
/// A smaller saving does not make up for the chance that the model has to fetch what it replaces.
const LEAST_GAIN: u64 = 40;

/// One thing that a rewrite would do.
pub(super) struct Pending {
    /// The first message that it changes.
    pub message: usize,
    pub gain: u64,
    pub forms: Vec<(Key, Form)>,
    /// The positions of the results whose output, and of those whose whole call, its markers point to.
    pub outputs: Vec<usize>,
    pub calls: Vec<usize>,
}

struct Survey<'a> {
    scene: &'a Scene<'a>,
    view: &'a View,
    drafts: &'a Drafts,
    needs: Vec<Need>,
    /// Whether each result is old enough, and not likely enough to be needed.
    may_go: Vec<bool>,
    pointers: FxHashMap<Hash, Vec<usize>>,
}

/// Everything that could go now, in the order of the history.
pub(super) fn collect(scene: &Scene, view: &View, drafts: &Drafts, outlook: &Outlook) -> Vec<Pending> {
    let (results, first_recent) = (&scene.conversation.results, scene.first_recent_result(view));
    let mut pending = old_reasoning(scene, view);
    if first_recent == 0 {
        return pending;
    }
    let needs = needs::assess(scene.conversation, view, first_recent);
    let may_go =
        needs.iter().enumerate().map(|(at, need)| at < first_recent && !outlook.should_keep(*need)).collect();
    let mut survey = Survey { scene, view, drafts, needs, may_go, pointers: FxHashMap::default() };
    for (at, result) in results.iter().enumerate().filter(|(at, _)| view.results[*at].0 == Shown::Pointer) {
        survey.pointers.entry(result.hash).or_default().push(at);
    }

    let (mut start, mut anchor) = (0, 0);
    for step in results[..first_recent].chunk_by(|a, b| a.message == b.message) {
        let positions = start..start + step.len();
        start = positions.end;
        anchor = anchor.max(scene.conversation.turn_start(step[0].message));
        let record = survey.record(positions.clone().collect(), anchor);
        for at in positions.filter(|at| record.as_ref().is_none_or(|record| !record.calls.contains(at))) {
            pending.extend(survey.short_form(at));
            if view.results[at].0 != Shown::Gone && !results[at].has_failed {
                anchor = results[at].message;
            }
        }
        pending.extend(record);
    }
    pending.sort_by_key(|pending| pending.message);
    pending
}

fn old_reasoning(scene: &Scene, view: &View) -> Vec<Pending> {
    if scene.config.policy.old_reasoning == OldReasoning::Keep || scene.state.model.needs_reasoning_back() {
        return Vec::new();
    }
    let turns = scene
        .conversation
        .finished_turns()
        .iter()
        .filter(|turn| scene.forms.get(turn.reasoning_key).is_none());
    let entries = &scene.conversation.entries;
    turns
        .filter_map(|turn| {
            let mut reasoned = turn
                .messages
                .clone()
                .filter(|at| entries[*at].has_reasoning && view.sizes[*at] > 0)
                .peekable();
            Some(Pending {
                message: *reasoned.peek()?,
                gain: reasoned.map(|at| entries[at].reasoning_tokens).sum(),
                forms: vec![(turn.reasoning_key, Form::new(FormKind::NoReasoning, ""))],
                outputs: Vec::new(),
                calls: Vec::new(),
            })
        })
        .collect()
}

impl Survey<'_> {
    fn result(&self, at: usize) -> &ToolResult {
        &self.scene.conversation.results[at]
    }

    fn draft(&self, key: Key, kind: FormKind) -> Option<&Form> {
        self.drafts.get(&(key, kind))?.as_ref()
    }

    fn shortest_draft(&self, result: &ToolResult) -> Option<&Form> {
        self.draft(result.key, FormKind::Stub).or_else(|| self.draft(result.key, FormKind::Short))
    }

    /// A result's short form, together with those of the pointers to it.
    fn short_form(&self, at: usize) -> Option<Pending> {
        let (result, (shown, tokens)) = (self.result(at), self.view.results[at]);
        let pointers = self.pointers.get(&result.hash).map_or(&[][..], Vec::as_slice);
        let all_may_go = pointers.iter().chain([&at]).all(|at| self.may_go[*at]);
        if !matches!(shown, Shown::Whole | Shown::Trimmed | Shown::Short)
            || !result.may_be_shortened()
            || !all_may_go
        {
            return None;
        }
        let config = self.scene.config;
        let is_large_enough = config.policy.min_chars.is_none_or(|least| result.chars >= least);
        let form = match self.needs[at] {
            Need::ReadAgain if is_large_enough && is_storable(&result.text, config) => {
                stub("these lines are read again further down", result)
            }
            _ => self.shortest_draft(result)?.clone(),
        };
        let gain = tokens.checked_sub(form.tokens).filter(|gain| *gain >= LEAST_GAIN)?;
        let pointer =
            |at: &usize| (self.result(*at).key, stub("it is identical to an earlier output", result));
        let forms = pointers.iter().map(pointer).chain([(result.key, form)]).collect();
        Some(Pending { message: result.message, gain, forms, outputs: vec![at], calls: Vec::new() })
    }

    /// The records for a step's changes. `anchor` is the message that they would be attached to.
    fn record(&self, mut step: Vec<usize>, anchor: usize) -> Option<Pending> {
        let (conversation, policy) = (self.scene.conversation, &self.scene.config.policy);
        let message = self.result(step[0]).message;
        self.result(step[0]).call_key.filter(|_| policy.old_edits == OldEdits::Record)?;
        step.retain(|at| self.view.results[*at].0 != Shown::Gone);
        let is_ready = |at: &usize| {
            let result = self.result(*at);
            self.may_go[*at]
                && result.call_key.is_some_and(|key| {
                    self.draft(key, FormKind::Record).is_some() && self.scene.forms.get(key).is_none()
                })
                && !self.pointers.contains_key(&result.hash)
                && self.scene.forms.get(result.key).is_none_or(|form| form.kind != FormKind::Pointer)
                && !own_tools::includes(&result.call.tool)
        };
        let is_old_change = |at: &usize| {
            let result = self.result(*at);
            result.kind == ToolKind::Change
                && is_ready(at)
                && policy.min_chars.is_none_or(|least| result.call.input.len() >= least)
        };
        let changes: Vec<_> = step.iter().copied().filter(is_old_change).collect();
        let parts = &conversation.entries[message].message.parts;
        let is_tied = parts.iter().any(|part| matches!(part, Part::Reasoning { .. } | Part::Signature));
        let takes_step = is_tied || changes.len() == step.len();
        if changes.is_empty() || takes_step && !(step.iter().all(is_ready) && self.may_lose_step(message)) {
            return None;
        }

        let calls = if takes_step { step } else { changes };
        let (mut forms, mut outputs, mut before) = (Vec::new(), Vec::new(), 0);
        for &at in &calls {
            let result = self.result(at);
            let key = result.call_key?;
            let mut form = self.draft(key, FormKind::Record)?.clone();
            if result.kind != ToolKind::Change {
                let shown = self.shortest_draft(result).or(self.scene.forms.get(result.key));
                outputs.extend(shown.filter(|form| form.kind.is_cut()).map(|_| at));
                form = records::with_result(&form, shown.map_or(&result.text, |form| &form.text));
            }
            before += result.argument_tokens + self.view.results[at].1;
            forms.push((key, form));
        }
        if takes_step {
            before = before.max(self.view.sizes[message]);
        }
        let after: u64 = forms.iter().map(|(_, form)| form.tokens).sum();
        let gain = before.checked_sub(after).filter(|gain| *gain >= LEAST_GAIN)?;
        Some(Pending { message: anchor, gain, forms, outputs, calls })
    }

    fn may_lose_step(&self, message: usize) -> bool {
        let conversation = self.scene.conversation;
        let is_running = message >= conversation.current_start();
        conversation.entries[message].message.parts.iter().all(|part| match part {
            Part::Text(text) => text.len() <= LONGEST_NARRATION,
            // Claude refuses a running turn that has lost the thinking which it began with.
            Part::Reasoning { signed, .. } => !(*signed && is_running),
            Part::Call(call) => call.outcome.text().is_some(),
            Part::Signature => true,
            Part::Attachment(_) | Part::Reminder(_) => false,
        })
    }
}

fn stub(reason: &str, result: &ToolResult) -> Form {
    Form::new(FormKind::Stub, &stub_marker(reason, result))
}
