//! The first line of a stored message. The rest of its file is the message's content.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{StoreError, at};
use crate::Message;

/// Format 1 has no `suborder`, `text`, `is_task` or `is_with_host`.
pub(super) const VERSION: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub version: u32,
    pub session: String,
    /// Where the session is kept. 0.1.0 did not write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub message: Message,
    /// Replaces the text in the content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Where a message stands among its session's. There is room between any two, so a move changes one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    order: i64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suborder: Vec<i64>,
}

impl Place {
    pub fn between(earlier: Option<&Self>, later: Option<&Self>) -> Self {
        let whole = |order| Self { order, suborder: Vec::new() };
        let (earlier, later) = match (earlier, later) {
            (None, None) => return Self::default(),
            (None, Some(later)) => return whole(later.order - 1),
            (Some(earlier), None) => return whole(earlier.order + 1),
            (Some(earlier), Some(later)) => (earlier, later),
        };
        let beyond = later.suborder.strip_prefix(&*earlier.suborder).filter(|_| earlier.order == later.order);
        let mut place = earlier.clone();
        place.suborder.push(beyond.and_then(<[_]>::first).map_or(0, |next| next - 1));
        place
    }
}

impl Header {
    pub fn read(file: &File, path: &Path) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let (mut reader, mut line) = (BufReader::new(file), String::new());
        reader.read_line(&mut line).map_err(at(path))?;
        let damaged = |source| StoreError::Damaged { path: path.to_owned(), source };
        let Versioned { version } = serde_json::from_str(&line).map_err(damaged)?;
        if version > VERSION {
            return Err(StoreError::Newer { path: path.to_owned(), version });
        }
        let mut header: Self = serde_json::from_str(&line).map_err(damaged)?;
        header.message.is_with_host |= reader.fill_buf().map_err(at(path))? == b"\n";
        Ok(header)
    }

    pub fn at(path: &Path) -> Option<Self> {
        Self::read(&File::open(path).ok()?, path).ok()
    }
}

/// The messages in the order of sending.
pub(super) fn in_order(mut headers: Vec<Header>) -> Vec<Message> {
    headers.sort_by(|a, b| (&a.place, &a.message.id).cmp(&(&b.place, &b.message.id)));
    headers.into_iter().map(|header| header.message).collect()
}
