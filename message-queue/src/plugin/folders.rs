//! Where the plugin keeps its files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use host_adapter::Environment;
use host_adapter_files::remove_files_unused_for;

use super::receipt::ReceiptFile;
use crate::Store;

/// A receipt is read the next morning. This also bounds the sessions that the host is asked about at each start.
const RECEIPTS_KEPT_FOR: Duration = Duration::from_hours(30 * 24);

#[derive(Clone)]
pub(super) struct Folders(PathBuf);

impl Folders {
    pub fn of(env: &Environment) -> Self {
        Self(env.data_dir().join(super::NAME))
    }

    /// Hosts with an inbox and hosts without one cannot send each other's messages.
    pub fn messages(&self, has_inbox: bool) -> PathBuf {
        self.0.join(if has_inbox { "listed" } else { "held" })
    }

    pub fn receipts(&self) -> PathBuf {
        self.0.join("receipts")
    }

    /// Deletes old receipts, and returns the database's sessions that still have files. It waits for the disk.
    pub fn tidy(&self, has_inbox: bool, database: &str) -> BTreeSet<String> {
        remove_files_unused_for(&self.receipts(), RECEIPTS_KEPT_FOR);
        let mut sessions = Store::new(self.messages(has_inbox)).for_database(database).sessions();
        let owners =
            ReceiptFile::all_in(&self.receipts()).into_iter().filter_map(|file| file.read().ok()?.owner);
        sessions.extend(owners.filter(|owner| owner.database == database).map(|owner| owner.session));
        sessions
    }
}
