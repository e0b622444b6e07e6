//! Finding and signalling the processes that a test started, through `ps` and `kill`.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

struct Entry {
    pid: u32,
    parent: u32,
    name: String,
}

/// Every process that has not yet ended.
fn table() -> Vec<Entry> {
    let listing = succeed(Command::new("ps").args(["-A", "-o", "pid=,ppid=,stat=,comm="]));
    let entry = |line: &str| {
        let mut fields = line.split_whitespace();
        let (pid, parent) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let ended = fields.next()?.starts_with('Z');
        let name = Path::new(fields.next_back()?).file_name()?.to_string_lossy().into_owned();
        (!ended).then_some(Entry { pid, parent, name })
    };
    listing.lines().filter_map(entry).collect()
}

fn descendants(root: u32) -> Vec<Entry> {
    let (mut rest, mut found, mut parents) = (table(), Vec::new(), vec![root]);
    while let Some(parent) = parents.pop() {
        for child in rest.extract_if(.., |entry| entry.parent == parent) {
            parents.push(child.pid);
            found.push(child);
        }
    }
    found
}

pub(crate) fn engines_under(root: u32) -> Vec<u32> {
    descendants(root).into_iter().filter(|entry| entry.name == "frugal").map(|entry| entry.pid).collect()
}

pub(crate) fn kill_tree(root: u32) {
    let below = descendants(root);
    signal(root, "KILL");
    below.iter().for_each(|entry| signal(entry.pid, "KILL"));
}

/// Whether the process is running.
pub fn is_alive(pid: u32) -> bool {
    table().iter().any(|entry| entry.pid == pid)
}

/// Sends a signal such as `KILL`, `TERM`, `STOP` or `CONT`. A process that has already ended is no error.
pub fn signal(pid: u32, name: &str) {
    Command::new("kill").args(["-s", name, &pid.to_string()]).output().expect("run kill");
}

/// Waits until the process has ended.
#[track_caller]
pub fn wait_for_exit(pid: u32) {
    crate::wait_until(&format!("process {pid} to end"), || !is_alive(pid));
}

/// A loopback port on which nothing listens just now.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|probe| probe.local_addr()).expect("find a free port").port()
}

/// Runs a command that has to succeed, and returns its output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("could not run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The process's resident memory, in MiB.
pub fn resident_mib(pid: u32) -> f64 {
    let kib = succeed(Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]));
    kib.trim().parse::<f64>().expect("read the resident size") / 1024.0
}
