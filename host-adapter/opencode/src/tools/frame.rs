//! What V1 and V2 wrap around a tool's own output.

use host_adapter::{FileView, Frame, split_lines};

/// How the lines begin that say that an output is partial, or how a command ended.
const NOTICES: &[&str] = &[
    "...output truncated",
    "... output truncated",
    "Full output saved to",
    "The tool call succeeded but the output was truncated",
    "[showing ",
    "[Output truncated",
    "(Results truncated",
    "(Results are truncated",
    "(Showing ",
    "(Output capped",
    "Exited with code",
    "Command exited with code",
    "Killed by ",
    "Timed out before completion",
    "Command exceeded timeout",
    "shell tool terminated command",
    "bash tool terminated command",
    "User aborted the command",
];
/// The only notice that stands in the middle of an output.
const CUT_IN_THE_MIDDLE: &str = "... output truncated";
/// Elsewhere than this near an end, a line that reads like a notice is the tool's own. Blank lines do not count.
const LINES_AT_START: usize = 4;
const LINES_AT_END: usize = 10;
/// A notice is a sentence or two and a path.
const LONGEST_NOTICE: usize = 600;
const END_OF_FILE: &str = "(End of file";

pub(super) fn find(result: &str) -> Frame {
    let Some(mut file) = file_view(result) else {
        return Frame { file: None, notices: notices(result), wrapping: wrapping(result) };
    };
    let last_line = result[..file.span.start].matches('\n').count() + file.lines.len() - 1;
    let after_file = || (last_line..).zip(result[file.span.end..].lines()).skip(1);
    let says_nothing = |line: &str| line.is_empty() || line == "</content>" || line.starts_with(END_OF_FILE);
    let notices = after_file().skip_while(|(_, line)| says_nothing(line));
    let notices = notices.filter(|(_, line)| *line != "</content>").map(|(index, _)| index).collect();
    let next_line = after_file().map(|(_, line)| line).find(|line| !line.is_empty());
    file.reaches_end = match next_line {
        Some(line) => line.starts_with(END_OF_FILE),
        // V2 says nothing at a file's end, but its heading shows whether the result was cut afterwards.
        None => result[..file.span.start].ends_with(&format!("-{}\n", file.lines.end - 1)),
    };
    Frame { file: Some(file), notices, wrapping: Vec::new() }
}

fn file_view(result: &str) -> Option<FileView> {
    let (first_line, rest) = result.split_once('\n')?;
    let (path, body) = match first_line.strip_prefix("<path>") {
        Some(path) => {
            // Older releases of V1 began the first line right after the tag.
            let body = rest.strip_prefix("<type>file</type>\n<content>")?;
            (path.strip_suffix("</path>")?, body.strip_prefix('\n').unwrap_or(body))
        }
        None => (first_line.strip_prefix("Read file ")?.rsplit_once(", lines ")?.0, rest),
    };
    let first = number_of(body)?;
    let numbered =
        split_lines(body).zip(first..).take_while(|(line, number)| number_of(line) == Some(*number));
    let (count, bytes) =
        numbered.fold((0, 0), |(count, bytes), (line, _)| (count + 1, bytes + line.len() + 1));
    if body.get(bytes..).and_then(number_of).is_some() {
        return None;
    }
    let start = result.len() - body.len();
    Some(FileView {
        path: path.into(),
        lines: first..first + count,
        reaches_end: false,
        span: start..start + bytes - 1,
    })
}

/// The number that `text` opens with, if it is written as the read tool writes it.
fn number_of(text: &str) -> Option<usize> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    if !rest.starts_with(FileView::SEPARATOR) || digits.starts_with('0') {
        return None;
    }
    digits.parse::<u32>().ok().map(|number| number as usize)
}

fn is_notice(line: &str) -> bool {
    line.len() < LONGEST_NOTICE
        && (NOTICES.iter().any(|notice| line.starts_with(notice))
            || line.starts_with("...") && line.ends_with(" truncated..."))
}

fn notices(result: &str) -> Vec<usize> {
    let lines = split_lines(result).map(|line| line.strip_suffix('\r').unwrap_or(line));
    let lines: Vec<_> = lines.enumerate().filter(|(_, line)| !line.trim_start().is_empty()).collect();
    let count = lines.len();
    let is_in_place = |place: usize, line: &str| {
        place < LINES_AT_START || place + LINES_AT_END >= count || line.starts_with(CUT_IN_THE_MIDDLE)
    };
    let found = lines
        .into_iter()
        .enumerate()
        .filter(|(place, (_, line))| is_in_place(*place, line) && is_notice(line));
    found.map(|(_, (index, _))| index).collect()
}

/// The tags around V1's listing of a folder.
fn wrapping(result: &str) -> Vec<usize> {
    if !result.starts_with("<path>") {
        return Vec::new();
    }
    let is_tag = |line: &str| matches!(line, "<type>directory</type>" | "<entries>" | "</entries>");
    result.lines().enumerate().filter(|(_, line)| is_tag(line)).map(|(index, _)| index).collect()
}
