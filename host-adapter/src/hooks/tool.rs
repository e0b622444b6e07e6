use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::Session;

/// A tool for the model. Every request pays for its description and schema.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ToolSpec {
    /// What the model calls.
    pub name: String,
    /// What the model reads.
    pub description: String,
    /// The JSON Schema of its arguments, an object.
    #[ts(type = "{ properties?: Record<string, object> }")]
    pub input: Value,
}

impl ToolSpec {
    /// Describes a tool.
    pub fn new(name: &str, description: &str, input: Value) -> Self {
        Self { name: name.into(), description: description.into(), input }
    }

    /// The tool roughly as a provider is sent it, for counting its tokens.
    pub fn to_json(&self) -> String {
        let function =
            json!({ "name": self.name, "description": self.description, "parameters": self.input });
        json!({ "type": "function", "function": function }).to_string()
    }
}

/// The model's call of a tool.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct ToolCall {
    /// Who calls.
    pub session: Session,
    /// The tool.
    pub name: String,
    /// The arguments, which not every host checks against the schema.
    #[ts(type = "unknown")]
    pub input: Value,
}

impl ToolCall {
    /// The arguments as a `T`, or the refusal to answer with.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, ToolOutput> {
        T::deserialize(&self.input).map_err(|error| ToolOutput::Refusal(format!("Bad arguments: {error}.")))
    }
}

/// What a tool answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ToolOutput {
    /// The result. The host does not cut it, so bound it yourself.
    Text(String),
    /// Why the call cannot be served. The model gets it as a tool error.
    Refusal(String),
}
