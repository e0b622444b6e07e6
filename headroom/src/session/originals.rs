//! Keeps a session's originals in the store: after an eviction, and before a compaction.

use std::{sync::Arc, time::SystemTime};

use super::{BYTES_PER_CALL, Session, Shared, folding, originals_of};
use crate::{Config, Hash, Part, Store, StoreError, conversation::ToolResult, store::Original};

/// The most bytes of results that one request restores ahead of need. A retrieval restores the rest.
const MOST_RESTORED: usize = 4 << 20;

impl Session {
    /// Renews every original that the history points to, and stores again those that were evicted.
    pub(super) fn restore_originals(
        &self,
        store: &mut Store,
        config: &Config,
        now: SystemTime,
    ) -> Result<(), StoreError> {
        let conversation = &self.conversation;
        let shortened = || conversation.results.iter().filter(|result| self.forms.contains_key(&result.key));
        // Summaries keep the hashes of results that a compaction dropped.
        let quoted = conversation.parts(conversation.all()).filter_map(Part::as_text).flat_map(quoted_hashes);
        let hashes: Vec<_> =
            shortened().map(|result| result.hash).chain(quoted).chain(self.folds.hashes()).collect();
        if hashes.is_empty() {
            return Ok(());
        }
        let owner = self.owner(config, now);
        let missing = store.touch(owner, &hashes)?;
        let mut bytes = 0;
        let lost = shortened()
            .rev()
            .filter(|result| missing.contains(&result.hash) && config.limits.admits(&result.text));
        let lost = lost.take_while(|result| {
            bytes += result.text.len();
            bytes <= MOST_RESTORED
        });
        let folds = missing.iter().filter_map(|&hash| Some((hash, self.recover_fold(hash)?)));
        let folds: Vec<_> = folds.filter(|(_, text)| config.limits.admits(text)).collect();
        let mut originals = originals_of(lost);
        originals.extend(folds.iter().map(|(hash, text)| Original {
            hash: *hash,
            label: folding::LABEL,
            text,
        }));
        store.save(owner, &originals)
    }

    /// An original that the host's history still holds, with its label.
    pub fn recover(&self, hash: Hash) -> Option<(String, Arc<str>)> {
        let result = self.conversation.results.iter().find(|result| result.hash == hash);
        result
            .map(|result| (result.label.clone(), Arc::clone(&result.text)))
            .or_else(|| Some((folding::LABEL.into(), self.recover_fold(hash)?.into())))
    }

    /// The hash of the original whose short form quotes another compressor's hash.
    pub fn original_quoting(&self, foreign: &str) -> Option<Hash> {
        let quotes = |result: &&ToolResult| {
            self.forms.get(&result.key).is_some_and(|form| form.text.contains(foreign))
        };
        self.conversation.results.iter().find(quotes).map(|result| result.hash)
    }

    /// Stores the text of every turn, so that search finds whatever the summary leaves out. Returns whether
    /// it got through them.
    pub(super) fn archive(&mut self, shared: &mut Shared, now: SystemTime) -> bool {
        let conversation = &self.conversation;
        let is_apart =
            |result: &ToolResult| self.forms.contains_key(&result.key) || self.is_large(result, shared);
        let (mut texts, mut originals, mut bytes) = (Vec::new(), Vec::new(), 0);
        let mut turns =
            conversation.turns.iter().filter(|turn| !self.archived.contains(&turn.key)).peekable();
        while let Some(turn) = turns.next_if(|_| bytes < BYTES_PER_CALL) {
            let text = conversation.transcript(turn.messages.clone(), is_apart);
            let apart = originals_of(
                conversation.results_in(&turn.messages).iter().filter(|result| is_apart(result)),
            );
            bytes += text.len() + apart.iter().map(|original| original.text.len()).sum::<usize>();
            originals.extend(apart);
            texts.push((turn.key, text));
        }
        let is_finished = turns.peek().is_none();
        let turn = |text| Original { hash: Hash::of(text), label: "compacted turn", text };
        originals.extend(texts.iter().map(|(_, text)| turn(text)));
        originals.retain(|original| !original.text.is_empty() && shared.config.limits.admits(original.text));
        let owner = self.owner(&shared.config, now);
        let has_failed = shared.keeper.attempt(now, |store| store.save(owner, &originals)).is_none();
        self.archived.extend(texts.iter().map(|(key, _)| key));
        is_finished || has_failed
    }
}

fn quoted_hashes(text: &str) -> impl Iterator<Item = Hash> {
    let digits = |rest: &str| rest.split(|c: char| !c.is_ascii_hexdigit()).next()?.parse().ok();
    text.split("hash=").skip(1).filter_map(digits)
}
