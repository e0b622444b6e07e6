//! Forms for what no request has carried yet, which cost no cache and no signed reasoning.

use super::{
    drafts,
    forms::{Form, FormKind},
    needs,
    planning::{Planning, is_large},
    pointers,
    shown::Shown,
    view::View,
};
use crate::{
    CurrentTurn, Part, Role, ToolKind,
    conversation::{Protection, ToolResult},
    lean,
};

/// A smaller gain is not worth a layout that the model is less used to.
const LEAST_GAIN: u64 = 12;
/// Below this a model is better served by the text again than by a pointer to it.
const LEAST_POINTED_TOKENS: u64 = 80;
/// With `trim`, a search, page or log above this is sent short at once. The model seldom wants more than a part.
const SHORT_AT_ONCE_TOKENS: u64 = 2000;

/// Gives the new results their forms, and returns the positions of those whose originals must be stored.
pub(super) fn shape_new_results(planning: &mut Planning) -> Vec<usize> {
    let results = &planning.conversation.results;
    let new =
        results.partition_point(|result| result.message < planning.continuity.first_unsent)..results.len();
    if new.is_empty() {
        return Vec::new();
    }
    // After an undo, a provider may repeat a call with its id and output. That one has not been read yet.
    for result in &results[new.clone()] {
        result.call_key.into_iter().chain([result.key]).for_each(|key| planning.forms.withdraw(key));
    }
    let mut view = planning.view();
    let mut cut = Vec::new();
    for at in new {
        let (shown, form) = match choose(planning, &view, at) {
            Some(form) if form.kind == FormKind::Lean => (Shown::Whole, form),
            Some(form) if form.kind == FormKind::Pointer => (Shown::Pointer, form),
            Some(form) => {
                cut.push(at);
                (Shown::Short, form)
            }
            None => continue,
        };
        view.results[at] = (shown, form.tokens);
        planning.forms.set(results[at].key, form);
    }
    cut
}

/// Notes the host's reminder on the newest prompt, so that it can stay there when the host takes it off. Returns
/// the first earlier prompt that loses its reminder.
pub(super) fn pin_reminder(planning: &mut Planning) -> Option<usize> {
    let conversation = planning.conversation;
    let keeps_reminders = planning.config.policy.keep_reminders && !planning.is_paused;
    if keeps_reminders && let Some((key, text)) = conversation.reminded() {
        if planning.forms.get(key).is_none_or(|form| form.text != *text) {
            planning.forms.set(key, Form::new(FormKind::Reminder, text));
        }
        return None;
    }
    // The same prompt may have had one before it was undone.
    let (earlier, running) = conversation.entries.split_at(conversation.current_start());
    running.iter().filter_map(|entry| entry.reminder_key).for_each(|key| planning.forms.withdraw(key));

    // With no later reminder to lift it, an old "read only" would stand for good.
    let mut first = None;
    for (message, entry) in
        earlier.iter().enumerate().rev().filter(|(_, entry)| entry.message.role != Role::Assistant)
    {
        let Some((key, form)) = entry.reminder_key.and_then(|key| Some((key, planning.forms.get(key)?)))
        else {
            continue;
        };
        if !planning.config.dialect.is_restriction(&form.text) {
            break;
        }
        planning.forms.withdraw(key);
        first = Some(message);
    }
    first
}

fn choose(planning: &Planning, view: &View, at: usize) -> Option<Form> {
    let (result, policy) = (&planning.conversation.results[at], &planning.config.policy);
    if planning.is_paused
        || result.has_failed
        || result.is_cleared
        || result.protection == Protection::Verbatim
    {
        return None;
    }
    if policy.point_to_repeats
        && let Some(pointer) = pointer(planning, view, at)
    {
        return Some(pointer);
    }
    if policy.current_turn == CurrentTurn::Trim
        && is_large(result, planning.config)
        && !result.files.iter().any(|used| needs::is_followed(used, planning.conversation))
        && let Some(cut) = cut_at_once(result)
    {
        return Some(cut);
    }
    if !policy.lean_results {
        return None;
    }
    let form = Form::new(FormKind::Lean, &lean::lay_out(result.output())?);
    (form.tokens + LEAST_GAIN <= result.tokens && !form.text.is_empty()).then_some(form)
}

fn cut_at_once(result: &ToolResult) -> Option<Form> {
    let trimmed = drafts::trimmed(result);
    let is_skimmed = trimmed.is_some() || matches!(result.kind, ToolKind::Search | ToolKind::Web);
    if is_skimmed && trimmed.as_ref().map_or(result.tokens, |form| form.tokens) > SHORT_AT_ONCE_TOKENS {
        return drafts::built_in_short_form(result).or(trimmed);
    }
    trimmed
}

fn pointer(planning: &Planning, view: &View, at: usize) -> Option<Form> {
    let (conversation, result) = (planning.conversation, &planning.conversation.results[at]);
    let parts = &conversation.entries[result.message].message.parts;
    if result.tokens < LEAST_POINTED_TOKENS || parts.iter().any(|part| matches!(part, Part::Attachment(_))) {
        return None;
    }
    let text = pointers::text_for(result, &conversation.results, &view.results[..at])?;
    Some(Form::new(FormKind::Pointer, &text)).filter(|form| form.tokens + LEAST_GAIN <= result.tokens)
}
