//! Sorts lines by template, to tell routine from rare.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::{
    columns::{self, Column, Contrast, MAX_FIELDS, MIN_ROWS},
    document::Lines,
    line::{self, Level, Role, Traits},
    tally::tally,
    text::first_bytes,
};

/// Two lines with different endings say nothing of kinds.
const MIN_SPLIT_LINES: usize = 3;
/// A shorter word in brackets is a unit, such as `ms` or `sec`.
const MIN_REMARK_BYTES: usize = 4;
/// A longer run of letters is a name or an encoding.
const MAX_WORD_BYTES: usize = 24;
/// A line has said what kind it is by then.
const TEMPLATE_BYTES: usize = 600;
/// A family is named by its first `FAMILY_WORDS` common words among the first `FAMILY_REACH`.
const FAMILY_WORDS: usize = 2;
const FAMILY_REACH: usize = 4;
/// A word is common if one line in this many has it, within these bounds.
const COMMON_ONE_IN: usize = 40;
const COMMON_COUNT: (usize, usize) = (4, 50);
/// With this many words of its own, a line is no mere instance of its family.
const OWN_WORDS: usize = 3;
/// Test names vary, so among passes only a few that differ mean anything.
const MAX_UNUSUAL_PASSES: usize = 3;
/// How many lines of a family can each be an event: in any output, and in a timed log.
const MAX_UNUSUAL_LINES: usize = 4;
const MAX_UNUSUAL_ENTRIES: usize = 24;
/// Beyond this many, a family's lines are compared in batches, which bounds memory.
const BATCH_LINES: usize = 20_000;

/// Lines in numbered groups.
pub(crate) struct Groups {
    group_of: Vec<u32>,
    /// All lines, group after group.
    members: Vec<u32>,
    /// Where each group starts among `members`, and where the last ends.
    starts: Vec<u32>,
}

impl Groups {
    fn new(keys: impl Iterator<Item = u64>) -> Self {
        let mut ids = FxHashMap::default();
        let mut id_of = |key| {
            let next = ids.len() as u32;
            *ids.entry(key).or_insert(next)
        };
        let group_of: Vec<_> = keys.map(&mut id_of).collect();
        let mut starts = vec![0; ids.len() + 1];
        group_of.iter().for_each(|&id| starts[id as usize + 1] += 1);
        (1..starts.len()).for_each(|id| starts[id] += starts[id - 1]);
        let (mut members, mut next) = (vec![0; group_of.len()], starts.clone());
        for (line, &id) in (0..).zip(&group_of) {
            members[next[id as usize] as usize] = line;
            next[id as usize] += 1;
        }
        Self { group_of, members, starts }
    }

    pub fn id(&self, line: usize) -> usize {
        self.group_of[line] as usize
    }

    /// The lines of this line's group, itself included.
    pub fn peers(&self, line: usize) -> &[u32] {
        &self.members[self.starts[self.id(line)] as usize..self.starts[self.id(line) + 1] as usize]
    }

    /// Each group's lines, in order of first appearance.
    pub fn all(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.members[ends[0] as usize..ends[1] as usize])
    }

    /// For each group, how many groups of `finer` it is made of.
    pub fn variety(&self, finer: &Self) -> Vec<u32> {
        let mut variety = vec![0; self.starts.len()];
        finer.all().for_each(|members| variety[self.id(members[0] as usize)] += 1);
        variety
    }
}

/// A field that reads as a word, and so belongs to the template and not to its arguments.
fn is_word(field: &str) -> bool {
    let inner = field.trim_end_matches(['.', ':', ',']).as_bytes();
    let is_of_a_name =
        |byte: &u8| matches!(byte, b'0'..=b'9' | b'/' | b'\\' | b'_' | b'.' | b':' | b'\'' | b'"' | b'`');
    !inner.is_empty()
        && inner.len() <= MAX_WORD_BYTES
        && !inner.iter().any(is_of_a_name)
        && !field.starts_with('‘')
}

/// A line's template words. Of a call or a setting, such as `open("a")` or `port=80`, that is the name.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    fn name(field: &str) -> &str {
        match field.bytes().position(|byte| matches!(byte, b'(' | b'=')).map(|at| field.split_at(at)) {
            Some(("level" | "msg" | "message" | "event", value)) => value.trim_matches(['=', '"']),
            Some((name, _)) if !name.is_empty() => name,
            _ => field.strip_suffix('"').unwrap_or(field),
        }
    }
    first_bytes(text, TEMPLATE_BYTES).split_ascii_whitespace().map(name).filter(|field| is_word(field))
}

/// Groups lines that say the same thing about different names and numbers.
pub(super) fn messages(lines: Lines<'_>, traits: &[Traits]) -> Groups {
    let mut keys: Vec<_> =
        lines.texts().zip(traits).map(|(text, traits)| message_key(text, traits)).collect();
    let groups = Groups::new(keys.iter().copied());
    let mut is_split = false;
    for members in groups.all().filter(|members| are_told_apart_by_last_field(lines, traits, members)) {
        for &line in members {
            keys[line as usize] = hash_of((keys[line as usize], last_field(lines.text(line as usize))));
        }
        is_split = true;
    }
    if is_split { Groups::new(keys.into_iter()) } else { groups }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

fn message_key(text: &str, traits: &Traits) -> u64 {
    let mut hasher = FxHasher::default();
    (traits.level, traits.role).hash(&mut hasher);
    if matches!(traits.role, Role::Passing | Role::Skipped | Role::Progress) {
        return hasher.finish();
    }
    let message = if traits.role == Role::Diagnostic { line::diagnostic_message(text) } else { None };
    if let Some(rule) = message.and_then(|_| line::rule(text)) {
        return hash_of((hasher.finish(), rule));
    }
    let text = first_bytes(message.unwrap_or(text), TEMPLATE_BYTES);
    if words(text).inspect(|word| word.hash(&mut hasher)).count() == 0 {
        text.bytes()
            .filter(u8::is_ascii_punctuation)
            .take(FAMILY_REACH)
            .for_each(|symbol| symbol.hash(&mut hasher));
    }
    if traits.level > Level::Plain {
        // A rule's code says what is wrong, however much it looks like a name.
        let codes = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|field| line::is_code(field));
        codes.for_each(|code| code.hash(&mut hasher));
    }
    hasher.finish()
}

fn last_field(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or(text)
}

/// Whether warnings or failures end in one of a few names, which then says what kind each is.
fn are_told_apart_by_last_field(lines: Lines<'_>, traits: &[Traits], members: &[u32]) -> bool {
    let first = traits[members[0] as usize];
    if first.level < Level::Warning || first.role != Role::Text || members.len() < MIN_SPLIT_LINES {
        return false;
    }
    let endings = tally(members.iter().map(|&line| last_field(lines.text(line as usize))));
    let is_name = |(field, _): &(&str, usize)| field.contains(char::is_alphabetic) && !field.contains('.');
    endings.len() > 1 && endings.len() * 2 <= members.len() && endings.iter().all(is_name)
}

/// Groups more loosely, by the first words that many lines share: all `Compiling …` lines are one family.
pub(super) fn families(lines: Lines<'_>, traits: &[Traits], messages: &Groups) -> Groups {
    let example = |members: &[u32]| words(lines.text(members[0] as usize)).take(MAX_FIELDS);
    // Counted by hash, since a text of nothing but different words would otherwise be held twice over.
    let mut frequency = vec![0u32; (lines.len() * FAMILY_REACH).next_power_of_two()];
    let mask = frequency.len() - 1;
    let slot = |word: &str| hash_of(word) as usize & mask;
    for members in messages.all() {
        example(members).for_each(|word| frequency[slot(word)] += members.len() as u32);
    }
    let common = (lines.len() / COMMON_ONE_IN).clamp(COMMON_COUNT.0, COMMON_COUNT.1);
    let is_common = |word: &&str| frequency[slot(word)] as usize >= common;
    let key = |members: &[u32]| {
        let first = traits[members[0] as usize];
        let mut hasher = FxHasher::default();
        (first.level, first.role, first.indent > 0, first.is_timed).hash(&mut hasher);
        let shared = example(members).take(FAMILY_REACH).filter(is_common).take(FAMILY_WORDS);
        if shared.inspect(|word| word.hash(&mut hasher)).count() == 0 {
            // Without common words, only a first field that is no word can tie it to other messages.
            let field = lines.text(members[0] as usize).split_ascii_whitespace().next().unwrap_or("");
            if is_word(field) || !field.starts_with(char::is_alphabetic) || field.contains(['/', '.']) {
                members[0].hash(&mut hasher);
            } else {
                field.hash(&mut hasher);
            }
        }
        (example(members).filter(|word| !is_common(word)).count() >= OWN_WORDS).hash(&mut hasher);
        hasher.finish()
    };
    let keys: Vec<_> = messages.all().map(key).collect();
    Groups::new(messages.group_of.iter().map(|&id| keys[id as usize]))
}

/// Lines that differ from their family in one field, the clearest first.
pub(super) fn outliers(lines: Lines<'_>, traits: &[Traits], families: &Groups) -> Vec<(Contrast, usize)> {
    let mut found = Vec::new();
    for members in families
        .all()
        .flat_map(|members| members.chunks(BATCH_LINES))
        .filter(|members| members.len() >= MIN_ROWS)
    {
        let first = traits[members[0] as usize];
        let texts = members.iter().map(|&line| lines.text(line as usize));
        let rows = match first.role {
            Role::Text | Role::Totals if first.level <= Level::Trouble => {
                unusual_lines(texts, first.is_timed)
            }
            Role::Passing => unusual_passes(texts),
            _ => continue,
        };
        found.extend(rows.into_iter().map(|(contrast, row)| (contrast, members[row] as usize)));
    }
    columns::merge_outliers(found)
}

/// Where many lines differ, the fields are probably not columns. In a timed log they more often are.
fn unusual_lines<'a>(texts: impl Iterator<Item = &'a str>, is_timed: bool) -> Vec<(Contrast, usize)> {
    let mut found = outliers_by_field(texts);
    let clear = found.iter().filter(|outlier| outlier.0 == Contrast::Clear).count();
    if clear > if is_timed { MAX_UNUSUAL_ENTRIES } else { MAX_UNUSUAL_LINES } {
        found.iter_mut().for_each(|outlier| outlier.0 = Contrast::Faint);
    }
    found
}

fn outliers_by_field<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<(Contrast, usize)> {
    columns::outliers_by_field(texts.map(|text| text.split_ascii_whitespace().map(value_of)).collect())
}

/// A field without its name and brackets: `30ms` of `took=30ms,`.
fn value_of(field: &str) -> &str {
    let value = field.bytes().rposition(|byte| byte == b'=').map_or(field, |at| &field[at + 1..]);
    value.trim_matches(['"', '(', ')', '[', ']', '<', '>', ','])
}

/// A line that looks like a pass may still differ from the others, in a field or in a closing remark.
fn unusual_passes<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Vec<(Contrast, usize)> {
    let remarks: Vec<_> = texts.clone().map(remark).collect();
    let mut found = Column::analysis(&remarks).outliers;
    found.retain(|&(_, row)| !remarks[row].is_empty());
    let mut by_field = outliers_by_field(texts);
    if by_field.len() > MAX_UNUSUAL_PASSES {
        by_field.clear();
    }
    // Without a remark, what differs is most often a duration.
    found.extend(by_field.into_iter().map(|(_, row)| (Contrast::Faint, row)));
    found.truncate(2 * MAX_UNUSUAL_PASSES);
    found
}

/// The first word of what a line adds in brackets or after `#`.
fn remark(text: &str) -> &str {
    let start = memchr::memchr3_iter(b'(', b'[', b'#', text.as_bytes())
        .filter(|&at| text[..at].trim_start().ends_with(' '));
    let is_word =
        |word: &&str| word.len() >= MIN_REMARK_BYTES && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let rest = start.min().map_or("", |at| &text[at + 1..]);
    rest.split([' ', ',', ':', ')', ']', '[', '(']).find(is_word).unwrap_or("")
}
