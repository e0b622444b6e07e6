//! What the commands print.

use std::io::{self, Write};

use host_adapter::printable;

/// Paths, specs and options come from files that anyone may have written.
pub(crate) fn print(lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}
