//! What explains a failure: its message, the values compared, its location and what led to it.

use rustc_hash::FxHashSet;

use super::{Log, Report};
use crate::{
    line::{self, Level, Role},
    text::is_drawn,
};

/// A shorter line that ends in a colon is a label, and promises nothing.
const SENTENCE_WORDS: usize = 4;
/// How many details of each sort a reader needs, and how many more help.
const MESSAGES: Quota = Quota { main: 2, side: 4 };
const COMPARED: Quota = Quota { main: 6, side: 8 };
const PLACES: Quota = Quota { main: 1, side: 2 };
const TEXTS: Quota = Quota { main: 2, side: 2 };
/// How far from a message its location is looked for.
const LOCATION_REACH: usize = 20;
const PARAGRAPH_REACH: usize = 8;
/// How far above an exception its traceback's frames are looked for.
const TRACEBACK_REACH: usize = 200;
/// A line with more words than this says more than where something is.
const MAX_LOCATION_WORDS: usize = 6;
/// How many lines above a failure may say what was being done.
const LEAD_IN_LINES: usize = 3;
/// No budget holds more of one report.
const MAX_DETAILS: usize = 80;

/// How much a reader needs a detail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Main,
    /// An item of a list of failures.
    Name,
    Side,
    Rest,
}

#[derive(Clone, Copy)]
struct Quota {
    main: usize,
    side: usize,
}

impl Quota {
    fn grant(self, lines: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (Need, usize)> {
        lines.into_iter().enumerate().map(move |(place, line)| {
            if place < self.main {
                (Need::Main, line)
            } else if place < self.main + self.side {
                (Need::Side, line)
            } else {
                (Need::Rest, line)
            }
        })
    }
}

/// A report's lines by what they tell.
#[derive(Default)]
struct Sorted {
    messages: Vec<usize>,
    compared: Vec<usize>,
    places: Vec<usize>,
    texts: Vec<usize>,
    others: Vec<(Need, usize)>,
}

impl Log<'_> {
    /// The lines that explain a report, the most needed first.
    pub(super) fn details(&self, report: &Report) -> Vec<(Need, usize)> {
        let Sorted { mut messages, compared, mut places, mut texts, others } = self.sort_lines(report);
        let first_message = messages.first().copied();
        self.keep_first_of_each(&mut messages, |line| Some(line::body(self.text(line))));
        self.keep_first_of_each(&mut places, |line| self.place_text(line));
        let lead_ins: Vec<_> = messages
            .iter()
            .take(MESSAGES.main + 1)
            .flat_map(|&message| self.lead_in(message, report.head + 1))
            .collect();
        // In a chain of errors, the last is the root or the outcome.
        if messages.len() > MESSAGES.main && !self.text(messages[messages.len() - 1]).starts_with("E ") {
            messages[MESSAGES.main - 1..].rotate_right(1);
        }
        let is_above_marked_message = |line: usize| {
            first_message.is_some_and(|message| line < message && self.text(message).starts_with("E "))
        };
        if places.first().is_some_and(|&line| self.is_innermost_last(line) || is_above_marked_message(line)) {
            places.reverse();
        }
        // The outermost of the program's own frames says what it was doing.
        if places.len() > PLACES.main + PLACES.side {
            places[PLACES.main + 1..].rotate_right(1);
        }
        places.extend(self.traceback_above(report.head).filter(|&frame| !self.traits[frame].is_in_library));
        // Only Python's own format prints just the failing line under a frame. Others open with its context.
        let source = places
            .first()
            .filter(|&&frame| self.text(frame).trim_start().starts_with("File "))
            .filter(|&&frame| self.role(frame + 1) == Role::Quote)
            .map(|frame| (Need::Side, frame + 1));
        // Between a title and its message stand the test's source or what it printed.
        let is_preamble = |line: &usize| {
            first_message.is_some_and(|message| *line < message)
                && (*line != report.head + 1 || self.lines.follows_blank(*line))
        };
        let preamble: Vec<_> = texts.extract_if(.., |line| is_preamble(line)).collect();
        let mut details: Vec<_> =
            MESSAGES.grant(messages).chain(COMPARED.grant(compared)).chain(PLACES.grant(places)).collect();
        details.extend(source.into_iter().chain(others));
        let quota = if first_message.is_some() { Quota { main: 1, ..TEXTS } } else { TEXTS };
        details.extend(quota.grant(texts));
        details.extend(Quota { main: 0, side: 1 }.grant(preamble.into_iter().rev()));
        details.extend(lead_ins);
        if self.role(report.head) != Role::Title {
            details.extend(self.lead_in(report.head, 0));
        } else if report.head > 0 && self.text(report.head - 1).starts_with("# ") {
            // In TAP, the comment above a result names its test.
            details.push((Need::Main, report.head - 1));
        }
        details.sort_by_key(|detail| detail.0);
        details.truncate(MAX_DETAILS);
        details
    }

    fn keep_first_of_each<'t>(&self, lines: &mut Vec<usize>, key: impl Fn(usize) -> Option<&'t str>) {
        let mut seen = FxHashSet::default();
        lines.retain(|&line| key(line).is_none_or(|key| seen.insert(key)));
    }

    fn sort_lines(&self, report: &Report) -> Sorted {
        let (head, mut sorted) = (report.head, Sorted::default());
        let names = self.listed_names(report);
        let mut has_trouble = false;
        // Where the lines of a failure carry a mark, those indented before them are the test's source.
        let last_marked = report.lines.clone().rfind(|&line| self.text(line).starts_with("E  ")).unwrap_or(0);
        for line in report.lines.clone().filter(|&line| line != head) {
            let (traits, body) = (self.traits[line], line::body(self.text(line)));
            match traits.role {
                _ if names.contains(&line) => sorted.others.push((Need::Name, line)),
                _ if line < last_marked && self.text(line).starts_with(' ') => {}
                _ if line < last_marked && body.starts_with('>') => sorted.others.push((Need::Side, line)),
                Role::Comparison if line::is_legend(body) => {}
                Role::Comparison | Role::Change => sorted.compared.push(line),
                Role::Quote
                    if body.contains("expected") && body.contains("found") || body.starts_with('❱') =>
                {
                    sorted.others.push((Need::Main, line))
                }
                Role::Quote if body.starts_with('>') || body.contains("^ ") || body.contains(">>>") => {
                    sorted.others.push((Need::Side, line))
                }
                Role::Quote => sorted.others.push((Need::Rest, line)),
                Role::Decoration
                | Role::Advice
                | Role::Heading
                | Role::Passing
                | Role::Skipped
                | Role::Announcement => {}
                Role::Diagnostic if !traits.is_in_library => sorted.messages.push(line),
                _ if traits.level == Level::Failure && body.contains(" != ") => sorted.compared.push(line),
                _ if traits.level == Level::Failure && !traits.is_located => sorted.messages.push(line),
                _ if traits.is_in_library => {}
                _ if traits.level == Level::Failure => sorted.messages.push(line),
                _ if traits.is_located => sorted.places.push(line),
                Role::Frame if line == head + 1 => sorted.others.push((Need::Side, line)),
                Role::Frame => {}
                _ if line > 0 && self.is_innermost_last(line - 1) => sorted.others.push((Need::Rest, line)),
                _ if traits.level > Level::Plain && !std::mem::replace(&mut has_trouble, true)
                    || self.is_announced(line) =>
                {
                    sorted.others.push((Need::Main, line))
                }
                _ if self.goes_with_successes(head, line) => {}
                _ => sorted.texts.push(line),
            }
        }
        sorted
    }

    /// The items under a head such as `failures:`.
    fn listed_names(&self, report: &Report) -> std::ops::Range<usize> {
        let first = report.head + 1;
        if !line::announces(self.text(report.head)) || self.role(report.head) == Role::Title {
            return first..first;
        }
        let is_item = |&line: &usize| {
            let text = self.text(line).trim_start();
            self.traits[line].indent == self.traits[first].indent
                && !text.trim_start_matches(['-', '*', ' ']).contains(' ')
        };
        first..first + (first..report.lines.end).take_while(is_item).count()
    }

    /// The line that a message cannot be shown without, if it does not say where it arose.
    pub(super) fn location_of(&self, report: &Report) -> Option<usize> {
        let head = report.head;
        let is_place = |&line: &usize| self.traits[line].is_located && !self.traits[line].is_in_library;
        if self.traits[head].is_in_library && self.role(head) == Role::Diagnostic {
            // What led into the library is traced above its message.
            return (0..head)
                .rev()
                .take(PARAGRAPH_REACH)
                .take_while(|&line| self.traits[line].is_located)
                .find(is_place);
        }
        if self.traits[head].is_located || matches!(self.role(head), Role::Title | Role::Heading) {
            return None;
        }
        if head > 0 && line::body(self.text(head)).starts_with("^ ") {
            // A caret points into the line above.
            return Some(head - 1);
        }
        let below = (head + 1..report.lines.end)
            .take(LOCATION_REACH)
            .find(is_place)
            .filter(|&line| !self.is_innermost_last(line));
        below.or_else(|| self.location_above(head).filter(is_place))
    }

    /// Some tools give the location first, on a line of its own.
    fn location_above(&self, head: usize) -> Option<usize> {
        let is_location = |&line: &usize| {
            let traits = self.traits[line];
            traits.is_located
                && traits.level == Level::Plain
                && (traits.role == Role::Text || self.is_innermost_last(line) && traits.indent == 0)
                && self.text(line).split(' ').count() <= MAX_LOCATION_WORDS
        };
        let mut above = (0..head).rev().take(PARAGRAPH_REACH);
        let over_quotes =
            above.clone().find(|&line| !matches!(self.role(line), Role::Quote | Role::Decoration));
        let opening = if self.lines.follows_blank(head) {
            None
        } else {
            above.find(|&line| self.lines.follows_blank(line))
        };
        over_quotes.filter(is_location).or(opening.filter(is_location))
    }

    /// The frames of a traceback that ends at `head`, innermost first.
    fn traceback_above(&self, head: usize) -> impl Iterator<Item = usize> {
        let is_inside = move |&line: &usize| {
            self.traits[line].indent > self.traits[head].indent
                || self.text(line).trim_start().starts_with(is_drawn)
        };
        (0..head)
            .rev()
            .take(TRACEBACK_REACH)
            .take_while(is_inside)
            .filter(|&line| self.is_innermost_last(line))
    }

    /// The lines just above a failure, which may be the statement or command that it answers.
    fn lead_in(&self, failure: usize, floor: usize) -> impl Iterator<Item = (Need, usize)> {
        let is_lead_in = move |&line: &usize| {
            let traits = self.traits[line];
            !self.lines.follows_blank(line + 1)
                && self.traits[failure].level == Level::Failure
                && !self.text(failure).starts_with("E ")
                && traits.role == Role::Text
                && !traits.is_in_library
                && (traits.indent <= self.traits[failure].indent || floor > 0)
                && !(self.is_routine(line) && (traits.is_timed || self.traits[failure].is_located))
        };
        Quota { main: 0, side: 1 }.grant((floor..failure).rev().take(LEAD_IN_LINES).take_while(is_lead_in))
    }

    /// The lines that a detail makes no sense without.
    pub(super) fn companions(&self, line: usize) -> Vec<usize> {
        let mut companions = self.rest_of_comparison(line);
        if line > 0 && self.role(line) == Role::Frame {
            // Rust and Go put a frame's function on one line and its location on the next.
            let above = self.traits[line - 1];
            if above.role == Role::Frame && !above.is_located && self.traits[line].indent > above.indent {
                companions.push(line - 1);
            }
        } else if line > 0
            && (self.is_announced(line) || self.is_innermost_last(line - 1) && self.traits[line].indent > 0)
        {
            companions.push(line - 1);
        }
        companions
    }

    /// Whether the line before ends by promising this one.
    fn is_announced(&self, line: usize) -> bool {
        let Some(above) = line.checked_sub(1) else { return false };
        let (text, traits) = (self.text(above), self.traits[above]);
        line::announces(text)
            && (traits.level > Level::Plain
                || traits.role == Role::Comparison
                || text.split_whitespace().nth(SENTENCE_WORDS - 1).is_some())
    }

    /// A frame of a Python traceback. Python's crash dumps run the other way, and lack the comma.
    fn is_innermost_last(&self, line: usize) -> bool {
        if self.role(line) != Role::Frame {
            return false;
        }
        let body = line::body(self.text(line));
        body.starts_with("File ") && body.contains(", in ") == body.contains(" in ")
            || line::is_call_site(body)
    }

    /// Whether `line` is far commoner than the failure, and so says nothing about it.
    fn goes_with_successes(&self, head: usize, line: usize) -> bool {
        self.is_routine(line)
            && self.families.peers(line).len() > 2 * self.families.peers(head).len() + PARAGRAPH_REACH
    }
}
