//! The program inside its npm packages. `xtask/tests/bundles` has them go through a registry and the hosts.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use rig::process::{signal, succeed, wait_for_exit};
use rig::{Value, json};

use crate::{CLI, FRUGAL, GLOBAL, Home, INSTALLED, PROJECT, TUI, assert_has};

const SHIMS: &str = "node_modules/opencode-frugal";
const PINNED: &str = concat!("opencode-frugal@", env!("CARGO_PKG_VERSION"));

/// A home with both packages in its `node_modules`.
struct Npm {
    home: Home,
    node: String,
    /// The engine's path in the home.
    engine: String,
}

impl Npm {
    fn new() -> Self {
        let facts = "`${process.platform}-${process.arch} ${process.execPath}`";
        let facts = succeed(Command::new("node").args(["--print", facts]));
        let (platform, node) = facts.trim().split_once(' ').unwrap();
        let home = Home::new();
        home.succeed(&format!("package ../../{SHIMS} --shims-for {platform}"));
        let engine =
            format!("package ../../{SHIMS}-{platform} --engine-only --platform {platform} --program");
        home.finish(home.command(&engine).arg(FRUGAL), 0);
        Self { home, node: node.into(), engine: format!("{SHIMS}-{platform}/bin/frugal") }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.home.command_of(&self.node);
        command.arg(self.home.path.join(SHIMS).join("launcher.js")).args(arguments);
        command
    }

    #[track_caller]
    fn run(&self, arguments: &[&str], status: i32) -> String {
        self.home.finish(&mut self.command(arguments), status)
    }

    fn list(&self, name: &str) -> Value {
        serde_json::from_str::<Value>(&self.home.read(name)).unwrap()["plugin"].take()
    }
}

#[test]
fn installing_from_npm_and_from_source_replace_each_other_and_keep_the_options() {
    let npm = Npm::new();
    let Npm { home, .. } = &npm;
    home.write(GLOBAL, r#"{"plugin": [["opencode-frugal@0.0.1", {"concise": false}]]}"#);
    home.write(CLI, r#"{"plugins": ["opencode-frugal"]}"#);
    assert_has(
        &npm.run(&["doctor"], 1),
        &["opencode-frugal@0.0.1 in", "is another version than this program"],
    );
    home.succeed("install");
    assert_eq!(npm.list(GLOBAL), json!([[format!("file:///HOME/{INSTALLED}"), {"concise": false}]]));

    npm.run(&["install"], 0);
    assert_eq!([npm.list(GLOBAL), npm.list(TUI)], [json!([[PINNED, {"concise": false}]]), json!([PINNED])]);
    assert_has(&home.read(CLI), &[PINNED]);
    assert_has(&npm.run(&["doctor", "--all"], 0), &["OpenCode V2 has yet to fetch"]);

    let ours =
        [".cache/opencode/packages/opencode-frugal@latest/a", ".cache/opencode/npm/opencode-frugal@0.0.1/a"];
    let other = ".cache/opencode/npm/opencode-frugal-extras@latest/a";
    ours.iter().chain([&other]).for_each(|name| home.write(name, ""));
    assert_has(
        &npm.run(&["uninstall"], 0),
        &["`npx opencode-frugal uninstall --purge`", "opencode-frugal@latest"],
    );
    npm.run(&["uninstall", "--purge"], 0);
    assert!(home.has(other) && !home.has(INSTALLED) && !ours.iter().any(|name| home.has(name)));
}

#[test]
fn two_specs_of_the_name_are_two_copies_to_v2_alone() {
    let npm = Npm::new();
    npm.run(&["install"], 0);
    npm.home.write(PROJECT, r#"{"plugin": ["opencode-frugal"]}"#);
    npm.home.write_script("bin/opencode", "echo 1.19.5");
    npm.run(&["doctor"], 0);
    npm.home.write_script("bin/opencode", "echo opencode v2.2.5");
    assert_has(&npm.run(&["doctor"], 1), &["two copies", "`npx opencode-frugal install --project`"]);
    npm.run(&["install", "--project"], 0);
    npm.run(&["doctor"], 0);
}

#[test]
fn doctor_finds_the_engine_of_shims_that_are_listed_by_their_folder() {
    let npm = Npm::new();
    for name in [GLOBAL, TUI] {
        npm.home.write(name, &json!({"plugin": [format!("/HOME/{SHIMS}")]}).to_string());
    }
    npm.home.doctor(0);
    fs::remove_file(npm.home.path.join(&npm.engine)).unwrap();
    assert_has(&npm.home.fail("doctor"), &[&format!("/HOME/{} is missing", npm.engine)]);
}

#[test]
fn the_launcher_passes_on_arguments_input_status_and_signals() {
    let npm = Npm::new();
    npm.home.write_script(&npm.engine, r#"read -r line; printf '[%s]' "$line" "$@"; echo oops >&2; exit 7"#);
    npm.home.write("input", "typed\n");
    let mut command = npm.command(&["new-command", "--help", "a 'b' $(c)", ""]);
    command.stdin(fs::File::open(npm.home.path.join("input")).unwrap());
    assert_eq!(npm.home.finish(&mut command, 7), "[typed][new-command][--help][a 'b' $(c)][]oops\n");

    npm.home.write_script(&npm.engine, "echo $$; exec /bin/sleep 60");
    let mut launcher = npm.command(&[]).stdout(Stdio::piped()).spawn().unwrap();
    let engine = BufReader::new(launcher.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    signal(launcher.id(), "TERM");
    assert_eq!(launcher.wait().unwrap().signal(), Some(15));
    wait_for_exit(engine.parse().unwrap());
}

#[test]
fn the_launcher_says_in_one_line_why_it_has_no_engine() {
    let npm = Npm::new();
    fs::remove_file(npm.home.path.join(&npm.engine)).unwrap();
    let unrunnable = npm.run(&["doctor"], 1);
    assert!(unrunnable.starts_with(&format!("frugal: cannot run /HOME/{}: ", npm.engine)), "{unrunnable}");
    npm.home.succeed(&format!("package ../../{SHIMS} --shims-for aix-ppc64"));
    let unsupported = npm.run(&["doctor"], 1);
    assert_has(&unsupported, &["frugal: opencode-frugal has no build for ", "Build it from source"]);
    assert_eq!([unrunnable.lines().count(), unsupported.lines().count()], [1, 1]);
}

#[test]
fn another_platforms_program_can_be_packaged() {
    let home = Home::new();
    home.write("other.exe", "MZ");
    home.succeed("package ../../out --program ../../other.exe --platform win32-x64");
    let manifest: Value = serde_json::from_str(&home.read("out/package.json")).unwrap();
    assert_eq!([&manifest["os"], &manifest["cpu"]], [&json!(["win32"]), &json!(["x64", "arm64"])]);
    assert_eq!(home.read("out/bin/frugal.exe"), "MZ");
    assert_has(&home.read("out/bundle.js"), &[r#""binary": "bin/frugal.exe""#]);

    assert_has(&home.fail("package new --program gone --platform linux-x64"), &["gone: No such file"]);
    assert_has(&home.finish(&mut home.command("package new --shims-for ../x"), 2), &["such as linux-x64"]);
    assert!(!home.has("project/src/new"));
}

#[test]
fn a_later_version_is_not_replaced() {
    let home = Home::new();
    let text = r#"{"plugin": ["opencode-frugal@99.0.0"]}"#;
    home.write(GLOBAL, text);
    assert_has(&home.fail("doctor"), &["Fix: run `npx opencode-frugal@99.0.0 doctor`"]);
    assert_has(&home.fail("install"), &["nothing was changed", "is later than this program"]);
    assert_eq!(home.read(GLOBAL), text);
}
