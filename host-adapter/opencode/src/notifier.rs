//! Runs the user's `notifyCommand` for each alert.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use host_adapter::{Alert, Environment, Waker, printable};
use serde_json::json;
use wait_timeout::ChildExt;

/// Enough for a call to a push service. The program is then killed.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Fits a notification, and with the rest of the line a pipe's buffer.
const MAX_TEXT_CHARS: usize = 500;
/// More alerts than this at once are a flood, and the rest are dropped.
const MAX_RUNNING: usize = 16;

pub(crate) struct Notifier {
    program: PathBuf,
    arguments: Vec<String>,
    project: PathBuf,
    waker: Waker,
    running: usize,
    report_end: Sender<io::Result<()>>,
    ended: Receiver<io::Result<()>>,
}

impl Notifier {
    /// `None` if there is no command.
    pub fn new(command: &[String], env: &Environment, waker: Waker) -> Option<Self> {
        let (program, arguments) = command.split_first()?;
        let program = program_path(program, env);
        let (report_end, ended) = channel();
        let (arguments, project) = (arguments.into(), env.project.clone());
        Some(Self { program, arguments, project, waker, running: 0, report_end, ended })
    }

    pub fn send(&mut self, Alert { event, session, text }: &Alert) {
        if self.running >= MAX_RUNNING {
            return;
        }
        let text = printable(&format!("{text:.MAX_TEXT_CHARS$}"));
        let project = self.project.to_string_lossy();
        let line =
            format!("{}\n", json!({ "event": event, "project": project, "session": session, "text": text }));
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.project);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let (report_end, waker) = (self.report_end.clone(), self.waker.clone());
        self.running += 1;
        thread::spawn(move || {
            report_end.send(command.spawn().and_then(|child| feed_and_wait(child, &line, TIME_LIMIT))).ok();
            waker.wake();
        });
    }

    /// What went wrong with the runs that have ended since the last call.
    pub fn take_failures(&mut self) -> Vec<String> {
        let ended: Vec<_> = self.ended.try_iter().collect();
        self.running -= ended.len();
        let errors = ended.into_iter().filter_map(Result::err);
        errors.map(|error| format!("notifyCommand failed: {}: {error}", self.program.display())).collect()
    }

    /// `opencode run` ends right after a failure, and the time limit has to hold all the same.
    pub fn wait_for_all(self) {
        self.ended.iter().take(self.running).for_each(drop);
    }
}

/// A bare name is left for `PATH`.
pub(crate) fn program_path(program: &str, env: &Environment) -> PathBuf {
    match program.strip_prefix("~/") {
        Some(rest) => env.home.join(rest),
        None if program.contains(std::path::is_separator) => env.project.join(program),
        None => program.into(),
    }
}

fn feed_and_wait(mut child: Child, line: &str, limit: Duration) -> io::Result<()> {
    // A program need not read its input.
    if let Some(mut input) = child.stdin.take() {
        input.write_all(line.as_bytes()).ok();
    }
    match child.wait_timeout(limit)? {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(io::Error::other(status.to_string())),
        None => {
            child.kill()?;
            child.wait()?;
            Err(io::Error::other(format!("it was stopped after {} s", limit.as_secs())))
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_killed() {
        let child = Command::new("sleep").arg("600").stdin(Stdio::piped()).spawn().unwrap();
        let error = feed_and_wait(child, "{}\n", Duration::from_millis(20)).unwrap_err();
        assert_eq!(error.to_string(), "it was stopped after 0 s");
    }

    #[test]
    fn a_program_that_is_missing_or_fails_is_named() {
        let root = tempfile::tempdir().unwrap();
        let env = Environment { project: root.path().into(), ..Environment::inside(&root) };
        for (program, cause) in [("no such program", "No such file"), ("false", "exit status: 1")] {
            let (ended, wait) = channel();
            let waker = Waker::new(move || ended.send(()).unwrap());
            let mut notifier = Notifier::new(&[program.into()], &env, waker).unwrap();
            notifier.send(&Alert { event: "question", session: "s".into(), text: "é".repeat(100_000) });
            wait.recv().unwrap();
            assert!(
                notifier.take_failures()[0].starts_with(&format!("notifyCommand failed: {program}: {cause}"))
            );
        }
    }
}
