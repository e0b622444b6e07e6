//! The words by which tools report trouble, success and totals.

use crate::document::starts_with_any;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    Failure,
    Warning,
    Trouble,
    Success,
    /// A log level that vouches for its line.
    Calm,
    Counted,
    /// A change of state, such as a start or a shutdown.
    Event,
    Other,
}

const CAMEL_ENDINGS: &[&str] =
    &["Failed", "Exceeded", "BackOff", "Denied", "NotFound", "Timeout", "NotReady"];

#[rustfmt::skip]
pub(super) fn meaning(term: &str) -> Word {
    let mut buffer = [0; 15];
    if term.len() > 5 && (term.ends_with("Error") || term.ends_with("Exception") || term.ends_with("Failure"))
    {
        let name = term.rsplit('.').next().unwrap_or(term);
        return if name.starts_with(char::is_uppercase) { Word::Failure } else { Word::Other };
    }
    if term.len() > 7 && term.starts_with(char::is_uppercase) && CAMEL_ENDINGS.iter().any(|ending| term.ends_with(ending)) {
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
        | b"deadlock" => Word::Failure,
        b"warn" | b"warning" | b"warnings" | b"deprecated" => Word::Warning,
        b"cannot" | b"couldn" | b"unable" | b"denied" | b"refused" | b"invalid" | b"timeout" | b"timed"
        | b"missing" | b"undefined" | b"unresolved" | b"unexpected" | b"conflict" | b"conflicts" | b"rejected"
        | b"killed" | b"lost" | b"leak" | b"leaked" | b"corrupt" | b"corrupted" | b"mismatch" | b"overflow"
        | b"unreachable" | b"unavailable" | b"unhealthy" | b"unauthorized" | b"forbidden"
        | b"exceeded" | b"died" | b"exhausted" | b"broken" | b"illegal" | b"violation" | b"violates" | b"unmet"
        | b"expired" | b"retrying" | b"uninitialised" | b"uninitialized" | b"incompatible" | b"vulnerable"
        | b"abort" | b"aborting" | b"nan" | b"dubious" | b"differ" | b"unsupported" | b"terminated" | b"bad"
        | b"stalled" | b"malformed" | b"unmerged" | b"unrecognized" | b"insufficient" | b"race" => Word::Trouble,
        b"ok" | b"pass" | b"passed" | b"passes" | b"passing" | b"success" | b"successful" | b"successfully"
        | b"succeeded" => Word::Success,
        b"info" | b"debug" | b"trace" => Word::Calm,
        b"tests" | b"test" | b"total" | b"skipped" | b"pending" | b"problems" | b"issues" | b"files"
        | b"packages" | b"examples" | b"suites" | b"assertions" | b"rows" | b"vulnerabilities" | b"offenses"
        | b"specs" => Word::Counted,
        b"listening" | b"ready" | b"started" | b"starting" | b"stopped" | b"stopping" | b"shutdown"
        | b"restart" | b"restarting" | b"reloading" | b"exited" | b"summary" | b"finished" | b"saved" | b"wrote"
        | b"deleted" | b"removed" | b"skipping" | b"slow" | b"rollback" | b"disconnected" => Word::Event,
        _ if term.len() > 4 && term.starts_with('E') && is_errno(term) => Word::Trouble,
        _ => Word::Other,
    }
}

fn is_errno(term: &str) -> bool {
    starts_with_any(
        &term[1..],
        &["NO", "ACCES", "PERM", "CONN", "ADDR", "TIMEDOUT", "INVAL", "EXIST", "PIPE", "ISDIR"],
    )
}

pub(super) const FAILURE_WORDS: &[&str] =
    &["错误", "失败", "异常", "錯誤", "失敗", "エラー", "오류", "실패", "шибка"];
