use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::server::Server;
use crate::{Gate, lock, string};

/// How a [`ScriptedProxy`] behaves.
#[derive(Clone, Debug, Default)]
pub enum ProxyMode {
    /// Shortens each text to its first line and a marker with a hash that it can retrieve.
    #[default]
    Compress,
    /// Returns each text unchanged.
    Decline,
    /// Compresses once the gate is open.
    Slow(Gate),
    /// Is healthy, but answers everything else with this status and body.
    Answer(u16, String),
    /// Compresses only for a client that sends this token.
    Token(String),
    /// Is some other server, which redirects every request to this URL.
    Redirect(String),
}

#[derive(Default)]
struct Record {
    mode: ProxyMode,
    texts: Vec<String>,
}

/// A stand-in for the Headroom proxy on a loopback port.
pub struct ScriptedProxy {
    port: u16,
    server: Mutex<Option<Server>>,
    record: Arc<Mutex<Record>>,
}

impl ScriptedProxy {
    /// Starts one that compresses.
    pub fn start() -> Self {
        let record = Arc::default();
        let server = listen(&record, 0);
        Self { port: server.port, server: Mutex::new(Some(server)), record }
    }

    /// Its address.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Changes its behaviour.
    pub fn set(&self, mode: ProxyMode) {
        lock(&self.record).mode = mode;
    }

    /// Closes its port.
    pub fn stop(&self) {
        lock(&self.server).take();
    }

    /// Opens the same port again.
    pub fn resume(&self) {
        lock(&self.server).get_or_insert_with(|| listen(&self.record, self.port));
    }

    /// Each text that it was asked to compress.
    pub fn texts(&self) -> Vec<String> {
        lock(&self.record).texts.clone()
    }

    /// The hash that it gives the text with this index.
    pub fn hash(index: usize) -> String {
        format!("feed{index:020x}")
    }
}

fn listen(record: &Arc<Mutex<Record>>, port: u16) -> Server {
    Server::start(Router::new().fallback(answer).with_state(record.clone()), port)
}

async fn answer(
    State(record): State<Arc<Mutex<Record>>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let (mode, index) = {
        let mut record = lock(&record);
        let index = record.texts.len();
        record.texts.extend(body["messages"][1].get("content").map(string));
        (record.mode.clone(), index)
    };
    if let (ProxyMode::Slow(gate), "/v1/compress") = (&mode, uri.path()) {
        gate.pass().await;
    }
    match (mode, uri.path()) {
        (ProxyMode::Redirect(url), path) => {
            (StatusCode::TEMPORARY_REDIRECT, [("location", url + path)]).into_response()
        }
        (_, "/health") => {
            reply(200, json!({"service": "headroom-proxy", "ready": true, "version": "scripted"}))
        }
        (ProxyMode::Answer(status, body), _) => reply(status, body),
        (ProxyMode::Token(token), _)
            if headers.get("x-headroom-proxy-token").is_none_or(|sent| *sent != token) =>
        {
            reply(401, json!({"error": "unauthorized"}))
        }
        (ProxyMode::Decline, "/v1/compress") => reply(200, body),
        (_, "/v1/compress") => {
            let content = &mut body["messages"][1]["content"];
            let (text, hash) = (string(content), ScriptedProxy::hash(index));
            let (first, count) = (text.lines().next().unwrap_or_default(), text.lines().count());
            *content = format!("{first}\n[{count} lines compressed to 1. Retrieve more: hash={hash}]").into();
            reply(200, body)
        }
        (_, "/v1/retrieve") => {
            let record = lock(&record);
            match record.texts.iter().zip(0..).find(|(_, index)| body["hash"] == ScriptedProxy::hash(*index))
            {
                Some((text, _)) => reply(200, json!({"hash": body["hash"], "original_content": text})),
                None => reply(404, json!({"detail": "Entry not found"})),
            }
        }
        _ => reply(404, json!({"detail": "Not Found"})),
    }
}

fn reply(status: u16, body: impl ToString) -> Response {
    let status = StatusCode::from_u16(status).expect("the scripted status is valid");
    (status, [("content-type", "application/json")], body.to_string()).into_response()
}
