//! The client against a scripted proxy.

use std::io::Read;
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use headroom_proxy::{Error, Proxy};
use rig::{Gate, PATIENCE, ProxyMode, ScriptedProxy};

fn client(url: &str, timeout: Duration) -> Proxy {
    Proxy::new(url.parse().expect("a valid address"), timeout)
}

fn log() -> String {
    "café \"保存\" \0 ok\r\n".repeat(100)
}

#[test]
fn shortens_and_retrieves_exactly() {
    let scripted = ScriptedProxy::start();
    let proxy = client(&scripted.url(), PATIENCE);
    assert_eq!(proxy.health().unwrap(), "scripted");
    assert!(proxy.compress("bash", &log()).unwrap().unwrap().contains(&ScriptedProxy::hash(0)));
    assert_eq!(proxy.retrieve(&ScriptedProxy::hash(0)), Ok(Some(log())));
    assert_eq!(proxy.retrieve("../health"), Ok(None));
}

#[test]
fn an_unchanged_longer_or_empty_text_is_no_short_form() {
    let scripted = ScriptedProxy::start();
    let proxy = client(&scripted.url(), PATIENCE);
    assert_eq!(proxy.compress("bash", "tiny"), Ok(None));
    for mode in [ProxyMode::Decline, ProxyMode::Answer(200, r#"{"messages":[{"content":""}]}"#.into())] {
        scripted.set(mode);
        assert_eq!(proxy.compress("bash", &log()), Ok(None));
    }
}

#[test]
fn each_failure_is_named_and_none_is_lasting() {
    let scripted = ScriptedProxy::start();
    let (proxy, hasty) = (client(&scripted.url(), PATIENCE), Duration::from_millis(50));
    for (status, body, cause) in
        [(500, "", "status 500"), (404, "", "status 404"), (200, "<html>", "expected form")]
    {
        scripted.set(ProxyMode::Answer(status, body.into()));
        assert!(proxy.compress("bash", &log()).unwrap_err().to_string().contains(cause));
    }
    scripted.set(ProxyMode::Slow(Gate::new()));
    assert_eq!(client(&scripted.url(), hasty).compress("bash", &log()), Err(Error::Slow(hasty)));
    scripted.stop();
    assert_eq!(proxy.compress("bash", &log()), Err(Error::Down));

    scripted.set(ProxyMode::Compress);
    scripted.resume();
    assert!(proxy.compress("bash", &log()).unwrap().is_some());
}

#[test]
fn text_goes_neither_to_another_server_nor_along_a_redirect() {
    let (other, target) = (ScriptedProxy::start(), ScriptedProxy::start());
    let acquainted = client(&other.url(), PATIENCE);
    acquainted.health().unwrap();
    other.set(ProxyMode::Redirect(target.url()));

    assert_eq!(client(&other.url(), PATIENCE).compress("bash", &log()), Err(Error::NotHeadroom));
    assert!(other.texts().is_empty());
    assert!(acquainted.compress("bash", &log()).unwrap_err().to_string().contains("307"));
    assert!(target.texts().is_empty());
}

#[test]
fn a_token_is_sent_but_never_shown() {
    let scripted = ScriptedProxy::start();
    scripted.set(ProxyMode::Token("secret".into()));
    let proxy = client(&scripted.url(), PATIENCE);
    assert!(proxy.compress("bash", &log()).unwrap_err().to_string().contains("401"));
    let proxy = proxy.with_token("secret\n").unwrap();
    assert!(proxy.compress("bash", &log()).unwrap().is_some());
    assert!(!format!("{proxy:?}").contains("secret"));
    assert!(proxy.with_token("a\r\nb: c").is_err());
}

#[test]
fn an_https_address_is_spoken_to_in_tls() {
    const TLS_HANDSHAKE: u8 = 22;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = client(&format!("https://{}", listener.local_addr().unwrap()), PATIENCE);
    let first_byte = std::thread::spawn(move || {
        let mut first = [0];
        listener.accept().unwrap().0.read_exact(&mut first).unwrap();
        first[0]
    });
    assert!(matches!(proxy.health(), Err(Error::Failed(_))));
    assert_eq!(first_byte.join().unwrap(), TLS_HANDSHAKE);
}

#[test]
fn proxy_variables_are_ignored() {
    let nothing_there = format!("http://127.0.0.1:{}", rig::process::free_port());
    let mut another_test = Command::new(std::env::current_exe().unwrap());
    another_test.arg("shortens_and_retrieves_exactly").env_clear().env("ALL_PROXY", nothing_there);
    assert!(rig::process::succeed(&mut another_test).contains("1 passed"));
}
