//! Source code, as an outline of its definitions.

use super::{
    Region, Search,
    definitions::{self, Definition, Kind, looks_like_code},
    strays,
};
use crate::{
    crop::Crop,
    document::Lines,
    line::{self, Level},
    text::{is_hash, is_number, starts_with_any},
    unit::{Class, Unit},
    view::Style,
};

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "rs", "py", "pyi", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "go", "java", "kt", "kts", "scala", "c", "h",
    "cc", "cpp", "cxx", "hpp", "hh", "cs", "swift", "rb", "php", "pl", "pm", "lua", "sh", "bash", "zsh", "ex", "exs",
    "dart", "zig", "vue", "svelte", "proto", "tf", "groovy", "m", "sql",
];
/// How many lines must look like code: when the file's name says that it is, and when nothing does.
const NAMED_CODE_PERCENT: usize = 5;
const UNNAMED_CODE_PERCENT: usize = 15;
/// With this much code, a few definitions are proof enough. With less it takes many.
pub(super) const MOSTLY_CODE_PERCENT: usize = 45;
const FEW_DEFINITIONS: usize = 3;
const MANY_DEFINITIONS: usize = 5;
/// Longer than formatters let a line grow.
const MAX_SIGNATURE_BYTES: usize = 140;
/// What follows a name is shown if it is as short as `() {`.
const SHORT_TAIL_BYTES: usize = 5;
/// Wide enough to tell what a statement does.
const STATEMENT_CROP: Crop = Crop::Start(100);

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let origin = search.origin;
    let is_named = origin.shows(EXTENSIONS) || without_number(lines.text(0)).starts_with("#!");
    let least_code = match (is_named, origin.is_content) {
        (true, true) => 0,
        (true, false) => NAMED_CODE_PERCENT,
        (false, _) => UNNAMED_CODE_PERCENT,
    };
    if !is_named && code_percent(lines) < least_code {
        return None;
    }
    let lines = strays::content(lines, search, is_named, |text| strays::is_report(without_number(text)))?;
    let code: Vec<_> = lines.texts().map(without_number).collect();
    let definitions = definitions::find(&code);
    let percent = code_percent(lines);
    if percent < least_code || !is_named && !is_program(&code, &definitions, percent) {
        return None;
    }
    let mut region = Region::new(lines, Style::Numbered);
    outline(&mut region, &definitions);
    let file_names =
        (0..code.len()).filter(|&line| !origin.is_content && starts_with_any(code[line], &["==> ", "=== "]));
    region.offer_all(Class::Summary, file_names.map(|line| Unit::line(line, STATEMENT_CROP)));
    if definitions.len() < FEW_DEFINITIONS {
        // A script has no outline but its outermost statements.
        let outermost = (0..code.len()).filter(|&line| code[line].starts_with(char::is_alphabetic));
        region.offer_all(Class::Sample, outermost.map(|line| Unit::line(line, STATEMENT_CROP)));
    }
    Some(region)
}

fn is_program(code: &[&str], definitions: &[Definition], code_percent: usize) -> bool {
    // An SQL client echoes whole statements as it runs them.
    let is_echo = definitions
        .iter()
        .all(|found| code[found.line].ends_with(';') && code[found.line].starts_with(['C', 'c']));
    let has_failure = || code.iter().any(|text| !text.ends_with(';') && line::level(text) == Level::Failure);
    let least = if code_percent >= MOSTLY_CODE_PERCENT { FEW_DEFINITIONS - 1 } else { MANY_DEFINITIONS };
    definitions.len() >= least && !(is_echo && has_failure())
}

pub(super) fn code_percent(lines: Lines<'_>) -> usize {
    lines.percent(|text| looks_like_code(without_number(text)))
}

fn outline(region: &mut Region<'_>, definitions: &[Definition]) {
    let lines = region.lines;
    let mut classed: Vec<_> =
        definitions.iter().map(|found| (class(found, definitions, lines), found)).collect();
    classed.sort_by_key(|found| found.0);
    for &(class, found) in &classed {
        let parent = found.parent.map(|parent| definitions[parent].line);
        region.offer(
            class,
            Unit::line(found.line, up_to_name(lines.text(found.line), found)).only_with(parent),
        );
    }
    let short = classed
        .iter()
        .map(|found| found.1.line)
        .filter(|&line| lines.text(line).len() <= MAX_SIGNATURE_BYTES);
    region.offer_all(Class::Sample, short.map(|line| Unit::line(line, Crop::Whole).only_with(line)));
    region.items = Some(("definition", definitions.iter().map(|found| found.line).collect()));
}

fn class(found: &Definition, definitions: &[Definition], lines: Lines<'_>) -> Class {
    match (found.kind, found.parent.map(|parent| definitions[parent].kind)) {
        (_, Some(Kind::Function | Kind::Value)) => Class::Sample,
        (Kind::Value, _) if starts_with_any(lines.text(found.line), &["export", "pub"]) => Class::Heading,
        (Kind::Value, _) => Class::Context,
        (Kind::Function, Some(_)) => Class::Member,
        _ => Class::Outline,
    }
}

fn up_to_name(text: &str, found: &Definition) -> Crop {
    let name_end = text.len() - found.tail;
    let bracket =
        ["(", " ("].iter().find(|open| text[name_end..].starts_with(**open)).map_or(0, |open| open.len());
    if found.tail <= SHORT_TAIL_BYTES || name_end > MAX_SIGNATURE_BYTES {
        Crop::Start(MAX_SIGNATURE_BYTES)
    } else {
        Crop::Bytes(0, name_end + bracket)
    }
}

/// Drops what `cat -n`, `nl`, `grep -n` and `git blame` put before a line.
fn without_number(text: &str) -> &str {
    let numbered = text.trim_start_matches(' ');
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let blamed = || {
        let (before, code) = text.split_once(')')?;
        (is_hash(before.split(' ').next()?.trim_start_matches('^')) && is_number(before.rsplit(' ').next()?))
            .then(|| code.strip_prefix(' ').unwrap_or(code))
    };
    let joints: &[char] = if text.starts_with(' ') { &['\t'] } else { &[':', '-', '\t'] };
    match rest.strip_prefix(joints).or(rest.is_empty().then_some("")) {
        Some(code) if rest.len() < numbered.len() && !code.starts_with(|c: char| c.is_ascii_digit()) => code,
        _ if text.starts_with(|c: char| c.is_ascii_hexdigit() || c == '^') => blamed().unwrap_or(text),
        _ => text,
    }
}
