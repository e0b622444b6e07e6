//! The page, in a real browser.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::made_up::{SECRET, history};
use crate::{Home, column, number};

const PLAYWRIGHT: &str = "1.64.1";
const HOSTILE: &str = "</summary></svg><img src=x onerror=alert(1)><script>alert(\"&amp;\")</script>";

fn chromium() -> PathBuf {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let named = env::var_os("CHROMIUM").map(PathBuf::from);
    named
        .or_else(|| names.into_iter().find_map(|name| which::which(name).ok()))
        .expect("this test needs Chromium or Chrome: install one, or give its path in CHROMIUM")
}

#[test]
fn the_page_shows_its_charts_loads_nothing_and_keeps_titles_as_text() {
    let [mut eventful, subagent, mut free] = history();
    (eventful.info["title"], eventful.info["directory"], free.model) =
        (json!(HOSTILE), json!(HOSTILE), HOSTILE);
    free.call(HOSTILE, json!({}), &"A long result. ".repeat(2000)).say("Done.");
    let home = Home::with(&[&eventful, &subagent, &free]);
    let report = home.json(&["exports", "--html", "report.html"]);
    let page = home.path().join("report.html");
    assert!(!fs::read_to_string(&page).unwrap().contains(SECRET));

    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/report/browser.mjs"));
    node.args([rig::npm_package("playwright-core", PLAYWRIGHT), chromium(), page]).env("HOME", home.path());
    let seen: Value = rig::process::succeed(&mut node).parse().unwrap();
    assert_eq!((&seen["troubles"], &seen["foreignElements"]), (&json!([]), &json!(0)));
    let text = seen["text"].as_str().unwrap();
    for line in home.text(&["exports"]).lines().take(3) {
        assert!(text.contains(line), "{line} in {text}");
    }
    assert_eq!(seen["openAtFirst"], json!([format!("{HOSTILE} 13 steps")]));
    assert_eq!(seen["openAfterClick"], json!(["Draft the release notes 4 steps"]));

    let numbers = |list: &Value| -> Vec<f64> { list.as_array().unwrap().iter().map(number).collect() };
    assert_in_proportion(&numbers(&seen["dayHeights"]), &column(&report["days"], "cost"));
    assert_in_proportion(&numbers(&seen["causeWidths"]), &column(&report["causes"], "share"));
    let layers = numbers(&seen["layerHeights"]);
    assert!(
        layers.len() >= 5 && layers.is_sorted_by(|a, b| a >= b) && layers[layers.len() - 1] > 20.0,
        "{layers:?}"
    );
    insta::assert_snapshot!(format!("{:#}", seen["steps"]));
}

fn assert_in_proportion(pixels: &[f64], figures: &[&Value]) {
    assert!(pixels.len() == figures.len() && pixels[0] > 50.0, "{pixels:?} for {figures:?}");
    for (drawn, figure) in pixels.iter().zip(figures) {
        assert!(
            (drawn - pixels[0] * number(figure) / number(figures[0])).abs() < 1.0,
            "{pixels:?} for {figures:?}"
        );
    }
}
