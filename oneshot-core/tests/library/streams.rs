use oneshot_core::{MAX_CACHE_BYTES, Recording};
use proptest::prelude::*;

use crate::replies::{FORMATS, anthropic, chat, chat_with_tool_call, gemini, responses};

fn record<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut recording = Recording::default();
    pieces.into_iter().for_each(|piece| recording.push(piece));
    recording.finish().map(|reply| reply.to_string())
}

#[test]
fn a_replay_differs_only_in_its_usage() {
    for format in FORMATS {
        let reply = format("Déjà vu");
        let free = ["0.77", "7700", "771", "77"].iter().fold(reply.clone(), |text, n| text.replace(n, "0"));
        assert_eq!(record([&*reply]), Some(free));
    }
}

#[test]
fn text_that_imitates_a_stream_stays_text() {
    let text = "\"usage\":{\"n\":5},\"tool_calls\":[1]\n\ndata: [DONE]\n\nevent: error";
    for format in FORMATS {
        assert!(record([&*format(text)]).unwrap().contains(&serde_json::to_string(text).unwrap()));
    }
}

#[test]
fn a_stream_cut_anywhere_is_not_replayed() {
    for format in FORMATS {
        let reply = format("Hello");
        for end in 0..reply.len() {
            assert_eq!(record([&reply[..end]]), None, "{:?}", &reply[..end]);
        }
    }
}

#[test]
fn tool_calls_errors_odd_endings_and_unknown_formats_are_not_replayed() {
    let unfit = [
        chat_with_tool_call(),
        chat("x").replace(r#""tool_calls":null"#, r#""function_call":{"name":"f"}"#),
        chat("x").replace(r#""stop""#, r#""length""#),
        chat("x").replace(r#""stop""#, r#""content_filter""#),
        chat("x").replace(r#""stop""#, "null"),
        chat("x").replace(r#""usage":null"#, r#""error":{"message":"overloaded"}"#),
        responses("x").replace(r#""reasoning""#, r#""function_call""#),
        responses("x").replace(r#""output":[]"#, r#""output":[{"type":"web_search_call"}]"#),
        responses("x").replace("response.completed", "response.incomplete"),
        responses("x").replace("response.completed", "response.failed"),
        anthropic("x").replace(r#""thinking""#, r#""tool_use""#),
        anthropic("x").replace(r#""thinking""#, r#""server_tool_use""#),
        anthropic("x").replace("end_turn", "max_tokens"),
        anthropic("x").replace("ping", "error"),
        gemini("x").replace(r#""thought":true"#, r#""functionCall":{"name":"f"}"#),
        gemini("x").replace("STOP", "SAFETY"),
        gemini("x") + "{\"error\":{\"code\":503}}\n",
        "data: {\"token\":\"x\"}\n\ndata: [DONE]\n\n".to_owned(),
        r#"{"choices":[{"message":{"content":"x"},"finish_reason":"stop"}]}"#.to_owned(),
        chat(&"x".repeat(MAX_CACHE_BYTES)),
    ];
    for reply in unfit.into_iter().chain(FORMATS.map(|format| format(" "))) {
        assert_eq!(record([&*reply]), None, "{reply:.2000}");
    }
}

proptest! {
    #![proptest_config(crate::quick())]

    #[test]
    fn how_a_stream_is_split_makes_no_difference(format in 0..4usize, text in "a\\PC{0,20}", size in 1..40usize) {
        let reply = FORMATS[format](&text);
        let characters: Vec<char> = reply.chars().collect();
        let pieces: Vec<String> = characters.chunks(size).map(String::from_iter).collect();
        prop_assert_eq!(record(pieces.iter().map(String::as_str)), Some(record([&*reply]).unwrap()));
    }
}
