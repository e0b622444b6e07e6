//! Storing, retrieving and searching originals.

use std::{sync::Arc, time::SystemTime};

use super::Headroom;
use crate::{
    Error, Hash, Hit, Original, Output, Owner, Selection, StoreError, freshness,
    retrieval::{self, Miss, Reference},
};

impl Headroom {
    /// Whether `hash` names one of the session's originals, and so may stand in a marker that its model has seen.
    pub fn has_marker(&mut self, session: &str, hash: Hash, now: SystemTime) -> bool {
        self.sessions.peek(session).is_some_and(|session| session.has_marker(hash))
            || self.shared.store_handle.attempt(now, |store| store.is_referenced_by(session, hash))
                == Some(true)
    }

    /// The sessions that refer to `hash`, in any project.
    pub fn referrers(&mut self, hash: Hash) -> Vec<String> {
        self.shared.store_handle.run(|store| store.referrers(hash)).unwrap_or_default()
    }

    /// Stores `text` for a session, under [`Hash::of`] it.
    pub fn keep(
        &mut self,
        session: &str,
        label: &str,
        text: &str,
        now: SystemTime,
    ) -> Result<(), StoreError> {
        self.store(session, Original { hash: Hash::of(text), label, text }, now)
    }

    fn store(&mut self, session: &str, original: Original, now: SystemTime) -> Result<(), StoreError> {
        let owner = Owner::new(&self.shared.config, session, now);
        self.shared.store_handle.run(|store| store.save(owner, &[original]))
    }

    /// The exact original: from the store, the session's history, or the replaced plugin's files.
    pub fn retrieve(
        &mut self,
        session: &str,
        reference: &Reference,
        now: SystemTime,
    ) -> Result<Arc<str>, Miss> {
        let found = match reference.hash() {
            Some(hash) => self.find(session, hash, now),
            None => Err(Miss::Unknown(reference.clone())),
        };
        let legacy = || retrieval::read_legacy(self.shared.config.legacy_dir.as_deref()?, reference);
        let text = found.or_else(|miss| legacy().ok_or(miss))?;
        self.count_retrieval(session);
        Ok(text)
    }

    fn find(&mut self, session: &str, hash: Hash, now: SystemTime) -> Result<Arc<str>, Miss> {
        let owner = Owner::new(&self.shared.config, session, now);
        // The outer value says whether the hash is known here at all.
        let stored = self
            .shared
            .store_handle
            .run(|store| store.is_within_reach(owner, hash)?.then(|| store.get(hash)).transpose());
        if let Ok(Some(Some(text))) = stored {
            self.shared.store_handle.attempt(now, |store| store.renew(hash, now));
            return Ok(text.into());
        }
        if let Some((label, text)) = self.sessions.peek(session).and_then(|session| session.recover(hash)) {
            // The model has its answer either way.
            let _ = self.store(session, Original { hash, label: &label, text: &text }, now);
            return Ok(text);
        }
        Err(match stored {
            Ok(Some(_)) => Miss::Evicted(hash.into()),
            Ok(None) => Miss::Unknown(hash.into()),
            Err(error) => Miss::Store(error),
        })
    }

    /// Part of an original, numbered as in its short form.
    pub fn excerpt(&self, original: &str, selection: &Selection) -> Result<String, Error> {
        Output::framed(original, &self.shared.config.dialect.frame(original)).excerpt(selection)
    }

    /// Our hash for the result whose short form holds another compressor's hash.
    pub fn original_quoting(&self, session: &str, foreign: &Reference) -> Option<Hash> {
        self.sessions.peek(session)?.original_quoting(foreign.as_str())
    }

    /// Searches the project's originals.
    pub fn search(&mut self, query: &str, limit: usize) -> Result<Vec<Hit>, StoreError> {
        let config = &self.shared.config;
        let is_outdated = |original: &str, label: &str| freshness::warning(original, label, config).is_some();
        self.shared.store_handle.run(|store| {
            store.search_framed(config.project_key(), query, limit, config.dialect, &is_outdated)
        })
    }

    /// What to say before `original` if it shows a file that has changed since, going by [`Config::directory`](crate::Config::directory).
    pub fn warn_if_outdated(&mut self, session: &str, original: &str) -> Option<String> {
        let hash = Hash::of(original);
        let results = self.sessions.peek(session).map_or(&[][..], |session| &session.conversation.results);
        let label = match results.iter().rfind(|result| result.hash == hash) {
            Some(result) => result.uncropped_label(&self.shared.config),
            None => {
                self.shared.store_handle.run(|store| store.label(hash)).ok().flatten().unwrap_or_default()
            }
        };
        freshness::warning(original, &label, &self.shared.config)
    }
}
