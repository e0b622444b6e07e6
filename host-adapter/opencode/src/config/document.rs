//! One of OpenCode's JSONC files, edited without disturbing its comments, order or layout.

use host_adapter::settings::JSONC;
use jsonc_parser::cst::{
    CstArray, CstContainerNode, CstInputValue, CstLeafNode, CstNewlineKind, CstNode, CstObject,
    CstObjectProp, CstRootNode,
};
use serde_json::Value;

/// The two keys that list plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// `"plugin": ["spec", ["spec", {…}]]`, which both versions read.
    Plugin,
    /// `"plugins": ["spec", {"package": "spec", "options": {…}}]`, which only V2 reads.
    Plugins,
}

impl List {
    fn key(self) -> &'static str {
        match self {
            Self::Plugin => "plugin",
            Self::Plugins => "plugins",
        }
    }
}

/// A parsed file. Displaying it gives its text, edits included.
#[derive(Debug)]
pub struct Document(CstRootNode);

/// One element of a plugin list.
#[derive(Clone, Debug)]
pub struct Item {
    /// The list that holds it.
    pub list: List,
    /// The spec as written.
    pub spec: String,
    pub(super) element: CstNode,
    spec_node: CstNode,
    pub(super) options: Option<CstNode>,
}

impl Document {
    /// Parses `text`, or says what is wrong and where.
    pub fn parse(text: &str) -> Result<Self, String> {
        let document = Self(CstRootNode::parse(text, &JSONC).map_err(|error| error.to_string())?);
        if document.0.value().is_some_and(|value| value.as_object().is_none()) {
            return Err("expected an object at the top level".into());
        }
        for list in [List::Plugin, List::Plugins] {
            if document.property(list).is_some() && document.array(list).is_none() {
                return Err(format!("expected \"{}\" to be a list in square brackets", list.key()));
            }
        }
        Ok(document)
    }

    /// Whether the key is there, even with an empty list.
    pub fn has(&self, list: List) -> bool {
        self.property(list).is_some()
    }

    /// The elements of both lists that name a plugin.
    pub fn items(&self) -> Vec<Item> {
        let elements = |list| self.array(list).into_iter().flat_map(|array| array.elements());
        let items = |list| elements(list).filter_map(move |element| Item::read(list, element));
        items(List::Plugin).chain(items(List::Plugins)).collect()
    }

    /// Adds `spec` to the end of the list that both versions read. `options` is JSONC text.
    pub fn append(&self, spec: &str, options: Option<&str>) {
        let array = self.array(List::Plugin);
        let array =
            array.unwrap_or_else(|| self.0.object_value_or_set().array_value_or_set(List::Plugin.key()));
        let element = array.append(CstInputValue::from(spec));
        // Going through a value would drop the comments among the options.
        if let (Some(options), Some(literal)) = (options, element.as_string_lit()) {
            literal.set_raw_value(format!("[{}, {options}]", literal.raw_value()));
        }
    }

    /// Removes the key if its list is empty and no comment goes with it.
    pub fn remove_if_empty(&self, list: List) {
        let (Some(property), Some(array)) = (self.property(list), self.array(list)) else { return };
        let has_comment = property.children().iter().chain(&array.children()).any(CstNode::is_comment);
        if array.elements().is_empty() && !has_comment && !is_beside_comment(&property.clone().into()) {
            property.remove();
        }
    }

    fn property(&self, list: List) -> Option<CstObjectProp> {
        last_property(&self.0.object_value()?, list.key())
    }

    fn array(&self, list: List) -> Option<CstArray> {
        self.property(list)?.array_value()
    }
}

impl std::fmt::Display for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Item {
    fn read(list: List, element: CstNode) -> Option<Self> {
        let (spec_node, options) = if let Some(pair) = element.as_array() {
            let mut parts = pair.elements().into_iter();
            (parts.next()?, parts.next())
        } else if let Some(object) = element.as_object() {
            let field = |name| last_property(&object, name)?.value();
            (field("package")?, field("options"))
        } else {
            (element.clone(), None)
        };
        let spec = spec_node.as_string_lit()?.decoded_value().ok()?;
        Some(Self { list, spec, element, spec_node, options })
    }

    /// Whether it has the form that its list takes. OpenCode does not load the other list's form.
    pub fn is_well_formed(&self) -> bool {
        match self.list {
            List::Plugin => self.element.as_object().is_none(),
            List::Plugins => self.element.as_array().is_none(),
        }
    }

    /// The options, if it has any.
    pub fn options(&self) -> Option<Value> {
        self.options.as_ref()?.to_serde_value()
    }

    /// The options as written, comments included.
    pub fn options_text(&self) -> Option<String> {
        self.options.as_ref().map(CstNode::to_string)
    }

    /// Changes the spec and nothing else.
    pub fn point_to(&self, spec: &str) {
        if let Some(literal) = self.spec_node.as_string_lit() {
            literal.set_raw_value(Value::from(spec).to_string());
        }
    }

    /// Takes it out of its list. The comments around it stay, and those inside go with it.
    pub fn remove(&self) {
        if let Some(blank) = blank_out(&self.element) {
            remove_keeping_comments(&blank);
        }
    }
}

/// Removes an element or a property, with its comma.
pub(super) fn remove_keeping_comments(node: &CstNode) {
    if !is_beside_comment(node) && comments_in(node).is_empty() {
        return node.clone().remove();
    }
    let before = || node.previous_siblings().find(|sibling| !sibling.is_trivia());
    if let Some(comma) = node.trailing_comma().or_else(|| before().filter(CstNode::is_comma)?.as_token()) {
        comma.remove();
    }
    if node.as_object_prop().is_none() {
        return replace_with_text(node, "");
    }
    for part in node.children().iter().filter(|part| !part.is_trivia()) {
        match part.as_token() {
            Some(colon) => colon.remove(),
            None => replace_with_text(part, ""),
        }
    }
}

/// Puts `text` in place of a value, after the comments that were inside that.
pub(super) fn replace_with_text(node: &CstNode, text: &str) {
    let text = comments_in(node) + text;
    if let Some(literal) = blank_out(node).and_then(|node| node.as_string_lit()) {
        literal.set_raw_value(text);
    }
}

/// Makes a value a string, the one kind of node whose text can be set.
fn blank_out(node: &CstNode) -> Option<CstNode> {
    let blank = CstInputValue::from("");
    match node.clone() {
        CstNode::Container(CstContainerNode::Array(array)) => array.replace_with(blank),
        CstNode::Container(CstContainerNode::Object(object)) => object.replace_with(blank),
        CstNode::Leaf(CstLeafNode::BooleanLit(switch)) => switch.replace_with(blank),
        CstNode::Leaf(CstLeafNode::NumberLit(number)) => number.replace_with(blank),
        CstNode::Leaf(CstLeafNode::NullKeyword(null)) => null.replace_with(blank),
        other => Some(other),
    }
}

fn comments_in(node: &CstNode) -> String {
    let Some(comment) = node.as_comment() else { return node.children().iter().map(comments_in).collect() };
    let line_break = match node.root_node().map(|root| root.newline_kind()) {
        Some(CstNewlineKind::CarriageReturnLineFeed) => "\r\n",
        _ => "\n",
    };
    format!("{comment}{}", if comment.is_line_comment() { line_break } else { " " })
}

/// Of two equal keys, JavaScript keeps the last.
pub(super) fn last_property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(name))
}

/// Whether the parser's own `remove` would take a comment along with `node`.
fn is_beside_comment(node: &CstNode) -> bool {
    let is_filler = |sibling: &CstNode| sibling.is_comma() || sibling.is_trivia() && !sibling.is_newline();
    // It also takes all that stands before a comma on a later line.
    let comma = node.trailing_comma().map_or(0, |comma| comma.child_index());
    let after =
        node.next_siblings().take_while(|sibling| sibling.child_index() < comma || is_filler(sibling));
    node.previous_siblings().take_while(is_filler).chain(after).any(|sibling| sibling.is_comment())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn specs(document: &Document) -> Vec<String> {
        document.items().into_iter().map(|item| item.spec).collect()
    }

    #[test]
    fn adding_and_removing_restores_the_text() {
        for text in [
            "{}",
            "\u{feff}{\r\n\t// note\r\n\t\"model\": \"m\",\r\n}\r\n",
            "{\n  \"plugin\": [\"a\", [\"b\", {\"x\": 1}]],\n  \"model\": \"m\"\n}\n",
            "{\n  \"plugin\": [\n    \"a\" // why\n    // \"off\"\n  ]\n}\n",
        ] {
            let document = Document::parse(text).unwrap();
            document.append(r#"C:\a "b""#, Some("{ /* mine */ \"k\": 1 }"));
            let document = Document::parse(&document.to_string()).unwrap();
            let ours = document.items().pop().unwrap();
            assert_eq!(ours.spec, r#"C:\a "b""#);
            assert_eq!(ours.options_text().unwrap(), "{ /* mine */ \"k\": 1 }");
            ours.remove();
            document.remove_if_empty(List::Plugin);
            assert_eq!(document.to_string(), text);
        }
    }

    #[test]
    fn what_opencode_rejects_is_rejected() {
        for text in ["{plugin: []}", "{\"a\": 1 \"b\": 2}", "{'a': 1}", "[]", "{\"plugin\": \"a\"}", "{"] {
            assert!(Document::parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn edits_keep_every_comment_and_every_other_plugin(
            gaps in prop::collection::vec(prop::sample::select(vec!["", " ", "\n", "/*#*/", " //#\n", "\n//#\n"]), 12),
            removed in prop::collection::vec(any::<bool>(), 3),
        ) {
            let tokens = ["{", "\"plugin\"", ":", "[", "\"a\"", ",", "[\"b\", {}]", ",", "\"c\"", "]", "}", ""];
            let text: String = gaps.iter().zip(tokens).flat_map(|(gap, token)| [*gap, token]).collect();
            let document = Document::parse(&text).unwrap();
            let mut kept = Vec::new();
            for (item, remove) in document.items().into_iter().zip(removed) {
                if remove { item.remove() } else { kept.push(item.spec) }
            }
            let document = Document::parse(&document.to_string()).unwrap();
            document.remove_if_empty(List::Plugin);
            document.append("new", None);
            kept.push("new".into());
            prop_assert_eq!(specs(&Document::parse(&document.to_string()).unwrap()), kept);
            prop_assert_eq!(document.to_string().matches('#').count(), text.matches('#').count());
        }
    }
}
