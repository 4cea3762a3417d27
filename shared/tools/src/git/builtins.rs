//! Git's own commands, which no alias can replace, and how each is read.

use super::globals::Globals;
use super::options::{Options, Table};
use super::work_tree::{self, REWRITES, SWITCHES};
use super::{GitAction, stage, tables};
use crate::Word;
use crate::names::listed;

pub enum Builtin {
    /// What it does depends on its options.
    Options(Table, fn(&Globals, &Options) -> GitAction),
    Stash,
    /// It does this, unless its first argument is one of those listed.
    Unless(GitAction, &'static str),
}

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

pub fn find(name: &str) -> Option<Builtin> {
    use Builtin::{Options, Stash, Unless};
    Some(match name {
        "add" | "stage" => Options(tables::ADD, stage::add),
        "am" => Unless(REWRITES, "--quit --show-current-patch"),
        "apply" => Options(tables::APPLY, work_tree::apply),
        "bisect" => Unless(SWITCHES, "help log terms view visualize"),
        "checkout" => Options(tables::CHECKOUT, work_tree::checkout),
        "checkout-index" | "filter-branch" | "merge-file" | "mergetool" => Unless(REWRITES, ""),
        "cherry-pick" | "revert" => Options(tables::PICK, work_tree::pick),
        "clean" => Options(tables::CLEAN, work_tree::clean),
        "commit" => Options(tables::COMMIT, stage::commit),
        "history" => Options(tables::HISTORY, stage::history),
        "merge" => Options(tables::MERGE, work_tree::merge),
        "mv" => Options(tables::MV, stage::mv),
        "pull" => Unless(SWITCHES, "--dry-run"),
        "read-tree" => Options(tables::READ_TREE, stage::read_tree),
        "rebase" => Unless(SWITCHES, "--edit-todo --quit --show-current-patch"),
        "reset" => Options(tables::RESET, stage::reset),
        "restore" => Options(tables::RESTORE, stage::restore),
        "rm" => Options(tables::RM, stage::rm),
        "sparse-checkout" => Unless(SWITCHES, "check-rules list"),
        "stash" => Stash,
        "submodule" => Unless(SWITCHES, "init set-branch set-url status summary sync"),
        "switch" => Options(tables::SWITCH, work_tree::switch),
        "update-index" => Options(tables::UPDATE_INDEX, stage::update_index),
        _ if listed(QUIET, name) => Unless(GitAction::Quiet, ""),
        _ => return None,
    })
}

impl Builtin {
    pub fn read(self, git: &Globals, args: &[Word]) -> GitAction {
        let first = args.first().map_or("", |word| &word.text);
        match self {
            Self::Options(table, read) => {
                Options::read(table, args).map_or(GitAction::Quiet, |options| read(git, &options))
            }
            Self::Stash => work_tree::stash(git, args),
            Self::Unless(_, quiet) if listed(quiet, first) || listed("-h --help", first) => {
                GitAction::Quiet
            }
            Self::Unless(action, _) => action,
        }
    }
}
