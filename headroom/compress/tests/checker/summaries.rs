//! Recounts what is said of a column of values, and lists of names.

use super::{Check, Scope, ensure, is_cropped, same};

/// The items of `a ×2, b ×1, 5 more`, and how many more there are.
pub fn counts(list: &str) -> (Vec<(&str, usize)>, usize) {
    let (mut items, mut rest) = (Vec::new(), list);
    while let Some((name, after)) = rest.split_once(" ×") {
        let (count, next) = after.split_once(", ").unwrap_or((after, ""));
        items.push((name, count.parse().unwrap_or(usize::MAX)));
        rest = next;
    }
    (items, rest.strip_suffix(" more").and_then(|count| count.parse().ok()).unwrap_or(0))
}

/// `all a`, `a ×2, b ×1, other ×3` or `1 to 9 (2 up to 3), other ×1`.
pub fn check_column(summary: &str, cells: &[String]) -> Check {
    if let Some(value) = summary.strip_prefix("all ").filter(|_| !summary.contains(" ×")) {
        return same(cells.len(), cells.iter().filter(|cell| is_cropped(value, cell)).count(), value);
    }
    let (range, others) = summary.split_once(", other ×").unwrap_or((summary, "0"));
    if range.contains(" to ") && !range.contains(" ×") {
        return check_range(range, others.parse().map_err(|_| "no count of others")?, cells);
    }
    let (values, _) = counts(summary);
    same(values.iter().map(|value| value.1).sum(), cells.len(), "the number of values")?;
    for (place, &(value, count)) in values.iter().enumerate() {
        if value != "other" || place + 1 < values.len() {
            // `Up …` stands for `Up` and then a number.
            let opens = |cell: &str, opening: &str| {
                cell.strip_prefix(opening).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            };
            let is_value = |cell: &&String| match value {
                "(empty)" => cell.is_empty(),
                _ => {
                    cell.split_whitespace().eq(value.split_whitespace())
                        || value.strip_suffix('…').is_some_and(|opening| opens(cell, opening))
                }
            };
            same(count, cells.iter().filter(is_value).count(), value)?;
        }
    }
    Ok(())
}

fn check_range(range: &str, others: usize, cells: &[String]) -> Check {
    let (range, tiny) =
        range.strip_suffix(')').and_then(|range| range.split_once(" (")).unwrap_or((range, ""));
    let (least, greatest) = range.split_once(" to ").ok_or("no range")?;
    let sizes: Vec<_> = cells.iter().filter_map(|cell| size(cell)).collect();
    same(others, cells.len() - sizes.len(), "the number of cells that are no numbers")?;
    let ends = (sizes.iter().copied().reduce(f64::min), sizes.iter().copied().reduce(f64::max));
    ensure(ends == (size(least), size(greatest)), || format!("the range is {ends:?}"))?;
    let version = |cell: &str| {
        let (major, minor) =
            cell.split_once('.').filter(|parts| parts.1 == "0" || !parts.1.starts_with('0'))?;
        major.parse::<u32>().ok().zip(minor.parse::<u8>().ok())
    };
    if let Some(versions) = cells.iter().map(|cell| version(cell)).collect::<Option<Vec<_>>>() {
        let ends = (versions.iter().copied().min(), versions.iter().copied().max());
        ensure(ends == (version(least), version(greatest)), || {
            format!("as versions, the range is {ends:?}")
        })?;
    }
    match tiny.split_once(" up to ") {
        Some((count, most)) => same(
            count.parse().unwrap_or(0),
            sizes.iter().filter(|&&value| Some(value) <= size(most)).count(),
            most,
        ),
        None => Ok(()),
    }
}

#[rustfmt::skip]
const UNITS: &[(&[&str], f64)] = &[
    (&["", "%", "B", "s", "sec"], 1.0), (&["ns"], 1e-9), (&["us", "µs"], 1e-6), (&["ms"], 1e-3), (&["m", "min"], 60.0),
    (&["h"], 3600.0), (&["d"], 86400.0), (&["w"], 604800.0), (&["y"], 31536000.0), (&["k", "kB", "KB"], 1e3),
    (&["MB"], 1e6), (&["GB"], 1e9), (&["TB"], 1e12), (&["K", "Ki", "KiB"], 1024.0), (&["M", "Mi", "MiB"], 1048576.0),
    (&["G", "Gi", "GiB"], 1073741824.0), (&["T", "Ti", "TiB"], 1099511627776.0),
];

/// In seconds, bytes or no unit.
pub fn size(cell: &str) -> Option<f64> {
    let cell = Some(cell.trim_start_matches('$')).filter(|cell| !cell.starts_with("000"))?;
    let ends = (1..=cell.len().min(40)).rev().filter(|&end| cell.is_char_boundary(end));
    let (number, rest) = ends.into_iter().find_map(|end| {
        Some((cell[..end].parse::<f64>().ok().filter(|number| number.is_finite())?, &cell[end..]))
    })?;
    let (unit, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
    let scale = UNITS.iter().find(|known| known.0.contains(&unit.trim_start()))?.1;
    Some(
        number * scale
            + if rest.is_empty() || unit.trim().is_empty() {
                rest.is_empty().then_some(0.0)?
            } else {
                size(rest)?
            },
    )
}

/// Each `NAME: SUMMARY` of a note.
pub fn columns(note: &str) -> impl Iterator<Item = (&str, &str)> {
    note.split("; ").filter_map(|column| column.split_once(": "))
}

fn values_of(key: &str, scope: &Scope<'_>) -> Vec<String> {
    let value = |line: &str| {
        let (name, value) = line.split_once([':', '=', '|'])?;
        let name =
            name.trim_start().trim_start_matches("- ").trim_end_matches([' ', '\t', '.']).trim_matches('"');
        let is_location = line[line.len() - value.len() - 1..].starts_with(':')
            && value.starts_with(|c: char| c.is_ascii_digit() || c == ':');
        (name == key && !is_location).then(|| value.trim_matches([' ', '\t', ',']).to_owned())
    };
    scope.texts().filter_map(value).collect()
}

pub fn check_settings(note: &str, scope: &Scope<'_>) -> Check {
    columns(note).try_for_each(|(key, summary)| check_column(summary, &values_of(key, scope)))
}

/// Some key opens each record.
pub fn check_records(count: usize, rest: &str, scope: &Scope<'_>) -> Check {
    let mut keys = scope.texts().take(5).filter_map(|line| line.split([':', '=', '|']).next());
    ensure(keys.any(|key| values_of(key.trim().trim_matches('"'), scope).len() == count), || {
        "no key occurs so often".into()
    })?;
    check_settings(rest, scope)
}

pub fn check_elements(list: &str, scope: &Scope<'_>) -> Check {
    let text = scope.texts().collect::<Vec<_>>().join(" ") + " ";
    let count =
        |tag: &str| [" ", ">", "/"].iter().map(|after| text.matches(&format!("<{tag}{after}")).count()).sum();
    counts(list).0.iter().try_for_each(|&(tag, claimed)| same(claimed, count(tag), tag))
}

/// `named a, b, 5 more` or `KEY: a, b, 5 more`.
pub fn check_names(note: &str, scope: &Scope<'_>) -> Check {
    let (_, names) = note.split_once("named ").or(note.split_once(": ")).ok_or("an unknown note")?;
    let is_count =
        |name: &str| name.strip_suffix(" more").is_some_and(|count| count.parse::<usize>().is_ok());
    let words = names
        .split(", ")
        .filter(|name| !is_count(name))
        .flat_map(|name| name.trim_end_matches('…').split(' '));
    words.into_iter().try_for_each(|word| {
        ensure(scope.texts().any(|line| line.contains(word)), || format!("no line has {word:?}"))
    })
}
