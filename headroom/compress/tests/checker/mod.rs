//! Checks a short form against its original, as a reader who trusts nothing would.
//!
//! It shares no code with the compressor. It finds every line where the numbers and gap notes say it is, and
//! recounts every note. A note that it does not know is an error.

mod files;
mod json;
mod notes;
mod summaries;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use headroom_compress::Output;

pub type Check = Result<(), String>;

/// The lines that a note covers, without blank ones.
pub struct Scope<'a> {
    pub lines: Vec<(usize, &'a str)>,
    pub shown: &'a BTreeSet<usize>,
}

impl<'a> Scope<'a> {
    pub fn texts(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.lines.iter().map(|line| line.1)
    }

    pub fn cut(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.lines.iter().filter(|line| !self.shown.contains(&line.0)).map(|line| line.1)
    }
}

pub fn ensure(holds: bool, found: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(found()) }
}

pub fn same(claimed: usize, found: usize, what: &str) -> Check {
    ensure(claimed == found, || format!("{what} is {found}, not {claimed}"))
}

/// Where a note stands.
enum Place {
    Gap(usize, usize),
    Beside(usize),
    After,
}

pub fn check(output: Output<'_>, short: &str) -> Check {
    let (marker, body) = short.split_once('\n').unwrap_or((short, ""));
    let original = Original::new(output, marker.contains("timestamps"));
    let mut reader = Reader { original: &original, at: 0, shown: BTreeSet::new(), notes: Vec::new() };
    let is_numbered = marker.contains("numbered");
    let is_trailer =
        |line: &str| output.frame.file.is_some() && output.text.lines().rev().any(|own| own == line);
    for line in body.split('\n').filter(|line| !line.is_empty()) {
        let result = if is_numbered { reader.read_numbered(line) } else { reader.read_in_order(line) };
        result.or_else(|error| if is_trailer(line) { Ok(()) } else { Err(error) })?;
    }
    let last = original.lines.keys().next_back().copied().unwrap_or(0);
    ensure(marker.contains(&format!("{last} ")) || marker.contains(&format!("-{last},")), || {
        format!("the last line is {last}")
    })?;
    ensure(is_numbered || original.next_after(reader.at).is_none(), || {
        "the end is cut without a mark".into()
    })?;
    for (place, note) in &reader.notes {
        let scope = |from, to| Scope { lines: original.final_states(from, to), shown: &reader.shown };
        let result = match *place {
            Place::Gap(from, to) => notes::check_words(note, scope(from, to).texts()),
            Place::Beside(number) => notes::check_remark(note, number, &scope(0, last)),
            Place::After => {
                match note.split_once(": ").and_then(|(range, rest)| Some((parse_range(range)?, rest))) {
                    Some(((from, to), rest)) => notes::check_footer(rest, &scope(from, to)),
                    None => notes::check_footer(note, &scope(0, last)),
                }
            }
        };
        result.map_err(|error| format!("[[{note}]] is false: {error}"))?;
    }
    Ok(())
}

fn parse_range(range: &str) -> Option<(usize, usize)> {
    let (from, to) = range.split_once('-').unwrap_or((range, range));
    Some((from.parse().ok()?, to.parse().ok()?))
}

struct Original {
    /// Each line's label before its timestamp, and its text.
    lines: BTreeMap<usize, (String, String)>,
    hosts: BTreeSet<usize>,
}

impl Original {
    fn new(output: Output<'_>, is_stamped: bool) -> Self {
        let is_coloured = output.text.contains('\x1b');
        let read = |(number, line): (usize, &str)| {
            let mut text = if is_coloured && line.contains('\x1b') {
                anstream::adapter::strip_str(line).collect()
            } else {
                line.to_owned()
            };
            if output.frame.file.is_none() {
                text = without_spelled_colour(&text);
            }
            let (label, text) = if is_stamped { split_stamp(&text) } else { ("", text.as_str()) };
            (number, (label.to_owned(), text.trim_start_matches('\u{feff}').to_owned()))
        };
        let hosts = output.frame.notices.iter().chain(&output.frame.wrapping).map(|index| index + 1);
        Self {
            lines: output.numbered_lines().map(read).collect(),
            hosts: hosts.filter(|_| output.frame.file.is_none()).collect(),
        }
    }

    fn next_after(&self, number: usize) -> Option<usize> {
        self.lines.range(number + 1..).find(|(_, line)| !line.1.trim().is_empty()).map(|(&number, _)| number)
    }

    /// What a terminal would be left showing.
    fn final_states(&self, from: usize, to: usize) -> Vec<(usize, &str)> {
        let own = self.lines.range(from..=to).filter(|(number, _)| !self.hosts.contains(number));
        own.filter_map(|(&number, line)| {
            Some((number, line.1.rsplit('\r').map(str::trim_end).find(|state| !state.is_empty())?))
        })
        .collect()
    }

    /// Whether `shown` is this line, or parts of it in order with `…` for the rest.
    fn has(&self, number: usize, shown: &str) -> bool {
        let Some((_, text)) = self.lines.get(&number) else { return false };
        // A line without a timestamp goes on from the one before.
        let label = self
            .lines
            .range(..=number)
            .rev()
            .take_while(|_| shown.contains("\t…"))
            .map(|line| line.1.0.as_str())
            .find(|label| !label.is_empty())
            .unwrap_or("");
        // After a label, `…` stands for the timestamp and perhaps for more.
        let shown = shown.strip_prefix(label).filter(|rest| rest.starts_with('…')).unwrap_or(shown);
        text.split('\r').any(|state| is_cropped(shown, state.trim_end()))
    }
}

pub fn is_cropped(shown: &str, whole: &str) -> bool {
    let Some((first, rest)) = shown.split_once('…') else { return shown == whole };
    let (middle, last) = rest.rsplit_once('…').unwrap_or(("", rest));
    let inner = whole.strip_prefix(first).and_then(|whole| whole.strip_suffix(last));
    inner.is_some_and(|inner| {
        middle.split('…').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    })
}

fn without_spelled_colour(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("^[[") {
        plain += before;
        rest = after
            .trim_start_matches(|c| matches!(c, '0'..='9' | ';'))
            .strip_prefix(['m', 'K'])
            .unwrap_or_else(|| {
                plain += "^[[";
                after
            });
    }
    plain + rest
}

/// The label before a CI service's timestamp, and the text after it.
fn split_stamp(line: &str) -> (&str, &str) {
    let is_stamp = |stamp: &str| {
        let digits_as_zeros: String =
            stamp.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
        ["0000-00-00T00:00:00.0000000Z", "[0000-00-00T00:00:00.000Z]"]
            .contains(&digits_as_zeros.trim_start_matches('\u{feff}'))
    };
    let starts = std::iter::once(0).chain(line.match_indices('\t').map(|(tab, _)| tab + 1));
    let parts = starts.map(|start| {
        (&line[..start], line[start..].split_once(' ').unwrap_or((line[start..].trim_end(), "")))
    });
    parts
        .into_iter()
        .find(|(label, (stamp, _))| is_stamp(stamp) && !label.contains('\r'))
        .map_or(("", line), |(label, (_, text))| (label, text))
}

struct Reader<'a> {
    original: &'a Original,
    /// The number of the last line that is accounted for.
    at: usize,
    shown: BTreeSet<usize>,
    notes: Vec<(Place, &'a str)>,
}

impl<'a> Reader<'a> {
    fn read_numbered(&mut self, line: &'a str) -> Check {
        match line.split_once(": ").and_then(|(number, text)| Some((number.parse().ok()?, text))) {
            Some((number, text)) if number >= self.at && self.read_shown(number, text) => Ok(()),
            Some((number, _)) => Err(format!("{line:?} is not line {number}")),
            None => self.read_note(line),
        }
    }

    fn read_in_order(&mut self, line: &'a str) -> Check {
        let next = self.original.next_after(self.at);
        let is_redrawn = self.original.lines.get(&self.at).is_some_and(|own| own.1.trim().contains('\r'));
        if next.is_some_and(|next| self.read_shown(next, line))
            || is_redrawn && self.read_shown(self.at, line)
        {
            return Ok(());
        }
        self.read_note(line)
    }

    fn read_shown(&mut self, number: usize, line: &'a str) -> bool {
        let remarked = line.strip_suffix("]]").and_then(|line| line.rsplit_once(" [["));
        match remarked.filter(|(text, _)| self.original.has(number, text) && !self.original.has(number, line))
        {
            Some((_, note)) => self.notes.push((Place::Beside(number), note)),
            None if self.original.has(number, line) => {}
            None => return false,
        }
        self.shown.insert(number);
        self.at = number;
        true
    }

    fn read_note(&mut self, line: &'a str) -> Check {
        let note = line.strip_prefix("[[").and_then(|line| line.strip_suffix("]]"));
        let note = note.ok_or_else(|| format!("{line:?} does not follow line {}", self.at))?;
        let Some(((from, to), rest)) =
            note.split_once(" cut").and_then(|(range, rest)| Some((parse_range(range)?, rest)))
        else {
            self.notes.push((Place::After, note));
            return Ok(());
        };
        same(from, self.at + 1, "the first line cut")?;
        self.at = to;
        self.notes.extend(rest.strip_prefix(": ").map(|words| (Place::Gap(from, to), words)));
        Ok(())
    }
}
