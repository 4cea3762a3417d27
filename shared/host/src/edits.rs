//! The input of the hosts' edit tools, which differ in little but the spelling of their fields.

use crate::environment::with_home;
use crate::json::{JsonObject, JsonValue};
use crate::{Edit, FileEdit, Tool};

pub(crate) const PATH: &[&str] = &[
    "file_path",
    "filePath",
    "path",
    "notebook_path",
    "target_file",
    "relative_path",
    "pathInProject",
];
const CONTENT: &[&str] = &["content", "contents", "file_text"];
const OLD: &[&str] = &["old_string", "oldString", "old_str", "oldText"];
const NEW: &[&str] = &["new_string", "newString", "new_str", "newText"];

/// A tool that writes a whole file, or replaces text in it once or several times.
pub(crate) fn change(input: &JsonObject) -> Tool {
    one_file(input, edit_in(input))
}

/// Several changes, each to a file of its own.
pub(crate) fn changes(inputs: &[JsonValue<'_>]) -> Tool {
    let inputs = inputs.iter().map(|input| input.object());
    Tool::Edit(
        inputs
            .filter_map(|it| file_edit(&it, edit_in(&it)))
            .collect(),
    )
}

pub(crate) fn one_file(input: &JsonObject, edit: Edit) -> Tool {
    Tool::Edit(Vec::from_iter(file_edit(input, edit)))
}

fn file_edit(input: &JsonObject, edit: Edit) -> Option<FileEdit> {
    let path = with_home(input.any_name(PATH)?.into());
    Some(FileEdit { path, edit })
}

fn edit_in(input: &JsonObject) -> Edit {
    if let Some(content) = input.any(CONTENT).and_then(JsonValue::text) {
        return Edit::Write(content);
    }
    let pair = |it: &JsonObject| Some((it.any(OLD)?.text()?, it.any(NEW)?.text()?));
    let pairs = match input.has("edits") {
        true => (input.list("edits").iter().map(|it| pair(&it.object()))).collect(),
        false => pair(input).map(|pair| vec![pair]),
    };
    pairs.map_or(Edit::Unknown, Edit::Replace)
}

/// A patch in the `*** Begin Patch` format, which began with Codex.
pub(crate) fn patch(text: Option<String>) -> Tool {
    let text = text.unwrap_or_default();
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in text.lines() {
        let header = line
            .strip_prefix("***")
            .and_then(|rest| rest.split_once(':'));
        let Some((verb, path)) = header else {
            if let Some(file) = edits.last_mut() {
                add_line(&mut file.edit, line);
            }
            continue;
        };
        let mut add = |path: &str, edit| {
            let path = with_home(path.trim().into());
            edits.push(FileEdit { path, edit });
        };
        match (verb.trim(), path.split_once("->")) {
            ("Add File", _) => add(path, Edit::Write(String::new())),
            ("Update File", _) => add(path, Edit::Replace(Vec::new())),
            ("Delete File", _) => add(path, Edit::Delete),
            ("Move File", Some((from, to))) => {
                add(from, Edit::Delete);
                add(to, Edit::Unknown);
            }
            ("Move to", _) => {
                add(path, Edit::Unknown);
                if let [.., from, _] = edits.as_mut_slice() {
                    from.edit = Edit::Delete;
                }
            }
            _ => {}
        }
    }
    edits.iter_mut().for_each(|file| finish(&mut file.edit));
    Tool::Edit(edits)
}

fn add_line(edit: &mut Edit, line: &str) {
    let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
    let push = |side: &mut String| side.extend([text, "\n"]);
    match edit {
        Edit::Write(content) if mark == "+" => push(content),
        Edit::Replace(hunks) => {
            if mark == "@" || hunks.is_empty() {
                hunks.push(Default::default());
            }
            let Some((old, new)) = hunks.last_mut() else {
                return;
            };
            if matches!(mark, " " | "-") {
                push(old);
            }
            if matches!(mark, " " | "+") {
                push(new);
            }
        }
        _ => {}
    }
}

/// Makes hunks into plain replacements. One with no old text has no place that we could name.
fn finish(edit: &mut Edit) {
    let Edit::Replace(hunks) = edit else { return };
    hunks.retain(|(old, new)| old != new);
    if hunks.iter().any(|(old, _)| old.is_empty()) {
        *edit = Edit::Unknown;
    }
}
