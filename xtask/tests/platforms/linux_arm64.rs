//! The real hosts for arm64 and our engine, both under qemu.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use object::Architecture;
use rig::process::{free_port, succeed};
use rig::{Host, json};

use crate::support::on_both_hosts;
use crate::{assert_static, assert_turn_works, finish, host_for, patiently, prepared, start, using_registry};

#[test]
#[ignore = "needs a release"]
fn the_program_needs_no_c_library() {
    assert_static("linux-arm64", Architecture::Aarch64);
}

#[test]
#[ignore = "needs a release"]
fn the_hosts_for_arm64_load_it_by_name_on_glibc_2_17() {
    on_both_hosts(|version| {
        let host = using_registry(version).plugin_entry(json!("opencode-frugal")).build();
        // The first start fetches the packages. It cannot start the engine, for want of qemu.
        prompt(&host);
        let engine = ["-path", "*/opencode-frugal-linux-arm64/bin/frugal"];
        put_under_qemu(Path::new(succeed(Command::new("find").arg(host.home()).args(engine)).trim()));
        assert_turn_works(&host, || prompt(&host));
    });
}

/// Starts the server for arm64, and sends it one prompt from this machine's own client.
fn prompt(host: &Host) {
    let (version, port, log) = (host.version(), free_port().to_string(), host.home().join("server.log"));
    let mut serve = host.command("qemu-aarch64");
    serve.arg("-L").arg(prepared("FRUGAL_ARM64_LIBRARIES")).arg(host_for(version, "linux-arm64", "opencode"));
    let _server = start(serve.args(["serve", "--hostname", "127.0.0.1", "--port", &port]), &log);
    patiently(|| fs::read_to_string(&log).ok()?.contains("listening").then_some(())).expect("no server");

    let url = format!("http://127.0.0.1:{port}");
    let mut run = host.command(version.binary());
    finish(run.args(["run", version.pick("--attach", "--server"), &url, "--title", "Try", "Hello."]));
}

/// Does what registering qemu with the kernel would, but without changing the machine.
fn put_under_qemu(program: &Path) {
    fs::rename(program, program.with_extension("arm64")).unwrap();
    fs::write(program, "#!/bin/sh\nexec qemu-aarch64 \"$0.arm64\" \"$@\"\n").unwrap();
    fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
}
