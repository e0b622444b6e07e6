//! A history with its edits, as a provider would be sent it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde_json::Value;

use super::Recorded;
use crate::{Block, Edit, Part, StandIn, estimate_tokens};

/// What a provider adds around each message and call, such as its role and id.
const FRAMING_TOKENS: u64 = 4;

/// What one message of the history becomes: its own block, and one for each result.
#[derive(Default)]
struct Rendered {
    blocks: Vec<Block>,
    shown: Vec<Arc<str>>,
    /// What its edits have taken out.
    hidden: Vec<Arc<str>>,
}

#[derive(Default)]
pub(super) struct Wire {
    messages: Vec<Rendered>,
    edits: Vec<Edit>,
}

impl Wire {
    /// Renders only the messages that are new, or whose edits may have changed.
    pub fn update(&mut self, history: &[Recorded], edits: Option<Vec<Edit>>) {
        let edits = edits.unwrap_or_else(|| self.edits.clone());
        let same = self.edits.iter().zip(&edits).take_while(|(old, new)| old == new).count();
        let changed = self.edits[same..].iter().chain(&edits[same..]).map(|edit| edit.messages().start);
        let first = changed.fold(self.messages.len(), usize::min);

        let mut edits_of = vec![Vec::new(); history.len() - first];
        for edit in &edits {
            edit.messages()
                .filter(|message| *message >= first)
                .for_each(|message| edits_of[message - first].push(edit));
        }
        self.messages.truncate(first);
        self.messages.extend((first..).zip(&edits_of).map(|(at, edits)| render(&history[at], at, edits)));
        self.edits = edits;
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.messages.iter().flat_map(|message| &message.blocks).copied()
    }

    /// Whether the edits have taken `text` out of the request.
    pub fn has_lost(&self, text: &str) -> bool {
        let finder = memchr::memmem::Finder::new(text);
        let is_in = |texts: &[Arc<str>]| texts.iter().any(|whole| finder.find(whole.as_bytes()).is_some());
        let mut newest_first = self.messages.iter().rev();
        !newest_first.clone().any(|message| is_in(&message.shown))
            && newest_first.any(|message| is_in(&message.hidden))
    }
}

fn render(recorded: &Recorded, at: usize, edits: &[&Edit]) -> Rendered {
    let mut rendered = Rendered::default();
    let stand_ins = edits.iter().find_map(|edit| match edit {
        Edit::Replace { start, with, .. } => Some(if *start == at { &with[..] } else { &[] }),
        _ => None,
    });
    let (mut said, mut results) = (Vec::new(), Vec::new());
    let mut reasoning = Some(&recorded.reasoning);
    for (index, part) in recorded.message.parts.iter().enumerate() {
        let is_omitted = stand_ins.is_some() || edits.contains(&&Edit::Omit { message: at, part: index });
        match part {
            Part::Text { text } | Part::Reminder { text } if is_omitted => {
                rendered.hidden.push(Arc::clone(text))
            }
            Part::Text { text } | Part::Reminder { text } => said.push(Arc::clone(text)),
            Part::Reasoning { .. } if !is_omitted => {
                said.extend(reasoning.take().map(|text| text.as_str().into()))
            }
            Part::Tool(tool) if is_omitted => {
                rendered.hidden.extend([values_of(&tool.input).into(), Arc::clone(&tool.output)])
            }
            Part::Tool(tool) => {
                said.push(Arc::clone(&tool.input));
                rendered.shown.push(values_of(&tool.input).into());
                let mut texts = vec![Arc::clone(&tool.output)];
                for edit in edits {
                    match edit {
                        Edit::Output { part, text, .. } if *part == index => {
                            rendered.hidden.push(std::mem::replace(&mut texts[0], Arc::clone(text)));
                        }
                        Edit::Annotate { part, text, .. } if *part == index => texts.push(Arc::clone(text)),
                        _ => {}
                    }
                }
                results.push(texts);
            }
            Part::Reasoning { .. } | Part::Attachment { .. } => {}
        }
    }
    for edit in edits {
        if let Edit::Append { text, .. } = edit {
            said.push(Arc::clone(text));
        }
    }
    match stand_ins {
        Some(stand_ins) => {
            for StandIn::User(text) | StandIn::Assistant(text) in stand_ins {
                rendered.add_block(vec![Arc::clone(text)]);
            }
        }
        None => [said].into_iter().chain(results).for_each(|texts| rendered.add_block(texts)),
    }
    rendered
}

impl Rendered {
    fn add_block(&mut self, texts: Vec<Arc<str>>) {
        let mut hasher = DefaultHasher::new();
        texts.hash(&mut hasher);
        let tokens = texts.iter().map(|text| FRAMING_TOKENS + estimate_tokens(text) as u64).sum();
        self.blocks.push(Block { digest: hasher.finish(), tokens });
        self.shown.extend(texts);
    }
}

/// The values in a call's JSON arguments, one after another and unescaped.
pub(super) fn values_of(arguments: &str) -> String {
    fn add(value: &Value, out: &mut String) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| add(item, out)),
            Value::Object(fields) => fields.values().for_each(|field| add(field, out)),
            Value::String(text) => out.extend([text, "\n"]),
            _ => {}
        }
    }
    let mut out = String::new();
    add(&serde_json::from_str(arguments).unwrap_or_default(), &mut out);
    out
}
