//! Whether a stored read still shows what its file holds.

use std::path::Path;

use crate::{Config, Output, ToolKind, files, text::cropped};

const LONGEST_PATH: usize = 300;
/// Hosts crop a longer line, and add words of their own.
const LONGEST_LINE: usize = 2000;

/// What to say before an original that shows a file as it no longer is. `label` is its tool and subject.
pub(crate) fn warning(original: &str, label: &str, config: &Config) -> Option<String> {
    let (tool, subject) = label.split_once(' ').unwrap_or((label, ""));
    let frame = config.dialect.frame(original);
    let output = Output { text: original, kind: config.dialect.kind(tool), subject, frame: &frame };
    let [path] = &output.printed_files()[..] else { return None };
    let place = config.directory.as_ref()?.join(path);
    let shown = cropped(path, LONGEST_PATH);
    // A command may have run in another folder.
    if !place.exists() && (frame.file.is_some() || Path::new(path).is_absolute()) {
        return Some(format!("[[{shown} no longer exists. This is its old text]]"));
    }
    has_changed(output, &files::read_text(&place)?).then(|| {
        format!("[[{shown} has changed since this was read. This is its old text: read the file again for the current one]]")
    })
}

fn has_changed(output: Output, file: &str) -> bool {
    let file = file.trim_start_matches('\u{feff}');
    let Some(view) = &output.frame.file else {
        let lines = output.text.trim_start_matches('\u{feff}').lines().enumerate();
        let own: Vec<_> =
            lines.filter(|(at, _)| !output.frame.notices.contains(at)).map(|(_, line)| line).collect();
        let (then, now) = (own.join("\n"), file.replace("\r\n", "\n"));
        return match extent(output) {
            Some(Extent::Whole) if output.frame.notices.is_empty() => now.trim() != then.trim(),
            Some(_) => !now.contains(then.trim()),
            None => false,
        };
    };
    let mut now = file.lines().skip(view.lines.start - 1);
    let is_same = |then: &str, now: &str| {
        let now_is_long = now.encode_utf16().count() > LONGEST_LINE;
        then == now
            || now_is_long && then.chars().zip(now.chars()).take(LONGEST_LINE / 2).all(|(a, b)| a == b)
    };
    let mut then = output.numbered_lines().map(|(_, line)| line.trim_start_matches('\u{feff}'));
    !then.all(|then| is_same(then, now.next().unwrap_or_default()))
        || view.reaches_end && now.next().is_some()
}

enum Extent {
    Whole,
    Part,
}

/// How much of its file a command prints, if that is one stretch and exactly as it is.
fn extent(output: Output) -> Option<Extent> {
    let is_simple = !output.subject.contains(['|', ';', '&', '$', '*', '…', '\n']);
    if output.kind != ToolKind::Shell || !is_simple || !output.shows_file() {
        return None;
    }
    let is_range = |script: &str| {
        script
            .trim_matches(['"', '\''])
            .trim_end_matches('p')
            .split(',')
            .all(|line| line.parse::<u32>().is_ok())
    };
    match output.subject.split_whitespace().collect::<Vec<_>>()[..] {
        ["cat", first, ..] if !first.starts_with('-') => Some(Extent::Whole),
        ["head" | "tail", ..] => Some(Extent::Part),
        ["sed", "-n", script, ..] if is_range(script) => Some(Extent::Part),
        _ => None,
    }
}
