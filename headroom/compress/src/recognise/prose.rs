//! Documents and web pages, as their headings and then the openings of their sections.

use super::{DOCUMENTS, Region, Search, source, strays};
use crate::{
    ToolKind,
    crop::{self, Crop},
    document::Lines,
    text::{first_bytes, is_share, starts_with_any},
    unit::{Class, Span, Unit},
    view::Style,
};

/// A sentence may have a few names and numbers among its words.
const PLAIN_WORDS_PERCENT: usize = 80;
const MAYBE_PROSE: &[&str] = &["txt", "html", "htm", "LICENSE", "README"];
const HEADING_TAGS: &[&str] = &["<title", "<h1", "<h2", "<h3", "<h4", "=head1", "=head2"];
/// Without a name to go by, this share of sentences makes prose: with marked-up headings, and with none.
const SOME_SENTENCES_PERCENT: usize = 30;
const MANY_SENTENCES_PERCENT: usize = 55;
/// Fewer headings make no outline.
const MIN_HEADINGS: usize = 3;
/// Programs' messages are mostly shorter.
const SENTENCE_WORDS: usize = 8;
/// A longer heading is a sentence, and its start will do.
const HEADING_BYTES: usize = 120;
/// About the first sentence of a paragraph.
const OPENING_BYTES: usize = 110;
/// A longer line is a paragraph of its own.
const PARAGRAPH_BYTES: usize = 160;
/// A longer line in capitals is a notice, and no heading.
const MAX_CAPITALS_BYTES: usize = 50;
/// A minified page is one line.
const MAX_TEXTS_PER_LINE: usize = 60;

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let origin = search.origin;
    let is_fetched = origin.kind == ToolKind::Web;
    let is_page = starts_with_any(lines.text(0), &["<!DOCTYPE html", "<!doctype html", "<html"]);
    let is_named = origin.shows(DOCUMENTS) || !origin.shows_any_file() && is_markdown(lines);
    let is_other_file = origin.shows_any_file() && !origin.shows(MAYBE_PROSE);
    let sentences = lines.percent(is_sentence);
    if !(is_named || is_page || is_fetched || sentences >= SOME_SENTENCES_PERCENT && !is_other_file) {
        return None;
    }
    let lines =
        strays::content(lines, search, is_named, |text| strays::is_report(text) && !is_sentence(text))?;
    let (mut headings, paragraphs) = structure(lines);
    let is_marked_up = is_page || is_fetched || headings.iter().filter(|heading| heading.0 > 1).count() >= 2;
    let is_code = || !has_fences(lines) && source::code_percent(lines) > source::MOSTLY_CODE_PERCENT;
    let is_run = || !origin.is_content && lines.texts().any(is_of_a_run);
    let is_likely = headings.len() >= MIN_HEADINGS && is_marked_up || sentences >= MANY_SENTENCES_PERCENT;
    if !is_named && (!is_likely || !is_page && is_code() || is_run()) {
        return None;
    }
    let mut region = Region::new(lines, Style::Numbered);
    let follows_heading =
        |line: usize| line == 0 || headings.binary_search_by_key(&(line - 1), |heading| heading.1).is_ok();
    let (openers, others): (Vec<_>, Vec<_>) = paragraphs.into_iter().partition(|&line| follows_heading(line));
    let class = if headings.len() < MIN_HEADINGS { Class::Sample } else { Class::Filler };
    region.offer_all(
        class,
        openers.into_iter().chain(others).map(|line| Unit::line(line, Crop::Start(OPENING_BYTES))),
    );
    if is_page {
        region.offer_all(Class::Sample, (0..lines.len()).flat_map(|line| page_texts(line, lines.text(line))));
    }
    headings.sort_unstable();
    region.offer_all(Class::Heading, headings.iter().map(|&(_, line)| heading(line, lines.text(line))));
    region.items = Some(("heading", headings.into_iter().map(|heading| heading.1).collect()));
    Some(region)
}

/// A line that only a program, or a loop around one, prints.
fn is_of_a_run(text: &str) -> bool {
    starts_with_any(text, &["error", "Error", "ERROR", "FAIL", "fatal", "Traceback", "warning:"])
        || text.starts_with("===") && text.contains(char::is_alphanumeric)
}

fn has_fences(lines: Lines<'_>) -> bool {
    lines.texts().any(|text| text.starts_with("```"))
}

/// Headings that stand apart, with fenced code or with little code, tell Markdown from a commented script.
fn is_markdown(lines: Lines<'_>) -> bool {
    /// About one line in eight.
    const LITTLE_PERCENT: usize = 12;
    let is_heading =
        |&line: &usize| starts_with_any(lines.text(line), &["## ", "### "]) && lines.follows_blank(line);
    (0..lines.len()).filter(is_heading).nth(MIN_HEADINGS - 1).is_some()
        && (has_fences(lines)
            || source::code_percent(lines) < LITTLE_PERCENT && lines.percent(is_sentence) > LITTLE_PERCENT)
}

pub(super) fn is_sentence(text: &str) -> bool {
    let text = first_bytes(text, 2 * PARAGRAPH_BYTES).trim_start();
    if !text.starts_with(char::is_alphabetic) {
        return false;
    }
    let is_plain = |word: &&[u8]| {
        word.split_last().is_some_and(|(last, rest)| {
            rest.iter().all(u8::is_ascii_alphabetic)
                && (last.is_ascii_alphabetic() || b".,".contains(last) && !rest.is_empty())
        })
    };
    let words = text.as_bytes().split(|&byte| byte == b' ');
    let count = words.clone().count();
    count >= SENTENCE_WORDS && is_share(words.filter(is_plain).count(), count, PLAIN_WORDS_PERCENT)
        || !text.is_ascii() && text.contains('。')
}

/// The headings, each after its depth, and the first lines of paragraphs.
fn structure(lines: Lines<'_>) -> (Vec<(usize, usize)>, Vec<usize>) {
    let (mut headings, mut paragraphs, mut is_fenced) = (Vec::<(usize, usize)>::new(), Vec::new(), false);
    for (line, text) in lines.texts().enumerate() {
        is_fenced ^= text.trim_start().starts_with("```");
        if is_fenced {
            continue;
        }
        let follows_heading = headings.last().is_some_and(|last| last.1 + 1 == line);
        if let Some(depth) = heading_depth(lines, line) {
            headings.push((depth, line));
        } else if (lines.follows_blank(line) || text.len() > PARAGRAPH_BYTES || follows_heading)
            && is_sentence(text)
        {
            paragraphs.push(line);
        }
    }
    (headings, paragraphs)
}

fn heading_depth(lines: Lines<'_>, line: usize) -> Option<usize> {
    let (text, next) = (lines.text(line), lines.text(line + 1));
    let hashes = text.bytes().take_while(|&byte| byte == b'#').count();
    if hashes > 0 && text[hashes..].starts_with(' ') {
        return Some(hashes);
    }
    let underline = next.bytes().next().filter(|&symbol| {
        b"=-~^".contains(&symbol) && next.len() > 2 && next.bytes().all(|byte| byte == symbol)
    });
    if underline.is_some() && !lines.follows_blank(line + 1) && text.contains(char::is_alphabetic) {
        return Some(if underline == Some(b'=') { 1 } else { 2 });
    }
    if text.contains(['<', '='])
        && let Some(depth) = HEADING_TAGS.iter().position(|tag| text.contains(tag))
    {
        return Some(depth);
    }
    let is_capitals = text.len() < MAX_CAPITALS_BYTES
        && text.starts_with(char::is_uppercase)
        && !text.contains(char::is_lowercase);
    (is_capitals && lines.follows_blank(line)).then_some(2)
}

/// A heading without its link's address, or the text of an HTML heading.
fn heading(line: usize, text: &str) -> Unit {
    if text.contains("</h") || text.contains("</title") {
        let mut is_inside = false;
        let is_in_heading = |&(tag, _, words): &(&str, usize, &str)| {
            let name = tag.split(' ').next().unwrap_or(tag);
            if matches!(name.trim_start_matches('/'), "title" | "h1" | "h2" | "h3" | "h4") {
                is_inside = !name.starts_with('/');
            }
            is_inside && !words.is_empty()
        };
        let texts = html_texts(text).filter(is_in_heading).take(MAX_TEXTS_PER_LINE / 2);
        let spans: Vec<_> = texts.map(|(_, at, words)| span(line, at, words)).collect();
        if !spans.is_empty() {
            return Unit { spans, ..Unit::default() };
        }
    }
    match text.find("](").filter(|&at| at < HEADING_BYTES && text[..at].contains(char::is_alphanumeric)) {
        Some(at) => Unit::line(line, Crop::Bytes(0, at + 1)),
        None => Unit::line(line, Crop::Start(HEADING_BYTES)),
    }
}

/// The sentences between the tags of a line of HTML.
fn page_texts(line: usize, text: &str) -> impl Iterator<Item = Unit> {
    let says_something = |(tag, _, words): &(&str, usize, &str)| {
        words.split(' ').nth(2).is_some() && !starts_with_any(tag, &["script", "style"])
    };
    let texts = html_texts(text).filter(says_something).take(MAX_TEXTS_PER_LINE);
    texts.map(move |(_, at, words)| Unit { spans: vec![span(line, at, words)], ..Unit::default() })
}

fn span(line: usize, at: usize, words: &str) -> Span {
    Span { line, crop: Crop::Bytes(at, at + crop::start_end(words, OPENING_BYTES)) }
}

/// The texts between the tags of a line of HTML, each after its tag and its offset.
fn html_texts(line: &str) -> impl Iterator<Item = (&str, usize, &str)> {
    let mut start = 0;
    line.split('<').filter_map(move |part| {
        let end = start + part.len();
        start = end + 1;
        let (tag, text) = part.split_once('>')?;
        Some((tag, end - text.trim_start().len(), text.trim()))
    })
}
