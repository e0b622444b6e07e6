//! The status report, which the slash command and the shell both print.

use std::time::SystemTime;

use host_adapter::{grouped, printable};

use crate::{Headroom, Saving, Status, Store, StoreError};

/// A session's figures, and then the project's and the store's. With no `session`, that is the latest.
pub(super) fn text(
    core: &mut Headroom,
    session: Option<&str>,
    now: SystemTime,
) -> Result<String, StoreError> {
    let (contents, sessions) = core.overview()?;
    let mut lines = Vec::new();
    if let Some(id) = session.or(sessions.first().map(|(id, _)| &**id)) {
        lines.push(format!("Session: {}\n{}\n", printable(id), core.status(id, now)));
    }
    let config = core.config();
    let (mib, cap) = (contents.bytes as f64 / f64::from(1 << 20), config.limits.bytes >> 20);
    lines.extend([
        format!("Project: {}", printable(&config.project)),
        format!("Sessions: {}; estimated net saving: {}", sessions.len(), total_saving(&sessions)),
        format!("Store: {}", printable(&Store::path_in(&config.store_dir).to_string_lossy())),
        format!("Originals: {}, in {mib:.1} of {} MiB", grouped(contents.originals), grouped(cap)),
    ]);
    Ok(lines.join("\n"))
}

pub(super) fn total_saving(sessions: &[(String, Status)]) -> Saving {
    let savings = || sessions.iter().map(|(_, status)| status.net_saving);
    let dollars = savings().filter_map(|saving| saving.dollars).reduce(|sum, dollars| sum + dollars);
    Saving { tokens: savings().map(|saving| saving.tokens).sum(), dollars }
}
