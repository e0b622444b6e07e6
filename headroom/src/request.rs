//! What a caller says about a request, and what it is told to change.

use std::{ops::Range, sync::Arc, time::SystemTime};

use crate::{Hash, Model, Output};

/// A request that is about to go to a model.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Any text that names the conversation.
    pub session: &'a str,
    /// Where it goes.
    pub model: &'a Model,
    /// Whether it asks for a summary of the history, which the host will then drop.
    pub is_compaction: bool,
    /// How many leading messages are the same as in this session's previous request. Zero is always safe.
    pub unchanged: usize,
    /// The time.
    pub now: SystemTime,
}

/// What to do with a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Send it with these edits, which include all earlier ones and are ordered by message.
    Send(Vec<Edit>),
    /// Ask again: one call does a bounded amount of work, or the [`Shortener`] is still busy.
    Unfinished,
}

/// A change to what is sent. Indices are those of the history as it was handed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Replaces the output of a call.
    Output {
        /// The message.
        message: usize,
        /// The call's place among that message's parts.
        part: usize,
        /// The new output.
        text: Arc<str>,
    },
    /// Adds a line after the output of a call.
    Annotate {
        /// The message.
        message: usize,
        /// The call's place among that message's parts.
        part: usize,
        /// The addition.
        text: Arc<str>,
    },
    /// Leaves out reasoning, or a call together with its result.
    Omit {
        /// The message.
        message: usize,
        /// Its place among that message's parts.
        part: usize,
    },
    /// Adds text to the end of a user's message.
    Append {
        /// The message.
        message: usize,
        /// The addition.
        text: Arc<str>,
    },
    /// Replaces messages by one from the user and one from the model.
    Fold {
        /// What is replaced.
        messages: Range<usize>,
        /// What the user says.
        marker: Arc<str>,
        /// What the model says. It wrote this itself, so it must not gain the user's authority.
        summary: Arc<str>,
    },
    /// Leaves out messages that a fold or a record stands for.
    Remove(Range<usize>),
}

impl Edit {
    pub(crate) fn message(&self) -> usize {
        match self {
            Self::Output { message, .. }
            | Self::Annotate { message, .. }
            | Self::Omit { message, .. }
            | Self::Append { message, .. } => *message,
            Self::Fold { messages, .. } | Self::Remove(messages) => messages.start,
        }
    }
}

/// Makes short forms.
pub trait Shortener {
    /// The short form of a `tool`'s output, which must open with its [`Output::marker`]. `hash` is that of its text.
    fn shorten(&mut self, tool: &str, output: Output, hash: Hash) -> Shortened;
}

/// A [`Shortener`]'s answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortened {
    /// The short form.
    To(String),
    /// The text is better left whole.
    Declined,
    /// The answer is on its way.
    Waiting,
    /// There is no answer for now; the text is offered again with a later request.
    Unavailable,
}

/// The built-in compressor.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn;

impl Shortener for BuiltIn {
    fn shorten(&mut self, _: &str, output: Output, _: Hash) -> Shortened {
        output.compress().ok().flatten().map_or(Shortened::Declined, |short| Shortened::To(short.text))
    }
}
