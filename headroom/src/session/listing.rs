//! What the user is shown of a session's short forms, and their wish to have one undone.

use std::{sync::Arc, time::SystemTime};

use super::{Session, Shared};
use crate::{
    planner::{FormsByKey, Item},
    text::one_line,
};

/// Something that the model was last sent shortened or folded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortening {
    /// Names it to [`Headroom::restore`](crate::Headroom::restore), until the list is next numbered afresh.
    pub number: usize,
    /// What it stands for, in a few words.
    pub label: String,
    /// What the model is sent. It is empty between a purge and the next request.
    pub text: Arc<str>,
    /// About how many tokens that takes.
    pub tokens: u64,
    /// About how many the original takes.
    pub whole_tokens: u64,
    /// Whether a coming request sends it whole again.
    pub is_wanted_whole: bool,
}

/// Why a short form was not undone.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RestoreError {
    /// The number names nothing.
    #[error("nothing shortened has the number {0}")]
    Unknown(usize),
    /// The history would be compacted, or refused.
    #[error("it has about {0} tokens, and the context window has no room for that")]
    NoRoom(u64),
}

impl Session {
    /// A number keeps its meaning until `renumbers`, whatever is shortened or restored meanwhile.
    pub fn shortenings(&mut self, renumbers: bool, shared: &mut Shared, now: SystemTime) -> Vec<Shortening> {
        let mut numbered = if renumbers { Vec::new() } else { self.planner.state.numbered.to_vec() };
        // A session that has made no request in this process has its forms only in the store.
        let mut stored = None;
        if self.synced.is_none() {
            stored = shared.store_handle.attempt(now, |store| store.record(&self.id)).flatten();
        }
        let forms = stored.as_ref().map_or(&self.planner.forms, |record| &record.forms);
        let state = &self.planner.state;
        let scaled = |tokens: u64| (tokens as f64 * state.scale()) as u64;
        let mut all = Vec::new();
        for &(item, whole_tokens) in state.shortened.iter() {
            let Some((label, text, tokens)) = self.describe(item, forms, shared, now) else { continue };
            let place = numbered.iter().position(|other| *other == item).unwrap_or_else(|| {
                numbered.push(item);
                numbered.len() - 1
            });
            all.push(Shortening {
                number: place + 1,
                label,
                text,
                tokens: scaled(tokens),
                whole_tokens: scaled(whole_tokens),
                is_wanted_whole: state.wanted_whole.contains(&item),
            });
        }
        if *self.planner.state.numbered != numbered {
            self.planner.state.numbered = numbered.into();
            self.save(shared, now);
        }
        all
    }

    pub fn restore(
        &mut self,
        number: usize,
        shared: &mut Shared,
        now: SystemTime,
    ) -> Result<Shortening, RestoreError> {
        let all = self.shortenings(false, shared, now);
        let chosen = all.iter().find(|it| it.number == number).ok_or(RestoreError::Unknown(number))?;
        if chosen.is_wanted_whole {
            return Ok(chosen.clone());
        }
        let returning = all.iter().filter(|it| it.is_wanted_whole || it.number == number);
        if !self
            .planner
            .state
            .has_room_for(returning.map(|it| it.whole_tokens.saturating_sub(it.tokens)).sum())
        {
            return Err(RestoreError::NoRoom(chosen.whole_tokens));
        }
        self.planner.state.wanted_whole.push(self.planner.state.numbered[number - 1]);
        self.save(shared, now);
        Ok(Shortening { is_wanted_whole: true, ..chosen.clone() })
    }

    /// An item's label, the text that stands for it, and that text's tokens.
    fn describe(
        &self,
        item: Item,
        forms: &FormsByKey,
        shared: &mut Shared,
        now: SystemTime,
    ) -> Option<(String, Arc<str>, u64)> {
        match item {
            Item::Output(key, hash) => {
                let in_history = self.conversation.results.iter().find(|result| result.key == key);
                let label = match in_history {
                    Some(result) => Some(result.label.clone()),
                    None => shared.store_handle.attempt(now, |store| store.label(hash)).flatten(),
                };
                let form = forms.get(&key)?;
                Some((one_line(label.as_deref().unwrap_or("a result")), Arc::clone(&form.text), form.tokens))
            }
            Item::Call(key) => {
                let form = forms.get(&key)?;
                Some((one_line(form.text.trim_start_matches('[')), Arc::clone(&form.text), form.tokens))
            }
            Item::Fold(hash) => {
                let fold = self.planner.folds.find(hash)?;
                let text = format!("{}\n{}", fold.marker, fold.shown());
                Some((one_line(&format!("Folded: {}", fold.summary)), text.into(), fold.tokens))
            }
        }
    }
}
