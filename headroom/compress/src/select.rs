//! Spends the budget on the units of all regions, class by class.

use rustc_hash::FxHashSet;

use crate::{
    budget::{self, Outcome},
    document::Document,
    line,
    recognise::{Region, log},
    tally::{List, listed},
    text::{counted, first_bytes, is_number, starts_with_digit},
    unit::{Class, Note, Unit},
    view::{Pick, Style, View},
};

/// The marker, and the note on the first gap.
const MARKER_TOKENS: usize = 34;
/// A file is read again before it is used, so its short form is a map, and gets less room for the rest.
const FILE_SPARE_PERCENT: usize = 75;
/// The brackets and the line break of a note.
const NOTE_TOKENS: usize = 2;
/// A list with less room than this would name too little to be of use.
const MIN_LIST_TOKENS: usize = 12;
/// After this many units in a row that do not fit, the rest of their class is not tried.
const MAX_MISFITS: usize = 24;
/// How much of a line is compared with what is shown already.
const COMPARED_BYTES: usize = 300;

pub(crate) fn select<'a>(document: &'a Document<'a>, regions: &[Region<'a>]) -> View<'a> {
    let outcome = regions.iter().map(|region| region.outcome).max().unwrap_or(Outcome::Clean);
    let largest = regions.iter().max_by_key(|region| region.lines.len());
    let mut selector = Selector {
        view: View::new(document, largest.map_or(Style::Gaps, |region| region.style)),
        budget: budget::for_output(document.tokens, outcome),
        spent: MARKER_TOKENS,
        is_file: document.path.is_some(),
        words: FxHashSet::default(),
        sentences: FxHashSet::default(),
    };
    Class::ALL.into_iter().for_each(|class| selector.take_class(class, regions));
    let mut view = selector.view;
    view.close_small_gaps();
    // Only whole lines can be counted: not those of a thinned document, nor some states of a redrawn line.
    let is_whole =
        |region: &&Region<'_>| !document.is_thinned && !document.lines[region.range().end - 1].is_overwritten;
    regions.iter().filter(is_whole).for_each(|region| count_what_is_cut(region, &mut view));
    view
}

fn count_what_is_cut<'a>(region: &Region<'a>, view: &mut View<'a>) {
    if let Some((noun, lines)) = &region.items {
        let cut = lines.iter().filter(|&&line| !view.shows(region.lines.offset + line)).count();
        if cut > 0 {
            let more = if cut < lines.len() { "more " } else { "" };
            view.footer(region.range(), format!("{} cut", counted(cut, &format!("{more}{noun}"))));
        }
    }
    let offset = region.lines.offset;
    for list in region.lists.iter().map(|list| offset + list.start..offset + list.end) {
        let cut = list.clone().filter(|&line| !view.shows(line)).count();
        // Unless its heading or an item is shown, nobody knows of the list.
        if cut > 0 && (cut < list.len() || view.shows(list.start - 1)) {
            let noun = if cut < list.len() { "more item" } else { "item" };
            view.footer(list, format!("{} cut", counted(cut, noun)));
        }
    }
    if let Some(log) = &region.log {
        log::notes::annotate(log, view);
    }
}

struct Selector<'a> {
    view: View<'a>,
    budget: usize,
    spent: usize,
    is_file: bool,
    /// The words of the lines shown.
    words: FxHashSet<&'a str>,
    /// The same, line by line.
    sentences: FxHashSet<Vec<&'a str>>,
}

impl<'a> Selector<'a> {
    /// Regions take turns, so that one command's output cannot crowd out another's. The last goes first.
    fn take_class(&mut self, class: Class, regions: &[Region<'a>]) {
        let is_spare = self.is_file && class >= Class::Context;
        let budget = if is_spare { self.budget * FILE_SPARE_PERCENT / 100 } else { self.budget };
        let limit = budget * class.limit_percent() / 100;
        let rounds = regions.iter().map(|region| region.units[class as usize].len()).max().unwrap_or(0);
        let mut misfits = 0;
        for round in 0..rounds {
            for region in regions.iter().rev() {
                let Some(unit) = region.units[class as usize].get(round) else { continue };
                if self.spent >= limit || misfits > MAX_MISFITS {
                    return;
                }
                if self.is_wanted(unit, region) {
                    misfits = if self.take(unit, region, limit - self.spent) { 0 } else { misfits + 1 };
                }
            }
        }
    }

    fn is_wanted(&self, unit: &Unit, region: &Region<'a>) -> bool {
        if unit.only_with.is_some_and(|line| !self.view.shows(region.lines.offset + line)) {
            return false;
        }
        !unit.must_be_new || self.is_new(region.lines.text(unit.spans[0].line))
    }

    /// Where room is short, a line must have a new word. Where it is ample, a new order of words will do.
    fn is_new(&self, text: &str) -> bool {
        if budget::is_ample(self.budget) {
            !self.sentences.contains(&words(text).collect::<Vec<_>>())
        } else {
            words(text).any(|word| !self.words.contains(word))
        }
    }

    /// Shows the unit if it fits in `room` tokens.
    fn take(&mut self, unit: &Unit, region: &Region<'a>, room: usize) -> bool {
        let offset = region.lines.offset;
        let mut picks: Vec<_> = unit
            .spans
            .iter()
            .map(|span| Pick {
                line: offset + span.line,
                bytes: span.crop.apply(region.lines.text(span.line)),
            })
            .collect();
        picks.sort_by_key(|pick| pick.line);
        let note = match &unit.note {
            Some(Note::Remark(text) | Note::Footer(text)) => Some(text.clone()),
            Some(Note::List(_)) if room < MIN_LIST_TOKENS => return false,
            Some(Note::List(list)) => Some(write_list(list, room)),
            None => None,
        };
        let cost =
            self.view.cost(&picks) + note.as_ref().map_or(0, |note| budget::estimate(note) + NOTE_TOKENS);
        if cost > room && !matches!(unit.note, Some(Note::List(_))) {
            return false;
        }
        self.spent += cost;
        for pick in picks {
            if region.log.is_some() && !self.view.shows(pick.line) {
                let sentence: Vec<_> = words(region.lines.text(pick.line - offset)).collect();
                self.words.extend(&sentence);
                self.sentences.insert(sentence);
            }
            self.view.show(pick);
        }
        match (note, &unit.note) {
            (Some(note), Some(Note::Remark(_))) => self.view.remark(offset + unit.spans[0].line, note),
            (Some(note), _) => self.view.footer(region.range(), note),
            (None, _) => {}
        }
        true
    }
}

fn write_list(list: &List, room: usize) -> String {
    let room = room.saturating_sub(budget::estimate(&list.opening) + MIN_LIST_TOKENS).min(list.max_tokens);
    format!("{}{}", list.opening, listed(list.items.iter().cloned(), list.total, room))
}

/// The words by which a line may be new. Times, durations and addresses differ without saying more.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let fields = line::body(first_bytes(text, COMPARED_BYTES)).split_ascii_whitespace();
    let words = fields.map(|field| field.trim_matches(|c: char| c.is_ascii_punctuation()));
    let is_position = |word: &str| word.split(':').all(is_number) && word.matches(':').count() <= 1;
    words.filter(move |word| !word.is_empty() && (!starts_with_digit(word) || is_position(word)))
}
