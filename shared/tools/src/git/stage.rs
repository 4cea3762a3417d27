//! The commands that fill the index and record it.

use sage_staging::{Adds, Form, Pathspecs, SearchMode, Staging, Takes};

use super::GitAction;
use super::globals::Globals;
use super::options::Options;
use super::pathspec::{Named, cannot_be_revision};
use super::work_tree::SWITCHES;
use crate::WordKind;

pub fn commit(git: &Globals, options: &Options) -> GitAction {
    if options.has("dry-run short porcelain long null") {
        return GitAction::Quiet;
    }
    let named = Named::read(git, options, &options.operands);
    let fixup = options.value("fixup");
    let rewords = fixup.is_some_and(|(value, _)| value.starts_with("reword:"));
    let takes = if options.has("all") || git.uses_another_index() {
        Takes::IndexAnd(Pathspecs::everything())
    } else if options.has("include") || !named.exact {
        Takes::IndexAnd(named.or_everything())
    } else if options.has("only") || rewords || !named.is_empty() {
        Takes::Only(named.paths)
    } else {
        Takes::Index
    };
    let skips_hooks = options.turns_off("verify") || git.skips_hooks();
    commits(takes, options.has("amend"), skips_hooks)
}

pub fn commits(takes: Takes, amend: bool, skips_hooks: bool) -> GitAction {
    GitAction::Commit {
        staging: Staging::Commit { takes, amend },
        skips_hooks,
    }
}

/// `git history fixup` folds the index into an earlier commit, and runs no hook.
pub fn history(_: &Globals, options: &Options) -> GitAction {
    match options.operands.first().map(|word| word.text.as_str()) {
        _ if options.has("dry-run") => GitAction::Quiet,
        Some("fixup") => commits(Takes::Index, true, true),
        _ => SWITCHES,
    }
}

/// A step that touches only the index, which matters only if that is the repo's own.
fn stage(git: &Globals, staging: Staging) -> GitAction {
    if git.uses_another_index() {
        GitAction::Quiet
    } else {
        GitAction::Stage(staging)
    }
}

/// What is assumed of a step that changes the index in a way that we cannot follow.
pub fn add_all(git: &Globals, adds: Adds) -> GitAction {
    let paths = Pathspecs::everything();
    stage(git, Staging::Add { paths, adds })
}

pub fn add(git: &Globals, options: &Options) -> GitAction {
    let named = Named::read(git, options, &options.operands);
    let all = options.choice("all ignore-removal");
    let all = all.map(|(name, on)| (name == "all") == on);
    let tracked_only = options.has("update resolved renormalize patch edit");
    let needs_no_paths = all == Some(true) || tracked_only || options.has("interactive");
    if options.has("dry-run refresh") || named.is_empty() && !needs_no_paths {
        return GitAction::Quiet;
    }
    let adds = Adds {
        new: !tracked_only,
        ignored: options.has("force") && !tracked_only && named.exact,
        removals: all != Some(false),
        intent_only: options.has("intent-to-add"),
    };
    let paths = named.or_everything();
    stage(git, Staging::Add { paths, adds })
}

pub fn rm(git: &Globals, options: &Options) -> GitAction {
    let named = Named::read(git, options, &options.operands);
    if options.has("dry-run") || named.is_empty() {
        return GitAction::Quiet;
    }
    let cached = options.has("cached");
    match (named.exact, cached) {
        (true, _) => {
            let paths = named.paths;
            GitAction::Stage(Staging::Remove { paths, cached })
        }
        (false, true) => {
            let (paths, adds) = (named.paths, Adds::TRACKED);
            stage(git, Staging::Add { paths, adds })
        }
        (false, false) => GitAction::Rewrites(named.written(git)),
    }
}

pub fn mv(git: &Globals, options: &Options) -> GitAction {
    let operands = options.operands.split_last();
    let Some((target, sources)) = operands.filter(|_| !options.has("dry-run")) else {
        return GitAction::Quiet;
    };
    let sources = Named::read(git, options, sources);
    let names_dir = target.text.ends_with('/');
    match git.resolve((&target.text, target.kind)) {
        Some(mut target) if sources.exact => {
            if names_dir {
                target.push("");
            }
            let sources = without_wildcards(sources.paths, Form::Plain);
            GitAction::Stage(Staging::Move { sources, target })
        }
        _ => GitAction::Rewrites(Named::read(git, options, &options.operands).written(git)),
    }
}

/// For the commands that take file names, in which only the shell expands anything.
fn without_wildcards(mut paths: Pathspecs, form: Form) -> Pathspecs {
    for spec in &mut paths.0 {
        if spec.form != Form::ShellGlob {
            (spec.form, spec.pattern.search_mode) = (form, SearchMode::Literal);
        }
    }
    paths
}

/// Where the paths or the revision are computed, what is staged is assumed to stay so.
fn unstage(git: &Globals, named: Named, from: Option<(&str, WordKind)>) -> GitAction {
    let (from, kind) = from.unwrap_or(("HEAD", WordKind::Literal));
    if !named.exact || kind == WordKind::Computed {
        return GitAction::Quiet;
    }
    let (paths, from) = (named.or_everything(), from.to_owned());
    stage(git, Staging::Unstage { paths, from })
}

pub fn restore(git: &Globals, options: &Options) -> GitAction {
    let named = Named::read(git, options, &options.operands);
    if named.is_empty() && named.exact {
        GitAction::Quiet
    } else if options.has("staged") && !options.has("worktree") {
        unstage(git, named, options.value("source"))
    } else {
        let from_index = !options.has("staged source");
        overwrite(git, options, named, from_index.then_some(false))
    }
}

/// Overwrites files of the work tree. That is foreseen if it is known that they come from the index,
/// or `from_head`; other content is new to the work tree.
pub fn overwrite(
    git: &Globals,
    options: &Options,
    named: Named,
    from_head: Option<bool>,
) -> GitAction {
    let is_plain = named.exact && !options.has("ours theirs merge conflict");
    let Some(from_head) = from_head.filter(|_| is_plain) else {
        return GitAction::Rewrites(named.written(git));
    };
    let paths = named.paths;
    stage(git, Staging::Restore { paths, from_head })
}

pub fn reset(git: &Globals, options: &Options) -> GitAction {
    let mode = options.choice("soft mixed hard merge keep");
    let mode = mode.map(|(name, _)| name);
    if matches!(mode, Some("hard" | "merge" | "keep")) {
        return SWITCHES;
    }
    let (revision, paths) = match options.operands.split_first() {
        Some((first, rest)) if options.dashes != Some(0) && !cannot_be_revision(first) => {
            (Some(*first), rest)
        }
        _ => (None, &options.operands[..]),
    };
    let named = Named::read(git, options, paths);
    let to = revision.map_or("HEAD", |word| &word.text).to_owned();
    if !named.exact || revision.is_some_and(|word| word.kind == WordKind::Computed) {
        GitAction::Quiet
    } else if revision.is_some() && options.dashes.is_none() && mode != Some("soft") {
        let all = Named::read(git, options, &options.operands).paths;
        stage(git, Staging::ResetEither { first: to, all })
    } else if named.is_empty() {
        let soft = mode == Some("soft");
        stage(git, Staging::Reset { to, soft })
    } else {
        unstage(git, named, Some((&to, WordKind::Literal)))
    }
}

pub fn read_tree(git: &Globals, options: &Options) -> GitAction {
    match options.operands[..] {
        _ if options.has("dry-run index-output") => GitAction::Quiet,
        _ if options.has("u") => SWITCHES,
        [tree] if !options.has("prefix") => {
            let everything = Named::read(git, options, &[]);
            unstage(git, everything, Some((&tree.text, tree.kind)))
        }
        _ => add_all(git, Adds::ALL),
    }
}

pub fn update_index(git: &Globals, options: &Options) -> GitAction {
    let marks = "assume-unchanged skip-worktree fsmonitor-valid";
    if options.choice(marks).is_some() || options.has("unresolve") {
        return GitAction::Quiet;
    }
    let adds = Adds {
        new: options.has("add"),
        ignored: options.has("add"),
        removals: options.has("remove force-remove"),
        intent_only: false,
    };
    let named = Named::read(git, options, &options.operands);
    if !named.exact || options.has("stdin index-info cacheinfo again") {
        let ignored = false;
        return add_all(git, Adds { ignored, ..adds });
    }
    let paths = without_wildcards(named.paths, Form::FileName);
    if paths.0.is_empty() {
        GitAction::Quiet
    } else if options.has("force-remove") {
        let cached = true;
        stage(git, Staging::Remove { paths, cached })
    } else {
        stage(git, Staging::Add { paths, adds })
    }
}
