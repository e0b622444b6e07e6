//! V1's stored messages: a record of who spoke and what it cost, and a record for each part.

use std::borrow::Cow;

use host_adapter::playback::FixedPrompt;
use host_adapter::{Role, ToolUse};
use host_adapter_report::Scheme;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::builder::{self, Answer, Draft, TranscriptBuilder};
use super::json::{Damage, Time, Tokens, carries_instructions, is_signed};

/// V1's tools and system text for a scheme's model, in o200k tokens, as the real host sends them.
pub fn fixed_prompt(scheme: Scheme) -> FixedPrompt {
    match scheme {
        Scheme::Prefix => FixedPrompt { tokens: 6849, spared_tokens: 2686 },
        Scheme::Breakpoint => FIXED_PROMPT,
    }
}

/// Other models' are within a few percent of Claude's.
pub const FIXED_PROMPT: FixedPrompt = FixedPrompt { tokens: 6922, spared_tokens: 2858 };

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    User,
    Assistant,
}

#[derive(Deserialize)]
pub struct Info<'a> {
    role: Speaker,
    pub time: Time,
    /// True on a compaction's summary; a user's message keeps something else here.
    summary: Option<&'a RawValue>,
    #[serde(borrow, default, rename = "providerID")]
    provider: Cow<'a, str>,
    #[serde(borrow, default, rename = "modelID")]
    model: Cow<'a, str>,
    /// The agent, under the name that all releases give it.
    #[serde(borrow, default)]
    mode: Cow<'a, str>,
    tokens: Option<Tokens>,
    cost: Option<f64>,
    finish: Option<String>,
    error: Option<IgnoredAny>,
}

/// The fields of every kind of part. An enum would have serde copy each part before reading it.
#[derive(Deserialize)]
pub struct StoredPart<'a> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    text: Option<String>,
    ignored: Option<bool>,
    synthetic: Option<bool>,
    metadata: Option<&'a RawValue>,
    tool: Option<String>,
    state: Option<CallState<'a>>,
    tokens: Option<Tokens>,
    cost: Option<f64>,
}

#[derive(Deserialize)]
struct CallState<'a> {
    status: String,
    #[serde(default)]
    input: Value,
    /// Texts, unless a plugin's tool has returned something else.
    output: Option<Value>,
    error: Option<Value>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
    attachments: Option<Vec<IgnoredAny>>,
}

impl StoredPart<'_> {
    fn ends_step(&self) -> bool {
        self.kind == "step-finish"
    }
}

pub fn add_message(builder: &mut TranscriptBuilder, info: &Info, parts: &[StoredPart]) -> Result<(), Damage> {
    let at = info.time.millis()?;
    if info.role == Speaker::User {
        let is_made_up = |part: &StoredPart| part.synthetic == Some(true) || part.ignored == Some(true);
        let role = if parts.iter().all(is_made_up) { Role::Note } else { Role::User };
        builder.add_message(role, at, draft(parts));
        return Ok(());
    }

    let is_summary = info.summary.is_some_and(|summary| summary.get() == "true");
    let mut answer = Answer {
        at,
        model: (!info.model.is_empty()).then_some((&info.provider, &info.model)),
        agent: &info.mode,
        tokens: info.tokens.unwrap_or_default(),
        cost: info.cost,
        finish: info.finish.as_deref(),
        is_summary,
    };
    // A message keeps the tokens of its last step alone, and early releases made many steps in one.
    let steps = parts.iter().filter(|part| part.ends_step()).count();
    let is_billed_by_part = steps > 1 || steps == 1 && info.tokens.is_none();
    if !is_billed_by_part {
        builder.add_step(&answer)?;
    }
    for step in parts.split_inclusive(StoredPart::ends_step) {
        if let Some(end) = step.last().filter(|end| is_billed_by_part && end.ends_step()) {
            answer =
                Answer { tokens: end.tokens.unwrap_or_default(), cost: end.cost, finish: Some(""), ..answer };
            builder.add_step(&answer)?;
        }
        if !is_summary {
            builder.add_message(Role::Assistant, at, draft(step));
        }
    }
    if is_summary && info.error.is_none() {
        builder.add_message(Role::Summary, at, draft(parts));
    }
    Ok(())
}

fn draft(parts: &[StoredPart]) -> Draft {
    let mut draft = Draft::default();
    for part in parts {
        let text = part.text.as_deref().unwrap_or_default();
        match (&*part.kind, &part.tool, &part.state) {
            ("text", ..) if part.ignored != Some(true) => draft.add_text(text),
            ("reasoning", ..) => draft.add_reasoning(text, is_signed(part.metadata)),
            ("file", ..) => draft.add_attachment(),
            ("tool", Some(tool), Some(state)) => {
                let output = match state.output.as_ref().or(state.error.as_ref()) {
                    Some(Value::String(text)) => Cow::Borrowed(text.as_str()),
                    other => other.map(Value::to_string).unwrap_or_default().into(),
                };
                draft.add_call(ToolUse {
                    carries_instructions: carries_instructions(state.metadata),
                    has_attachments: state.attachments.as_ref().is_some_and(|files| !files.is_empty()),
                    signed: is_signed(part.metadata),
                    ..builder::call(tool, &state.input, &state.status, &output)
                });
            }
            _ => {}
        }
    }
    draft
}
