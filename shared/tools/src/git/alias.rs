//! Git's aliases.

use super::builtins;
use super::globals::Globals;
use crate::args::split;
use crate::{Invocation, Word, WordKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Alias {
    /// Another git command, which is no alias itself.
    Git(Invocation),
    /// A line for the shell, which git runs at the root of the work tree.
    Shell(String),
}

/// What `call` stands for, if its command is an alias. `configured` gives the value of `alias.NAME`
/// for a name. Aliases of aliases are followed; a loop, which git refuses, gives `None`.
pub fn expand_alias(
    call: &Invocation,
    configured: &dyn Fn(&str) -> Option<String>,
) -> Option<Alias> {
    let mut call = call.clone();
    let mut seen = Vec::new();
    loop {
        let git = Globals::read(&call);
        let Some((name, args, value)) = definition(&git, configured) else {
            return (!seen.is_empty()).then_some(Alias::Git(call));
        };
        if seen.contains(&name) {
            return None;
        }
        seen.push(name);
        if let Some(script) = value.strip_prefix('!') {
            return Some(Alias::Shell(shell_line(script, args)));
        }
        let at = call.words.len() - git.command.len();
        call.words.splice(
            at..=at,
            Some(split(&value)).filter(|words| !words.is_empty())?,
        );
    }
}

/// The alias's name, its arguments and its value.
fn definition<'a>(
    git: &Globals<'a>,
    configured: &dyn Fn(&str) -> Option<String>,
) -> Option<(String, &'a [Word], String)> {
    let (name, args) = git.command.split_first()?;
    if builtins::read(git, &name.text, args).is_some() {
        return None;
    }
    let on_the_line = git.setting(&format!("alias.{}", name.text));
    let value = (on_the_line.map(str::to_owned)).or_else(|| configured(&name.text))?;
    Some((name.text.to_ascii_lowercase(), args, value))
}

/// Git appends the arguments to the script. A computed one stays computed.
fn shell_line(script: &str, args: &[Word]) -> String {
    let mut line = script.to_owned();
    for word in args {
        line.push(' ');
        line.push_str(&match word.kind {
            WordKind::Computed => "\"$(:)\"".to_owned(),
            _ => format!("'{}'", word.text.replace('\'', r"'\''")),
        });
    }
    line
}
