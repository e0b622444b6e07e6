//! Sessions that come and go without a request: forks, deletions, and deletions that we did not hear of.

use std::time::{Duration, SystemTime};

use super::Headroom;
use crate::{Hash, folds::FoldFile, store::Tombstone};

impl Headroom {
    /// Forgets a session. Its originals are out of reach at once, unless another session refers to them, and are
    /// erased in the background once no other host has a copy of the session.
    pub fn delete(&mut self, session: &str, now: SystemTime) {
        self.sessions.pop(session);
        let keeper = &mut self.shared.keeper;
        if keeper.is_absent() {
            return;
        }
        if keeper.exists() && keeper.run(|store| store.claims(session)).is_ok_and(|claims| claims.others) {
            keeper.attempt(now, |store| store.disclaim(session));
            return;
        }
        let fold_file = FoldFile::of(&self.shared.config.folds_dir, session);
        let is_stored = keeper.exists() && keeper.attempt(now, |store| store.state(session)) != Some(None);
        let buried = if is_stored { keeper.bury(&Tombstone::new(session, fold_file.text())) } else { Ok(()) };
        if let Err(error) = buried.and(fold_file.delete()) {
            keeper.warnings.push(format!("What a deleted session stored cannot be erased: {error}."));
        }
    }

    /// Waits up to `patience` until deleted sessions are erased, or says why they are not yet.
    pub fn finish_deletions(&mut self, patience: Duration) -> Result<(), String> {
        self.shared.keeper.await_janitor(patience)
    }

    /// Notes a new fork, so that it can go on from its source even if that is deleted before its first request.
    /// With no `sources`, it may be a copy of any session.
    pub fn note_fork(&mut self, fork: &str, sources: &[&str], now: SystemTime) {
        let (keeper, owner) = (&mut self.shared.keeper, self.shared.config.owner(fork, now));
        if keeper.exists()
            && keeper
                .attempt(now, |store| store.note_fork(owner, sources).and_then(|()| store.has_deletions()))
                == Some(true)
        {
            keeper.call_janitor();
        }
    }

    /// Some sessions on record that the host should be asked about. Repeated calls get round to all.
    pub fn sessions_to_look_up(&mut self, now: SystemTime) -> Vec<String> {
        let keeper = &mut self.shared.keeper;
        keeper
            .exists()
            .then(|| keeper.run(|store| store.due_for_look_up(now)).ok())
            .flatten()
            .unwrap_or_default()
    }

    /// The sessions of this host that keep `hash` in the store.
    pub fn holders(&mut self, hash: Hash) -> Vec<String> {
        self.shared.keeper.run(|store| store.holders(hash)).unwrap_or_default()
    }

    /// Takes the host's word on whether it has a session. One that it lacks is deleted only if it was this host's.
    pub fn note_look_up(&mut self, session: &str, exists: bool, now: SystemTime) {
        let keeper = &mut self.shared.keeper;
        if exists {
            let _ = keeper.run(|store| store.claim(session));
        } else if keeper.run(|store| store.claims(session)).is_ok_and(|claims| claims.ours) {
            self.delete(session, now);
        }
    }
}
