//! Our entries in a host's JSON settings. Other entries, their order and comments are kept.
//!
//! Hosts list an event's handlers either directly or in groups that share a matcher:
//! `{"hooks": {EVENT: [HANDLER | {"matcher": …, "hooks": [HANDLER]}]}}`.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::programs::{GATE, TRACKER};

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
pub struct HookEntry {
    pub event: String,
    matcher: Option<String>,
    pub command: String,
    /// The place of its group in the event's list, and its own place in the group.
    pub position: (usize, usize),
    /// The handler, then what holds it: its group if it has one, its event, and `hooks`.
    nodes: Vec<CstNode>,
}

impl HookEntry {
    /// What decides how it behaves. A person may set a timeout, or name the program's directory.
    fn essence(&self) -> (&str, Option<&str>, &str) {
        let command = without_directory(&self.command);
        (&self.event, self.matcher.as_deref(), command)
    }
}

/// Our handlers in `text`, in the file's order.
pub fn ours(text: &str) -> Result<Vec<HookEntry>, String> {
    Ok(handlers(&parse(text)?))
}

/// All that decides how our handlers in `text` behave.
pub fn behaviour(text: &str) -> String {
    let handlers = ours(text).unwrap_or_default();
    let mut essences = Vec::from_iter(handlers.iter().map(HookEntry::essence));
    essences.sort_unstable();
    let line = |(event, matcher, command): (_, Option<&str>, _)| {
        format!("{event} {} {command}\n", matcher.unwrap_or_default())
    };
    essences.into_iter().map(line).collect()
}

/// The whole file as a value, for its other settings.
pub fn value(text: &str) -> Option<Value> {
    parse(text).ok()?.to_serde_value()
}

pub fn add(text: &str, registration: &str) -> Result<String, String> {
    let wanted = parse(registration)?;
    let (present, expected) = (ours(text)?, handlers(&wanted));
    let is_settled = |event: &str| essences(&present, event) == essences(&expected, event);
    let root = parse(&without(text, |old| !is_settled(&old.event))?)?;
    let settings = root.object_value_or_create();
    let settings = settings.ok_or("its top level is not an object")?;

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
    Ok(root.to_string())
}

pub fn remove(text: &str, registration: &str) -> Result<String, String> {
    let rest = without(text, |_| true)?;
    // Nothing may be left but what came with the registration, such as `"version": 1`.
    let frame = value(&without(registration, |_| true)?);
    let is_bare = value(&rest) == frame && !has_comment(&parse(&rest)?.into());
    let is_emptied = is_bare && rest != text;
    Ok(if is_emptied { String::new() } else { rest })
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(sage_text::split_mark(text).1, &JSONC)
        .map_err(|error| format!("it is not valid JSON: {error}"))
}

fn handlers(root: &CstRootNode) -> Vec<HookEntry> {
    let settings = root.object_value();
    let Some(events) = settings.and_then(|settings| last(&settings, "hooks")) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for list in properties(&events.object_value()) {
        for (place, entry) in elements(&list).into_iter().enumerate() {
            let mut holders = vec![CstNode::from(list.clone()), events.clone().into()];
            let mut nodes = vec![entry.clone()];
            if let Some(group) = last(&entry, "hooks") {
                nodes = elements(&group);
                holders.insert(0, entry.clone().into());
            }
            found.extend(nodes.into_iter().enumerate().filter_map(|(index, node)| {
                let command = string(&node, "command").or_else(|| string(&node, "bash"))?;
                is_ours(&command).then(|| HookEntry {
                    event: name_of(&list),
                    matcher: string(&entry, "matcher"),
                    command,
                    position: (place, index),
                    nodes: [vec![node.into()], holders.clone()].concat(),
                })
            }));
        }
    }
    found
}

fn essences<'a>(all: &'a [HookEntry], event: &str) -> Vec<(&'a str, Option<&'a str>, &'a str)> {
    let of_event = all.iter().filter(|handler| handler.event == event);
    let mut essences: Vec<_> = of_event.map(HookEntry::essence).collect();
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

/// `text` without those of our handlers that are `unwanted`, and what they leave empty.
fn without(text: &str, unwanted: impl Fn(&HookEntry) -> bool) -> Result<String, String> {
    let mut text = text.to_owned();
    loop {
        let root = parse(&text)?;
        let Some(handler) = handlers(&root).into_iter().find(&unwanted) else {
            return Ok(text);
        };
        let is_alone = |node: &CstNode| {
            let holder = node.parent();
            holder.is_some_and(|holder| holder.children_exclude_trivia_and_tokens().len() == 1)
        };
        let emptied = handler.nodes.windows(2);
        let emptied = emptied.take_while(|pair| is_alone(&pair[0]) && !has_comment(&pair[1]));
        text = cut(&root, &handler.nodes[emptied.count()]);
    }
}

/// The text of `root` without `node`, the space before it, and one comma. The library's own removal
/// would take the comments nearby too.
fn cut(root: &CstRootNode, node: &CstNode) -> String {
    let mut text = root.to_string();
    let Range { mut start, end } = span(node);
    let comma = node.trailing_comma().map(CstNode::from);
    let comma = comma.or_else(|| node.previous_siblings().find(CstNode::is_comma));
    let comma = comma.map(|comma| span(&comma));
    // A line comment must keep the line end that closes it.
    let before = node
        .previous_siblings()
        .find(|it| !it.is_whitespace() && !it.is_newline());
    let comment = before.and_then(|it| it.as_comment());
    let rest = text[end..].trim_start_matches([',', ' ']);
    if comment.is_none_or(|it| !it.is_line_comment()) || rest.starts_with(['\r', '\n']) {
        start = text[..start].trim_end().len();
    }

    let mut cuts = Vec::from_iter(comma.into_iter().chain(std::iter::once(start..end)));
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
    cuts.into_iter().for_each(|cut| text.replace_range(cut, ""));
    text
}

/// Where `node` is in the text of its root.
fn span(node: &CstNode) -> Range<usize> {
    let path = node.ancestors().map(CstNode::from).chain([node.clone()]);
    let earlier = path.flat_map(|node| Vec::from_iter(node.previous_siblings()));
    let start = earlier.map(|it| it.to_string().len()).sum();
    start..start + node.to_string().len()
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
    let nodes = list.array_value().into_iter().flat_map(|it| it.elements());
    nodes.filter_map(|node| node.as_object()).collect()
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
mod tests;
