//! The provider's HTTP side.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::reply::Ending;
use super::{Provider, decode};
use crate::lock;

/// Dropped while still armed only if the client went away.
struct Watch(Option<Arc<AtomicBool>>);

impl Watch {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(disconnected) = &self.0 {
            disconnected.store(true, Ordering::SeqCst);
        }
    }
}

pub async fn answer(State(provider): State<Provider>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let headers = headers
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let Some(request) =
        decode::json(&body).ok().and_then(|json| decode::request(uri.path(), headers.collect(), json))
    else {
        lock(&provider.record).rules.report(format!("the provider could not read a request to {uri}"));
        return StatusCode::BAD_REQUEST.into_response();
    };
    let watch = Watch(Some(request.disconnected.clone()));

    // Scripts are the test's own code, and may block or panic.
    let scripted = provider.clone();
    let Ok((reply, (content, closing))) =
        tokio::task::spawn_blocking(move || scripted.play(request, body.len())).await
    else {
        lock(&provider.record).rules.report("the provider's script panicked".into());
        return StatusCode::BAD_REQUEST.into_response();
    };
    if let Some(gate) = &reply.gate {
        gate.pass().await;
    }

    let (status, content_type, body) = if let Some((status, message)) = reply.failure {
        watch.disarm();
        let error =
            json!({"type": "error", "error": {"type": "api_error", "code": status, "message": message}});
        (status, "application/json", Body::from(error.to_string()))
    } else {
        let rest = stream::once(finish(reply.ending, closing, watch));
        (200, "text/event-stream", Body::from_stream(stream::iter([Ok(content)]).chain(rest)))
    };
    let headers: std::collections::BTreeMap<_, _> = reply.headers.into_iter().collect();
    let response = Response::builder().status(status).header("content-type", content_type);
    let response = headers.iter().fold(response, |response, (name, value)| response.header(name, value));
    response.body(body).expect("the scripted status and headers are valid")
}

async fn finish(ending: Ending, closing: String, watch: Watch) -> std::io::Result<String> {
    let last = match ending {
        Ending::Complete => Ok(closing),
        Ending::Truncated => Ok(String::new()),
        Ending::Overloaded => {
            // A host hears of the content later than of an error.
            tokio::time::sleep(Duration::from_millis(500)).await;
            let error =
                json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
            Ok(format!("event: error\ndata: {error}\n\n"))
        }
        Ending::Pause(gate) => {
            gate.pass().await;
            Ok(closing)
        }
        Ending::Cut => {
            // Lets the content leave before the connection breaks.
            tokio::time::sleep(Duration::from_millis(50)).await;
            Err(std::io::Error::other("scripted cut"))
        }
    };
    watch.disarm();
    last
}
