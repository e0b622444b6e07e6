//! Opens the store when it is first needed, replaces a damaged one, and words each kind of failure once.

use std::{
    collections::HashSet,
    fs, io,
    mem::{Discriminant, discriminant},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use super::{Limits, Store, StoreError};
use crate::files;

/// After a failure, requests leave the store alone for this long or until the next prompt, so that a locked
/// database does not delay every step.
const REST: Duration = Duration::from_secs(30);

pub(crate) struct Keeper {
    /// Absent for a rehearsal, which has no store.
    folder: Option<PathBuf>,
    limits: Limits,
    store: Option<Store>,
    /// Tells the file that was opened from one that another process has since put in its place.
    created: Option<SystemTime>,
    /// Rises when the file is replaced, after which sessions must write down again what they hold.
    pub generation: u32,
    failed_at: Option<SystemTime>,
    reported: HashSet<Discriminant<StoreError>>,
    pub warnings: Vec<String>,
    pub last_error: Option<String>,
}

impl Keeper {
    pub fn new(folder: Option<PathBuf>, limits: Limits) -> Self {
        let (reported, warnings) = Default::default();
        let (store, created, failed_at, last_error) = Default::default();
        Self { folder, limits, store, created, generation: 0, failed_at, reported, warnings, last_error }
    }

    pub fn is_absent(&self) -> bool {
        self.folder.is_none()
    }

    pub fn is_resting(&self, now: SystemTime) -> bool {
        self.failed_at.is_some_and(|at| now.duration_since(at).is_ok_and(|since| since < REST))
    }

    pub fn wake(&mut self) {
        self.failed_at = None;
    }

    /// For work that a request can go on without.
    pub fn attempt<T>(
        &mut self,
        now: SystemTime,
        work: impl FnMut(&mut Store) -> Result<T, StoreError>,
    ) -> Option<T> {
        if self.is_absent() || self.is_resting(now) {
            return None;
        }
        let error = match self.run(work) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        self.failed_at = Some(now);
        let problem = format!("The store {} cannot be used: {error}.", self.path().display());
        self.warn(&error, format!("{problem} New results are sent whole until it can."));
        self.last_error = Some(problem);
        None
    }

    pub fn run<T>(
        &mut self,
        mut work: impl FnMut(&mut Store) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let result = match self.open().and_then(&mut work) {
            Err(error @ StoreError::Damaged(_)) => self.replace(&error).and_then(work),
            result => result,
        };
        if result.is_ok() {
            self.last_error = None;
        }
        result
    }

    fn path(&self) -> PathBuf {
        self.folder.as_deref().map(Store::path_in).unwrap_or_default()
    }

    fn creation_time(&self) -> Option<SystemTime> {
        fs::metadata(self.path()).and_then(|file| file.created()).ok()
    }

    fn open(&mut self) -> Result<&mut Store, StoreError> {
        let store = match self.store.take() {
            Some(store) => store,
            None => {
                let opened = Store::open(
                    self.folder.as_deref().ok_or_else(|| io::Error::other("a rehearsal has none"))?,
                    self.limits,
                );
                self.created = self.creation_time();
                opened?
            }
        };
        Ok(self.store.insert(store))
    }

    fn replace(&mut self, damage: &StoreError) -> Result<&mut Store, StoreError> {
        self.store = None;
        self.generation += 1;
        let path = self.path();
        if path.exists() && self.creation_time() == self.created {
            let aside = files::move_aside(&path)?;
            for suffix in ["-wal", "-shm"] {
                let _ = fs::rename(files::with_suffix(&path, suffix), files::with_suffix(&aside, suffix));
            }
            let moved = format!("The store was moved to {} because {damage}.", aside.display());
            self.warn(damage, format!("{moved} Sessions restore their originals from their history."));
        }
        self.open()
    }

    fn warn(&mut self, error: &StoreError, text: String) {
        if self.reported.insert(discriminant(error)) {
            self.warnings.push(text);
        }
    }
}
