//! V2's stored messages: one record each, with its parts inside.

use std::borrow::Cow;

use host_adapter::playback::FixedPrompt;
use host_adapter::{Role, ToolUse};
use host_adapter_report::Depth;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::builder::{self, Answer, Draft, TranscriptBuilder};
use super::json::{Damage, Time, Tokens, carries_instructions, is_signed, parse};

/// V2's tools and system text for Claude, in o200k tokens. Other models' are within a few percent.
pub const FIXED_PROMPT: FixedPrompt = FixedPrompt { tokens: 4867, spared_tokens: 873 };

/// A reply or a compaction. `Content` is read only when it is wanted.
#[derive(Deserialize)]
struct Billed<'a, Content> {
    time: Time,
    #[serde(borrow, default)]
    agent: Cow<'a, str>,
    #[serde(borrow)]
    model: Option<ModelName<'a>>,
    tokens: Option<Tokens>,
    cost: Option<f64>,
    finish: Option<String>,
    content: Option<Content>,
    status: Option<String>,
    summary: Option<String>,
}

#[derive(Deserialize)]
struct ModelName<'a> {
    #[serde(borrow, rename = "providerID")]
    provider: Cow<'a, str>,
    #[serde(borrow)]
    id: Cow<'a, str>,
}

#[derive(Deserialize)]
struct StoredPart<'a> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    text: Option<String>,
    native: Option<&'a RawValue>,
    name: Option<String>,
    state: Option<CallState<'a>>,
}

#[derive(Deserialize)]
struct CallState<'a> {
    status: String,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    content: Vec<Text>,
    error: Option<Failure>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
}

/// A block of a result, or a skill. A file has no text.
#[derive(Deserialize)]
struct Text {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

/// A message from the user, or from the host in the user's name.
#[derive(Deserialize)]
struct Said {
    time: Time,
    text: Option<String>,
    skills: Option<Vec<Text>>,
    files: Option<Vec<IgnoredAny>>,
    output: Option<ShellOutput>,
}

#[derive(Deserialize)]
struct ShellOutput {
    output: String,
}

/// Any message, as far as its bill goes.
#[derive(Deserialize)]
struct Unfamiliar {
    tokens: Option<IgnoredAny>,
}

/// A kind of message that the model is not sent adds nothing. Nor does a new kind, unless it was billed.
pub fn add_message(
    builder: &mut TranscriptBuilder,
    kind: &str,
    json: &str,
    depth: Depth,
) -> Result<(), Damage> {
    match (kind, depth) {
        ("assistant" | "compaction", Depth::Usage) => {
            add_step(builder, kind, &parse::<Billed<IgnoredAny>>("a message", json)?)
        }
        ("assistant" | "compaction", Depth::Content) => add_reply(builder, kind, &parse("a message", json)?),
        ("user", Depth::Content) => add_said(builder, Role::User, parse("a message", json)?),
        ("synthetic" | "system" | "skill" | "shell", Depth::Content) => {
            add_said(builder, Role::Note, parse("a message", json)?)
        }
        _ => match parse("a message", json)? {
            Unfamiliar { tokens: Some(_) } => Err(Damage::Unknown("a message")),
            Unfamiliar { tokens: None } => Ok(()),
        },
    }
}

fn add_step<Content>(
    builder: &mut TranscriptBuilder,
    kind: &str,
    billed: &Billed<Content>,
) -> Result<(), Damage> {
    builder.add_step(&Answer {
        at: billed.time.millis()?,
        model: billed.model.as_ref().map(|model| (&*model.provider, &*model.id)),
        agent: &billed.agent,
        tokens: billed.tokens.unwrap_or_default(),
        cost: billed.cost,
        finish: billed.finish.as_deref(),
        is_summary: kind == "compaction",
    })
}

fn add_reply(
    builder: &mut TranscriptBuilder,
    kind: &str,
    reply: &Billed<Vec<StoredPart>>,
) -> Result<(), Damage> {
    add_step(builder, kind, reply)?;
    let (at, mut draft) = (reply.time.millis()?, Draft::default());
    if reply.status.as_deref() == Some("completed") {
        // A provider's own compaction leaves no text, and still starts a new history.
        draft
            .add_text(reply.summary.as_deref().filter(|summary| !summary.is_empty()).unwrap_or("Compacted."));
        builder.add_message(Role::Summary, at, draft);
        return Ok(());
    }
    for part in reply.content.iter().flatten() {
        let (text, signed) = (part.text.as_deref().unwrap_or_default(), is_signed(part.native));
        match (&*part.kind, &part.name, &part.state) {
            ("text", ..) => draft.add_text(text),
            ("reasoning", ..) => draft.add_reasoning(text, signed),
            ("tool", Some(name), Some(state)) => draft.add_call(ToolUse { signed, ..call(name, state) }),
            _ => {}
        }
    }
    builder.add_message(Role::Assistant, at, draft);
    Ok(())
}

/// The longest block is the output proper. The others say such things as the exit code.
fn call(name: &str, state: &CallState) -> ToolUse {
    let mut texts: Vec<_> = state.content.iter().filter_map(|block| block.text.as_deref()).collect();
    let has_attachments = texts.len() < state.content.len();
    texts.extend(state.error.as_ref().map(|error| error.message.as_str()));
    texts.sort_by_key(|text| text.len());
    let output = texts.pop().unwrap_or_default();
    ToolUse {
        more_output: texts.join("\n").into(),
        carries_instructions: carries_instructions(state.metadata),
        has_attachments,
        ..builder::call(name, &state.input, &state.status, output)
    }
}

fn add_said(builder: &mut TranscriptBuilder, role: Role, said: Said) -> Result<(), Damage> {
    let mut draft = Draft::default();
    let skills = said.skills.into_iter().flatten().filter_map(|skill| skill.text);
    for text in skills.chain(said.text).chain(said.output.map(|shell| shell.output)) {
        draft.add_text(&text);
    }
    said.files.iter().flatten().for_each(|_| draft.add_attachment());
    builder.add_message(role, said.time.millis()?, draft);
    Ok(())
}
