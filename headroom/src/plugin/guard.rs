//! Keeps markers out of files. A model that has seen short forms may write one in place of the text itself.

use std::{path::Path, time::SystemTime};

use host_adapter::{Change, Environment, ToolCall};

use crate::{Hash, Headroom, files, own_tools, text::quoted_hashes};

/// Why `call` must not run, if it would put one of the session's markers into a file that does not hold it.
pub(super) fn objection(
    core: &mut Headroom,
    env: &Environment,
    call: &ToolCall,
    now: SystemTime,
) -> Option<String> {
    for change in env.dialect.changes(&call.name, &call.input.to_string()) {
        for hash in marked_hashes(&change.added) {
            if core.has_marker(call.session.id.as_str(), hash, now)
                && !is_there(&change, hash, &env.directory)
            {
                return Some(format!(
                    "Nothing was changed: the new text for {} has the marker with hash={hash}. A marker only stands \
                     for text that was left out of your view, and is not that text. Get the text with {} or by \
                     reading the file, and write it out in full.",
                    change.path,
                    own_tools::RETRIEVE,
                ));
            }
        }
    }
    None
}

/// A model may reword a marker, but a hash that is merely noted down is none.
fn marked_hashes(text: &str) -> impl Iterator<Item = Hash> {
    text.lines()
        .filter(|line| line.contains("[[") || line.contains("Retrieve original"))
        .flat_map(quoted_hashes)
}

fn is_there(change: &Change, hash: Hash, directory: &Path) -> bool {
    files::read_text(&directory.join(&change.path))
        .is_some_and(|text| marked_hashes(&text).any(|marked| marked == hash))
}
