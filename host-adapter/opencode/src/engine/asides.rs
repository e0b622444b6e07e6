//! The usage of titles and keep-alives, which is read from their replies because no host tells it to a plugin.

use std::num::NonZeroUsize;

use host_adapter::{Event, Model, ModelRequest, ModelResponse, ResponseState, Session, SessionId, Usage};
use lru::LruCache;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Far more than run at once. A reply whose end is never reported makes way.
const MAX_ASIDES: NonZeroUsize = NonZeroUsize::new(64).expect("not zero");
/// Usage comes at the start and the end of a reply, so of a long one this much of each is kept.
const KEPT_BYTES: usize = 32 << 10;

struct Reply {
    session: Session,
    model: Model,
    text: String,
}

pub(super) struct Asides {
    /// The model of each session's next aside.
    models: LruCache<SessionId, Model>,
    replies: LruCache<u64, Reply>,
}

impl Asides {
    pub fn new() -> Self {
        Self { models: LruCache::new(MAX_ASIDES), replies: LruCache::new(MAX_ASIDES) }
    }

    pub fn expect(&mut self, session: SessionId, model: Model) {
        self.models.put(session, model);
    }

    pub fn follow(&mut self, request: &ModelRequest) {
        let model = self.models.get(&request.session.id).cloned().unwrap_or_default();
        self.replies.put(request.id, Reply { session: request.session.clone(), model, text: String::new() });
    }

    /// The event to report, once an aside's reply has ended.
    pub fn read(&mut self, response: &ModelResponse) -> Option<(SessionId, Event)> {
        let text = &mut self.replies.get_mut(&response.id)?.text;
        text.push_str(&response.text);
        if text.len() > 2 * KEPT_BYTES {
            let middle =
                text.floor_char_boundary(KEPT_BYTES)..text.floor_char_boundary(text.len() - KEPT_BYTES);
            text.replace_range(middle, "");
        }
        if response.state == ResponseState::Streaming {
            return None;
        }
        let Reply { session, model, text } = self.replies.pop(&response.id)?;
        let mut usage = usage_in(&text)?;
        usage.cost = model.cost_of(&usage);
        Some((session.id.clone(), Event::AsideEnded { root: session.root().clone(), usage }))
    }
}

/// Looks for the usage objects themselves, which serves event streams, plain JSON and Bedrock's binary frames alike.
fn usage_in(reply: &str) -> Option<Usage> {
    let mut fields = Map::new();
    for key in ["\"usage\":", "\"usageMetadata\":"] {
        for (at, _) in reply.match_indices(key) {
            let mut json = serde_json::Deserializer::from_str(&reply[at + key.len()..]);
            let found = Map::deserialize(&mut json).unwrap_or_default();
            fields.extend(found.into_iter().filter(|(_, value)| !value.is_null()));
        }
    }
    if fields.is_empty() {
        return None;
    }
    let fields = Value::Object(fields);
    let count =
        |places: &[&str]| places.iter().find_map(|place| fields.pointer(place)?.as_u64()).unwrap_or(0);
    let prompt = count(&["/prompt_tokens", "/input_tokens", "/inputTokens", "/promptTokenCount"]);
    // OpenAI and Gemini count cached tokens among the prompt's. Anthropic and Bedrock count them apart.
    let cached_among = count(&[
        "/prompt_tokens_details/cached_tokens",
        "/input_tokens_details/cached_tokens",
        "/cachedContentTokenCount",
    ]);
    Some(Usage {
        input: prompt.saturating_sub(cached_among),
        cache_read: cached_among.max(count(&["/cache_read_input_tokens", "/cacheReadInputTokens"])),
        cache_write: count(&["/cache_creation_input_tokens", "/cacheWriteInputTokens"]),
        output: count(&["/completion_tokens", "/output_tokens", "/outputTokens", "/candidatesTokenCount"]),
        reasoning: count(&["/thoughtsTokenCount"]),
        cost: 0.0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usage_is_read_from_each_format() {
        let replies = [
            r#"data: {"usage":null}
               data: {"usage":{"prompt_tokens":100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":60}}}"#,
            r#"data: {"response":{"usage": {"input_tokens":100,"output_tokens":7,"input_tokens_details":{"cached_tokens":60}}}}"#,
            r#"data: {"message":{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":1}}}
               data: {"delta":{"text":"\"usage\":{\"input_tokens\":9}"}}
               data: {"usage":{"input_tokens":null,"output_tokens":7}}"#,
            r#"data: {"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":60,"candidatesTokenCount":7}}"#,
            "\0\u{fffd}metadata{\"usage\":{\"inputTokens\":40,\"cacheReadInputTokens\":60,\"outputTokens\":7}}\u{fffd}",
        ];
        let expected = Usage { input: 40, cache_read: 60, output: 7, ..Usage::default() };
        assert_eq!(replies.map(usage_in), [Some(expected); 5]);
        assert_eq!(usage_in("data: [DONE]"), None);
    }
}
