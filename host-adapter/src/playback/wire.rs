//! A history with its edits, as a provider would be sent it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use memchr::memmem::Finder;

use super::recording::{Copied, Measured, tokens_of};
use crate::{Block, Edit, Part, StandIn, estimate_tokens};

/// What one message of the history becomes: its own block, and one for each result.
#[derive(Default)]
struct Rendered {
    edits: Vec<Edit>,
    blocks: Vec<Block>,
    shown: Vec<Arc<str>>,
}

#[derive(Default)]
pub(super) struct Wire {
    messages: Vec<Rendered>,
    /// For each message, the tokens that came with it and that the recording has no text of.
    unseen: Vec<u64>,
    edits: Vec<Edit>,
}

impl Wire {
    /// Renders only the messages that are new, or whose edits have changed. `None` keeps the last edits.
    pub fn update(&mut self, history: &[Measured], edits: Option<Vec<Edit>>, unseen_tokens: u64) {
        self.unseen.resize(history.len(), 0);
        if let Some(newest) = self.unseen.last_mut() {
            *newest += unseen_tokens;
        }
        let edits = edits.unwrap_or_else(|| self.edits.clone());
        let same = self.edits.iter().zip(&edits).take_while(|(old, new)| old == new).count();
        let changed = self.edits[same..].iter().chain(&edits[same..]).map(|edit| edit.messages().start);
        let first = changed.fold(self.messages.len(), usize::min);

        let mut edits_of = vec![Vec::new(); history.len() - first];
        for edit in &edits {
            for message in edit.messages().filter(|message| *message >= first) {
                edits_of[message - first].push(edit);
            }
        }
        for (at, edits) in (first..).zip(edits_of) {
            match self.messages.get_mut(at) {
                Some(known) if known.edits.iter().eq(edits.iter().copied()) => {}
                Some(known) => *known = render(&history[at], at, &edits, self.unseen[at]),
                None => self.messages.push(render(&history[at], at, &edits, self.unseen[at])),
            }
        }
        self.edits = edits;
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.messages.iter().flat_map(|message| &message.blocks).copied()
    }

    /// Whether the edits have taken `copied` out of the request. `history` is what it was made from.
    pub fn has_lost(&self, copied: &Copied, history: &[Measured]) -> bool {
        if self.edits.is_empty() {
            return false;
        }
        let Some(source) = copied.source_in(history).map(|at| &self.messages[at]) else { return false };
        if source.edits.is_empty() {
            return false;
        }
        let finder = Finder::new(&copied.text);
        let shows =
            |message: &Rendered| message.shown.iter().any(|text| finder.find(text.as_bytes()).is_some());
        !shows(source) && !self.messages.iter().rev().any(shows)
    }
}

/// A block as it is put together. Recorded text is known by its place, and so needs no hashing or counting.
#[derive(Default)]
struct Draft {
    hasher: DefaultHasher,
    tokens: u64,
    texts: Vec<Arc<str>>,
}

impl Draft {
    fn add_recorded(&mut self, place: (usize, usize), text: &Arc<str>, tokens: u64) {
        place.hash(&mut self.hasher);
        self.tokens += tokens;
        self.texts.push(Arc::clone(text));
    }

    fn add_new(&mut self, text: &Arc<str>) {
        text.hash(&mut self.hasher);
        self.tokens += tokens_of(text);
        self.texts.push(Arc::clone(text));
    }
}

fn render(measured: &Measured, at: usize, edits: &[&Edit], unseen_tokens: u64) -> Rendered {
    let stand_ins = edits.iter().find_map(|edit| match edit {
        Edit::Replace { start, with, .. } => Some(if *start == at { &with[..] } else { &[] }),
        _ => None,
    });
    let mut drafts = vec![Draft { tokens: unseen_tokens, ..Draft::default() }];
    for (index, (part, size)) in measured.recorded.message.parts.iter().zip(&measured.sizes).enumerate() {
        let is_omitted = stand_ins.is_some() || edits.contains(&&Edit::Omit { message: at, part: index });
        let (place, arguments) = ((at, index), &measured.arguments[index]);
        match part {
            _ if is_omitted => {}
            Part::Text { text } | Part::Reminder { text } => drafts[0].add_recorded(place, text, size.said),
            Part::Reasoning { .. } => drafts[0].add_recorded(place, &measured.recorded.reasoning, size.said),
            Part::Tool(tool) => {
                drafts[0].add_recorded(place, arguments, size.said);
                let mut result = Draft::default();
                match replacement_of(index, edits) {
                    Some(text) => {
                        result.add_new(text);
                        result.tokens += estimate_tokens(&tool.more_output) as u64;
                    }
                    None => result.add_recorded(place, &tool.output, size.result),
                }
                for edit in edits {
                    if let Edit::Annotate { part, text, .. } = edit
                        && *part == index
                    {
                        result.add_new(text);
                    }
                }
                drafts.push(result);
            }
            Part::Attachment { .. } => {}
        }
    }
    for edit in edits {
        if let Edit::Append { text, .. } = edit {
            drafts[0].add_new(text);
        }
    }
    if let Some(stand_ins) = stand_ins {
        drafts.clear();
        for StandIn::User(text) | StandIn::Assistant(text) in stand_ins {
            drafts.push_mut(Draft::default()).add_new(text);
        }
    }
    Rendered {
        edits: edits.iter().copied().cloned().collect(),
        blocks: drafts
            .iter()
            .map(|draft| Block { digest: draft.hasher.finish(), tokens: draft.tokens })
            .collect(),
        shown: drafts.into_iter().flat_map(|draft| draft.texts).collect(),
    }
}

fn replacement_of<'a>(result: usize, edits: &[&'a Edit]) -> Option<&'a Arc<str>> {
    edits.iter().rev().find_map(|edit| match edit {
        Edit::Output { part, text, .. } if *part == result => Some(text),
        _ => None,
    })
}
