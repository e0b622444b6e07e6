//! Forms for what no request has carried yet, which cost no cache and no signed reasoning.

use super::{
    drafts,
    forms::{Form, FormKind},
    scene::{Scene, is_large},
    view::{Shown, View},
};
use crate::{CurrentTurn, Part, ToolKind, conversation::ToolResult, lean, protect::Protection, text};

/// A smaller gain is not worth a layout that the model is less used to.
const LEAST_GAIN: u64 = 12;
/// Below this a model is better served by the text again than by a pointer to it.
const LEAST_POINTED_TOKENS: u64 = 80;
/// A pointer names its target's subject in full, so a longer one is not pointed to.
const LONGEST_SUBJECT: usize = 200;
/// With `trim`, a search, page or log above this is sent short at once. The model seldom wants more than a part.
const SHORT_AT_ONCE_TOKENS: u64 = 2000;

/// Gives the new results their forms, and returns the positions of those whose originals must be stored.
pub(super) fn shape_new_results(scene: &mut Scene) -> Vec<usize> {
    let results = &scene.conversation.results;
    let new = results.partition_point(|result| result.message < scene.continuity.first_unsent)..results.len();
    if new.is_empty() {
        return Vec::new();
    }
    // After an undo, a provider may repeat a call with its id and output. That one has not been read yet.
    for result in &results[new.clone()] {
        result.call_key.into_iter().chain([result.key]).for_each(|key| scene.forms.withdraw(key));
    }
    let mut view = scene.view();
    let mut cut = Vec::new();
    for at in new {
        let (shown, form) = match choose(scene, &view, at) {
            Some(form) if form.kind == FormKind::Lean => (Shown::Whole, form),
            Some(form) if form.kind == FormKind::Pointer => (Shown::Pointer, form),
            Some(form) => {
                cut.push(at);
                (Shown::Short, form)
            }
            None => continue,
        };
        view.results[at] = (shown, form.tokens);
        scene.forms.set(results[at].key, form);
    }
    cut
}

/// Notes the host's reminder on the newest prompt, so that it can stay there when the host takes it off.
pub(super) fn pin_reminder(scene: &mut Scene) {
    let Some((key, text)) = scene.conversation.reminded().filter(|_| scene.config.policy.keep_reminders)
    else {
        // The same prompt may have had one before it was undone.
        let newest = scene.conversation.entries.iter().rev().find_map(|entry| entry.reminder_key);
        return newest.into_iter().for_each(|key| scene.forms.withdraw(key));
    };
    if scene.forms.get(key).is_none_or(|form| form.text != *text) {
        scene.forms.set(key, Form::new(FormKind::Reminder, text));
    }
}

fn choose(scene: &Scene, view: &View, at: usize) -> Option<Form> {
    let (result, policy) = (&scene.conversation.results[at], &scene.config.policy);
    if result.has_failed || result.protection == Protection::Verbatim {
        return None;
    }
    if policy.point_to_repeats
        && let Some(pointer) = pointer(scene, view, at)
    {
        return Some(pointer);
    }
    if policy.current_turn == CurrentTurn::Trim
        && is_large(result, scene.config)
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
    let trimmed =
        result.output().trim_noise().ok().flatten().map(|short| Form::new(FormKind::Trimmed, &short.text));
    let is_skimmed = trimmed.is_some() || matches!(result.kind, ToolKind::Search | ToolKind::Web);
    if is_skimmed && trimmed.as_ref().map_or(result.tokens, |form| form.tokens) > SHORT_AT_ONCE_TOKENS {
        return drafts::built_in_short_form(result).or(trimmed);
    }
    trimmed
}

/// A pointer names its target as the last result of some call, so no different result of that call may follow it.
fn pointer(scene: &Scene, view: &View, at: usize) -> Option<Form> {
    let conversation = scene.conversation;
    let (result, earlier) = (&conversation.results[at], &conversation.results[..at]);
    let parts = &conversation.entries[result.message].message.parts;
    if result.tokens < LEAST_POINTED_TOKENS || parts.iter().any(|part| matches!(part, Part::Attachment(_))) {
        return None;
    }
    let is_whole_twin = |(other, shown): &(&ToolResult, &(Shown, u64))| {
        other.hash == result.hash && shown.0 == Shown::Whole && !other.has_failed
    };
    let (target, _) = earlier.iter().zip(&view.results).rfind(is_whole_twin)?;
    let is_last_of = |is_alike: &dyn Fn(&ToolResult) -> bool| {
        let last = earlier.iter().rfind(|other| other.call.tool == target.call.tool && is_alike(other));
        last.is_some_and(|last| last.hash == result.hash)
    };

    let (call, subject) = (&target.call, &target.call.subject);
    let is_repeat = (&call.tool, &call.input) == (&result.call.tool, &result.call.input);
    let text = if is_repeat && is_last_of(&|other| other.call.input == call.input) {
        "[[Identical to this same call's last output, which is shown whole above]]".to_owned()
    } else if subject.len() <= LONGEST_SUBJECT && is_last_of(&|other| other.call.subject == *subject) {
        let subject = text::cropped(subject, LONGEST_SUBJECT);
        format!("[[Identical to the last output of `{} {subject}`, which is shown whole above]]", call.tool)
    } else {
        return None;
    };
    Some(Form::new(FormKind::Pointer, &text)).filter(|form| form.tokens + LEAST_GAIN <= result.tokens)
}
