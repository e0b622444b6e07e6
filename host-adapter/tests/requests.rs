//! A request's way through several plugins.

#![cfg(test)]

use host_adapter::*;
use serde_json::json;

#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Settings {
    does: String,
}

/// Logs all that it is asked and told.
struct Witness<const FIRST: bool> {
    does: String,
    ticket: Option<Ticket<RequestVerdict>>,
}

fn reply() -> RequestVerdict {
    RequestVerdict::Reply { stream: "data".into() }
}

impl<const FIRST: bool> Plugin for Witness<FIRST> {
    fn hooks(&self) -> Vec<Hook> {
        vec![Hook::VetoRequest, Hook::Request]
    }

    fn veto_request(&mut self, cx: &mut Context, _: &Attempt) -> Result<Option<String>> {
        cx.log(Level::Info, "may veto");
        Ok((self.does == "veto").then(|| format!("{} says no", Self::NAME)))
    }

    fn request(&mut self, cx: &mut Context, _: &ModelRequest) -> Result<Answer<RequestVerdict>> {
        cx.log(Level::Info, "may answer");
        Ok(match &*self.does {
            "watch" => Answer::Now(RequestVerdict::Send { watch: true }),
            "answer" => Answer::Now(reply()),
            "wait" => Answer::Later(*self.ticket.insert(cx.ticket())),
            _ => Answer::Pass,
        })
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        self.ticket.take().into_iter().for_each(|ticket| cx.resolve(ticket, reply()));
        Ok(())
    }

    fn event(&mut self, cx: &mut Context, _: &SessionId, event: &Event) -> Result<()> {
        match event {
            Event::Requested { answered_by, .. } => {
                cx.log(Level::Info, format!("hears {}", answered_by.unwrap_or("provider")))
            }
            Event::Failed(failure) => cx.log(Level::Info, format!("hears {failure}")),
            _ => {}
        }
        Ok(())
    }
}

impl<const FIRST: bool> Definition for Witness<FIRST> {
    const NAME: &str = if FIRST { "one" } else { "two" };
    const SUMMARY: &str = "bears witness";
    type Settings = Settings;

    fn load(_: &mut Context, _: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        Ok(Self { does: settings.value.does, ticket: None })
    }
}

fn host(one: &str, two: &str) -> FakeHost {
    let plugins = [Registration::of::<Witness<true>>(), Registration::of::<Witness<false>>()];
    FakeHost::new(
        &plugins,
        &Environment::inside("/nowhere"),
        json!({"one": {"does": one}, "two": {"does": two}}),
    )
}

fn story(host: &mut FakeHost) -> String {
    host.log()
        .iter()
        .map(|entry| format!("{} {}", entry.service, entry.message))
        .collect::<Vec<_>>()
        .join(", ")
}

fn request(host: &mut FakeHost) -> Answer<RequestVerdict> {
    let kind = RequestKind::Conversation;
    host.request(&ModelRequest {
        id: 1,
        session: "s".into(),
        kind,
        retry: false,
        digest: None,
        circumstances: None,
    })
}

#[test]
fn every_plugin_may_veto_and_the_failure_is_told_once() {
    let mut host = host("veto", "veto");
    let attempt =
        Attempt { session: "s".into(), model: Model::default(), is_summary: false, is_retry: false };
    assert_eq!(host.veto_request(&attempt).unwrap(), "one says no");
    host.event(
        &"s".into(),
        &Event::Failed(Failure { status: None, error: "the host's".into(), is_veto: false }),
    );
    assert_eq!(story(&mut host), "one may veto, two may veto, one hears one says no, two hears one says no");
    assert_eq!(host.alerts(), [("turn-stopped", "one says no".into())]);
}

#[test]
fn watching_a_request_does_not_hide_it() {
    let mut watched = host("watch", "");
    assert_eq!(request(&mut watched), Answer::Now(RequestVerdict::Send { watch: true }));
    assert_eq!(story(&mut watched), "one may answer, two may answer, one hears provider, two hears provider");

    let mut answered = host("watch", "answer");
    assert_eq!(request(&mut answered), Answer::Now(reply()));
    assert_eq!(story(&mut answered), "one may answer, two may answer, one hears two, two hears two");
}

#[test]
fn one_answers_and_all_hear_of_it_when_it_has() {
    let mut host = host("wait", "answer");
    assert!(matches!(request(&mut host), Answer::Later(_)));
    assert_eq!(story(&mut host), "one may answer");
    host.wake_all();
    assert_eq!(story(&mut host), "one may answer, one hears one, two hears one");
}

#[test]
fn a_notify_command_is_a_list_even_in_a_bundle_of_one() {
    let read = |command| {
        let options = settings::Options::new(
            &[Registration::of::<Witness<true>>()],
            &json!({"notifyCommand": command}),
            "f",
        );
        (options.notify_command, options.problems.len())
    };
    assert_eq!(read(json!(["tell", "a b"])), (vec!["tell".into(), "a b".into()], 0));
    assert_eq!([json!(null), json!([])].map(read), [(); 2].map(|()| (Vec::new(), 0)));
    assert_eq!(
        [json!("tell me"), json!([" "]), json!(["tell", 1])].map(read),
        [(); 3].map(|()| (Vec::new(), 1))
    );
}
