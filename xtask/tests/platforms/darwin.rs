//! Nothing here can run these programs, so they are only read.

use object::{Architecture, BinaryFormat, Object};

use crate::program_of;

fn assert_built_for(platform: &str, architecture: Architecture) {
    let program = program_of(platform);
    let file = object::File::parse(program.as_slice()).unwrap();
    assert_eq!((file.format(), file.architecture()), (BinaryFormat::MachO, architecture));
}

#[test]
#[ignore = "needs a release"]
fn darwin_arm64_is_linked() {
    assert_built_for("darwin-arm64", Architecture::Aarch64);
}

#[test]
#[ignore = "needs a release"]
fn darwin_x64_is_linked() {
    assert_built_for("darwin-x64", Architecture::X86_64);
}
