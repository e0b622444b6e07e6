use rig::{Gate, Host, Model, Prompt, Reply, Totals, Usage, Version, Wire, json};

use crate::{asked, assert_told, builder, bundle, metrics};

/// Keeps V2 from ever reading a reply that has the header `x-linger`.
const LINGERING_PLUGIN: &str = r#"import { writeFileSync } from "node:fs"
export default { id: "lingering", server: async () => ({}), setup: async (ctx) => {
  await ctx.session.hook("http.response", async ({ response }) => {
    if (response.headers.has("x-linger")) await new Promise(() => writeFileSync("lingering", ""))
  })
} }"#;

/// Changes the account of some requests after Frugal's hook on V2 has seen them.
const LATE_PLUGIN: &str = r#"export default {
  id: "late",
  server: async () => ({}),
  setup: async (ctx) => void (await ctx.session.hook("http.request", async ({ request, sessionID }) => {
    if ((await request.clone().text()).includes("Late.")) request.headers.set("authorization", `key ${sessionID}`)
  })),
}"#;

rig::on_both_hosts!(whole_replies_are_replayed_free_in_every_format, accounts_and_connections_are_respected);

fn whole_replies_are_replayed_free_in_every_format(version: Version) {
    let model = |wire: Wire| Model::new(wire.provider_id()).wire(wire).prices(3.0, 15.0, 0.3, 3.75);
    let host = Wire::ALL
        .map(model)
        .into_iter()
        .fold(builder(version, json!({"replay": "always"})), rig::Builder::model)
        .start();

    for wire in Wire::ALL {
        let prompt = |text: &str| Prompt::new(text).model(wire.provider_id());
        let reply = Reply::text("Déjà vu.").reasoning("Hmm.", "c2ln").usage(Usage::prompt(900, 500));
        let first = asked(&host, prompt("Hello."), [reply]);
        let second = asked(&host, prompt("Hello."), []);
        assert_eq!((first.requests().len(), second.requests().len()), (1, 0), "{wire:?}");
        assert_eq!(second.replies(), ["Déjà vu."], "{wire:?}");
        assert!(first.totals().cost > 0.0);
        assert_eq!(second.totals(), Totals { cost: 0.0, usage: Usage::default() }, "{wire:?}");

        // The replayed reply is history like any other, and what follows it is asked afresh.
        second.script([Reply::text("Looking.").and(Reply::shell("true"))]);
        second.ask(prompt("Look."));
        assert!(second.last_request().contains("Déjà vu."));
        first.ask(prompt("Look."));
        assert_eq!(first.requests().len(), 2, "{wire:?}: a tool call is never replayed");
    }
    assert_told(&host, "Replayed", 4);
    host.wait_for_log("Duplicate conversation");

    let replayed = asked(&host, "Hello.", []);
    replayed.undo();
    replayed.ask("Hello.");
    assert_eq!(replayed.requests().len(), 1, "the same session asking again gets a fresh reply");

    // The first large request of a size is hashed after it has gone out.
    let large = |middle: &str| format!("{0}{middle}{0}", "word ".repeat(40_000));
    assert_eq!(
        ["a", "b", "a", "b"].map(|middle| asked(&host, large(middle), []).requests().len()),
        [1, 1, 0, 0]
    );

    let requests = host.provider().all_requests().len() + 7;
    assert_eq!(metrics(&host, 7)["cacheHitRate"], format!("{:.1}%", 700.0 / requests as f64));
    assert!(!host.output().contains("preventedRequests"));
}

fn accounts_and_connections_are_respected(version: Version) {
    let host = Host::builder(version)
        .plugin_source("auth", include_str!("auth-plugin.js"))
        .plugin(
            bundle(),
            json!({"oneshot": {"replay": "always", "maxRetries": 0, "periodicMetricsIntervalMs": 100}}),
        )
        .plugin_source("late", LATE_PLUGIN)
        .plugin_source("lingering", LINGERING_PLUGIN)
        .file("~/.local/share/opencode/auth.json", r#"{"mock": {"type": "api", "key": "stored"}}"#)
        .file("account.txt", "work")
        .start();

    let headers = asked(&host, "Who am I?", []).last_request().headers.clone();
    assert_eq!(headers["authorization"], "Bearer work");
    assert!(!headers.keys().any(|name| name.contains("frugal")), "{headers:?}");
    assert!(asked(&host, "Who am I?", []).requests().is_empty());
    host.write("account.txt", "home");
    assert_eq!(asked(&host, "Who am I?", []).last_request().headers["authorization"], "Bearer home");

    if version == Version::V2 {
        assert_eq!([(); 2].map(|()| asked(&host, "Late.", []).requests().len()), [1, 1]);
    }

    // Text shows while the stream is open, and an abort closes the connection.
    let aborted = host.session();
    aborted.script([Reply::text("Early words").pause(&Gate::new())]);
    aborted.send("Aborted.");
    host.events().wait_for(|event| event.data.to_string().contains("Early words"));
    aborted.abort();
    rig::wait_until("the connection to close", || aborted.last_request().disconnected());
    assert_eq!(asked(&host, "Aborted.", []).replies(), ["OK"]);

    // So does an abort that comes between the reply's headers and its first read.
    if version == Version::V2 {
        aborted.script([Reply::text("Unread").header("x-linger", "1").stall()]);
        aborted.send("Aborted early.");
        rig::wait_until("the reply's headers", || host.path().join("lingering").exists());
        aborted.abort();
        rig::wait_until("the connection to close", || aborted.last_request().disconnected());
    }

    let half = || Reply::text("Half");
    for (prompt, broken) in
        [("Cut.", half().cut()), ("Truncated.", half().truncated()), ("Bad.", Reply::fail(400))]
    {
        assert_eq!(asked(&host, prompt, [broken]).requests().len(), 1, "{prompt}");
        assert_eq!(asked(&host, prompt, [Reply::text("Whole")]).replies(), ["Whole"], "{prompt}");
    }
    metrics(&host, 1);
}
