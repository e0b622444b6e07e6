//! Reads a session as V1's `opencode export` writes it.

use host_adapter::playback::Recorded;
use host_adapter::{Message, Millis, Part, Role, ToolStatus, ToolUse};
use serde::Deserialize;
use serde_json::Value;

/// The text is not an exported session.
#[derive(Debug, thiserror::Error)]
#[error("it is not a session that `opencode export` wrote: {0}")]
pub struct ExportError(#[from] serde_json::Error);

#[derive(Deserialize)]
struct Export {
    messages: Vec<Stored>,
}

#[derive(Deserialize)]
struct Stored {
    info: Info,
    parts: Vec<StoredPart>,
}

#[derive(Deserialize)]
struct Info {
    role: String,
    time: Time,
    /// True on a compaction's summary; a user's message keeps something else here.
    #[serde(default)]
    summary: Value,
}

#[derive(Deserialize)]
struct Time {
    created: Millis,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum StoredPart {
    Text {
        text: String,
        #[serde(default)]
        ignored: bool,
    },
    Reasoning {
        text: String,
    },
    Tool {
        tool: String,
        state: CallState,
    },
    StepFinish {},
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct CallState {
    status: String,
    #[serde(default)]
    input: Value,
    output: Option<String>,
    error: Option<String>,
}

/// The session's messages, with one of the model's for each request. Ids are made up, since exports may be redacted.
pub fn read_export(json: &[u8]) -> Result<Vec<Recorded>, ExportError> {
    let mut session = Vec::new();
    for Stored { info, parts } in serde_json::from_slice::<Export>(json)?.messages {
        let is_summary = info.role == "assistant" && info.summary == true;
        let role = if info.role == "assistant" && !is_summary { Role::Assistant } else { Role::User };
        for step in parts.split(|part| matches!(part, StoredPart::StepFinish {})) {
            let id = session.len().to_string();
            let mut recorded = Recorded {
                message: Message { id, role, parts: Vec::new() },
                at: info.time.created,
                reasoning: String::new(),
                follows_compaction: is_summary,
            };
            step.iter().for_each(|part| add_part(&mut recorded, part));
            if recorded.message.parts.iter().any(|part| !matches!(part, Part::Reasoning { .. })) {
                session.push(recorded);
            }
        }
    }
    Ok(session)
}

fn add_part(recorded: &mut Recorded, part: &StoredPart) {
    let Message { id, parts, .. } = &mut recorded.message;
    match part {
        StoredPart::Text { text, ignored: false } if !text.is_empty() => {
            parts.push(Part::Text { text: text.as_str().into() })
        }
        StoredPart::Reasoning { text } if !text.is_empty() => {
            recorded.reasoning += text;
            parts.push(Part::Reasoning { length: text.len() as u64, signed: false });
        }
        StoredPart::Tool { tool, state } => {
            let is_completed = state.status == "completed";
            let output = if is_completed { &state.output } else { &state.error };
            parts.push(Part::Tool(ToolUse {
                more_output: "".into(),
                call_id: format!("{id}.{}", parts.len()),
                name: tool.clone(),
                input: state.input.to_string().into(),
                subject: String::new(),
                status: if is_completed { ToolStatus::Completed } else { ToolStatus::Failed },
                output: output.as_deref().unwrap_or_default().into(),
                carries_instructions: false,
                has_attachments: false,
                signed: false,
            }));
        }
        _ => {}
    }
}
