mod svg;

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::host::Home;
use crate::{Host, Session, Version, lock, process, wait, wait_for};

/// A key that is not text.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Key {
    Enter,
    Escape,
    Tab,
    Backspace,
    Up,
    Down,
    Right,
    Left,
    End,
    Ctrl(char),
}

/// Describes a [`Tui`].
#[must_use]
pub struct TuiBuilder<'a> {
    host: &'a Host,
    size: PtySize,
    arguments: Vec<String>,
}

impl Host {
    /// Begins to describe a TUI.
    pub fn tui(&self) -> TuiBuilder<'_> {
        TuiBuilder { host: self, size: size(150, 45), arguments: Vec::new() }
    }
}

impl<'a> TuiBuilder<'a> {
    /// Sets the terminal's size. The default, 150 by 45, shows the sidebar; 100 columns hide it.
    pub fn size(self, columns: u16, rows: u16) -> Self {
        Self { size: size(columns, rows), ..self }
    }

    /// Opens this session instead of the home screen.
    pub fn session(self, session: &Session) -> Self {
        self.arguments(&["--session", session.id()])
    }

    /// Adds command-line arguments.
    pub fn arguments(mut self, arguments: &[&str]) -> Self {
        self.arguments.extend(arguments.iter().map(ToString::to_string));
        self
    }

    /// Starts a TUI that is attached to the running host, and waits until it takes input.
    pub fn attach(self) -> Tui {
        let (how, url) = (self.host.version().pick("attach", "--server"), self.host.api().url());
        self.spawn(&[how, &url])
    }

    /// Starts a TUI with a server of its own in the host's home, and waits until it takes input.
    pub fn standalone(self) -> Tui {
        match self.host.version() {
            Version::V1 => self.spawn(&[]),
            Version::V2 => self.spawn(&["--standalone"]),
        }
    }

    fn spawn(self, mode: &[&str]) -> Tui {
        let mut command = CommandBuilder::new(self.host.version().binary());
        command.args(mode);
        command.args(&self.arguments);
        command.cwd(self.host.path());
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env("COLORTERM", "truecolor");
        self.host.home.env().iter().for_each(|(name, value)| command.env(name, value));

        let pty = native_pty_system().openpty(self.size).expect("open a terminal");
        let child = pty.slave.spawn_command(command).expect("start the TUI");
        let parser = Arc::new(Mutex::new(vt100::Parser::new(self.size.rows, self.size.cols, 0)));
        let (mut output, screen) =
            (pty.master.try_clone_reader().expect("read the terminal"), parser.clone());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                lock(&screen).process(&buffer[..count]);
            }
        });
        let input = Mutex::new(pty.master.take_writer().expect("write to the terminal"));
        let tui =
            Tui { child: Mutex::new(child), parser, input, pty: pty.master, _home: self.host.home.clone() };
        // V2 drops an Enter until its plugins have loaded, and only then does the composer name the model.
        let names_model = |line: &str| {
            line.contains('┃') && self.host.home.model_ids().any(|id| line.contains(&format!(" · {id}")))
        };
        let has_composer = |screen: &str| screen.contains("ctrl+p") && screen.lines().any(names_model);
        // An open question takes the composer's place.
        tui.wait_until("the TUI to be ready", |screen| has_composer(screen) || screen.contains("dismiss"));
        tui
    }
}

/// A real OpenCode TUI in an emulated terminal. Dropping it kills the TUI and its children.
pub struct Tui {
    child: Mutex<Box<dyn Child + Send + Sync>>,
    parser: Arc<Mutex<vt100::Parser>>,
    input: Mutex<Box<dyn Write + Send>>,
    pty: Box<dyn MasterPty + Send>,
    _home: Arc<Home>,
}

impl Tui {
    /// Types text.
    pub fn type_text(&self, text: &str) {
        let mut input = lock(&self.input);
        input.write_all(text.as_bytes()).and_then(|()| input.flush()).expect("type into the terminal");
    }

    /// Presses a key. Wait for the effect of Escape before the next key, or the two read as one.
    pub fn press(&self, key: Key) {
        self.type_text(match key {
            Key::Enter => "\r",
            Key::Escape => "\x1b",
            Key::Tab => "\t",
            Key::Backspace => "\x7f",
            Key::Up => "\x1b[A",
            Key::Down => "\x1b[B",
            Key::Right => "\x1b[C",
            Key::Left => "\x1b[D",
            Key::End => "\x1b[F",
            Key::Ctrl(letter) => return self.type_text(&char::from(letter as u8 & 0x1f).to_string()),
        });
    }

    /// Pastes text.
    pub fn paste(&self, text: &str) {
        self.type_text(&format!("\x1b[200~{text}\x1b[201~"));
    }

    /// Types a one-line prompt or slash command, waits until it shows, and presses Enter.
    #[track_caller]
    pub fn submit(&self, text: &str) {
        let before = self.screen();
        // The space closes the list of commands, which would take the Enter for itself.
        self.type_text(&format!("{text}{}", if text.starts_with('/') { " " } else { "" }));
        let last_word = text.split_whitespace().next_back().unwrap_or_default();
        self.wait_until("the typed text", |screen| {
            screen.lines().zip(before.lines()).any(|(now, before)| now != before && now.contains(last_word))
        });
        self.press(Key::Enter);
    }

    /// Changes the terminal's size.
    pub fn resize(&self, columns: u16, rows: u16) {
        lock(&self.parser).screen_mut().set_size(rows, columns);
        self.pty.resize(size(columns, rows)).expect("resize the terminal");
    }

    /// The text on the screen, a line for each row.
    pub fn screen(&self) -> String {
        let parser = lock(&self.parser);
        parser
            .screen()
            .rows(0, parser.screen().size().1)
            .map(|row| row.trim_end().to_owned() + "\n")
            .collect()
    }

    /// A picture of the screen, with its colours.
    pub fn svg(&self) -> String {
        svg::draw(lock(&self.parser).screen())
    }

    /// Waits until `text` is on the screen, within one row, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?}"), |screen| screen.contains(text))
    }

    /// Waits until `text` is no longer on the screen, and returns the screen.
    #[track_caller]
    pub fn wait_until_gone(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?} to go"), |screen| !screen.contains(text))
    }

    /// Waits until the screen satisfies `ready`, and returns it.
    #[track_caller]
    pub fn wait_until(&self, what: &str, ready: impl Fn(&str) -> bool) -> String {
        match wait::poll(|| Some(self.screen()).filter(|screen| ready(screen))) {
            Some(screen) => screen,
            None => panic!("timed out waiting for {what} on the screen"),
        }
    }

    /// The TUI's process id.
    pub fn pid(&self) -> u32 {
        lock(&self.child).process_id().expect("the TUI has a process id")
    }

    /// The ids of the processes named `frugal` below a standalone TUI.
    pub fn engines(&self) -> Vec<u32> {
        process::engines_under(self.pid())
    }

    /// Leaves the TUI as a user would, and waits until it has ended.
    pub fn quit(&self) {
        self.press(Key::Ctrl('x'));
        self.type_text("q");
        wait_for("the TUI to end", || lock(&self.child).try_wait().ok()?);
    }
}

impl Drop for Tui {
    #[expect(clippy::print_stderr, reason = "this is a failing test's report")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the screen ---\n{}", self.screen());
        }
        let pid = self.pid();
        let mut child = lock(&self.child);
        if let Ok(None) = child.try_wait() {
            process::kill_tree(pid);
            child.wait().ok();
        }
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}
