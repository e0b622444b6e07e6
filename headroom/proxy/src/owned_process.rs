//! A process that cannot outlive this one, even if this one is killed.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

/// The process and all its children end when this is dropped.
#[derive(Debug)]
pub struct OwnedProcess {
    child: Option<Child>,
    #[cfg(windows)]
    _job: win32job::Job,
}

/// Runs the program beside a watcher, in a process group of their own. The watcher reads a pipe that only
/// we hold open, and ends the group when the system closes it.
#[cfg(unix)]
const WATCHED: &str = r#"exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep 2; kill -s KILL 0) &
exec "$@" 3<&-"#;

#[cfg(unix)]
impl OwnedProcess {
    pub fn command(program: &Path) -> Command {
        use std::os::unix::process::CommandExt;

        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHED, "sh"]).arg(program).process_group(0);
        command
    }

    pub fn spawn(command: Command) -> io::Result<Self> {
        Ok(Self { child: Some(spawn_silently(command)?) })
    }
}

#[cfg(windows)]
impl OwnedProcess {
    pub fn command(program: &Path) -> Command {
        use std::os::windows::process::CommandExt;

        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        let mut command = Command::new(program);
        command.creation_flags(CREATE_NO_WINDOW);
        command
    }

    pub fn spawn(command: Command) -> io::Result<Self> {
        use std::os::windows::io::AsRawHandle;

        let job = win32job::Job::create_with_limit_info(
            win32job::ExtendedLimitInfo::new().limit_kill_on_job_close(),
        )?;
        let mut child = spawn_silently(command)?;
        job.assign_process(child.as_raw_handle() as isize).inspect_err(|_| drop(child.kill()))?;
        Ok(Self { child: Some(child), _job: job })
    }
}

impl OwnedProcess {
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.as_mut()?.try_wait().ok()?
    }
}

impl Drop for OwnedProcess {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            drop(child.stdin.take());
            std::thread::spawn(move || child.wait());
        }
    }
}

fn spawn_silently(mut command: Command) -> io::Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}
