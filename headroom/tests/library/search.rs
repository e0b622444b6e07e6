use headroom::{Limits, Store};

use crate::store::save;

fn found(texts: &[&str], query: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path(), Limits::default()).unwrap();
    save(&mut store, "another project", &format!("elsewhere {query}"), 0);
    texts.iter().for_each(|text| _ = save(&mut store, "project", text, 0));
    store
        .search("project", query, 10)
        .unwrap()
        .iter()
        .map(|hit| format!("{}: {}", hit.line, hit.snippet))
        .collect()
}

#[test]
fn every_query_is_plain_text() {
    let lines = [
        "error in src/a-b.rs",
        "he said \"no\" twice",
        "数据库连接超时",
        "x => y",
        "NOT NEAR(this) OR that*",
        "100% of_it",
        "struct RetryQueue",
        "\x1b[31mpanicked\x1b[0m",
        "ÉCHEC du test",
        "nul\0byte",
    ];
    let text = lines.join("\n");
    for (query, line) in [
        ("a-b.rs", 1),
        ("\"no\"", 2),
        ("\"no", 2),
        ("said \"no\" twice", 2),
        ("连接", 3),
        ("库", 3),
        ("=>", 4),
        ("NOT NEAR(this) OR", 5),
        ("that*", 5),
        ("100%", 6),
        ("of_it", 6),
        ("queue", 7),
        ("retryqueue", 7),
        ("Retr", 7),
        ("tryQue", 7),
        ("panicked", 8),
        ("échec", 9),
        ("byte", 10),
    ] {
        let hits = found(&[&text, "a b rs and nothing else"], query);
        assert!(hits.first().is_some_and(|hit| hit.starts_with(&format!("{line}: "))), "{query}: {hits:?}");
        assert!(!hits[0].contains(char::is_control), "{hits:?}");
    }
    for query in ["", "  ", "elsewhere", "接连", "'; --", "\0"] {
        assert_eq!(found(&["数据库连接"], query), [""; 0], "{query}");
    }
}

#[test]
fn closer_matches_rank_first() {
    let texts = ["connection\nwas refused", "the connection refused it", "refused the connection", "refused"];
    let expected = ["1: the connection refused it", "1: refused the connection", "1: connection"];
    assert_eq!(found(&texts, "connection refused"), expected);
    assert_eq!(found(&["only refused"], "connection refused"), ["1: only refused"]);
}

#[test]
fn a_long_line_is_cropped_around_the_match() {
    let line = format!("{} needle {}", "数据".repeat(5000), "x".repeat(5000));
    let [hit] = &found(&[&line], "needle")[..] else { panic!("one hit") };
    assert!(
        hit.starts_with("1: …") && hit.contains("needle") && hit.ends_with('…') && hit.len() < 250,
        "{hit}"
    );
}
