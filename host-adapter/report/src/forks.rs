//! Finds the steps that a fork has copied, so that each is counted once.
//!
//! A fork has new ids and need not name its source, which may also be gone. But it begins at the same instant as its
//! source, and a copied step keeps its time and its tokens. The oldest session that has a step is the one that paid.

use std::collections::{HashMap, HashSet};

use host_adapter::{Millis, Usage};

use crate::{Archive, Depth, Listing};

/// For each fork among `wanted`, the time of the last step that it has copied. `sessions` are all, oldest first.
pub(crate) fn copied_until(
    archive: &dyn Archive,
    sessions: &[usize],
    wanted: impl Iterator<Item = usize>,
) -> HashMap<usize, Millis> {
    let listings = archive.listings();
    let forks = wanted.map(|session| &listings[session]).filter(|listing| is_fork(listing));
    let mut families: HashMap<_, _> = forks.map(|fork| (fork.first_message, Vec::new())).collect();
    for &session in sessions {
        if let Some(family) = families.get_mut(&listings[session].first_message) {
            family.push(session);
        }
    }

    let mut copied = HashMap::new();
    for mut family in families.into_values().filter(|family| family.len() > 1) {
        family.sort_by_key(|session| is_fork(&listings[*session]));
        let mut seen = HashSet::new();
        for session in family {
            // A damaged session is named when its turn comes.
            for step in archive.read(session, Depth::Usage).map(|it| it.steps).unwrap_or_default() {
                let Usage { input, cache_read, cache_write, output, .. } = step.usage;
                let is_new = seen.insert((step.at, input, cache_read, cache_write, output));
                if !is_new && is_fork(&listings[session]) {
                    copied.insert(session, step.at);
                }
            }
        }
    }
    copied
}

fn is_fork(listing: &Listing) -> bool {
    listing.is_fork || listing.first_message < listing.created
}
