use rig::{Host, Reply, Version};
use serde_json::json;

use crate::{MARKER, call, cli, cut_line, hash_in, run_tests, shortened, test_log, uncached_host};

pub fn old_results_are_shortened_and_retrievable(host: &Host) {
    // Longer than either host lets a tool's result be.
    let legacy: String = (1..=3000).map(|n| format!("line {n} from the replaced plugin\n")).collect();
    host.write("~/.acp-headroom/ccr/0123456789ab.txt", &legacy);
    host.write("docs/AGENTS.md", test_log("instructions"));
    let session = host.session();
    let instructions = Reply::shell("cat docs/AGENTS.md");
    session.script([
        run_tests(host, "parser"),
        Reply::shell("echo small"),
        instructions,
        Reply::text("Done."),
    ]);
    session.ask("Run the tests.");
    let whole = session.last_request();
    assert_eq!(shortened(&whole), [false; 3], "the current turn is untouched");
    assert!(whole.system().contains("headroom_retrieve"));

    session.expect_rewrites(1);
    session.ask("Go on.");
    let request = session.last_request();
    assert_eq!(shortened(&request), [true, false, false]);
    let (original, short) = (&whole.results()[0], &request.results()[0]);
    assert!(short.contains("parser::rounding ... FAILED") && short.len() < original.len() / 10, "{short}");
    assert!(!session.transcript().contains(MARKER), "the host's own history is not rewritten");

    let hash = hash_in(short);
    let retrieve = |arguments| call(&session, "headroom_retrieve", arguments);
    assert_eq!(&retrieve(json!({ "hash": hash })), original);
    assert!(retrieve(json!({ "hash": hash, "lines": "150-150" })).ends_with(&cut_line("parser")));
    assert!(retrieve(json!({ "hash": hash, "pattern": "CASE_150" })).ends_with(&cut_line("parser")));
    assert_eq!(retrieve(json!({ "hash": "0123456789ab" })), legacy);
    assert!(retrieve(json!({ "hash": "../../../etc/hosts" })).contains("is not a hash"));
    assert!(retrieve(json!({ "hash": "ffffffffffffffff" })).contains("run the tool again"));
    assert_eq!(&session.last_request().results()[3], original, "a retrieved original stays whole");

    let hit = call(&session, "headroom_search", json!({ "query": "\"parser::case_150\"" }));
    assert!(
        hit.starts_with(&format!("hash={hash}"))
            && hit.ends_with(&format!("line 150: {}", cut_line("parser")))
    );
    let on_demand = call(&session, "headroom_compress", json!({ "text": test_log("pasted") }));
    assert_eq!(cli(host, &["retrieve", &hash_in(&on_demand)]), Ok(test_log("pasted")));
    assert_eq!(cli(host, &["search", "parser::case_150"]), Ok(format!("{hit}\n")));

    for (command, arguments) in
        [("headroom-search", "parser::case_150"), ("headroom-retrieve", &format!("{hash} 150"))]
    {
        let before = session.requests().len();
        session.command(command, arguments);
        let prompt = session.wait_for_requests(before + 1)[before].last().text();
        assert!(prompt.contains(&cut_line("parser")), "{prompt}");
        session.wait_idle();
    }
}

rig::on_both_hosts!(trimming_shortens_one_long_turn);
fn trimming_shortens_one_long_turn(version: Version) {
    let source: String =
        (1..=150).map(|n| format!("fn step_{n}() -> u32 {{\n    {n} * 2 + 1\n}}\n")).collect();
    let host =
        uncached_host(version, json!({ "currentTurn": "trim", "keepRecent": 2 })).with_search().start();
    let [edited, other] = ["edited.rs", "other.rs"].map(|name| host.write(name, &source));
    let session = host.session();
    session.script([
        Reply::read(&edited),
        Reply::edit(&edited, "fn step_7()", "fn seventh()"),
        Reply::read(&other),
        run_tests(&host, "parser"),
        Reply::shell("echo one"),
        Reply::shell("echo two"),
        Reply::text("Done."),
    ]);
    session.allow_rewrites();
    session.ask("Rename the function.");

    let requests = session.requests();
    assert_eq!(shortened(&requests[3]), [false; 3], "source is never noise");
    let first_sent = requests[4].last().text();
    assert!(
        first_sent.contains("rounding ... FAILED") && !first_sent.contains(&cut_line("parser")),
        "{first_sent}"
    );
    assert_eq!(shortened(&requests[4]), [false, false, false, true], "the newest two are spared");
    assert_eq!(
        shortened(&requests[6]),
        [false, false, true, true, false, false],
        "so is the file being edited"
    );
    assert!(
        cli(&host, &["retrieve", &hash_in(&first_sent)]).is_ok_and(|text| text.contains(&cut_line("parser")))
    );

    let hit = |n| {
        format!("const needle_{n} = lookUp(table_{n}, \"a column with a long name\", {n}, fallback_{n})\n")
    };
    host.write("haystack.js", (1..=95).map(hit).collect::<String>());
    session.script([Reply::call("grep", json!({ "pattern": "needle_", "include": "*.js" }))]);
    session.ask("Search.");
    assert!(session.last_request().last().text().contains(crate::MARKER), "a large search is short at once");
}
