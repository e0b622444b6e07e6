//! Signed reasoning, which newer Claude models accept only after the exact prompt that it was written for.
//!
//! A change to what a session has sent makes all later reasoning invalid. Leaving out all of it is valid on every
//! route, so that is what follows any such change, whether we chose it or not.

use std::ops::Range;

use super::{
    fingerprint::digest,
    forms::{Form, FormKind},
    planning::Planning,
    pressure::Pressure,
    state::State,
    view::View,
};
use crate::{
    OldReasoning, Policy, Role,
    conversation::{Conversation, Key},
};

/// Whether a rewrite would cost the model its reasoning, for no pressing need.
pub(super) fn is_spared(state: &State, conversation: &Conversation, policy: &Policy) -> bool {
    state.has_bound_reasoning(conversation)
        && state.pressure() < Pressure::High
        && policy.old_reasoning == OldReasoning::Keep
}

/// Whether a rewrite would cost the model the reasoning of the turn that it is in.
pub(super) fn must_await_prompt(state: &State, conversation: &Conversation) -> bool {
    state.has_bound_reasoning(conversation) && !conversation.is_at_prompt()
}

/// Whether `view`, which has no new rewrite in it, may differ from what the session has sent: after an upgrade, a
/// change of settings, a lost store, or requests that were made without us.
pub(super) fn has_drifted(planning: &Planning, view: &View) -> bool {
    let conversation = planning.conversation;
    let Some(fingerprint) = planning.state.fingerprint else { return true };
    let is_extension =
        fingerprint.root == conversation.root() && fingerprint.messages <= conversation.entries.len();
    fingerprint.preamble != planning.preamble
        || is_extension
            && (fingerprint.edits != digest(view, fingerprint.messages)
                || has_unseen_reasoning(conversation, fingerprint.messages))
}

/// The first reply after our last request answers that. A later one may be the host's own, which has no reasoning.
fn has_unseen_reasoning(conversation: &Conversation, sent: usize) -> bool {
    let replies = conversation.entries[sent..].iter().filter(|entry| entry.message.role == Role::Assistant);
    replies.skip(1).any(|entry| entry.has_signed_reasoning)
}

/// Leaves out all reasoning that is still sent, and returns the first message that had some.
pub(super) fn leave_out(planning: &mut Planning) -> Option<usize> {
    let sent: Vec<_> = still_sent(planning, planning.conversation.all()).collect();
    for (_, key) in &sent {
        planning.forms.set(*key, Form::new(FormKind::NoReasoning, ""));
    }
    sent.first().map(|(message, _)| *message)
}

/// Those of `messages` that have their reasoning, each with the key of the form that would leave it out.
pub(super) fn still_sent(planning: &Planning, messages: Range<usize>) -> impl Iterator<Item = (usize, Key)> {
    let reasoned = messages.filter(|at| planning.conversation.entries[*at].has_reasoning);
    let keyed = reasoned.filter_map(|at| Some((at, planning.conversation.entries[at].reasoning_key?)));
    keyed.filter(|(_, key)| planning.forms.get(*key).is_none())
}
