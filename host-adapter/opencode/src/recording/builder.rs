//! Puts a [`Transcript`] together from either host's messages. Ids are made up, since an export's may be redacted.

use std::sync::Arc;

use host_adapter::playback::{FixedPrompt, Recorded};
use host_adapter::{Message, Millis, Part, Role, ToolStatus, ToolUse, Usage};
use host_adapter_report::{Step, Transcript};
use serde_json::Value;

use super::json::{Damage, Tokens};

/// One message, as its parts are read.
#[derive(Default)]
pub struct Draft {
    parts: Vec<Part>,
    reasoning: String,
}

impl Draft {
    pub fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.parts.push(Part::Text { text: text.into() });
        }
    }

    pub fn add_reasoning(&mut self, text: &str, signed: bool) {
        if !text.is_empty() || signed {
            self.reasoning += text;
            self.parts.push(Part::Reasoning { length: text.len() as u64, signed });
        }
    }

    pub fn add_attachment(&mut self) {
        self.parts.push(Part::Attachment { name: "file".into() });
    }

    pub fn add_call(&mut self, call: ToolUse) {
        self.parts.push(Part::Tool(call));
    }
}

/// A call with nothing unusual about it.
pub fn call(name: &str, input: &Value, status: &str, output: &str) -> ToolUse {
    ToolUse {
        call_id: String::new(),
        name: name.into(),
        input: input.to_string().into(),
        subject: String::new(),
        status: if status == "completed" { ToolStatus::Completed } else { ToolStatus::Failed },
        output: output.into(),
        more_output: Arc::default(),
        carries_instructions: false,
        has_attachments: false,
        signed: false,
    }
}

/// What a host has stored about one request.
pub struct Answer<'a> {
    pub at: Millis,
    /// Its provider and its model. Unknown, they are the last request's.
    pub model: Option<(&'a str, &'a str)>,
    pub agent: &'a str,
    pub tokens: Tokens,
    pub cost: Option<f64>,
    /// Why the reply ended, if it did.
    pub finish: Option<&'a str>,
    pub is_summary: bool,
}

#[derive(Default)]
pub struct TranscriptBuilder {
    transcript: Transcript,
    model: Arc<str>,
    agent: Arc<str>,
}

impl TranscriptBuilder {
    /// Notes a request, before its reply. One that failed or is still running was not billed, and is left out.
    pub fn add_step(&mut self, answer: &Answer) -> Result<(), Damage> {
        let usage = answer.tokens.usage(answer.cost)?;
        if usage == Usage::default() && answer.finish.is_none_or(|finish| finish == "error") {
            return Ok(());
        }
        let (provider, model) = answer.model.or(self.model.split_once('/')).unwrap_or(("unknown", "unknown"));
        if self.model.strip_prefix(provider).and_then(|rest| rest.strip_prefix('/')) != Some(model) {
            self.model = format!("{provider}/{model}").into();
        }
        if *self.agent != *answer.agent {
            self.agent = answer.agent.into();
        }
        self.transcript.steps.push(Step {
            at: answer.at,
            model: Arc::clone(&self.model),
            agent: Arc::clone(&self.agent),
            usage,
            output_has_reasoning: answer.tokens.output_has_reasoning(&usage),
            is_summary: answer.is_summary,
            position: self.transcript.messages.len(),
        });
        Ok(())
    }

    /// A host sends no message that has only reasoning. A summary is played as the prompt of a new history.
    pub fn add_message(&mut self, role: Role, at: Millis, Draft { mut parts, reasoning }: Draft) {
        let follows_compaction = role == Role::Summary;
        if follows_compaction {
            parts.retain(|part| matches!(part, Part::Text { .. }));
        }
        if parts.iter().all(|part| matches!(part, Part::Reasoning { .. })) {
            return;
        }
        let id = self.transcript.messages.len().to_string();
        for (place, part) in parts.iter_mut().enumerate() {
            if let Part::Tool(tool) = part {
                tool.call_id = format!("{id}.{place}");
            }
        }
        let message = Message { id, role: if follows_compaction { Role::User } else { role }, parts };
        self.transcript.messages.push(Recorded {
            message,
            at,
            reasoning: reasoning.into(),
            follows_compaction,
        });
    }

    /// The uncached input of the steps so far.
    pub fn input_tokens(&self) -> u64 {
        self.transcript.steps.iter().map(|step| step.usage.input).sum()
    }

    /// Notes what the host's own `total` has beyond the steps from `counted_from` on.
    pub fn reconcile(&mut self, mut total: Usage, counted_from: Millis) {
        for Step { usage, .. } in self.transcript.steps.iter().filter(|step| step.at >= counted_from) {
            total.input = total.input.saturating_sub(usage.input);
            total.cache_read = total.cache_read.saturating_sub(usage.cache_read);
            total.cache_write = total.cache_write.saturating_sub(usage.cache_write);
            total.output = total.output.saturating_sub(usage.output);
            total.reasoning = total.reasoning.saturating_sub(usage.reasoning);
            total.cost = (total.cost - usage.cost).max(0.0);
        }
        if total.prompt() > 0 {
            self.transcript.unlisted = total;
        }
    }

    pub fn finish(self, host_prompt: FixedPrompt) -> Transcript {
        Transcript { host_prompt, ..self.transcript }
    }
}
