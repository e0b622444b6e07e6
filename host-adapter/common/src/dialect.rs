//! How one host's tools are read.

use std::fmt::Debug;

use serde_json::Value;

use crate::{Change, Frame, ToolKind};

/// Knows one host's tool names, arguments and result formats.
pub trait Dialect: Debug + Send + Sync {
    /// The kind of the tool with this name.
    fn kind(&self, tool: &str) -> ToolKind;

    /// The command, pattern, path or URL among a call's JSON `arguments`; empty if there is none.
    fn subject(&self, arguments: &str) -> String;

    /// The folder that a command is told to run in, among its call's JSON `arguments`.
    fn working_folder(&self, _arguments: &str) -> Option<String> {
        None
    }

    /// What a call does to each file, if its tool is of the kind [`ToolKind::Change`].
    fn changes(&self, tool: &str, arguments: &str) -> Vec<Change>;

    /// The host's part of a result. It depends on the text alone, so a stored original reads the same later.
    fn frame(&self, result: &str) -> Frame;

    /// A shorter description and argument schema with the same rules, for a built-in tool whose text it knows.
    fn shorten_description(&self, tool: &str, description: &str, schema: &Value) -> Option<(String, Value)>;

    /// A number that changes whenever the shorter descriptions do.
    fn descriptions_revision(&self) -> u64 {
        0
    }

    /// Whether a reminder that the host puts on a prompt forbids something, and so must not outlast its mode.
    fn is_restriction(&self, _reminder: &str) -> bool {
        true
    }
}

/// The dialect of no host: it knows no tool, and finds no frame.
#[derive(Clone, Copy, Debug)]
pub struct NoDialect;

impl Dialect for NoDialect {
    fn kind(&self, _: &str) -> ToolKind {
        ToolKind::Other
    }

    fn subject(&self, _: &str) -> String {
        String::new()
    }

    fn changes(&self, _: &str, _: &str) -> Vec<Change> {
        Vec::new()
    }

    fn frame(&self, _: &str) -> Frame {
        Frame::default()
    }

    fn shorten_description(&self, _: &str, _: &str, _: &Value) -> Option<(String, Value)> {
        None
    }
}
