use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::Api;
use crate::provider::parse_json;
use crate::{Version, lock, string, wait};

/// One of the host's events.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its type, such as `session.idle`.
    pub kind: String,
    /// V1's `properties` or V2's `data`.
    pub data: Value,
}

/// Something that the user is shown: a toast on V1, Frugal's notice message on V2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// The heading.
    pub title: String,
    /// The message.
    pub text: String,
    /// Such as `info`, `warning` or `error`.
    pub level: String,
}

impl Event {
    fn notice(&self) -> Option<Notice> {
        let (text, level) = match self.kind.as_str() {
            "tui.toast.show" => ("message", "variant"),
            "rpc.frugal.message" if self.data["type"] == "notice" => ("text", "level"),
            _ => return None,
        };
        Some(Notice {
            title: string(&self.data["title"]),
            text: string(&self.data[text]),
            level: string(&self.data[level]),
        })
    }
}

/// The events that a server has sent, in all its projects and through restarts.
#[derive(Clone, Default)]
pub struct Events {
    recorded: Arc<Mutex<Vec<Event>>>,
    skipped: usize,
}

impl Events {
    /// A view that leaves out everything recorded so far.
    #[must_use]
    pub fn after_now(&self) -> Self {
        Self { recorded: self.recorded.clone(), skipped: lock(&self.recorded).len() }
    }

    /// All events.
    pub fn all(&self) -> Vec<Event> {
        self.select(|event| Some(event.clone()))
    }

    /// The data of each event of one type.
    pub fn of(&self, kind: &str) -> Vec<Value> {
        self.select(|event| (event.kind == kind).then(|| event.data.clone()))
    }

    /// The first event, past or future, that matches.
    #[track_caller]
    pub fn wait_for(&self, matches: impl Fn(&Event) -> bool) -> Event {
        wait::wait_for("a matching event", || {
            self.select(|event| matches(event).then(|| event.clone())).into_iter().next()
        })
    }

    /// All notices.
    pub fn notices(&self) -> Vec<Notice> {
        self.select(Event::notice)
    }

    /// The first notice, past or future, whose title or text contains `text`.
    #[track_caller]
    pub fn wait_for_notice(&self, text: &str) -> Notice {
        let matches = |notice: &Notice| notice.text.contains(text) || notice.title.contains(text);
        match wait::poll(|| self.notices().into_iter().find(matches)) {
            Some(notice) => notice,
            None => panic!("timed out waiting for a notice with {text:?} among {:#?}", self.notices()),
        }
    }

    fn select<T>(&self, pick: impl FnMut(&Event) -> Option<T>) -> Vec<T> {
        lock(&self.recorded)[self.skipped..].iter().filter_map(pick).collect()
    }

    /// Records the server's events until it ends. Returns once the stream is live.
    pub(super) fn record(&self, api: &Api, version: Version) {
        let path = version.pick("/global/event", "/api/event");
        let stream = api.open("GET", path, &Value::Null, None).expect("open the event stream");
        let (recorded, live) = (self.recorded.clone(), self.after_now());
        std::thread::spawn(move || {
            for line in BufReader::new(stream.into_body().into_reader()).lines().map_while(Result::ok) {
                let Some(Ok(mut json)) = line.strip_prefix("data:").map(|data| parse_json(data.as_bytes()))
                else {
                    continue;
                };
                let event = if version == Version::V1 { &mut json["payload"] } else { &mut json };
                let (kind, data) = (string(&event["type"]), event[version.pick("properties", "data")].take());
                // V1 sends most events a second time in this wrapping.
                if kind != "sync" {
                    lock(&recorded).push(Event { kind, data });
                }
            }
        });
        live.wait_for(|_| true);
    }
}
