use rig::{Builder, Bundle, Host, Model, Prompt, Value, Version, json};

use crate::FRUGAL;

const MODELS: [&str; 2] = ["claude-sonnet-4-6", "gpt-5.4"];

/// Adds a rule to one description, changes a word of another, and replaces a third.
const OVERRIDES: &str = r#"
const change = (name, text) =>
  name === "write" ? `${text}\nNever write to /etc.`
  : name === "grep" ? text.replace("file contents", "the files")
  : name === "glob" ? "Our own words."
  : text
export default {
  id: "overrides",
  server: async () => ({ "tool.definition": async ({ toolID }, o) => { o.description = change(toolID, o.description) } }),
  setup: async (ctx) => {
    await ctx.session.hook("context", async (e) => {
      for (const [name, tool] of Object.entries(e.tools)) tool.description = change(name, tool.description)
    })
  },
}"#;

/// The system text and the tools of each model's first request.
fn first_requests(builder: Builder) -> [(String, Vec<Value>); 2] {
    let host = MODELS.iter().fold(builder, |builder, id| builder.model(Model::new(id))).start();
    MODELS.map(|model| {
        let session = host.session();
        session.ask(Prompt::new("Hello.").model(model));
        let request = session.last_request();
        let system = request.system().replace(&*host.home().to_string_lossy(), "~");
        let tools = json!(request.tools).to_string().replace(&*host.home().to_string_lossy(), "~");
        (system, serde_json::from_str(&tools).unwrap())
    })
}

fn tokens((system, tools): &(String, Vec<Value>)) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(&format!("{system}{}", json!(tools))).len()
}

/// What a schema accepts, without its wording.
fn rules(schema: &Value) -> Value {
    let Some(fields) = schema.as_object() else { return schema.clone() };
    let says_nothing = |key: &str, value: &Value| {
        ["description", "$schema"].contains(&key) && value.is_string()
            || value.as_i64().is_some_and(|bound| bound.abs() > 1 << 52)
    };
    fields
        .iter()
        .filter(|(key, value)| !says_nothing(key, value))
        .map(|(key, value)| (key, rules(value)))
        .collect()
}

fn named<'a>(tools: &'a [Value], name: &Value) -> &'a Value {
    tools.iter().find(|tool| tool["name"] == *name).unwrap()
}

rig::on_both_hosts!(a_first_request_is_smaller_and_every_tool_accepts_the_same);
fn a_first_request_is_smaller_and_every_tool_accepts_the_same(version: Version) {
    let bundle = Bundle::from_binary(FRUGAL);
    let bare = first_requests(Host::builder(version));
    let ours = first_requests(Host::builder(version).plugin(&bundle, json!({})));
    let mut wording = std::collections::BTreeMap::new();
    for (bare, ours) in bare.iter().zip(&ours) {
        assert!(
            tokens(ours) + version.pick(2000, 0) <= tokens(bare),
            "{} against {}",
            tokens(ours),
            tokens(bare)
        );
        for tool in &bare.1 {
            let short = named(&ours.1, &tool["name"]);
            assert_eq!(rules(&short["parameters"]), rules(&tool["parameters"]));
            let [long, short] = [tool, short].map(|tool| tool["description"].as_str().unwrap());
            assert!(short.len() < long.len(), "{} was not recognised", tool["name"]);
            let (ours, agents) = short.split_once("\nAvailable ").unwrap_or((short, ""));
            assert!(long.ends_with(agents), "the list of agents was changed");
            wording.insert(tool["name"].to_string(), ours.trim_end().to_owned());
        }
    }
    let wording: String = wording.iter().map(|(name, text)| format!("{name}: {text}\n")).collect();
    insta::with_settings!({ filters => vec![(r"It is \d{4}", "It is YEAR"), (r"`\S*/opencode`", "`TMP`")] }, {
        insta::assert_snapshot!(format!("wording-{version}"), wording);
    });

    let off = json!({ "headroom": { "shortDescriptions": false } });
    let [(_, unchanged), _] = first_requests(Host::builder(version).plugin(&bundle, off));
    assert!(bare[0].1.iter().all(|tool| named(&unchanged, &tool["name"]) == tool));
}

rig::on_both_hosts!(text_that_is_not_recognised_passes_through);
fn text_that_is_not_recognised_passes_through(version: Version) {
    let builder = Host::builder(version).plugin_source("overrides", OVERRIDES);
    let [(_, tools), _] = first_requests(builder.plugin(Bundle::from_binary(FRUGAL), json!({})));
    let description = |name: &str| named(&tools, &json!(name))["description"].as_str().unwrap();
    assert!(description("write").starts_with(version.pick("Write a file,", "Create or overwrite")));
    assert!(description("write").ends_with("\nNever write to /etc."));
    assert!(description("grep").contains("the files using"), "{}", description("grep"));
    assert_eq!(description("glob"), "Our own words.");
}
