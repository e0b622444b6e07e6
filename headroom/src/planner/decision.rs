//! Decides what one request is sent with.

use super::{
    drafts::Drafts,
    fingerprint::Fingerprint,
    first_send,
    forms::FormChanges,
    ledger::{Rewrite, Sent},
    originals::Originals,
    pending,
    pending_change::PendingChange,
    planning::Planning,
    pressure::Pressure,
    reasoning, reminder, restoring,
    schedule::{CostModel, Verdict},
    shown::Shown,
    state::State,
    view::View,
};
use crate::{Edit, Hold, folds::Folds, own_tools};

/// What to store, what to send once it is stored, and what the planner then remembers.
pub(crate) struct Decision<'a> {
    pub originals: Originals<'a>,
    pub outcome: Outcome,
}

/// The part of a [`Decision`] that outlives it.
pub(crate) struct Outcome {
    pub forms: FormChanges,
    pub state: State,
    /// Whether `state` says something that a restart must not forget.
    pub must_save_state: bool,
    pub(super) edits: Vec<Edit>,
    pub(super) folds: Folds,
    pub(super) sent: Sent,
}

/// With `can_store` off, it changes only what needs nothing stored.
pub(super) fn decide<'a>(mut planning: Planning<'a>, drafts: &Drafts, can_store: bool) -> Decision<'a> {
    let conversation = planning.conversation;
    let mut originals = Originals::default();
    let cut = first_send::shape_new_results(&mut planning);
    let first_unreminded = first_send::pin_reminder(&mut planning);
    if can_store {
        cut.into_iter().for_each(|at| originals.add_result(&conversation.results[at]));
    } else {
        planning.forms.changes.values_mut().for_each(|form| *form = None);
    }
    let may_restore = can_store && !reasoning::must_await_prompt(&planning.state, conversation);
    let first_restored = if may_restore { restoring::restore(&mut planning) } else { None };
    let first_folded = send_folds(&mut planning);

    let mut view = planning.view();
    let has_drifted = conversation.has_signed_reasoning() && reasoning::has_drifted(&planning, &view);
    // A fold frees so much that everything else may as well go with it.
    let free_from = first_folded.map(|_| 0).or(first_restored);
    let taken = take_pending(&mut planning, &view, drafts, free_from, can_store);
    let first_taken = taken.first().map(|change| change.message);
    let mut first_edit =
        [first_taken, first_folded, first_restored, first_unreminded].into_iter().flatten().min();
    for change in taken {
        change.outputs.iter().for_each(|at| originals.add_result(&conversation.results[*at]));
        for result in change.calls.iter().map(|at| &conversation.results[*at]) {
            originals.add_text(&result.label, conversation.call_transcript(result));
        }
        change.forms.into_iter().for_each(|(key, form)| planning.forms.set(key, form));
    }
    let is_bound = planning.state.has_bound_reasoning(conversation);
    planning.state.has_stale_reasoning |= has_drifted || first_edit.is_some();
    planning.state.has_stale_reasoning &= conversation.has_signed_reasoning();
    if is_bound && std::mem::take(&mut planning.state.has_stale_reasoning) {
        first_edit = first_edit.into_iter().chain(reasoning::leave_out(&mut planning)).min();
    }
    let has_changed = reminder::remind(&mut planning, first_edit) || first_edit.is_some();
    if has_changed {
        view = planning.view();
    }
    let is_first_seen = planning.state.fingerprint.is_none();
    planning.state.ledger.bill.is_partial |= is_first_seen && conversation.last_reply().is_some();
    planning.state.shortened = restoring::list(&planning, &view).into();
    planning.state.fingerprint = Some(Fingerprint::of(planning.preamble, planning.conversation, &view));
    // A restart must be able to tell that this request was ours, even if its usage never arrives.
    let must_save_state = has_changed || planning.state.model.binds_reasoning();

    let counts = &mut planning.state.counts;
    counts.rewrites += u64::from(first_edit.is_some());
    counts.shortened =
        [Shown::Trimmed, Shown::Short, Shown::Stub].map(|shown| view.count(shown)).iter().sum();
    counts.calls_left_out = view.count(Shown::Recorded);
    counts.folds = planning.folds.applied().len();
    let sent = describe_request(&planning, &view, first_edit);
    let Planning { state, folds, forms, .. } = planning;
    Decision {
        originals,
        outcome: Outcome { forms: forms.changes, state, must_save_state, edits: view.edits, folds, sent },
    }
}

/// Returns the first message that a new or shrunk fold changes.
fn send_folds(planning: &mut Planning) -> Option<usize> {
    if reasoning::must_await_prompt(&planning.state, planning.conversation) {
        planning.folds.hold_back_unsent(planning.conversation, false);
        return None;
    }
    if planning.state.pressure() == Pressure::Critical && !planning.is_paused {
        planning.folds.shrink();
    }
    let first = planning.folds.first_unsent();
    planning.folds.mark_sent(planning.conversation);
    first
}

/// The pending changes that this request makes. The rest are counted, with the reason why they wait. From the
/// message `free_from`, the request is rewritten anyway.
fn take_pending(
    planning: &mut Planning,
    view: &View,
    drafts: &Drafts,
    free_from: Option<usize>,
    can_store: bool,
) -> Vec<PendingChange> {
    let cost_model = CostModel::of(planning, view);
    let mut pending = pending::collect(planning, view, drafts, &cost_model);
    let (mut taken, mut hold) = (Vec::new(), None);
    let is_spared = free_from.is_none()
        && reasoning::is_spared(&planning.state, planning.conversation, &planning.config.policy);
    if is_spared || reasoning::must_await_prompt(&planning.state, planning.conversation) {
        hold = Some(Hold::SignedReasoning);
    } else if can_store && !pending.is_empty() {
        let verdict = match free_from {
            Some(first) => Verdict::Rewrite(pending.partition_point(|change| change.message < first)),
            None => cost_model.judge(planning, view, &pending),
        };
        match verdict {
            Verdict::Rewrite(first) => {
                taken = pending.split_off(first);
                planning.state.cost_of_waiting = 0.0;
            }
            Verdict::Wait(cost) => planning.state.cost_of_waiting += cost,
        }
        hold = (!pending.is_empty()).then_some(Hold::WarmCache);
    }
    let counts = &mut planning.state.counts;
    (counts.pending, counts.hold) = (pending.len(), hold);
    counts.pending_tokens = pending.iter().map(|change| change.gain).sum();
    taken
}

fn describe_request(planning: &Planning, view: &View, first_edit: Option<usize>) -> Sent {
    let conversation = planning.conversation;
    let (entries, messages) = (&conversation.entries, conversation.entries.len());
    let bare =
        |start: usize| entries[start..].iter().map(|entry| (entry.tokens - entry.own_tokens) as f64).sum();
    let newest = conversation.unanswered_start()..messages;
    let mut calls = conversation.calls(newest.clone()).peekable();

    // The bare host takes its reminder off the last prompt, and so sends that turn anew.
    let is_reminded =
        |start: &usize| entries[*start].reminder_key.is_some_and(|key| planning.forms.get(key).is_some());
    let last_turn = conversation.finished_turns().last().map(|turn| turn.messages.start);
    let moves_reminder = conversation.is_at_prompt() && conversation.reminded().is_some();
    Sent {
        messages,
        tokens: view.tokens(conversation.all()) as f64,
        bare_tokens: bare(0),
        bare_resends: last_turn.filter(|start| moves_reminder && is_reminded(start)).map(bare),
        idle: planning.continuity.idle,
        was_warm: planning.continuity.is_warm,
        rewrite: first_edit.map(|first| Rewrite {
            unchanged: view.tokens(0..first) as f64,
            depth: conversation.blocks(first..messages),
        }),
        own_written: entries[newest].iter().map(|entry| entry.own_written as f64).sum(),
        is_extra: calls.peek().is_some() && calls.all(|call| own_tools::includes(&call.tool)),
        ..Sent::default()
    }
}
