//! The subcommands, which need no host.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Output},
};

use crate::{FRUGAL, cut_line, hash_in, test_log};

fn run(home: &Path, project: &str, arguments: &[&str], input: &[u8]) -> Output {
    run_as(Command::new(FRUGAL), home, project, arguments, input)
}

fn run_as(mut command: Command, home: &Path, project: &str, arguments: &[&str], input: &[u8]) -> Output {
    let (project, stdin) = (home.join(project), home.join("stdin"));
    fs::create_dir_all(&project).unwrap();
    fs::write(&stdin, input).unwrap();
    command.env_clear().env("HOME", home).current_dir(project).stdin(File::open(stdin).unwrap());
    command.arg("headroom").args(arguments).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn what_the_shell_compresses_it_can_retrieve_and_find() {
    let home = tempfile::tempdir().unwrap();
    let run =
        |project, arguments: &[&str], input: &str| run(home.path(), project, arguments, input.as_bytes());
    let log = test_log("parser").replace('\n', "\r\n");
    let short = run("a", &["compress", "--tool", "bash", "--command", "cargo test"], &log).stdout;
    let hash = hash_in(text(&short));
    assert!(short.len() < log.len() / 10);

    assert_eq!(text(&run("b", &["retrieve", &hash], "").stdout), log);
    for part in [["--lines", "150"], ["--pattern", "case_150"]] {
        let excerpt = run("a", &["retrieve", &hash, part[0], part[1]], "").stdout;
        assert!(text(&excerpt).ends_with(&format!("150: {}\n", cut_line("parser"))));
    }
    let hit = format!("hash={hash} (bash cargo test) line 150: {}\n", cut_line("parser"));
    run("c", &["compress"], &test_log("lexer"));
    assert_eq!(text(&run("a", &["search", "case_150"], "").stdout), hit, "another project took it over");
    assert_eq!(text(&run("b", &["search", "--json", "case_150"], "").stdout), "[]\n");

    assert!(text(&run("a", &["search", "=>"], "").stdout).contains("only in the newest 2 MiB"));

    let miss = run("a", &["retrieve", "../../stdin"], "");
    assert!(!miss.status.success() && text(&miss.stderr).contains("is not a hash"));
}

#[test]
fn what_cannot_be_shortened_or_stored_passes_through() {
    let home = tempfile::tempdir().unwrap();
    assert_eq!(run(home.path(), "a", &["compress"], b"short \xff\r\n").stdout, b"short \xff\r\n");

    fs::write(home.path().join(".local"), "a file in the data folder's place").unwrap();
    let output = run(home.path(), "a", &["compress"], test_log("parser").as_bytes());
    assert_eq!(text(&output.stdout), test_log("parser"));
    assert!(text(&output.stderr).contains("not shortened"));
}

/// Stores one log, and checks that `hindered` passes a second one through and harms neither.
#[cfg(unix)]
fn survives(hindered: impl FnOnce(&Path, &[u8]) -> Output) {
    let home = tempfile::tempdir().unwrap();
    let (home, first, second) = (home.path(), test_log("parser"), test_log("lexer").repeat(20));
    let compress = |log: &str| hash_in(text(&run(home, "a", &["compress"], log.as_bytes()).stdout));
    let earlier = compress(&first);

    let output = hindered(home, second.as_bytes());
    assert!(text(&output.stderr).contains("not shortened"), "{}", text(&output.stderr));
    assert_eq!(text(&output.stdout), second);
    for (hash, log) in [(earlier, &first), (compress(&second), &second)] {
        assert_eq!(text(&run(home, "a", &["retrieve", &hash], b"").stdout), log);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_loses_nothing() {
    survives(|home, log| {
        let mut limited = Command::new("/bin/sh");
        limited.args(["-c", r#"trap "" XFSZ; ulimit -f 100; exec "$0" "$@""#, FRUGAL]);
        run_as(limited, home, "a", &["compress"], log)
    });
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_loses_nothing() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};

    const NOBODY: u32 = 65534;
    survives(|home, log| {
        let chmod = |mode, path: &Path| {
            assert!(Command::new("chmod").args(["-R", mode]).arg(path).status().unwrap().success());
        };
        let mut command = Command::new(FRUGAL);
        // Permissions do not bind root, and another user may not reach the build folder.
        if home.metadata().unwrap().uid() == 0 {
            assert!(Command::new("cp").arg(FRUGAL).arg(home.join("frugal")).status().unwrap().success());
            command = Command::new(home.join("frugal"));
            command.uid(NOBODY);
        }
        chmod("a+rX", home);
        chmod("a-w", &home.join(".local"));
        let output = run_as(command, home, "a", &["compress"], log);
        chmod("u+w", home);
        output
    });
}

#[test]
fn input_over_the_limit_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let output = run(home.path(), "a", &["compress"], &vec![b'a'; (64 << 20) + 1]);
    assert!(!output.status.success() && text(&output.stderr).contains("64 MiB"));
}

#[test]
fn uninstalling_with_purge_takes_only_our_folds() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".local/share/opencode/storage/plugin/acp-headroom");
    let ours = include_str!("../../../../headroom/tests/fixtures/folds-v1.json");
    let legacy = r#"{"nextRef":1,"ranges":[]}"#;
    let files = [
        ("a.json", ours, false),
        ("a.json.aside-1", &ours[..60], false),
        ("b.json", legacy, true),
        ("b.json.aside-1", legacy, true),
        ("my-copy.txt", ours, true),
    ];
    fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, content, _)| fs::write(folder.join(name), content).unwrap());

    let mut command = Command::new(FRUGAL);
    command.env_clear().env("HOME", home.path()).current_dir(home.path()).args(["uninstall", "--purge"]);
    assert!(command.output().unwrap().status.success());
    for (name, _, stays) in files {
        assert_eq!(folder.join(name).exists(), stays, "{name}");
    }
}
