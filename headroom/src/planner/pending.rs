//! What the next rewrite could take out of the history.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    drafts::{Drafts, bare_stub},
    forms::{Form, FormKind},
    needs::{self, Need},
    pending_change::PendingChange,
    planning::{Planning, is_storable},
    reasoning, records, restoring,
    schedule::CostModel,
    shown::Shown,
    view::{Anchor, View},
};
use crate::{
    Hash, OldEdits, OldReasoning, Part, ToolKind,
    conversation::{Key, ToolResult, Turn},
    own_tools,
};

/// A step that says more than this to the user is an explanation, and stays with its calls.
const LONGEST_NARRATION: usize = 600;
/// A smaller saving does not make up for the chance that the model has to fetch what it replaces.
const LEAST_GAIN: u64 = 40;

struct Candidates<'a> {
    planning: &'a Planning<'a>,
    view: &'a View,
    drafts: &'a Drafts,
    needs: Vec<Need>,
    /// Whether each result is old enough, and not likely enough to be needed.
    may_go: Vec<bool>,
    pointers: FxHashMap<Hash, Vec<usize>>,
}

/// Everything that could go now, in the order of the history.
pub(super) fn collect(
    planning: &Planning,
    view: &View,
    drafts: &Drafts,
    cost_model: &CostModel,
) -> Vec<PendingChange> {
    let (results, first_recent) = (&planning.conversation.results, planning.first_recent_result(view));
    let mut pending = if planning.is_paused { Vec::new() } else { old_reasoning(planning, view) };
    if first_recent == 0 {
        return pending;
    }
    let needs = needs::assess(planning.conversation, view, first_recent);
    let may_go = |(at, need): (usize, &Need)| {
        at < first_recent
            && !cost_model.should_keep(*need)
            && !restoring::is_wanted_whole(planning, &results[at])
    };
    let may_go = needs.iter().enumerate().map(may_go).collect();
    let mut candidates = Candidates { planning, view, drafts, needs, may_go, pointers: FxHashMap::default() };
    for (at, result) in results.iter().enumerate().filter(|(at, _)| view.results[*at].0 == Shown::Pointer) {
        candidates.pointers.entry(result.hash).or_default().push(at);
    }

    let (mut start, mut anchor) = (0, None);
    let mut moved = FxHashSet::default();
    for step in results[..first_recent].chunk_by(|a, b| a.message == b.message) {
        let positions = start..start + step.len();
        start = positions.end;
        // Records move up when the step that they are attached to goes too.
        let present = view.anchors[step[0].message];
        if !present.is_some_and(|present| moved.contains(&present.message())) {
            anchor = present;
        }
        let record = anchor.and_then(|anchor| candidates.record(positions.clone().collect(), anchor));
        let is_recorded = |at: &usize| record.as_ref().is_some_and(|record| record.calls.contains(at));
        let staying: Vec<_> = positions.filter(|at| !is_recorded(at)).collect();
        pending.extend(staying.iter().filter_map(|at| candidates.short_form(*at)));
        if record.is_some() {
            moved.insert(step[0].message);
            let shown = staying.iter().filter(|at| !view.results[**at].0.is_gone());
            anchor = shown.rev().find_map(|at| Anchor::after(&results[*at])).or(anchor);
        }
        pending.extend(record);
    }
    pending.sort_by_key(|pending| pending.message);
    pending
}

fn old_reasoning(planning: &Planning, view: &View) -> Vec<PendingChange> {
    if planning.config.policy.old_reasoning == OldReasoning::Keep
        || planning.state.model.needs_reasoning_back()
    {
        return Vec::new();
    }
    let of_turn = |turn: &Turn| {
        let reasoned: Vec<_> = reasoning::still_sent(planning, turn.messages.clone())
            .filter(|(at, _)| view.sizes[*at] > 0)
            .collect();
        Some(PendingChange {
            message: reasoned.first()?.0,
            gain: reasoned.iter().map(|(at, _)| planning.conversation.entries[*at].reasoning_tokens).sum(),
            forms: reasoned.iter().map(|(_, key)| (*key, Form::new(FormKind::NoReasoning, ""))).collect(),
            outputs: Vec::new(),
            calls: Vec::new(),
        })
    };
    planning.conversation.finished_turns().iter().filter_map(of_turn).collect()
}

impl Candidates<'_> {
    fn result(&self, at: usize) -> &ToolResult {
        &self.planning.conversation.results[at]
    }

    fn draft(&self, key: Key, kind: FormKind) -> Option<&Form> {
        self.drafts.get(&(key, kind))?.as_ref()
    }

    fn shortest_draft(&self, result: &ToolResult) -> Option<&Form> {
        self.draft(result.key, FormKind::Stub).or_else(|| self.draft(result.key, FormKind::Short))
    }

    /// A result's short form, together with those of the pointers to it.
    fn short_form(&self, at: usize) -> Option<PendingChange> {
        let (result, (shown, tokens)) = (self.result(at), self.view.results[at]);
        let pointers = self.pointers.get(&result.hash).map_or(&[][..], Vec::as_slice);
        let all_may_go = pointers.iter().chain([&at]).all(|at| self.may_go[*at]);
        if !matches!(shown, Shown::Whole | Shown::Trimmed | Shown::Short)
            || !result.may_be_shortened()
            || !all_may_go
        {
            return None;
        }
        let config = self.planning.config;
        let is_large_enough = config.policy.min_chars.is_none_or(|least| result.chars >= least);
        let form = match self.needs[at] {
            Need::ReadAgain if is_large_enough && is_storable(&result.text, config) => stub(result),
            _ => self.shortest_draft(result)?.clone(),
        };
        let gain = tokens.checked_sub(form.tokens).filter(|gain| *gain >= LEAST_GAIN)?;
        let pointer = |at: &usize| (self.result(*at).key, stub(result));
        let forms = pointers.iter().map(pointer).chain([(result.key, form)]).collect();
        Some(PendingChange { message: result.message, gain, forms, outputs: vec![at], calls: Vec::new() })
    }

    /// The records for a step's changes. `anchor` is where they would be attached.
    fn record(&self, mut step: Vec<usize>, anchor: Anchor) -> Option<PendingChange> {
        let (conversation, policy) = (self.planning.conversation, &self.planning.config.policy);
        let message = self.result(step[0]).message;
        if policy.old_edits != OldEdits::Record || self.result(step[0]).call_key.is_none() {
            return None;
        }

        step.retain(|at| !self.view.results[*at].0.is_gone());
        let parts = &conversation.entries[message].message.parts;
        if matches!(anchor, Anchor::Prompt(_)) && self.view.quoting.contains(&message) {
            return None;
        }
        let is_ready = |at: &usize| {
            let result = self.result(*at);
            let has_more =
                |part: &Part| matches!(part, Part::MoreOutput { call, .. } if *call == result.call.id);
            self.may_go[*at]
                && result.call_key.is_some_and(|key| {
                    self.draft(key, FormKind::Record).is_some() && self.planning.forms.get(key).is_none()
                })
                && anchor.takes(result)
                && !(result.is_cleared && records::quotes(result))
                && !parts.iter().any(has_more)
                && !self.pointers.contains_key(&result.hash)
                && self.planning.forms.get(result.key).is_none_or(|form| form.kind != FormKind::Pointer)
                && !own_tools::includes(&result.call.tool)
        };
        let is_old_change = |at: &usize| {
            let result = self.result(*at);
            result.kind == ToolKind::Change
                && is_ready(at)
                && policy.min_chars.is_none_or(|least| result.call.input.len() >= least)
        };
        let changes: Vec<_> = step.iter().copied().filter(is_old_change).collect();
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
            if records::quotes(result) {
                let shown = self.shortest_draft(result).or(self.planning.forms.get(result.key));
                outputs.extend(shown.filter(|form| form.kind.is_cut()).map(|_| at));
                form = records::with_result(&form, result, shown);
            }
            before += result.argument_tokens + self.view.results[at].1;
            forms.push((key, form));
        }
        if takes_step {
            before = before.max(self.view.sizes[message]);
        }
        let after: u64 = forms.iter().map(|(_, form)| form.tokens).sum();
        let gain = before.checked_sub(after).filter(|gain| *gain >= LEAST_GAIN)?;
        Some(PendingChange { message: anchor.message(), gain, forms, outputs, calls })
    }

    fn may_lose_step(&self, message: usize) -> bool {
        let conversation = self.planning.conversation;
        let is_running = message >= conversation.current_start();
        conversation.entries[message].message.parts.iter().all(|part| match part {
            Part::Text(text) => text.len() <= LONGEST_NARRATION,
            // Claude refuses a running turn that has lost the thinking which it began with.
            Part::Reasoning { signed, .. } => !(*signed && is_running),
            Part::Call(call) => call.outcome.text().is_some(),
            Part::Signature | Part::MoreOutput { .. } => true,
            Part::Attachment(_) | Part::Reminder(_) => false,
        })
    }
}

fn stub(result: &ToolResult) -> Form {
    Form::new(FormKind::Stub, &bare_stub(result))
}
