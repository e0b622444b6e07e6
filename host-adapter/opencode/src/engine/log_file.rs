use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use host_adapter::{LogEntry, printable};

use crate::files;

/// Past this the file is set aside, in place of the one before.
const MAX_BYTES: u64 = 1 << 20;

/// Adds one line. The file is opened each time, because other engines share it and may set it aside.
pub(super) fn append(path: &Path, entry: &LogEntry) -> io::Result<()> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        std::fs::rename(path, path.with_extension("log.old"))?;
    }
    let time = humantime::format_rfc3339_millis(SystemTime::now());
    let line = format!("{time} {:?} service={} {}\n", entry.level, entry.service, printable(&entry.message));
    files::append_privately(path)?.write_all(line.as_bytes())
}

#[cfg(test)]
mod tests {
    use host_adapter::Level;

    use super::*;

    #[test]
    fn the_log_stays_capped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("logs/test.log");
        let entry = LogEntry { service: "test".into(), level: Level::Info, message: "x".repeat(100_000) };
        (0..40).for_each(|_| append(&path, &entry).unwrap());
        let files = std::fs::read_dir(path.parent().unwrap()).unwrap();
        let total: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!((MAX_BYTES..MAX_BYTES * 5 / 2).contains(&total), "{total}");
    }
}
