//! A Windows of our own under wine.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

/// While this lives, `wine` in the shell runs in our Windows. Dropping it ends what still runs there.
pub struct Wine<'a>(&'a Shell);

impl<'a> Wine<'a> {
    /// Sets it up in `prefix`, the first time.
    pub fn start(sh: &'a Shell, prefix: &Path) -> Result<Self> {
        sh.set_var("WINEPREFIX", prefix);
        sh.set_var("WINEDEBUG", "-all");
        let wine = Self(sh);
        // Node.js refuses the Windows 7 that wine 8 starts as.
        cmd!(sh, "wine winecfg -v win10").ignore_stdout().ignore_stderr().run()?;
        let random = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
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
        cmd!(self.0, "wineserver --kill").quiet().run().ok();
    }
}
