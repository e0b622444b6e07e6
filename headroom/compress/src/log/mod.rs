//! The general path, for any output of no special shape: test runs, builds, logs and traces.
//!
//! It knows no tool. Lines are read for signs of failure, grouped by template to find what is rare,
//! valued together with what explains them, and then picked while they add something new.

mod comparisons;
mod details;
mod kinds;
mod neighbours;
mod notes;
mod select;
mod worth;

use kinds::Groups;
pub(crate) use notes::describe_routine;

use crate::{
    columns::MIN_ROWS,
    crop,
    document::Document,
    signs::{self, Level, Role, Signs},
    view::{Style, View},
};

pub(crate) struct Log<'a> {
    pub document: &'a Document<'a>,
    pub signs: Vec<Signs>,
    pub messages: Groups,
    pub families: Groups,
    /// How much a line outside the routine means, up to 1: more when most is routine and such lines are few.
    salience: f32,
    /// How many different messages each family has.
    variety: Vec<u32>,
}

pub(crate) fn shorten<'a>(document: &'a Document<'a>) -> View<'a> {
    let log = Log::new(document);
    let mut view = View::new(document, Style::Gaps);
    notes::count_by_file(&log, &mut view);
    let said = select::select(&log, worth::appraise(&log), &mut view);
    if view.kept().count() < 3
        && document.text(0) != document.text(1)
        && log.signs.iter().all(|signs| signs.level < Level::Failure)
    {
        // Nothing stood out, so the ends are the best guess.
        for line in [0, log.len() - 1].into_iter().chain(1..log.len().min(3)) {
            if !view.has(line) {
                view.offer(100, [(line, shown(document.text(line), 200))]);
            }
        }
    }
    drop_empty_promises(&log, &mut view);
    view.close_small_gaps(|line| log.signs[line].level > Level::Plain || !log.is_routine(line));
    notes::count_by_folder(&log, &mut view);
    notes::count_cuts(&log, &said, &mut view);
    view
}

/// A heading whose own lines are cut would seem to introduce the next line shown.
fn drop_empty_promises(log: &Log<'_>, view: &mut View<'_>) {
    let kept: Vec<_> = view.kept().collect();
    for pair in kept.windows(2) {
        let (line, next, signs) = (pair[0], pair[1], log.signs[pair[0]]);
        let is_heading = signs.level == Level::Plain
            && signs.role == Role::Text
            && !signs.located
            && log.document.text(line).ends_with(':');
        if is_heading
            && next > line + 8
            && !log.document.text(next).ends_with(':')
            && log.signs[next].indent <= signs.indent
        {
            view.remove(line);
        }
    }
}

/// A line in about `width` bytes, with the words that report trouble among them.
pub(crate) fn shown(text: &str, width: usize) -> String {
    if text.len() > 4_000 {
        return crop::ends(text, width, signs::focus(text));
    }
    let text = crop::bulk(&if text.ends_with(['│', '|']) && text.contains("    ") {
        crop::unboxed(text)
    } else {
        text.to_owned()
    });
    crop::ends(&text, width, (text.len() > width).then(|| signs::focus(&text)).flatten())
}

impl<'a> Log<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        let mut signs: Vec<_> = document.texts().map(Signs::of).collect();
        neighbours::settle(document, &mut signs);
        let messages = kinds::messages(document, &signs);
        let families = kinds::families(document, &signs, &messages);
        let routine = (0..signs.len()).filter(|&line| families.peers(line).len() >= MIN_ROWS).count();
        let scarcity = (25.0 / (signs.len() - routine + 1) as f32).sqrt().min(1.0);
        Self {
            document,
            variety: families.variety(&messages),
            salience: (routine as f32 / signs.len() as f32).powi(2) * scarcity,
            signs,
            messages,
            families,
        }
    }

    pub fn len(&self) -> usize {
        self.signs.len()
    }

    /// Whether many lines are like this one. In a family that repeats a few messages, a lone one is not routine.
    pub fn is_routine(&self, line: usize) -> bool {
        let family = self.families.peers(line).len();
        let repeats_itself = self.variety[self.families.id(line) as usize] as usize * 3 <= family;
        family >= MIN_ROWS && !(repeats_itself && self.messages.peers(line).len() == 1)
    }

    /// Whether a blank line or a rule comes before this line.
    pub fn opens_paragraph(&self, line: usize) -> bool {
        self.document.follows_blank(line)
            || self.signs[line - 1].role == Role::Decoration && self.signs[line - 1].indent == 0
    }

    pub fn odd_lines(&self) -> impl Iterator<Item = usize> {
        kinds::odd_lines(self.document, &self.signs, &self.families).into_keys()
    }

    /// Whether this line is only a location with a colon, and so belongs to the report below it.
    pub fn is_location_heading(&self, line: usize) -> bool {
        let (signs, text) = (self.signs[line], self.document.text(line));
        signs.located
            && signs.indent == 0
            && signs.level == Level::Plain
            && text.ends_with(':')
            && !text.contains(' ')
            && self.signs.get(line + 1).is_some_and(|next| next.role == Role::Quote)
    }

    /// Whether this line gives the location of the message indented below it.
    fn is_located_heading(&self, line: usize) -> bool {
        self.signs[line].located
            && self.document.text(line).ends_with(':')
            && self.signs.get(line + 1).is_some_and(|next| next.role == Role::Diagnostic && !next.located)
    }

    /// Whether details may follow this line.
    pub fn opens_report(&self, line: usize) -> bool {
        let signs = self.signs[line];
        signs.level > Level::Plain && !matches!(signs.role, Role::Comparison | Role::Totals)
            || signs.role == Role::Title
    }

    /// Whether `line` still belongs to the report at `head`, given that the lines between them do.
    pub fn continues_report(&self, head: usize, line: usize) -> bool {
        let (top, signs) = (self.signs[head], self.signs[line]);
        let is_nested = signs.indent > top.indent
            && !signs.stamped
            && (top.role == Role::Title || top.level == Level::Warning && !signs.located)
            && signs.role != Role::Title;
        let is_next_report = self.opens_report(line)
            && !is_nested
            && (signs.level >= top.level.min(Level::Warning) || signs.role == Role::Title);
        let is_next_entry = top.stamped
            && signs.stamped
            && signs.indent <= top.indent
            && signs.role == Role::Text
            && self.is_routine(line);
        let text = self.document.text(line);
        let announced = self.document.text(line - 1).ends_with(':');
        let opens_paragraph =
            self.document.follows_blank(line) && signs.indent == 0 && signs.role == Role::Text;
        let is_next_paragraph = opens_paragraph
            && !announced
            && (signs::is_file_heading(text) || signs.located == text.ends_with(':') && line > head + 1);
        !(is_next_report
            || self.is_location_heading(line)
            || self.is_located_heading(line)
            || is_next_entry
            || is_next_paragraph
            || signs.role == Role::Totals && !is_nested
            || matches!(signs.role, Role::Passing | Role::Announcement | Role::Progress))
    }

    /// The line that says what `line` is about: the one it is nested in, or the statement that it answers.
    fn context(&self, line: usize) -> Option<usize> {
        let signs = self.signs[line];
        let context = if signs.indent > 0 {
            (0..line).rev().take(200).find(|&above| self.signs[above].indent < signs.indent)
        } else {
            line.checked_sub(1).filter(|_| {
                (signs.level == Level::Failure
                    || self.signs.get(line + 1).is_some_and(|next| next.role == Role::Frame))
                    && !self.opens_paragraph(line)
            })
        };
        context.filter(|&context| {
            self.signs[context].role == Role::Text
                && signs.role != Role::Frame
                && self.signs[context].indent <= signs.indent
        })
    }
}
