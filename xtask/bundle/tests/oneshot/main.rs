//! oneshot on real hosts.
#![cfg(feature = "oneshot")]

mod announced;
mod batching;
mod prompt;
mod replay;
mod retries;
mod sidebar;

use rig::{Builder, Bundle, Host, Reply, Session, Value, Version, json};

fn bundle() -> Bundle {
    Bundle::from_binary(env!("CARGO_BIN_EXE_frugal"))
}

/// The full bundle with these options for oneshot, logging its metrics often.
fn builder(version: Version, options: Value) -> Builder {
    Host::builder(version)
        .plugin(bundle(), json!({"oneshot": options}))
        .env("ONESHOT_PERIODIC_METRICS_MS", "100")
}

/// A new session that has sent `prompt`, for which the provider had `replies` ready.
fn asked(host: &Host, prompt: impl Into<rig::Prompt>, replies: impl IntoIterator<Item = Reply>) -> Session {
    let session = host.session();
    session.script(replies);
    session.ask(prompt);
    session
}

/// The logged metrics, once they count `prevented` requests on top of all that the provider received.
fn metrics(host: &Host, prevented: usize) -> Value {
    let requests = host.provider().all_requests().len() + prevented;
    let start = format!(r#"{{"requests":{requests},"preventedRequests":{prevented},"#);
    rig::wait_for(&start, || {
        // Both logs quote the message.
        let log = host.log().replace("\\\"", "\"");
        serde_json::Deserializer::from_str(&log[log.rfind(&start)?..]).into_iter().next()?.ok()
    })
}

/// Waits until there are `count` notices that contain `text`, and fails if there are more.
#[track_caller]
fn assert_told(host: &Host, text: &str, count: usize) {
    let told = || host.notices().iter().filter(|notice| notice.text.contains(text)).count();
    rig::wait_until(&format!("{count} notices of {text:?}"), || told() >= count);
    assert_eq!(told(), count, "{:#?}", host.notices());
}
