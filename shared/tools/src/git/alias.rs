//! Git's aliases.

use super::builtins;
use super::globals::Globals;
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
        call.words.splice(at..=at, split(&value)?);
    }
}

/// The alias's name, its arguments and its value.
fn definition<'a>(
    git: &Globals<'a>,
    configured: &dyn Fn(&str) -> Option<String>,
) -> Option<(String, &'a [Word], String)> {
    let (name, args) = git.command.split_first()?;
    if builtins::find(&name.text).is_some() {
        return None;
    }
    let on_the_line = git.setting(&format!("alias.{}", name.text));
    let value = (on_the_line.map(str::to_owned)).or_else(|| configured(&name.text))?;
    Some((name.text.to_ascii_lowercase(), args, value))
}

/// Git appends the arguments to the script. A computed one stays computed.
fn shell_line(script: &str, args: &[Word]) -> String {
    let quote = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let mut line = script.to_owned();
    for word in args {
        line.push(' ');
        line.push_str(&match word.kind {
            WordKind::Computed => "\"$(:)\"".to_owned(),
            _ => quote(&word.text),
        });
    }
    line
}

/// An alias's words: quotes and backslashes count, and nothing is expanded.
fn split(value: &str) -> Option<Vec<Word>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut letters = value.chars();
    while let Some(letter) = letters.next() {
        match letter {
            _ if quote == Some(letter) => quote = None,
            '\'' | '"' if quote.is_none() => {
                quote = Some(letter);
                word.get_or_insert_default();
            }
            '\\' if quote != Some('\'') => word.get_or_insert_default().push(letters.next()?),
            _ if quote.is_none() && letter.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    (quote.is_none() && !words.is_empty()).then(|| words.into_iter().map(Word::literal).collect())
}
