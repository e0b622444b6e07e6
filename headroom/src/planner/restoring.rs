//! Lists what the model is sent shortened, and sends whole again what the user asks for.

use super::{item::Item, planning::Planning, shown::Shown, view::View};
use crate::conversation::ToolResult;

/// What `view` shortens, in the order of the history, each with the tokens that it would take whole.
pub(super) fn list(planning: &Planning, view: &View) -> Vec<(Item, u64)> {
    let conversation = planning.conversation;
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
    for (placed, fold) in planning.folds.applied() {
        let tokens = conversation.entries[placed.messages.clone()].iter().map(|entry| entry.tokens).sum();
        items.push((placed.messages.start, Item::Fold(fold.hash), tokens));
    }
    items.sort_by_key(|(message, ..)| *message);
    items.into_iter().map(|(_, item, tokens)| (item, tokens)).collect()
}

/// Whether the user wants `result` left as it is.
pub(super) fn is_wanted_whole(planning: &Planning, result: &ToolResult) -> bool {
    planning.state.wanted_whole.iter().any(|item| item.is(result))
}

/// Withdraws what stands for the items that the user wants whole, and returns the first message that this changes.
pub(super) fn restore(planning: &mut Planning) -> Option<usize> {
    if planning.state.wanted_whole.is_empty() {
        return None;
    }
    let conversation = planning.conversation;
    let mut changed = Vec::new();
    for item in planning.state.wanted_whole.clone() {
        if let Item::Fold(hash) = item
            && let Some(messages) = planning.folds.remove(hash, conversation)
        {
            let results = conversation.results_in(&messages).iter();
            planning.state.wanted_whole.extend(results.map(|result| Item::Output(result.key, result.hash)));
            changed.push(messages.start);
        }
    }
    let view = planning.view();
    for (result, (shown, _)) in conversation.results.iter().zip(&view.results) {
        if !is_wanted_whole(planning, result) || *shown == Shown::Folded {
            continue;
        }
        if planning.forms.get(result.key).is_some_and(|form| form.kind.is_cut()) {
            planning.forms.withdraw(result.key);
            changed.push(result.message);
        }
        if *shown == Shown::Recorded {
            // A step's reasoning must not be parted from some of its calls.
            let step = conversation.results_in(&(result.message..result.message + 1));
            step.iter().filter_map(|result| result.call_key).for_each(|key| planning.forms.withdraw(key));
            changed.extend(view.anchors[result.message].map(|anchor| anchor.message()));
        }
    }
    planning.state.wanted_whole.retain(|item| conversation.results.iter().any(|result| item.is(result)));
    changed.into_iter().min()
}
