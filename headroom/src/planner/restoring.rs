//! Lists what the model is sent shortened, and sends whole again what the user asks for.

use serde::{Deserialize, Serialize};

use super::{
    scene::Scene,
    view::{Shown, View},
};
use crate::{
    Hash,
    conversation::{Key, ToolResult},
};

/// A part of the history that something shorter can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Item {
    /// A result, with the hash of its original.
    Output(Key, Hash),
    /// A call together with its result.
    Call(Key),
    /// Folded turns, by the hash of their original.
    Fold(Hash),
}

impl Item {
    fn is(self, result: &ToolResult) -> bool {
        match self {
            Self::Output(key, _) => key == result.key,
            Self::Call(key) => Some(key) == result.call_key,
            Self::Fold(_) => false,
        }
    }
}

/// What `view` shortens, in the order of the history, each with the tokens that it would take whole.
pub(super) fn list(scene: &Scene, view: &View) -> Vec<(Item, u64)> {
    let conversation = scene.conversation;
    let mut items = Vec::new();
    for (result, (shown, _)) in conversation.results.iter().zip(&view.results) {
        match (shown, result.call_key) {
            (Shown::Trimmed | Shown::Short | Shown::Stub, _) => {
                items.push((result.message, Item::Output(result.key, result.hash), result.tokens));
            }
            (Shown::Recorded, Some(key)) => {
                items.push((result.message, Item::Call(key), result.argument_tokens + result.tokens));
            }
            _ => {}
        }
    }
    for (placed, fold) in scene.folds.applied() {
        let tokens = conversation.entries[placed.messages.clone()].iter().map(|entry| entry.tokens).sum();
        items.push((placed.messages.start, Item::Fold(fold.hash), tokens));
    }
    items.sort_by_key(|(message, ..)| *message);
    items.into_iter().map(|(_, item, tokens)| (item, tokens)).collect()
}

/// Whether the user wants `result` left as it is.
pub(super) fn is_wanted_whole(scene: &Scene, result: &ToolResult) -> bool {
    scene.state.wanted_whole.iter().any(|item| item.is(result))
}

/// Withdraws what stands for the items that the user wants whole, and returns the first message that this changes.
pub(super) fn restore(scene: &mut Scene) -> Option<usize> {
    if scene.state.wanted_whole.is_empty() {
        return None;
    }
    let (conversation, view) = (scene.conversation, scene.view());
    let mut changed = Vec::new();
    for item in &scene.state.wanted_whole {
        if let Item::Fold(hash) = item {
            changed.extend(scene.folds.remove(*hash, conversation));
        }
    }
    for (result, (shown, _)) in conversation.results.iter().zip(&view.results) {
        if !is_wanted_whole(scene, result) || *shown == Shown::Folded {
            continue;
        }
        if scene.forms.get(result.key).is_some_and(|form| form.kind.is_cut()) {
            scene.forms.withdraw(result.key);
            changed.push(result.message);
        }
        if *shown == Shown::Recorded {
            // A step's reasoning must not be parted from some of its calls.
            let step = conversation.results_in(&(result.message..result.message + 1));
            step.iter().filter_map(|result| result.call_key).for_each(|key| scene.forms.withdraw(key));
            changed.extend(view.anchors[result.message].map(|anchor| anchor.message()));
        }
    }
    scene.state.wanted_whole.retain(|item| conversation.results.iter().any(|result| item.is(result)));
    changed.into_iter().min()
}
