//! Between the adapter's types and the library's.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use host_adapter as host;

use crate::{Call, Edit, Message, Model, Outcome, Part, Prices, Role, Saving, Status, ToMessage, Usage};

impl ToMessage for host::Message {
    fn to_message(&self) -> Message {
        let role = match self.role {
            host::Role::User => Role::User,
            host::Role::Assistant => Role::Assistant,
            host::Role::Note => Role::Note,
            host::Role::Summary => Role::Summary,
        };
        let mut parts: Vec<_> = self.parts.iter().map(part).collect();
        // These come last, so that every other part keeps the index that edits name it by.
        for part in &self.parts {
            let host::Part::Tool(tool) = part else { continue };
            parts.extend(tool.signed.then_some(Part::Signature));
            if !tool.more_output.is_empty() {
                parts.push(Part::MoreOutput {
                    call: tool.call_id.clone(),
                    text: Arc::clone(&tool.more_output),
                });
            }
            parts.extend(tool.has_attachments.then(|| Part::Attachment(String::new())));
        }
        Message { id: self.id.clone(), role, parts }
    }
}

fn part(part: &host::Part) -> Part {
    match part {
        host::Part::Text { text } => Part::Text(Arc::clone(text)),
        host::Part::Reminder { text } => Part::Reminder(Arc::clone(text)),
        &host::Part::Reasoning { length, signed } => Part::Reasoning { length, signed },
        host::Part::Attachment { name } => Part::Attachment(name.clone()),
        host::Part::Tool(tool) => Part::Call(Arc::new(Call {
            id: tool.call_id.clone(),
            tool: tool.name.clone(),
            input: Arc::clone(&tool.input),
            subject: tool.subject.clone(),
            outcome: match tool.status {
                host::ToolStatus::Completed => Outcome::Completed(Arc::clone(&tool.output)),
                host::ToolStatus::Cleared => Outcome::Cleared(Arc::clone(&tool.output)),
                host::ToolStatus::Failed => Outcome::Failed(Arc::clone(&tool.output)),
                host::ToolStatus::Absent => Outcome::Absent,
            },
            carries_instructions: tool.carries_instructions,
        })),
    }
}

pub(super) fn model(model: &host::Model) -> Model {
    let prices =
        model.prices.iter().map(|&host::Prices { above_tokens, input, output, cache_read, cache_write }| {
            Prices { above_tokens, input, output, cache_read, cache_write }
        });
    // Either name may be an alias, and the other the one that tells the model's family.
    let id = format!("{}/{}/{}", model.provider, model.id, model.wire_id);
    let window =
        [model.input_limit, model.context_limit].into_iter().flatten().filter(|limit| *limit > 0).min();
    Model {
        id,
        window: window.unwrap_or(0),
        prices: prices.collect(),
        cache_lifetime: model.cache_ttl_ms.map(Duration::from_millis),
        needs_reasoning: model.needs_reasoning,
        compaction: model.compaction,
    }
}

pub(super) fn usage(usage: &host::Usage) -> Usage {
    let &host::Usage { input, cache_read, cache_write, output, reasoning, .. } = usage;
    Usage { input, cache_read, cache_write, output: output.saturating_add(reasoning) }
}

pub(super) fn edit(edit: Edit) -> host::Edit {
    match edit {
        Edit::Output { message, part, text } => host::Edit::Output { message, part, text },
        Edit::Annotate { message, part, text } => host::Edit::Annotate { message, part, text },
        Edit::Omit { message, part } => host::Edit::Omit { message, part },
        Edit::Append { message, text } => host::Edit::Append { message, text },
        Edit::Fold { messages, marker, summary } => {
            let with = vec![host::StandIn::User(marker), host::StandIn::Assistant(summary)];
            host::Edit::Replace { start: messages.start, end: messages.end, with }
        }
        Edit::Remove(messages) => {
            host::Edit::Replace { start: messages.start, end: messages.end, with: Vec::new() }
        }
    }
}

pub(super) fn saving(session: &str, Status { net_saving, requests, .. }: Status) -> host::PastSaving {
    let Saving { tokens, dollars } = net_saving;
    host::PastSaving { session: session.into(), tokens: tokens as f64, dollars, requests }
}

pub(super) fn now(cx: &host::Context) -> SystemTime {
    time(cx.now())
}

pub(super) fn time(millis: host::Millis) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(millis)
}
