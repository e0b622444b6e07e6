//! The texts that must be stored before a marker may point to them.

use std::borrow::Cow;

use crate::{Hash, Limits, Original, conversation::ToolResult};

#[derive(Default)]
pub(crate) struct Originals<'a> {
    /// Each with its hash and label.
    texts: Vec<(Hash, &'a str, Cow<'a, str>)>,
    bytes: usize,
}

impl<'a> Originals<'a> {
    pub fn add_result(&mut self, result: &'a ToolResult) {
        self.bytes += result.text.len();
        self.texts.push((result.hash, &result.label, Cow::Borrowed(&result.text)));
    }

    pub fn add_text(&mut self, label: &'a str, text: String) {
        self.bytes += text.len();
        self.texts.push((Hash::of(&text), label, Cow::Owned(text)));
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn as_list(&self) -> Vec<Original<'_>> {
        self.texts.iter().map(|(hash, label, text)| Original { hash: *hash, label, text }).collect()
    }

    /// Those that are not empty, and that the store has room for.
    pub fn within(&self, limits: Limits) -> Vec<Original<'_>> {
        let mut originals = self.as_list();
        originals.retain(|original| !original.text.is_empty() && limits.admits(original.text));
        originals
    }
}
