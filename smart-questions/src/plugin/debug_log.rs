//! The optional diagnostic log. It holds ids and decisions, never a question's text.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use host_adapter::{Context, Level, Worker};
use host_adapter_files::{create_private_folder, private_file_options};

/// Writing stops here. The file is the user's, so it is never cut or rotated.
const MAX_BYTES: u64 = 8 << 20;
/// Lines that may wait in memory for a slow disk.
const MAX_WAITING_LINES: usize = 10_000;

#[derive(Default)]
pub(super) struct DebugLog {
    file: Option<Arc<File>>,
    writer: Worker<io::Result<()>>,
}

impl DebugLog {
    pub fn open(cx: &mut Context, path: &Path) -> Self {
        let report = |error: &io::Error| {
            cx.notify_once("debugLog", Level::Warning, &format!("Cannot write {}: {error}", path.display()));
        };
        Self { file: open_private(path).inspect_err(report).ok().map(Arc::new), writer: Worker::default() }
    }

    pub fn write(&mut self, cx: &mut Context, line: Arguments) {
        if self.writer.backlog() >= MAX_WAITING_LINES {
            self.stop(cx, &io::Error::other("the disk does not keep up"));
        }
        let Some(file) = self.file.clone() else { return };
        let line = format!("{} {line}\n", cx.now());
        self.writer.run(cx, move || match file.metadata()?.len() {
            MAX_BYTES.. => Err(io::Error::other(format!("it has reached {} MiB", MAX_BYTES >> 20))),
            _ => (&*file).write_all(line.as_bytes()),
        });
    }

    /// Stops the log if a line could not be written.
    pub fn check(&mut self, cx: &mut Context) {
        while let Some(written) = self.writer.finished() {
            written.unwrap_or_else(|error| self.stop(cx, &error));
        }
    }

    fn stop(&mut self, cx: &mut Context, cause: &io::Error) {
        if self.file.take().is_some() {
            cx.notify_once("debugLog", Level::Warning, &format!("The debug log has stopped: {cause}"));
        }
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    // Opening a pipe would block, and a terminal belongs to the host.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    create_private_folder(path.parent().unwrap_or(path))?;
    private_file_options().create(true).append(true).open(path)
}
