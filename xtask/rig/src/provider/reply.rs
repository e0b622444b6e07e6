use std::path::Path;

use serde_json::{Value, json};

use super::Gate;
use crate::Version;

/// Token counts as the provider reports them. The prompt's size is `input + cache_read + cache_write`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input: u64,
    /// Prompt tokens read from the cache.
    pub cache_read: u64,
    /// Prompt tokens written to the cache. Only Anthropic's format tells these from `input`.
    pub cache_write: u64,
    /// Tokens of the reply.
    pub output: u64,
}

impl Usage {
    /// A prompt of `total` tokens, `cached` of them read from the cache, and a reply of five.
    pub fn prompt(total: u64, cached: u64) -> Self {
        Self { input: total - cached, cache_read: cached, cache_write: 0, output: 5 }
    }

    /// The size of the whole prompt.
    pub fn prompt_tokens(&self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub id: Option<String>,
    v1: (String, Value),
    v2: (String, Value),
}

impl Call {
    pub fn on(&self, version: Version) -> &(String, Value) {
        version.pick(&self.v1, &self.v2)
    }
}

/// What happens between a stream's content and its closing frames.
#[derive(Clone, Debug, Default)]
pub(super) enum Ending {
    #[default]
    Complete,
    Pause(Gate),
    Cut,
    Truncated,
    Overloaded,
}

/// What the scripted model does with one request.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reply {
    pub(super) text: String,
    pub(super) reasoning: Option<(String, String)>,
    pub(super) calls: Vec<Call>,
    pub(super) failure: Option<(u16, String)>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) usage: Option<Usage>,
    pub(super) gate: Option<Gate>,
    pub(super) ending: Ending,
}

impl Reply {
    /// Says this. With no tool call added, the turn ends.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Calls a tool by name.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::host_call((tool, arguments.clone()), (tool, arguments))
    }

    /// Runs a shell command in the project.
    pub fn shell(command: impl AsRef<str>) -> Self {
        let arguments = json!({"command": command.as_ref()});
        Self::host_call(("bash", arguments.clone()), ("shell", arguments))
    }

    /// Reads a file with the host's read tool.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self::host_call(("read", json!({"filePath": path})), ("read", json!({"path": path})))
    }

    /// Replaces text in a file with the host's edit tool.
    pub fn edit(path: impl AsRef<Path>, old: &str, new: &str) -> Self {
        let arguments = |key: &str| json!({key: path.as_ref(), "oldString": old, "newString": new});
        Self::host_call(("edit", arguments("filePath")), ("edit", arguments("path")))
    }

    /// Writes a file with the host's write tool.
    pub fn write(path: impl AsRef<Path>, content: &str) -> Self {
        let arguments = |key: &str| json!({key: path.as_ref(), "content": content});
        Self::host_call(("write", arguments("filePath")), ("write", arguments("path")))
    }

    /// Applies a patch, with the tool that the hosts offer GPT models in place of write and edit.
    pub fn patch(text: &str) -> Self {
        Self::host_call(("apply_patch", json!({"patchText": text})), ("patch", json!({"patchText": text})))
    }

    /// Hands a prompt to the `general` subagent, which has a session of its own.
    pub fn subagent(prompt: &str) -> Self {
        let arguments =
            |key: &str| json!({"description": "Delegated work", "prompt": prompt, key: "general"});
        Self::host_call(("task", arguments("subagent_type")), ("subagent", arguments("agent")))
    }

    /// Asks the user one single-choice question. For other shapes, [`call`](Self::call) `question`.
    pub fn question(question: &str, labels: &[&str]) -> Self {
        let options: Vec<_> =
            labels.iter().map(|label| json!({"label": label, "description": "An option"})).collect();
        let question = json!({"question": question, "header": "Choice", "options": options});
        Self::call("question", json!({"questions": [question]}))
    }

    /// Fails with this HTTP status, asking for a retry after 50 ms.
    pub fn fail(status: u16) -> Self {
        Self::fail_with(status, "scripted failure")
    }

    /// Fails with this HTTP status and error message, asking for a retry after 50 ms.
    pub fn fail_with(status: u16, message: &str) -> Self {
        Self { failure: Some((status, message.into())), ..Self::default() }.header("retry-after-ms", "50")
    }

    /// Adds the text and tool calls of `other`. Several calls in one reply run in parallel.
    pub fn and(mut self, other: Self) -> Self {
        self.text += &other.text;
        self.calls.extend(other.calls);
        self
    }

    /// Chooses the id of the latest tool call. Otherwise it is `call_1`, `call_2` and so on.
    pub fn id(mut self, id: &str) -> Self {
        self.calls.last_mut().expect("only a tool call has an id").id = Some(id.into());
        self
    }

    /// Reasons first. OpenAI chat has no place for the signature and leaves it out.
    pub fn reasoning(self, text: &str, signature: &str) -> Self {
        Self { reasoning: Some((text.into(), signature.into())), ..self }
    }

    /// Reports this usage, whatever the provider's [meter](crate::Provider::meter) says.
    pub fn usage(self, usage: Usage) -> Self {
        Self { usage: Some(usage), ..self }
    }

    /// Sets a response header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sends nothing, not even headers, until the gate opens.
    pub fn after(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    /// Streams the content, and holds the closing frames until the gate opens.
    pub fn pause(self, gate: &Gate) -> Self {
        Self { ending: Ending::Pause(gate.clone()), ..self }
    }

    /// Streams the content, and then nothing more until the client gives up.
    pub fn stall(self) -> Self {
        self.pause(&Gate::new())
    }

    /// Streams the content, and then breaks the connection.
    pub fn cut(self) -> Self {
        Self { ending: Ending::Cut, ..self }
    }

    /// Streams the content, and then ends the response cleanly but without its closing frames.
    pub fn truncated(self) -> Self {
        Self { ending: Ending::Truncated, ..self }
    }

    /// Streams the content, if there is any, and then says inside the stream that it is overloaded, as Anthropic does.
    pub fn overloaded(self) -> Self {
        Self { ending: Ending::Overloaded, ..self }
    }

    fn host_call(v1: (&str, Value), v2: (&str, Value)) -> Self {
        let call = Call { id: None, v1: (v1.0.into(), v1.1), v2: (v2.0.into(), v2.1) };
        Self { calls: vec![call], ..Self::default() }
    }
}
