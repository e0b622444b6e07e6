//! Outputs with a structure of their own.

use crate::{Hints, document::Document, log, view::View};

pub(crate) fn shorten<'a>(document: &'a Document<'a>, _hints: Hints<'_>) -> View<'a> {
    log::shorten(document)
}

pub(crate) fn is_run(document: &Document<'_>, hints: Hints<'_>) -> bool {
    document.path.is_none() && matches!(hints.tool, "bash" | "shell")
}
