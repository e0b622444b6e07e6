//! Does the store's slow work on a thread of its own, so that no request waits for the disk.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use super::{Limits, Store, StoreError, Tombstone, User};

/// Most locks are brief, so a deletion is soon tried again, and then ever less often.
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

/// A call for a round of work, with where to say how it went.
type Call = Option<Sender<Result<(), String>>>;

pub(super) struct MaintenanceThread(Sender<Call>);

impl MaintenanceThread {
    pub fn start(folder: PathBuf, limits: Limits) -> Self {
        let (sender, calls) = mpsc::channel();
        thread::spawn(move || serve(&calls, &folder, limits));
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

fn serve(calls: &Receiver<Call>, folder: &Path, limits: Limits) {
    let mut retry: Option<Duration> = None;
    loop {
        let first = match calls.recv_timeout(retry.unwrap_or(Duration::MAX)) {
            Ok(call) => call,
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let waiting: Vec<_> = first.into_iter().chain(calls.try_iter().flatten()).collect();
        let outcome = tidy(folder, limits).map_err(|error| error.to_string());
        let must_retry = outcome.is_err() && !Tombstone::all_in(folder).is_empty();
        retry = must_retry.then(|| retry.map_or(FIRST_RETRY, |last| LONGEST_RETRY.min(last * 2)));
        waiting.iter().for_each(|caller| drop(caller.send(outcome.clone())));
    }
}

fn tidy(folder: &Path, limits: Limits) -> Result<(), StoreError> {
    // A folder that the user has deleted is not made again for this.
    if !Store::path_in(folder).exists() && Tombstone::all_in(folder).is_empty() {
        return Ok(());
    }
    // While it holds the write lock, it must not wait for the disk either.
    Store::open_for(User::Request, folder, limits)?.finish_deletions()
}
