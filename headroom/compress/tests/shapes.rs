//! Outputs that are cut off, oddly laid out, or easy to mistake for a failed run.

mod checker;

use headroom_compress::{Hints, Output, compress};
use insta::assert_snapshot;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|n| line(n) + "\n").collect()
}

fn short(command: &str, text: &str) -> String {
    let short = compress(text, Hints { tool: "bash", command }).expect("accepted").expect("shortened").text;
    assert_eq!(checker::check(Output::plain(text), &short), Ok(()), "{short}");
    short
}

fn state(n: usize) -> &'static str {
    if n == 70 { "disputed" } else { "paid" }
}

#[test]
fn json_that_is_cut_off_or_printed_as_literals_is_still_counted() {
    let json =
        format!("[\n{}", lines(120, |n| format!(" {{\n  \"id\": {n},\n  \"state\": \"{}\"\n }},", state(n))));
    let host_cut = format!(
        "{}\n[showing lines 4-481 of 481; full output saved to /data/sh_1.out]",
        &json[json.find("  \"state").unwrap()..]
    );
    let python =
        format!("[{}]", lines(120, |n| format!("{{'id': {n}, 'state': '{}', 'note': None}},", state(n))));
    let one_line = json.replace(['\n', ' '], "");
    let forms = [&json[..json.len() - 8], &host_cut, &python, &one_line[..one_line.len() - 6]];
    assert_snapshot!(forms.map(|text| short("./orders", text)).join("\n\n"));
}

#[test]
fn rows_without_a_header_and_records_show_the_odd_one_with_its_name() {
    let rows = lines(120, |n| format!("order-{n}|eu|{}", state(n)));
    let records =
        lines(120, |n| format!("    id = order-{n}\nregion = eu\n state = {}\n lines = 2\n", state(n)));
    assert_snapshot!([rows, records].map(|text| short("./orders", &text)).join("\n\n"));
}

#[test]
fn a_rule_under_every_row_does_not_change_the_count() {
    let rows = lines(80, |n| format!("| order-{n} | {} |\n+----------+-------+", state(n)));
    assert!(
        short("./orders", &format!("| id | state |\n+==========+=======+\n{rows}")).contains("[[80 rows;")
    );
}

#[test]
fn a_manual_is_outlined_unless_the_run_failed() {
    let options = lines(20, |n| format!("  --retry-{n}    try again after an error or a failed upload"));
    let manual = lines(6, |n| format!("Options of stage {n}:\n{options}"));
    assert_snapshot!(short("ship --help", &manual));
    assert!(short("ship", &format!("{manual}error: no such stage\n")).contains("error: no such stage"));
}

#[test]
fn commit_logs_in_any_layout_keep_the_newest() {
    let subject = |n: usize| if n == 50 { "Report the error when a write failed" } else { "Tidy the ledger" };
    let dated = lines(90, |n| format!("2027-01-02 | abc{n:04x} | {} {n}", subject(n)));
    let graph = lines(90, |n| format!("* commit abc{n:04x}\n| Author: Dev\n|\n|     {} {n}\n|", subject(n)));
    for shown in [dated, graph].map(|log| short("git log", &log)) {
        assert!(
            shown.contains("ledger 1\n") && shown.contains("90 commits") && !shown.contains("failed"),
            "{shown}"
        );
    }
}

#[test]
fn diffs_in_other_formats_are_not_taken_for_source() {
    let code = |sign: &str| lines(30, |n| format!("{sign}def part_{n}(order):"));
    let default =
        format!("diff -r a/tax.py b/tax.py\n1,30c1,30\n{}---\n{}40d39\n< rate = 2\n", code("< "), code("> "));
    let context = format!(
        "*** a/tax.py\n--- b/tax.py\n***************\n*** 1,30 ****\n{}--- 1,30 ----\n{}",
        code("! "),
        code("! ")
    );
    assert_snapshot!([default, context].map(|text| short("diff -r a b", &text)).join("\n\n"));
}

#[test]
fn word_and_context_diffs_show_their_changes_and_count_no_lines() {
    let same = |prefix: &str| lines(25, |n| format!("{prefix}step {n} of the guide stays as it was before"));
    let files = |file: &dyn Fn(usize) -> String| (1..=4).map(file).collect::<String>();
    let words = |prefix: &str| {
        let same = same(prefix);
        files(&|n| {
            let header =
                format!("diff --git a/{n}.md b/{n}.md\n--- a/{n}.md\n+++ b/{n}.md\n@@ -1,51 +1,51 @@");
            format!("{header}\n{same}{prefix}wait [-{n}s-]{{+{n}m+}} for it\n{same}")
        })
    };
    let context = files(&|n| {
        let side = |unit| format!("{}! wait {n}{unit} for it\n", same("  "));
        format!(
            "*** a/{n}.md\n--- b/{n}.md\n***************\n*** 1,26 ****\n{}--- 1,26 ----\n{}",
            side("s"),
            side("m")
        )
    });
    for prefix in ["", "    ", "- "] {
        for command in ["git diff --word-diff", "git wdiff"] {
            let shown = short(command, &words(prefix));
            assert!(shown.contains("wait [-3s-]{+3m+} for it") && !shown.contains("lines +"), "{shown}");
        }
    }
    assert_snapshot!(
        [short("git diff --word-diff", &words("")), short("diff -rc a b", &context)].join("\n\n")
    );
}

#[test]
fn a_unified_diff_is_no_word_diff_for_quoting_its_marks() {
    let removal = |n| {
        let (same, gone) = (lines(40, |n| format!(" let step_{n} = run({n});")), "-let old = 1;\n");
        format!("--- a/{n}.rs\n+++ b/{n}.rs\n@@ -1,42 +1,41 @@\n let name = \"[-a-z_.-]\";\n{gone}{same}")
    };
    let diff = format!("1a2b3c4 Accept [-v] [--] in usage\n{}", (1..=4).map(removal).collect::<String>());
    for command in ["git log -p --oneline -1", "git log -p --word-diff=none"] {
        let shown = short(command, &diff);
        assert!(shown.contains("-let old = 1;") && shown.contains("lines +0 -4"), "{shown}");
    }
}

#[test]
fn a_list_whose_changes_only_colours_marked_is_not_counted_as_removed() {
    let items = lines(40, |n| format!("- step {n} of the guide, as it was"));
    let file =
        |n| format!("diff --git a/{n}.md b/{n}.md\n--- a/{n}.md\n+++ b/{n}.md\n@@ -1,40 +1,40 @@\n{items}");
    for (command, files) in [("git wdiff", 3), ("git diff --color-words", 1)] {
        let shown = short(command, &(1..=files).map(file).collect::<String>());
        assert!(shown.contains("b/1.md") && !shown.contains("+0 -"), "{shown}");
    }
}

#[test]
fn source_is_outlined_behind_any_gutter_and_past_macros() {
    let body = "    total += rate;\n".repeat(30);
    let code = format!(
        "class Till {{\n  int open() {{\n{body}  }}\n#define RATE 2\n  int close() {{\n{body}  }}\n  int count() {{\n{body}  }}\n}};"
    );
    for gutter in ["", "#:", "     #\t", "abcdef12 (Dev 2027-01-02 #) "] {
        let text: String = (1..)
            .zip(code.lines())
            .map(|(n, line): (u32, _)| format!("{}{line}\n", gutter.replace('#', &n.to_string())))
            .collect();
        let shown = short("cat till.h", &text);
        assert!(
            ["output lines, numbered", "int open(", "int close(", "int count("]
                .iter()
                .all(|part| shown.contains(part)),
            "{shown}"
        );
    }
}

#[test]
fn values_of_many_lines_are_compared_and_a_bad_exit_is_kept() {
    let value = |total| format!("{{\n{}    total: {total}\n  }}", lines(9, |n| format!("    line_{n}: 1,")));
    let passes = lines(150, |n| format!("ok {n} case_{n}"));
    let text = format!(
        "not ok 0 sums\n  actual: {}\n  expected: {}\n{passes}runner exit 3\n{}",
        value(41),
        value(42),
        lines(6, |n| format!("closed pipe {n}"))
    );
    let shown = short("./check", &text);
    assert!(["total: 41", "total: 42", "runner exit 3"].iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn a_message_keeps_the_heading_that_names_its_file() {
    let page = |n| {
        format!(
            "page_{n}.html\nH005 2:0 The tag has no language.\nH016 3:0 The page has no title.\n{}",
            if n == 40 { "H053 9:4 This id is used twice.\n" } else { "" }
        )
    };
    let shown = short("./lint", &lines(60, page));
    let (above, _) = shown.split_once("H053").expect("the rare message is kept");
    assert_eq!(above.lines().rfind(|line| line.ends_with(".html")), Some("page_40.html"));
}

#[test]
fn a_second_table_is_not_counted_with_the_first() {
    let rows = lines(80, |n| format!("order-{n},{},2", state(n)));
    let shown =
        short("./orders", &format!("id,state,lines\n{rows}------------\nregion,orders,total\neu,80,9000\n"));
    assert!(shown.contains("[[1-82: 80 rows;") && shown.contains("lines: all 2"), "{shown}");
}

#[test]
fn a_traceback_in_a_box_keeps_its_innermost_frame() {
    let frame = |n| {
        format!("│ shop/step_{n}.py:{n} in run      │\n{}", "│   4 │   except Error as err:   │\n".repeat(8))
    };
    let shown = short(
        "./shop",
        &format!("╭──── Traceback ────╮\n{}╰───────────────────╯\nKeyError: 'iban'", lines(9, frame)),
    );
    assert!(
        shown.contains("step_9.py:9") && shown.contains("KeyError: 'iban'") && !shown.contains("except"),
        "{shown}"
    );
}

#[test]
fn tagged_json_events_are_counted_by_their_tag() {
    let events = lines(120, |n| format!("[\"{}\",{{\"id\":{n}}}]", state(n)));
    assert!(short("./orders", &events).contains("paid ×119, disputed ×1"));
}

#[test]
fn the_further_lines_of_a_cell_are_no_rows() {
    let row = |n: usize| match n {
        40 => format!(" {n:3} | lost | no route +\n     |      | to depot"),
        _ => format!(" {n:3} | sent | by the usual van"),
    };
    let shown = short("psql", &format!(" id  | fate | remark\n-----+------+---------\n{}", lines(90, row)));
    assert!(shown.contains("90 rows that fit the header, and 1 other line"), "{shown}");
}

#[test]
fn what_may_be_versions_gets_no_range_that_is_false_of_versions() {
    let rows = lines(150, |n| format!("host-{n},1.{},{}.25", 2 + n % 20, n % 30));
    let shown = short("./hosts", &format!("host,go,load\n{rows}"));
    assert!(!shown.contains("go: ") && shown.contains("load: 0.25 to 29.25"), "{shown}");
}

#[test]
fn a_closing_total_is_shown_and_is_no_row() {
    let rows = lines(100, |n| format!("depot-{n},north,{n}"));
    for total in ["Grand Total,,9000", "Gesamt,,5050", ",,5050"] {
        let shown = short("./stock", &format!("depot,area,crates\n{rows}{total}\n"));
        assert!(["100 rows", "crates: 1 to 100", total].iter().all(|part| shown.contains(part)), "{shown}");
    }
}

#[test]
fn a_cell_that_overflows_hides_nothing_in_other_rows() {
    let row = |n: usize| {
        let name = if n == 20 { "the-worker-with-a-long-name".to_owned() } else { format!("worker-{n}") };
        format!("{name:14} {:10} {:12} {n}d", state(n), if n == 50 { "3 (1h ago)" } else { "0" })
    };
    let shown =
        short("./workers", &format!("NAME           STATE      RETRIES      AGE\n{}", lines(90, row)));
    assert!(["disputed", "3 (1h ago)", "long-name"].iter().all(|part| shown.contains(part)), "{shown}");
}

fn assert_shows(shown: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(shown.contains(part), "no {part:?} in\n{shown}"));
}

/// A name with no digits, as many real ones are.
fn town(n: usize) -> String {
    let start =
        ["ash", "birch", "cold", "deep", "elm", "fern", "glen", "high", "iron", "kings", "long"][n % 11];
    format!(
        "{start}{}",
        ["by", "ford", "ham", "ley", "mouth", "stead", "ton", "wick", "worth", "field"][n / 11 % 10]
    )
}

#[test]
fn a_finding_in_a_loop_comes_with_the_name_above_it() {
    for opening in ["", "Visiting "] {
        let text = lines(100, |n| format!("{opening}{}\nplan=basic\ninvoice={}", town(n), state(n)));
        assert_shows(&short("./visit", &text), &["disputed", &town(70)]);
    }
    let text = lines(100, |n| format!("{}\n{}", town(n), state(n)));
    assert_shows(&short("./visit", &text), &["disputed", &town(70)]);
}

#[test]
fn a_record_may_be_named_in_an_inner_object() {
    let record = |n: usize| serde_json::json!({ "account": { "id": format!("acct-{n}") }, "bill": { "state": state(n) } });
    let text = serde_json::to_string_pretty(&Vec::from_iter((1..=90).map(record))).unwrap();
    assert_shows(&short("./bills", &text), &["disputed", "acct-70"]);
}

#[test]
fn each_of_the_few_items_that_a_plan_removes_is_shown() {
    let is_lost = |n: usize| n % 11 == 5;
    let action = |n: usize, lost, kept| if is_lost(n) { lost } else { kept };
    let table = lines(90, |n| format!("{:14}  queue  {}", town(n), action(n, "destroy", "keep")));
    let plan = lines(90, |n| {
        format!(
            "\n  # queue.{} will be {}\n  ~ queue {{\n      size = 4\n    }}",
            town(n),
            action(n, "destroyed", "resized")
        )
    });
    let files = lines(90, |n| format!("{}srv/maps/{}.png", action(n, "deleting ", ""), town(n)));
    for text in [&format!("NAME            KIND   ACTION\n{table}"), &plan, &files] {
        let shown = short("./plan", text);
        (1..=90).filter(|&n| is_lost(n)).for_each(|n| assert_shows(&shown, &[&town(n)]));
    }
    let shown = short("./plan", &plan.replace("fernley will be destroyed", "fernley must be replaced"));
    assert!(shown.contains("fernley must") && !shown.contains("elmley"), "{shown}");
    assert_shows(&shown, &[&format!("{}× will be resized", 82 - shown.matches("resized\n").count())]);
}

#[test]
fn a_list_under_a_heading_says_how_many_items_are_cut() {
    let files = |count: usize| lines(count, |n| format!("\tmodified:   maps/{}.svg", town(n)));
    let text = format!(
        "On branch maps\nChanges to be committed:\n  (use \"git restore\" to unstage)\n{}\tnew file:   a.svg\n\tdeleted:    b.svg\n\trenamed:    c -> d\n\tcopied:     e -> f\n\ttypechange: g\n\nChanges not staged for commit:\n  (use \"git add\" to stage)\n{}",
        files(60),
        files(45)
    );
    let shown = short("git status", &text);
    let counts =
        shown.lines().filter(|line| line.ends_with(" cut]]")).filter_map(|line| line.split(' ').nth(1));
    let cut: usize = counts.map(|count| count.parse::<usize>().unwrap()).sum();
    assert_eq!(cut + shown.matches(": \t").count(), 110, "{shown}");
}

#[test]
fn a_teardown_does_not_bury_the_last_words_of_a_job() {
    let noise = lines(100, |n| format!("ERROR {} refused a parcel, as it should\nok {n}", town(n)));
    let teardown = ["Stopping", "Stopped"].map(|verb| lines(90, |n| format!("{verb} worker-{n}"))).concat();
    let job = format!(
        "##[group]Run ./ci\n##[endgroup]\n{noise}The schema is stale\n{teardown}##[error]Process completed with exit code 1."
    );
    let shown = short("gh run view --log", &job);
    assert_shows(&shown, &["The schema is stale"]);
    assert!(shown.matches("worker-").count() < 8, "{shown}");
}

#[test]
fn a_dot_in_one_folders_name_is_not_counted_as_a_kind_of_file() {
    let sizes = lines(100, |n| format!("{n}K\t/srv/{}{}", town(n), if n == 9 { ".d" } else { "" }));
    assert_shows(&short("du -sh /srv/*", &sizes), &["[[100 entries]]"]);
}
