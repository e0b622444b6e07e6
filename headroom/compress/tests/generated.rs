//! Made-up tables, logs and runs whose truth is known, with blank cells, units, skips and negations.

mod checker;

use headroom_compress::{Hints, Output, compress, trim_noise};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

const NAMES: &[&str] = &["basket", "ledger", "invoice", "parcel", "route", "tariff", "depot"];

fn name(n: usize) -> String {
    format!("{}_{}_{n}", NAMES[n % NAMES.len()], NAMES[n / 7 % NAMES.len()])
}

/// The short form, which like the trimmed form has passed the checker. A declined text is its own.
fn checked(command: &str, text: &str) -> Result<String, TestCaseError> {
    let hints = Hints { tool: "bash", command };
    let [short, trimmed] = [compress(text, hints)?, trim_noise(text, hints)?];
    for form in short.iter().chain(&trimmed) {
        prop_assert_eq!(checker::check(Output::plain(text), &form.text), Ok(()), "{}\n{}", text, form.text);
    }
    Ok(short.map_or(text.to_owned(), |short| short.text))
}

#[rustfmt::skip]
const COLUMNS: &[(&str, &[&str])] = &[
    ("STATUS", &["Up 2 hours", "Up 3 days", "Up 9 days", "Up 4 weeks", "Exited (0) 5 minutes ago", "Exited (1) 2 days ago"]),
    ("STATE", &["Running", "Running", "Running", "Not Ready", ""]),
    ("PORTS", &["8080/tcp", "8080/tcp", ""]),
    ("AGE", &["45s", "3m", "58m", "2m30s", "4h", "2d3h", "11d"]),
    ("CPU", &["250m", "500m", "2", "1", "30m", "5m", "750m"]),
    ("SIZE", &["512", "1.5K", "900K", "12M", "1.1G", "0", "3.4M"]),
    ("DISK USED", &["12 MB", "1.2 GB", "980 kB", "7 MB", "3 GB", "44 MB"]),
    ("P", &["0.05", "0.8", "3e-12", "1.5E-9", "0.31", "-0.2", "0.07", "0.4", "0.6", "0.2", "0.9", "NA"]),
    ("RUNTIME", &["3.8", "3.9", "3.10", "3.11", "3.12", "3.13"]),
    ("USE%", &["7%", "100%", "23%", "9%", "61%", "48%"]),
];

/// A header and rows. Each column's values come from one of `COLUMNS`.
fn cells() -> impl Strategy<Value = Vec<Vec<String>>> {
    let columns = prop::sample::subsequence(COLUMNS, 2..6).prop_shuffle();
    (columns, prop::collection::vec(any::<[u8; 6]>(), 30..70)).prop_map(|(columns, rows)| {
        let header =
            ["NAME"].into_iter().chain(columns.iter().map(|column| column.0)).map(str::to_owned).collect();
        let row = |(n, picks): (usize, &[u8; 6])| {
            let values = columns
                .iter()
                .zip(picks)
                .map(|(column, &pick)| column.1[pick as usize % column.1.len()].to_owned());
            [name(n)].into_iter().chain(values).collect()
        };
        [header].into_iter().chain(rows.iter().enumerate().map(row)).collect()
    })
}

fn lay_out(rows: &[Vec<String>], layout: &str) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let write = |row: &Vec<String>| {
        let padded = row.iter().enumerate().map(|(column, cell)| match (layout, width(column)) {
            ("right", width) if column > 0 => format!("{cell:>width$}"),
            (_, width) => format!("{cell:width$}"),
        });
        match layout {
            "left" | "right" => padded.collect::<Vec<_>>().join("   "),
            "boxed" => format!("| {} |", padded.collect::<Vec<_>>().join(" | ")),
            separator => row.join(separator),
        }
    };
    rows.iter().map(|row| write(row) + "\n").collect()
}

/// How runners write a pass, a skip and a failure.
#[rustfmt::skip]
const RUNNERS: &[[&str; 3]] = &[
    ["test @ ... ok", "test @ ... ignored", "test @ ... FAILED"],
    ["ok 1 - @", "ok 1 - @ # SKIP no database", "not ok 1 - @"],
    ["a.py::@ PASSED [ 5%]", "a.py::@ SKIPPED (no database) [ 5%]", "a.py::@ FAILED [ 5%]"],
    ["--- PASS: @ (0.01s)", "--- SKIP: @ (0.00s)", "--- FAIL: @ (0.01s)"],
    ["  ✓ @ (3 ms)", "  ○ skipped @", "  ✕ @ (3 ms)"],
    ["checking @: OK", "checking @: skipped", "checking @: Not OK"],
    ["probe @ ... passed", "probe @ ... skipped", "probe @ ... not passed"],
    ["[@] PASS", "[@] SKIP", "[@] did NOT PASS"],
];

fn config() -> ProptestConfig {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { 48 };
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn tables_are_counted_truly(rows in cells(), layout in select(&["left", "right", "boxed", ",", "\t"][..])) {
        let short = checked("./list", &lay_out(&rows, layout))?;
        let is_last_row_bare = rows[rows.len() - 1][1..].iter().all(String::is_empty);
        prop_assert!(is_last_row_bare || short.contains(&format!("[[{} rows", rows.len() - 1)), "{short}");
    }

    #[test]
    fn a_row_that_does_not_fit_is_shown_and_no_note_passes_over_it(
        mut rows in cells(),
        layout in select(&["left", "boxed", ",", "|", ";", "\t"][..]),
        place in 12..26usize,
    ) {
        let last = rows[place].len() - 1;
        (rows[place][0], rows[place][last]) = ("odd@".to_owned(), "late".to_owned());
        let excess = match layout {
            "left" => "_with_a_name_that_runs_over".to_owned(),
            "boxed" => " | gzip".to_owned(),
            separator => format!("{separator}gzip"),
        };
        let short = checked("./list", &lay_out(&rows, layout).replace('@', &excess))?;
        prop_assert!(layout == "left" || short.contains("gzip") && short.contains("1 other line"), "{short}");
    }

    #[test]
    fn records_are_counted_truly(rows in cells(), is_in_string in any::<bool>()) {
        let record = |row: &Vec<String>| serde_json::Value::from_iter(rows[0].iter().zip(row).filter(|cell| !cell.1.is_empty()).map(|(key, cell)| (key.clone(), cell.clone())));
        let list = serde_json::to_string_pretty(&Vec::from_iter(rows[1..].iter().map(record)))?;
        let short = checked("./list", &if is_in_string { serde_json::json!({ "text": list }).to_string() } else { list })?;
        prop_assert!(short.contains(&format!("{} items", rows.len() - 1)), "{short}");
    }

    #[test]
    fn runs_show_each_failure_and_count_no_skip_as_a_pass(
        runner in select(RUNNERS),
        results in prop::collection::vec(select(&[0, 0, 0, 0, 0, 1][..]), 80..160),
        failures in prop::collection::btree_set(0..80usize, 0..4),
        prefix in select(&["", "2026-03-02T09:00:00.1234567Z ", "build\tTest\t2026-03-02T09:00:00.1234567Z "][..]),
    ) {
        let line = |(n, &result): (usize, &usize)| runner[if failures.contains(&n) { 2 } else { result }].replace('@', &name(n));
        let lines: Vec<_> = results.iter().enumerate().map(line).collect();
        let short = checked("./check", &lines.iter().map(|line| format!("{prefix}{line}\n")).collect::<String>())?;
        prop_assert!(failures.iter().all(|&n| short.contains(&lines[n])), "{short}");
        prop_assert!(!short.contains("2026-"), "{short}");
        // A gap's first count is of its passes, which no skip may have joined.
        for (range, note) in short.lines().filter_map(|line| line.strip_prefix("[[")?.split_once(" cut: ")) {
            let ends: Vec<usize> = range.split('-').filter_map(|end| end.parse().ok()).collect();
            let passes = results[ends[0] - 1..ends[1]].iter().filter(|&&result| result == 0).count();
            prop_assert!(note.starts_with(&format!("{passes}× ")), "{short}");
        }
    }

    #[test]
    fn logs_show_what_is_rare(
        kinds in prop::collection::vec(0..3usize, 100..200),
        place in 0..100usize,
        rare in select(&["INFO GET /cart 503 12ms", "INFO replica is not healthy", "INFO GET /cart 200 48s", "WARN disk at 97%"][..]),
    ) {
        let message = |(n, &kind): (usize, &usize)| match kind {
            _ if n == place => rare.to_owned(),
            0 => format!("DEBUG QUERY OK rows={n} errors=0"),
            _ => format!("INFO GET /item/{n} 200 {}ms", 10 + n % 9),
        };
        let stamp = |(n, message)| format!("2026-03-02 09:{:02}:{:02} {message}\n", n / 60, n % 60);
        let short = checked("./serve", &kinds.iter().enumerate().map(message).enumerate().map(stamp).collect::<String>())?;
        prop_assert!(short.contains(rare) && short.matches("2026-03-02").count() == 1, "{short}");
    }

    #[test]
    fn each_of_two_chained_commands_is_heard(rows in cells(), runner in select(RUNNERS), is_table_first in any::<bool>()) {
        let result = |n: usize| runner[if n == 40 { 2 } else { 0 }].replace('@', &name(n)) + "\n";
        let mut parts = [lay_out(&rows, "left"), (0..90).map(result).collect()];
        parts.rotate_left(usize::from(!is_table_first));
        let short = checked("./list; ./check", &parts.join("\n"))?;
        prop_assert!(short.contains(result(40).trim_end()), "{short}");
    }

    #[test]
    fn hits_and_definitions_are_counted_exactly(hits in prop::collection::vec(1..6usize, 12..30), functions in 150..200usize) {
        let hit = |(file, line): (usize, usize)| format!("a-{file}-b/{0}.rs:{line}:  x-1-y at 10:30:00\na-{file}-b/{0}.rs-{1}-  then:2:\n--\n", name(file), line + 1);
        let places = hits.iter().enumerate().flat_map(|(file, &count)| (0..count).map(move |n| (file, 5 * n + 1)));
        let short = checked("rg -n -A1 x", &places.map(hit).collect::<String>())?;
        prop_assert!(short.contains(&format!("[[{} hits in {} files", hits.iter().sum::<usize>(), hits.len())), "{short}");

        let short = checked("cat a.rs", &(0..functions).map(|n| format!("fn {}() {{\n    x;\n}}\n", name(n))).collect::<String>())?;
        prop_assert!(short.ends_with(&format!("[[{} more definitions cut]]", functions - short.matches(": fn ").count())), "{short}");
    }
}
