//! What each crate must not know.

#![cfg(test)]

use std::collections::BTreeSet;
use std::process::Command;

const PLUGINS: [&str; 5] = ["concise", "headroom", "message-queue", "oneshot-core", "smart-questions"];

/// Every crate that a dependent of `package` compiles.
fn dependencies(package: &str, flags: &[&str]) -> BTreeSet<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--locked", "--edges=normal,build", "--prefix=none", "--package", package])
        .args(flags);
    let lines = rig::process::succeed(&mut tree);
    lines.lines().skip(1).filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
}

fn assert_without(package: &str, flags: &[&str], unwanted: &[&str]) {
    let all = dependencies(package, flags);
    let found: Vec<_> = unwanted.iter().filter(|name| all.contains(**name)).collect();
    assert!(found.is_empty(), "{package} {flags:?} depends on {found:?}");
}

#[test]
fn a_plugin_knows_the_adapter_and_no_other_plugin_or_host() {
    for plugin in PLUGINS {
        assert!(dependencies(plugin, &[]).contains("host-adapter"));
        assert_without(plugin, &[], &[&PLUGINS[..], &["host-adapter-opencode"]].concat());
    }
}

#[test]
fn a_plugins_library_needs_no_adapter_database_or_network() {
    for plugin in PLUGINS {
        assert_without(plugin, &["--no-default-features"], &["host-adapter", "rusqlite", "ureq", "tokio"]);
    }
    assert_without("headroom-compress", &[], &["host-adapter", "rusqlite", "ureq"]);
}

#[test]
fn the_adapter_knows_no_plugin() {
    assert_without("host-adapter-opencode", &[], &PLUGINS);
}
