use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rig::{Value, json};

use crate::{CLI, GLOBAL, GLOBAL_JSONC, Home, INSTALLED, PROJECT, TUI, assert_has};

const LISTED: &str = r#"{"plugin": ["/HOME/.local/share/frugal/opencode-frugal"]}"#;

fn problems(report: &Value) -> String {
    let line = |problem: &Value| {
        format!("{} => {}\n", problem["finding"].as_str().unwrap(), problem["fix"].as_str().unwrap())
    };
    report["problems"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn every_setting_is_shown_with_its_source() {
    let home = Home::new();
    home.succeed("install");
    home.write("project/smart-question.json", r#"{"timeoutMs": 1, "maxConsecutive": 2}"#);
    let options = json!({"concise": false, "smart-questions": {"timeoutMs": 3}});
    home.write(PROJECT, &json!({"plugin": [[format!("../{INSTALLED}"), options]]}).to_string());
    let brief = home.succeed("doctor");
    assert_has(&brief, &["concise is off", "timeoutMs = 3  (/HOME/project/opencode.json)", "No problems"]);
    assert!(!brief.contains("(default)") && !brief.contains("tui.json"), "{brief}");
    assert_eq!(brief.contains("mode immediate: what you type"), cfg!(feature = "message-queue"));
    assert_has(
        &home.succeed("doctor --all"),
        &[
            "/HOME/.config/opencode/tui.json (panels, V1)",
            "/HOME/project/opencode.json (server, V1 and V2)",
            "concise is off",
            "timeoutMs = 3  (/HOME/project/opencode.json)",
            "maxConsecutive = 2  (/HOME/project/smart-question.json)",
            "enabled = true  (default)",
            "recommendedMarker is unset  (default)",
            "/HOME/.local/share/frugal/logs/frugal.log",
        ],
    );
}

#[test]
fn each_fault_is_a_problem_with_a_fix() {
    let home = Home::new();
    assert_has(&problems(&home.doctor(1)), &["lists opencode-frugal => run `frugal install`"]);
    home.succeed("install");
    home.succeed("package ../../copy");
    let manifest = format!("{INSTALLED}/package.json");
    let mut found = String::new();
    for (name, text) in [
        (GLOBAL_JSONC, r#"{"plugin": []}"#),
        (GLOBAL, &LISTED.replace("plugin", "plugins")),
        (TUI, "{}"),
        (CLI, r#"{"plugins": ["/HOME/copy"]}"#),
        (PROJECT, r#"{"plugin": ["file:///HOME/copy"]}"#),
        (PROJECT, "{"),
        (PROJECT, r#"{"plugin": [["/HOME/.local/share/frugal/opencode-frugal", {"consise": {}}]]}"#),
        (
            PROJECT,
            r#"{"plugin": [["/HOME/.local/share/frugal/opencode-frugal", {"notifyCommand": ["~/ring"]}]]}"#,
        ),
        (PROJECT, r#"{"plugins": ["opencode-smart-questions@latest", "unrelated"]}"#),
        ("project/.opencode/plugins/opencode-smart-questions.ts", ""),
        ("project/smart-question.json", r#"{"timeoutMs": "soon"}"#),
        (&manifest, r#"{"version": "0.0.1"}"#),
    ] {
        let before = home.has(name).then(|| home.read(name));
        home.write(name, text);
        found += &problems(&home.doctor(1));
        match before {
            Some(text) => home.write(name, &text),
            None => fs::remove_file(home.path.join(name)).unwrap(),
        }
    }
    let engine = home.path.join(INSTALLED).join("bin/frugal");
    fs::set_permissions(&engine, Permissions::from_mode(0o600)).unwrap();
    found += &problems(&home.doctor(1));
    home.succeed("install");
    home.doctor(0);
    fs::remove_file(engine).unwrap();
    found += &problems(&home.doctor(1));
    insta::assert_snapshot!(found.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn of_a_flood_of_unknown_settings_a_hundred_are_reported() {
    let home = Home::new();
    home.succeed("install");
    let flood = Value::Object((0..100_000).map(|number| (format!("k{number}"), json!(1))).collect());
    for (name, content) in [
        (PROJECT, json!({"plugin": [[format!("../{INSTALLED}"), flood]]})),
        ("project/smart-question.json", flood),
    ] {
        home.write(name, &content.to_string());
        let found = problems(&home.doctor(1));
        assert_eq!(found.matches("is ignored: unknown key").count(), 100, "{name}");
        assert_has(&found, &["Further unknown keys, not listed: 99900"]);
        fs::remove_file(home.path.join(name)).unwrap();
    }
}

#[test]
fn only_the_installed_version_of_opencode_has_to_be_served() {
    let home = Home::new();
    home.succeed("install");
    home.write(TUI, "{}");
    for (says, version, status) in [("1.19.5", "1.19.5", 1), ("opencode v2.2.5", "2.2.5", 0)] {
        home.write_script("bin/opencode", &format!("echo {says}"));
        assert_eq!(home.doctor(status)["opencode"]["version"], version);
    }
}

#[test]
fn install_names_a_replaced_plugin_and_prints_its_spec_as_text() {
    let home = Home::new();
    home.write(GLOBAL, r#"{"plugin": ["opencode-concise@\u001b[2J"]}"#);
    let output = home.succeed("install");
    assert_has(&output, &["Warning: concise: conflict: opencode-concise, which it replaces", "Fix: remove"]);
    assert!(!output.contains('\u{1b}'));
}

#[test]
fn a_replaced_plugin_is_known_by_the_entry_point_of_its_checkout() {
    let home = Home::new();
    home.write("checkout/package.json", r#"{"name": "opencode-concise"}"#);
    home.write(GLOBAL, r#"{"plugin": ["file:///HOME/checkout/dist/index.js", "/HOME/checkout/other.js"]}"#);
    let found = problems(&home.doctor(1));
    assert_has(&found, &[r#"is still configured => remove "file:///HOME/checkout/dist/index.js""#]);
    assert!(!found.contains("other.js"), "{found}");
}

#[test]
fn a_store_of_an_earlier_format_is_left_as_it_is() {
    let (home, store) = (Home::new(), ".local/share/frugal/headroom/originals.db");
    home.succeed("install");
    home.write(store, "");
    let report = home.succeed("doctor --all");
    assert_eq!(report.contains("of an earlier format"), cfg!(feature = "headroom"));
    assert_eq!(home.read(store), "");
}
