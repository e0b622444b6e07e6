//! What each provider's events say about a reply. A reader gives `None` for a reply unfit to replay.

use serde_json::Value;

#[derive(Debug, Default)]
pub(super) struct Progress {
    has_text: bool,
    /// The model stopped of its own accord.
    stopped: bool,
    /// The format's last event has come.
    ended: bool,
}

impl Progress {
    pub(super) fn is_whole(&self) -> bool {
        self.has_text && self.stopped && self.ended
    }

    /// The `[DONE]` line, which ends an OpenAI chat stream.
    pub(super) fn done(&mut self) {
        self.ended = true;
    }

    pub(super) fn read(&mut self, event: &Value) -> Option<()> {
        require(event["error"].is_null())?;
        if let Some(choices) = event["choices"].as_array() {
            choices.iter().try_for_each(|choice| self.openai_chat(choice))
        } else if let Some(candidates) = event["candidates"].as_array() {
            candidates.iter().try_for_each(|candidate| self.gemini(candidate))
        } else if let Some(kind) = event["type"].as_str() {
            match kind.strip_prefix("response.") {
                Some(kind) => self.openai_responses(kind, event),
                None => self.anthropic(kind, event),
            }
        } else {
            require(event["usage"].is_object() || event["usageMetadata"].is_object())
        }
    }

    fn openai_chat(&mut self, choice: &Value) -> Option<()> {
        let delta = &choice["delta"];
        let unfit = [&delta["tool_calls"], &delta["function_call"], &delta["refusal"], &choice["error"]];
        require(unfit.into_iter().all(is_blank))?;
        self.text(&delta["content"]);
        self.stop(&choice["finish_reason"], &["stop"])
    }

    fn openai_responses(&mut self, kind: &str, event: &Value) -> Option<()> {
        let is_plain = |item: &Value| is_one_of(&item["type"], &["message", "reasoning"]);
        match kind {
            "output_text.delta" => self.text(&event["delta"]),
            "output_item.added" | "output_item.done" => require(is_plain(&event["item"]))?,
            "completed" => {
                let response = &event["response"];
                require(items(&response["output"]).all(is_plain))?;
                require(is_blank(&response["error"]) && is_blank(&response["incomplete_details"]))?;
                require(is_blank(&response["status"]) || response["status"] == "completed")?;
                (self.stopped, self.ended) = (true, true);
            }
            "created" | "queued" | "in_progress" => {}
            _ => require(["output_text.", "content_part.", "reasoning"].iter().any(|p| kind.starts_with(p)))?,
        }
        Some(())
    }

    fn anthropic(&mut self, kind: &str, event: &Value) -> Option<()> {
        let is_plain = |block: &Value| is_one_of(&block["type"], &["text", "thinking", "redacted_thinking"]);
        match kind {
            "message_start" => require(items(&event["message"]["content"]).all(is_plain))?,
            "content_block_start" => require(is_plain(&event["content_block"]))?,
            "content_block_delta" => self.text(&event["delta"]["text"]),
            "message_delta" => self.stop(&event["delta"]["stop_reason"], &["end_turn", "stop_sequence"])?,
            "message_stop" => self.ended = true,
            "content_block_stop" | "ping" => {}
            _ => return None,
        }
        Some(())
    }

    fn gemini(&mut self, candidate: &Value) -> Option<()> {
        // Gemini reports `STOP` after a tool call too, so only the parts tell.
        for part in items(&candidate["content"]["parts"]) {
            let is_plain = |key: &String| matches!(key.as_str(), "text" | "thought" | "thoughtSignature");
            require(part.as_object()?.keys().all(is_plain))?;
            if part["thought"] != true {
                self.text(&part["text"]);
            }
        }
        self.stop(&candidate["finishReason"], &["STOP"])?;
        self.ended = self.stopped;
        Some(())
    }

    fn text(&mut self, text: &Value) {
        self.has_text |= text.as_str().is_some_and(|text| !text.trim().is_empty());
    }

    fn stop(&mut self, reason: &Value, normal: &[&str]) -> Option<()> {
        if !is_blank(reason) {
            require(is_one_of(reason, normal))?;
            self.stopped = true;
        }
        Some(())
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_one_of(value: &Value, names: &[&str]) -> bool {
    names.iter().any(|name| value == name)
}

/// Providers write "nothing" as a missing field, `null`, `""` or `[]`.
fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}
