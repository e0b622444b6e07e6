//! Signed reasoning, which newer Claude models accept only after the exact prompt that it was written for.
//!
//! A change to what a session has sent makes all later reasoning invalid. Leaving out all of it is valid on every
//! route, so that is what follows any such change, whether we chose it or not.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    forms::{Form, FormKind},
    pressure::Pressure,
    scene::Scene,
    state::State,
    view::View,
};
use crate::{
    Edit, Hash, OldReasoning, Policy, Role,
    conversation::{Conversation, Key},
};

/// All that we did to a request, in a few bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Trace {
    preamble: Hash,
    root: Key,
    messages: usize,
    edits: u64,
}

impl Trace {
    pub fn of(scene: &Scene, view: &View) -> Self {
        let messages = scene.conversation.entries.len();
        Self {
            preamble: scene.preamble,
            root: scene.conversation.root(),
            messages,
            edits: digest(view, messages),
        }
    }
}

/// Whether the provider ties the reasoning in this history to all that comes before it.
pub(super) fn is_bound(state: &State, conversation: &Conversation) -> bool {
    conversation.has_signed_reasoning() && state.model.binds_reasoning()
}

/// Whether a rewrite would cost the model its reasoning, for no pressing need.
pub(super) fn is_spared(state: &State, conversation: &Conversation, policy: &Policy) -> bool {
    is_bound(state, conversation)
        && state.pressure() < Pressure::High
        && policy.old_reasoning == OldReasoning::Keep
}

/// Whether a rewrite would cost the model the reasoning of the turn that it is in.
pub(super) fn must_await_prompt(state: &State, conversation: &Conversation) -> bool {
    is_bound(state, conversation) && !conversation.is_at_prompt()
}

/// Whether `view`, which has no new rewrite in it, may differ from what the session has sent: after an upgrade, a
/// change of settings, a lost store, or requests that were made without us.
pub(super) fn has_drifted(scene: &Scene, view: &View) -> bool {
    let conversation = scene.conversation;
    let Some(trace) = scene.state.trace else { return true };
    let is_extension = trace.root == conversation.root() && trace.messages <= conversation.entries.len();
    trace.preamble != scene.preamble
        || is_extension
            && (trace.edits != digest(view, trace.messages)
                || has_unseen_reasoning(conversation, trace.messages))
}

/// The first reply after our last request answers that. A later one may be the host's own, which has no reasoning.
fn has_unseen_reasoning(conversation: &Conversation, sent: usize) -> bool {
    let replies = conversation.entries[sent..].iter().filter(|entry| entry.message.role == Role::Assistant);
    replies.skip(1).any(|entry| entry.has_signed_reasoning)
}

/// Leaves out all reasoning that is still sent, and returns the first message that had some.
pub(super) fn leave_out(scene: &mut Scene) -> Option<usize> {
    let sent: Vec<_> = still_sent(scene, scene.conversation.all()).collect();
    sent.iter().for_each(|(_, key)| scene.forms.set(*key, Form::new(FormKind::NoReasoning, "")));
    sent.first().map(|(message, _)| *message)
}

/// Those of `messages` that have their reasoning, each with the key of the form that would leave it out.
pub(super) fn still_sent(scene: &Scene, messages: Range<usize>) -> impl Iterator<Item = (usize, Key)> {
    let reasoned = messages.filter(|at| scene.conversation.entries[*at].has_reasoning);
    let keyed = reasoned.filter_map(|at| Some((at, scene.conversation.entries[at].reasoning_key?)));
    keyed.filter(|(_, key)| scene.forms.get(*key).is_none())
}

/// Covers the place and size of each edit to the first `messages`. Hashing their texts would take milliseconds.
fn digest(view: &View, messages: usize) -> u64 {
    const FNV_PRIME: u64 = 0x100_0000_01b3;
    let (mut digest, mut reminded) = (0_u64, None);
    for edit in view.edits.iter().take_while(|edit| edit.message() < messages) {
        let (kind, place, size) = match edit {
            // The host sent this one itself.
            Edit::Append { message, .. }
                if view.host_reminders.contains(message) && reminded.replace(*message) != Some(*message) =>
            {
                continue;
            }
            Edit::Output { part, text, .. } => (1, *part, text.len()),
            Edit::Annotate { part, text, .. } => (2, *part, text.len()),
            Edit::Omit { part, .. } => (3, *part, 0),
            Edit::Append { text, .. } => (4, 0, text.len()),
            Edit::Fold { messages, summary, .. } => (5, messages.end, summary.len()),
            Edit::Remove(messages) => (6, messages.end, 0),
        };
        for number in [kind, edit.message(), place, size] {
            digest = (digest ^ number as u64).wrapping_mul(FNV_PRIME);
        }
    }
    digest
}
