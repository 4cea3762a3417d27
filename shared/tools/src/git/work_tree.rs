//! The commands that write the work tree.

use sage_staging::{Adds, Takes};

use super::globals::Globals;
use super::options::Options;
use super::pathspec::{Named, cannot_be_revision};
use super::{GitAction, stage, tables};
use crate::{Word, Written};

pub const REWRITES: GitAction = GitAction::Rewrites(Written::Anything);
pub const SWITCHES: GitAction = GitAction::Switches(Written::Anything);

fn is_head(word: &Word) -> bool {
    word.text == "HEAD" || word.text == "@"
}

/// A switch to the commit that is checked out already writes nothing, unless it is forced.
fn switch_to(options: &Options, start: Option<&Word>) -> GitAction {
    if start.is_none_or(is_head) && !options.has("force discard-changes") {
        GitAction::Quiet
    } else {
        SWITCHES
    }
}

pub fn checkout(git: &Globals, options: &Options) -> GitAction {
    let operands = &options.operands[..];
    let picks_files = options.has("ours theirs patch pathspec-from-file");
    let paths = match (options.dashes, operands) {
        (Some(at), _) => &operands[at..],
        (None, [first, ..]) if cannot_be_revision(first) => operands,
        (None, [_]) if !picks_files => &[],
        (None, [first, rest @ ..]) if is_head(first) => rest,
        // The first may be a revision. To count it as a path too loses nothing.
        (None, _) => operands,
    };
    if paths.is_empty() && !picks_files {
        return switch_to(options, operands.first().copied());
    }
    if options.has("patch") && options.dashes.is_none() {
        return REWRITES;
    }
    let from_head = match &operands[..operands.len() - paths.len()] {
        [source] => is_head(source).then_some(true),
        _ => (options.dashes.is_some()
            || paths.first().is_some_and(|first| cannot_be_revision(first)))
        .then_some(false),
    };
    stage::overwrite(git, options, Named::read(git, options, paths), from_head)
}

pub fn switch(_: &Globals, options: &Options) -> GitAction {
    if options.has("orphan") {
        return SWITCHES;
    }
    switch_to(options, options.operands.first().copied())
}

pub fn merge(git: &Globals, options: &Options) -> GitAction {
    sequence(git, options).unwrap_or(SWITCHES)
}

pub fn pick(git: &Globals, options: &Options) -> GitAction {
    sequence(git, options).unwrap_or(REWRITES)
}

/// The options that go on with, or give up, an operation that stopped at a conflict.
fn sequence(git: &Globals, options: &Options) -> Option<GitAction> {
    match options.choice("continue quit abort")? {
        ("continue", true) => Some(stage::commits(Takes::Index, false, git.skips_hooks())),
        ("quit", true) => Some(GitAction::Quiet),
        ("abort", true) => Some(SWITCHES),
        _ => None,
    }
}

pub fn apply(git: &Globals, options: &Options) -> GitAction {
    if options.has("check stat numstat summary") && !options.has("apply") {
        GitAction::Quiet
    } else if options.has("cached") {
        // The usual way to stage some hunks with no terminal, so it is read like `add -p`.
        stage::add_all(git, Adds::TRACKED)
    } else {
        REWRITES
    }
}

pub fn clean(git: &Globals, options: &Options) -> GitAction {
    // `-X` deletes only ignored files.
    if options.has("dry-run X") {
        return GitAction::Quiet;
    }
    let here = Word::literal(".");
    let paths = match &options.operands[..] {
        [] => &[&here],
        paths => paths,
    };
    GitAction::Rewrites(Named::read(git, options, paths).written(git))
}

pub fn stash(git: &Globals, args: &[Word]) -> GitAction {
    let push_args = match args.first().map(|word| word.text.as_str()) {
        Some("list" | "show" | "drop" | "clear" | "create" | "store" | "export" | "import") => {
            return GitAction::Quiet;
        }
        Some("push") => &args[1..],
        Some(word) if !word.starts_with('-') => return REWRITES,
        _ => args,
    };
    match Options::read(tables::STASH_PUSH, push_args) {
        Some(options) => {
            GitAction::Rewrites(Named::read(git, &options, &options.operands).written(git))
        }
        None => GitAction::Quiet,
    }
}
