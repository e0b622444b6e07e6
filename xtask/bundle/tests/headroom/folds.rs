use rig::{Host, Kind, Session, wait_until};
use serde_json::json;

use crate::{MARKER, call, cut_line, hash_in, shortened, test_turn};

const SUMMARY: &str = "The parser and the lexer each fail one rounding test.";

fn is_folded(session: &Session) -> bool {
    let prompts = session.last_request().prompts();
    assert_eq!(prompts[0].contains(MARKER), !prompts.iter().any(|prompt| prompt == "Test parser."));
    prompts[0].contains(MARKER)
}

pub fn folds_follow_restarts_forks_undo_and_compaction(host: &Host) {
    host.provider().allow_rewrites();
    let session = host.session();
    let folder = "~/.local/share/opencode/storage/plugin/acp-headroom";
    let legacy = r#"{"nextRef":5,"ranges":[{"start":1,"end":2,"summary":"Left by the replaced plugin"}]}"#;
    let file = host.write(&format!("{folder}/{}.json", session.id()), legacy);
    for name in ["parser", "lexer", "printer"] {
        test_turn(host, &session, name);
    }
    host.wait_for_notice("folds are not applied");
    assert_eq!(std::fs::read_to_string(file.with_extension("json.aside-1")).unwrap(), legacy);

    let status = call(&session, "headroom_status", json!({}));
    assert!(status.contains("\nm1 (~") && status.contains("tokens): Test printer."), "{status}");
    let sibling = session.fork();
    let fold = |ranges| call(&session, "acp_compress", json!({ "ranges": ranges }));
    let good = json!({ "from": "m1", "to": "m2", "summary": SUMMARY });
    let refusal = fold(json!([good, { "from": "m5", "to": "m5", "summary": "Now." }]));
    assert!(refusal.contains("m5 is the current turn") && !is_folded(&session), "{refusal}");

    assert!(fold(json!([good])).starts_with("Folded m1-m2"));
    let folded = session.last_request();
    assert!(is_folded(&session) && file.exists());
    assert_eq!(folded.texts(rig::Role::Assistant)[0], SUMMARY);
    assert_eq!(folded.prompts()[1], "Test printer.");
    let original = call(&session, "headroom_retrieve", json!({ "hash": hash_in(&folded.prompts()[0]) }));
    assert!(["Test parser.", &cut_line("lexer"), SUMMARY].iter().all(|text| original.contains(text)));

    host.restart();
    sibling.ask("In a fork from before the fold.");
    assert!(!is_folded(&sibling));
    let source = session.fork();
    source.ask("In a fork.");
    let fork = source.fork();
    source.delete();
    wait_until("its folds to go", || !file.with_file_name(format!("{}.json", source.id())).exists());
    fork.ask("In a fork whose source is gone.");
    assert_eq!(fork.last_request().prompts()[..2], folded.prompts()[..2]);
    let early = session.fork_before(1);
    early.ask("In a fork from inside the fold.");
    assert!(!is_folded(&early));
    fork.undo_from(5);
    fork.ask("After undoing the fold.");
    assert!(!is_folded(&fork));
    assert_eq!(shortened(&fork.last_request())[..3], [true; 3]);

    session.ask("Remember the word zeugma.");
    assert!(is_folded(&session));
    session.compact();
    let summariser = host.provider().requests_of(Kind::Summary).pop().expect("a summary request");
    assert!(summariser.contains("2 turns folded") && summariser.contains(SUMMARY));
    assert!((summariser.system() + &summariser.prompts().concat()).contains("Keep each hash"));
    for query in ["printer::case_150", "One test of printer fails"] {
        assert!(call(&session, "headroom_search", json!({ "query": query })).contains(query), "{query}");
    }
}
