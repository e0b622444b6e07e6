//! Counts what was cut, so that neither the ordinary case nor further failures go unseen.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Log;
use crate::{
    signs::{self, Level, Role},
    tally::{counted, tally, with_counts},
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
            _ if signs.indent == 0 && !text.contains(' ') && signs::is_file(text) => heading = Some(text),
            _ => {}
        }
    }
    let counts = tally(files.iter().copied());
    if files.len() >= 20 && counts.len() > 1 {
        let (folder, counts) = crate::tally::under_common_folder(&counts);
        view.footer(format!(
            "{} messages by file{folder}: {}",
            files.len(),
            with_counts(&counts, view.budget / 5)
        ));
    }
}

pub(super) fn count_cuts(log: &Log<'_>, view: &mut View<'_>) {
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
    let unseen = |level: Level| {
        let is_unseen = |&line: &usize| {
            log.signs[line].level == level
                && !view.has(line)
                && !counted_messages.contains(&log.messages.id(line))
        };
        (0..log.len()).filter(is_unseen).count()
    };
    let others =
        [(unseen(Level::Failure), "other error line"), (unseen(Level::Warning), "other warning line")];
    let others: Vec<_> =
        others.iter().filter(|other| other.0 > 0).map(|&(count, noun)| counted(count, noun)).collect();
    if !others.is_empty() {
        view.footer(format!("{} cut", others.join(", ")));
    }
    view.describe_gaps(|gap| {
        describe_routine(log, gap).filter(|routine| routine.0 >= MIN_RUN).map(|routine| routine.1)
    });
}

/// The commonest thing in a gap: how many lines it has, and a note on them.
pub(crate) fn describe_routine(log: &Log<'_>, gap: Range<usize>) -> Option<(usize, String)> {
    let with_role = |role: Role| gap.clone().filter(|&line| log.signs[line].role == role).count();
    let (passing, frames) = (with_role(Role::Passing), with_role(Role::Frame));
    if passing * 8 >= gap.len() {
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
    let &(family, count) = tally(texts.clone().map(|line| log.families.id(line))).first()?;
    let mut members =
        texts.filter(|&line| log.families.id(line) == family).map(|line| log.document.text(line));
    let telling = |field: &&str| {
        field.len() <= 16 && field.contains(char::is_alphanumeric) && !field.contains(['-', '/'])
    };
    let mut shared: Vec<_> = members
        .next()?
        .split_ascii_whitespace()
        .take(12)
        .filter(telling)
        .filter(|field| field.matches(':').count() < 2)
        .collect();
    for text in members {
        shared.retain(|&field| text.split_ascii_whitespace().any(|other| other == field));
    }
    shared.truncate(4);
    (!shared.is_empty() && count * 4 >= gap.len()).then(|| (count, format!("{count}× {}", shared.join(" "))))
}
