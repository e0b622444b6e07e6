//! Source code, as an outline of its definitions. Every line shown is verbatim up to its crop.

use super::{
    Origin,
    commits::is_hash,
    definitions::{self, Definition, Kind},
    keep_strays,
};
use crate::{
    crop,
    document::{Document, is_number, starts_with_any},
    signs::{Level, Role, Signs},
    tally::counted,
    view::{Style, View},
};

const EXTENSIONS: &str = "rs py pyi js mjs cjs jsx ts mts cts tsx go java kt kts scala c h cc cpp cxx hpp hh cs swift rb php \
    pl pm lua sh bash zsh ex exs dart zig vue svelte proto tf groovy m sql";

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    let code_share = code_share(document);
    let named = origin.shows(EXTENSIONS) || without_number(document.text(0)).starts_with("#!");
    let is_file = named && document.path.is_some();
    if !is_file && code_share < if named { 0.05 } else { 0.15 } {
        return None;
    }
    let lines: Vec<_> = document.texts().map(without_number).collect();
    // Comments also speak of trouble, so amid the code only a plain failure counts.
    let is_near_an_end = |line: usize| line < 3 || line + 8 >= lines.len();
    let stands_out = |&line: &usize| {
        is_report(lines[line]) && (is_near_an_end(line) || Signs::of(lines[line]).level != Level::Trouble)
    };
    let printed = (0..lines.len()).filter(|_| document.path.is_none());
    let reports: Vec<_> = printed.filter(stands_out).take(if named { usize::MAX } else { 2 }).collect();
    if !named && reports.len() > 1 {
        return None;
    }
    let definitions = definitions::find(&lines);
    // An SQL client echoes whole statements as it runs them.
    let is_echo = definitions
        .iter()
        .all(|found| lines[found.line].ends_with(';') && lines[found.line].starts_with(['C', 'c']));
    let has_failure =
        || lines.iter().any(|text| !text.ends_with(';') && Signs::of(text).level == Level::Failure);
    let (least_definitions, most_reports) = if code_share >= 0.45 { (2, 1) } else { (5, 0) };
    if !named
        && (definitions.len() < least_definitions || reports.len() > most_reports || is_echo && has_failure())
    {
        return None;
    }
    let mut view = View::new(document, Style::Numbered);
    keep_strays(&mut view, reports.into_iter());
    outline(&mut view, &definitions);
    if definitions.len() < 3 {
        // A script has no outline but its outermost statements.
        let outermost = (0..lines.len()).filter(|&line| lines[line].starts_with(char::is_alphabetic));
        view.offer_each(85, outermost.map(|line| (line, crop::head(document.text(line), 100))));
    }
    Some(view)
}

pub(super) fn code_share(document: &Document<'_>) -> f32 {
    document.share(|text| looks_like_code(without_number(text)))
}

fn outline(view: &mut View<'_>, definitions: &[Definition]) {
    let document = view.document;
    let brief = |found: &Definition| {
        let text = document.text(found.line);
        let end = text.len() - found.tail;
        let end = end
            + ["(", " ("].iter().find(|open| text[end..].starts_with(**open)).map_or(0, |open| open.len());
        crop::head(&if found.tail <= 5 { text.to_owned() } else { format!("{}…", &text[..end]) }, 120)
    };
    let rank = |found: &Definition| match (found.kind, found.parent.map(|parent| definitions[parent].kind)) {
        (_, Some(Kind::Function | Kind::Value)) => (3, 85),
        (Kind::Value, _) if document.text(found.line).starts_with(['e', 'p']) => (1, 150),
        (Kind::Value, _) => (2, 100),
        (Kind::Function, Some(_)) => (1, 125),
        _ => (0, 170),
    };
    let mut ranked: Vec<_> = definitions.iter().collect();
    ranked.sort_by_cached_key(|found| rank(found).0);
    for found in &ranked {
        let parent_shown = found.parent.is_none_or(|parent| view.has(definitions[parent].line));
        if parent_shown && view.room(rank(found).1) > 0 {
            view.offer(rank(found).1, [(found.line, brief(found))]);
        }
    }
    let unseen = ranked.iter().filter(|found| !view.has(found.line)).count();
    if unseen > 0 {
        view.footer(format!("{} cut", counted(unseen, "more definition")));
    }
    // Whole signatures, where room is left.
    for found in ranked {
        if view.has(found.line) && document.text(found.line).len() <= 140 {
            view.offer(85, [(found.line, document.text(found.line).to_owned())]);
        }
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

fn looks_like_code(text: &str) -> bool {
    let code = text.trim_start();
    let openings = [
        "//", "--", "/*", "* ", "#include", "#define", "#[", "def ", "class ", "import ", "const ",
        "extern ", "return ", "if ", "for ", "else", "self.", "elif ", "try:", "func ", "\"\"\"",
    ];
    code.ends_with([';', '{', '}'])
        || matches!(code, "end" | "fi" | "then" | "esac")
        || starts_with_any(code, &openings)
        || code.split(' ').nth(1).is_some_and(|word| matches!(word, "=" | ":=" | "+="))
            && text.starts_with([' ', '\t'])
}

/// Another command's verdict or error, printed next to the code.
pub(super) fn is_report(text: &str) -> bool {
    if text.starts_with("==> ") {
        return true;
    }
    if !text.starts_with(|c: char| c.is_alphabetic() || c == '=')
        || looks_like_code(text)
        || text.contains(" = ")
        || definitions::recognise(text, "", true, false).is_some() && !text.contains(": ")
        || starts_with_any(text, &["from ", "except", "raise "])
    {
        return false;
    }
    let signs = Signs::of(text);
    matches!(signs.role, Role::Totals | Role::Diagnostic)
        || signs.level >= Level::Trouble && (text.contains(": ") || text.contains("FAIL"))
}
