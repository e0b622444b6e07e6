//! Recent failures, read from the file that `js/log.js` writes.

use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Serialize;

const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_SHOWN: usize = 20;
/// A report of settings can run to a hundred of them, which the list of problems already has.
const MAX_SHOWN_CHARS: usize = 400;

/// A warning or an error, with its repeats.
#[derive(Debug, Serialize)]
pub(super) struct Failure {
    /// When it last happened.
    time: String,
    count: usize,
    message: String,
}

/// The latest failures of all projects, oldest first.
pub(super) fn recent(log: &Path, now: SystemTime) -> Vec<Failure> {
    let files = [log.with_extension("log.old"), log.to_owned()];
    let bytes = files.map(|file| std::fs::read(file).unwrap_or_default()).concat();
    let text = String::from_utf8_lossy(&bytes);
    let mut failures: Vec<Failure> = Vec::new();
    for (time, message) in text.lines().rev().filter_map(|line| parse(line, now)) {
        if let Some(repeated) = failures.iter_mut().find(|failure| failure.message == message) {
            repeated.count += 1;
        } else if failures.len() < MAX_SHOWN {
            failures.push(Failure { time: time.into(), count: 1, message: message.into() });
        }
    }
    failures.reverse();
    failures
}

/// The time and message of a line, if it tells of a recent failure.
fn parse(line: &str, now: SystemTime) -> Option<(&str, &str)> {
    let [time, level, _service, message] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
    let age = now.duration_since(humantime::parse_rfc3339(time).ok()?).unwrap_or_default();
    (matches!(level, "Warning" | "Error") && age <= MAX_AGE).then_some((time, message))
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { time, count, message } = self;
        let cut = if message.chars().count() > MAX_SHOWN_CHARS { "…" } else { "" };
        let repeats = if *count > 1 { format!(" ({count} times)") } else { String::new() };
        write!(formatter, "{time} {message:.MAX_SHOWN_CHARS$}{cut}{repeats}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_recent_failures_are_shown_and_each_once() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("test.log");
        let older = "2027-01-01T00:00:00.000Z Error service=a long ago\n\
            2027-01-09T00:00:00.000Z Error service=a again and again\n";
        let newer = b"2027-01-09T01:00:00.000Z Warning service=b once\n\xff torn\n\
            2027-01-09T02:00:00.000Z Info service=a no failure\n\
            2027-01-09T03:00:00.000Z Error service=a again and again\n";
        std::fs::write(log.with_extension("log.old"), older).unwrap();
        std::fs::write(&log, newer).unwrap();
        let now = humantime::parse_rfc3339("2027-01-10T00:00:00Z").unwrap();
        assert_eq!(
            recent(&log, now).iter().map(ToString::to_string).collect::<Vec<_>>(),
            ["2027-01-09T01:00:00.000Z once", "2027-01-09T03:00:00.000Z again and again (2 times)"]
        );
    }
}
