//! What OpenCode V1 and V2 wrap around a tool's own output.

/// A file as the read tool shows it.
pub(crate) struct FileRead<'a> {
    pub path: &'a str,
    /// The file's lines under their own numbers, without the `N: ` prefix.
    pub lines: Vec<(usize, &'a str)>,
    /// What follows them and still matters: where to go on reading, and attached instructions.
    pub trailer: Vec<&'a str>,
}

pub(crate) fn file_read(text: &str) -> Option<FileRead<'_>> {
    let mut rest = text.lines().peekable();
    let first = rest.next()?;
    let path = if let Some(v1) = first.strip_prefix("<path>") {
        rest.next_if_eq(&"<type>file</type>")?;
        rest.next_if_eq(&"<content>")?;
        v1.strip_suffix("</path>")?
    } else {
        first.strip_prefix("Read file ")?.rsplit_once(", lines ")?.0
    };
    let mut lines: Vec<(usize, &str)> = Vec::new();
    while let Some((number, line)) = rest.peek().and_then(|line| split_number(line)) {
        if lines.last().is_some_and(|last| last.0 + 1 != number) {
            return None;
        }
        lines.push((number, line));
        rest.next();
    }
    let says_nothing =
        |line: &&str| line.is_empty() || *line == "</content>" || line.starts_with("(End of file");
    let trailer = rest.skip_while(says_nothing).filter(|line| *line != "</content>").collect();
    (!lines.is_empty()).then_some(FileRead { path, lines, trailer })
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.split_once(':')?;
    let number = number.parse::<u32>().ok().filter(|&number| number > 0)?;
    Some((number as usize, rest.strip_prefix(' ').unwrap_or(rest)))
}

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

/// Whether the host wrote this line, to say that the output is partial or how the command ended.
pub(crate) fn is_notice(line: &str) -> bool {
    line.len() < 600
        && (NOTICES.iter().any(|notice| line.starts_with(notice))
            || line.starts_with("...") && line.ends_with(" truncated..."))
}
