//! The smaller questions.

use sage_git::{HooksDir, REPO_VARIABLES, Repo, locate};
use sage_policy::{BlobId, Content, RepoPath, TreeId};

use crate::sandbox::{Sandbox, names};

#[test]
fn locating() {
    let sandbox = Sandbox::new();
    sandbox.sh("git worktree add -q ../side && ln -s repo/src ../link && mkdir docs/.git");
    let main = sandbox.location();
    assert_eq!(
        (&main.work_tree, &main.main_work_tree),
        (&sandbox.root, &sandbox.root)
    );
    for dir in [
        "repo/src/not/there",
        "repo/.git/refs",
        "repo/docs",
        "repo/a.py",
        "link",
    ] {
        assert_eq!(locate(&sandbox.outside(dir)).as_ref(), Some(&main), "{dir}");
    }
    let side = locate(&sandbox.outside("side/src")).unwrap();
    assert_eq!(side.work_tree, sandbox.outside("side"));
    assert_eq!(side.main_work_tree, sandbox.root);
    assert_eq!(side.git_dir, main.git_dir.join("worktrees/side"));
    assert_eq!(side.common_dir, main.git_dir);
    assert_eq!(locate(&sandbox.outside("cache")), None);
}

#[test]
fn trees() {
    let sandbox = Sandbox::new();
    let old = sandbox.head();
    sandbox.sh("chmod +x b.py && git mv src/deep lib && echo 1 >> a.py && git commit -qam m");
    let new = sandbox.head();
    for (_, repo) in sandbox.both() {
        assert_eq!(
            names(repo.diff(&old, &new).unwrap().keys()),
            ["a.py", "lib/e.py", "src/deep/e.py"]
        );
        assert_eq!(
            names(&repo.files(&new).unwrap()).join("\n"),
            sandbox.sh("git ls-files")
        );
        let content = |path| repo.content(&new, &RepoPath::new(path)).unwrap();
        assert_eq!(
            content("src/c.py"),
            Content::Blob(BlobId::new(sandbox.sh("git rev-parse HEAD:src/c.py")))
        );
        for path in ["", "src", "none", "a.py/inside", "*.py"] {
            assert_eq!(content(path), Content::Absent, "{path}");
        }
        for unknown in ["1".repeat(40), "--output=x".to_owned(), String::new()] {
            assert!(repo.diff(&TreeId(unknown), &new).is_err());
        }
    }
}

#[test]
fn the_index_that_a_hook_is_given() {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"mkdir .git/hooks && printf '#!/bin/sh\ncp "$GIT_INDEX_FILE" ../given; false' > .git/hooks/pre-commit \
        && chmod +x .git/hooks/pre-commit && echo 1 | tee -a a.py b.py new.py && git add a.py \
        && git add -N new.py && git rm -q --cached src/c.py && git rm -q docs/f.md && ! git commit -m m b.py"#);
    for (_, repo) in sandbox.both() {
        let staged =
            |file: Option<&str>| names(repo.staged(file.map(AsRef::as_ref)).unwrap().keys());
        assert_eq!(staged(None), ["a.py", "docs/f.md"]);
        assert_eq!(staged(Some(".git/index")), ["a.py", "docs/f.md"]);
        assert_eq!(staged(Some("../given")), ["b.py"]);
    }
}

#[test]
fn ignored_paths() {
    let sandbox = Sandbox::new();
    sandbox.sh("touch kept.log && git add -f kept.log && mkdir src/build");
    for (name, repo) in sandbox.both() {
        let is_ignored = |path| repo.is_ignored(&RepoPath::new(path)).unwrap();
        for path in ["x.log", ":x.log", "build/not/there.py", "src/build"] {
            assert!(is_ignored(path), "{name}: {path}");
        }
        for path in ["", "kept.log", "a.py", "new.py", "src"] {
            assert!(!is_ignored(path), "{name}: {path}");
        }
    }
}

#[test]
fn aliases() {
    let sandbox = Sandbox::new();
    sandbox.sh("git config alias.Save 'commit -a'");
    for (_, repo) in sandbox.both() {
        assert_eq!(repo.alias("saVe").as_deref(), Some("commit -a"));
        for name in ["other", "", "a b", "$x"] {
            assert_eq!(repo.alias(name), None);
        }
    }
}

#[test]
fn where_hooks_are() {
    let mut sandbox = Sandbox::new();
    let check = |sandbox: &Sandbox, path: &str| {
        let expected = HooksDir {
            path: sandbox.outside(path),
            global: false,
        };
        for (name, repo) in sandbox.both() {
            assert_eq!(repo.hooks_dir().unwrap(), expected, "{name}");
        }
    };
    check(&sandbox, "repo/.git/hooks");
    sandbox.sh("git worktree add -q ../side");
    sandbox.root = sandbox.outside("side");
    check(&sandbox, "repo/.git/hooks");
    sandbox.sh("git config core.hooksPath .husky/_");
    check(&sandbox, "side/.husky/_");
    sandbox.sh("git config core.hooksPath '~/hooks'");
    check(&sandbox, "/nonexistent/hooks");
}

#[test]
fn commits_since_a_mark() {
    for options in [
        "",
        "--ref-format=reftable",
        "--ref-format=reftable --object-format=sha256",
    ] {
        let mut sandbox = Sandbox::init(options);
        let empty = TreeId(sandbox.sh("git mktree </dev/null"));
        assert_eq!(
            sandbox
                .open()
                .commits_since(0, std::time::SystemTime::now())
                .unwrap()[0]
                .before,
            empty
        );
        for place in ["repo", "side"] {
            sandbox.root = sandbox.outside(place);
            let (mark, start) = (sandbox.location().reflog_mark(), sandbox.head());
            sandbox.sh("git checkout -q --detach && git reset -q --hard && git stash list");
            assert_eq!(
                sandbox
                    .open()
                    .commits_since(mark, std::time::SystemTime::now())
                    .unwrap(),
                []
            );
            let first = sandbox.sh("echo 1 >> a.py && git commit -qam one && git rev-parse HEAD");
            let middle = sandbox.head();
            sandbox.sh("echo 1 >> b.py && git commit -qa --amend -m two && git pack-refs --all");
            for (_, repo) in sandbox.both() {
                let landed = repo
                    .commits_since(mark, std::time::SystemTime::now())
                    .unwrap();
                let trees: Vec<_> = landed.iter().map(|one| [&one.before, &one.after]).collect();
                assert_eq!(
                    trees,
                    [[&start, &middle], [&middle, &sandbox.head()]],
                    "{options}"
                );
                assert_eq!(landed[0].commit.0, first);
                assert_eq!(
                    repo.commits_since(
                        sandbox.location().reflog_mark(),
                        std::time::SystemTime::now()
                    )
                    .unwrap(),
                    []
                );
                assert_eq!(
                    repo.commits_since(u64::MAX, std::time::SystemTime::now())
                        .unwrap(),
                    []
                );
            }
            sandbox.sh("git reflog expire --expire=now --all");
            assert_eq!(
                sandbox
                    .open()
                    .commits_since(mark, std::time::SystemTime::now())
                    .unwrap(),
                []
            );
            sandbox.try_sh("git worktree add -q ../side");
        }
    }
}

#[test]
fn damage_is_an_error_and_no_panic() {
    for damage in [
        "echo junk > .git/index",
        "truncate -s 20 .git/index",
        ": > .git/index",
        "rm -r .git/objects/??",
        "echo '[' >> .git/config",
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh(damage);
        let snapshot = Repo::open(&sandbox.location(), None).and_then(|repo| repo.snapshot());
        assert!(snapshot.is_err(), "{damage}");
    }
}

#[test]
fn every_variable_that_git_calls_local_is_listed() {
    for name in Sandbox::new().sh("git rev-parse --local-env-vars").lines() {
        assert!(REPO_VARIABLES.contains(&name), "{name}");
    }
}

#[test]
fn unpushed_commits_are_as_git_lists_them() {
    let sandbox = Sandbox::new();
    let commit = "git commit -q --allow-empty -m";
    // Each step, how many commits are then unpushed, and whether gix finds them alone.
    for (step, count, by_gix) in [
        (format!("{commit} one"), 2, false),
        (
            "git update-ref refs/remotes/origin/main @".to_owned(),
            0,
            true,
        ),
        (format!("{commit} two && {commit} three"), 2, true),
        (
            format!(
                "git checkout -qb side @^ && {commit} side && git update-ref refs/remotes/fork/side @ && git checkout -q main"
            ),
            1,
            true,
        ),
        (
            "git pack-refs --all && git commit-graph write --reachable".to_owned(),
            1,
            true,
        ),
        ("git merge -q --no-edit side".to_owned(), 2, false),
    ] {
        sandbox.sh(&step);
        for name in ["HEAD", "main"] {
            let [(_, gix), (_, git)] = sandbox.both();
            let [ours, theirs] = [&gix, &git].map(|repo| repo.unpushed(name).unwrap());
            assert_eq!(
                (ours.commits.len(), gix.git_runs() == 0),
                (count, by_gix),
                "{step}"
            );
            assert_eq!(
                (ours.commits, ours.boundary),
                (theirs.commits, theirs.boundary),
                "{step}"
            );
        }
    }
}
