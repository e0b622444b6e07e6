//! The history as it is sent: the edits in force, and the size that they leave.

use std::sync::Arc;

use super::Session;
use crate::{Edit, Role, tokens};

pub(super) struct View {
    pub edits: Vec<Edit>,
    /// Estimated tokens of each message, after the edits.
    pub sizes: Vec<u64>,
    pub shortened: usize,
}

impl View {
    pub fn tokens(&self, messages: std::ops::Range<usize>) -> u64 {
        self.sizes.get(messages).map_or(0, |sizes| sizes.iter().sum())
    }
}

impl Session {
    pub(super) fn view(&self, with_reminders: bool) -> View {
        let entries = &self.conversation.entries;
        let mut sizes: Vec<_> = entries.iter().map(|entry| entry.tokens).collect();
        let mut edits = Vec::with_capacity(self.forms.len());

        for result in self.conversation.results.iter().filter(|result| !result.protected) {
            if let Some(form) = self.forms.get(&result.key).filter(|_| !self.folds.covers(result.message)) {
                sizes[result.message] = sizes[result.message] - result.tokens + form.tokens;
                edits.push(Edit::Output {
                    message: result.message,
                    part: result.part,
                    text: Arc::clone(&form.text),
                });
            }
        }
        let shortened = edits.len();

        for (prompt, text) in self.state.reminders.iter().filter(|_| with_reminders) {
            let turn = self.conversation.turns.iter().find(|turn| turn.prompt == *prompt);
            let is_shown = |at: &usize| entries[*at].message.role == Role::User && !self.folds.covers(*at);
            if let Some(message) = turn.map(|turn| turn.messages.start).filter(is_shown) {
                sizes[message] += tokens::estimate(text);
                edits.push(Edit::Append { message, text: Arc::clone(text) });
            }
        }

        for (placed, fold) in self.folds.applied() {
            let mut stand_in = Some(fold);
            let mut start = placed.messages.start;
            for run in entries[placed.messages.clone()].split(|entry| !entry.message.role.is_foldable()) {
                let messages = start..start + run.len();
                start = messages.end + 1;
                if messages.is_empty() {
                    continue;
                }
                sizes[messages.clone()].fill(0);
                edits.push(match stand_in.take() {
                    Some(fold) => {
                        sizes[messages.start] = fold.tokens;
                        Edit::Fold { messages, marker: Arc::clone(&fold.marker), summary: fold.shown() }
                    }
                    None => Edit::Remove(messages),
                });
            }
        }
        edits.sort_by_key(Edit::message);
        View { edits, sizes, shortened }
    }
}
