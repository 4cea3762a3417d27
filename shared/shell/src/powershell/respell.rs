//! The other way round: a command that we advise, in a spelling that every PowerShell takes.

use rable::ast::{ListOperator, Node, NodeKind};

use crate::parse::parse;

/// `None` if the line is more than commands joined by `&&`, each perhaps in `(cd DIR && …)`.
pub fn from_bash(line: &str) -> Option<String> {
    match &parse(line).ok()?[..] {
        [node] => chain(&joined(node)?, &mut 0),
        _ => None,
    }
}

/// The commands of a list that has no other operator than `&&`.
fn joined(node: &Node) -> Option<Vec<&Node>> {
    let NodeKind::List { items } = &node.kind else {
        return Some(vec![node]);
    };
    let mut commands = Vec::new();
    for item in items {
        matches!(item.operator, None | Some(ListOperator::And)).then_some(())?;
        commands.extend(joined(&item.command)?);
    }
    Some(commands)
}

/// Windows PowerShell has no `&&`.
fn chain(commands: &[&Node], visits: &mut usize) -> Option<String> {
    let texts = commands.iter().map(|it| command_text(it, visits));
    let texts = texts.collect::<Option<Vec<_>>>()?.into_iter();
    let line = texts.reduce(|line, next| format!("{line}; if ($?) {{ {next} }}"));
    Some(line.unwrap_or_default())
}

fn command_text(node: &Node, visits: &mut usize) -> Option<String> {
    match &node.kind {
        NodeKind::Command {
            assignments,
            words,
            redirects,
        } if redirects.is_empty() => {
            let mut text = String::new();
            for assignment in assignments {
                let (name, value) = source(assignment)?.split_once('=')?;
                text += &format!("$env:{name} = {}; ", quoted(value));
            }
            let words: Option<Vec<_>> = words.iter().map(|it| source(it).map(word)).collect();
            let words = words?.join(" ");
            if words.starts_with(['\'', '"']) {
                text += "& ";
            }
            Some(text + &words)
        }
        // The way back would hide the status, so that is printed first.
        NodeKind::Subshell { body, redirects } if redirects.is_empty() => {
            let commands = joined(body)?;
            let (cd, rest) = commands.split_first()?;
            let cd = command_text(cd, visits)?;
            let (dir, rest) = (cd.strip_prefix("cd ")?, chain(rest, visits)?);
            *visits += 1;
            Some(format!(
                "Push-Location {dir}; {rest}; \"run {visits} exited $LASTEXITCODE\"; Pop-Location"
            ))
        }
        _ => None,
    }
}

/// A word as typed, unless it expands something.
fn source(node: &Node) -> Option<&str> {
    match &node.kind {
        NodeKind::Word { value, .. } if value.starts_with('\'') || !value.contains(['$', '`']) => {
            Some(value)
        }
        _ => None,
    }
}

fn word(source: &str) -> String {
    // A comma makes a list, `@` spreads one, and `-Da.b` is split at its dot.
    let is_split = source.starts_with('-') && !source.starts_with("--") && source.contains('.');
    match is_split || source.starts_with('@') || source.contains([',', '\'']) {
        true => quoted(source),
        false => source.to_owned(),
    }
}

fn quoted(source: &str) -> String {
    match source.contains(['\'', '"']) {
        // PowerShell takes typographic quotes for plain ones.
        true => source
            .replace(r"'\''", "''")
            .replace('’', "’’")
            .replace('‘', "‘‘"),
        false => format!("'{source}'"),
    }
}
