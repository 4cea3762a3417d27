//! Scripts that a program of the project lists as plain strings: Mix's aliases and Rails' CI steps.

use regex_lite::Regex;
use sage_policy::Language;

use super::{COMPUTED, Script, with_arguments};
use crate::args::mentions;
use crate::names::tool;
use crate::paths::{file_name, nearest};
use crate::{Action, Context, Invocation};

/// `mix precommit`, with `precommit: ["format", "test"]` among the aliases of `mix.exs`.
pub fn mix_alias(call: &Invocation, context: &Context) -> Option<Action> {
    (tool(call) == "mix").then_some(())?;
    let (name, arguments) = call.args().split_first()?;
    let dir = nearest(call.dir.as_ref()?, "mix.exs", context)?;
    let source = without_comments(&context.files.read(&dir.join("mix.exs"))?);
    let key = regex_lite::escape(&name.text);
    let alias = Regex::new(&format!(
        r#"[\s\[,]"?{key}"?:\s*(?:\[([^\]]*)\]|("[^"]*"))"#
    ))
    .ok()?;
    let found = alias.captures(source.split_once("aliases")?.1)?;
    let tasks = found.get(1).or(found.get(2))?.as_str().split('"');
    let mut commands = Vec::new();
    for (at, text) in tasks.enumerate() {
        commands.extend(match text.strip_prefix("cmd ") {
            // Between the strings there may be a function.
            _ if at % 2 == 0 => text.contains('&').then(|| COMPUTED.to_owned()),
            Some(line) => Some(line.to_owned()),
            // An alias that names itself means the task that it replaces.
            None if text.split(' ').next() == Some(&name.text) => Some(COMPUTED.to_owned()),
            None => Some(format!("mix {text}")),
        });
    }
    let last = commands.last_mut()?;
    *last = with_arguments(last, arguments);
    let script = Script::new(&name.text, call, Some(&dir), Some(Language::Elixir));
    Some(script.given(arguments).run(&commands, context))
}

/// `bin/ci`, which runs each `step "Title", "command"` of `config/ci.rb` and fails if any does.
pub fn rails_ci(call: &Invocation, context: &Context) -> Option<Action> {
    let program = call.words.first()?;
    let path = call
        .path(program)
        .filter(|_| program.text.ends_with("bin/ci"))?;
    let dir = path.parent()?.parent()?;
    let source = without_comments(&context.files.read(&dir.join("config/ci.rb"))?);
    let is_dry = mentions(call.args(), "-h --help");
    let steps = source
        .lines()
        .filter(|line| line.trim_start().starts_with("step ") && !is_dry);
    let command = |line: &str| {
        let quote = line.chars().find(|c| ['"', '\''].contains(c))?;
        let words: Vec<_> = line.split(quote).skip(3).step_by(2).collect();
        Some(words.join(" "))
    };
    let commands: Vec<_> = steps.filter_map(command).collect();
    let script = Script::new(file_name(&path), call, Some(dir), Some(Language::Ruby));
    Some(script.run(&commands, context))
}

fn without_comments(source: &str) -> String {
    let lines = source
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| [line, "\n"]).collect()
}
