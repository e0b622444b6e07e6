use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::{CLI, GLOBAL, GLOBAL_JSONC, Home, INSTALLED, PROJECT, TUI, assert_has};

const SPEC: &str = "file:///HOME/.local/share/frugal/opencode-frugal";

fn mode(home: &Home, name: &str) -> u32 {
    home.path.join(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn an_empty_home_is_set_up_and_purged() {
    let home = Home::new();
    assert_has(
        &home.succeed("install"),
        &["Installed opencode-frugal", "concise is on", "smart-questions is on"],
    );
    insta::assert_snapshot!(home.read(GLOBAL), @r#"
    {
      "$schema": "https://opencode.ai/config.json",
      "plugin": ["file:///HOME/.local/share/frugal/opencode-frugal"]
    }
    "#);
    assert_has(&home.read(TUI), &[SPEC]);
    assert_eq!((mode(&home, GLOBAL), mode(&home, ".local/share/frugal")), (0o600, 0o700));
    assert_has(&home.succeed("doctor"), &["No problems"]);

    home.write(".local/share/frugal/concise/kept", "");
    home.write(".local/share/frugal/opencode-another/package.json", "{}");
    assert_has(&home.succeed("uninstall"), &["This remains", "/HOME/.local/share/frugal/concise", INSTALLED]);
    assert!(!home.read(GLOBAL).contains("plugin") && !home.read(TUI).contains("plugin"));
    assert!(home.has(".local/share/frugal/concise/kept"));

    home.write("project/smart-question.json", r#"{"debugLog": "my.log"}"#);
    home.write("project/my.log", "");
    assert_has(&home.succeed("uninstall --purge"), &["not registered", "opencode-another"]);
    assert!(home.has("project/my.log"));
    assert!(!home.has(INSTALLED) && !home.has(".local/share/frugal/concise"));
    assert!(home.has(".local/share/frugal/opencode-another/package.json"));
}

#[test]
fn a_linked_file_keeps_its_link_mode_and_every_other_byte() {
    let home = Home::new();
    let text = "\u{feff}// mine\r\n{\r\n\t\"plugin\": [\r\n\t\t\"other\", // why\r\n\t],\r\n\t\"model\": \"m\",\r\n}\r\n";
    home.write("dotfiles/opencode.jsonc", text);
    fs::set_permissions(home.path.join("dotfiles/opencode.jsonc"), Permissions::from_mode(0o640)).unwrap();
    home.write(GLOBAL, r#"{"plugin": ["hidden"]}"#);
    symlink("../../dotfiles/opencode.jsonc", home.path.join(GLOBAL_JSONC)).unwrap();

    home.succeed("install");
    let installed = text.replace("// why\r\n", &format!("// why\r\n\t\t\"{SPEC}\",\r\n"));
    assert_eq!(home.read("dotfiles/opencode.jsonc"), installed);
    assert_eq!(home.read(GLOBAL), r#"{"plugin": ["hidden"]}"#);
    assert!(home.path.join(GLOBAL_JSONC).is_symlink());
    assert_eq!(mode(&home, GLOBAL_JSONC), 0o640);

    let again = home.succeed("install");
    assert!(again.starts_with("Upgraded") && !again.contains("Registered"), "{again}");
    home.succeed("uninstall");
    assert_eq!(home.read(GLOBAL_JSONC), text);
}

#[test]
fn a_list_in_json_is_not_hidden_by_a_new_one_in_jsonc() {
    let home = Home::new();
    home.write(GLOBAL, r#"{"plugin": ["other"]}"#);
    home.write(GLOBAL_JSONC, "{}");
    home.succeed("install");
    assert_eq!(home.read(GLOBAL), format!(r#"{{"plugin": ["other", "{SPEC}"]}}"#));
    assert_eq!(home.read(GLOBAL_JSONC), "{}");
}

#[test]
fn earlier_copies_become_one_entry_that_keeps_its_options() {
    let home = Home::new();
    home.write("old dist/package.json", r#"{"name": "opencode-frugal"}"#);
    let options = r#"{ /* quiet */ "smart-questions": false }"#;
    home.write(GLOBAL, r#"{"plugin": [["file:/x/opencode-frugal-0.0.1.tgz", {"concise": false}], "other"]}"#);
    home.write(
        GLOBAL_JSONC,
        &format!(r#"{{"plugin": [], "plugins": [{{"package": "/HOME/old dist", "options": {options}}}]}}"#),
    );
    home.write(CLI, r#"{"plugins": [{"package": "file:///HOME/old%20dist", "options": {}}]}"#);

    let output = home.succeed("install");
    assert_has(
        &output,
        &["smart-questions is off", "concise is on", r#"had these options: {"concise":false}"#],
    );
    assert_eq!(home.read(GLOBAL).replace(' ', ""), r#"{"plugin":["other"]}"#);
    assert_eq!(home.read(GLOBAL_JSONC), format!(r#"{{"plugin": [["{SPEC}", {options}]]}}"#));
    assert_has(&home.read(CLI), &[SPEC]);
    home.doctor(0);

    // The empty list goes on hiding the other file's, as it did before.
    assert_has(&home.succeed("uninstall"), &[r#"had these options: {"smart-questions":false}"#]);
    assert_eq!([home.read(GLOBAL_JSONC), home.read(CLI)], [r#"{"plugin": []}"#, "{}"]);
}

#[test]
fn a_project_entry_goes_to_the_root_and_starts_from_the_global_options() {
    let home = Home::new();
    let global = r#"{"plugin": [["{env:HOME}/.local/share/frugal/opencode-frugal", {"concise": false}]]}"#;
    home.write(GLOBAL, global);
    home.write("project/src/opencode.json", r#"{"plugin": []}"#);
    assert_has(&home.succeed("install --project"), &["concise is off"]);
    assert_has(&home.read(PROJECT), &[SPEC, r#"{"concise": false}"#]);
    assert_has(&home.read("project/tui.json"), &[SPEC]);
    home.doctor(0);

    home.succeed("uninstall --project");
    assert!(!home.read(PROJECT).contains("frugal") && !home.has(TUI));
    assert_eq!(home.read(GLOBAL), global);
}

#[test]
fn the_variables_that_move_opencodes_folders_are_followed() {
    let home = Home::new();
    for (variable, file) in
        [("XDG_CONFIG_HOME", "opencode/opencode.json"), ("OPENCODE_CONFIG_DIR", "opencode.json")]
    {
        let mut install = home.command("install");
        install.env(variable, home.path.join(variable)).env("XDG_DATA_HOME", home.path.join("my #1 data"));
        home.finish(&mut install, 0);
        assert_has(
            &home.read(&format!("{variable}/{file}")),
            &["/HOME/my%20%231%20data/frugal/opencode-frugal"],
        );
    }
    assert!(!home.has(".config") && !home.has(".local"));
}

#[test]
fn nothing_changes_when_any_file_cannot_be_edited() {
    for (name, text, cause) in [
        (GLOBAL_JSONC, "{\n  \"model\": \"m\"\n  \"plugin\": []\n}", "line 2"),
        (TUI, r#"{"plugin": "one"}"#, "to be a list"),
        (TUI, "{}", "read-only"),
        (".config/opencode/config.json", r#"{"plugin": ["legacy"]}"#, "would hide"),
    ] {
        let home = Home::new();
        home.write(name, text);
        fs::set_permissions(home.path.join(name), Permissions::from_mode(0o444)).unwrap();
        assert_has(&home.fail("install"), &["nothing was changed", name, cause]);
        assert_eq!(home.read(name), text);
        assert!(!home.has(GLOBAL) && !home.has(".local"));
    }
}

#[test]
fn nothing_is_purged_while_a_broken_file_may_still_list_it() {
    let home = Home::new();
    home.write(&format!("{INSTALLED}/package.json"), "{}");
    home.write(GLOBAL, &format!(r#"{{"plugin": ["{SPEC}""#));
    home.write(TUI, &format!(r#"{{"plugin": ["{SPEC}"]}}"#));
    assert_has(&home.fail("uninstall --purge"), &["opencode.json was left untouched"]);
    assert_eq!(home.read(TUI), "{}");
    assert!(home.has(INSTALLED));
}

#[test]
fn the_printed_command_runs_in_a_shell() {
    let home = Home::new();
    let data = home.path.join("it's my $data");
    let output = home.finish(home.command("install").env("XDG_DATA_HOME", &data), 0);
    let line = output.split_once("run: ").unwrap().1.replace("/HOME", home.path.to_str().unwrap());
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &line]).current_dir(&home.path).env_clear().env("HOME", &home.path);
    shell.env("PATH", home.path.join("bin")).env("XDG_DATA_HOME", data);
    assert_has(&home.finish(&mut shell, 0), &["No problems"]);
}

#[test]
fn packaging_again_removes_old_shims_and_keeps_the_users_files() {
    let home = Home::new();
    home.succeed("package ../../out");
    let (old, mine) =
        (["out/v1/gone.js", "out/bin/frugal.1.old"], ["out/.git/HEAD", "out/notes.md", "out/my/a.js"]);
    old.iter().chain(&mine).for_each(|name| home.write(name, ""));
    home.succeed("package ../../out");
    assert_eq!((old.map(|name| home.has(name)), mine.map(|name| home.has(name))), ([false; 2], [true; 3]));
}
