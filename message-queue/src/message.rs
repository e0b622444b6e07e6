use serde::{Deserialize, Serialize};

/// Enough to recognise a message by, and to retype most that were dropped by mistake.
const EXCERPT_CHARS: usize = 500;

/// What the queue knows of a message. Its full content stays in the [`Store`](crate::Store) or with the host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// The id that the message will have in the transcript.
    pub id: String,
    /// The start of its text, as one line with no control characters.
    pub excerpt: String,
    /// How many files come with it.
    pub attachments: usize,
    /// Whether it was queued on purpose, and so waits in either [`Mode`](crate::Mode).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_task: bool,
    /// Whether the host stores its content, in an inbox of its own. So it is if a [`Store`](crate::Store) has none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_with_host: bool,
}

impl Message {
    /// Describes the message `id`.
    pub fn new(id: impl Into<String>, text: &str, attachments: usize) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let line = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
        Self {
            id: id.into(),
            excerpt: shorten(line, EXCERPT_CHARS),
            attachments,
            is_task: false,
            is_with_host: false,
        }
    }

    /// The same message with another text.
    #[must_use]
    pub fn with_text(self, text: &str) -> Self {
        Self { excerpt: Self::new("", text, 0).excerpt, ..self }
    }

    /// One line for a list: at most `width` characters of the text, then the number of files.
    pub fn label(&self, width: usize) -> String {
        let text = shorten(self.excerpt.chars(), width);
        let label = match self.attachments {
            0 if text.is_empty() => "[no text]".to_owned(),
            0 => text,
            1 => format!("{text} [1 file]"),
            files => format!("{text} [{files} files]"),
        };
        label.trim_start().to_owned()
    }
}

fn shorten(mut text: impl Iterator<Item = char>, width: usize) -> String {
    let mut short: String = text.by_ref().take(width).collect();
    if text.next().is_some() {
        short.pop();
        short.push('…');
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_one_short_line_of_plain_text() {
        let label = |text, files| Message::new("m", text, files).label(12);
        assert_eq!(label("  fix\r\n\tthe\0bug ", 0), "fix the bug");
        assert_eq!(label("\u{1b}[2J\u{9b}1mhi", 0), "[2J 1mhi");
        assert_eq!(label("保存して、それからテストを実行して", 2), "保存して、それからテス… [2 files]");
        assert_eq!(label("", 1), "[1 file]");
        assert_eq!(label("\n", 0), "[no text]");
    }
}
