//! Sorts lines by template, to tell routine from rare.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::{
    columns::{self, MAX_FIELDS, MIN_ROWS},
    document::Document,
    signs::{self, Level, Role, Signs},
};

/// Lines in numbered groups.
#[derive(Default)]
pub(crate) struct Groups {
    group_of: Vec<u32>,
    members: Vec<Vec<u32>>,
}

impl Groups {
    fn new(keys: impl Iterator<Item = u64>) -> Self {
        let (mut groups, mut ids) = (Self::default(), FxHashMap::default());
        for (line, key) in (0..).zip(keys) {
            let id = *ids.entry(key).or_insert_with(|| {
                groups.members.push(Vec::new());
                groups.members.len() as u32 - 1
            });
            groups.group_of.push(id);
            groups.members[id as usize].push(line);
        }
        groups
    }

    pub fn id(&self, line: usize) -> u32 {
        self.group_of[line]
    }

    pub fn peers(&self, line: usize) -> &[u32] {
        &self.members[self.id(line) as usize]
    }

    /// For each group, how many groups of `finer` it is made of.
    pub fn variety(&self, finer: &Self) -> Vec<u32> {
        let mut variety = vec![0; self.members.len()];
        finer.members.iter().for_each(|members| variety[self.id(members[0] as usize) as usize] += 1);
        variety
    }

    /// How many lines of the same group come earlier.
    pub fn rank(&self, line: usize) -> usize {
        self.peers(line).partition_point(|&peer| (peer as usize) < line)
    }
}

/// A field that reads as a word, and so belongs to the template and not to its arguments.
fn is_word(field: &str) -> bool {
    let inner = field.trim_end_matches(['.', ':', ',']).as_bytes();
    !inner.is_empty()
        && inner.len() <= 24
        && !inner
            .iter()
            .any(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'\\' | b'_' | b'.' | b':' | b'\'' | b'"' | b'`'))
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
    text.split_ascii_whitespace().take(MAX_FIELDS).map(name).filter(|field| is_word(field))
}

/// Groups lines that say the same thing about different names and numbers.
pub(crate) fn messages(document: &Document<'_>, signs: &[Signs]) -> Groups {
    Groups::new(document.texts().zip(signs).map(|(text, signs)| {
        let mut hasher = FxHasher::default();
        (signs.level, signs.role).hash(&mut hasher);
        let message = (signs.role == Role::Diagnostic).then(|| signs::diagnostic_message(text)).flatten();
        if let Some(rule) = message.and_then(|_| signs::rule(text)) {
            rule.hash(&mut hasher);
        } else if signs.role != Role::Passing {
            let mut unquoted =
                words(message.unwrap_or(text)).filter(|word| !word.starts_with('‘')).peekable();
            if unquoted.peek().is_none() {
                text.bytes().filter(u8::is_ascii_punctuation).take(4).for_each(|sign| sign.hash(&mut hasher));
            }
            unquoted.for_each(|word| word.hash(&mut hasher));
        }
        hasher.finish()
    }))
}

/// Groups more loosely, by the first words that many lines share: all `Compiling …` lines are one family.
pub(crate) fn families(document: &Document<'_>, signs: &[Signs], messages: &Groups) -> Groups {
    let example = |members: &[u32]| document.text(members[0] as usize);
    let mut frequency = FxHashMap::<&str, usize>::default();
    for members in &messages.members {
        words(example(members)).for_each(|word| *frequency.entry(word).or_default() += members.len());
    }
    let common = (document.lines.len() / 40).clamp(4, 50);
    let key = |members: &Vec<u32>| {
        let (text, signs) = (example(members), signs[members[0] as usize]);
        let mut hasher = FxHasher::default();
        (signs.level, signs.role, signs.indent > 0, signs.stamped).hash(&mut hasher);
        let shared = words(text).take(4).filter(|word| frequency[word] >= common);
        if shared.take(2).inspect(|word| word.hash(&mut hasher)).count() == 0 {
            // Nothing ties it to other lines, unless it has no words at all.
            members[0].hash(&mut hasher);
        }
        (words(text).filter(|word| frequency[word] < common).count() >= 3).hash(&mut hasher);
        hasher.finish()
    };
    let keys: Vec<_> = messages.members.iter().map(key).collect();
    Groups::new(messages.group_of.iter().map(|&id| keys[id as usize]))
}

/// Lines that differ from their family in one field, such as a 500 among 200s, each with a weight of up to 1.
pub(crate) fn odd_lines(
    document: &Document<'_>,
    signs: &[Signs],
    families: &Groups,
) -> FxHashMap<usize, f32> {
    let mut odd = FxHashMap::<usize, f32>::default();
    for members in families.members.iter().filter(|members| members.len() >= MIN_ROWS) {
        if !matches!(signs[members[0] as usize].role, Role::Text | Role::Totals)
            || signs[members[0] as usize].level > Level::Trouble
        {
            continue;
        }
        let rows = members.iter().map(|&line| document.text(line as usize).split_ascii_whitespace());
        for (row, weight) in columns::odd_rows(rows.collect()) {
            let known = odd.entry(members[row] as usize).or_default();
            *known = known.max(weight);
        }
    }
    odd
}
