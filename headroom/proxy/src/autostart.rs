use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::owned_process::OwnedProcess;

/// A proxy that ended is started again at most this often.
const RESTART_INTERVAL: Duration = Duration::from_secs(60);

const NO_TELEMETRY: [(&str, &str); 7] = [
    ("HEADROOM_TELEMETRY", "off"),
    ("HEADROOM_BEACON", "off"),
    ("HEADROOM_UPDATE_CHECK", "off"),
    ("HEADROOM_SKIP_UPSTREAM_CHECK", "1"),
    ("DO_NOT_TRACK", "1"),
    ("ORT_DISABLE_TELEMETRY", "1"),
    ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
];

/// How to start a proxy: `headroom` if it is installed, else through `uv`.
#[derive(Debug)]
pub struct Autostart {
    search_path: OsString,
    variables: Vec<(OsString, OsString)>,
    started: Mutex<Option<(OwnedProcess, Instant)>>,
}

impl Autostart {
    /// Looks for the programs in `search_path`, a list of folders in the form of `PATH`.
    pub fn new(search_path: impl Into<OsString>) -> Self {
        Self { search_path: search_path.into(), variables: Vec::new(), started: Mutex::default() }
    }

    /// Sets a variable for the proxy, on top of this process's environment.
    #[must_use]
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// The program that would be run, and its arguments before `proxy`.
    pub fn launcher(&self) -> Option<(PathBuf, &'static [&'static str])> {
        let through_uv: &[&str] = &["tool", "run", "--from", "headroom-ai[proxy]", "headroom"];
        [("headroom", &[][..]), ("uv", through_uv)].into_iter().find_map(|(name, arguments)| {
            // A relative entry would run a program from the project that is open.
            let folders = env::split_paths(&self.search_path).filter(|folder| folder.is_absolute());
            let mut programs = folders.map(|folder| folder.join(format!("{name}{EXE_SUFFIX}")));
            Some((programs.find(|program| program.is_file())?, arguments))
        })
    }

    /// Succeeds if our proxy is on its way.
    pub(crate) fn start(&self, port: u16) -> Result<(), String> {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        let (program, arguments) = self
            .launcher()
            .ok_or("neither `headroom` nor `uv` is on PATH; run `pip install \"headroom-ai[proxy]\"`")?;
        if let Some((process, since)) = started.as_mut() {
            let Some(status) = process.exit_status() else { return Ok(()) };
            if since.elapsed() < RESTART_INTERVAL {
                return Err(format!("{} ended with {status}; run it by hand to see why", program.display()));
            }
        }

        let mut command = OwnedProcess::command(&program);
        command.args(arguments).args(["proxy", "--port", &port.to_string()]);
        command.args(["--host", "127.0.0.1", "--no-subscription-tracking"]);
        command.envs(self.variables.iter().cloned()).envs(NO_TELEMETRY);
        // The proxy serves all projects, and must not pick up one project's `.env`.
        command.current_dir(program.parent().unwrap_or(&program));
        let process =
            OwnedProcess::spawn(command).map_err(|error| format!("{}: {error}", program.display()))?;
        *started = Some((process, Instant::now()));
        Ok(())
    }
}
