//! One database, written first by the real V1 and then by the real V2, against what their provider billed.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rig::{Builder, Bundle, Host, Kind, Model, Prompt, Reply, Session, Usage, Version, Wire, process};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::made_up::PRICES;
use crate::{FRUGAL, Home, column, contents, json_of, number};

const DATABASE: &str = ".local/share/opencode/opencode.db";
const CACHED: u64 = 1000;
const WRITTEN: u64 = 300;

/// What the provider has billed for turns and summaries.
type Billed = Arc<Mutex<Vec<Usage>>>;

#[test]
fn both_hosts_sessions_are_counted_once_and_as_billed() {
    let billed = Billed::default();
    let v1 = start(Host::builder(Version::V1), &billed);
    let session = work(&v1, v1.session());
    let report = assert_is_as_billed(&v1, &billed);
    assert_eq!([&report["total"]["sessions"], &report["total"]["subagents"]], [2, 1]);
    assert!(report["total"]["saved"].is_null() && number(&report["total"]["preview"]["default"]) < 1.0);
    assert_export_is_the_same(&v1, &session, &["export"]);
    v1.stop();

    // A copy of the closed database, in which the command must leave nothing behind.
    let closed = Home::new();
    closed.write(DATABASE, "");
    let copy = closed.path().join(DATABASE);
    Connection::open(v1.home().join(DATABASE)).unwrap().execute("VACUUM INTO ?", [copy.to_str()]).unwrap();
    Connection::open(&copy).unwrap().pragma_update(None, "journal_mode", "WAL").unwrap();
    let (files, bytes) = (contents(closed.path()), fs::read(&copy).unwrap());
    assert_eq!(closed.json(&[])["total"], report["total"]);
    assert!(contents(closed.path()) == files && fs::read(&copy).unwrap() == bytes);

    let builder = Host::builder(Version::V2).plugin(Bundle::from_binary(FRUGAL), json!({}));
    let v2 = start(builder.file(&format!("~/{DATABASE}"), &bytes), &billed);
    let own = work(&v2, v2.untitled_session());
    let taken_over = v2.open_session(session.id());
    taken_over.ask(Prompt::new("Go on, in V2.").model("small"));
    let report = assert_is_as_billed(&v2, &billed);
    assert_eq!([&report["total"]["sessions"], &report["total"]["subagents"]], [4, 2]);
    assert_eq!(report["total"]["unlisted"]["cacheRead"], CACHED, "the title has no message");
    assert_export_is_the_same(&v2, &own, &["session", "export", "--standalone"]);
    assert_saving_is_headrooms_own(&v2, &own);

    a_damaged_session_is_skipped(&closed, copy, session.id());
}

fn start(builder: Builder, billed: &Billed) -> Host {
    let [input, read, write, output] = PRICES;
    let model = |id| Model::new(id).wire(Wire::Anthropic).prices(input, output, read, write);
    let host = builder.model(model("small")).model(model("large")).start();
    let billed = Arc::clone(billed);
    host.provider().allow_rewrites();
    host.provider().meter(move |request| {
        let results: usize = request.results().iter().map(|result| result.len() / 4).sum();
        let input = 7000 + 20 * request.messages.len() + results;
        let usage = Usage { input: input as u64, cache_read: CACHED, cache_write: WRITTEN, output: 25 };
        if request.kind != Kind::Title {
            billed.lock().unwrap().push(usage);
        }
        usage
    });
    host
}

/// Tools, a subagent, a change of model, a compaction, and a fork of all that.
fn work(host: &Host, session: Session) -> Session {
    let file = host.write("notes.rs", "let total = price * 2;\n".repeat(200));
    session.script([Reply::read(&file), Reply::shell("seq 500"), Reply::subagent("Look around.")]);
    session.ask(Prompt::new("Start.").file(host.write("brief.txt", "Be brief.")));
    session.ask(Prompt::new("Think harder.").model("large"));
    session.compact();
    session.ask(Prompt::new("Go on.").model("large"));
    session.fork().ask("Try another way.");
    session
}

fn report(host: &Host, arguments: &[&str]) -> Value {
    json_of(host.command(FRUGAL).arg("report").args(arguments))
}

/// The host is still running.
fn assert_is_as_billed(host: &Host, billed: &Billed) -> Value {
    let billed = billed.lock().unwrap();
    let sum = |count: fn(&Usage) -> u64| billed.iter().map(count).sum::<u64>();
    let tokens = [sum(|it| it.input), sum(|it| it.cache_read), sum(|it| it.cache_write), sum(|it| it.output)];
    let cost: f64 = tokens.iter().zip(PRICES).map(|(count, price)| *count as f64 * price / 1e6).sum();
    let [whole, spent] = [&[][..], &["--spent"]].map(|arguments| report(host, arguments));
    for total in [&whole["total"], &spent["total"]] {
        assert_eq!(total["requests"], billed.len());
        assert_eq!(
            ["input", "cacheRead", "cacheWrite", "output"].map(|kind| total[kind].as_u64().unwrap()),
            tokens
        );
        assert!((number(&total["cost"]) - cost).abs() < 1e-6, "{total} for {cost}");
    }
    assert_eq!(whole["skipped"], json!([]));
    whole
}

fn assert_export_is_the_same(host: &Host, session: &Session, command: &[&str]) {
    let file = host.write("export.json", "");
    let mut export = host.command(host.version().binary());
    let saved = File::options().append(true).open(&file).unwrap();
    // With the banner, as `2>&1` saves it.
    process::succeed(export.args(command).arg(session.id()).stderr(saved.try_clone().unwrap()).stdout(saved));
    let (exported, stored) =
        (report(host, &[file.to_str().unwrap()]), report(host, &["--session", session.id()]));
    let (family, subagent) = (&stored["sessions"][0], &stored["sessions"][0]["subagents"][0]);
    for figure in ["requests", "tokens"] {
        assert_eq!(number(&exported["total"][figure]), number(&family[figure]) - number(&subagent[figure]));
    }
    assert_eq!(exported["total"]["unlisted"], stored["total"]["unlisted"]);
    for report in [exported, stored] {
        let names = [column(&report["causes"], "cause"), column(&report["causes"], "after")].concat();
        for cause in ["fixedPrompt", "reads", "results", "summarising", "modelChange", "compaction"] {
            assert!(names.contains(&&json!(cause)), "{cause} in {}", report["causes"]);
        }
    }
}

fn assert_saving_is_headrooms_own(host: &Host, session: &Session) {
    let status = json_of(host.command(FRUGAL).args(["headroom", "status"]));
    let report = report(host, &["--session", session.id()]);
    let family = [&json!(session.id()), &report["sessions"][0]["subagents"][0]["id"]];
    let theirs = status["sessions"].as_array().unwrap().iter().filter(|it| family.contains(&&it["id"]));
    let saved: f64 = theirs.map(|it| number(&it["status"]["netSaving"]["dollars"])).sum();
    let total = &report["total"];
    assert!(
        saved != 0.0 && (number(&total["saved"]["saving"]["dollars"]) - saved).abs() < 1e-6,
        "{total}, {saved}"
    );
    assert!(total["saved"]["sessions"] == 2 && total["preview"]["default"].is_null(), "{total}");
}

fn a_damaged_session_is_skipped(home: &Home, file: PathBuf, session: &str) {
    let damage = "UPDATE message SET data = substr(data, 1, 40) WHERE session_id = ?";
    Connection::open(file).unwrap().execute(damage, [session]).unwrap();
    let report = home.json(&[]);
    assert_eq!(report["skipped"], json!([{ "name": session, "reason": "a message is cut short" }]));
    assert_eq!([&report["total"]["sessions"], &report["total"]["subagents"]], [2, 1]);
}
