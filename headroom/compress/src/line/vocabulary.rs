//! The words by which tools report trouble, success and totals.

use super::Level;
use crate::text::starts_with_any;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    Failure,
    Warning,
    Trouble,
    Success,
    Skip,
    /// A log level that vouches for its line.
    Calm,
    /// Something that totals count.
    Counted,
    /// A change of state, such as a start or a shutdown.
    Event,
    Other,
}

const LONGEST_WORD: usize = "vulnerabilities".len();
const CAMEL_ENDINGS: &[&str] =
    &["Failed", "Exceeded", "BackOff", "Denied", "NotFound", "Timeout", "NotReady"];

#[rustfmt::skip]
pub(super) fn meaning(term: &str) -> Word {
    let mut buffer = [0; LONGEST_WORD];
    if term.len() > "Error".len() && (term.ends_with("Error") || term.ends_with("Exception") || term.ends_with("Failure"))
    {
        let name = term.rsplit('.').next().unwrap_or(term);
        return if name.starts_with(char::is_uppercase) { Word::Failure } else { Word::Other };
    }
    if term.starts_with(char::is_uppercase) && CAMEL_ENDINGS.iter().any(|ending| term.len() > ending.len() && term.ends_with(ending)) {
        return Word::Trouble;
    }
    let Some(lower) = buffer.get_mut(..term.len()) else { return Word::Other };
    lower.copy_from_slice(term.as_bytes());
    lower.make_ascii_lowercase();
    match &*lower {
        b"error" | b"errors" | b"err" | b"fail" | b"fails" | b"failed" | b"failing" | b"failure" | b"failures"
        | b"fatal" | b"panic" | b"panicked" | b"exception" | b"critical" | b"crit" | b"severe" | b"emerg"
        | b"segfault" | b"segmentation" | b"aborted" | b"crashed" | b"sigsegv" | b"sigabrt" | b"sigkill"
        | b"sigfpe" | b"sigbus" | b"oomkilled" | b"assertion" | b"errored" | b"unhandled" | b"uncaught"
        | b"deadlock" | b"nok" => Word::Failure,
        b"warn" | b"warning" | b"warnings" | b"deprecated" => Word::Warning,
        b"cannot" | b"couldn" | b"unable" | b"denied" | b"refused" | b"invalid" | b"timeout" | b"timed"
        | b"missing" | b"undefined" | b"unresolved" | b"unexpected" | b"conflict" | b"conflicts" | b"rejected"
        | b"killed" | b"lost" | b"leak" | b"leaked" | b"corrupt" | b"corrupted" | b"mismatch" | b"overflow"
        | b"unreachable" | b"unavailable" | b"unhealthy" | b"unauthorized" | b"forbidden"
        | b"exceeded" | b"died" | b"exhausted" | b"broken" | b"illegal" | b"violation" | b"violates" | b"unmet"
        | b"expired" | b"retrying" | b"uninitialised" | b"uninitialized" | b"incompatible" | b"vulnerable"
        | b"abort" | b"aborting" | b"nan" | b"dubious" | b"differ" | b"unsupported" | b"terminated" | b"bad"
        | b"stalled" | b"malformed" | b"unmerged" | b"unrecognized" | b"insufficient" | b"race"
        | b"degraded" | b"offline" | b"destroyed" | b"unsuccessful" | b"flaky" | b"outdated" | b"evicted" => Word::Trouble,
        b"ok" | b"pass" | b"passed" | b"passes" | b"passing" | b"success" | b"successful" | b"successfully"
        | b"succeeded" => Word::Success,
        b"skip" | b"skipped" | b"ignored" | b"todo" | b"xfail" => Word::Skip,
        b"info" | b"debug" | b"trace" => Word::Calm,
        b"tests" | b"test" | b"total" | b"pending" | b"problems" | b"issues" | b"files"
        | b"packages" | b"examples" | b"suites" | b"assertions" | b"rows" | b"vulnerabilities" | b"offenses"
        | b"specs" => Word::Counted,
        b"listening" | b"ready" | b"started" | b"starting" | b"stopped" | b"stopping" | b"shutdown"
        | b"restart" | b"restarting" | b"reloading" | b"exited" | b"summary" | b"finished" | b"saved" | b"wrote"
        | b"delete" | b"destroy" | b"replace" | b"deleted" | b"removed" | b"skipping" | b"slow" | b"rollback" | b"disconnected" => Word::Event,
        _ if term.starts_with('E') && is_errno(term) => Word::Trouble,
        _ => Word::Other,
    }
}

pub(super) fn is_removal(word: &str) -> bool {
    #[rustfmt::skip]
    const REMOVALS: &[&str] = &[
        "delete", "deleted", "deleting", "destroy", "destroyed", "destroying", "remove", "removed", "removing",
        "replace", "replaced", "replacing",
    ];
    REMOVALS.iter().any(|removal| removal.eq_ignore_ascii_case(word))
}

fn is_errno(term: &str) -> bool {
    starts_with_any(
        &term[1..],
        &["NO", "ACCES", "PERM", "CONN", "ADDR", "TIMEDOUT", "INVAL", "EXIST", "PIPE", "ISDIR"],
    )
}

/// What two words mean together, if that is more than the second alone.
pub(super) fn meaning_of_pair(first: &str, second: &str) -> Option<Word> {
    let is = |words: &[&str]| words.iter().any(|word| second.eq_ignore_ascii_case(word));
    match first {
        "not" | "Not" | "NOT" | "never"
            if is(&["ok", "passed", "pass", "passing", "successful", "healthy"]) =>
        {
            Some(Word::Failure)
        }
        "not" | "Not" | "NOT"
            if is(&["found", "defined", "exist", "permitted", "ready", "running", "match", "allowed"]) =>
        {
            Some(Word::Trouble)
        }
        "Severity" | "severity" if is(&["high"]) => Some(Word::Failure),
        "No" | "no" if is(&["such", "space"]) => Some(Word::Trouble),
        "Could" | "could" | "did" if second == "not" => Some(Word::Trouble),
        "Can" | "can" if second == "t" => Some(Word::Trouble),
        "of" if second == "memory" => Some(Word::Trouble),
        "" if second == "Issue" => Some(Word::Warning),
        _ => None,
    }
}

pub(super) fn is_verb_of_failure(term: &str) -> bool {
    ["failed", "panicked", "aborted", "crashed", "errored"].iter().any(|verb| term.eq_ignore_ascii_case(verb))
}

pub(super) fn http_level(status: &str) -> Level {
    match status {
        "500" | "501" | "502" | "503" | "504" => Level::Warning,
        "400" | "401" | "403" | "404" | "408" | "409" | "422" | "429" => Level::Trouble,
        _ => Level::Plain,
    }
}

/// Chinese, Japanese, Korean and Russian, which are looked for anywhere in a line.
#[rustfmt::skip]
pub(super) const FOREIGN_WORDS: &[(&str, Level)] = &[
    ("错误", Level::Failure), ("失败", Level::Failure), ("异常", Level::Failure), ("錯誤", Level::Failure),
    ("失敗", Level::Failure), ("エラー", Level::Failure), ("오류", Level::Failure), ("실패", Level::Failure),
    ("Ошибка", Level::Failure), ("ошибка", Level::Failure), ("警告", Level::Warning),
];
