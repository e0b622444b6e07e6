use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::http::HeaderValue;

use crate::{Autostart, ProxyUrl};

/// Room for the largest tool output with every byte escaped once.
const MAX_ANSWER_BYTES: u64 = 128 << 20;

/// Why the proxy gave no result. No message holds any of the text that was sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing listens at the address, and nothing was started.
    #[error("the Headroom proxy is not running")]
    Down,
    /// The proxy is not ready yet. Try again later.
    #[error("the Headroom proxy is starting")]
    Starting,
    /// Autostart failed.
    #[error("the Headroom proxy could not be started: {0}")]
    CannotStart(String),
    /// The timeout passed.
    #[error("the Headroom proxy did not answer within {} ms", .0.as_millis())]
    Slow(Duration),
    /// Some other server has the address.
    #[error("the server at the proxy's address is not Headroom")]
    NotHeadroom,
    /// The connection failed, or the answer was an error or unreadable.
    #[error("the Headroom proxy failed: {0}")]
    Failed(String),
}

/// A client for one proxy. It may be shared between threads.
#[derive(Debug)]
pub struct Proxy {
    url: ProxyUrl,
    timeout: Duration,
    agent: ureq::Agent,
    identified: AtomicBool,
    autostart: Option<Autostart>,
    token: Option<HeaderValue>,
}

impl Proxy {
    /// A client whose every call ends within `timeout`. It does not connect yet.
    pub fn new(url: ProxyUrl, timeout: Duration) -> Self {
        // No idle connections: the proxy closes them after a few seconds, which would race with a call.
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).max_idle_connections(0);
        let agent = config.http_status_as_error(false).build().new_agent();
        Self { url, timeout, agent, identified: AtomicBool::new(false), autostart: None, token: None }
    }

    /// Makes any call that finds a proxy on 127.0.0.1 down start one in the background and return
    /// [`Error::Starting`]. That proxy ends with this client or with this process, however it ends.
    #[must_use]
    pub fn with_autostart(self, autostart: Autostart) -> Self {
        Self { autostart: Some(autostart), ..self }
    }

    /// Sends the proxy's `HEADROOM_PROXY_TOKEN`, which a proxy on another machine may require.
    pub fn with_token(self, token: &str) -> Result<Self, Error> {
        let mut token = HeaderValue::from_str(token.trim())
            .map_err(|_| Error::Failed("its token holds a control character".into()))?;
        token.set_sensitive(true);
        Ok(Self { token: Some(token), ..self })
    }

    /// The proxy's address.
    pub fn url(&self) -> &ProxyUrl {
        &self.url
    }

    /// The proxy's version, if it is ready.
    pub fn health(&self) -> Result<String, Error> {
        self.identify(Instant::now())
    }

    /// The short form of a tool's output, or `None` if the proxy declines or gains nothing.
    pub fn compress(&self, tool: &str, output: &str) -> Result<Option<String>, Error> {
        let call = json!({"id": "c", "type": "function", "function": {"name": tool, "arguments": "{}"}});
        let request = json!({"model": "default", "config": {"mode": "ccr", "protect_recent": 0}, "messages": [
            {"role": "assistant", "content": null, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": output},
        ]});
        let answer = self.post("/v1/compress", &request)?.ok_or_else(|| status_error(404))?;
        let result = answer["messages"].as_array().and_then(|messages| messages.last());
        let short = result.and_then(|result| result["content"].as_str()).ok_or_else(unreadable)?;
        Ok((!short.trim().is_empty() && short.len() < output.len()).then(|| short.to_owned()))
    }

    /// The original behind one of the proxy's own hashes, or `None` if it is unknown or has expired.
    pub fn retrieve(&self, hash: &str) -> Result<Option<String>, Error> {
        let original =
            |answer: Value| answer["original_content"].as_str().map(Into::into).ok_or_else(unreadable);
        self.post("/v1/retrieve", &json!({"hash": hash}))?.map(original).transpose()
    }

    fn identify(&self, started: Instant) -> Result<String, Error> {
        let (status, health) = self.exchange("/health", None, started)?;
        if health["service"] != "headroom-proxy" {
            return Err(if matches!(status, 401 | 403 | 500..) {
                status_error(status)
            } else {
                Error::NotHeadroom
            });
        }
        if health["ready"] == false {
            return Err(Error::Starting);
        }
        self.identified.store(true, Ordering::Relaxed);
        Ok(health["version"].as_str().unwrap_or("unknown").to_owned())
    }

    /// `None` stands for a 404.
    fn post(&self, path: &str, body: &Value) -> Result<Option<Value>, Error> {
        let started = Instant::now();
        if !self.identified.load(Ordering::Relaxed) {
            self.identify(started)?;
        }
        match self.exchange(path, Some(body), started)? {
            (200, answer) => Ok(Some(answer)),
            (404, _) => Ok(None),
            (status, _) => Err(status_error(status)),
        }
    }

    /// The status and the body, which is `null` unless it is JSON.
    fn exchange(&self, path: &str, body: Option<&Value>, started: Instant) -> Result<(u16, Value), Error> {
        let (url, left) = (self.url.join(path), Some(self.timeout.saturating_sub(started.elapsed())));
        let sent = match body {
            None => self.agent.get(url).config().timeout_global(left).build().call(),
            Some(body) => {
                let mut request = self.agent.post(url).config().timeout_global(left).build();
                if let Some(token) = &self.token {
                    request = request.header("x-headroom-proxy-token", token);
                }
                request.content_type("application/json").send(body.to_string())
            }
        };
        let answer = sent.and_then(|mut response| {
            let bytes = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
            Ok((response.status().as_u16(), serde_json::from_slice(&bytes).unwrap_or_default()))
        });
        answer.map_err(|error| self.explain(error))
    }

    fn explain(&self, error: ureq::Error) -> Error {
        // Whatever answers next may be another server.
        self.identified.store(false, Ordering::Relaxed);
        match error {
            ureq::Error::Timeout(_) => Error::Slow(self.timeout),
            ureq::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
                match self.autostart.as_ref().zip(self.url.port_to_start_on()) {
                    Some((autostart, port)) => {
                        autostart.start(port).map_or_else(Error::CannotStart, |()| Error::Starting)
                    }
                    None => Error::Down,
                }
            }
            other => Error::Failed(other.to_string()),
        }
    }
}

fn status_error(status: u16) -> Error {
    Error::Failed(format!("it answered with HTTP status {status}"))
}

fn unreadable() -> Error {
    Error::Failed("its answer was not in the expected form".into())
}
