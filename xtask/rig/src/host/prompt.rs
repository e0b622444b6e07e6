use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const ONE_PIXEL_PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

#[derive(Clone, Debug)]
struct Attachment {
    name: String,
    mime: String,
    url: String,
}

/// A user's message. Plain text converts into one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Prompt {
    text: String,
    attachments: Vec<Attachment>,
    pub(super) agent: Option<String>,
    pub(super) model: Option<String>,
    queued: bool,
}

impl Prompt {
    /// A message with this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Attaches a text file, given by its absolute path.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = path.file_name().map(Path::new).unwrap_or(&path).display().to_string();
        self.attachments.push(Attachment {
            name,
            mime: "text/plain".into(),
            url: format!("file://{}", path.display()),
        });
        self
    }

    /// Attaches a small image.
    pub fn image(self) -> Self {
        self.data("pixel.png", "image/png", &BASE64_STANDARD.decode(ONE_PIXEL_PNG).unwrap_or_default())
    }

    /// Attaches bytes, as a paste does.
    pub fn data(mut self, name: &str, mime: &str, bytes: &[u8]) -> Self {
        let url = format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes));
        self.attachments.push(Attachment { name: name.into(), mime: mime.into(), url });
        self
    }

    /// Chooses the agent. V2 has no agent per message, so there the session switches first.
    pub fn agent(self, name: &str) -> Self {
        Self { agent: Some(name.into()), ..self }
    }

    /// Chooses one of the host's [`Model`](crate::Model)s by id. On V2 the session switches first.
    pub fn model(self, id: &str) -> Self {
        Self { model: Some(id.into()), ..self }
    }

    /// Asks for V2's own `queue` delivery. It has no effect on V1.
    pub fn queued(self) -> Self {
        Self { queued: true, ..self }
    }

    pub(super) fn v1_parts(&self) -> Value {
        let files = self.attachments.iter();
        let files = files
            .map(|file| json!({"type": "file", "mime": file.mime, "url": file.url, "filename": file.name}));
        [json!({"type": "text", "text": self.text})].into_iter().chain(files).collect()
    }

    pub(super) fn v2_body(&self) -> Value {
        let files: Value =
            self.attachments.iter().map(|file| json!({"uri": file.url, "name": file.name})).collect();
        let mut body = json!({"text": self.text, "files": files});
        if self.queued {
            body["delivery"] = "queue".into();
        }
        body
    }
}

impl<T: AsRef<str>> From<T> for Prompt {
    fn from(text: T) -> Self {
        Self::new(text.as_ref())
    }
}
