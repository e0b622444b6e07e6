//! A Windows of our own under wine.

use anyhow::Result;
use xshell::{Shell, TempDir, cmd};

use crate::dist::{Target, Toolchain};

/// Their tests drive real hosts through Unix tools, and so run only natively.
const NATIVE_ONLY: [&str; 6] = ["frugal", "measure", "probe", "rig", "spend", "xtask"];

/// They need what Windows 10 does and wine 8 does not.
const NOT_UNDER_WINE: [&str; 6] = [
    // Deleting or replacing a file that is open
    "a_message_has_one_owner_at_a_time",
    "drafts_keep_their_order_and_a_removed_one_leaves_no_file",
    "edits_and_moves_outlast_a_restart",
    "any_moves_are_found_again_in_their_order",
    "a_message_leaves_the_hosts_inbox_only_once_it_is_stored",
    // Appending in one step
    "writers_that_share_a_file_lose_nothing",
];

/// While this lives, `wine` in the shell runs in our Windows. Dropping it ends what still runs there.
pub struct Wine<'a> {
    sh: &'a Shell,
    /// Outside the workspace, because its drive `Z:` is a link to `/`, which linters would follow.
    prefix: TempDir,
}

impl<'a> Wine<'a> {
    pub fn start(sh: &'a Shell) -> Result<Self> {
        let wine = Self { sh, prefix: sh.create_temp_dir()? };
        sh.set_var("WINEPREFIX", wine.prefix.path());
        sh.set_var("WINEDEBUG", "-all");
        // Node.js refuses the Windows 7 that wine 8 starts as. Each step has to reach the registry before the next.
        for step in [&["wineboot"][..], &["winecfg", "-v", "win10"]] {
            cmd!(sh, "wine {step...}").ignore_stdout().ignore_stderr().run()?;
            cmd!(sh, "wineserver --wait").run()?;
        }
        let random = wine.prefix.path().join("drive_c/windows/system32/bcryptprimitives.dll");
        if !random.exists() {
            let source = "xtask/src/platforms/bcryptprimitives.c";
            cmd!(sh, "cargo-zigbuild zig cc -- -target x86_64-windows-gnu -shared {source} -o {random}")
                .run()?;
        }
        Ok(wine)
    }
}

impl Drop for Wine<'_> {
    fn drop(&mut self) {
        cmd!(self.sh, "wineserver --kill").quiet().run().ok();
        cmd!(self.sh, "wineserver --wait").quiet().run().ok();
    }
}

/// Runs the libraries' own tests, built for Windows.
pub fn test_libraries(sh: &Shell, toolchain: &Toolchain) -> Result<()> {
    let target = Target::Win32X64;
    let test = toolchain
        .cargo("test", target)?
        .args(["--workspace", "--tests", "--no-fail-fast"])
        .args(NATIVE_ONLY.iter().flat_map(|name| ["--exclude", name]))
        .arg("--")
        .args(NOT_UNDER_WINE.iter().flat_map(|name| ["--skip", name]))
        .env(target.cargo_variable("RUNNER"), "wine")
        .env("INSTA_UPDATE", "no")
        // insta would ask cargo for this, which it cannot run from under wine.
        .env("INSTA_WORKSPACE_ROOT", sh.current_dir());
    Ok(test.run()?)
}
