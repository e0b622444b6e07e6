//! Counts what was cut, so that neither the ordinary case nor further failures go unseen.
//!
//! A count such as `69× INFO GET 200` is of the lines that have those very words. It says nothing of what
//! they mean, so it stays true however a line was misread.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Log;
use crate::{
    budget::part,
    line::{self, Level, Role},
    recognise::Region,
    tally::{List, tally},
    text::{has_layout, is_share},
    unit::{Class, Unit},
    view::{Style, View},
};

/// Where this many lines end in a file, the output is a list of them.
const FILE_LINES_PERCENT: usize = 80;
/// One result may take up to ten lines, so this many passes make a gap one of passes.
const PASSES_PERCENT: usize = 10;
/// A smaller family is not what a gap is about.
const FAMILY_PERCENT: usize = 25;
const HTTP_STATUSES: Range<u16> = 100..600;
/// A shorter run of routine is not worth the tokens of a count.
const MIN_RUN: usize = 8;
/// The counts must cover this much of a gap, or they would pass for all of it.
const MIN_COVERED_PERCENT: usize = 30;
/// A note with more labels or words than these takes longer to read than a sample line.
const MAX_ROUTINE_LABELS: usize = 2;
const MAX_ALARM_LABELS: usize = 4;
const MAX_LABEL_WORDS: usize = 4;
/// Long enough for a linter's rule or an exception's class.
const MAX_WORD_BYTES: usize = 40;
/// Words are looked for among this many of a line's first fields.
const LABEL_REACH: usize = 12;
/// With fewer messages than this, in fewer files, the lines shown say where they are.
const MIN_MESSAGES: usize = 20;
const MIN_FILES: usize = 6;
/// A file stands out if it has this share of the median file's messages.
const UNEVEN_PERCENT: usize = 150;

/// Says where the diagnostics are, or which folders the lines name, when there are too many to show.
pub(super) fn count_files(log: &Log<'_>, region: &mut Region<'_>, budget: usize) {
    let files: Vec<_> = (0..log.len()).filter_map(|line| file_of_message(log, line)).collect();
    let counts = tally(files.iter().copied());
    if counts.len() > 1 && (files.len() >= MIN_MESSAGES || counts.len() >= MIN_FILES) {
        // Where the files have about as many each, a few examples say it all.
        let is_uneven = counts[0].1 * 100 >= counts[counts.len() / 2].1 * UNEVEN_PERCENT;
        let tokens = if is_uneven { part::for_columns(budget) } else { part::for_aside(budget) };
        region.offer(
            Class::Outline,
            Unit::list(List::of_paths(&format!("{} messages by file", files.len()), &counts, tokens)),
        );
    }
    let last_file = |text| {
        str::split_ascii_whitespace(text)
            .next_back()
            .filter(|field| line::is_file(field) && !field.contains(':'))
    };
    if log.lines.percent(|text| last_file(text).is_some()) > FILE_LINES_PERCENT {
        let files: Vec<_> = log.lines.texts().filter_map(last_file).collect();
        region.offer_all(Class::Sample, List::by_folder(&files, part::for_list(budget)).map(Unit::list));
    }
}

/// The file that a diagnostic is about, from its own line or from the heading above.
fn file_of_message<'a>(log: &Log<'a>, line: usize) -> Option<&'a str> {
    let (traits, text) = (log.traits[line], log.text(line));
    let is_arrow =
        || line > 0 && log.traits[line - 1].level >= Level::Warning && line::body(text).starts_with("--> ");
    if traits.is_located && (traits.role == Role::Diagnostic || is_arrow()) {
        return line::place(line::body(text)).map(|place| place.file);
    }
    if traits.role != Role::Diagnostic {
        return None;
    }
    let heading = log.headings.above(line).next()?;
    Some(log.text(heading).trim_start()).filter(|text| line::is_file_heading(text))
}

/// Adds the notes that depend on what was chosen.
pub(crate) fn annotate(log: &Log<'_>, view: &mut View<'_>) {
    let offset = log.lines.offset;
    let is_shown = |line: usize| {
        let earlier_states = (0..line).rev().take_while(|&state| !is_final(log, state));
        earlier_states.chain([line]).any(|state| view.shows(offset + state))
    };
    let is_cut: Vec<_> = (0..log.len()).map(|line| is_final(log, line) && !is_shown(line)).collect();
    let is_alarm = |line: usize| {
        log.traits[line].level > Level::Plain && !matches!(log.role(line), Role::Totals | Role::Passing)
    };
    let mut shown_messages = FxHashSet::default();
    for line in (0..log.len()).rev().filter(|&line| is_final(log, line) && is_alarm(line)) {
        if view.shows(offset + line) && shown_messages.insert(log.messages.id(line)) {
            let cut = log.messages.peers(line).iter().filter(|&&peer| is_cut[peer as usize]).count();
            count_repeats(log, line, cut).into_iter().for_each(|note| view.remark(offset + line, note));
        }
    }
    let described = if view.style() == Style::Gaps { describe_gaps(log, view, MIN_RUN) } else { Vec::new() };
    let is_counted = |line: usize| {
        let gap = described.get(described.partition_point(|gap| gap.end <= line));
        log.traits[line].level == Level::Failure && gap.is_some_and(|gap| gap.contains(&line))
    };
    let is_unseen = |&line: &usize| {
        is_alarm(line)
            && log.traits[line].level >= Level::Warning
            && !shown_messages.contains(&log.messages.id(line))
            && !is_counted(line)
    };
    let cut = (0..log.len()).filter(|&line| is_cut[line]);
    // A numbered form has no notes on its gaps to say how many items are missing.
    let items =
        cut.clone().filter(|&line| view.style() == Style::Numbered && log.role(line) == Role::Heading);
    let mut labels = item_labels(log, items);
    labels.extend(alarm_labels(log, cut.clone().filter(is_unseen)));
    if let Some(note) = write(&labels, &count(log, cut, &labels)) {
        view.footer(offset..offset + log.len(), format!("in cut lines: {note}"));
    }
}

/// Says that `cut` more lines have this one's message, unless that is too slight to matter.
fn count_repeats(log: &Log<'_>, line: usize, cut: usize) -> Option<String> {
    let is_slight = log.traits[line].level == Level::Trouble || !log.text(line).trim_start().contains(' ');
    if cut == 0 || is_slight && cut < MIN_RUN / 2 {
        return None;
    }
    Some(match line::rule(log.text(line)) {
        Some(rule) if log.role(line) == Role::Diagnostic => format!("+{cut} more {rule}"),
        _ => format!("+{cut} similar"),
    })
}

/// Says what each gap holds, where at least `min_lines` of its lines are alike. Gives the gaps described.
pub(crate) fn describe_gaps(log: &Log<'_>, view: &mut View<'_>, min_lines: usize) -> Vec<Range<usize>> {
    let offset = log.lines.offset;
    let mut described = Vec::new();
    for gap in view.gaps() {
        if gap.len() < min_lines || gap.start < offset || gap.end > offset + log.len() {
            continue;
        }
        // The rest of a redrawn line that is partly shown lies outside the gap's numbers.
        let first = (gap.start - offset..gap.end - offset).find(|&line| line == 0 || is_final(log, line - 1));
        let own = first.unwrap_or(gap.end - offset)..gap.end - offset;
        if let Some(note) = describe(log, own.clone(), min_lines) {
            view.describe_gap(&gap, note);
            described.push(own);
        }
    }
    described
}

/// Only the last state of a redrawn line is counted.
fn is_final(log: &Log<'_>, line: usize) -> bool {
    !log.lines.line(line).is_overwritten
}

/// Words that a line must all have, or one phrase.
type Label<'a> = Vec<&'a str>;

fn describe(log: &Log<'_>, gap: Range<usize>, min_lines: usize) -> Option<String> {
    let lines = gap.filter(|&line| is_final(log, line));
    let is_exception = |line: usize| log.traits[line].level > Level::Plain || log.role(line) == Role::Skipped;
    let mut labels = routine_labels(log, lines.clone().filter(|&line| !is_exception(line)));
    let routine = labels.len();
    let skips = lines.clone().filter(|&line| log.role(line) == Role::Skipped);
    labels.extend(
        tally(skips.filter_map(|line| line::result_word(log.text(line), Role::Skipped)))
            .iter()
            .take(2)
            .map(|word| vec![word.0]),
    );
    // Beside a count of the routine, failures must be counted too, and so must whatever would pass for routine.
    let is_counted = |&line: &usize| match log.traits[line].level {
        Level::Plain => false,
        Level::Failure => true,
        _ => label_of(log.text(line), &labels[..routine]).is_some(),
    };
    let alarms = alarm_labels(log, lines.clone().filter(is_counted));
    labels.extend(alarms);
    let mut counts = vec![0; labels.len()];
    for line in lines.clone() {
        let Some(label) = label_of(log.text(line), &labels) else { continue };
        if is_exception(line) && label < routine {
            return None;
        }
        counts[label] += 1;
    }
    let covered: usize = counts.iter().sum();
    let is_informative = counts.iter().any(|&count| count >= min_lines)
        && is_share(covered, lines.count(), MIN_COVERED_PERCENT);
    if is_informative { write(&labels, &counts) } else { None }
}

/// The words that the lines of the largest families share.
fn routine_labels<'a>(log: &Log<'a>, lines: impl Iterator<Item = usize> + Clone) -> Vec<Label<'a>> {
    let total = lines.clone().count();
    let speaking = lines
        .filter(|&line| matches!(log.role(line), Role::Text | Role::Totals | Role::Step | Role::Passing));
    let is_passing = |&line: &usize| log.role(line) == Role::Passing;
    if is_share(speaking.clone().filter(is_passing).count(), total, PASSES_PERCENT) {
        let passes = speaking.filter(is_passing).map(|line| log.text(line));
        let words = tally(passes.clone().filter_map(|text| line::result_word(text, Role::Passing)));
        // `QUERY OK` is no test's result, so a word that always comes just before says what is counted.
        let label = |word: &'a str| {
            let before = |text: &'a str| {
                text.split([' ', ':'])
                    .filter(|field| !field.is_empty())
                    .take_while(|&field| field != word)
                    .last()
            };
            let first = passes
                .clone()
                .next()
                .and_then(before)
                .filter(|before| before.chars().all(char::is_alphabetic));
            match first {
                Some(shared) if passes.clone().all(|text| before(text) == first && text.contains(word)) => {
                    vec![shared, word]
                }
                _ => vec![word],
            }
        };
        return words.iter().take(MAX_ROUTINE_LABELS).map(|word| label(word.0)).collect();
    }
    let families = tally(speaking.clone().map(|line| log.families.id(line)));
    let large =
        families.iter().take(MAX_ROUTINE_LABELS).filter(|family| is_share(family.1, total, FAMILY_PERCENT));
    let texts = |family: usize| {
        speaking.clone().filter(move |&line| log.families.id(line) == family).map(|line| log.text(line))
    };
    let mut labels: Vec<_> =
        large.map(|family| shared_words(texts(family.0))).filter(|label| !label.is_empty()).collect();
    labels.sort_by_key(Vec::len);
    labels.dedup();
    labels
}

/// The words that the commonest kinds of these headings share.
fn item_labels<'a>(log: &Log<'a>, headings: impl Iterator<Item = usize>) -> Vec<Label<'a>> {
    let kinds = tally(headings.map(|line| log.messages.peers(line)[0] as usize));
    let texts = |first: usize| log.messages.peers(first).iter().map(|&line| log.text(line as usize));
    let many =
        kinds.iter().filter(|kind| log.messages.peers(kind.0).len() >= MIN_RUN).take(MAX_ROUTINE_LABELS);
    many.map(|kind| shared_words(texts(kind.0))).filter(|label| !label.is_empty()).collect()
}

fn shared_words<'a>(mut texts: impl Iterator<Item = &'a str>) -> Label<'a> {
    let is_status = |word: &str| word.parse::<u16>().is_ok_and(|status| HTTP_STATUSES.contains(&status));
    let is_informative = |word: &&str| {
        (2..=MAX_WORD_BYTES).contains(&word.len()) && word.chars().all(char::is_alphabetic) || is_status(word)
    };
    let fields = texts.next().unwrap_or("").split_ascii_whitespace().take(LABEL_REACH);
    // What comes before a time is its date.
    let date_fields = fields.clone().position(|field| has_layout(field, "00:00:00")).unwrap_or(0);
    let fields = fields.skip(date_fields);
    let words =
        fields.map(|field| field.trim_start_matches("level=").trim_matches(['"', '[', ']', ':', ',']));
    let mut shared: Vec<_> = tally(words.filter(is_informative)).into_iter().map(|word| word.0).collect();
    for text in texts {
        shared.retain(|word| has_word(text, word));
        if shared.is_empty() {
            break;
        }
    }
    shared.truncate(MAX_LABEL_WORDS);
    shared
}

/// The rules or the words by which these lines report trouble, the commonest first.
fn alarm_labels<'a>(log: &Log<'a>, lines: impl Iterator<Item = usize>) -> Vec<Label<'a>> {
    let word = |line: usize| {
        let text = log.text(line);
        let rule = if log.role(line) == Role::Diagnostic { line::rule(text) } else { None };
        rule.or_else(|| line::trouble_word(text))
            .filter(|word| word.len() <= MAX_WORD_BYTES && !word.contains(','))
    };
    tally(lines.filter_map(word)).iter().take(MAX_ALARM_LABELS).map(|word| vec![word.0]).collect()
}

fn count(log: &Log<'_>, lines: impl Iterator<Item = usize>, labels: &[Label<'_>]) -> Vec<usize> {
    let mut counts = vec![0; labels.len()];
    if !labels.is_empty() {
        lines.filter_map(|line| label_of(log.text(line), labels)).for_each(|label| counts[label] += 1);
    }
    counts
}

/// A line counts once, under the last label whose words it has: `ok 4 # skip` is a skip.
fn label_of(text: &str, labels: &[Label<'_>]) -> Option<usize> {
    labels.iter().rposition(|label| label.iter().all(|word| has_word(text, word)))
}

fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.as_bytes(), word.as_bytes());
    let joins = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    memchr::memchr_iter(word[0], text).any(|at| {
        text[at..].starts_with(word) && !joins(text[..at].last()) && !joins(text.get(at + word.len()))
    })
}

fn write(labels: &[Label<'_>], counts: &[usize]) -> Option<String> {
    let parts = labels.iter().zip(counts).filter(|part| *part.1 > 0);
    let parts: Vec<_> = parts
        .map(|(label, count)| match label[..] {
            [phrase] if phrase.contains(' ') => format!("{count}× \"{phrase}\""),
            _ => format!("{count}× {}", label.join(" ")),
        })
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
