//! A release's programs, each run as far as Linux x64 can. `cargo xtask test-platforms` starts these tests.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod darwin;
mod linux_arm64;
mod linux_x64;
mod publishing;
#[path = "../support/mod.rs"]
mod support;
mod win32_x64;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use object::read::elf::{ElfFile64, ProgramHeader};
use object::{Architecture, Endianness, Object};
use rig::process::succeed;
use rig::{Builder, Host, Registry, Reply, Version};

use support::{PLUGINS, VERSION, given_release, plugins_in, tarballs_in, unpack};

const MAX_INSTALLED_BYTES: u64 = 20 << 20;
const SMOKE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/platforms/smoke.js");

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let registry = Registry::start();
    tarballs_in(&release()).iter().for_each(|tarball| registry.publish(tarball));
    registry
});

fn release() -> PathBuf {
    given_release().expect("run these tests with `cargo xtask test-platforms`")
}

/// A folder that `cargo xtask test-platforms` has prepared.
fn prepared(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

/// The platform's program, checked to be the same in its archive and its npm package, and small enough.
fn program_of(platform: &str) -> Vec<u8> {
    let (extension, name) =
        if platform == "win32-x64" { ("zip", "frugal.exe") } else { ("tar.gz", "frugal") };
    let stem = format!("frugal-{VERSION}-{platform}");
    let archive = release().join(format!("{stem}.{extension}"));
    succeed(
        Command::new("sha256sum")
            .arg("-c")
            .arg(archive.with_added_extension("sha256"))
            .current_dir(release()),
    );

    let scratch = tempfile::tempdir().unwrap();
    if extension == "zip" {
        zip::ZipArchive::new(fs::File::open(&archive).unwrap()).unwrap().extract(&scratch).unwrap();
    } else {
        unpack(&archive, scratch.path());
    }
    for package in [format!("opencode-frugal-{platform}"), "opencode-frugal".into()] {
        unpack(&release().join(format!("{package}-{VERSION}.tgz")), scratch.path());
    }
    let size = succeed(Command::new("du").args(["-sb", "package"]).current_dir(&scratch));
    assert!(size.split('\t').next().unwrap().parse::<u64>().unwrap() < MAX_INSTALLED_BYTES, "{size}");
    let program = fs::read(scratch.path().join(stem).join(name)).unwrap();
    assert!(program == fs::read(scratch.path().join("package/bin").join(name)).unwrap());
    program
}

/// With no loader and no library to find, a program runs whichever C library the system has.
fn assert_static(platform: &str, architecture: Architecture) {
    let program = program_of(platform);
    let elf = ElfFile64::<Endianness>::parse(program.as_slice()).unwrap();
    assert_eq!(elf.architecture(), architecture);
    let names_loader =
        |header: &_| ProgramHeader::interpreter(header, elf.endian(), elf.data()).unwrap().is_some();
    assert!(!elf.elf_program_headers().iter().any(names_loader));
}

fn using_registry(version: Version) -> Builder {
    Host::builder(version)
        .env("npm_config_registry", REGISTRY.url())
        .env("npm_config_update_notifier", "false")
        // V1 downloads ripgrep at its start, unless it finds a file of that name.
        .file("~/.cache/opencode/bin/rg", "")
        .file("~/.cache/opencode/bin/rg.exe", "")
        // Whatever else a host of another platform might want to download ends at our own server.
        .env("HTTPS_PROXY", REGISTRY.url())
        .env("NO_PROXY", "127.0.0.1")
}

/// The real host's program for another platform, by the name in its npm package.
fn host_for(version: Version, platform: &str, program: &str) -> PathBuf {
    let name = format!("{}-{platform}", version.pick("opencode", "@opencode/cli"));
    rig::npm_package(&name, version.release()).join("bin").join(program)
}

/// Has the model call a tool of the engine while `run` sends a prompt, and checks what the model was sent.
fn assert_turn_works(host: &Host, run: impl FnOnce()) {
    let before = host.provider().requests().len();
    host.provider().script([
        Reply::call("headroom_retrieve", rig::json!({"hash": "0".repeat(24)})),
        Reply::text("Done."),
    ]);
    run();
    let requests = &host.provider().requests()[before..];
    assert_eq!(requests.len(), 2);
    assert!(!host.host_log().contains("downloading"));
    assert_eq!(plugins_in(&requests[1].body.to_string()), PLUGINS.map(|(name, _)| name));
    assert!(requests[1].results()[0].contains("no original"), "{:?}", requests[1].results());
}

/// A process that is killed when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Starts a program with its output in a file, since Node.js under wine cannot write to a Unix pipe.
fn start(command: &mut Command, log: &Path) -> Running {
    let log = fs::File::create(log).unwrap();
    Running(command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap())
}

/// Runs an emulated program to a good end, and returns its output.
#[track_caller]
fn finish(command: &mut Command) -> String {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut running = start(command, log.path());
    let status = patiently(|| running.0.try_wait().unwrap());
    let output = String::from_utf8_lossy(&fs::read(&log).unwrap()).into_owned();
    assert!(status.is_some_and(|status| status.success()), "it ended with {status:?}:\n{output}");
    output
}

/// Emulation takes far longer than the rig waits.
fn patiently<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(400);
    while Instant::now() < deadline {
        if let Some(found) = probe() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    None
}
