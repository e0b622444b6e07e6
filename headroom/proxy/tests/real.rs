//! The client against the real Headroom proxy.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;

use headroom_proxy::{Autostart, Error, Proxy};
use rig::process::{free_port, succeed};
use rig::{PATIENCE, wait_for, wait_until};

/// The virtual environment named by `HEADROOM_VENV`, or else a new one in `home`.
fn installation(home: &Path) -> PathBuf {
    std::env::var_os("HEADROOM_VENV").map(PathBuf::from).unwrap_or_else(|| {
        let venv = home.join("venv");
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&venv));
        succeed(Command::new(venv.join("bin/pip")).args([
            "install",
            "--no-compile",
            "headroom-ai[proxy]==0.42.0",
        ]));
        venv
    })
}

#[test]
#[ignore = "installs about 1 GB from PyPI"]
fn starts_compresses_retrieves_and_stops() {
    let home = tempfile::tempdir().unwrap();
    let venv = installation(home.path());
    let locate = "import sysconfig; print(sysconfig.get_path('purelib'), end='')";
    let packages = succeed(Command::new(venv.join("bin/python")).args(["-c", locate]));
    let offline = Autostart::new(venv.join("bin"))
        .env("HOME", home.path())
        .env("HEADROOM_OFFLINE", "1")
        .env("HF_HUB_OFFLINE", "1")
        .env("TIKTOKEN_CACHE_DIR", format!("{packages}/litellm/litellm_core_utils/tokenizers"));
    let url = format!("http://127.0.0.1:{}", free_port());
    let client = || Proxy::new(url.parse().unwrap(), PATIENCE);
    let proxy = client().with_autostart(offline);

    assert_eq!(proxy.health(), Err(Error::Starting));
    let health =
        wait_for("the proxy", || Some(proxy.health()).filter(|health| *health != Err(Error::Starting)));
    assert_eq!(health.unwrap(), "0.42.0");

    let line = |n| {
        format!(
            "2026-03-01 10:{:02}:{:02} INFO worker handled request {n} in {} ms\n",
            n / 60,
            n % 60,
            n % 17
        )
    };
    let log: String =
        (0..400).map(line).chain(["2026-03-01 10:07:00 ERROR the disk is full\n".into()]).collect();
    let short = proxy.compress("bash", &log).unwrap().unwrap();
    assert!(short.len() < log.len() / 2 && short.contains("the disk is full"), "{short}");
    let hash = &short.rsplit_once("hash=").expect(&short).1[..24];
    assert_eq!(proxy.retrieve(hash), Ok(Some(log.clone())));
    assert_eq!(proxy.retrieve(&"0".repeat(24)), Ok(None));
    assert_eq!(proxy.compress("read", &log), Ok(None));

    // A long conversation is shortened in one burst, which must not run into a rate limit.
    for round in 0..150 {
        proxy.compress("bash", &format!("{round}\n{}", &log[..5000])).unwrap();
    }

    drop(proxy);
    wait_until("the proxy to stop", || client().health() == Err(Error::Down));
}
