//! Recounts a table's rows and columns.

use super::{Check, Scope, ensure, same, summaries};

type Rows = Vec<Vec<String>>;

/// `count` rows, and then `; NAME: SUMMARY` for some columns. One way to read the table must bear out each claim.
pub fn check(count: usize, rest: &str, scope: &Scope<'_>) -> Check {
    let lines: Vec<_> = scope.texts().filter(|line| line.contains(char::is_alphanumeric)).collect();
    if let Some(others) = rest.strip_prefix(" that fit the header, and ") {
        let others = others.split_once(" other line").filter(|parts| !parts.1.contains(';'));
        let others: usize = others.and_then(|parts| parts.0.parse().ok()).ok_or("no count of other lines")?;
        return same(count + others, lines.len() - 1, "the number of lines");
    }
    let is_wrapped = |line: &&str| line.contains(" | ") && (line.ends_with(" +") || line.contains(" +|"));
    ensure(!lines.iter().any(is_wrapped), || "a row takes several lines".into())?;
    let last = lines[lines.len() - 1].to_lowercase();
    let is_total = ["sum:", "total:", "total "].iter().any(|label| last.starts_with(label));
    ensure(!is_total, || "a total is counted as a row".into())?;
    let separated = ['\t', '|', '│', ',', ';']
        .into_iter()
        .filter(|&sign| lines[0].contains(sign))
        .map(|sign| separated(&lines, sign));
    let has_header = !rest.contains("; column ") && (lines.len() > count || !rest.is_empty());
    let mut readings: Vec<_> = separated.collect();
    // Every line that the note covers must have been counted.
    readings.retain(|rows| rows.len() == lines.len());
    same(count, lines.len() - usize::from(has_header), "the number of rows")?;
    for (name, summary) in summaries::columns(rest) {
        let place =
            |rows: &Rows| match name.strip_prefix("column ").and_then(|place| place.parse::<usize>().ok()) {
                Some(place) if !has_header => vec![place - 1],
                _ => (0..rows[0].len()).filter(|&place| super::is_cropped(name, &rows[0][place])).collect(),
            };
        let column = |rows: &Rows, place: usize| {
            rows[usize::from(has_header)..]
                .iter()
                .map(|row| row.get(place).cloned().unwrap_or_default())
                .collect()
        };
        let mut candidates: Vec<Vec<_>> = readings
            .iter()
            .flat_map(|rows| place(rows).into_iter().map(|place| column(rows, place)))
            .collect();
        candidates.extend(aligned(&lines, name));
        let results: Vec<_> =
            candidates.iter().map(|cells| summaries::check_column(summary, cells)).collect();
        if !results.iter().any(Result::is_ok) {
            return Err(format!("{name}: {results:?}"));
        }
    }
    Ok(())
}

/// The lines that have as many cells as the first.
fn separated(lines: &[&str], sign: char) -> Rows {
    let split = |line: &&str| {
        let mut is_quoted = false;
        let cells = line.split(|c| {
            is_quoted ^= c == '"' && matches!(sign, ',' | ';');
            c == sign && !is_quoted
        });
        let unquoted = |cell: &str| {
            cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell).to_owned()
        };
        cells.map(|cell| unquoted(cell.trim())).collect::<Vec<_>>()
    };
    let width = split(&lines[0]).len();
    lines
        .iter()
        .map(split)
        .filter(|row| {
            row.len() == width
                || sign == '\t' && row.len() < width && (row.len() > 1 || !row[0].contains(' '))
        })
        .collect()
}

/// Ways to read the cells under `name` in a table that is aligned with spaces.
fn aligned(lines: &[&str], name: &str) -> Vec<Vec<String>> {
    let (header, rows) = (words(lines[0]), Vec::from_iter(lines[1..].iter().map(|line| words(line))));
    let wanted: Vec<_> = name.split_whitespace().collect();
    let mut readings = Vec::new();
    for first in (0..header.len())
        .filter(|&first| header[first..].iter().map(|word| &word.2).take(wanted.len()).eq(&wanted))
    {
        let last = first + wanted.len() - 1;
        let (previous, next) =
            (first.checked_sub(1).map(|before| header[before].1), header.get(last + 1).map(|word| word.0));
        let is_left_aligned =
            |word: &Word| word.0 >= header[first].0 && next.is_none_or(|next| word.0 < next);
        let is_right_aligned =
            |word: &Word| word.1 <= header[last].1 && previous.is_none_or(|previous| word.1 > previous);
        let is_under = |word: &Word| word.0 < header[last].1 && word.1 > header[first].0;
        for belongs in [&is_left_aligned as &dyn Fn(&Word) -> bool, &is_right_aligned, &is_under] {
            let cell = |row: &Vec<Word>| {
                row.iter()
                    .filter(|word| belongs(word))
                    .map(|word| word.2.as_str())
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            readings.push(rows.iter().map(cell).collect());
        }
        let phrases = |row: &Vec<Word>| {
            let phrase = row.chunk_by(|a, b| b.0 == a.1 + 1).find(|phrase| phrase.iter().any(is_under));
            Vec::from_iter(phrase.into_iter().flatten().map(|word| word.2.as_str())).join(" ")
        };
        readings.push(rows.iter().map(phrases).collect());
        // Counting fields is sound only if no cell is blank, and none but the last has a space.
        let ends_in_text = ["COMMAND", "CMD"].contains(&header[header.len() - 1].2.as_str());
        if rows.iter().all(|row| row.len() == header.len() || ends_in_text && row.len() > header.len()) {
            let end = |row: &Vec<Word>| if next.is_some() { last + 1 } else { row.len() };
            readings.push(
                rows.iter()
                    .map(|row| {
                        row[first..end(row)].iter().map(|word| word.2.as_str()).collect::<Vec<_>>().join(" ")
                    })
                    .collect(),
            );
        }
    }
    readings
}

/// Its first column, the column after its last, and its text.
type Word = (usize, usize, String);

fn words(line: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (column, c) in line.chars().enumerate().filter(|(_, c)| !c.is_whitespace()) {
        match words.last_mut() {
            Some(word) if word.1 == column => (word.1, word.2) = (column + 1, format!("{}{c}", word.2)),
            _ => words.push((column, column + 1, c.to_string())),
        }
    }
    words
}
