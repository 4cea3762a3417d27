//! The commands that a project's config or manifest declares.

use std::path::PathBuf;

use sage_policy::Scope;

use super::args::split;
use super::paths::{join, place};
use super::{classify, no_test, unwrap};
use crate::{Action, Context, Invocation, TestCall, Word};

/// What `call` does, if it is one of `verify.test_commands` or `verify.formatters`.
pub fn declared(call: &Invocation, context: &Context) -> Option<Action> {
    let find = |commands: &[String]| {
        commands
            .iter()
            .find_map(|text| matched(text, call, context))
    };
    let asks = |extra: &[Word], options: &str| {
        extra
            .iter()
            .any(|it| super::names::listed(options, &it.text))
    };
    let Some((dir, extra)) = find(context.test_commands) else {
        let (_, extra) = find(context.formatters)?;
        return Some(if asks(&extra, "--help -h --version --check") {
            Action::Quiet
        } else {
            Action::Format
        });
    };
    if asks(&extra, "--help -h --version") {
        return Some(no_test("asked for its help or version, it runs no tests"));
    }
    // A declared command that is also a known runner keeps its dry forms and its way of reporting.
    let undeclared = Context {
        test_commands: &[],
        ..*context
    };
    let known = match classify(&unwrap(call.clone(), &undeclared).call, &undeclared) {
        Action::NoTest(reason) if !extra.is_empty() => return Some(Action::NoTest(reason)),
        Action::Test(test) => Some(test),
        _ => None,
    };
    let whole = extra.is_empty() || known.as_ref().is_some_and(|test| test.scope == Scope::Full);
    let everywhere: Vec<_> = dir.into_iter().map(|dir| place(dir, None, true)).collect();
    let scope = if whole { Scope::Full } else { Scope::Targeted };
    let mut test = TestCall::new(&[], scope, everywhere);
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
            step => steps.push((step, home.clone())),
        }
    }
    let (last, home) = main_step(steps, context)?;
    let moves = home.as_deref() != context.root;
    let is_plumbing = |word: &&Word| {
        word.text == "|"
            || word.text == "||"
            || word
                .text
                .trim_start_matches(['1', '2', '&'])
                .starts_with('>')
    };
    let own = last
        .iter()
        .skip_while(|word| word.assignment().is_some())
        .take_while(|word| !is_plumbing(word));
    let wanted = Invocation {
        words: own.cloned().collect(),
        dir: home.clone().or(call.dir.clone()),
        ..Invocation::default()
    };
    let is_same = |(wanted_word, word): (&Word, &Word)| match wanted_word.text.contains('/')
        || word.text.contains('/')
    {
        true => wanted
            .path(wanted_word)
            .is_some_and(|path| call.path(word) == Some(path)),
        false => wanted_word.text == word.text,
    };
    let by_path = wanted.words.iter().any(|word| word.text.contains('/'));
    let extra = call
        .words
        .get(wanted.words.len()..)
        .filter(|_| !wanted.words.is_empty())?;
    let same_words = wanted.words.iter().zip(&call.words).all(is_same);
    // A command with no path in it is the same command anywhere, but covers only where it runs.
    let dir = if by_path {
        wanted.dir.clone()
    } else {
        call.dir.clone()
    };
    (same_words && (!moves || dir == wanted.dir)).then(|| (dir, extra.to_vec()))
}

/// A step of a declaration, and the directory that it runs in.
type Part<'a> = (&'a [Word], Option<PathBuf>);

/// The step that a declaration stands for. Of several it is the last that may run tests, so that the
/// `mypy` of `./check && mypy` is no test run; and none if the tables know that step already.
fn main_step<'a>(mut steps: Vec<Part<'a>>, context: &Context) -> Option<Part<'a>> {
    if steps.len() == 1 {
        return steps.pop();
    }
    let undeclared = Context {
        test_commands: &[],
        formatters: &[],
        ..*context
    };
    for (words, dir) in steps.into_iter().rev() {
        let own = words.iter().skip_while(|word| word.assignment().is_some());
        let call = Invocation {
            words: own.cloned().collect(),
            dir: dir.clone(),
            ..Invocation::default()
        };
        match classify(&unwrap(call, &undeclared).call, &undeclared) {
            Action::Unknown { .. } => return Some((words, dir)),
            Action::Test(_) => return None,
            _ => {}
        }
    }
    None
}
