//! Sessions that come and go without a request: forks, deletions, and deletions that we did not hear of.

use std::time::{Duration, SystemTime};

use super::Headroom;
use crate::{Hash, Owner, folds::FoldFile, store::Tombstone};

impl Headroom {
    /// Forgets a session. Its originals are out of reach at once, unless another session refers to them, and are
    /// erased in the background once no other host has a copy of the session.
    pub fn delete(&mut self, session: &str, now: SystemTime) {
        self.sessions.pop(session);
        let store_handle = &mut self.shared.store_handle;
        if store_handle.is_absent() {
            return;
        }
        if store_handle.exists()
            && store_handle.run(|store| store.claims(session)).is_ok_and(|claims| claims.others)
        {
            store_handle.attempt(now, |store| store.disclaim(session));
            return;
        }
        let fold_file = FoldFile::of(&self.shared.config.folds_dir, session);
        let is_stored =
            store_handle.exists() && store_handle.attempt(now, |store| store.state(session)) != Some(None);
        let scheduled = if is_stored {
            store_handle.schedule_deletion(&Tombstone::new(session, fold_file.text()))
        } else {
            Ok(())
        };
        if let Err(error) = scheduled.and(fold_file.delete()) {
            store_handle.warnings.push(format!("What a deleted session stored cannot be erased: {error}."));
        }
    }

    /// Waits up to `patience` until deleted sessions are erased, or says why they are not yet.
    pub fn finish_deletions(&mut self, patience: Duration) -> Result<(), String> {
        self.shared.store_handle.await_maintenance(patience)
    }

    /// Notes a new fork, so that it can go on from its source even if that is deleted before its first request.
    /// With no `sources`, it may be a copy of any session.
    pub fn note_fork(&mut self, fork: &str, sources: &[&str], now: SystemTime) {
        let (store_handle, owner) =
            (&mut self.shared.store_handle, Owner::new(&self.shared.config, fork, now));
        if store_handle.exists()
            && store_handle
                .attempt(now, |store| store.note_fork(owner, sources).and_then(|()| store.has_deletions()))
                == Some(true)
        {
            store_handle.request_maintenance();
        }
    }

    /// Some sessions on record that the host should be asked about. Repeated calls get round to all.
    pub fn sessions_to_look_up(&mut self, now: SystemTime) -> Vec<String> {
        let store_handle = &mut self.shared.store_handle;
        if !store_handle.exists() {
            return Vec::new();
        }
        store_handle.run(|store| store.due_for_look_up(now)).unwrap_or_default()
    }

    /// The sessions of this host that keep `hash` in the store.
    pub fn holders(&mut self, hash: Hash) -> Vec<String> {
        self.shared.store_handle.run(|store| store.holders(hash)).unwrap_or_default()
    }

    /// Takes the host's word on whether it has a session. One that it lacks is deleted only if it was this host's.
    pub fn note_look_up(&mut self, session: &str, exists: bool, now: SystemTime) {
        let store_handle = &mut self.shared.store_handle;
        if exists {
            let _ = store_handle.run(|store| store.claim(session));
        } else if store_handle.run(|store| store.claims(session)).is_ok_and(|claims| claims.ours) {
            self.delete(session, now);
        }
    }
}
