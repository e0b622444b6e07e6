//! Chooses the results to shorten, and makes and stores their short forms.

use std::time::SystemTime;

use super::{BYTES_PER_CALL, Session, Shared, originals_of};
use crate::{
    CurrentTurn, Policy, Shortened, Shortener,
    conversation::{Key, ToolResult},
    protect,
    store::sessions::Form,
};

/// A result larger than this fits no model's window, so its request fails before we could help.
const LARGEST_RESULT: usize = 16 << 20;

/// A result whose short form is ready for the next rewrite.
pub(super) struct Pending {
    pub result: usize,
    pub message: usize,
    pub form: Form,
    pub gain: u64,
}

impl Session {
    pub(super) fn min_chars(&self, policy: &Policy) -> usize {
        policy.min_chars.unwrap_or_else(|| self.state.pressure().min_chars())
    }

    pub(super) fn is_large(&self, result: &ToolResult, shared: &Shared) -> bool {
        !result.protected
            && result.chars >= self.min_chars(&shared.config.policy)
            && result.text.len() <= LARGEST_RESULT
            && shared.config.limits.admits(&result.text)
    }

    /// The positions of the results that may be shortened now and are not yet.
    pub(super) fn candidates(&self, shared: &Shared) -> Vec<usize> {
        let (conversation, policy) = (&self.conversation, &shared.config.policy);
        let results = &conversation.results;
        let before = |message| results.partition_point(|result| result.message < message);
        let finished = before(conversation.current_start());
        let (end, calls) = match policy.current_turn {
            CurrentTurn::Keep => (finished, Vec::new()),
            CurrentTurn::Trim => {
                let old = results.len().saturating_sub(policy.keep_recent);
                let calls = conversation.calls(conversation.current_start()..conversation.entries.len());
                (old.min(before(conversation.unanswered_start())).max(finished), calls.collect())
            }
        };
        let is_candidate = |&at: &usize| {
            let result = &results[at];
            self.is_large(result, shared)
                && self.forms.get(&result.key).is_none_or(|form| form.trimmed)
                && !self.folds.covers(result.message)
                && (at < finished || !protect::is_working_copy(result, &results[at + 1..], &calls))
        };
        (0..end).filter(is_candidate).collect()
    }

    /// Drafts short forms for `candidates` and stores their originals. Returns whether it got through them.
    pub(super) fn draft(
        &mut self,
        candidates: &[usize],
        shortener: &mut dyn Shortener,
        shared: &mut Shared,
        now: SystemTime,
    ) -> bool {
        let results = candidates.iter().map(|&at| &self.conversation.results[at]);
        let mut results = results.filter(|result| !self.drafts.contains_key(&result.key)).peekable();
        if results.peek().is_none() || shared.keeper.attempt(now, |_| Ok(())).is_none() {
            return true;
        }
        let (mut made, mut bytes, mut is_finished) = (Vec::new(), 0, true);
        for result in results {
            if bytes >= BYTES_PER_CALL {
                is_finished = false;
                break;
            }
            match shortener.shorten(&result.call.tool, result.output(), result.hash) {
                Shortened::To(text) => made.push((result, Some(Form::new(&text, false)))),
                Shortened::Declined => made.push((result, None)),
                Shortened::Waiting => {
                    is_finished = false;
                    continue;
                }
                Shortened::Unavailable => continue,
            }
            bytes += result.text.len();
        }
        let originals =
            originals_of(made.iter().filter(|(_, form)| form.is_some()).map(|(result, _)| *result));
        let owner = self.owner(&shared.config, now);
        if !originals.is_empty()
            && shared.keeper.attempt(now, |store| store.save(owner, &originals)).is_none()
        {
            return true;
        }
        let made: Vec<_> = made.into_iter().map(|(result, form)| (result.key, form)).collect();
        self.drafts.extend(made);
        is_finished
    }

    pub(super) fn pending(&self, candidates: &[usize]) -> Vec<Pending> {
        let pending = |&at: &usize| {
            let result = &self.conversation.results[at];
            let form = self.drafts.get(&result.key)?.clone()?;
            let sent = self.forms.get(&result.key).map_or(result.tokens, |trimmed| trimmed.tokens);
            let gain = sent.checked_sub(form.tokens).filter(|gain| *gain > 0)?;
            Some(Pending { result: at, message: result.message, form, gain })
        };
        candidates.iter().filter_map(pending).collect()
    }

    /// Puts forms in force, if they and their originals can be stored first.
    pub(super) fn commit(&mut self, forms: Vec<(usize, Form)>, shared: &mut Shared, now: SystemTime) -> bool {
        let results = &self.conversation.results;
        let originals = originals_of(forms.iter().map(|(at, _)| &results[*at]));
        let forms: Vec<(Key, Form)> = forms.into_iter().map(|(at, form)| (results[at].key, form)).collect();
        let owner = self.owner(&shared.config, now);
        if forms.is_empty()
            || shared.keeper.attempt(now, |store| store.save_forms(owner, &originals, &forms)).is_none()
        {
            return false;
        }
        for (key, form) in forms {
            self.drafts.remove(&key);
            self.forms.insert(key, form);
        }
        true
    }

    /// Cuts the noise from results that no request has carried yet, which costs no cache.
    pub(super) fn trim_unsent(&mut self, already_sent: usize, shared: &mut Shared, now: SystemTime) {
        let start = self.conversation.unanswered_start().max(already_sent);
        let results = self.conversation.results.iter().enumerate();
        let trimmed = results.filter(|(_, result)| result.message >= start).filter_map(|(at, result)| {
            let is_open = self.is_large(result, shared) && !self.forms.contains_key(&result.key);
            let short = is_open.then(|| result.output().trim_noise())?.ok()??;
            Some((at, Form::new(&short.text, true)))
        });
        self.commit(trimmed.collect(), shared, now);
    }

    /// After an undo, a provider may repeat a call with its id and output. That one has not been read yet.
    pub(super) fn drop_forms_of_unread(&mut self, shared: &mut Shared, now: SystemTime) {
        let trims = shared.config.policy.current_turn == CurrentTurn::Trim;
        let start =
            if trims { self.conversation.unanswered_start() } else { self.conversation.current_start() };
        let unread = self.conversation.results_in(&(start..self.conversation.entries.len()));
        let is_stale = |key: &Key| self.forms.get(key).is_some_and(|form| !(trims && form.trimmed));
        let stale: Vec<_> = unread.iter().map(|result| result.key).filter(is_stale).collect();
        if !stale.is_empty() {
            self.forms.retain(|key, _| !stale.contains(key));
            let owner = self.owner(&shared.config, now);
            shared.keeper.attempt(now, |store| store.drop_forms(owner, &stale));
        }
    }
}
