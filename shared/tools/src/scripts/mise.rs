//! The tasks of mise, which may also lie in included tables and in folders of scripts.

use std::path::Path;

use sage_policy::text::shell_word;
use serde_json::{Map, Value};

use crate::Context;
use crate::output::LineKind::{End, Red};
use crate::output::format::{FORMAT, Format, Shape};
use crate::paths::{data, join, strings, walk};

/// mise, when it runs several tasks.
#[rustfmt::skip]
pub const MISE: Format = Format {
    name: "mise",
    shape: Shape::Wrapper,
    line_prefix: Some(r"^\[[\w:./@-]+\](?: +(?<own>[Ff]inished in |ERROR task failed)| |$)"),
    rules: &[
        (End, r"^[Ff]inished in [\d.]+m?s$"),
        (Red, r"^\[\S+\] +ERROR task failed"),
    ],
    ..FORMAT
};

/// What is included if no config says otherwise.
const TASK_DIRS: &str = "mise-tasks .mise-tasks .mise/tasks .config/mise/tasks mise/tasks";

/// The tasks that the `configs` of `dir` include. Of two with one name, the later counts.
pub fn included(dir: &Path, configs: &[Value], context: &Context) -> Map<String, Value> {
    let mut lists = configs.iter().map(|it| &it["task_config"]["includes"]);
    let listed = lists.find(|list| list.is_array());
    let includes = listed.map_or_else(|| TASK_DIRS.split(' ').collect(), strings);
    let mut tasks = Map::new();
    for include in includes.into_iter().map(|it| join(dir, it)) {
        let inside = walk(&include, context).into_iter().flat_map(|dir| {
            let names = context.files.list(&dir).into_iter();
            names.map(move |name| dir.join(name))
        });
        for file in inside.chain([include.clone()]) {
            if file.extension().is_none_or(|it| it != "toml") {
                tasks.extend(file_task(&file, &include, context));
            } else if let Value::Object(table) = data(&file, context) {
                tasks.extend(table);
            }
        }
    }
    tasks
}

/// A script as a task: `test/unit.sh` in the folder `top` is `test:unit`, with the fields of its `#MISE` lines.
fn file_task(file: &Path, top: &Path, context: &Context) -> Option<(String, Value)> {
    let text = context.files.read(file)?;
    let fields = text.lines().filter_map(|line| line.strip_prefix("#MISE "));
    let mut task: Value = toml::from_str(&Vec::from_iter(fields).join("\n")).ok()?;
    task["run"] = shell_word(&file.to_string_lossy()).into();
    let path = file.strip_prefix(top).ok()?.with_extension("");
    let name = path.to_string_lossy().replace(['/', '\\'], ":");
    Some((name.trim_end_matches(":_default").into(), task))
}
