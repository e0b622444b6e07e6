//! Which headings a line stands under. Without them it would seem to belong to an earlier part of the output.

use rustc_hash::FxHashMap;

use super::templates::Groups;
use crate::{
    columns::MIN_ROWS,
    command::Command,
    document::Lines,
    line::{self, Level, Role, Traits},
    tally::tally,
    text::{is_most, is_wordless},
};

/// The style of a file's name above its messages, and of a line that opens paragraph after paragraph.
const FILE_STYLE: u16 = u16::MAX;
const RECURRING_STYLE: u16 = u16::MAX - 1;
/// The style of what the command itself echoed between its parts.
pub(super) const LABEL_STYLE: u16 = u16::MAX - 2;
/// The style of lines at the margin that each have their details indented below.
pub(super) const PARENT_STYLE: u16 = u16::MAX - 3;
/// The style of the name that a loop prints each time round.
pub(super) const RECORD_STYLE: u16 = u16::MAX - 4;
/// A name comes with few other words.
const MAX_NAME_FIELDS: usize = 3;
/// Two lines may be alike by chance.
const MIN_RECURRENCES: usize = 3;
/// Headings come no more often than one line in this many.
const MIN_SECTION_LINES: usize = 3;
/// A loop prints its first name within this many lines.
const FIRST_NAME_REACH: usize = 3;
/// A longer line is a message.
const MAX_HEADING_BYTES: usize = 120;
/// How many levels of headings a line brings.
const MAX_LEVELS: usize = 2;
/// An indented line further than this from the line that it is nested in is probably just aligned.
const NESTING_REACH: usize = 40;

pub(super) struct Headings {
    /// For each line, the heading that it stands under. A line without one has its own index.
    section: Vec<u32>,
    /// Likewise, the nearest line above that is indented less.
    nesting: Vec<u32>,
}

impl Headings {
    /// Also gives the headings that only their recurrence reveals their role.
    pub fn find(lines: Lines<'_>, traits: &mut [Traits], messages: &Groups, command: &Command) -> Self {
        for members in messages
            .all()
            .filter(|members| are_recurring_headings(lines, traits, members))
            .collect::<Vec<_>>()
        {
            members.iter().for_each(|&line| make_heading(&mut traits[line as usize], RECURRING_STYLE));
        }
        level_peers(lines, traits);
        for &line in
            messages.all().find(|members| open_each_round(lines, traits, members)).unwrap_or_default()
        {
            make_heading(&mut traits[line as usize], RECURRING_STYLE);
        }
        for line in parents_at_margin(traits) {
            make_heading(&mut traits[line], PARENT_STYLE);
        }
        for line in names_of_records(lines, traits) {
            make_heading(&mut traits[line], RECORD_STYLE);
        }
        for line in 0..traits.len() {
            if command.is_label(lines.text(line)) && traits[line].role != Role::Decoration {
                make_heading(&mut traits[line], LABEL_STYLE);
            } else if names_file(lines, traits, line) {
                make_heading(&mut traits[line], FILE_STYLE);
            }
        }
        Self { section: sections(traits), nesting: nesting(lines, traits) }
    }

    /// The headings over a line, innermost first.
    pub fn above(&self, line: usize) -> impl Iterator<Item = usize> {
        let outer = |&line: &usize| Some(self.section[line] as usize).filter(|&outer| outer != line);
        std::iter::successors(outer(&line), outer).take(MAX_LEVELS)
    }

    /// The line that this one is indented under.
    pub fn parent(&self, line: usize) -> Option<usize> {
        Some(self.nesting[line] as usize).filter(|&parent| parent != line)
    }
}

fn make_heading(traits: &mut Traits, style: u16) {
    (traits.role, traits.heading_style) = (Role::Heading, style);
}

/// Lines of one template that each name something else, and open a part of the output.
fn are_recurring_headings(lines: Lines<'_>, traits: &[Traits], members: &[u32]) -> bool {
    let first = traits[members[0] as usize];
    if members.len() < MIN_RECURRENCES
        || first.role != Role::Text
        || first.level > Level::Trouble
        || first.is_located
    {
        return false;
    }
    let opens_part = |&line: &u32| {
        let (line, text) = (line as usize, lines.text(line as usize));
        let stands_apart = lines.follows_blank(line)
            || traits[line - 1].role == Role::Decoration && traits[line - 1].indent == 0;
        stands_apart && !first.is_timed && first.indent <= 2 && text.len() < MAX_HEADING_BYTES
    };
    let are_apart = |pair: &[u32]| {
        pair[1] as usize >= pair[0] as usize + MIN_SECTION_LINES
            && lines.text(pair[0] as usize) != lines.text(pair[1] as usize)
    };
    members.windows(2).all(are_apart) && members.iter().all(opens_part)
}

/// Paragraphs that open with the symbol of a repeated heading are its peers, and not under it, whatever their words.
fn level_peers(lines: Lines<'_>, traits: &mut [Traits]) {
    let symbol = |line: usize| (traits[line].indent, lines.text(line).split_ascii_whitespace().next());
    let openings = (0..lines.len()).filter(|&line| lines.follows_blank(line));
    let has_symbol =
        |&line: &usize| traits[line].role == Role::Heading && symbol(line).1.is_some_and(is_wordless);
    let kinds =
        tally(openings.clone().filter(has_symbol).map(|line| (symbol(line), traits[line].heading_style)));
    let Some(&((usual, style), MIN_RECURRENCES..)) = kinds.first() else { return };
    let is_peer = |&line: &usize| {
        matches!(traits[line].role, Role::Text | Role::Heading)
            && traits[line].level <= Level::Trouble
            && symbol(line) == usual
    };
    for line in openings.filter(is_peer).collect::<Vec<_>>() {
        make_heading(&mut traits[line], style);
    }
}

/// Lines that come round with a new name each time, with nothing to set them apart. Only those that come first
/// can be headings: any others may as well close their part.
fn open_each_round(lines: Lines<'_>, traits: &[Traits], members: &[u32]) -> bool {
    let (first, last) = (members[0] as usize, members[members.len() - 1] as usize);
    let is_apart = |pair: &[u32]| {
        pair[1] as usize > pair[0] as usize + MIN_SECTION_LINES
            && lines.text(pair[0] as usize) != lines.text(pair[1] as usize)
    };
    members.len() >= MIN_RECURRENCES
        && first * members.len() < last - first
        && last + MIN_SECTION_LINES < lines.len()
        && matches!(
            traits[first],
            Traits { role: Role::Text, level: Level::Plain, indent: 0, is_timed: false, .. }
        )
        && lines.text(first).len() < MAX_HEADING_BYTES / 2
        && members.windows(2).all(is_apart)
}

/// In a loop's output, the lines that are new each time round and come before the part that repeats.
fn names_of_records(lines: Lines<'_>, traits: &[Traits]) -> Vec<usize> {
    let opening =
        |line: usize| lines.text(line).trim_start().split([' ', '\t', '=', ':']).next().unwrap_or("");
    // Names are either bare, or all follow one word.
    let form = |line: usize| {
        let (text, own) = (lines.text(line), traits[line]);
        let is_plain =
            own.role == Role::Text && own.level < Level::Warning && own.indent == 0 && !own.is_timed;
        (is_plain
            && text.len() < MAX_HEADING_BYTES
            && text.split_ascii_whitespace().nth(MAX_NAME_FIELDS).is_none())
        .then(|| if text.contains([' ', '\t', '=']) { opening(line) } else { "" })
    };
    let from = |first: usize| {
        let own = form(first)?;
        let alike: Vec<_> = (first..lines.len()).filter(|&line| form(line) == Some(own)).collect();
        if alike.len() < MIN_ROWS {
            return None;
        }
        let mut uses = FxHashMap::<&str, usize>::default();
        alike.iter().for_each(|&line| *uses.entry(lines.text(line)).or_default() += 1);
        let mut names = Vec::new();
        for line in alike.into_iter().filter(|&line| uses[lines.text(line)] == 1) {
            // A lone word under a name is that record's value, unless a record of its own follows.
            if line == first || names.last() != Some(&(line - 1)) || opening(line + 1) == opening(first + 1) {
                names.push(line);
            }
        }
        // Names that go on to the very end may as well close their records.
        let lead = names.first() == Some(&first) && names.last() != Some(&(lines.len() - 1));
        let usual = tally(names.iter().map(|&name| lines.text(name + 1))).first()?.1;
        (lead && names.len() >= MIN_ROWS && is_most(usual, names.len())).then_some(names)
    };
    (0..lines.len().min(FIRST_NAME_REACH)).find_map(from).unwrap_or_default()
}

/// The lines at the margin that have others indented below, if most at the margin do.
fn parents_at_margin(traits: &[Traits]) -> Vec<usize> {
    let is_at_margin = |&line: &usize| traits[line].indent == 0 && traits[line].role != Role::Decoration;
    let is_parent = |&line: &usize| {
        let (own, next) = (traits[line], traits.get(line + 1));
        own.role == Role::Text
            && own.level == Level::Plain
            && !own.is_timed
            && next.is_some_and(|next| next.indent > 0 && next.role != Role::Frame)
    };
    let parents: Vec<_> = (0..traits.len()).filter(is_at_margin).filter(is_parent).collect();
    let are_most = parents.len() * 2 >= (0..traits.len()).filter(is_at_margin).count();
    if parents.len() >= MIN_RECURRENCES && are_most { parents } else { Vec::new() }
}

/// A file's name or a location, above messages that lack one.
fn names_file(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    let Some(next) = traits.get(line + 1) else { return false };
    let body = lines.text(line).trim_start();
    traits[line].role == Role::Text
        && next.level > Level::Plain
        && !next.is_located
        && (line::is_file_heading(body)
            || next.role == Role::Diagnostic && traits[line].is_located && body.ends_with(':'))
}

fn sections(traits: &[Traits]) -> Vec<u32> {
    let mut uses = FxHashMap::<u16, usize>::default();
    for heading in traits.iter().filter(|traits| traits.role == Role::Heading) {
        *uses.entry(heading.heading_style).or_default() += 1;
    }
    let mut open: Vec<(u16, u32)> = Vec::new();
    let section = |(line, traits): (u32, &Traits)| {
        let style = traits.heading_style;
        // A heading that is the only one of its style tells no part from another.
        let divides = traits.role == Role::Heading && (style == FILE_STYLE || uses[&style] > 1);
        if style == LABEL_STYLE {
            open.clear();
        } else if divides && let Some(peer) = open.iter().position(|heading| heading.0 == style) {
            open.truncate(peer);
        }
        let outer = open.last().map_or(line, |heading| heading.1);
        if divides {
            open.push((style, line));
        }
        outer
    };
    (0..).zip(traits).map(section).collect()
}

fn nesting(lines: Lines<'_>, traits: &[Traits]) -> Vec<u32> {
    let mut open: Vec<usize> = Vec::new();
    let parent = |line: usize| {
        if traits[line].role == Role::Decoration {
            return line as u32;
        }
        while open.pop_if(|outer| traits[*outer].indent >= traits[line].indent).is_some() {}
        let introduces = |&outer: &usize| match traits[outer].role {
            Role::Title | Role::Heading | Role::Announcement => true,
            Role::Text => line - outer < NESTING_REACH || line::announces(lines.text(outer)),
            _ => false,
        };
        let parent = open.last().copied().filter(introduces).unwrap_or(line);
        open.push(line);
        parent as u32
    };
    (0..traits.len()).map(parent).collect()
}
