//! Our entries in a host's JSON settings. Other entries, their order and comments are kept.
//!
//! Hosts list an event's handlers either directly or in groups that share a matcher:
//! `{"hooks": {EVENT: [HANDLER | {"matcher": …, "hooks": [HANDLER]}]}}`.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::programs::{GATE, TRACKER};

const BOM: &str = "\u{feff}";

/// JSON with comments and trailing commas. Anything looser is a mistake that the host refuses too.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// One of our handlers, as a file has it.
#[derive(Clone, Debug)]
pub struct Handler {
    pub event: String,
    matcher: Option<String>,
    pub command: String,
    /// The place of its group in the event's list, and its own place in the group.
    pub position: (usize, usize),
    node: CstObject,
    group: Option<CstObject>,
    list: CstObjectProp,
}

impl Handler {
    /// What decides how it behaves. A person may set a timeout, or name the program's directory.
    fn essence(&self) -> (&str, Option<&str>, &str) {
        let command = without_directory(&self.command);
        (&self.event, self.matcher.as_deref(), command)
    }
}

/// Our handlers in `text`, in the file's order.
pub fn ours(text: &str) -> Result<Vec<Handler>, String> {
    Ok(handlers(&parse(text)?))
}

/// The whole file as a value, for its other settings.
pub fn value(text: &str) -> Option<Value> {
    parse(text).ok()?.to_serde_value()
}

pub fn add(text: &str, registration: &str) -> Result<String, String> {
    let (root, wanted) = (parse(text)?, parse(registration)?);
    let (present, expected) = (handlers(&root), handlers(&wanted));
    let is_settled = |event: &str| essences(&present, event) == essences(&expected, event);
    let settings = root
        .object_value_or_create()
        .ok_or("its top level is not an object")?;

    for property in properties(&wanted.object_value()) {
        let name = name_of(&property);
        let Some(existing) = last(&settings, &name) else {
            settings.append(&name, input(property.value()));
            continue;
        };
        if name != "hooks" {
            continue;
        }
        let events = existing.object_value().ok_or("`hooks` is not an object")?;
        for wanted_list in properties(&property.object_value()) {
            let event = name_of(&wanted_list);
            match last(&events, &event) {
                None => drop(events.append(&event, input(wanted_list.value()))),
                Some(_) if is_settled(&event) => {}
                Some(list) => {
                    let list = list.array_value();
                    let list = list.ok_or(format!("`hooks.{event}` is not a list"))?;
                    // At the end, since Codex remembers its trust in a hook by position.
                    for entry in elements(&wanted_list) {
                        list.append(input(Some(entry.into())));
                    }
                }
            }
        }
    }
    for outdated in present.iter().filter(|old| !is_settled(&old.event)) {
        take_out(outdated);
    }
    Ok(render(text, &root))
}

pub fn remove(text: &str, registration: &str) -> Result<String, String> {
    let root = parse(text)?;
    let present = handlers(&root);
    let Some(settings) = root.object_value().filter(|_| !present.is_empty()) else {
        return Ok(text.to_owned());
    };
    present.iter().for_each(take_out);
    if let Some(events) = last(&settings, "hooks").filter(is_hollow) {
        events.remove();
    }
    // Nothing may be left but what came with the registration, such as `"version": 1`.
    let mut frame = value(registration).unwrap_or_default();
    frame.as_object_mut().map(|frame| frame.remove("hooks"));
    if root.to_serde_value() == Some(frame) && !has_comment(&root.clone().into()) {
        return Ok(String::new());
    }
    Ok(render(text, &root))
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text.trim_start_matches(BOM), &JSONC)
        .map_err(|error| format!("it is not valid JSON: {error}"))
}

fn render(original: &str, root: &CstRootNode) -> String {
    let bom = if original.starts_with(BOM) { BOM } else { "" };
    format!("{bom}{root}")
}

fn handlers(root: &CstRootNode) -> Vec<Handler> {
    let events = root
        .object_value()
        .and_then(|settings| last(&settings, "hooks")?.object_value());
    let mut found = Vec::new();
    for list in properties(&events) {
        for (place, entry) in elements(&list).into_iter().enumerate() {
            let (group, nodes) = match last(&entry, "hooks") {
                Some(inner) => (Some(entry.clone()), elements(&inner)),
                None => (None, vec![entry.clone()]),
            };
            found.extend(nodes.into_iter().enumerate().filter_map(|(index, node)| {
                let command = string(&node, "command").or_else(|| string(&node, "bash"))?;
                is_ours(&command).then(|| Handler {
                    event: name_of(&list),
                    matcher: string(&entry, "matcher"),
                    command,
                    position: (place, index),
                    node,
                    group: group.clone(),
                    list: list.clone(),
                })
            }));
        }
    }
    found
}

fn essences<'a>(all: &'a [Handler], event: &str) -> Vec<(&'a str, Option<&'a str>, &'a str)> {
    let of_event = all.iter().filter(|handler| handler.event == event);
    let mut essences: Vec<_> = of_event.map(Handler::essence).collect();
    essences.sort_unstable();
    essences
}

/// Whether `command` starts one of our programs as a hook: with no flag, such as `--explain`.
fn is_ours(command: &str) -> bool {
    let command = without_directory(command);
    let end = command.find([' ', ';']).unwrap_or(command.len());
    let (program, rest) = command.split_at(end);
    [GATE, TRACKER].contains(&program) && !rest.trim_start().starts_with('-')
}

/// `command` without the directory of its program, if that is absolute and free of shell syntax.
fn without_directory(command: &str) -> &str {
    let plain = |c: char| c.is_alphanumeric() || "_-./:@+".contains(c);
    let word = command.split(|c| !plain(c)).next().unwrap_or_default();
    match word.rfind('/') {
        Some(slash) if Path::new(word).is_absolute() => &command[slash + 1..],
        _ => command,
    }
}

/// Removes a handler, and the group and the event that it leaves empty.
fn take_out(handler: &Handler) {
    handler.node.clone().remove();
    if let Some(group) = &handler.group
        && last(group, "hooks").is_some_and(|inner| is_hollow(&inner))
    {
        group.clone().remove();
    }
    if is_hollow(&handler.list) {
        handler.list.clone().remove();
    }
}

fn is_hollow(property: &CstObjectProp) -> bool {
    property.value().is_some_and(|value| {
        value.children_exclude_trivia_and_tokens().is_empty() && !has_comment(&value)
    })
}

fn has_comment(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(has_comment)
}

/// Of duplicate keys, a host reads the last.
fn last(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    let mut properties = object.properties().into_iter();
    properties.rfind(|property| name_of(property) == name)
}

fn name_of(property: &CstObjectProp) -> String {
    property.decoded_name().unwrap_or_default()
}

fn string(object: &CstObject, name: &str) -> Option<String> {
    let literal = last(object, name)?.value()?.as_string_lit()?;
    literal.decoded_value().ok()
}

fn properties(object: &Option<CstObject>) -> Vec<CstObjectProp> {
    object.iter().flat_map(CstObject::properties).collect()
}

fn elements(list: &CstObjectProp) -> Vec<CstObject> {
    let nodes = list.array_value().map(|list| list.elements());
    nodes
        .iter()
        .flatten()
        .filter_map(CstNode::as_object)
        .collect()
}

/// A part of our registration, to be put into another file with its keys in order.
fn input(node: Option<CstNode>) -> CstInputValue {
    let Some(node) = node else {
        return CstInputValue::Null;
    };
    if let Some(object) = node.as_object() {
        let pair = |property: CstObjectProp| (name_of(&property), input(property.value()));
        CstInputValue::Object(object.properties().into_iter().map(pair).collect())
    } else if let Some(list) = node.as_array() {
        CstInputValue::Array(list.elements().into_iter().map(Some).map(input).collect())
    } else {
        match node.to_serde_value() {
            Some(Value::String(text)) => CstInputValue::String(text),
            Some(Value::Number(number)) => CstInputValue::Number(number.to_string()),
            Some(Value::Bool(flag)) => CstInputValue::Bool(flag),
            _ => CstInputValue::Null,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLAUDE: &str = include_str!("../../../../hooks.json");
    const CURSOR: &str = include_str!("../../../../install/cursor/hooks.json");

    #[track_caller]
    fn comes_back(text: &str, registration: &str) {
        let added = add(text, registration).unwrap();
        assert_eq!(ours(&added).unwrap().len(), 7, "{added}");
        assert_eq!(add(&added, registration).unwrap(), added);
        assert_eq!(remove(&added, registration).unwrap(), text);
    }

    #[test]
    fn a_new_file_is_the_registration() {
        assert_eq!(add("", CLAUDE).unwrap(), CLAUDE);
        assert_eq!(add("", CURSOR).unwrap(), CURSOR);
    }

    #[test]
    fn removing_restores_the_text() {
        for text in [
            "",
            "{\n  \"model\": \"x\"\n}\n",
            "{\r\n\t\"model\": \"x\"\r\n}",
            "\u{feff}{\n    \"b\": 1.50,\n    \"a\": \"\\u00e9\"\n}\n",
            "// top\n{\n  // why\n  \"a\": 1, // same line\n  \"b\": 2,\n}\n",
            "{\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"command\": \"say\" }] }\n    ]\n  },\n  \"z\": 1\n}\n",
        ] {
            comes_back(text, CLAUDE);
        }
        comes_back("", CURSOR);
    }

    #[test]
    fn other_commands_are_not_taken_for_ours() {
        for (command, expected) in [
            ("sage-verify-gate", true),
            ("sage-verify-tracker; exit 0", true),
            ("/opt/bin/sage-verify-gate || true", true),
            ("sage-verify-gate.sh", false),
            ("/opt/sage/hooks/sage-verify-gate.sh", false),
            ("sage-verify-gate --explain > log", false),
            ("echo sage-verify-gate", false),
            ("/bin/true;/sage-verify-gate", false),
            ("./sage-verify-gate", false),
        ] {
            assert_eq!(is_ours(command), expected, "{command}");
        }
    }

    #[test]
    fn an_outdated_entry_is_replaced_and_its_neighbour_kept() {
        let old = r#"{"hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "sage-verify-gate"}, {"command": "lint"}]}],
            "SessionEnd": [{"hooks": [{"command": "sage-verify-tracker"}]}]}}"#;
        let new = value(&add(old, CLAUDE).unwrap()).unwrap();
        let mut expected = value(CLAUDE).unwrap();
        let theirs = serde_json::json!({"matcher": "Bash", "hooks": [{"command": "lint"}]});
        let before_tools = expected["hooks"]["PreToolUse"].as_array_mut().unwrap();
        before_tools.insert(0, theirs);
        assert_eq!(new, expected);
    }

    #[test]
    fn a_timeout_or_a_directory_of_ones_own_is_kept() {
        let own = CLAUDE
            .replace("600", "900")
            .replace("\"sage-verify", "\"/opt/bin/sage-verify");
        assert_eq!(add(&own, CLAUDE).unwrap(), own);
    }

    #[test]
    fn the_last_of_duplicate_keys_gets_the_hooks() {
        let added = add(r#"{"hooks": {}, "hooks": {}}"#, CLAUDE).unwrap();
        let as_a_host_reads: Value = serde_json::from_str(&added).unwrap();
        assert_eq!(as_a_host_reads, value(CLAUDE).unwrap());
    }

    #[test]
    fn a_strange_shape_is_refused() {
        for (text, cause) in [
            ("[]", "its top level is not an object"),
            (r#"{"hooks": []}"#, "`hooks` is not an object"),
            (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
            ("{\n\"a\": 1\n\"b\": 2}", "line 2"),
            ("{'a': 1}", "not valid JSON"),
            (&"[".repeat(100_000), "not valid JSON"),
        ] {
            let error = add(text, CLAUDE).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
