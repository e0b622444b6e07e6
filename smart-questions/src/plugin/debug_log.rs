//! The optional diagnostic log. It holds ids and decisions, never a question's text.

use std::fmt::Arguments;
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::Path;

use host_adapter::{Context, Level};

/// Writing stops here. The file is the user's, so it is never cut or rotated.
const MAX_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub(super) struct DebugLog(Option<File>);

impl DebugLog {
    pub fn open(cx: &mut Context, path: &Path) -> Self {
        let report = |error: &io::Error| {
            cx.notify_once("debugLog", Level::Warning, &format!("Cannot write {}: {error}", path.display()));
        };
        Self(open_private(path).inspect_err(report).ok())
    }

    pub fn write(&mut self, cx: &mut Context, line: Arguments) {
        let Some(file) = &mut self.0 else { return };
        let written = file.metadata().and_then(|metadata| match metadata.len() {
            MAX_BYTES.. => Err(io::Error::other(format!("it has reached {} MiB", MAX_BYTES >> 20))),
            _ => file.write_all(format!("{} {line}\n", cx.now()).as_bytes()),
        });
        if let Err(error) = written {
            cx.notify_once("debugLog", Level::Warning, &format!("The debug log has stopped: {error}"));
            self.0 = None;
        }
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    // Opening a pipe would block, and a terminal belongs to the host.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    let (mut folders, mut file) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        file.mode(0o600);
    }
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    file.create(true).append(true).open(path)
}
