//! What a shell command line does, as far as it bears on its output.

mod split;

use split::Simple;

use crate::text::starts_with_digit;

/// Programs that print the files that they are given, each with its options that take a value.
const PRINTERS: &[(&str, &[&str])] = &[
    ("cat", &[]),
    ("tac", &[]),
    ("zcat", &[]),
    ("less", &[]),
    ("more", &[]),
    ("head", &["-n", "-c", "--lines", "--bytes"]),
    ("tail", &["-n", "-c", "-s", "--lines", "--bytes", "--pid"]),
    ("nl", &["-b", "-w", "-s", "-v", "-n", "-i"]),
    ("bat", &["-r", "-l", "--line-range", "--language", "--style"]),
    ("batcat", &["-r", "-l", "--line-range", "--language", "--style"]),
    ("sed", &["-e", "-f", "--expression", "--file"]),
    ("Get-Content", &["-TotalCount", "-Head", "-Tail", "-First", "-Last", "-Encoding"]),
];
const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag", "ack"];
/// Words that come before the program's name.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sudo", "doas", "env", "command", "builtin", "exec", "time", "timeout", "nice", "nohup", "stdbuf", "busybox",
    "do", "then", "else", "elif", "if", "while", "until", "!", "{",
];
/// Options of those whose value is a word.
const PREFIX_OPTIONS: &[&str] = &["-u", "-g", "-C", "-s"];
/// Programs that run a command given somewhere among their arguments.
const RUNNERS: &[&str] =
    &["xargs", "find", "ssh", "docker", "podman", "kubectl", "oc", "adb", "wsl", "watch"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "pwsh", "powershell"];
/// Commands that print nothing, or only a label.
#[rustfmt::skip]
const QUIET: &[&str] = &[
    "cd", "pushd", "popd", "echo", "printf", "export", "set", "true", "test", "[", "[[", "for", "done", "fi", "}",
];
/// How deep commands within commands are followed.
const MAX_NESTING: usize = 3;
/// A shorter label would match lines that the command did not echo.
const MIN_LABEL_BYTES: usize = 3;
/// Each line of the output is compared with each label.
const MAX_LABELS: usize = 32;

#[derive(Default)]
pub(crate) struct Command {
    /// The files that it prints, as it names them.
    pub printed: Vec<String>,
    /// It prints files, though their names may come from elsewhere.
    pub prints_files: bool,
    /// It runs something else that may print.
    pub does_more: bool,
    pub searches: bool,
    /// The search gives a count for each file.
    pub counts_matches: bool,
    pub lists_commits: bool,
    /// Its diff marks words, so the first character of a line is the file's own.
    pub compares_words: bool,
    /// It runs `frugal headroom`, whose output is an original that was asked for.
    pub is_our_own: bool,
    /// What it echoes between its parts, each up to its first variable, and whether that is all of it.
    labels: Vec<(String, bool)>,
}

impl Command {
    pub fn read(line: &str) -> Self {
        let mut command = Self::default();
        command.read_line(line, 0);
        command
    }

    /// Whether a line of its output is one that it echoed.
    pub fn is_label(&self, text: &str) -> bool {
        self.labels
            .iter()
            .any(|(label, is_whole)| if *is_whole { text == label } else { text.starts_with(label) })
    }

    fn read_label(&mut self, arguments: &[String]) {
        let words = arguments.iter().map(String::as_str).skip_while(|word| matches!(*word, "-e" | "-n"));
        let text = Vec::from_iter(words).join(" ");
        let text = text.trim_start_matches("\\n").trim_end_matches("\\n");
        let fixed = text.split(['$', '%', '\\']).next().unwrap_or(text);
        if fixed.len() >= MIN_LABEL_BYTES && self.labels.len() < MAX_LABELS {
            let is_whole = fixed.len() == text.len();
            self.labels.push((if is_whole { fixed.trim_end() } else { fixed }.to_owned(), is_whole));
        }
    }

    fn read_line(&mut self, line: &str, depth: usize) {
        for simple in split::split(line) {
            let is_ours = |pair: &[String]| program(&pair[0]).ends_with("frugal") && pair[1] == "headroom";
            self.is_our_own |= simple.words.windows(2).any(is_ours);
            self.read_words(without_prefixes(&simple.words), &simple, depth);
        }
    }

    fn read_words(&mut self, words: &[String], simple: &Simple, depth: usize) {
        let Some((name, arguments)) = words.split_first() else { return };
        let name = program(name);
        if let Some((_, valued)) = PRINTERS.iter().find(|printer| printer.0 == name) {
            return self.read_printer(name, arguments, valued, simple);
        }
        let has = |word: &str| arguments.iter().any(|argument| argument == word);
        let script = arguments.iter().skip_while(|word| !is_script_option(word)).nth(1);
        if SHELLS.contains(&name)
            && depth < MAX_NESTING
            && let Some(script) = script
        {
            return self.read_line(script, depth + 1);
        }
        if name == "git" && has("show") {
            let files = arguments
                .iter()
                .filter(|word| !word.starts_with('-'))
                .filter_map(|word| word.split_once(':'));
            if let Some((_, path)) = files.into_iter().next() {
                self.prints_files = true;
                return self.printed.push(path.to_owned());
            }
        }
        if matches!(name, "echo" | "printf") && !simple.is_redirected {
            self.read_label(arguments);
        }
        self.does_more |= !QUIET.contains(&name);
        self.lists_commits |= name == "git" && (has("log") || has("reflog"));
        self.compares_words |= name == "git"
            && arguments
                .iter()
                .any(|word| word.starts_with("--word-diff") || word.starts_with("--color-words"));
        if SEARCHERS.contains(&name) || name == "git" && has("grep") {
            self.searches = true;
            self.counts_matches |=
                arguments.iter().any(|word| has_flag(word, 'c') || word.starts_with("--count"));
        }
        if RUNNERS.contains(&name) && depth < MAX_NESTING {
            self.read_runner(name, arguments, depth + 1);
        }
    }

    fn read_runner(&mut self, name: &str, arguments: &[String], depth: usize) {
        let is_known = |word: &String| {
            let name = program(word);
            PRINTERS.iter().any(|printer| printer.0 == name)
                || SEARCHERS.contains(&name)
                || SHELLS.contains(&name)
        };
        if let Some(at) = arguments.iter().position(is_known) {
            self.prints_files |= name == "xargs" && PRINTERS.iter().any(|printer| printer.0 == arguments[at]);
            self.read_words(&arguments[at..], &Simple::default(), depth);
        } else if let Some(script) = arguments.last().filter(|word| word.contains(' ')) {
            self.read_line(script, depth);
        }
    }

    fn read_printer(&mut self, name: &str, arguments: &[String], valued: &[&str], simple: &Simple) {
        let is_sed = name == "sed";
        let edits =
            is_sed && arguments.iter().any(|word| word.starts_with("-i") || word.starts_with("--in-place"));
        if simple.is_redirected || edits {
            return;
        }
        // Unless an option gives sed's script, its first argument does.
        let gives_script =
            |word: &String| valued.contains(&word.as_str()) || word.starts_with("--expression=");
        let mut skips_next = false;
        let mut awaits_script = is_sed && !arguments.iter().any(gives_script);
        let before = self.printed.len();
        for word in arguments {
            if std::mem::take(&mut skips_next) {
                continue;
            }
            if word.starts_with(['-', '+']) {
                skips_next = valued.contains(&word.as_str());
            } else if !std::mem::take(&mut awaits_script) {
                self.printed.push(word.clone());
            }
        }
        self.printed.extend(simple.input.clone());
        let prints = self.printed.len() > before;
        self.prints_files |= prints;
        self.does_more |= !prints && !simple.is_piped;
    }
}

/// A program's name without its folder and `.exe`.
fn program(word: &str) -> &str {
    word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe")
}

fn has_flag(word: &str, flag: char) -> bool {
    word.strip_prefix('-')
        .is_some_and(|flags| flags.contains(flag) && flags.chars().all(char::is_alphanumeric))
}

fn is_script_option(word: &str) -> bool {
    has_flag(word, 'c') || word == "-Command"
}

/// Drops assignments, and words such as `sudo -u app` or `timeout 5`.
fn without_prefixes(mut words: &[String]) -> &[String] {
    while let Some((first, rest)) = words.split_first() {
        if PREFIX_OPTIONS.contains(&first.as_str()) {
            words = rest.get(1..).unwrap_or_default();
        } else if PREFIXES.contains(&program(first))
            || first.contains('=')
            || first.starts_with('-')
            || starts_with_digit(first)
        {
            words = rest;
        } else {
            break;
        }
    }
    words
}
