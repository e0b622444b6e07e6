//! The line that stands for a result which is identical to an earlier one.

use std::iter::{once_with, successors};

use super::shown::Shown;
use crate::{conversation::ToolResult, text};

/// A pointer names its target's subject in full, so a longer one is not pointed to.
const LONGEST_SUBJECT: usize = 200;
const SAME_CALL: &str = "[[Identical to this same call's last output, which is shown whole above]]";

/// The pointer for `result`, given how the `results` before it are `shown`.
pub(super) fn text_for(
    result: &ToolResult,
    results: &[ToolResult],
    shown: &[(Shown, u64)],
) -> Option<String> {
    true_pointers(result, results, shown).next()
}

/// Whether `pointer` still means `result`'s text and nothing else.
pub(super) fn holds(
    pointer: &str,
    result: &ToolResult,
    results: &[ToolResult],
    shown: &[(Shown, u64)],
) -> bool {
    true_pointers(result, results, shown).any(|text| text == pointer)
}

/// A pointer names its target as the last result of some call, so no different result of that call may follow it.
fn true_pointers(
    result: &ToolResult,
    results: &[ToolResult],
    shown: &[(Shown, u64)],
) -> impl Iterator<Item = String> {
    let earlier = move || results.iter().zip(shown).rev().filter(|(_, shown)| shown.0 != Shown::Folded);
    let twins = successors(result.twin, |at| results[*at].twin)
        .filter(|at| shown.get(*at).is_some_and(|shown| shown.0 == Shown::Whole) && !results[*at].has_failed);
    twins.map(|at| &results[at]).flat_map(move |twin| {
        let is_last_of = move |is_alike: &dyn Fn(&ToolResult) -> bool| {
            let last = earlier().find(|(other, _)| other.call.tool == twin.call.tool && is_alike(other));
            last.is_some_and(|(last, _)| last.hash == result.hash)
        };
        let (call, subject) = (&twin.call, &twin.call.subject);
        let is_repeat = (&call.tool, &call.input) == (&result.call.tool, &result.call.input);
        let by_call = is_repeat && is_last_of(&|other| other.call.input == call.input);
        let named = once_with(move || {
            let by_subject =
                subject.len() <= LONGEST_SUBJECT && is_last_of(&|other| other.call.subject == *subject);
            by_subject.then(|| {
                let (tool, subject) = (&call.tool, text::cropped(subject, LONGEST_SUBJECT));
                format!("[[Identical to the last output of `{tool} {subject}`, which is shown whole above]]")
            })
        });
        by_call.then(|| SAME_CALL.to_owned()).into_iter().chain(named.flatten())
    })
}
