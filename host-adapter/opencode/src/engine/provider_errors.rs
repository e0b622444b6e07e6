//! Reads the errors of providers and of the hosts' HTTP clients.

use std::time::SystemTime;

use host_adapter::Millis;
use serde_json::Value;

use crate::protocol::HttpFailure;

/// What Bun and Node say when no connection was made, so that nothing was sent. A reset connection is not among them.
const UNREACHED: [&str; 12] = [
    "ConnectionRefused",
    "FailedToOpenSocket",
    "Unable to connect",
    "ECONNREFUSED",
    "ENOTFOUND",
    "EAI_AGAIN",
    "ENETUNREACH",
    "ENETDOWN",
    "EHOSTUNREACH",
    "EHOSTDOWN",
    "connect ETIMEDOUT",
    "UND_ERR_CONNECT_TIMEOUT",
];

/// How providers refuse inside a stream that began with status 200, in lower case and without spaces or punctuation.
const REFUSALS_IN_STREAM: [(&str, u16); 10] = [
    ("overloaded", 529),
    ("ratelimit", 429),
    ("toomanyrequests", 429),
    ("throttling", 429),
    ("serviceunavailable", 503),
    ("badgateway", 502),
    ("code429", 429),
    ("code502", 502),
    ("code503", 503),
    ("code529", 529),
];

/// V1 retries any error whose text has one of these, even inside a longer number.
const RETRIED_FIGURES: [&str; 6] = ["429", "500", "502", "503", "504", "524"];

/// Invisible, and it allows no line break.
const WORD_JOINER: char = '\u{2060}';

pub(super) fn is_unreached(error: &str) -> bool {
    UNREACHED.iter().any(|phrase| error.contains(phrase))
}

pub(super) fn status_in_stream(error: &str) -> Option<u16> {
    let letters = error.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    REFUSALS_IN_STREAM.iter().find(|(words, _)| letters.contains(words)).map(|(_, status)| *status)
}

/// The sentence in an error's body, or else the body. A gateway's web page says nothing.
pub(super) fn message_in(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/Message", "/detail"];
    match places.iter().find_map(|place| json.pointer(place)?.as_str()) {
        Some(message) => message.to_owned(),
        None if body.trim().is_empty() || body.trim_start().starts_with('<') => "no reason given".to_owned(),
        None => body.trim().to_owned(),
    }
}

/// The wait that a response asks for: in milliseconds, in seconds, or as a date.
pub(super) fn retry_after(failure: &HttpFailure, now: Millis) -> Option<Millis> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    if let Some(millis) = failure.retry_after_ms.as_deref().and_then(number) {
        return Some(millis.ceil() as Millis);
    }
    let header = failure.retry_after.as_deref()?;
    if let Some(seconds) = number(header) {
        return Some((seconds * 1000.0).ceil() as Millis);
    }
    let date = httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    Some((date.as_millis() as Millis).saturating_sub(now))
}

/// The same text to the eye, in which V1 no longer finds a status, as it would in "$500.00".
pub(super) fn not_retried_by_v1(error: &str) -> String {
    let mut text = error.to_owned();
    for figure in RETRIED_FIGURES {
        text = text.replace(figure, &format!("{}{WORD_JOINER}{}", &figure[..1], &figure[1..]));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_each_spelling() {
        let now = 784_111_770_000;
        let wait = |millis: Option<&str>, header: Option<&str>| {
            let (retry_after_ms, retry_after) = (millis.map(Into::into), header.map(Into::into));
            super::retry_after(&HttpFailure { retry_after_ms, retry_after, ..HttpFailure::default() }, now)
        };
        assert_eq!(wait(Some("50"), Some("9")), Some(50));
        assert_eq!(wait(Some("soon"), Some(" 1.5 ")), Some(1500));
        assert_eq!(wait(None, Some("Sun, 06 Nov 1994 08:49:37 GMT")), Some(7000));
        assert_eq!(wait(None, Some("Sun, 06 Nov 1994 08:00:00 GMT")), Some(0));
        assert_eq!(
            [wait(None, Some("-3")), wait(None, Some("NaN")), wait(None, None)],
            [Some(0), None, None]
        );
    }

    #[test]
    fn the_message_is_found_in_each_providers_body() {
        let bodies = [
            r#"{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}"#,
            r#"[{"error":{"code":503,"message":"Busy"}}]"#,
            r#"{"error":"Busy"}"#,
            r#"{"message":"Busy"}"#,
            " Busy\n",
        ];
        assert_eq!(bodies.map(message_in), ["Busy"; 5]);
        assert_eq!(message_in("<html><h1>502 Bad Gateway</h1></html>"), "no reason given");
    }

    #[test]
    fn a_refusal_inside_a_stream_is_known_by_its_words() {
        let errors = [
            "Provider is overloaded",
            "rate_limit_error: Slow down",
            r#"{"error": {"code": 502, "message": "Upstream error"}}"#,
            "Internal server error after 502 tokens",
        ];
        assert_eq!(errors.map(status_in_stream), [Some(529), Some(429), Some(502), None]);
    }

    #[test]
    fn no_amount_reads_as_a_status() {
        for cents in (0..6000).map(|dollars| dollars * 100 + 29) {
            let text = format!("${}.{:02}", cents / 100, cents % 100);
            let safe = not_retried_by_v1(&text);
            assert!(RETRIED_FIGURES.iter().all(|figure| !safe.contains(figure)), "{safe}");
            assert_eq!(safe.replace(WORD_JOINER, ""), text);
        }
    }
}
