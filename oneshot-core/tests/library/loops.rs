use oneshot_core::{Loop, LoopDetector, ToolCall};

fn shell<'a>(command: &'a str, output: &str) -> ToolCall<'a> {
    ToolCall { tool: "shell", arguments: command, is_command: true, result: [output.into(), "".into()] }
}

/// Plays one call a step, and returns the steps, from 1, that were noted and the one that was the last.
fn play<'a>(calls: impl IntoIterator<Item = ToolCall<'a>>) -> (Vec<usize>, Option<usize>) {
    let (mut detector, mut noted) = (LoopDetector::new(5), Vec::new());
    for (call, step) in calls.into_iter().zip(1..) {
        noted.extend(detector.step([call]).map(|_| step));
        if detector.must_stop() {
            return (noted, Some(step));
        }
    }
    (noted, None)
}

#[test]
fn a_cycle_is_noted_once_and_stopped_after_as_long_again() {
    for length in 1..=8 {
        let commands: Vec<_> = (0..length).map(|number| format!("step {number}")).collect();
        let calls = commands.iter().cycle().take(200).map(|command| shell(command, "same"));
        assert_eq!(play(calls), (vec![5 * length], Some(10 * length)));
    }
}

#[test]
fn a_model_that_heeds_the_note_starts_afresh() {
    let commands = ["a"; 9].into_iter().chain(["b"]).chain(["a"; 9]);
    assert_eq!(play(commands.map(|command| shell(command, "same"))), (vec![5, 15], None));
}

#[test]
fn parallel_calls_are_not_stopped_before_the_model_has_read_the_note() {
    let mut detector = LoopDetector::new(5);
    assert_eq!(detector.step(vec![shell("a", "same"); 12]), Some(Loop { calls: 1, repeats: 12 }));
    assert!(!detector.must_stop());
}

#[test]
fn timings_do_not_make_results_differ() {
    let outputs: [fn(usize) -> String; 16] = [
        |n| format!("1 failed, 3 passed in {n}.{n}2s"),
        |n| format!("Time:        {n}.5 s, estimated {n} s"),
        |n| format!("✗ adds ({} ms)", n * 37),
        |n| format!("--- FAIL: TestAdd ({n}.00s)\nFAIL\tpkg\t0.00{n}s"),
        |n| format!("real\t0m{n}.003s\nuser\t0m0.00{n}s"),
        |n| format!("2027-01-02T03:04:{:02}.{n}Z connection refused", n * 4),
        |n| format!("Total time:  0{}:{:02} min", n % 10, n * 3),
        |n| format!("  duration_ms: {n}.918"),
        |n| format!("{{\"status\":\"failed\",\"elapsed\":{}}}", n * 111),
        |n| if n % 2 == 0 { format!("BUILD FAILED in 1m {n}s") } else { format!("BUILD FAILED in 5{n}0ms") },
        |n| format!("Finished in {n}.5 seconds\nthread 'a' (77{n}) panicked at <Thing at 0x7f00aa{n:04x}>"),
        |n| format!("Full output saved to: /data/tool-output/tool_0123456789{n:02x}AbCdEfGhIjKl{n:02}"),
        |n| format!("npm error Log: /home/me/.npm/_logs/2027-01-02T17_57_{n:02}_029Z-debug-0.log"),
        |n| format!("(node:41{n}) Warning: deprecated"),
        |n| format!("ld: /tmp/ccAbCd{n:02}.o: undefined reference"),
        |n| format!("took {}µs", n * 13),
    ];
    for output in outputs {
        assert_eq!(play((1..=12).map(|n| shell("test", &output(n)))), (vec![5], Some(10)), "{}", output(1));
    }
}

#[test]
fn polling_is_no_loop() {
    let changing: [fn(usize) -> String; 6] = [
        |n| format!("{n} of 30 jobs done"),
        |n| format!("progress: {n}% in 5s"),
        |n| format!("{n} failed in 0.5s"),
        |n| format!("error at main.rs:{}:5", n + 10),
        |n| format!("{n} messages, {n} seats, 12 MB"),
        |n| format!("timeout_count is {n}"),
    ];
    for output in changing {
        assert_eq!(play((1..=30).map(|n| shell("status", &output(n)))), (vec![], None), "{}", output(1));
    }
    for command in
        ["sleep 5 && status", "status; sleep $WAIT", "Start-Sleep -Seconds 5", "python -c 'time.sleep(3)'"]
    {
        assert_eq!(play(vec![shell(command, "pending"); 30]), (vec![], None), "{command}");
        let apart = [shell(command, ""), shell("status", "pending")];
        assert_eq!(play(apart.into_iter().cycle().take(30)), (vec![], None), "{command}");
    }
    assert_eq!(play(vec![ToolCall { tool: "browser_wait_for", ..ToolCall::default() }; 30]), (vec![], None));
    assert_eq!(play(vec![shell("pytest test_sleep.py -k sleep", "failed"); 30]), (vec![5], Some(10)));
}
