//! What the host holds about a session.

use serde_json::{Value, json};

use super::Session;
use crate::Version::{V1, V2};
use crate::{Usage, items, string, wait_for};

/// What the host has counted for a session.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    /// Dollars.
    pub cost: f64,
    /// Tokens.
    pub usage: Usage,
}

/// A request of the `question` tool that awaits its answer.
pub struct Question {
    /// The host's id for it.
    pub id: String,
    /// V1's question request or V2's form.
    pub raw: Value,
    session: Session,
}

/// What the host has stored.
impl Session {
    /// The host's record of the session.
    pub fn info(&self) -> Value {
        self.project.data(self.api().get(&self.path("")))
    }

    /// The cost and tokens so far.
    pub fn totals(&self) -> Totals {
        let info = self.info();
        let count = |pointer| info["tokens"].pointer(pointer).and_then(Value::as_u64).unwrap_or_default();
        let (cache_read, cache_write) = (count("/cache/read"), count("/cache/write"));
        let usage = Usage { input: count("/input"), output: count("/output"), cache_read, cache_write };
        Totals { cost: info["cost"].as_f64().unwrap_or_default(), usage }
    }

    /// The stored messages in the host's own shape, oldest first.
    pub fn messages(&self) -> Vec<Value> {
        if self.project.version == V1 {
            return items(&self.api().get(&self.path("/message"))).to_vec();
        }
        let (mut messages, mut query) = (Vec::new(), "order=asc".to_owned());
        loop {
            let page = self.api().get(&self.path(&format!("/message?{query}")));
            messages.extend_from_slice(items(&page["data"]));
            match page["cursor"]["next"].as_str() {
                Some(cursor) if !items(&page["data"]).is_empty() => query = format!("cursor={cursor}"),
                _ => return messages,
            }
        }
    }

    /// The stored messages as JSON text, to search in.
    pub fn transcript(&self) -> String {
        Value::from(self.messages()).to_string()
    }

    /// The text that the user typed in each stored prompt.
    pub fn prompts(&self) -> Vec<String> {
        self.stored_prompts().into_iter().map(|(_, text)| text).collect()
    }

    /// The text of each stored reply that has any.
    pub fn replies(&self) -> Vec<String> {
        self.texts_from("assistant").into_iter().map(|(_, text)| text).collect()
    }

    /// V2's waiting messages. V1 has no inbox.
    pub fn inbox(&self) -> Vec<Value> {
        assert_eq!(self.project.version, V2, "only V2 has an inbox");
        items(&self.api().get(&self.path("/inbox"))["data"]).to_vec()
    }

    /// The questions that await an answer.
    pub fn questions(&self) -> Vec<Question> {
        let listed = self
            .project
            .data(self.api().get(&self.project.version.pick("/question".into(), self.path("/form"))));
        let ours = items(&listed).iter().filter(|raw| raw["sessionID"] == self.id());
        ours.map(|raw| Question { id: string(&raw["id"]), raw: raw.clone(), session: self.clone() }).collect()
    }

    /// Waits until a question awaits an answer.
    #[track_caller]
    pub fn wait_for_question(&self) -> Question {
        wait_for("a question", || self.questions().pop())
    }

    pub(super) fn prompt_ids(&self) -> Vec<String> {
        self.stored_prompts().into_iter().map(|(id, _)| id).collect()
    }

    fn stored_prompts(&self) -> Vec<(String, String)> {
        self.texts_from("user")
    }

    /// The id and text of each message with this role that has text.
    fn texts_from(&self, role: &str) -> Vec<(String, String)> {
        let version = self.project.version;
        let entry = |message: &Value| {
            let info = version.pick(&message["info"], message);
            let parts = items(&message[version.pick("parts", "content")]).iter();
            let written = parts.filter(|part| part["type"] == "text" && part["synthetic"] != true);
            let text: String = written.chain([message]).map(|part| string(&part["text"])).collect();
            (info[version.pick("role", "type")] == role && !text.is_empty())
                .then(|| (string(&info["id"]), text))
        };
        self.messages().iter().filter_map(entry).collect()
    }
}

impl Question {
    /// Answers as the user: one list of labels for each question in the request.
    #[track_caller]
    pub fn reply(&self, answers: &[&[&str]]) {
        let field = |(field, labels): (&Value, &&[&str])| {
            (
                string(&field["key"]),
                if field["type"] == "multiselect" { json!(labels) } else { json!(labels[0]) },
            )
        };
        let api = self.session.api();
        match self.session.project.version {
            V1 => api.post(&format!("/question/{}/reply", self.id), json!({"answers": answers})),
            V2 => {
                let answer: Value = items(&self.raw["fields"]).iter().zip(answers).map(field).collect();
                api.post(&self.session.path(&format!("/form/{}/reply", self.id)), json!({"answer": answer}))
            }
        };
    }

    /// Dismisses it, which ends the turn.
    #[track_caller]
    pub fn dismiss(&self) {
        let api = self.session.api();
        match self.session.project.version {
            V1 => api.post(&format!("/question/{}/reject", self.id), Value::Null),
            V2 => api.delete(&self.session.path(&format!("/form/{}", self.id))),
        };
    }
}
