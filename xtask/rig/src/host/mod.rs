mod api;
mod builder;
mod events;
mod home;
mod project;
mod prompt;
mod session;
mod stored;

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

pub use api::{Api, Response};
pub use builder::{Builder, Model};
pub use events::{Event, Events, Notice};
pub(crate) use home::Home;
pub use project::Project;
pub use prompt::Prompt;
pub use session::Session;
pub use stored::{Question, Totals};

use crate::{Provider, Version, lock, process, wait, wait_for};
use home::read_text;

/// A real OpenCode server in a throwaway home, talking to a scripted [`Provider`].
///
/// It dereferences to its first [`Project`], which makes sessions. Dropping it kills the server and its
/// children, removes the home, and fails the test if a request broke a rule.
pub struct Host {
    project: Project,
    server: Mutex<Option<Child>>,
    pub(crate) home: Arc<Home>,
}

/// The outcome of [`Host::run`].
#[derive(Debug)]
pub struct Run {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Processes.
impl Host {
    /// Begins to describe a host.
    pub fn builder(version: Version) -> Builder {
        Builder::new(version)
    }

    fn new(setup: Builder) -> Self {
        Self::in_home(Arc::new(Home::new(setup)))
    }

    fn in_home(home: Arc<Home>) -> Self {
        let project = Project {
            version: home.setup.version,
            api: Api { port: Arc::default(), directory: home.project() },
            events: Events::default(),
            provider: home.provider.clone(),
            models: home.setup.models.as_slice().into(),
        };
        Self { project, server: Mutex::default(), home }
    }

    /// Starts the server. Plugins load later, with a project's first request.
    pub fn start(&self) {
        assert!(lock(&self.server).is_none(), "the host is already running");
        // Another process may take the port before the server binds it.
        assert!((0..3).any(|_| self.try_to_listen()), "the host did not start");
        self.project.events.record(self.api(), self.version());
    }

    fn try_to_listen(&self) -> bool {
        let port = process::free_port();
        let log = self.write(&format!("~/{}/{port}.log", home::OUTPUT), "");
        let output = || File::options().append(true).open(&log).expect("open the server's output");
        let mut serve = self.command(self.version().binary());
        serve.args(["serve", "--hostname", "127.0.0.1", "--port", &port.to_string()]);
        let mut server = lock(&self.server);
        let child = server.insert(serve.stdout(output()).stderr(output()).spawn().expect("start the host"));
        self.api().port.store(port, Ordering::SeqCst);

        let health = self.version().pick("/global/health", "/api/info");
        let is_healthy =
            || self.api().call("GET", health, Default::default()).is_ok_and(|answer| answer.status == 200);
        wait_for("the host to listen", || match child.try_wait() {
            Ok(None) => (read_text(&log).contains("listening") && is_healthy()).then_some(true),
            _ => Some(false),
        })
    }

    /// Kills the server alone, as a crash would. Its children are left to notice.
    pub fn kill(&self) {
        self.end("KILL");
    }

    /// Asks the server to end, with SIGTERM, and waits until it has.
    pub fn stop(&self) {
        self.end("TERM");
    }

    fn end(&self, signal: &str) {
        let mut server = lock(&self.server);
        if let Some(child) = server.as_mut() {
            process::signal(child.id(), signal);
            wait_for("the host to end", || child.try_wait().ok()?);
        }
        *server = None;
    }

    /// Kills the server and starts another in the same home. Sessions stay usable.
    pub fn restart(&self) {
        self.kill();
        self.start();
    }

    /// Starts a second server with the same home, project and provider.
    #[must_use]
    pub fn second_process(&self) -> Self {
        let host = Self::in_home(self.home.clone());
        host.start();
        host
    }

    /// Makes another project directory, `~/NAME`, with the same settings and on the same server.
    pub fn add_project(&self, name: &str) -> Project {
        let api = Api { directory: self.home.add_project(name), ..self.api().clone() };
        Project { api, ..self.project.clone() }
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        lock(&self.server).as_ref().expect("the host is not running").id()
    }

    /// The ids of the processes named `frugal` below the server.
    pub fn engines(&self) -> Vec<u32> {
        process::engines_under(self.pid())
    }

    /// Waits until an engine is running, and returns its process id.
    #[track_caller]
    pub fn engine(&self) -> u32 {
        wait_for("an engine", || self.engines().pop())
    }

    /// Kills the engine and waits until it is gone.
    #[track_caller]
    pub fn kill_engine(&self) {
        let engine = self.engine();
        process::signal(engine, "KILL");
        process::wait_for_exit(engine);
    }

    /// A command that runs in the project with the host's environment, such as the `frugal` CLI.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env_clear().envs(self.home.env()).stdin(Stdio::null());
        command
    }

    /// Runs `opencode run ARGUMENTS` to its end, with a server of its own.
    pub fn run(&self, arguments: &[&str]) -> Run {
        let capture = || tempfile::NamedTempFile::new_in(self.home.scratch()).expect("create a capture file");
        let (stdout, stderr) = (capture(), capture());
        let mut run = self.command(self.version().binary());
        run.arg("run").args(self.version().pick(None, Some("--standalone"))).args(arguments);
        run.stdout(stdout.reopen().expect("open stdout")).stderr(stderr.reopen().expect("open stderr"));
        let mut child = run.spawn().expect("start opencode run");
        let Some(status) = wait::poll(|| child.try_wait().ok()?) else {
            process::kill_tree(child.id());
            child.wait().ok();
            panic!("opencode run did not end:\n{}{}", read_text(stdout.path()), read_text(stderr.path()));
        };
        Run { status, stdout: read_text(stdout.path()), stderr: read_text(stderr.path()) }
    }
}

/// Files, logs and events.
impl Host {
    /// Which OpenCode this is.
    pub fn version(&self) -> Version {
        self.project.version
    }

    /// The scripted model.
    pub fn provider(&self) -> &Provider {
        &self.project.provider
    }

    /// The scripted provider's base URL.
    pub fn provider_url(&self) -> String {
        self.home.provider_url()
    }

    /// Has the provider refuse all connections while `meanwhile` runs.
    pub fn with_provider_down(&self, meanwhile: impl FnOnce()) {
        self.home.with_provider_down(meanwhile);
    }

    /// The throwaway home.
    pub fn home(&self) -> &Path {
        &self.home.path
    }

    /// Writes a file and returns its absolute path. `path` is relative to the project, or to the home
    /// if it starts with `~/`.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.home.write(path, content)
    }

    /// The server's events.
    pub fn events(&self) -> &Events {
        &self.project.events
    }

    /// What the user has been shown.
    pub fn notices(&self) -> Vec<Notice> {
        self.events().notices()
    }

    /// The first notice, past or future, whose title or text contains `text`.
    #[track_caller]
    pub fn wait_for_notice(&self, text: &str) -> Notice {
        self.events().wait_for_notice(text)
    }

    /// Runs a slash command, and waits for the next notice whose title starts with `title`.
    #[track_caller]
    pub fn reply_to_command(&self, session: &Session, name: &str, arguments: &str, title: &str) -> Notice {
        let events = self.events().after_now();
        session.command(name, arguments);
        crate::wait_for(title, || events.notices().into_iter().find(|notice| notice.title.starts_with(title)))
    }

    /// Fails if the user has been shown a warning or an error, such as one about a setting.
    #[track_caller]
    pub fn assert_no_warnings(&self) {
        let warnings: Vec<_> = self.notices().into_iter().filter(|notice| notice.level != "info").collect();
        assert!(warnings.is_empty(), "the user was warned: {warnings:#?}");
    }

    /// The log that Frugal writes to: the host's on V1, its own files on V2.
    pub fn log(&self) -> String {
        self.home.plugin_log()
    }

    /// The first line of the [`log`](Self::log), past or future, that contains `text`.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        wait_for(&format!("{text:?} in the log"), || {
            self.log().lines().find(|line| line.contains(text)).map(Into::into)
        })
    }

    /// The host's own log.
    pub fn host_log(&self) -> String {
        self.home.logs_in(home::HOST_LOGS)
    }

    /// What the servers in this home wrote to stdout and stderr.
    pub fn output(&self) -> String {
        self.home.logs_in(home::OUTPUT)
    }
}

impl std::ops::Deref for Host {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some(mut child) = lock(&self.server).take()
            && let Ok(None) = child.try_wait()
        {
            process::kill_tree(child.id());
            child.wait().ok();
        }
    }
}
