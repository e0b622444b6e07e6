//! A recorded session, measured once however often it is played.

use std::cell::OnceCell;
use std::sync::Arc;

use memchr::memmem::Finder;

use super::lookups::{copied_by, values_of};
use crate::{Dialect, Message, Millis, Part, estimate_tokens};

/// What a provider adds around each text, call and result, such as its role and id.
const FRAMING_TOKENS: u64 = 4;

/// One message of a recorded session. Each of the model's answers one request.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The message.
    pub message: Message,
    /// When it began.
    pub at: Millis,
    /// The text of its reasoning.
    pub reasoning: Arc<str>,
    /// Whether a compaction has dropped all that came before it.
    pub follows_compaction: bool,
}

/// The estimated tokens of one part of a message.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// A text, reasoning, or a call's arguments.
    pub said: u64,
    /// A call's result.
    pub result: u64,
}

/// A [`Recorded`] message, with what every playing of it needs to know.
#[derive(Clone, Debug)]
pub struct Measured {
    /// The message.
    pub recorded: Recorded,
    /// One for each of its parts.
    pub sizes: Vec<Size>,
    /// For each part that is a call, the values of its arguments.
    pub(super) arguments: Vec<Arc<str>>,
    /// What its calls must have copied from their context.
    pub(super) copied: Vec<Copied>,
}

/// A line or a name in a call.
#[derive(Clone, Debug)]
pub(super) struct Copied {
    pub text: String,
    source: OnceCell<Option<usize>>,
}

impl Copied {
    /// The newest message that has it, among the `history` that its call follows. It is looked for only once.
    pub fn source_in(&self, history: &[Measured]) -> Option<usize> {
        *self.source.get_or_init(|| {
            let finder = Finder::new(&self.text);
            history
                .iter()
                .rposition(|message| message.texts().any(|text| finder.find(text.as_bytes()).is_some()))
        })
    }
}

impl Measured {
    /// Measures a message of the host that speaks `dialect`.
    pub fn new(mut recorded: Recorded, dialect: &dyn Dialect) -> Self {
        let (mut sizes, mut arguments, mut copied) = (Vec::new(), Vec::new(), Vec::new());
        let mut reasoning = Some(&recorded.reasoning);
        for part in &mut recorded.message.parts {
            let (mut size, mut values) = (Size::default(), Arc::default());
            match part {
                Part::Text { text } | Part::Reminder { text } => size.said = tokens_of(text),
                Part::Reasoning { .. } => size.said = reasoning.take().map_or(0, |text| tokens_of(text)),
                Part::Attachment { .. } => {}
                Part::Tool(tool) => {
                    tool.subject = dialect.subject(&tool.input);
                    values = values_of(&tool.input).into();
                    copied.extend(copied_by(tool, &values, dialect));
                    size.said = tokens_of(&tool.input);
                    size.result = tokens_of(&tool.output) + estimate_tokens(&tool.more_output) as u64;
                }
            }
            sizes.push(size);
            arguments.push(values);
        }
        copied.sort_unstable();
        copied.dedup();
        let copied = copied.into_iter().map(|text| Copied { text, source: OnceCell::new() }).collect();
        Self { recorded, sizes, arguments, copied }
    }

    /// All that could be fetched again, which reasoning cannot.
    fn texts(&self) -> impl Iterator<Item = &Arc<str>> {
        let texts = self.recorded.message.parts.iter().filter_map(|part| match part {
            Part::Text { text } | Part::Reminder { text } => Some(text),
            Part::Tool(tool) => Some(&tool.output),
            Part::Reasoning { .. } | Part::Attachment { .. } => None,
        });
        self.arguments.iter().chain(texts)
    }
}

pub(super) fn tokens_of(text: &str) -> u64 {
    FRAMING_TOKENS + estimate_tokens(text) as u64
}
