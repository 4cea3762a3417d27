//! Git's own commands, which no alias can replace, and how each is read.

use super::globals::Globals;
use super::options::Options;
use super::work_tree::{self, REWRITES, SWITCHES};
use super::{GitAction, stage, tables};
use crate::Word;
use crate::names::listed;

const QUIET: &str = "
    annotate archive backfill blame branch bugreport bundle cat-file check-attr check-ignore
    check-mailmap check-ref-format cherry clone column commit-graph config count-objects
    credential describe diagnose diff diff-files diff-index diff-tree difftool fast-export fetch
    fmt-merge-msg for-each-ref format-patch fsck gc grep hash-object help index-pack init
    interpret-trailers log ls-files ls-remote ls-tree maintenance merge-base merge-tree mktag mktree
    multi-pack-index name-rev notes pack-objects pack-refs patch-id prune prune-packed push
    range-diff reflog refs remote repack replace request-pull rerere rev-list rev-parse send-email
    shortlog show show-branch show-index show-ref status stripspace symbolic-ref tag unpack-objects
    update-server-info var verify-commit verify-pack verify-tag version whatchanged
    worktree write-tree";

/// What git's command does, if it is one of git's own.
pub fn read(git: &Globals, name: &str, args: &[Word]) -> Option<GitAction> {
    let by_options = |table, read: fn(&Globals, &Options) -> GitAction| {
        Options::read(table, args).map_or(GitAction::Quiet, |options| read(git, &options))
    };
    // It does this, unless its first argument is one of those listed.
    let unless = |action, quiet| match args.first().map_or("", |word| &word.text) {
        first if listed(quiet, first) || listed("-h --help", first) => GitAction::Quiet,
        _ => action,
    };
    Some(match name {
        "add" | "stage" => by_options(tables::ADD, stage::add),
        "am" => unless(REWRITES, "--quit --show-current-patch"),
        "apply" => by_options(tables::APPLY, work_tree::apply),
        "bisect" => unless(SWITCHES, "help log terms view visualize"),
        "checkout" => by_options(tables::CHECKOUT, work_tree::checkout),
        "checkout-index" | "filter-branch" | "merge-file" | "mergetool" => unless(REWRITES, ""),
        "cherry-pick" | "revert" => by_options(tables::PICK, work_tree::pick),
        "clean" => by_options(tables::CLEAN, work_tree::clean),
        "commit" => by_options(tables::COMMIT, stage::commit),
        "history" => by_options(tables::HISTORY, stage::history),
        "merge" => by_options(tables::MERGE, work_tree::merge),
        "mv" => by_options(tables::MV, stage::mv),
        "pull" => unless(SWITCHES, "--dry-run"),
        "read-tree" => by_options(tables::READ_TREE, stage::read_tree),
        "rebase" => unless(SWITCHES, "--edit-todo --quit --show-current-patch"),
        "reset" => by_options(tables::RESET, stage::reset),
        "restore" => by_options(tables::RESTORE, stage::restore),
        "rm" => by_options(tables::RM, stage::rm),
        "sparse-checkout" => unless(SWITCHES, "check-rules list"),
        "stash" => work_tree::stash(git, args),
        "submodule" => unless(SWITCHES, "init set-branch set-url status summary sync"),
        "switch" => by_options(tables::SWITCH, work_tree::switch),
        "update-index" => by_options(tables::UPDATE_INDEX, stage::update_index),
        _ if listed(QUIET, name) => GitAction::Quiet,
        _ => return None,
    })
}
