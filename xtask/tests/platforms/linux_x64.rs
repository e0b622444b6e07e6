//! The tests in `bundles/npm.rs` also run on this platform's release.

use object::Architecture;
use rig::Version;

use crate::{SMOKE, assert_static, finish, using_registry};

#[test]
#[ignore = "needs a release"]
fn the_program_needs_no_c_library() {
    assert_static("linux-x64", Architecture::X86_64);
}

#[test]
#[ignore = "needs a release"]
fn it_works_under_node() {
    let host = using_registry(Version::V1).build();
    finish(host.command("npm").args(["install", "--prefix", ".", "opencode-frugal"]));
    finish(host.command("node").args([SMOKE, "node_modules/opencode-frugal"]));
}
