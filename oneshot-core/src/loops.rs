//! Notices an agent that keeps making the same calls and getting the same results.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use regex::Regex;

/// The most calls in a cycle: enough for editing a few files, building, testing and reading the log.
const MAX_CYCLE: usize = 8;

/// What differs between two runs that did the same.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let number = "[0-9]+(?:[.,][0-9]+)*";
    let unit = "(?:[nuµμm]?s|(?:milli|micro|nano)?sec(?:ond)?s?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?)";
    let patterns = [
        // 1.2s, 15 ms, 1m 3.5s
        format!(r" *(?:{number} ?{unit} ?)*{number} ?{unit}(?-u:\b)"),
        // 12:00:59.123, with or without its date, and 01:05 as a stopwatch shows it
        "(?:[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ])?[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?".to_owned(),
        // A time in a file's name, as of npm's log
        "[0-9]{4}-[0-9]{2}-[0-9]{2}[T_][0-9]{2}[-_][0-9]{2}[-_][0-9]{2}(?:[-_.][0-9]+)?".to_owned(),
        r"[ \[(<][0-9]{1,2}:[0-9]{2}(?:\.[0-9]+)?(?-u:\b)".to_owned(),
        // duration_ms: 3.1, "elapsed": 12, time="0.02", real 0.01
        format!(
            r#"(?i-u:duration|elapsed|time|took|latency|\breal|\buser|\bsys)[A-Za-z_]*["':= \t]+{number}"#
        ),
        // Addresses, threads, temporary files, and generated ids such as that of the file with the whole output.
        "0x[0-9a-f]{8,}".to_owned(),
        r"' \([0-9]+\) panicked|\(node:[0-9]+\)".to_owned(),
        r"/tmp/(?:\.?tmp\.?[0-9A-Za-z_]{6,}|cc[0-9A-Za-z]{6}\.|pytest-of-[^/]+/pytest-[0-9]+)".to_owned(),
        "[a-z]{2}_[0-9a-f]{12}[0-9A-Za-z]{14}".to_owned(),
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});

/// `sleep 5`, `Start-Sleep -s 5`, `time.sleep(5)`, `timeout /t 5`, `setTimeout(`
static SLEEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)\bu?sleep(?:\s*\(|\s+\\?["']?[-.$0-9])|\btimeout\s+/t\b|\bsetTimeout\("#)
        .expect("valid")
});

/// A tool call with its result.
#[derive(Clone, Debug, Default)]
pub struct ToolCall<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// What it was asked to do: a shell's command, or all arguments.
    pub arguments: &'a str,
    /// Whether `arguments` are run, so that a `sleep` in them is a wait.
    pub is_command: bool,
    /// The blocks of its result, such as the output and the exit code.
    pub result: [Arc<str>; 2],
}

/// A loop that the model has to be told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// How many calls repeat.
    pub calls: usize,
    /// How often they have given the same results.
    pub repeats: usize,
}

#[derive(Debug)]
struct Seen {
    call: u64,
    command: Option<Box<str>>,
    tool_waits: bool,
    result: [Arc<str>; 2],
    result_without_noise: OnceCell<u64>,
}

impl Seen {
    fn of(call: ToolCall) -> Self {
        let mut words = call.tool.split(|c: char| !c.is_ascii_alphabetic());
        Self {
            call: digest(&(call.tool, call.arguments)),
            command: call.is_command.then(|| call.arguments.into()),
            tool_waits: words.any(|word| ["sleep", "wait"].contains(&word)),
            result: call.result,
            result_without_noise: OnceCell::new(),
        }
    }

    fn repeats(&self, other: &Self) -> bool {
        self.call == other.call && (self.result == other.result || self.essence() == other.essence())
    }

    fn essence(&self) -> u64 {
        let without_noise = |block| -> Cow<str> { NOISE.replace_all(block, "\0") };
        *self
            .result_without_noise
            .get_or_init(|| digest(&self.result.each_ref().map(|block| without_noise(block))))
    }

    fn waits(&self) -> bool {
        self.tool_waits || self.command.as_ref().is_some_and(|command| SLEEP.is_match(command))
    }
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Follows the tool calls of one turn.
///
/// ```
/// use oneshot_core::{Loop, LoopDetector, ToolCall};
///
/// let mut detector = LoopDetector::new(2);
/// let mut test = |result: &str| {
///     let result = [result.into(), "".into()];
///     detector.step([ToolCall { tool: "shell", arguments: "make test", is_command: true, result }])
/// };
/// assert_eq!(test("1 failed in 0.52s"), None);
/// assert_eq!(test("1 failed in 0.61s"), Some(Loop { calls: 1, repeats: 2 }));
/// assert_eq!([test("1 failed in 0.5s"), test("1 failed in 2s")], [None, None]);
/// assert!(detector.must_stop());
/// ```
#[derive(Debug)]
pub struct LoopDetector {
    max_repeats: usize,
    recent: VecDeque<Seen>,
    /// For each length of cycle, from 1: how many calls in a row have repeated the one that far back.
    streaks: [usize; MAX_CYCLE],
    /// The length of the cycle that the model was told of, and its streak at that time.
    told: Option<(usize, usize)>,
}

impl LoopDetector {
    /// A loop is `max_repeats` equal results in a row, and never fewer than two.
    pub fn new(max_repeats: u32) -> Self {
        Self {
            max_repeats: max_repeats.max(2) as usize,
            recent: VecDeque::new(),
            streaks: [0; MAX_CYCLE],
            told: None,
        }
    }

    /// Takes the calls of one step. Returns a loop once, at the step that completes it.
    pub fn step<'a>(&mut self, calls: impl IntoIterator<Item = ToolCall<'a>>) -> Option<Loop> {
        for call in calls {
            self.take(Seen::of(call));
        }
        if self.told.is_some() {
            return None;
        }
        let length = (1..=MAX_CYCLE).find(|length| {
            self.streaks[length - 1] >= length * (self.max_repeats - 1)
                && !self.recent.iter().take(*length).any(Seen::waits)
        })?;
        let streak = self.streaks[length - 1];
        self.told = Some((length, streak));
        Some(Loop { calls: length, repeats: streak / length + 1 })
    }

    /// Whether a loop has gone on as long again since it was returned.
    pub fn must_stop(&self) -> bool {
        self.told
            .is_some_and(|(length, streak)| self.streaks[length - 1] - streak >= length * self.max_repeats)
    }

    fn take(&mut self, seen: Seen) {
        for (streak, earlier) in self.streaks.iter_mut().zip(&self.recent) {
            *streak = if seen.repeats(earlier) { *streak + 1 } else { 0 };
        }
        self.told.take_if(|(length, _)| self.streaks[*length - 1] == 0);
        self.recent.truncate(MAX_CYCLE - 1);
        self.recent.push_front(seen);
    }
}
