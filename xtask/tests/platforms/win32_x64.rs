//! The real hosts for Windows, Node.js for Windows and our engine, all under wine.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use object::{Architecture, BinaryFormat, Object};
use rig::{Host, Version};

use crate::support::{VERSION, on_both_hosts};
use crate::{SMOKE, assert_turn_works, finish, host_for, prepared, program_of, using_registry};

/// Wine 8 lacks the socket option for this, and npm's connections would fail.
const NO_KEEP_ALIVE: &str = "data:text/javascript,import{Socket}from'node:net';Socket.prototype.setKeepAlive=function(){return(this)}";

fn windows_path(path: impl AsRef<Path>) -> String {
    format!("Z:{}", path.as_ref().display()).replace('/', "\\")
}

/// Runs one line in Windows' shell, with the host's home as the user's and Node.js on the search path.
fn shell(host: &Host, line: &str) -> Command {
    let (home, node) = (windows_path(host.home()), windows_path(prepared("FRUGAL_WINDOWS_NODE")));
    let script = [
        "@echo off".into(),
        format!("set USERPROFILE={home}"),
        format!(r"set LOCALAPPDATA={home}\local"),
        format!(r"set TEMP={home}\tmp"),
        format!(r"set TMP={home}\tmp"),
        format!("set PATH={node};%PATH%"),
        format!("set NODE_OPTIONS=--import={NO_KEEP_ALIVE}"),
        "set PWD=".into(),
        "set TMPDIR=".into(),
        line.into(),
    ];
    let script = host.write("~/line.cmd", script.join("\r\n"));
    let mut wine = host.command("wine");
    wine.env("WINEPREFIX", prepared("WINEPREFIX")).env("WINEDEBUG", "-all");
    wine.args(["cmd", "/c", &windows_path(script)]);
    wine
}

#[test]
#[ignore = "needs a release"]
fn the_program_is_linked_for_windows() {
    let program = program_of("win32-x64");
    let file = object::File::parse(program.as_slice()).unwrap();
    assert_eq!((file.format(), file.architecture()), (BinaryFormat::Pe, Architecture::X86_64));
}

#[test]
#[ignore = "needs a release"]
fn it_works_under_node() {
    let host = using_registry(Version::V1).build();
    finish(&mut shell(&host, "npm install --prefix . opencode-frugal"));
    let report =
        finish(&mut shell(&host, &format!(r#"node "{}" node_modules\opencode-frugal"#, windows_path(SMOKE))));
    assert!(report.contains("# fail 0"), "{report}");
}

#[test]
#[ignore = "needs a release"]
fn the_hosts_for_windows_load_it_by_name() {
    on_both_hosts(|version| {
        let host = using_registry(version).build();
        let spec = format!("opencode-frugal@{VERSION}");
        // The hosts' own installer deletes files in a way that wine 8 lacks, so npm fills their cache.
        let cache = version.pick(format!(r"packages\{spec}"), format!(r"npm\{spec}\1"));
        let cache = format!(r"..\.cache\opencode\{cache}");
        finish(&mut shell(&host, &format!("npm install --prefix {cache} {spec}")));
        // What npx would run. The shell of wine 8 cannot run the batch files that npm writes.
        assert_installs(
            &host,
            &format!(r"node {cache}\node_modules\opencode-frugal\launcher.js install"),
            &spec,
        );
    });
}

#[test]
#[ignore = "needs a release"]
fn the_hosts_for_windows_load_it_from_a_share() {
    on_both_hosts(|version| {
        let host = using_registry(version).build();
        host.write("frugal.exe", program_of("win32-x64"));
        let share = prepared("WINEPREFIX").join(format!("dosdevices/unc/server/{version}"));
        fs::create_dir_all(share.parent().unwrap()).unwrap();
        fs::remove_file(&share).ok();
        symlink(host.home(), &share).unwrap();
        let install = format!("set XDG_DATA_HOME=\\\\server\\{version}\\my data\r\nfrugal.exe install");
        assert_installs(
            &host,
            &install,
            &format!("file://server/{version}/my%20data/frugal/opencode-frugal"),
        );
    });
}

/// Checks that `install` lists `spec`, and that the real host then works with it.
fn assert_installs(host: &Host, install: &str, spec: &str) {
    let printed = finish(&mut shell(host, install));
    let config = fs::read_to_string(host.home().join(".config/opencode/opencode.json")).expect(&printed);
    assert!(config.contains(&format!("\"{spec}\"")), "{config}");
    let opencode = windows_path(host_for(host.version(), "windows-x64", "opencode.exe"));
    let run = format!(r#""{opencode}" run {} --title Try Hello."#, host.version().pick("", "--standalone"));
    assert_turn_works(host, || drop(finish(&mut shell(host, &run))));
}
