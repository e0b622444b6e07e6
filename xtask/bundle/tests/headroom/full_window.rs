//! Sessions that outgrow a small window, beside the bare host.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Mutex},
    time::Duration,
};

use host_adapter::{Block, PromptCache, Tariff};
use rig::{Builder, Host, Kind, Part, Reply, Usage, Value, Version, json};

use crate::{cli, cut_line, host, priced, run_tests, shortened};

/// Starts a host with a 60,000-token window and a simulated cache. The number is its bill so far.
fn metered(builder: Builder) -> (Host, Arc<Mutex<f64>>) {
    let host = builder.model(priced("m").context(60_000)).start();
    let (mut cache, bill) = (PromptCache::new(Tariff::PREFIX), Arc::new(Mutex::new(0.0)));
    let sum = Arc::clone(&bill);
    host.provider().allow_rewrites();
    host.provider().meter(move |request| {
        let messages =
            request.messages.iter().map(|message| message.parts.iter().map(Part::to_string).collect());
        let block = |text: String| Block {
            digest: BuildHasherDefault::<DefaultHasher>::default().hash_one(&text),
            tokens: host_adapter::estimate_tokens(&text) as u64,
        };
        let preamble = format!("{}{}", json!(request.tools), request.system());
        let reading = cache.read([preamble].into_iter().chain(messages).map(block).collect(), Duration::ZERO);
        *sum.lock().unwrap() += Tariff::PREFIX.cost(reading);
        Usage::prompt(reading.total, reading.cached)
    });
    (host, bill)
}

rig::on_both_hosts!(one_long_turn_loses_older_results_in_place_of_a_compaction);
fn one_long_turn_loses_older_results_in_place_of_a_compaction(version: Version) {
    let (host, _) = metered(host(version, json!({ "keepRecent": 4 })));
    let session = host.session();
    session.script((0..26).map(|number| run_tests(&host, &format!("suite_{number}"))));
    session.ask("Test everything.");
    assert!(host.provider().requests_of(Kind::Summary).is_empty());

    let requests = session.requests();
    let first_cut = requests.iter().position(|request| shortened(request).contains(&true)).unwrap();
    assert!(
        first_cut >= 11 && session.rewrites() <= 3,
        "at request {first_cut}, with {} rewrites",
        session.rewrites()
    );
    assert!(
        (1..=4).all(|back| requests[first_cut].contains(&cut_line(&format!("suite_{}", first_cut - back))))
    );
}

rig::on_both_hosts!(the_status_allows_for_the_bare_hosts_compactions);
fn the_status_allows_for_the_bare_hosts_compactions(version: Version) {
    let [(bare, bare_bill), (ours, our_bill)] =
        [Host::builder(version), host(version, json!({}))].map(|builder| {
            let (host, bill) = metered(builder);
            let session = host.session();
            for turn in 0..16 {
                session.script(
                    (0..3)
                        .map(|step| run_tests(&host, &format!("suite_{turn}_{step}")))
                        .chain([Reply::text("They fail.")]),
                );
                session.ask(format!("Task {turn}."));
            }
            let bill = *bill.lock().unwrap();
            (host, bill)
        });
    assert!(bare.provider().requests_of(Kind::Summary).len() >= 2);
    let report: Value = serde_json::from_str(&cli(&ours, &["status", "--json"]).unwrap()).unwrap();
    let (estimated, saved) = (report["netSaving"]["tokens"].as_f64().unwrap(), bare_bill - our_bill);
    assert!((estimated / saved - 1.0).abs() < 0.2, "{estimated}, not {saved}");
}
