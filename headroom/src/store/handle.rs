//! Opens the store when it is first needed, replaces a damaged one, and words each kind of failure once.

use std::{
    collections::HashSet,
    fs, io,
    mem::{Discriminant, discriminant},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use super::{Limits, Store, StoreError, Tombstone, User, maintenance::MaintenanceThread};
use crate::{Config, ProjectIdentity, files};

/// After a failure, requests leave the store alone for this long or until the next prompt, so that a locked
/// database does not delay every step.
const REST: Duration = Duration::from_secs(30);
/// About the size at which SQLite would itself move the log into the database.
const LARGEST_LOG: u64 = 4 << 20;
/// How long a process that is ending waits for its deletions. The next one goes on with them.
const LAST_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct StoreHandle {
    /// Absent for a rehearsal, which has no store.
    folder: Option<PathBuf>,
    limits: Limits,
    host: Option<String>,
    /// The project's identity and path, and whether the open store could not be told of them.
    project: Option<(ProjectIdentity, String)>,
    is_misplaced: bool,
    store: Option<Store>,
    maintenance: Option<MaintenanceThread>,
    /// Tells the file that was opened from one that another process has since put in its place.
    opened: Option<files::FileIdentity>,
    /// Rises when the file is replaced, after which sessions must write down again what they hold.
    pub generation: u32,
    failed_at: Option<SystemTime>,
    reported: HashSet<Discriminant<StoreError>>,
    pub warnings: Vec<String>,
    pub last_error: Option<String>,
}

impl StoreHandle {
    pub fn new(folder: Option<PathBuf>, config: &Config) -> Self {
        Self {
            folder,
            limits: config.limits,
            host: config.host.clone(),
            is_misplaced: false,
            project: config.identity.clone().map(|identity| (identity, config.project.clone())),
            store: None,
            maintenance: None,
            opened: None,
            generation: 0,
            failed_at: None,
            reported: HashSet::new(),
            warnings: Vec::new(),
            last_error: None,
        }
    }

    /// Whether there is a store to read, which saves making one for nothing.
    pub fn exists(&self) -> bool {
        self.path().exists()
    }

    /// Notes a deletion, which hides the session at once, and has it carried out in the background.
    pub fn schedule_deletion(&mut self, tombstone: &Tombstone) -> io::Result<()> {
        self.folder.as_deref().map_or(Ok(()), |folder| tombstone.place_in(folder))?;
        self.request_maintenance();
        Ok(())
    }

    /// Has deletions finished, and what was written made safe from a power cut.
    pub fn request_maintenance(&mut self) {
        if let Some(maintenance) = self.maintenance() {
            maintenance.call();
        }
    }

    pub fn await_maintenance(&mut self, patience: Duration) -> Result<(), String> {
        self.maintenance().map_or(Ok(()), |maintenance| maintenance.call_and_wait(patience))
    }

    fn maintenance(&mut self) -> Option<&MaintenanceThread> {
        let folder = self.folder.as_ref()?;
        Some(self.maintenance.get_or_insert_with(|| MaintenanceThread::start(folder.clone(), self.limits)))
    }

    /// Lets go of a file that has been deleted or replaced, where whatever is written would be lost.
    pub fn check_file(&mut self) {
        if self.store.is_some() && files::identity_of(&self.path()) != self.opened {
            self.store = None;
            self.generation += 1;
        }
    }

    pub fn is_absent(&self) -> bool {
        self.folder.is_none()
    }

    pub fn is_resting(&self, now: SystemTime) -> bool {
        self.failed_at.is_some_and(|at| now.duration_since(at).is_ok_and(|since| since < REST))
    }

    pub fn wake(&mut self) {
        self.failed_at = None;
        if self.is_misplaced {
            self.locate();
        }
    }

    /// A store that cannot be written can still be read, so a failure only waits for the next prompt.
    fn locate(&mut self) {
        if let Some((store, (identity, path))) = self.store.as_mut().zip(self.project.as_ref()) {
            self.is_misplaced = store.locate(identity, path).is_err();
        }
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
        if fs::metadata(files::with_suffix(&self.path(), "-wal")).is_ok_and(|log| log.len() > LARGEST_LOG) {
            self.request_maintenance();
        }
        result
    }

    fn path(&self) -> PathBuf {
        self.folder.as_deref().map(Store::path_in).unwrap_or_default()
    }

    fn open(&mut self) -> Result<&mut Store, StoreError> {
        self.check_file();
        if let (None, Some(folder)) = (&self.store, &self.folder) {
            let opened = Store::open_for(User::Request, folder, self.limits);
            self.opened = files::identity_of(&self.path());
            let store = Store { host: self.host.clone(), ..opened? };
            if store.has_deletions()? || store.has_scraps()? {
                self.request_maintenance();
            }
            self.store = Some(store);
            self.locate();
        }
        Ok(self.store.as_mut().ok_or_else(|| io::Error::other("a rehearsal has none"))?)
    }

    fn replace(&mut self, damage: &StoreError) -> Result<&mut Store, StoreError> {
        self.store = None;
        self.generation += 1;
        let path = self.path();
        if path.exists() && files::identity_of(&path) == self.opened {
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

impl Drop for StoreHandle {
    fn drop(&mut self) {
        if self.store.take().is_some() || self.maintenance.is_some() {
            let _ = self.await_maintenance(LAST_WAIT);
        }
    }
}
