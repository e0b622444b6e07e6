//! `frugal config`.

use rig::{Host, Version, json};

use crate::{FRUGAL, GLOBAL, Home, PROJECT, assert_has};

const COMMENTED: &str = r#"{
  // Mine
  "plugin": [
    "other", // first
    ["/HOME/.local/share/frugal/opencode-frugal", {
      "smart-questions": {
        "timeoutMs": 5, // quick
        "maxConsecutive": 2 /* enough */
      }
    }]
  ]
}
"#;

fn transcript(home: &Home, commands: &[&str], status: i32) -> String {
    let run = |command: &&str| {
        format!("$ {command}\n{}", home.finish(&mut home.command(&format!("config {command}")), status))
    };
    commands.iter().map(run).collect()
}

#[test]
fn options_are_edited_and_comments_stay() {
    let home = Home::new();
    home.write(GLOBAL, COMMENTED);
    let commands = [
        "get smart-questions.timeoutMs",
        "set smart-questions.timeoutMs 60000",
        "unset maxConsecutive",
        "unset maxConsecutive",
        "set manualWords drop,{push,pull}",
        "set smart-questions.enabled {env:TIMER}",
        "set concise.level Balanced",
        "get concise.level",
        "get concise",
        "unset concise",
        "set concise off",
        "get concise",
        "get concise.level",
        r#"set notifyCommand ["say","a,b"]"#,
        "get notifyCommand",
        "set --project smart-questions.maxConsecutive 1",
        "set smart-questions.maxConsecutive 9",
        "get maxConsecutive",
    ];
    let printed = transcript(&home, &commands, 0);
    insta::assert_snapshot!(format!("{printed}\n{}\n{}", home.read(GLOBAL), home.read(PROJECT)));
}

#[test]
fn a_bad_key_or_value_is_refused_and_nothing_changes() {
    let home = Home::new();
    let mut printed = transcript(&home, &["set concise.level balanced"], 1);
    let text = COMMENTED.replace(r#""smart-questions":"#, r#""concise": false, "smart-questions":"#);
    home.write(GLOBAL, &text);
    let commands = [
        "set consise.level balanced",
        "get concise.levle",
        "unset concise.levle",
        "set concise.level terse",
        "set concise.level balanced",
        "set concise maybe",
        "set smart-questions false",
        "set notifyCommand say,hello",
        "set smart-questions.timeoutMs -1 --project",
        r#"set notifyCommand ["unclosed""#,
        "unset concise --project",
    ];
    printed += &transcript(&home, &commands, 1);
    assert!(home.read(GLOBAL) == text && !home.has(PROJECT));
    home.write(GLOBAL, "{ broken");
    printed += &transcript(&home, &["set concise true", "get concise"], 1);
    insta::assert_snapshot!(printed);
}

#[test]
fn a_file_that_an_editor_on_windows_saved_keeps_its_form() {
    let home = Home::new();
    home.write(GLOBAL, &format!("\u{feff}{}", COMMENTED.replace('\n', "\r\n")));
    home.succeed("config set smart-questions.enabled false");
    let text = home.read(GLOBAL);
    assert!(text.starts_with('\u{feff}') && !text.replace("\r\n", "").contains('\n'), "{text:?}");
    assert_eq!(home.succeed("config get smart-questions.enabled"), "false\n");
}

#[test]
fn a_project_inherits_only_the_safeguards_that_it_does_not_set() {
    let home = Home::new();
    home.write(GLOBAL, COMMENTED);
    for change in [
        "--project maxTurnDollars 0",
        "maxTurnDollars 3",
        "maxDayDollars 20",
        "maxRetries 4",
        r#"notifyCommand ["say"]"#,
    ] {
        home.succeed(&format!("config set {change}"));
    }
    let values = ["maxTurnDollars", "maxDayDollars", "maxRetries", "notifyCommand"]
        .map(|key| home.succeed(&format!("config get {key}")));
    assert_eq!(values.concat(), "0.0\n20.0\n1\n[\"say\"]\n");
}

#[test]
fn a_misspelt_key_can_be_removed() {
    let home = Home::new();
    home.write(GLOBAL, &COMMENTED.replace("timeoutMs", "timeout"));
    assert_has(
        &home.succeed("config unset smart-questions.timeout"),
        &["Removed smart-questions.timeout = 5"],
    );
    assert_has(&home.read(GLOBAL), &["// quick"]);
}

rig::on_both_hosts!(the_host_loads_what_was_set);
fn the_host_loads_what_was_set(version: Version) {
    let host = Host::builder(version).plugin(rig::Bundle::from_binary(FRUGAL), json!({})).start();
    host.stop();
    rig::process::succeed(host.command(FRUGAL).args(["config", "set", "concise", "false", "--project"]));
    // A budget that is set later, for all projects, holds here too.
    let frugal = |line: &str| rig::process::succeed(host.command(FRUGAL).args(line.split(' ')));
    frugal("install");
    frugal("install --project");
    assert!(!frugal("config set oneshot.maxTurnSteps 1").contains("apply instead"));
    host.start();
    let session = host.session();
    session.script([rig::Reply::shell("echo first step")]);
    session.ask("Hello.");
    assert_eq!(session.requests().len(), 1);
    let system = session.last_request().system();
    assert!(!system.contains("[concise-communication]") && system.contains("[SQ:recommended]"), "{system}");
}
