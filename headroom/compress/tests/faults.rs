//! Inputs on which a short form could mislead, and the values that it must give.
//!
//! `corpus.rs` has their whole short forms, and runs the checker on them.

mod checker;
mod common;

use common::Sample;
use headroom_compress::Output;

fn samples() -> Vec<Sample> {
    common::sets()
        .expect("the corpus loads")
        .into_iter()
        .filter(|set| set.0 == "faults")
        .flat_map(|set| set.1)
        .collect()
}

fn short(sample: &Sample) -> String {
    sample.output().compress().expect("accepted").expect("shortened").text
}

fn short_of(name: &str) -> String {
    short(samples().iter().find(|sample| sample.file == format!("{name}.txt")).expect("a known sample"))
}

#[test]
fn every_needed_fact_is_shown() {
    for sample in samples() {
        let short = short(&sample);
        let lost: Vec<_> = sample.facts.iter().filter(|fact| !short.contains(*fact)).collect();
        assert!(lost.is_empty(), "{} lost {lost:?}", sample.file);
    }
}

#[test]
fn counts_and_ranges_are_the_true_ones() {
    let notes = [
        ("not_ok", "[[1-97 cut: 97× health OK]]"),
        (
            "tap_skips",
            "[[1-3 cut]]\nok 4 # skip no database configured for case 4\n[[5-200 cut: 147× ok, 49× skip]]",
        ),
        ("query_ok", "× QUERY OK]]"),
        ("grep_count", "[[9 hits in 2 of 120 files]]"),
        ("lint_codes", "TC003\n"),
        ("lint_codes", "S101 [[+12 similar]]"),
        ("docker_ps_blank_cells", "STATUS: Up 2 hours ×30, Exited (0) 5 minutes ago ×15"),
        ("pod_ages", "AGE: 45s to 58m"),
        ("p_values", "p_value: 3e-12 to 0.8 (25 up to 2.91e-10)"),
        ("diff_then_test", "12 file diffs, lines +12 -12"),
        ("df", "Use%: 20% to 99%"),
        ("json_in_string", "70 items; state: ok ×69, failed ×1"),
        ("ipconfig", "Media State: Media disconnected ×8"),
        ("grep_context", "48 hits in 12 files"),
    ];
    for (name, note) in notes {
        assert!(short_of(name).contains(note), "{name}: {}", short_of(name));
    }
}

#[test]
fn a_line_stands_under_its_own_heading() {
    let cases = [
        ("nx_sections", "TS2304", "> nx run", "> nx run invoice:typecheck"),
        ("nx_sections", "TS2322", "> nx run", "> nx run tariff:typecheck"),
        ("issue_loop", "calibration table", "=====", "===== #102"),
        ("ipconfig", "192.0.2.17", " adapter ", "Wireless LAN adapter Wi-Fi:"),
    ];
    for (name, line, kind, heading) in cases {
        let short = short_of(name);
        let (above, _) = short.split_once(line).expect("the line is shown");
        assert!(
            above.lines().rfind(|line| line.contains(kind)).is_some_and(|line| line.ends_with(heading)),
            "{short}"
        );
    }
}

#[test]
fn the_checker_rejects_what_is_untrue() {
    let forgeries = [
        (
            "not_ok",
            "97× health OK]]\nchecking service hotel-97.internal health: Not OK\n[[99-140 cut: 42×",
            "140× health OK]]\n[[99-140 cut: 42×",
        ),
        (
            "not_ok",
            "[[1-97 cut: 97× health OK]]\nchecking service hotel-97.internal health: Not OK",
            "[[1-98 cut: 98× OK]]",
        ),
        ("not_ok", "[[1-97 cut: 97× health OK]]\n", ""),
        ("not_ok", "hotel-97", "hotel-79"),
        ("not_ok", "97× health OK", "97 passing"),
        ("tap_skips", "147× ok, 49× skip", "196× ok"),
        ("grep_count", "9 hits in 2 of 120", "120 hits in 120 of 120"),
        ("lint_codes", "TC003", "TC003 [[+12 similar]]"),
        ("docker_ps_blank_cells", "PORTS: 8080/tcp", "PORTS: Up"),
        ("docker_ps_blank_cells", "45 rows", "46 rows"),
        ("pod_ages", "45s to 58m", "3m to 45s"),
        ("p_values", "3e-12 to 0.8 (25 up to 2.91e-10)", "0.0525 to 0.8"),
        ("diff_then_test", "+12 -12", "+12 -13"),
        ("diff_then_test", "[[+1 -1]]", "[[+2 -1]]"),
        ("json_in_string", "ok ×69, failed ×1", "all ok"),
        ("grep_context", "app-1-x.log ×4", "app-1-x.log ×8"),
        ("git_log_stat", "27 commits", "26 commits"),
        ("df", "33: ", "34: "),
    ];
    let samples = samples();
    for (name, truth, forgery) in forgeries {
        let sample = samples.iter().find(|sample| sample.file == format!("{name}.txt")).unwrap();
        let forged = short(sample).replacen(truth, forgery, 1);
        assert!(checker::check(Output::plain(&sample.text), &forged).is_err(), "{forged}");
    }
}
