//! Does the store's slow work on a thread of its own, so that no request waits for the disk.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, SystemTime},
};

use super::{Limits, Store, StoreError, Tombstone, User};

/// Most locks are brief, so a deletion is soon tried again, and then ever less often.
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
/// A store that nobody has written to for this long is unlikely to be needed during the seconds of a rebuild.
const LULL: Duration = Duration::from_mins(15);

/// A call for a round of work, with where to say how it went.
type Call = Option<Sender<Result<(), String>>>;

pub(super) struct MaintenanceThread(Sender<Call>);

impl MaintenanceThread {
    pub fn start(folder: PathBuf, limits: Limits) -> Self {
        let (sender, calls) = mpsc::channel();
        thread::spawn(move || serve(&calls, &folder, limits, LULL));
        Self(sender)
    }

    /// Has it finish deletions and move the log into the database.
    pub fn call(&self) {
        let _ = self.0.send(None);
    }

    /// The same, and waits up to `patience` for the outcome.
    pub fn call_and_wait(&self, patience: Duration) -> Result<(), String> {
        let (sender, outcome) = mpsc::channel();
        let _ = self.0.send(Some(sender));
        outcome.recv_timeout(patience).unwrap_or_else(|_| Err("it is taking long".into()))
    }
}

fn serve(calls: &Receiver<Call>, folder: &Path, limits: Limits, lull: Duration) {
    let (mut retry, mut has_scraps): (Option<Duration>, _) = (None, false);
    loop {
        let pause = retry.or(has_scraps.then_some(lull));
        let (first, is_after_lull) = match calls.recv_timeout(pause.unwrap_or(Duration::MAX)) {
            Ok(call) => (call, false),
            Err(RecvTimeoutError::Timeout) => (None, retry.is_none()),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let waiting: Vec<_> = first.into_iter().chain(calls.try_iter().flatten()).collect();
        let outcome = tidy(folder, limits, is_after_lull.then(|| SystemTime::now() - lull));
        // A rebuild that fails, as on a full disk, waits for the next call.
        has_scraps = matches!(outcome, Ok(Leftovers::Scraps));
        let outcome = outcome.map(drop).map_err(|error| error.to_string());
        let must_retry = outcome.is_err() && !Tombstone::all_in(folder).is_empty();
        retry = must_retry.then(|| retry.map_or(FIRST_RETRY, |last| LONGEST_RETRY.min(last * 2)));
        waiting.iter().for_each(|caller| drop(caller.send(outcome.clone())));
    }
}

/// What a round of work leaves for a lull.
#[derive(Debug, PartialEq, Eq)]
enum Leftovers {
    None,
    Scraps,
}

fn tidy(folder: &Path, limits: Limits, start_of_lull: Option<SystemTime>) -> Result<Leftovers, StoreError> {
    // A folder that the user has deleted is not made again for this.
    if !Store::path_in(folder).exists() && Tombstone::all_in(folder).is_empty() {
        return Ok(Leftovers::None);
    }
    // While it holds the write lock, it must not wait for the disk either.
    let mut store = Store::open_for(User::Request, folder, limits)?;
    let scrubbed = start_of_lull.map_or(Ok(()), |time| store.scrub_if_unused_since(time));
    store.finish_deletions()?;
    scrubbed?;
    Ok(if store.has_scraps()? { Leftovers::Scraps } else { Leftovers::None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Hash, Original, Owner};

    #[test]
    fn a_large_store_is_rebuilt_only_in_a_lull() {
        let (folder, limits) = (tempfile::tempdir().unwrap(), Limits::default());
        let mut store = Store::open(folder.path(), limits).unwrap();
        let used = SystemTime::now() - LULL;
        let large = (0..34).map(|number| ("staying", format!("{number}{}", "=".repeat(1 << 20))));
        for (session, text) in large.chain([("deleted", "secret".into())]) {
            let original = Original { hash: Hash::of(&text), label: "", text: &text };
            store.save(Owner { project: "", session, now: used }, &[original]).unwrap();
        }
        store.delete_session("deleted").unwrap();
        for start_of_lull in [None, Some(used - LULL)] {
            assert_eq!(tidy(folder.path(), limits, start_of_lull).unwrap(), Leftovers::Scraps);
        }

        let (sender, calls) = mpsc::channel();
        let path = folder.path().to_owned();
        let thread = thread::spawn(move || serve(&calls, &path, limits, Duration::from_millis(1)));
        let is_clean = |_| {
            sender.send(None).unwrap();
            thread::sleep(Duration::from_millis(500));
            store.has_scraps().is_ok_and(|has_scraps| !has_scraps)
        };
        assert!((0..240).any(is_clean), "the store was never rebuilt");
        drop(sender);
        thread.join().unwrap();
    }
}
