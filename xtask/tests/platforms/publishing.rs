//! The script that publishes a release, against a registry on loopback.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use rig::Registry;

use crate::release;
use crate::support::{VERSION, tarballs_in};

fn publish(registry: &Registry, version: &str, folder: &Path) -> Output {
    let home = tempfile::tempdir().unwrap();
    let mut script = Command::new("bash");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../.github/publish.sh")).arg(version).arg(folder);
    registry.log_in(&mut script, home.path()).output().unwrap()
}

/// The lines in which npm says that it has published a package.
fn published(output: &Output) -> Vec<&str> {
    str::from_utf8(&output.stdout).unwrap().lines().filter(|line| line.starts_with("+ ")).collect()
}

#[test]
#[ignore = "needs a release"]
fn only_a_whole_release_is_published_and_its_main_package_last() {
    let (registry, lacking) = (Registry::start(), tempfile::tempdir().unwrap());
    for tarball in tarballs_in(&release()).iter().filter(|it| !it.to_string_lossy().contains("win32")) {
        fs::copy(tarball, lacking.path().join(tarball.file_name().unwrap())).unwrap();
    }
    for refused in [publish(&registry, "9.9.9", &release()), publish(&registry, VERSION, lacking.path())] {
        assert!(!refused.status.success() && refused.stderr.starts_with(b"nothing was published"));
    }

    let first = publish(&registry, VERSION, &release());
    assert!(first.status.success(), "{}", String::from_utf8_lossy(&first.stderr));
    assert_eq!(published(&first).len(), 6);
    assert_eq!(published(&first)[5], format!("+ opencode-frugal@{VERSION}"));
    let again = publish(&registry, VERSION, &release());
    assert!(again.status.success() && published(&again).is_empty());
}
