use std::fs;
use std::path::Path;

use rig::process::succeed;
use rig::{Gate, Host, Reply, Value, Version, json, wait_until};

use crate::{FRUGAL, GLOBAL, INSTALLED};

rig::on_both_hosts!(upgrades_mid_turn, installs_for_a_project_and_leaves_no_trace);

const BALANCED: &str = "Level: balanced";
const QUESTIONS: &str = "[SQ:manual]";

fn run(host: &Host, program: impl AsRef<Path>, arguments: &[&str]) {
    succeed(host.command(program.as_ref()).args(arguments));
}

fn upgrades_mid_turn(version: Version) {
    let host = Host::builder(version).file("~/.config/opencode/opencode.jsonc", "{ /* no list */ }").build();
    let installed = host.home().join(INSTALLED);
    let config = json!({"plugin": [[installed, {"concise": {"level": "balanced"}}]]}).to_string();
    host.write(&format!("~/{GLOBAL}"), &config);
    run(&host, FRUGAL, &["install"]);
    host.start();
    let session = host.session();
    let gate = Gate::new();
    session.script([Reply::shell("echo one").after(&gate), Reply::shell("echo two"), Reply::text("Done.")]);
    session.send("Work.");
    gate.wait_until_reached();
    let old_engine = host.engine();

    // Bytes after its end make another build of a program.
    let newer = host.home().join("frugal");
    succeed(host.command("cp").arg(FRUGAL).arg(&newer));
    succeed(host.command("sh").args(["-c", "echo newer >> \"$0\""]).arg(&newer));
    run(&host, &newer, &["install"]);
    assert!(fs::read(installed.join("bin/frugal")).unwrap().ends_with(b"newer\n"));
    gate.open();
    session.wait_idle();
    assert_eq!(session.replies(), ["Done."]);

    // V2 takes the new build at once, and V1 at its next start.
    if version == Version::V1 {
        assert_eq!(host.engines(), [old_engine]);
        host.restart();
    } else {
        wait_until("the new engine", || matches!(host.engines()[..], [only] if only != old_engine));
    }
    session.ask("Again.");
    assert_eq!(session.requests().len(), 4);
    assert!(session.requests().iter().all(|request| request.system().matches(BALANCED).count() == 1));
    assert!(host.notices().is_empty(), "{:?}", host.notices());

    let mut doctor = host.command(installed.join("bin/frugal"));
    let report =
        doctor.args(["doctor", "--json"]).env("PATH", version.binary().parent().unwrap()).output().unwrap();
    let report: Value = serde_json::from_slice(&report.stdout).unwrap();
    assert_eq!(report["problems"], json!([]));
    assert!(report["opencode"]["version"].as_str().unwrap().starts_with(version.pick("1.", "2.")));
}

fn installs_for_a_project_and_leaves_no_trace(version: Version) {
    let host = Host::builder(version).build();
    let awkward = host.home().join("dätä #1 50%");
    let frugal =
        |arguments: &[&str]| succeed(host.command(FRUGAL).env("XDG_DATA_HOME", &awkward).args(arguments));
    frugal(&["install"]);
    frugal(&["install", "--project"]);

    // Listed twice, both halves load once.
    host.provider().script([Reply::question("Which?", &["This (Recommended)", "That"])]);
    let tui = host.tui().standalone();
    tui.submit("Decide.");
    assert_eq!(tui.wait_for("Recommendation: This").matches("Smart questions").count(), 1);
    assert_eq!(host.provider().requests()[0].system().matches(QUESTIONS).count(), 1);
    assert_eq!(tui.engines().len(), 1);
    drop(tui);

    let cli = host.home().join(crate::CLI);
    let lists_it = || fs::read_to_string(&cli).is_ok_and(|text| text.contains("opencode-frugal"));
    assert_eq!(lists_it(), version == Version::V2);
    frugal(&["uninstall", "--purge"]);
    assert!(!lists_it() && !awkward.join("frugal").exists());
    host.start();
    let session = host.session();
    session.ask("Hello.");
    assert!(!session.last_request().system().contains(QUESTIONS));
    assert!(host.engines().is_empty());
}
