//! The settings loader, from files and variables as people write them.

#![cfg(test)]

use std::fs;

use host_adapter::settings::{self, Layer, Options, Source, Sources, options_schema};
use host_adapter::{Context, Definition, Environment, Loaded, Plugin, Registration, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    #[schemars(range(max = 10))]
    max_retries: u32,
    auto_start: bool,
    name: Option<String>,
    mode: Mode,
    agents: Vec<String>,
    text: Text,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Mode {
    #[default]
    Immediate,
    Hold,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Text {
    yes: String,
    no: String,
}

const VARIABLES: &[(&str, &str)] = &[
    ("maxRetries", "RETRIES"),
    ("autoStart", "START"),
    ("name", "NAME"),
    ("mode", "MODE"),
    ("agents", "AGENTS"),
];

/// The settings, and a report of every source and problem.
fn load(files: &[&[u8]], options: Value, variables: &[(&str, &str)]) -> (Settings, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut paths: Vec<_> =
        (0..files.len()).map(|number| folder.path().join(format!("{number}.json"))).collect();
    paths.iter().zip(files).for_each(|(path, content)| fs::write(path, content).unwrap());
    paths.push(folder.path().join("absent.json"));
    let env =
        variables.iter().fold(Environment::inside("/"), |env, (name, value)| env.with_variable(name, value));
    let options = Layer {
        inherited: None,
        source: Source::Options("opencode.json".into()),
        values: serde_json::from_value(options).unwrap(),
    };
    let loaded: Loaded<Settings> =
        settings::load(&Sources { files: paths, variables: VARIABLES }, &options, &env);

    let set = loaded.effective().into_iter().filter(|setting| setting.source != Source::Default);
    let mut lines: Vec<_> =
        set.map(|setting| format!("{} = {} from {}", setting.key, setting.value, setting.source)).collect();
    lines.extend(loaded.problems.iter().map(ToString::to_string));
    (loaded.value, lines.join("\n").replace(&folder.path().join("").display().to_string(), ""))
}

#[test]
fn later_sources_win_key_by_key() {
    let files: [&[u8]; 2] =
        [br#"{"maxRetries": 1, "name": "a", "text": {"yes": "ja"}}"#, br#"{"name": "b", "agents": ["x"]}"#];
    let options = json!({ "maxRetries": 2, "text": { "no": "nein" }, "autoStart": true });
    insta::assert_snapshot!(load(&files, options, &[("RETRIES", "3"), ("NAME", "")]).1, @r#"
    maxRetries = 3 from RETRIES
    autoStart = true from opencode.json
    name = "b" from 1.json
    agents = ["x"] from 1.json
    text.yes = "ja" from 0.json
    text.no = "nein" from opencode.json
    "#);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = load(&[br#"{"maxRetries":4,"agents":["a"]}"#], json!({}), &[]);
    let saved = "\u{feff}// mine\r\n{\r\n\t\"$schema\": \"x\",\r\n\t\"maxRetries\": 4.0, /* few */\r\n\t\"agents\": [\"a\",],\r\n}\r\n";
    assert_eq!(load(&[saved.as_bytes()], json!({}), &[]), clean);
    assert_eq!(load(&[b"", b" \n// nothing yet\n"], json!({}), &[]), (Settings::default(), String::new()));
}

#[test]
fn variables_are_read_as_their_settings_type() {
    let variables =
        [("RETRIES", " 0 "), ("START", "Yes"), ("NAME", "12"), ("MODE", "HOLD"), ("AGENTS", "a, b")];
    let (name, agents) = (Some("12".into()), vec!["a".into(), "b".into()]);
    let expected = Settings { auto_start: true, name, mode: Mode::Hold, agents, ..Settings::default() };
    assert_eq!(load(&[], json!({}), &variables).0, expected);
    let substituted = json!({ "autoStart": "1", "name": "12", "mode": "hold", "agents": "a,b" });
    assert_eq!(load(&[], substituted, &[]).0, expected);
}

#[test]
fn each_bad_value_is_named_and_the_rest_applies() {
    let files: [&[u8]; 4] =
        [br#"{"maxRetries": 5}"#, b"{\n  \"name\": \"a\"\n  \"mode\": 1 }", b"[]", b"\xff\xfe{\0}\0"];
    let options = json!({
        "maxRetries": 11, "max_retry": 1, "mode": "later", "agents": [1], "autoStart": "perhaps", "name": "kept",
        "text": { "yes": 1, "noo": "" },
    });
    insta::assert_snapshot!(load(&files, options, &[("RETRIES", "1.5")]).1);
}

struct Named<const FIRST: bool>;

impl<const FIRST: bool> Plugin for Named<FIRST> {}

impl<const FIRST: bool> Definition for Named<FIRST> {
    const NAME: &str = if FIRST { "first" } else { "second" };
    const SUMMARY: &str = "is an example";
    type Settings = Settings;

    fn load(_: &mut Context, _: &Environment, _: Loaded<Settings>) -> Result<Self> {
        Ok(Self)
    }
}

fn divide(plugins: &[Registration], options: Value) -> (Value, Vec<String>) {
    let options = Options::new(plugins, &options, "opencode.json");
    let values =
        plugins.iter().map(|plugin| options.of(plugin).map(|layer| Value::from(layer.values.clone())));
    (values.collect(), options.problems.iter().map(ToString::to_string).collect())
}

#[test]
fn a_bundles_options_are_divided_among_its_plugins() {
    let both = [Registration::of::<Named<true>>(), Registration::of::<Named<false>>()];
    assert_eq!(divide(&both, Value::Null), (json!([{}, {}]), vec![]));
    assert_eq!(
        divide(&both, json!({ "first": false, "second": { "a": 1 } })),
        (json!([null, { "a": 1 }]), vec![])
    );

    let (values, problems) = divide(&both, json!({ "secnod": false, "mode": "hold", "first": "off" }));
    assert_eq!(values, json!([{}, {}]));
    insta::assert_snapshot!(problems.join("\n"), @r#"
    opencode.json: "secnod" is ignored: unknown key; the nearest known one is "second"
    opencode.json: "mode" is ignored: it belongs inside "first"
    opencode.json: "first" is ignored: expected an object of options, or false, found "off"
    "#);
}

#[test]
fn a_bundle_of_one_takes_options_at_the_top_level() {
    let one = [Registration::of::<Named<true>>()];
    let options = json!({ "name": "outer", "first": { "name": "inner" }, "mode": "hold" });
    assert_eq!(divide(&one, options), (json!([{ "name": "inner", "mode": "hold" }]), vec![]));
    let properties = &options_schema(&one)["properties"];
    assert_eq!(properties["mode"], properties["first"]["anyOf"][1]["properties"]["mode"]);
    assert_eq!(properties["mode"]["enum"], json!(["immediate", "hold"]));
}
