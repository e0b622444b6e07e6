//! Documents and web pages, as their headings and then the openings of their sections.

use super::{Origin, keep_strays, source};
use crate::{
    crop,
    document::{Document, starts_with_any},
    tally::counted,
    view::{Style, View},
};

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    let is_page = starts_with_any(document.text(0), &["<!DOCTYPE html", "<!doctype html", "<html"]);
    let named =
        origin.shows("md mdx markdown rst adoc pod") || origin.extensions.is_empty() && is_markdown(document);
    let sentences = document.share(is_sentence);
    let other_file = !origin.extensions.is_empty() && !named && !origin.shows("txt html htm LICENSE README");
    if !(named || is_page || origin.fetched || sentences >= 0.3 && !other_file) {
        return None;
    }
    let (mut headings, paragraphs) = structure(document);
    let is_markup = headings.iter().filter(|heading| heading.0 > 1).count() >= 2;
    let is_printed = document.path.is_none() && !origin.fetched;
    let last_lines = document.lines.len().saturating_sub(8)..document.lines.len();
    let reports: Vec<_> =
        last_lines.filter(|&line| is_printed && source::is_report(document.text(line))).collect();
    let is_run = || {
        !reports.is_empty()
            || document.texts().any(|text| {
                starts_with_any(text, &["error", "Error", "ERROR", "FAIL", "fatal", "Traceback", "warning:"])
            })
    };
    let is_code =
        || !document.texts().any(|text| text.starts_with("```")) && source::code_share(document) > 0.45;
    let is_unlikely = !origin.fetched && (sentences < 0.5 && !is_markup && !is_page || is_run());
    if !named && (headings.len() < 3 && sentences < 0.6 || is_unlikely || !is_page && is_code()) {
        return None;
    }
    let mut view = View::new(document, Style::Numbered);
    keep_strays(&mut view, reports.into_iter());
    headings.sort_unstable();
    let unseen = headings
        .iter()
        .filter(|&&(_, line)| view.room(140) == 0 || !view.offer(140, [(line, heading(document.text(line)))]))
        .count();
    if unseen > 0 {
        view.footer(format!("{} cut", counted(unseen, "more heading")));
    }
    let (openers, others): (Vec<_>, Vec<_>) =
        paragraphs.into_iter().partition(|&line| line == 0 || view.has(line - 1));
    let allowance = if headings.len() < 3 { 95 } else { 60 };
    for line in openers.into_iter().chain(others).take(200) {
        view.offer(allowance, [(line, opening(document.text(line), 110))]);
    }
    let says_something = |(tag, words): &(&str, &str)| {
        words.split(' ').nth(2).is_some() && !starts_with_any(tag, &["script", "style"])
    };
    for line in (0..document.lines.len()).filter(|_| is_page).take(2_000) {
        if let Some((_, words)) =
            html_texts(document.text(line)).find(says_something).filter(|_| !view.has(line))
        {
            view.offer(85, [(line, format!("…{}…", crop::head(words, 110).trim_end_matches('…')))]);
        }
    }
    Some(view)
}

/// A wrapped paragraph goes on below, so its first line alone must not read as all of it.
pub(super) fn opening(text: &str, width: usize) -> String {
    let opening = crop::head(text, width);
    if opening.ends_with(['…', '.', '。', ':']) { opening } else { opening + "…" }
}

/// Headings that stand apart, with fenced code or with little code, tell Markdown from a commented script.
fn is_markdown(document: &Document<'_>) -> bool {
    let is_heading = |&line: &usize| {
        starts_with_any(document.text(line), &["## ", "### "]) && document.follows_blank(line)
    };
    (0..document.lines.len()).filter(is_heading).nth(2).is_some()
        && (document.texts().any(|text| text.starts_with("```"))
            || source::code_share(document) < 0.15 && document.share(is_sentence) > 0.1)
}

pub(super) fn is_sentence(text: &str) -> bool {
    let text = text[..text.floor_char_boundary(300)].trim_start();
    let (mut words, mut plain) = (0, 0);
    for word in
        text.as_bytes().split(|&byte| byte == b' ').take_while(|_| text.starts_with(char::is_alphabetic))
    {
        words += 1;
        plain += usize::from(word.split_last().is_some_and(|(last, rest)| {
            rest.iter().all(u8::is_ascii_alphabetic) && (last.is_ascii_alphabetic() || b".,".contains(last))
        }));
    }
    words >= 8 && plain * 5 >= words * 4 || words > 0 && text.contains('。')
}

/// The texts between the tags of a line of HTML, each with the tag before it.
fn html_texts(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.split('<').filter_map(|part| part.split_once('>')).map(|(tag, text)| (tag, text.trim()))
}

/// The headings, each with its depth, and the first lines of paragraphs.
fn structure(document: &Document<'_>) -> (Vec<(usize, usize)>, Vec<usize>) {
    let (mut headings, mut paragraphs, mut fenced) = (Vec::new(), Vec::new(), false);
    for (line, text) in document.texts().enumerate() {
        fenced ^= text.trim_start().starts_with("```");
        if fenced {
            continue;
        }
        let next = document.text(line + 1);
        let hashes = text.bytes().take_while(|&byte| byte == b'#').count();
        let underline = next.bytes().next().filter(|&sign| {
            b"=-~^".contains(&sign) && next.len() >= 3 && next.bytes().all(|byte| byte == sign)
        });
        let tag = text
            .contains(['<', '='])
            .then(|| {
                ["<title", "<h1", "<h2", "<h3", "<h4", "=head1", "=head2"]
                    .iter()
                    .position(|tag| text.contains(tag))
            })
            .flatten();
        let capitals = text.len() < 50
            && text.starts_with(char::is_uppercase)
            && !text.contains(char::is_lowercase)
            && document.follows_blank(line);
        if hashes > 0 && text[hashes..].starts_with(' ') {
            headings.push((hashes, line));
        } else if underline.is_some()
            && !document.follows_blank(line + 1)
            && text.contains(char::is_alphabetic)
        {
            headings.push((if underline == Some(b'=') { 1 } else { 2 }, line));
        } else if let Some(depth) = tag.or(capitals.then_some(2)) {
            headings.push((depth, line));
        } else if is_sentence(text)
            && (document.follows_blank(line)
                || text.len() > 160
                || headings.last().is_some_and(|last| last.1 + 1 == line))
        {
            paragraphs.push(line);
        }
    }
    (headings, paragraphs)
}

/// A heading without its link's address, or an HTML heading's text.
fn heading(text: &str) -> String {
    if text.contains("</h") || text.contains("</title") {
        let mut inside = false;
        let in_heading = |(tag, words): &(&str, &str)| {
            let name = tag.split(' ').next().unwrap_or(tag);
            if matches!(name.trim_start_matches('/'), "title" | "h1" | "h2" | "h3" | "h4") {
                inside = !name.starts_with('/');
            }
            inside && !words.is_empty()
        };
        let headings: Vec<_> = html_texts(text)
            .filter(in_heading)
            .take(30)
            .map(|text| &text.1[..text.1.floor_char_boundary(80)])
            .collect();
        return format!("…{}…", crop::head(&headings.join("…"), 700).trim_end_matches('…'));
    }
    match text.find("](").filter(|&at| text[..at].contains(char::is_alphanumeric)) {
        Some(at) => format!("{}…", &text[..text.floor_char_boundary(120).min(at + 1)]),
        None => crop::head(text, 120),
    }
}
