//! What the soak checks in every request, on top of the rig's rules.

use std::collections::{HashMap, HashSet};

use rig::{Kind, Part, Request};

use crate::samples::hash_in;

const SCRIPTED_SUMMARY: &str = "Scripted summary";

#[derive(Default)]
pub struct Audit {
    pub requests: usize,
    /// How many requests may still end with each prompt. All are due once its action is over.
    due: HashMap<String, usize>,
    prompts: usize,
    /// Tool results by call id, as first sent.
    originals: HashMap<String, String>,
    /// Short forms by session and call id.
    shortened: HashMap<(String, String), String>,
}

impl Audit {
    /// A new prompt, which has to start exactly `attempts` requests.
    pub fn prompt(&mut self, attempts: usize) -> String {
        self.prompts += 1;
        let prompt = format!("<<prompt {}>>", self.prompts);
        self.due.insert(prompt.clone(), attempts);
        prompt
    }

    pub fn prompts(&self) -> usize {
        self.prompts
    }

    pub fn short_forms(&self) -> usize {
        self.shortened.keys().map(|(_, call)| call).collect::<HashSet<_>>().len()
    }

    /// The hash of each short form that a request holds, and its result as that was first sent.
    pub fn retrievable(&self, request: &Request) -> Vec<(String, String)> {
        results(request)
            .filter_map(|(id, text)| Some((hash_in(text)?, self.originals.get(id)?.clone())))
            .collect()
    }

    pub fn check(&mut self, request: &Request) {
        self.requests += 1;
        if request.kind != Kind::Turn {
            return;
        }
        let (typed, last) = (request.prompts().concat(), request.last().text());
        let mut seen = HashSet::new();
        for prompt in prompts_in(&typed) {
            assert!(seen.insert(prompt), "{prompt} is in one request twice");
        }
        // After a compaction V2's first message quotes earlier prompts, and a failed prompt has no reply after it.
        if let Some(prompt) = prompts_in(&last).last() {
            let left = self.due.get_mut(prompt).filter(|left| **left > 0);
            *left.unwrap_or_else(|| panic!("{prompt} was sent again")) -= 1;
        }
        let follows_compaction = request.contains(SCRIPTED_SUMMARY);
        for (id, text) in results(request) {
            let original = self.originals.entry(id.clone()).or_insert_with(|| text.clone());
            let key = (request.session.clone(), id.clone());
            if let Some(short) = self.shortened.get(&key) {
                let is_stub =
                    text.len() < short.len() && text.contains("all cut") && hash_in(text) == hash_in(short);
                assert!(short == text || is_stub, "the short form of {id} changed from\n{short}\nto\n{text}");
            } else if follows_compaction && without_loop_note(text) == without_loop_note(original) {
                // A compaction that keeps only the end of a loop leaves fewer rounds to count.
            } else if text != original {
                assert!(hash_in(text).is_some(), "{id} was changed and cannot be retrieved:\n{text}");
                self.shortened.insert(key, text.clone());
            }
        }
    }

    /// Fails if a prompt has not reached the model as often as it should have.
    pub fn settle(&mut self) {
        self.due.retain(|_, left| *left > 0);
        assert!(self.due.is_empty(), "these prompts were lost: {:?}", self.due);
    }
}

fn without_loop_note(result: &str) -> &str {
    result.split_once("\n[oneshot: ").map_or(result, |(output, _)| output)
}

fn prompts_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("<<prompt ")
        .filter_map(|(start, _)| Some(&text[start..start + text[start..].find(">>")? + 2]))
}

fn results(request: &Request) -> impl Iterator<Item = (&String, &String)> {
    request.parts().filter_map(|part| match part {
        Part::Result { id, text } => Some((id, text)),
        _ => None,
    })
}
