use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ureq::http::Uri;

/// A proxy's address. It is displayed without its user name and password.
#[derive(Clone, PartialEq, Eq)]
pub struct ProxyUrl(Uri);

/// Why a text is not a proxy's address. The text is not repeated, since it may hold a password.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; expected an address like http://127.0.0.1:8787")]
pub struct InvalidUrl(&'static str);

impl ProxyUrl {
    /// Whether the address is on this machine: `localhost` or a loopback IP address.
    pub fn is_loopback(&self) -> bool {
        let host = self.host();
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// The port, if a proxy started on 127.0.0.1 would answer at this address.
    pub(crate) fn port_to_start_on(&self) -> Option<u16> {
        let is_ours = self.host() == "127.0.0.1" || self.host().eq_ignore_ascii_case("localhost");
        (is_ours && self.0.scheme_str() == Some("http") && self.0.path() == "/")
            .then(|| self.0.port_u16().unwrap_or(80))
    }

    pub(crate) fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0.to_string().trim_end_matches('/'))
    }

    fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }

    fn host_and_port(&self) -> &str {
        self.0.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default()
    }
}

/// Where Headroom listens unless told otherwise: `http://127.0.0.1:8787`.
impl Default for ProxyUrl {
    fn default() -> Self {
        Self(Uri::from_static("http://127.0.0.1:8787"))
    }
}

impl FromStr for ProxyUrl {
    type Err = InvalidUrl;

    fn from_str(text: &str) -> Result<Self, InvalidUrl> {
        let url = Self(text.trim().parse().map_err(|_| InvalidUrl("not a URL"))?);
        if !matches!(url.0.scheme_str(), Some("http" | "https")) {
            Err(InvalidUrl("it does not start with http:// or https://"))
        } else if url.host().is_empty() {
            Err(InvalidUrl("it names no host"))
        } else if url.host_and_port() != url.host() && matches!(url.0.port_u16(), None | Some(0)) {
            Err(InvalidUrl("its port is not a number from 1 to 65535"))
        } else if text.contains(['?', '#']) {
            Err(InvalidUrl("it has a query or a fragment"))
        } else {
            Ok(url)
        }
    }
}

impl fmt::Display for ProxyUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, path) = (self.0.scheme_str().unwrap_or_default(), self.0.path().trim_end_matches('/'));
        write!(f, "{scheme}://{}{path}", self.host_and_port())
    }
}

impl fmt::Debug for ProxyUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::ProxyUrl;

    #[test]
    fn only_this_machine_is_loopback_and_only_plain_addresses_are_started() {
        for (text, is_loopback, port) in [
            ("http://127.0.0.1:8787", true, Some(8787)),
            (" http://LOCALHOST:9/\r\n", true, Some(9)),
            ("http://[::1]:8787", true, None),
            ("http://127.0.0.2:8787", true, None),
            ("https://localhost:8787", true, None),
            ("http://localhost:8787/headroom", true, None),
            ("http://localhost.example.com", false, None),
            ("http://127.0.0.1.example.com", false, None),
            ("http://127.0.0.1:8787@example.com", false, None),
            ("http://192.0.2.1:8787", false, None),
        ] {
            let url: ProxyUrl = text.parse().unwrap();
            assert_eq!((url.is_loopback(), url.port_to_start_on()), (is_loopback, port), "{text}");
        }
    }

    #[test]
    fn bad_addresses_are_refused_with_the_cause() {
        for (text, cause) in [
            ("", "not a URL"),
            ("localhost:8787", "http://"),
            ("ftp://localhost", "http://"),
            ("http://:8787", "no host"),
            ("http://localhost:99999", "port"),
            ("http://localhost:0", "port"),
            ("http://localhost/?key=1", "query"),
        ] {
            let error = text.parse::<ProxyUrl>().unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn a_password_is_used_but_never_shown() {
        let url: ProxyUrl = "https://me:secret@example.com:8443/headroom/".parse().unwrap();
        assert_eq!(format!("{url:?}"), "https://example.com:8443/headroom");
        assert_eq!(url.join("/health"), "https://me:secret@example.com:8443/headroom/health");
    }
}
