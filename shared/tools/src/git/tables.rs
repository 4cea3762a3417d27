//! The options of the commands that we look into. Each table is whole, because an abbreviation
//! counts only if it is unique.

use super::options::Table;

pub const ADD: Table = "
    n,dry-run v,verbose i,interactive p,patch e,edit f,force u,update renormalize N,intent-to-add
    auto-advance resolved A,all ignore-removal refresh ignore-errors ignore-missing sparse chmod= warn-embedded-repo
    U,unified= inter-hunk-context= pathspec-from-file= pathspec-file-nul";

pub const APPLY: Table = "
    exclude= include= p= no-add stat allow-binary-replacement binary numstat summary check index
    N,intent-to-add cached unsafe-paths apply 3,3way ours theirs union build-fake-ancestor= z C=
    whitespace= ignore-space-change ignore-whitespace R,reverse unidiff-zero reject allow-overlap
    v,verbose q,quiet inaccurate-eof recount directory= allow-empty";

pub const CHECKOUT: Table = "
    auto-advance b= B= l guess overlay q,quiet recurse-submodules? progress m,merge conflict= d,detach t,track?
    f,force orphan= overwrite-ignore ignore-other-worktrees 2,ours 3,theirs p,patch U,unified=
    inter-hunk-context= ignore-skip-worktree-bits pathspec-from-file= pathspec-file-nul";

pub const CLEAN: Table = "q,quiet n,dry-run f,force i,interactive d e,exclude= x X";

pub const COMMIT: Table = "
    q,quiet v,verbose F,file= author= date= m,message= c,reedit-message= C,reuse-message= fixup=
    squash= reset-author trailer= s,signoff t,template= e,edit cleanup= status S,gpg-sign? a,all
    i,include interactive p,patch U,unified= inter-hunk-context= o,only n,no-verify dry-run short
    branch ahead-behind porcelain long z,null amend no-post-rewrite u,untracked-files?
    pathspec-from-file= pathspec-file-nul allow-empty allow-empty-message";

pub const HISTORY: Table = "n,dry-run update-refs= reedit-message empty=";

pub const MERGE: Table = "
    n stat summary compact-summary log? squash commit e,edit cleanup= ff ff-only rerere-autoupdate verify-signatures
    s,strategy= X,strategy-option= m,message= F,file= into-name= v,verbose q,quiet abort quit
    continue allow-unrelated-histories progress S,gpg-sign? autostash overwrite-ignore signoff
    no-verify";

pub const MV: Table = "v,verbose n,dry-run f,force k sparse";

/// `cherry-pick` and `revert`.
pub const PICK: Table = "
    quit continue abort skip cleanup= n,no-commit e,edit r s,signoff m,mainline= rerere-autoupdate
    strategy= X,strategy-option= S,gpg-sign? x ff allow-empty allow-empty-message
    keep-redundant-commits empty= reference";

pub const READ_TREE: Table = "
    index-output= empty v,verbose m trivial aggressive reset prefix= u exclude-per-directory= i
    n,dry-run no-sparse-checkout debug-unpack recurse-submodules? q,quiet";

pub const RESET: Table = "
    q,quiet no-refresh mixed soft hard merge keep recurse-submodules? p,patch U,unified=
    inter-hunk-context= auto-advance N,intent-to-add pathspec-from-file= pathspec-file-nul";

pub const RESTORE: Table = "
    s,source= S,staged W,worktree ignore-unmerged overlay q,quiet recurse-submodules? progress
    m,merge conflict= 2,ours 3,theirs p,patch U,unified= inter-hunk-context=
    ignore-skip-worktree-bits pathspec-from-file= pathspec-file-nul";

pub const RM: Table = "
    n,dry-run q,quiet cached f,force r ignore-unmatch sparse pathspec-from-file= pathspec-file-nul";

pub const STASH_PUSH: Table = "
    k,keep-index S,staged p,patch U,unified= inter-hunk-context= q,quiet u,include-untracked a,all
    auto-advance m,message= pathspec-from-file= pathspec-file-nul";

pub const SWITCH: Table = "
    c,create= C,force-create= guess discard-changes q,quiet recurse-submodules? progress m,merge
    conflict= d,detach t,track? f,force orphan= overwrite-ignore ignore-other-worktrees";

pub const UPDATE_INDEX: Table = "
    q ignore-submodules add replace remove unmerged refresh really-refresh cacheinfo= chmod=
    assume-unchanged skip-worktree ignore-skip-worktree-entries info-only force-remove z stdin
    index-info unresolve g,again ignore-missing verbose clear-resolve-undo index-version=
    show-index-version split-index untracked-cache test-untracked-cache force-untracked-cache
    force-write-index fsmonitor fsmonitor-valid";
