//! Counts what was cut, so that neither the ordinary case nor further failures go unseen.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Log, select::telling_terms, worth::is_advice};
use crate::{
    document::is_number,
    signs::{self, Level, Role},
    tally::{by_folder, counted, tally, under_common_folder, with_counts},
    view::View,
};

/// A shorter run of routine is not worth the tokens of a count.
const MIN_RUN: usize = 8;

/// Where the diagnostics are, when there are too many to show.
pub(super) fn count_by_file(log: &Log<'_>, view: &mut View<'_>) {
    let mut heading = None;
    let mut files = Vec::new();
    for (text, signs) in log.document.texts().zip(&log.signs) {
        match signs.role {
            Role::Diagnostic => files.extend(signs::place(text).map(|place| place.file).or(heading)),
            Role::Text
                if signs.located
                    && !signs.library
                    && (text.contains("--> ")
                        || signs.indent == 0
                            && signs.level == Level::Plain
                            && text.ends_with(':')
                            && !text.contains(" from ")) =>
            {
                files.extend(signs::place(text).map(|place| place.file));
            }
            _ if signs::is_file_heading(text.trim_start()) && !signs.located && signs.indent < 4 => {
                heading = Some(text.trim_start())
            }
            _ => {}
        }
    }
    let counts = tally(files.iter().copied());
    if (files.len() >= 20 || counts.len() >= 6) && counts.len() > 1 {
        let (folder, counts) = under_common_folder(&counts);
        let is_uneven = counts[0].1 * 2 >= counts[counts.len() / 2].1 * 3;
        let by_file = with_counts(&counts, if is_uneven { view.budget / 4 } else { 35 });
        view.footer(format!("{} messages by file{folder}: {by_file}", files.len()));
    }
}

/// Where the files are, when most lines end in one.
pub(super) fn count_by_folder(log: &Log<'_>, view: &mut View<'_>) {
    let last_field = |text| str::split_ascii_whitespace(text).next_back();
    let is_file = |field: &&str| signs::is_file(field) && !field.contains(':');
    if log.document.share(|text| last_field(text).as_ref().is_some_and(is_file)) > 0.8 && view.room(80) > 20 {
        let files: Vec<_> = log.document.texts().filter_map(last_field).filter(is_file).collect();
        by_folder(&files, view.room(80).min(100)).into_iter().for_each(|note| view.footer(note));
    }
}

pub(super) fn count_cuts(log: &Log<'_>, said: &FxHashSet<&str>, view: &mut View<'_>) {
    let mut counted_messages = FxHashSet::default();
    let alarming: Vec<_> = view
        .kept()
        .filter(|&line| log.signs[line].level > Level::Plain && log.signs[line].role != Role::Totals)
        .collect();
    for &line in alarming.iter().rev().filter(|&&line| counted_messages.insert(log.messages.id(line))) {
        let cut = log.messages.peers(line).iter().filter(|&&peer| !view.has(peer as usize)).count();
        if cut > 0 {
            view.remark(line, format!("+{cut} similar"));
        }
    }
    let is_unseen = |&line: &usize| {
        let text = log.document.text(line);
        log.signs[line].level >= Level::Warning
            && !view.has(line)
            && !counted_messages.contains(&log.messages.id(line))
            && !is_advice(text)
            && telling_terms(text).any(|term| !said.contains(term))
    };
    let unseen: Vec<_> = (0..log.len()).filter(is_unseen).collect();
    let errors = unseen.iter().filter(|&&line| log.signs[line].level == Level::Failure).count();
    let others = [(errors, "other error line"), (unseen.len() - errors, "other warning line")];
    let others: Vec<_> =
        others.iter().filter(|other| other.0 > 0).map(|&(count, noun)| counted(count, noun)).collect();
    if !others.is_empty() {
        let rules = tally(
            unseen
                .iter()
                .filter(|&&line| log.signs[line].role == Role::Diagnostic)
                .filter_map(|&line| signs::rule(log.document.text(line))),
        );
        let rules =
            if rules.is_empty() { String::new() } else { format!(", with {}", with_counts(&rules, 50)) };
        view.footer(format!("{} cut{rules}", others.join(", ")));
    }
    view.describe_gaps(|gap| {
        // A count of the ordinary lines alone would pass for all that the gap holds.
        let errors = gap.clone().filter(|&line| log.signs[line].level == Level::Failure).count();
        let (count, routine) = describe_routine(log, gap).filter(|routine| routine.0 >= MIN_RUN)?;
        Some(if errors > 0 && (errors != count || !routine.contains('×')) {
            format!("{routine}, {}", counted(errors, "error line"))
        } else {
            routine
        })
    });
}

/// The commonest thing in a gap: how many lines it has, and a note on them.
pub(crate) fn describe_routine(log: &Log<'_>, gap: Range<usize>) -> Option<(usize, String)> {
    let with_role = |role: Role| gap.clone().filter(|&line| log.signs[line].role == role).count();
    let (passing, frames) = (with_role(Role::Passing), with_role(Role::Frame));
    if passing * 10 >= gap.len() {
        return Some((passing, format!("{passing} passing")));
    }
    if frames * 2 >= gap.len() {
        return Some((frames, "stack frames".to_owned()));
    }
    let is_progress =
        |&line: &usize| log.signs[line].role == Role::Progress || log.document.lines[line].overwritten;
    if gap.clone().all(|line| is_progress(&line)) {
        return Some((gap.len(), "progress".to_owned()));
    }
    let texts = gap
        .clone()
        .filter(|&line| matches!(log.signs[line].role, Role::Text | Role::Totals) && !is_progress(&line));
    let describe = |&(family, count): &(u32, usize)| {
        let members = texts.clone().filter(|&line| log.families.id(line) == family);
        let shared = shared_words(members.map(|line| log.document.text(line)));
        (!shared.is_empty() && count * 4 >= gap.len()).then(|| (count, format!("{count}× {shared}")))
    };
    // Where two kinds of line take turns, either alone would pass for all.
    let (counts, notes): (Vec<_>, Vec<_>) =
        tally(texts.clone().map(|line| log.families.id(line))).iter().take(2).map_while(describe).unzip();
    let count: usize = counts.iter().sum();
    (count * 3 >= gap.len() * 2).then(|| (count, notes.join(", ")))
}

/// The words and status codes that these lines have in the same places, such as `INFO GET/POST 200`.
fn shared_words<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let is_telling = |word: &str| match word.len() {
        3 if is_number(word) => word < "600",
        length => (2..=16).contains(&length) && word.chars().all(char::is_alphabetic),
    };
    let mut places: [Option<Vec<&str>>; 12] = std::array::from_fn(|_| Some(Vec::new()));
    for text in lines {
        let mut fields = text.split_ascii_whitespace();
        for place in &mut places {
            let field = fields.next().unwrap_or("");
            let Some(words) = place else { continue };
            let word = field.trim_start_matches("level=").trim_matches(['"', '[', ']', ':', ',']);
            if words.contains(&word) {
                continue;
            }
            words.push(word);
            let is_code = word.len() == 3 || !word.contains(char::is_lowercase);
            if !is_telling(word) || words.len() > if is_code { 3 } else { 1 } {
                *place = None;
            }
        }
    }
    let mut shared: Vec<_> = places.iter().flatten().take(4).map(|words| words.join("/")).collect();
    shared.dedup();
    shared.join(" ")
}
