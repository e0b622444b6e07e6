use rig::{Host, Reply, json};

use crate::{call, cli, hash_in};

fn prose(name: &str, opening: &str) -> String {
    (1..=60)
        .map(|n| format!("{opening}Of {name} we say for the time number {n} that it is not to be pushed.\n"))
        .collect()
}

pub fn a_plan_stays_whole_and_other_reads_shrink(host: &Host) {
    let session = host.session();
    session.allow_rewrites();
    let files =
        [("rules.md", ""), ("night.md", "- [ ] "), ("specs/a.md", ""), ("essay.md", ""), ("twice.md", "")];
    let paths = files.map(|(name, opening)| host.write(name, prose(name, opening)));
    session.script([Reply::shell("cat rules.md")].into_iter().chain(paths[1..].iter().map(Reply::read)));
    session.script([Reply::shell("echo More. >> twice.md"), Reply::read(&paths[4])]);
    session.script([Reply::read(host.write("outlined.rs", crate::old_calls::source("outlined")))]);
    session.ask("Follow rules.md.");
    session.ask("Go on.");
    let whole = || {
        files.map(|(name, _)| {
            session.last_request().count(&format!("Of {name} we say for the time number 37 "))
        })
    };
    assert_eq!(whole(), [1, 1, 1, 0, 0]);
    assert_eq!(session.last_request().count("lines 1-60, all cut"), 1, "the read that was repeated");

    (1..=16).for_each(|turn| session.ask(format!("Go on, {turn}.")));
    assert_eq!(whole(), [1, 1, 1, 0, 0]);
    assert_eq!(session.last_request().count("lines 1-180, all cut"), 1, "old reads are stubs");
}

pub fn retrieval_is_current_and_forgiving(host: &Host) {
    let session = host.session();
    session.allow_rewrites();
    let text: String = (1..=200).map(|n| format!("fn quokka_{n}() {{\n    step({n});\n}}\n")).collect();
    let path = host.write("quokka.rs", &text);
    session.script([Reply::read(&path)]);
    session.ask("Read.");
    session.ask("Go on.");
    let hash = hash_in(&session.last_request().results()[0]);
    let retrieve =
        |key: &str, value: &str| call(&session, "headroom_retrieve", json!({ "hash": hash, key: value }));
    let part = retrieve("lines", "1-2,518-520");
    assert!(part.contains("quokka_1()") && part.contains("step(173)") && !part.contains("changed"), "{part}");
    let part = retrieve("pattern", "step(7)|step(90)");
    assert!(part.contains("step(7)") && part.contains("step(90)"), "{part}");

    host.write("quokka.rs", text.replace("step(", "leap("));
    let part = retrieve("lines", "1-2");
    assert!(part.lines().next().unwrap().contains("quokka.rs has changed since this was read"), "{part}");
    assert!(
        call(&session, "headroom_search", json!({ "query": "quokka_150" })).contains("the file has changed")
    );
    assert!(cli(host, &["search", "quokka_150"]).unwrap().contains("the file has changed"));

    let requests = session.requests().len();
    for (arguments, answer) in [("--help", "/headroom-search TEXT"), ("wombat", "No match")] {
        session.command("headroom-search", arguments);
        host.wait_for_notice(answer);
    }
    session.wait_idle();
    assert_eq!(session.requests().len(), requests);
}

pub fn a_source_file_waits_while_the_prompt_names_it_or_it_was_just_changed(host: &Host) {
    let session = host.session();
    session.allow_rewrites();
    let names = ["named", "changed", "idle"];
    let paths = names.map(|name| host.write(&format!("{name}.rs"), &crate::old_calls::source(name)[..1200]));
    session.script(paths.iter().map(Reply::read).chain([Reply::edit(&paths[1], "changed_1()", "renamed()")]));
    session.ask("Work.");
    session.ask("Now fix named.rs.");
    let whole = names.map(|name| session.last_request().contains(&format!("body of {name} 17;")));
    assert_eq!(whole, [true, true, false]);
}
