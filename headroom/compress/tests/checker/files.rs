//! Recounts what is said of searches, listings and the files that messages are about.

use super::{Check, Scope, ensure, same, summaries};

/// The paths and counts of ` in FOLDER/: a ×2, b ×1, 5 more` or `: a ×2`, and how many more paths there are.
fn paths(list: &str) -> (Vec<(String, usize)>, usize) {
    let (opening, list) = list.split_once(": ").unwrap_or((list, ""));
    let folder = opening.split_once(" in ").map_or("", |opening| opening.1);
    let (counts, more) = summaries::counts(list);
    (counts.into_iter().map(|(path, count)| (format!("{folder}{path}"), count)).collect(), more)
}

/// `count` hits, and then ` in 2 files: a ×2, b ×1` or ` in 2 of 120 files`.
pub fn check_hits(count: usize, rest: &str, scope: &Scope<'_>) -> Check {
    let (files, rest) = rest.trim_start_matches(" in ").split_once(' ').ok_or("no files")?;
    let files: usize = files.parse().map_err(|_| "no number of files")?;
    if let Some(total) = rest.strip_prefix("of ") {
        let counts: Vec<usize> =
            scope.texts().filter_map(|line| line.rsplit(':').next()?.parse().ok()).collect();
        same(count, counts.iter().sum(), "the sum")?;
        same(files, counts.iter().filter(|&&count| count > 0).count(), "the number of files with hits")?;
        return ensure(total.starts_with(&format!("{} ", counts.len())), || {
            format!("{} files were counted", counts.len())
        });
    }
    let (paths, more) = paths(rest);
    same(files, paths.len() + more, "the number of files")?;
    if more == 0 {
        same(count, paths.iter().map(|path| path.1).sum(), "the sum")?;
    }
    let is_numbered = |line: &&str| {
        line.split_once(':').is_some_and(|(label, _)| {
            label.rsplit(' ').next().is_some_and(|number| number.parse::<u32>().is_ok())
        })
    };
    let is_context = |line: &&str| {
        *line == "--" || line.split_once('-').is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    paths.iter().filter(|path| !path.0.ends_with('…')).try_for_each(|(path, claimed)| {
        let is_heading = |line: &str| line.trim_end_matches(':') == path;
        let texts: Vec<_> = scope.texts().collect();
        let under = |at: usize| {
            texts[at + 1..]
                .iter()
                .copied()
                .take_while(|line| is_numbered(line) || is_context(line))
                .filter(is_numbered)
                .count()
        };
        let grouped: usize = (0..texts.len()).filter(|&at| is_heading(texts[at])).map(under).sum();
        let has_path = |line: &&str| {
            !is_heading(line)
                && [*line, line.split_once(':').map_or("", |rest| rest.1)]
                    .iter()
                    .any(|line| line.starts_with(&format!("{path}:")))
        };
        same(*claimed, grouped + scope.texts().filter(has_path).count(), path)
    })
}

/// Each listed path, without its size and mode, and under its folder's heading.
fn entries(scope: &Scope<'_>) -> Vec<String> {
    let mut folder = String::new();
    let mut entries = Vec::new();
    let is_remark =
        |line: &str| line.starts_with("total ") || line.starts_with("deleting ") || line.contains(": ");
    for line in scope.texts().filter(|line| !is_remark(line)) {
        let path = line.split(" -> ").next().unwrap_or(line);
        let path = if path.starts_with(['/', '.']) {
            path
        } else {
            path.split_whitespace().next_back().unwrap_or(path)
        };
        match line.strip_suffix(':') {
            Some(heading) => folder = format!("{heading}\n"),
            None if line.starts_with('d') && line != path && path.trim_matches(['.', '/']).is_empty()
                || path == "../" => {}
            None => entries.push(format!("{folder}{path}")),
        }
    }
    entries
}

pub fn check_entries(count: usize, rest: &str, scope: &Scope<'_>) -> Check {
    let entries = entries(scope);
    same(count, entries.len(), "the number of entries")?;
    let has_extension = |entry: &str, extension: &str| {
        entry.strip_suffix(extension).is_some_and(|stem| !stem.is_empty() && !stem.ends_with(['/', '\n']))
    };
    let kinds = summaries::counts(rest.trim_start_matches(": ")).0;
    kinds.iter().try_for_each(|&(kind, count)| {
        same(count, entries.iter().filter(|entry| has_extension(entry, kind)).count(), kind)
    })
}

pub fn check_folders(count: usize, rest: &str, scope: &Scope<'_>) -> Check {
    let folder = |entry: &String| match entry.split_once('\n') {
        Some((heading, _)) => heading.to_owned(),
        None => entry.trim_end_matches('/').rfind(['/', '\\']).map_or("./", |at| &entry[..=at]).to_owned(),
    };
    let mut folders: Vec<_> = entries(scope).iter().map(folder).collect();
    for (path, claimed) in paths(rest).0 {
        same(claimed, folders.iter().filter(|folder| super::is_cropped(&path, folder)).count(), &path)?;
    }
    folders.sort();
    folders.dedup();
    same(count, folders.len(), "the number of folders")
}

pub fn check_largest(name: &str, scope: &Scope<'_>) -> Check {
    let size = |line: &str| {
        let is_long = line.starts_with(['-', 'd', 'l']);
        summaries::size(line.split_whitespace().nth(if is_long { 4 } else { 0 })?)
    };
    let sized =
        scope.texts().filter(|line| !line.ends_with('.')).filter_map(|line| Some((size(line)?, line)));
    let most = sized.clone().map(|entry| entry.0).fold(0.0, f64::max);
    ensure(sized.into_iter().any(|(size, line)| size == most && line.contains(name)), || {
        format!("the largest has {most}")
    })
}

pub fn check_by_folder(list: &str, scope: &Scope<'_>) -> Check {
    summaries::counts(list).0.iter().filter(|folder| folder.0 != "./").try_for_each(|&(folder, claimed)| {
        let found = scope.texts().filter(|line| line.contains(folder.trim_end_matches('…'))).count();
        ensure(found >= claimed, || format!("only {found} lines have {folder}"))
    })
}

/// `count` messages, and then ` by file: a ×2, b ×1`. A message is on a line with its file, or under one.
pub fn check_messages(count: usize, rest: &str, scope: &Scope<'_>) -> Check {
    let (paths, more) = paths(rest);
    let sum: usize = paths.iter().map(|path| path.1).sum();
    ensure(sum + more <= count && (more > 0 || sum == count), || format!("the counts add up to {sum}"))?;
    paths.iter().try_for_each(|(path, claimed)| {
        let under = scope.texts().skip_while(|line| line.trim() != path).skip(1).count();
        let found = under + scope.texts().filter(|line| line.contains(path.trim_end_matches('…'))).count();
        ensure(found >= *claimed, || format!("only {found} lines are about {path}"))
    })
}
