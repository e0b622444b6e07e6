//! The packages of `cargo xtask dist`, installed by name from a registry on loopback.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use rig::process::succeed;
use rig::{Builder, Host, Registry, Value, Version, json};

use crate::support::{PLUGINS, VERSION, given_release, on_both_hosts, plugins_in, tarballs_in, unpack};
use crate::{build, plugins_at_work, text};

const NAME: &str = "opencode-frugal";
const OLD_VERSION: &str = "0.0.1";

struct Published {
    release: Registry,
    /// The same shims under an earlier version.
    old: Registry,
    /// The name of the package for this machine.
    engine: String,
    shims: Value,
}

static PUBLISHED: LazyLock<Published> = LazyLock::new(|| {
    let scratch = tempfile::tempdir().unwrap();
    let folder = given_release().unwrap_or_else(|| build_release(&scratch.path().join("a release")));
    let (release, old) = (Registry::start(), Registry::start());
    tarballs_in(&folder).iter().for_each(|tarball| release.publish(tarball));

    unpack(&folder.join(format!("{NAME}-{VERSION}.tgz")), scratch.path());
    let package = scratch.path().join("package");
    let shims: Value = serde_json::from_slice(&fs::read(package.join("package.json")).unwrap()).unwrap();
    let mut older = shims.clone();
    older["version"] = OLD_VERSION.into();
    fs::write(package.join("package.json"), older.to_string()).unwrap();
    old.publish(&package);

    let platform = succeed(Command::new("node").args(["--print", "process.platform + '-' + process.arch"]));
    Published { release, old, engine: format!("{NAME}-{}", platform.trim()), shims }
});

fn build_release(out: &Path) -> PathBuf {
    let output = build("dist", &[], out);
    assert!(output.status.success(), "{}", text(&output.stderr));
    out.to_owned()
}

fn using(registry: &Registry, version: Version) -> Builder {
    Host::builder(version)
        .env("npm_config_registry", registry.url())
        .env("npm_config_update_notifier", "false")
}

fn npx(host: &Host, arguments: &[&str]) -> Output {
    let mut npx = host.command("npx");
    // With the host on PATH, doctor reports on that one.
    let path = std::env::var_os("PATH").unwrap();
    let folders =
        [host.version().binary().with_file_name("")].into_iter().chain(std::env::split_paths(&path));
    npx.env("PATH", std::env::join_paths(folders).unwrap());
    npx.args(["--yes", NAME]).args(arguments).output().unwrap()
}

/// What `npx opencode-frugal ARGUMENTS` prints, given that it ends with `status`.
#[track_caller]
fn frugal(host: &Host, arguments: &[&str], status: i32) -> String {
    let output = npx(host, arguments);
    let printed = [text(&output.stdout), text(&output.stderr)].concat();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

fn entries(host: &Host, file: &str) -> Value {
    serde_json::from_slice::<Value>(&fs::read(host.path().join(file)).unwrap()).unwrap()["plugin"].take()
}

#[track_caller]
fn assert_engine_came_with(host: &Host, spec: &str) {
    let command = succeed(Command::new("ps").args(["-ww", "-o", "args=", "-p", &host.engine().to_string()]));
    assert!(command.contains(&format!("/{spec}/")) && command.contains(&PUBLISHED.engine), "{command}");
}

#[test]
#[ignore = "rebuilds the program that other tests use, so `cargo xtask test` runs it last"]
fn the_main_package_names_every_platform_and_runs_no_script() {
    let platforms = ["linux-x64", "linux-arm64", "darwin-arm64", "darwin-x64", "win32-x64"];
    let expected = Value::from_iter(platforms.map(|platform| (format!("{NAME}-{platform}"), VERSION)));
    assert_eq!(PUBLISHED.shims["optionalDependencies"], expected);
    for field in ["scripts", "dependencies", "os", "cpu"] {
        assert_eq!(PUBLISHED.shims.get(field), None);
    }
    assert_eq!(PUBLISHED.shims["license"], "MIT");
}

#[test]
#[ignore = "rebuilds the program that other tests use, so `cargo xtask test` runs it last"]
fn a_project_loads_it_by_name_and_npx_upgrades_it() {
    on_both_hosts(|version| {
        let registry = Registry::start();
        registry.mirror(&PUBLISHED.old, NAME);
        registry.mirror(&PUBLISHED.release, &PUBLISHED.engine);
        let options = json!({"concise": {"level": "expansive"}});
        let host = using(&registry, version).plugin_entry(json!([NAME, options])).start();
        assert_eq!(plugins_at_work(&host), PLUGINS.map(|(name, _)| name));
        assert_engine_came_with(&host, &format!("{NAME}@latest"));
        host.stop();

        registry.mirror(&PUBLISHED.release, NAME);
        let stale = frugal(&host, &["doctor"], 1);
        assert!(
            stale.contains(&format!("is version {OLD_VERSION}, and this program is {VERSION}")),
            "{stale}"
        );
        assert!(stale.contains("Fix: run `npx opencode-frugal install --project`"), "{stale}");
        let installed = frugal(&host, &["install", "--project"], 0);
        assert!(installed.ends_with(&format!("run: npx {NAME}@{VERSION} doctor\n")), "{installed}");
        let pinned = format!("{NAME}@{VERSION}");
        for file in ["opencode.json", "tui.json"] {
            assert_eq!(entries(&host, file), json!([[pinned, options]]));
        }
        assert!(!host.home().join(".local/share/frugal").join(NAME).exists());

        host.start();
        let session = host.session();
        session.ask("Hello.");
        assert!(session.last_request().system().contains("Level: expansive"));
        assert_engine_came_with(&host, &pinned);
        host.tui().session(&session).attach().wait_for("OneShot");
        host.assert_no_warnings();
        let healthy = frugal(&host, &["doctor", "--all"], 0);
        assert!(!healthy.contains("package:"), "{healthy}");
        assert!(frugal(&host, &["report"], 0).contains("2 sessions"));
    });
}

#[test]
#[ignore = "rebuilds the program that other tests use, so `cargo xtask test` runs it last"]
fn the_hosts_own_plugin_commands_install_it() {
    on_both_hosts(|version| {
        let host = using(&PUBLISHED.release, version).build();
        let add = version.pick(["plugin", NAME, "--global"], ["plugin", "add", NAME]);
        succeed(host.command(version.binary()).args(add));
        let tui = host.tui().standalone();
        tui.submit("Hello.");
        tui.wait_for("OneShot");
        let request = rig::wait_for("a request", || host.provider().requests().pop());
        assert_eq!(plugins_in(&request.body.to_string()), PLUGINS.map(|(name, _)| name));
        assert_eq!(tui.engines().len(), 1);
    });
    let expected = [format!("{}@{VERSION}", PUBLISHED.engine), format!("{NAME}@{VERSION}")];
    assert_eq!(PUBLISHED.release.downloads(), expected, "no other platform's package is fetched");
}

#[test]
#[ignore = "rebuilds the program that other tests use, so `cargo xtask test` runs it last"]
fn a_missing_platform_package_is_named_once_with_a_remedy_that_works() {
    on_both_hosts(|version| {
        let registry = Registry::start();
        registry.mirror(&PUBLISHED.release, NAME);
        let host = using(&registry, version).plugin_entry(json!(NAME)).start();
        assert_eq!(plugins_at_work(&host), [""; 0]);
        let missing = format!("the package {} is not installed", PUBLISHED.engine);
        let notice = host.wait_for_notice(&missing).text;
        assert_eq!(plugins_at_work(&host), [""; 0]);
        assert_eq!(host.notices().len(), 1, "{:?}", host.notices());
        host.stop();
        let of_npx = frugal(&host, &["doctor"], 1);
        assert!(
            of_npx.starts_with(&format!("frugal: {missing}.")) && of_npx.lines().count() == 1,
            "{of_npx}"
        );

        registry.mirror(&PUBLISHED.release, &PUBLISHED.engine);
        fs::remove_dir_all(folder_to_delete(&host, &of_npx)).unwrap();
        let fetched = folder_to_delete(&host, &notice);
        assert_eq!(folder_to_delete(&host, &frugal(&host, &["doctor"], 1)), fetched);
        fs::remove_dir_all(fetched).unwrap();
        host.start();
        assert_eq!(plugins_at_work(&host), PLUGINS.map(|(name, _)| name));
    });
}

#[track_caller]
fn folder_to_delete(host: &Host, advice: &str) -> PathBuf {
    let named = advice.split_once(" delete ").and_then(|(_, rest)| rest.split_once(" and "));
    let folder = PathBuf::from(named.unwrap_or_else(|| panic!("no folder is named in: {advice}")).0);
    assert!(folder.starts_with(host.home()), "{advice}");
    folder
}
