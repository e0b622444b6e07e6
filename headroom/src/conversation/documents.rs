//! Which files and pages a result shows, and whether they are prose that the model may have to follow.

use crate::{Output, ToolKind};

const PROSE_EXTENSIONS: [&str; 7] = ["md", "markdown", "mdx", "mdc", "rst", "adoc", "org"];
/// These also hold logs, lists and scripts, so their content decides.
const OPEN_EXTENSIONS: [&str; 3] = ["txt", "text", ""];
const PLAN_WORDS: [&str; 12] = [
    "plan",
    "plans",
    "todo",
    "todos",
    "tasks",
    "checklist",
    "runbook",
    "runbooks",
    "playbook",
    "procedure",
    "steps",
    "handoff",
];
const STEP_HEADINGS: [&str; 5] = ["step", "phase", "task", "stage", "milestone"];
/// So many check boxes or step headings make a plan, where one or two may be an example.
const FEWEST_BOXES: usize = 3;
/// Any document may have a shorter numbered list.
const FEWEST_STEPS: usize = 4;
/// A manual has a numbered list somewhere, but in a plan at least one line in this many is a step.
const LINES_PER_STEP: usize = 6;
/// How much of a text is judged.
const MOST_LINES: usize = 400;
/// Prose is mostly plain words, which code and logs are not.
const PLAIN_WORDS_PERCENT: usize = 60;
/// A list of names has only a word or two on each line.
const PLAIN_BYTES_PER_LINE: usize = 15;
/// A longer number is a year or an id.
const MOST_STEP_DIGITS: usize = 3;
/// A first line this long is a sentence, and no title.
const TITLE_BYTES: usize = 100;

/// A file that a call shows or changes.
pub(crate) struct FileUse {
    pub path: String,
    /// Whether this makes needless all that earlier calls showed of the file.
    pub is_complete: bool,
    /// Present if it shows a document that is written for people.
    pub prose: Option<Prose>,
}

/// A kind of document that is written for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prose {
    /// A plan, checklist or runbook.
    Plan,
    Other,
}

/// The files that `output` shows. A page, or a plan from an unknown place, goes by its call's subject.
pub(super) fn shown_in(output: Output) -> Vec<FileUse> {
    let subject = output.subject;
    let (mut paths, mut is_complete) = (output.printed_files(), false);
    match (output.kind, &output.frame.file) {
        (ToolKind::Search | ToolKind::List | ToolKind::Change | ToolKind::Guidance, _) => return Vec::new(),
        (_, Some(view)) => is_complete = view.lines.start == 1 && view.reaches_end,
        (ToolKind::Read, None) => paths = vec![subject.into()],
        (ToolKind::Web, None) if subject.contains("://") => {
            // A page that a prompt links to is mostly there to be looked up, unless it is a document's own file.
            let is_file =
                subject.rsplit_once('.').is_some_and(|(_, extension)| PROSE_EXTENSIONS.contains(&extension));
            let prose =
                if reads_as_plan(output) { Some(Prose::Plan) } else { is_file.then_some(Prose::Other) };
            return vec![FileUse { path: subject.into(), is_complete: true, prose }];
        }
        (ToolKind::Other, None) if is_path(subject) => paths = vec![subject.into()],
        _ if paths.is_empty() => paths.extend(shown_by_git(subject).map(String::from)),
        _ => is_complete = output.frame.notices.is_empty() && is_plain_cat(subject, &paths),
    }
    if paths.is_empty() && !subject.is_empty() && is_printed_checklist(output) {
        return vec![FileUse { path: subject.into(), is_complete: true, prose: Some(Prose::Plan) }];
    }
    paths.into_iter().map(|path| FileUse { prose: prose_of(&path, output), path, is_complete }).collect()
}

fn is_path(subject: &str) -> bool {
    subject.contains('.') && !subject.contains(char::is_whitespace)
}

/// The file in `git show REVISION:FILE`.
fn shown_by_git(command: &str) -> Option<&str> {
    let words = command.split_once("git show ")?.1.split_whitespace();
    words
        .filter(|word| !word.starts_with('-'))
        .find_map(|word| Some(word.trim_matches(['"', '\'']).split_once(':')?.1))
}

fn is_plain_cat(command: &str, paths: &[String]) -> bool {
    let argument = command.strip_prefix("cat ").map(|rest| rest.trim().trim_matches(['"', '\'']));
    matches!(paths, [path] if argument == Some(path))
}

fn prose_of(path: &str, output: Output) -> Option<Prose> {
    let path = path.to_lowercase();
    let mut parts = path.rsplit(['/', '\\']);
    let (name, folder) = (parts.next()?, parts.next().unwrap_or_default());
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_open = OPEN_EXTENSIONS.contains(&extension);
    if is_open && (has_plan_word(stem) || is_printed_checklist(output)) {
        return Some(Prose::Plan);
    }
    let is_prose = PROSE_EXTENSIONS.contains(&extension) || is_open && is_mostly_words(output);
    let is_plan = || has_plan_word(stem) || PLAN_WORDS.contains(&folder) || reads_as_plan(output);
    is_prose.then(|| if is_plan() { Prose::Plan } else { Prose::Other })
}

fn has_plan_word(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.any(|word| PLAN_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// The lines that say something, without the numbers that `cat -n` gives them, and without blocks of code.
fn sentences(output: Output<'_>) -> impl Iterator<Item = &str> {
    let mut is_in_code = false;
    output.numbered_lines().take(MOST_LINES).filter_map(move |(_, line)| {
        let numbered = line.split_once('\t').filter(|(number, _)| number.trim().parse::<u32>().is_ok());
        let line = numbered.map_or(line, |(_, text)| text).trim_start_matches('\u{feff}').trim();
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_in_code ^= is_fence;
        (!is_in_code && !is_fence && !line.is_empty()).then_some(line)
    })
}

fn is_mostly_words(output: Output) -> bool {
    let (mut lines, mut all, mut plain) = (0, 0, 0);
    for line in sentences(output) {
        lines += 1;
        for word in line.split_whitespace().map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()))
        {
            all += word.len();
            plain += if word.chars().all(|c| c.is_alphabetic() || !c.is_ascii() || c == '\'') {
                word.len()
            } else {
                0
            };
        }
    }
    plain * 100 >= all * PLAIN_WORDS_PERCENT && plain >= lines * PLAIN_BYTES_PER_LINE
}

fn is_box(line: &str) -> bool {
    let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
    ["[ ]", "[x]", "[X]", "☐", "☑"].iter().any(|tick| item.starts_with(tick))
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=MOST_STEP_DIGITS).contains(&(line.len() - rest.len()))
        && [". ", ") ", "、"].iter().any(|end| rest.starts_with(end))
}

fn is_step_heading(line: &str) -> bool {
    let mut words = line.trim_start_matches(['#', '*', ' ']).split(' ');
    words.next().is_some_and(|first| STEP_HEADINGS.iter().any(|word| first.eq_ignore_ascii_case(word)))
        && words.next().is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

fn reads_as_plan(output: Output) -> bool {
    let lines: Vec<_> = sentences(output).collect();
    let count = |is_one: fn(&str) -> bool| lines.iter().filter(|line| is_one(line)).count();
    let steps = count(|line| is_numbered(line.trim_start_matches(['#', '*', ' '])));
    lines.first().is_some_and(|title| title.len() < TITLE_BYTES && has_plan_word(title))
        || count(is_box).max(count(is_step_heading)) >= FEWEST_BOXES
        || steps >= FEWEST_STEPS && steps * LINES_PER_STEP >= lines.len()
}

/// Such as an issue's text. Build logs count steps too, so only open boxes show a plan here.
fn is_printed_checklist(output: Output) -> bool {
    output.text.contains("[ ] ")
        && !output.text.contains("\n@@ ")
        && sentences(output).filter(|line| is_box(line)).count() >= FEWEST_BOXES
}
