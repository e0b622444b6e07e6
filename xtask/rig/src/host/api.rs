use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use ureq::http;

use super::home::PASSWORD;
use crate::PATIENCE;
use crate::provider::parse_json;

/// A host's answer to a call.
#[derive(Clone, Debug)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The body: `null` if empty, and a string if it is not JSON.
    pub body: Value,
}

/// The host's HTTP API, for one project directory. It follows the host through restarts.
#[derive(Clone)]
pub struct Api {
    pub(super) port: Arc<AtomicU16>,
    pub(super) directory: PathBuf,
}

impl Api {
    /// The server's address.
    pub fn url(&self) -> String {
        let port = self.port.load(Ordering::SeqCst);
        assert_ne!(port, 0, "the host has not been started");
        format!("http://127.0.0.1:{port}")
    }

    /// A `GET` that has to succeed.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.expect("GET", path, Value::Null)
    }

    /// A `POST` that has to succeed. `null` sends no body.
    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.expect("POST", path, body)
    }

    /// A `DELETE` that has to succeed.
    #[track_caller]
    pub fn delete(&self, path: &str) -> Value {
        self.expect("DELETE", path, Value::Null)
    }

    /// Any call, with any status. The error says why there was no answer at all.
    pub fn call(&self, method: &str, path: &str, body: Value) -> Result<Response, String> {
        let describe = |error: &dyn std::error::Error| format!("{method} {path}: {error}");
        // One call may span a whole turn of many steps.
        let response =
            self.open(method, path, &body, Some(PATIENCE * 3)).map_err(|error| describe(&error))?;
        let (status, mut bytes) = (response.status().as_u16(), Vec::new());
        response.into_body().into_reader().read_to_end(&mut bytes).map_err(|error| describe(&error))?;
        let body = match parse_json(&bytes) {
            Ok(json) => json,
            Err(_) if bytes.is_empty() => Value::Null,
            Err(_) => String::from_utf8_lossy(&bytes).into(),
        };
        Ok(Response { status, body })
    }

    #[track_caller]
    fn expect(&self, method: &str, path: &str, body: Value) -> Value {
        match self.call(method, path, body) {
            Ok(Response { status: 200..300, body }) => body,
            Ok(Response { status, body }) => panic!("{method} {path} answered {status}: {body}"),
            Err(error) => panic!("{error}"),
        }
    }

    pub(super) fn open(
        &self,
        method: &str,
        path: &str,
        body: &Value,
        timeout: Option<Duration>,
    ) -> Result<http::Response<ureq::Body>, ureq::Error> {
        let config =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(timeout);
        let agent = config.build().new_agent();
        let request = http::Request::builder()
            .method(method)
            .uri(self.url() + path)
            .header(
                "authorization",
                format!("Basic {}", BASE64_STANDARD.encode(format!("opencode:{PASSWORD}"))),
            )
            .header("x-opencode-directory", self.directory.display().to_string());
        match (body, method) {
            (Value::Null, "GET" | "DELETE") => agent.run(request.body(())?),
            (Value::Null, _) => agent.run(request.body("")?),
            _ => agent.run(request.header("content-type", "application/json").body(body.to_string())?),
        }
    }
}
