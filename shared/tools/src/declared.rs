//! The commands that a project's config or manifest declares.

use std::path::PathBuf;

use sage_policy::Scope;

use crate::args::{mentions, split};
use crate::classify::{classify_wrapped, no_test};
use crate::names::listed;
use crate::paths::{join, place};
use crate::{Action, Context, Invocation, TestCall, Word};

/// What `call` does, if it is one of `verify.test_commands` or `verify.formatters`.
pub fn declared(call: &Invocation, context: &Context) -> Option<Action> {
    let find = |commands: &[String]| commands.iter().find_map(|it| matched(it, call, context));
    let Some((dir, extra)) = find(context.test_commands) else {
        let (_, extra) = find(context.formatters)?;
        let only_looks = mentions(&extra, "--help -h --version --check");
        return Some(if only_looks {
            Action::Quiet
        } else {
            Action::Format
        });
    };
    if mentions(&extra, "--help -h --version") {
        return Some(no_test("asked for its help or version, it runs no tests"));
    }
    // A declared command that is also a known runner keeps its dry forms and its way of reporting.
    let undeclared = Context {
        test_commands: &[],
        ..*context
    };
    let known = match classify_wrapped(call.clone(), &undeclared) {
        Action::NoTest(reason) if !extra.is_empty() => return Some(Action::NoTest(reason)),
        Action::Test(test) => Some(test),
        _ => None,
    };
    let whole = extra.is_empty() || known.as_ref().is_some_and(|test| test.scope == Scope::Full);
    let everywhere: Vec<_> = dir.into_iter().map(|dir| place(dir, None, true)).collect();
    let mut test = TestCall::new(&[], Scope::full_if(whole), everywhere);
    match known {
        Some(known) if !whole => test = known,
        Some(known) => test.include(&known),
        None => {}
    }
    test.status_is_true |= extra.is_empty();
    Some(Action::Test(test))
}

/// If `call` is the declared command `text`: the directory that it covers, and the words it adds.
fn matched(
    text: &str,
    call: &Invocation,
    context: &Context,
) -> Option<(Option<PathBuf>, Vec<Word>)> {
    if !text.contains(call.program()) {
        return None;
    }
    let words = split(text);
    let mut home = context.root.map(PathBuf::from);
    let mut steps = Vec::new();
    for step in words.split(|word| word.text == "&&" || word.text == ";") {
        match step {
            [cd, dir] if cd.text == "cd" => home = home.map(|home| join(&home, &dir.text)),
            step => steps.push(Invocation {
                words: own_words(step),
                dir: home.clone(),
                ..Invocation::default()
            }),
        }
    }
    let mut wanted = main_step(steps, context)?;
    let moves = wanted.dir.as_deref() != context.root;
    wanted.dir = wanted.dir.or(call.dir.clone());
    let is_same = |(ours, word): (&Word, &Word)| match is_path(ours) || is_path(word) {
        true => wanted
            .path(ours)
            .is_some_and(|path| call.path(word) == Some(path)),
        false => ours.text == word.text,
    };
    let extra = call
        .words
        .get(wanted.words.len()..)
        .filter(|_| !wanted.words.is_empty())?;
    let same_words = wanted.words.iter().zip(&call.words).all(is_same);
    // A command with no path in it is the same command anywhere, but covers only where it runs.
    let by_path = wanted.words.iter().any(is_path);
    let dir = if by_path { &wanted.dir } else { &call.dir };
    (same_words && (!moves || *dir == wanted.dir)).then(|| (dir.clone(), extra.to_vec()))
}

fn is_path(word: &Word) -> bool {
    word.text.contains('/')
}

/// A step's words, less its variables, pipes and redirections.
fn own_words(step: &[Word]) -> Vec<Word> {
    let words = step.iter().skip_while(|word| word.assignment().is_some());
    let is_redirection = |text: &str| text.trim_start_matches(['1', '2', '&']).starts_with('>');
    let own = words.take_while(|word| !listed("| ||", &word.text) && !is_redirection(&word.text));
    own.cloned().collect()
}

/// The step that a declaration stands for. Of several it is the last that may run tests, so that the
/// `mypy` of `./check && mypy` is no test run; and none if the tables know that step already.
fn main_step(mut steps: Vec<Invocation>, context: &Context) -> Option<Invocation> {
    if steps.len() == 1 {
        return steps.pop();
    }
    let undeclared = Context {
        test_commands: &[],
        formatters: &[],
        ..*context
    };
    for step in steps.into_iter().rev() {
        match classify_wrapped(step.clone(), &undeclared) {
            Action::Unknown { .. } => return Some(step),
            Action::Test(_) => return None,
            _ => {}
        }
    }
    None
}
