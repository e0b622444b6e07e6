//! Decides what one request is sent with.

use super::{
    drafts::Drafts,
    first_send,
    forms::FormChanges,
    ledger::{Rewrite, Sent},
    originals::Originals,
    pending::{self, Pending},
    pressure::Pressure,
    reasoning::{self, Trace},
    reminder, restoring,
    scene::Scene,
    schedule::{Outlook, Verdict},
    state::State,
    view::{Shown, View},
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
pub(super) fn decide<'a>(mut scene: Scene<'a>, drafts: &Drafts, can_store: bool) -> Decision<'a> {
    let conversation = scene.conversation;
    let mut originals = Originals::default();
    let cut = first_send::shape_new_results(&mut scene);
    let first_unreminded = first_send::pin_reminder(&mut scene);
    if can_store {
        cut.into_iter().for_each(|at| originals.add_result(&conversation.results[at]));
    } else {
        scene.forms.changes.values_mut().for_each(|form| *form = None);
    }
    let may_restore = can_store && !reasoning::must_await_prompt(&scene.state, conversation);
    let first_restored = if may_restore { restoring::restore(&mut scene) } else { None };
    let first_folded = send_folds(&mut scene);

    let mut view = scene.view();
    let has_drifted = conversation.has_signed_reasoning() && reasoning::has_drifted(&scene, &view);
    // A fold frees so much that everything else may as well go with it.
    let free_from = first_folded.map(|_| 0).or(first_restored);
    let taken = take_pending(&mut scene, &view, drafts, free_from, can_store);
    let first_taken = taken.first().map(|change| change.message);
    let mut first_edit =
        [first_taken, first_folded, first_restored, first_unreminded].into_iter().flatten().min();
    for change in taken {
        change.outputs.iter().for_each(|at| originals.add_result(&conversation.results[*at]));
        for result in change.calls.iter().map(|at| &conversation.results[*at]) {
            originals.add_text(&result.label, conversation.call_transcript(result));
        }
        change.forms.into_iter().for_each(|(key, form)| scene.forms.set(key, form));
    }
    let is_bound = reasoning::is_bound(&scene.state, conversation);
    scene.state.has_stale_reasoning |= has_drifted || first_edit.is_some();
    scene.state.has_stale_reasoning &= conversation.has_signed_reasoning();
    if is_bound && std::mem::take(&mut scene.state.has_stale_reasoning) {
        first_edit = first_edit.into_iter().chain(reasoning::leave_out(&mut scene)).min();
    }
    let has_changed = reminder::remind(&mut scene, first_edit) || first_edit.is_some();
    if has_changed {
        view = scene.view();
    }
    let is_first_seen = scene.state.trace.is_none();
    scene.state.ledger.bill.is_partial |= is_first_seen && conversation.last_reply().is_some();
    scene.state.shortened = restoring::list(&scene, &view).into();
    scene.state.trace = Some(Trace::of(&scene, &view));
    // A restart must be able to tell that this request was ours, even if its usage never arrives.
    let must_save_state = has_changed || scene.state.model.binds_reasoning();

    let counts = &mut scene.state.counts;
    counts.rewrites += u64::from(first_edit.is_some());
    counts.shortened =
        [Shown::Trimmed, Shown::Short, Shown::Stub].map(|shown| view.count(shown)).iter().sum();
    counts.calls_left_out = view.count(Shown::Recorded);
    counts.folds = scene.folds.applied().len();
    let sent = describe_request(&scene, &view, first_edit);
    let Scene { state, folds, forms, .. } = scene;
    Decision {
        originals,
        outcome: Outcome { forms: forms.changes, state, must_save_state, edits: view.edits, folds, sent },
    }
}

/// Returns the first message that a new or shrunk fold changes.
fn send_folds(scene: &mut Scene) -> Option<usize> {
    if reasoning::must_await_prompt(&scene.state, scene.conversation) {
        scene.folds.hold_back_unsent(scene.conversation, false);
        return None;
    }
    if scene.state.pressure() == Pressure::Critical && !scene.is_paused {
        scene.folds.shrink();
    }
    let first = scene.folds.first_unsent();
    scene.folds.mark_sent(scene.conversation);
    first
}

/// The pending changes that this request makes. The rest are counted, with the reason why they wait. From the
/// message `free_from`, the request is rewritten anyway.
fn take_pending(
    scene: &mut Scene,
    view: &View,
    drafts: &Drafts,
    free_from: Option<usize>,
    can_store: bool,
) -> Vec<Pending> {
    let outlook = Outlook::of(scene, view);
    let mut pending = pending::collect(scene, view, drafts, &outlook);
    let (mut taken, mut hold) = (Vec::new(), None);
    let is_spared =
        free_from.is_none() && reasoning::is_spared(&scene.state, scene.conversation, &scene.config.policy);
    if is_spared || reasoning::must_await_prompt(&scene.state, scene.conversation) {
        hold = Some(Hold::SignedReasoning);
    } else if can_store && !pending.is_empty() {
        let verdict = match free_from {
            Some(first) => Verdict::Rewrite(pending.partition_point(|change| change.message < first)),
            None => outlook.judge(scene, view, &pending),
        };
        match verdict {
            Verdict::Rewrite(first) => {
                taken = pending.split_off(first);
                scene.state.forgone = 0.0;
            }
            Verdict::Wait(cost) => scene.state.forgone += cost,
        }
        hold = (!pending.is_empty()).then_some(Hold::WarmCache);
    }
    let counts = &mut scene.state.counts;
    (counts.pending, counts.hold) = (pending.len(), hold);
    counts.pending_tokens = pending.iter().map(|change| change.gain).sum();
    taken
}

fn describe_request(scene: &Scene, view: &View, first_edit: Option<usize>) -> Sent {
    let conversation = scene.conversation;
    let (entries, messages) = (&conversation.entries, conversation.entries.len());
    let bare =
        |start: usize| entries[start..].iter().map(|entry| (entry.tokens - entry.own_tokens) as f64).sum();
    let newest = conversation.unanswered_start()..messages;
    let mut calls = conversation.calls(newest.clone()).peekable();

    // The bare host takes its reminder off the last prompt, and so sends that turn anew.
    let is_reminded =
        |start: &usize| entries[*start].reminder_key.is_some_and(|key| scene.forms.get(key).is_some());
    let last_turn = conversation.finished_turns().last().map(|turn| turn.messages.start);
    let moves_reminder = conversation.is_at_prompt() && conversation.reminded().is_some();
    Sent {
        messages,
        tokens: view.tokens(conversation.all()) as f64,
        bare_tokens: bare(0),
        bare_resends: last_turn.filter(|start| moves_reminder && is_reminded(start)).map(bare),
        idle: scene.continuity.idle,
        was_warm: scene.continuity.is_warm,
        rewrite: first_edit.map(|first| Rewrite {
            kept: view.tokens(0..first) as f64,
            depth: conversation.blocks(first..messages),
        }),
        own_written: entries[newest].iter().map(|entry| entry.own_written as f64).sum(),
        is_extra: calls.peek().is_some() && calls.all(|call| own_tools::includes(&call.tool)),
        ..Sent::default()
    }
}
