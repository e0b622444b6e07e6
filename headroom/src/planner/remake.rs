//! Makes again the forms whose text the store does not have: lean layouts always, and the others after a purge.

use super::{
    drafts,
    forms::{Form, FormKind, FormsByKey},
    planning::is_large,
    records,
};
use crate::{
    Config,
    conversation::{Conversation, Key, ToolResult},
    lean,
};

pub(super) fn missing_texts(forms: &mut FormsByKey, conversation: &Conversation, config: &Config) {
    let blank_kind = |forms: &FormsByKey, key: Key| {
        forms.get(&key).filter(|form| form.text.is_empty()).map(|form| form.kind)
    };
    let put = |forms: &mut FormsByKey, key, form: Option<Form>| match form {
        Some(form) => forms.insert(key, form),
        None => forms.remove(&key),
    };
    for result in &conversation.results {
        // A pointer's text depends on what is shown before it, so the view makes that one.
        if let Some(kind) = blank_kind(forms, result.key).filter(|kind| *kind != FormKind::Pointer) {
            put(forms, result.key, of_output(kind, result));
        }
        if let Some(key) = result.call_key.filter(|key| blank_kind(forms, *key).is_some()) {
            let record =
                records::describe(result, &conversation.call_transcript(result), config).map(|record| {
                    if !records::quotes(result) {
                        return record;
                    }
                    let short =
                        if is_large(result, config) { drafts::built_in_short_form(result) } else { None };
                    records::with_result(&record, result, short.as_ref().or(forms.get(&result.key)))
                });
            put(forms, key, record);
        }
    }
}

fn of_output(kind: FormKind, result: &ToolResult) -> Option<Form> {
    match kind {
        FormKind::Lean => Some(Form::new(kind, &lean::lay_out(result.output())?)),
        FormKind::Trimmed => drafts::trimmed(result),
        FormKind::Stub => Some(drafts::stub(result)),
        _ => drafts::built_in_short_form(result),
    }
}
