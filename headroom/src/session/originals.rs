//! Keeps a session's originals in the store: after an eviction, and before a compaction.

use std::{sync::Arc, time::SystemTime};

use rustc_hash::FxHashSet;

use super::{Session, Shared, write};
use crate::{
    Config, Hash, Part, Store, StoreError,
    conversation::ToolResult,
    original::{COMPACTED_LABEL, FOLD_LABEL},
    own_tools,
    planner::{BYTES_PER_BATCH, FormKind, Originals, is_large},
    text::quoted_hashes,
};

/// The most bytes that one request restores ahead of need. A retrieval restores the rest.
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
        // Summaries keep the hashes of results that a compaction dropped.
        let compressed = conversation.results.iter().filter(|result| result.call.tool == own_tools::COMPRESS);
        let texts = conversation.parts(conversation.all()).filter_map(Part::as_text);
        let quoted = texts.chain(compressed.map(|result| &*result.text)).flat_map(quoted_hashes);
        let marked = conversation.results.iter().flat_map(|result| self.hashes_marking(result));
        let hashes: Vec<_> = marked.chain(quoted).chain(self.planner.folds.hashes()).collect();
        if hashes.is_empty() {
            return Ok(());
        }
        let owner = self.owner(config, now);
        let missing: FxHashSet<_> = store.touch(owner, &hashes)?.into_iter().collect();

        let mut originals = Originals::default();
        for result in conversation.results.iter().rev() {
            for hash in self.hashes_marking(result).filter(|hash| missing.contains(hash)) {
                match hash == result.hash {
                    true => originals.add_result(result),
                    false => originals.add_text(&result.label, conversation.call_transcript(result)),
                }
            }
            if originals.bytes() > MOST_RESTORED {
                break;
            }
        }
        for text in missing.iter().filter_map(|hash| self.planner.recover_fold(conversation, *hash)) {
            originals.add_text(FOLD_LABEL, text);
        }
        store.save(owner, &originals.within(config.limits))
    }

    /// The hashes in the markers that stand for a result or its call.
    fn hashes_marking(&self, result: &ToolResult) -> impl Iterator<Item = Hash> {
        let forms = &self.planner.forms;
        let is_cut = forms.get(&result.key).is_some_and(|form| form.kind.is_cut());
        let record = result.call_key.and_then(|key| forms.get(&key));
        // A record's own marker ends its first line. What follows is the call's result, perhaps shortened.
        let of_call = record.and_then(|record| quoted_hashes(record.text.lines().next()?).last());
        let is_cut = is_cut
            || record.is_some_and(|record| quoted_hashes(&record.text).any(|hash| hash == result.hash));
        is_cut.then_some(result.hash).into_iter().chain(of_call)
    }

    /// Whether a marker in this history has `hash`.
    pub fn has_marker(&self, hash: Hash) -> bool {
        let marked = self.conversation.results.iter().flat_map(|result| self.hashes_marking(result));
        marked.chain(self.planner.folds.hashes()).any(|marked| marked == hash)
    }

    /// An original that the host's history still holds, with its label.
    pub fn recover(&self, hash: Hash) -> Option<(String, Arc<str>)> {
        let results = &self.conversation.results;
        if let Some(result) = results.iter().find(|result| result.hash == hash) {
            return Some((result.label.clone(), Arc::clone(&result.text)));
        }
        if let Some(result) =
            results.iter().find(|result| self.hashes_marking(result).any(|marked| marked == hash))
        {
            return Some((result.label.clone(), self.conversation.call_transcript(result).into()));
        }
        Some((FOLD_LABEL.into(), self.planner.recover_fold(&self.conversation, hash)?.into()))
    }

    /// The hash of the original whose short form quotes another compressor's hash.
    pub fn original_quoting(&self, foreign: &str) -> Option<Hash> {
        let quotes = |result: &&ToolResult| {
            self.planner
                .forms
                .get(&result.key)
                .is_some_and(|form| form.kind == FormKind::Short && form.text.contains(foreign))
        };
        self.conversation.results.iter().find(quotes).map(|result| result.hash)
    }

    /// Stores the text of every turn, so that search finds whatever the summary leaves out. Returns whether
    /// it got through them.
    pub(super) fn archive(&mut self, shared: &mut Shared, now: SystemTime) -> bool {
        let (conversation, Shared { config, store_handle, .. }) = (&self.conversation, shared);
        let is_apart = |result: &ToolResult| is_large(result, config);
        let (mut originals, mut keys) = (Originals::default(), Vec::new());
        let mut turns =
            conversation.turns.iter().filter(|turn| !self.archived.contains(&turn.key)).peekable();
        while let Some(turn) = turns.next_if(|_| originals.bytes() < BYTES_PER_BATCH) {
            let apart = conversation.results_in(&turn.messages).iter().filter(|result| is_apart(result));
            apart.for_each(|result| originals.add_result(result));
            originals.add_text(COMPACTED_LABEL, conversation.transcript(turn.messages.clone(), is_apart));
            keys.push(turn.key);
        }
        let is_finished = turns.peek().is_none();
        let is_stored = write(&self.id, config, store_handle, now, |store, owner| {
            store.save(owner, &originals.within(config.limits))
        });
        self.archived.extend(keys);
        is_finished || !is_stored
    }
}
