//! Whether a stored read still shows what its file holds.

use std::path::{Path, PathBuf};

use crate::{Config, FileView, Output, ToolKind, files, text};

/// Hosts crop a longer line, and add words of their own.
const LONGEST_LINE: usize = 2000;
/// Lines up to this long, such as a closing brace, are in any file.
const COMMON_LINE_BYTES: usize = 8;
/// Each line is looked for in the whole file, so their number is bounded.
const MOST_COMPARED_LINES: usize = 200;

/// Consecutive lines of a file on this machine, as a result shows them.
struct Stretch<'a> {
    path: PathBuf,
    lines: Vec<&'a str>,
    /// How many lines come before them, if that is known.
    start: Option<usize>,
    reaches_end: bool,
    /// Whether `path` is surely the file. A command may have run in another folder.
    is_certain: bool,
}

/// What to say before an original that shows a file as it no longer is. `label` is its tool and subject.
pub(crate) fn warning(original: &str, label: &str, config: &Config) -> Option<String> {
    let directory = config.directory.as_ref()?;
    let (tool, subject) = label.split_once(' ').unwrap_or((label, ""));
    let frame = config.dialect.frame(original);
    let output = Output { text: original, kind: config.dialect.kind(tool), subject, frame: &frame };
    let stretch = match &frame.file {
        Some(view) => Stretch::of_view(output, view),
        None => Stretch::of_command(output)?,
    };
    let (place, shown) = (directory.join(&stretch.path), text::path(&stretch.path.to_string_lossy()));
    if stretch.is_certain && !place.exists() {
        return Some(format!("[[{shown} no longer exists. This is its old text]]"));
    }
    stretch.has_changed(&files::read_text(&place)?).then(|| {
        format!("[[{shown} has changed since this was read. This is its old text: read the file again for the current one]]")
    })
}

impl<'a> Stretch<'a> {
    fn of_view(output: Output<'a>, view: &FileView) -> Self {
        let lines = output.numbered_lines().map(|(_, line)| line).collect();
        Self {
            path: view.path.clone().into(),
            lines,
            start: Some(view.lines.start - 1),
            reaches_end: view.reaches_end,
            is_certain: true,
        }
    }

    /// Reads `[cd FOLDER &&] PRINTER FILE [| PRINTER]…`. Anything else may print another machine's file, or alter it.
    fn of_command(output: Output<'a>) -> Option<Self> {
        let [file] = &output.printed_files()[..] else { return None };
        let command =
            output.subject.replace("2>&1", "").replace("2>/dev/null", "").replace(",$p", ",999999999p");
        if output.kind != ToolKind::Shell || command.contains([';', '$', '*', '?', '~', '`', '>', '…', '\n'])
        {
            return None;
        }
        let (folder, pipeline) = match command.split_once("&&") {
            Some((first, rest)) => (first.trim().strip_prefix("cd ")?.trim().trim_matches(['"', '\'']), rest),
            None => ("", &*command),
        };
        let path = Path::new(folder).join(file);
        let is_cut = !output.frame.notices.is_empty();
        let (mut start, mut reaches_end, mut is_numbered) =
            (if is_cut { None } else { Some(0_usize) }, !is_cut, false);
        for stage in pipeline.split('|') {
            let words: Vec<_> = stage.split_whitespace().collect();
            let has_option =
                |letters: &[char]| words.iter().any(|word| word.starts_with('-') && word.contains(letters));
            match words[..] {
                _ if stage.contains('&') => return None,
                ["cat", "-n", ..] | ["nl", "-ba", ..] => is_numbered = true,
                ["cat", ..] if !words.iter().any(|word| word.starts_with('-')) => {}
                ["head", ..] if !has_option(&['v', 'c', 'b']) => reaches_end = false,
                ["tail", ..] if !has_option(&['v', 'c', 'b']) => start = None,
                ["sed", "-n", script, ..] => {
                    let range = script.trim_matches(['"', '\'']).strip_suffix('p')?;
                    let (from, to) = range.split_once(',').unwrap_or((range, range));
                    let (from, _): (usize, usize) = (from.parse().ok()?, to.parse().ok()?);
                    (start, reaches_end) =
                        (start.map(|start| start.saturating_add(from).saturating_sub(1)), false);
                }
                _ => return None,
            }
        }
        // The host may have cut in the middle, and within a line.
        let intact = output.frame.notices.first().map_or(usize::MAX, |notice| notice.saturating_sub(1));
        let unnumbered = |line: &'a str| {
            if is_numbered { line.split_once('\t').map_or("", |(_, text)| text) } else { line }
        };
        let lines = output.text.lines().take(intact).map(unnumbered).collect();
        Some(Self { is_certain: path.is_absolute(), path, lines, start, reaches_end })
    }

    fn has_changed(&self, file: &str) -> bool {
        let (then, now) = (without_blank_end(&self.lines), Vec::from_iter(file.lines()));
        let now = without_blank_end(&now);
        let is_at = |start: usize| {
            let Some(rest) = now.get(start..).filter(|rest| rest.len() >= then.len()) else { return false };
            (!self.reaches_end || rest.len() == then.len())
                && then.iter().zip(rest).all(|(then, now)| is_same(then, now))
        };
        let is_in_place = self.start.map_or_else(|| (0..now.len()).any(is_at), is_at);
        // A file with none of the distinctive lines may only share the name.
        let is_related = || {
            then.iter()
                .filter(|line| line.len() > COMMON_LINE_BYTES)
                .take(MOST_COMPARED_LINES)
                .any(|line| now.contains(line))
        };
        !then.is_empty() && !is_in_place && (self.is_certain || is_related())
    }
}

fn without_blank_end<'a, 'b>(lines: &'a [&'b str]) -> &'a [&'b str] {
    &lines[..lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1)]
}

fn is_same(then: &str, now: &str) -> bool {
    let [then, now] = [then, now].map(|line| line.trim_start_matches('\u{feff}').trim_end());
    then == now
        || now.len() > LONGEST_LINE
            && then.chars().zip(now.chars()).take(LONGEST_LINE / 2).all(|(a, b)| a == b)
}
