//! Tells the kinds of note apart, and recounts those on logs and diffs.

use super::{Check, Scope, ensure, files, json, same, summaries, tables};

/// A note's leading number, its next word without a plural `s`, and the rest.
pub fn leading_count(note: &str) -> Option<(usize, &str, &str)> {
    let (count, rest) = note.split_once(' ')?;
    let end = rest.find([' ', ':', ';', ',']).unwrap_or(rest.len());
    Some((count.parse().ok()?, rest[..end].trim_end_matches('s'), &rest[end..]))
}

pub fn check_footer(note: &str, scope: &Scope<'_>) -> Check {
    if let Some(words) = note.strip_prefix("in cut lines: ") {
        return check_words(words, scope.cut());
    }
    match leading_count(note) {
        Some((count, _, _)) if note.ends_with(" cut") => check_cut_items(count, note, scope),
        Some((count, "row", rest)) => tables::check(count, rest, scope),
        Some((_, "item", _)) => json::check(note, scope),
        Some((count, "record", rest)) => summaries::check_records(count, rest, scope),
        Some((count, "hit", rest)) => files::check_hits(count, rest, scope),
        Some((count, "entrie", rest)) => files::check_entries(count, rest, scope),
        Some((count, "folder", rest)) => files::check_folders(count, rest, scope),
        Some((count, "message", rest)) => files::check_messages(count, rest, scope),
        Some((_, "commit" | "file", _)) => note.split("; ").try_for_each(|part| check_history(part, scope)),
        _ if note.starts_with('.') && note.contains(" items") => json::check(note, scope),
        _ if note.starts_with("largest: ") => files::check_largest(&note["largest: ".len()..], scope),
        _ if note.starts_with("by folder: ") => files::check_by_folder(&note["by folder: ".len()..], scope),
        _ if note.starts_with("elements: ") => summaries::check_elements(&note["elements: ".len()..], scope),
        _ if note.contains(" ×") && !note.starts_with("in ") && !note.contains("named ") => {
            summaries::check_settings(note, scope)
        }
        _ => summaries::check_names(note, scope),
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_ascii_alphanumeric() && c != '_');
    text.match_indices(word).any(|(at, _)| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next())
    })
}

/// A label is words in any order, or a phrase in quotes.
fn has_label(line: &str, label: &str) -> bool {
    match label.strip_prefix('"').and_then(|label| label.strip_suffix('"')) {
        Some(phrase) => has_word(line, phrase),
        None => label.split(' ').all(|word| has_word(line, word)),
    }
}

/// `149× ok, 50× skip`: each line counts under the last label whose words it has.
pub fn check_words<'a>(note: &str, lines: impl Iterator<Item = &'a str>) -> Check {
    let parse = |part: &str| {
        part.split_once("× ")
            .and_then(|(count, label)| Some((count.parse::<usize>().ok()?, label.to_owned())))
    };
    let claims: Vec<_> = note.split(", ").map(parse).collect::<Option<_>>().ok_or("not a count of words")?;
    let mut counts = vec![0; claims.len()];
    for line in lines {
        let Some(place) = claims.iter().rposition(|(_, label)| has_label(line, label)) else {
            continue;
        };
        counts[place] += 1;
        let (label, line) = (claims[place].1.to_lowercase(), line.to_lowercase());
        let says_success =
            ["ok", "pass", "passed"].iter().find(|word| label.ends_with(**word) && has_word(&label, word));
        let is_denied = says_success
            .is_some_and(|word| has_word(&line, &format!("not {word}")) || line.contains("# skip"));
        ensure(!is_denied || label.contains("not") || line.contains('✓'), || {
            format!("{line:?} is counted as {label:?}")
        })?;
    }
    claims.iter().zip(counts).try_for_each(|((claimed, label), found)| same(*claimed, found, label))
}

pub fn check_remark(note: &str, number: usize, scope: &Scope<'_>) -> Check {
    let place = scope.lines.iter().position(|line| line.0 == number).ok_or("it is beside no line")?;

    let (count, rest) =
        note.strip_prefix('+').and_then(|note| note.split_once(' ')).ok_or("an unknown remark")?;
    let count: usize = count.parse().map_err(|_| "an unknown remark")?;
    if let Some(removed) = rest.strip_prefix('-') {
        let texts: Vec<_> = scope.texts().skip(place + 1).collect();
        let (found_added, found_removed) = count_changes(
            &texts[..(1..texts.len()).find(|&at| opens_file(&texts, at)).unwrap_or(texts.len())],
        );
        return ensure((count, removed) == (found_added, &found_removed.to_string()), || {
            format!("it is +{found_added} -{found_removed}")
        });
    }
    let words = match rest.strip_prefix("more ") {
        Some(rule) => vec![rule],
        None => words_and_codes(scope.lines[place].1),
    };
    let found = scope.cut().filter(|line| words.iter().all(|word| line.contains(word))).count();
    ensure(found >= count, || format!("only {found} cut lines have {words:?}"))
}

/// What lines that are called similar must share: the plain words after any location, and codes such as `S101`.
fn words_and_codes(line: &str) -> Vec<&str> {
    let line = &line[..line.floor_char_boundary(500)];
    let fields: Vec<_> = line.split_ascii_whitespace().collect();
    let location =
        fields.iter().position(|field| field.contains(['.', '/']) && field.contains([':', '('])).unwrap_or(0);
    let is_code = |field: &str| {
        let digits = field.trim_start_matches(|c: char| c.is_ascii_uppercase());
        digits.len() < field.len() && digits.len() > 2 && digits.parse::<u32>().is_ok()
    };
    let whole_fields = fields[location..fields.len() - usize::from(line.len() > 490)].iter().copied();
    whole_fields
        .filter(|field| field.len() < 20 && field.chars().all(|c| c.is_ascii_alphabetic()) || is_code(field))
        .collect()
}

fn check_cut_items(count: usize, note: &str, scope: &Scope<'_>) -> Check {
    let is_markdown = |line: &&str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let texts: Vec<_> = scope.texts().collect();
    let most = if note.contains("file diff") {
        count_files(&texts)
    } else if note.contains("heading") && texts.iter().all(|line| is_markdown(line) || line.ends_with('.')) {
        return same(count, scope.cut().filter(is_markdown).count(), "the number of headings cut");
    } else {
        scope.cut().count()
    };
    ensure(count <= most, || format!("there are only {most}"))
}

fn opens_file(texts: &[&str], at: usize) -> bool {
    let is_pair =
        texts[at].starts_with("--- ") && texts.get(at + 1).is_some_and(|next| next.starts_with("+++ "));
    let is_announced = || {
        texts[..at]
            .iter()
            .rev()
            .take_while(|line| !line.starts_with("@@"))
            .any(|line| line.starts_with("diff -"))
    };
    let is_context_diff =
        texts[at].starts_with("*** ") && texts.get(at + 2).is_some_and(|line| line.starts_with("*****"));
    texts[at].starts_with("diff -") || is_pair && !is_announced() || is_context_diff
}

fn count_files(texts: &[&str]) -> usize {
    let first = (0..texts.len()).find(|&at| opens_file(texts, at)).unwrap_or(texts.len());
    let is_unnamed = count_changes(&texts[..first]) != (0, 0);
    usize::from(is_unnamed) + (0..texts.len()).filter(|&at| opens_file(texts, at)).count()
}

fn count_changes(texts: &[&str]) -> (usize, usize) {
    let is_unified = texts.iter().any(|line| line.starts_with("@@ "));
    let (plus, minus) = if is_unified { ('+', '-') } else { ('>', '<') };
    let (mut counts, mut is_in_hunk) = ((0, 0), false);
    for (at, line) in texts.iter().enumerate() {
        let opens_hunk =
            if is_unified { line.starts_with("@@ ") } else { line.starts_with(|c: char| c.is_ascii_digit()) };
        is_in_hunk = opens_hunk
            || is_in_hunk
                && line.starts_with(['+', '-', '<', '>', ' ', '\\'])
                && !opens_file(texts, at)
                && !line.starts_with("--- FAIL");
        counts.0 += usize::from(is_in_hunk && line.starts_with(plus));
        counts.1 += usize::from(is_in_hunk && line.starts_with(minus));
    }
    counts
}

/// `27 commits: Ann ×20, Bo ×7` or `3 file diffs, lines +5 -2`.
fn check_history(note: &str, scope: &Scope<'_>) -> Check {
    let texts: Vec<_> = scope.texts().collect();
    let (count, noun, rest) = leading_count(note).ok_or("no count")?;
    if noun == "file" {
        same(count, count_files(&texts), "the number of files")?;
        let (added, removed) = count_changes(&texts);
        return ensure(!rest.contains("lines") || rest.ends_with(&format!("+{added} -{removed}")), || {
            format!("it is +{added} -{removed}")
        });
    }
    let bare: Vec<_> = texts
        .iter()
        .filter(|line| !line.starts_with("    "))
        .map(|line| line.trim_start_matches(['*', '|', '/', '\\', ' ']))
        .collect();
    let has_hash = |line: &&&str| {
        line.split(|c: char| !c.is_alphanumeric())
            .any(|word| word.len() > 6 && word.chars().all(|c| c.is_ascii_hexdigit()))
    };
    let long = bare.iter().filter(|line| line.starts_with("commit ")).count();
    same(count, if long > 0 { long } else { bare.iter().filter(has_hash).count() }, "the number of commits")?;
    let authors = summaries::counts(rest.trim_start_matches(": ")).0;
    authors.iter().try_for_each(|&(name, count)| {
        same(
            count,
            bare.iter()
                .filter(|line| line.starts_with("Author:") && line.contains(&format!(" {name}")))
                .count(),
            name,
        )
    })
}
