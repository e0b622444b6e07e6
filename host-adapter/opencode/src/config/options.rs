//! Edits the options of a plugin's entry, and keeps every comment. Parse the document again before reading it.

use jsonc_parser::cst::{CstNode, CstObject, CstObjectProp};
use serde_json::{Value, json};

use super::document::{Item, List, last_property, remove_keeping_comments, replace_with_text};

impl Item {
    /// Sets the option at `path`. Whatever is in the way and is no object is replaced.
    pub fn set_option(&self, path: &[&str], value: &Value) {
        let options = nested(path, value);
        match (&self.options, self.element.as_object(), self.element.as_array()) {
            (Some(present), ..) => set(present, path, value),
            (None, Some(entry), _) => append(&entry, "options", &options),
            (None, _, Some(pair)) => replace_with_text(&pair.append(0.into()), &spaced(&options)),
            (None, None, None) => {
                let entry = match self.list {
                    List::Plugin => json!([self.spec, options]),
                    List::Plugins => json!({ "package": self.spec, "options": options }),
                };
                replace_with_text(&self.element, &spaced(&entry));
            }
        }
    }

    /// Removes the option at `path`, and says whether it was there.
    pub fn unset_option(&self, path: &[&str]) -> bool {
        self.options.as_ref().and_then(CstNode::as_object).is_some_and(|options| unset(&options, path))
    }
}

fn set(node: &CstNode, path: &[&str], value: &Value) {
    let (Some((name, rest)), Some(object)) = (path.split_first(), node.as_object()) else {
        return replace_with_text(node, &spaced(&nested(path, value)));
    };
    match last_property(&object, name).and_then(|property| property.value()) {
        Some(inner) => set(&inner, rest, value),
        None => append(&object, name, &nested(rest, value)),
    }
}

fn append(object: &CstObject, name: &str, value: &Value) {
    let indent_of = |property: &CstObjectProp| {
        let space = property.previous_sibling()?;
        space
            .as_whitespace()
            .filter(|_| property.previous_siblings().nth(1).is_some_and(|it| it.is_newline()))
    };
    let property = object.append(name, 0.into());
    // The parser indents by depth, and people do not indent an entry's options twice.
    if let (Some(own), Some(first)) = (indent_of(&property), object.properties().first().and_then(indent_of))
    {
        own.set_value(first.value());
    }
    if let Some(placeholder) = property.value() {
        replace_with_text(&placeholder, &spaced(value));
    }
}

/// Every equal key goes, since an earlier one would take the place of the last.
fn unset(object: &CstObject, path: &[&str]) -> bool {
    let Some((name, rest)) = path.split_first() else { return false };
    let has_name = |property: &CstObjectProp| property.decoded_name().as_deref() == Some(name);
    let mut was_there = false;
    for property in object.properties().into_iter().filter(has_name) {
        if rest.is_empty() {
            remove_keeping_comments(&property.into());
            was_there = true;
        } else if let Some(inner) = property.object_value() {
            was_there |= unset(&inner, rest);
        }
    }
    was_there
}

fn nested(path: &[&str], value: &Value) -> Value {
    path.iter().rfold(value.clone(), |inner, name| json!({ *name: inner }))
}

/// JSON on one line, with spaces as people write them.
fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| format!("{}: {}", json!(name), spaced(value));
            format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::Document;
    use super::*;

    const ENTRIES: [&str; 6] = [
        r#""p""#,
        r#"[ "p" ]"#,
        r#"[ "p" , null ]"#,
        r#"{ "package" : "p" }"#,
        r#"[ "p" , { "a" : true , "b" : { "x" : [ 1 , 2 ] , "y" : 3 , } } ]"#,
        r#"{ "package" : "p" , "options" : { "b" : { "x" : 1 } , "b" : { "y" : null , "x" : "s" } } }"#,
    ];
    const PATHS: [&[&str]; 5] = [&["a"], &["a", "x"], &["b"], &["b", "x"], &["b", "y"]];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_edit_keeps_every_comment_and_every_other_option(
            entry in prop::sample::select(&ENTRIES[..]),
            gaps in prop::collection::vec(prop::sample::select(vec!["", " ", "\n", "/*#*/", " //#\n", "\r\n//#\r\n"]), 40),
            edits in prop::collection::vec((prop::sample::select(&PATHS[..]), any::<bool>()), 1..5),
        ) {
            let entry: String = entry.split(' ').zip(gaps).flat_map(|(token, gap)| [token, gap]).collect();
            let mut text = format!(r#"{{"plugin": [{entry}]}}"#);
            let comments = text.matches('#').count();
            let options_in = |text: &str| Document::parse(text).unwrap().items()[0].options().unwrap_or_default();
            for (path, is_set) in edits {
                let (document, mut expected) = (Document::parse(&text).unwrap(), options_in(&text));
                let (name, parents) = path.split_last().unwrap();
                if is_set {
                    document.items()[0].set_option(path, &json!(["new", 1]));
                    let place = path.iter().fold(&mut expected, |place, name| {
                        if !place.is_object() {
                            *place = json!({});
                        }
                        &mut place[name]
                    });
                    *place = json!(["new", 1]);
                } else {
                    document.items()[0].unset_option(path);
                    let parent = parents.iter().try_fold(&mut expected, |place, name| place.get_mut(name));
                    parent.and_then(Value::as_object_mut).map(|parent| parent.remove(*name));
                }
                text = document.to_string();
                prop_assert_eq!(options_in(&text), expected, "{}", text);
                prop_assert_eq!(text.matches('#').count(), comments, "{}", text);
            }
        }
    }
}
