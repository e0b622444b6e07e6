//! What wrappers such as CI, Compose, Maven and Valgrind put before every line.

use crate::document::is_number;

const TAGS: &[&str] = &["[ERROR]", "[WARNING]", "[INFO]", "npm error", "npm ERR!", "#"];

/// Whether the line opens with a time, and the line without its gutter.
pub(super) fn strip(text: &str) -> (bool, &str) {
    let rest = without_source(text);
    let is_clock =
        |w: &[u8]| w[1] == b':' && w[4] == b':' && [0, 2, 3, 5, 6].iter().all(|&i| w[i].is_ascii_digit());
    let stamped = rest.as_bytes()[..rest.len().min(48)].windows(7).any(is_clock);
    let stamp = rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"-:.,/TZ+[]".contains(byte)).count();
    let unstamped = rest[stamp..].strip_prefix(' ').filter(|_| stamped && stamp >= 8);
    (stamped, without_tag(unstamped.unwrap_or(rest)))
}

/// Drops `service | `, and a CI job's name before a date.
fn without_source(text: &str) -> &str {
    let opening = &text[..text.floor_char_boundary(64)];
    let is_service = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name.len() < 32
            && name.ends_with(' ')
            && !name.trim_end().contains(' ')
    };
    if let Some((service, _)) =
        opening.split_once('|').filter(|(name, after)| is_service(name) && after.starts_with(' '))
    {
        return &text[service.len() + 2..];
    }
    let job = opening.rsplit_once('\t').filter(|(_, time)| time.starts_with("20") && time.contains('T'));
    job.map_or(text, |(job, _)| &text[job.len() + 1..])
}

fn without_tag(text: &str) -> &str {
    let valgrind =
        || text.strip_prefix("==")?.split_once("==").filter(|(pid, _)| is_number(pid)).map(|line| line.1);
    // The side of a box around a message, as opposed to a margin beside quoted code.
    let is_message = |rest: &&str| {
        !rest.starts_with("  ")
            && !rest.trim_start().starts_with(['^', '~', '|', '│', '_'])
            && rest.matches(['|', '│']).count() < 2
            || rest.trim_start().starts_with("File \"")
    };
    let boxed = || text.trim_start().strip_prefix(['│', '|']).filter(is_message);
    let enclosed = || {
        text.trim_start()
            .strip_prefix('│')?
            .strip_suffix('│')
            .filter(|inner| inner.starts_with("  ") || inner.starts_with(" ❱") || !inner.contains('│'))
            .map(str::trim_end)
    };
    let untagged =
        TAGS.iter().find_map(|tag| text.strip_prefix(tag)).or_else(valgrind).or_else(enclosed).or_else(boxed);
    match untagged {
        _ if text == "E" => "",
        Some("") => "",
        _ => untagged.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(text),
    }
}
