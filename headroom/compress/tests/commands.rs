//! What a shell command says of its output.

use headroom_compress::{Output, ToolKind};
use host_adapter_common::Dialect;
use host_adapter_opencode::OpenCode;

const TEST_RUN: &str = include_str!("../corpus/faults/expected.txt");
const SERVICE_LOG: &str = include_str!("../corpus/faults/service_log.txt");

fn ran<'a>(command: &'a str, text: &'a str) -> Output<'a> {
    Output { kind: ToolKind::Shell, subject: command, ..Output::plain(text) }
}

#[test]
fn a_command_that_only_prints_files_shows_them_and_is_never_trimmed() {
    let cases: &[(&str, &[&str])] = &[
        ("cat expected", &["expected"]),
        ("cat -n run.log 'my notes.txt'", &["run.log", "my notes.txt"]),
        ("sed -n '1,200p' out.txt", &["out.txt"]),
        ("sed -n -e 1,9p -e '20,$p' out", &["out"]),
        ("head -n 300 a.log", &["a.log"]),
        ("tail -n +5 a.log 2>&1", &["a.log"]),
        ("tail -200 a.log 2>/dev/null || true", &["a.log"]),
        ("cd \"a b\" && LC_ALL=C /bin/cat x", &["x"]),
        ("(cd a; sudo -u app timeout 5 cat x)", &["x"]),
        ("env -i A=1 head x | tail -50", &["x"]),
        ("nl -ba x | sed -n 1,80p", &["x"]),
        ("echo '--- a'; cat a; echo; cat <b", &["a", "b"]),
        ("bash -lc 'cd a && cat x'", &["x"]),
        ("for f in a b; do cat \"$f\"; done", &["$f"]),
        ("git show HEAD:docs/plan", &["docs/plan"]),
    ];
    for (command, files) in cases {
        let output = ran(command, TEST_RUN);
        assert_eq!(
            (output.shows_file(), output.printed_files()),
            (true, files.iter().map(|&file| file.into()).collect()),
            "{command}"
        );
        assert_eq!(output.trim_noise(), Ok(None), "{command}");
    }
}

#[test]
fn a_file_among_other_output_is_not_trimmed_either() {
    let commands = [
        "make >log 2>&1; tail -200 log",
        "ls && cat x",
        "find . -name x | xargs cat",
        "docker exec app cat /x",
        "ssh host 'cat x'",
    ];
    for command in commands {
        let output = ran(command, TEST_RUN);
        assert_eq!((output.shows_file(), output.trim_noise()), (false, Ok(None)), "{command}");
    }
}

#[test]
fn a_run_is_trimmed_though_its_command_names_a_printer() {
    let commands = [
        "npm test 2>&1 | tail -n 200",
        "npm test | sed 's/a/b/' | cat",
        "sed -i 's/a/b/' x && npm test",
        "cat > x <<'END'\ncat y\nEND\nnpm test",
        "npm test -- -t 'cat x; head y' # cat z",
        "npm test $(cat list)",
    ];
    for command in commands {
        let output = ran(command, TEST_RUN);
        assert!(!output.shows_file() && output.printed_files().is_empty(), "{command}");
        assert!(output.trim_noise().unwrap().is_some(), "{command}");
    }
}

#[test]
fn our_own_command_is_never_trimmed() {
    assert!(ran("journalctl", SERVICE_LOG).trim_noise().unwrap().is_some());
    for command in
        ["frugal headroom retrieve 0123", "cd a && ~/bin/frugal headroom retrieve 0123 | head -500"]
    {
        assert_eq!(ran(command, SERVICE_LOG).trim_noise(), Ok(None), "{command}");
    }
}

#[test]
fn a_view_of_a_file_shows_it_and_a_folder_or_a_search_does_not() {
    let read = |text| {
        let frame = OpenCode.frame(text);
        let output = Output { text, kind: ToolKind::Read, subject: "/p", frame: &frame };
        (output.shows_file(), output.printed_files())
    };
    assert_eq!(read("Read file /p/a.md, lines 1-1\n1: # Plan"), (true, vec!["/p/a.md".to_owned()]));
    assert_eq!(read("Read directory /p, entries 1-1\na.md"), (false, Vec::new()));
    assert!(!Output { kind: ToolKind::Search, ..ran("cat x", "") }.shows_file());
}
