//! headroom on real hosts.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod deletion;
mod descriptions;
mod documents;
mod first_send;
mod folds;
mod full_window;
mod lifetime;
mod load;
mod old_calls;
mod reasoning;
mod schedule;
mod shell;
mod shortening;
mod showing;
mod side_requests;
mod status;
mod troubles;

use std::path::PathBuf;

use rig::{Builder, Bundle, Host, Model, Reply, Request, Session, Version, Wire};
use serde_json::{Value, json};

const FRUGAL: &str = env!("CARGO_BIN_EXE_frugal");
const MARKER: &str = "Retrieve original: hash=";

// Starting a host takes longer than most checks, so those with the same settings share one.
rig::on_both_hosts!(without_a_cache, with_a_cache_that_is_nearly_free);

fn without_a_cache(version: Version) {
    let host = uncached_host(version, json!({ "protectPaths": ["specs/"] })).with_search().start();
    shortening::old_results_are_shortened_and_retrievable(&host);
    troubles::an_odd_history_stays_valid(&host);
    first_send::new_results_are_lean_and_edits_still_match(&host);
    first_send::a_repeated_result_is_a_pointer(&host);
    old_calls::a_marker_is_never_written_into_a_file(&host);
    old_calls::a_record_hides_no_exit_code_and_reaches_the_summariser(&host);
    documents::a_plan_stays_whole_and_other_reads_shrink(&host);
    documents::a_source_file_waits_while_the_prompt_names_it_or_it_was_just_changed(&host);
    documents::retrieval_is_current_and_forgiving(&host);
    showing::each_kind_is_shown_and_restored(&host);
    folds::folds_follow_restarts_forks_undo_and_compaction(&host);
}

fn with_a_cache_that_is_nearly_free(version: Version) {
    let model = |id| Model::new(id).prices(3.0, 15.0, 0.001, 3.75);
    let claude = model("claude-sonnet-5-1").wire(Wire::Anthropic);
    let host = host(version, json!({})).model(model("m")).model(model("other")).model(claude).start();
    lifetime::a_short_form_outlives_crashes_restarts_and_forks(&host);
    first_send::plan_mode_costs_no_cache(&host);
    schedule::rewrites_wait_until_they_pay_or_the_cache_is_cold(&host);
}

/// A host whose provider bills every token in full, so that every rewrite is made at once.
fn uncached_host(version: Version, options: Value) -> Builder {
    host(version, options).model(priced("m"))
}

fn priced(id: &str) -> Model {
    Model::new(id).prices(3.0, 15.0, 0.3, 3.0)
}

/// A host with headroom alone. Its provider reports no cache, unless a test gives it a meter.
fn host(version: Version, options: Value) -> Builder {
    let only = json!({
        "headroom": options, "concise": false, "oneshot": false, "message-queue": false, "smart-questions": false,
    });
    Host::builder(version).plugin(Bundle::from_binary(FRUGAL), only)
}

/// A test run of about 9 kB, whose passing line 150 no short form keeps.
fn test_log(name: &str) -> String {
    let passing: String = (1..=300).map(|n| format!("test {name}::case_{n} ... ok\n")).collect();
    format!("{passing}test {name}::rounding ... FAILED\ntest result: FAILED. 300 passed; 1 failed\n")
}

fn cut_line(name: &str) -> String {
    format!("test {name}::case_150 ... ok")
}

/// A call that prints [`test_log`]. It runs a script, since a plain `cat` would show a file.
fn run_tests(host: &Host, name: &str) -> Reply {
    host.write(&format!("{name}.log"), test_log(name));
    host.write("check", "cat \"$1.log\"\n");
    Reply::shell(format!("sh check {name}"))
}

/// One turn that runs the tests.
fn test_turn(host: &Host, session: &Session, name: &str) {
    session.script([run_tests(host, name), Reply::text(format!("One test of {name} fails."))]);
    session.ask(format!("Test {name}."));
}

/// One turn that calls a tool; returns what the model got back.
fn call(session: &Session, tool: &str, arguments: Value) -> String {
    session.script([Reply::call(tool, arguments), Reply::text("Noted.")]);
    session.ask(format!("Call {tool}, step {}.", session.requests().len()));
    session.last_request().last().text()
}

fn hash_in(text: &str) -> String {
    let (_, rest) = text.split_once("hash=").unwrap_or_else(|| panic!("no hash in {text:?}"));
    rest.chars().take_while(char::is_ascii_hexdigit).collect()
}

fn shortened(request: &Request) -> Vec<bool> {
    request.results().iter().map(|result| result.contains(MARKER)).collect()
}

/// What `frugal headroom ARGUMENTS` prints, or its error.
fn cli(host: &Host, arguments: &[&str]) -> Result<String, String> {
    let output = host.command(FRUGAL).arg("headroom").args(arguments).output().expect("the binary runs");
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn store_path(host: &Host) -> PathBuf {
    host.home().join(".local/share/frugal/headroom/originals.db")
}
