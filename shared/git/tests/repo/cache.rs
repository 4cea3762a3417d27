//! The stat cache. A clean filter counts how often a file is read.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use sage_git::Repo;
use sage_policy::{BlobId, Content, RepoPath};

use crate::sandbox::Sandbox;

/// An untracked `data.bin`, old enough to be cached.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(
        "git config filter.spy.clean \"echo >> $PWD/../reads; cat\" && echo one > data.bin \
        && echo 'data.bin filter=spy' > .gitattributes",
    );
    settle();
    sandbox
}

fn settle() {
    std::thread::sleep(Duration::from_millis(80));
}

/// How many times one snapshot reads the file.
fn reads(sandbox: &Sandbox) -> usize {
    fs::write(sandbox.outside("reads"), "").unwrap();
    sandbox.open().snapshot().unwrap();
    fs::read(sandbox.outside("reads")).unwrap().len()
}

fn files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.outside("cache")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_file_is_read_once() {
    let sandbox = sandbox();
    assert_eq!([reads(&sandbox), reads(&sandbox)], [1, 0]);
    sandbox.check_snapshot("");
}

#[test]
fn no_directory_means_no_writing() {
    let sandbox = sandbox();
    Repo::open(&sandbox.location(), None)
        .unwrap()
        .snapshot()
        .unwrap();
    let missing = sandbox.outside("cache/missing");
    Repo::open(&sandbox.location(), Some(&missing))
        .unwrap()
        .snapshot()
        .unwrap();
    assert!(files(&sandbox).is_empty());
}

#[test]
fn whatever_changes_the_id_is_noticed() {
    for change in [
        "touch -r data.bin ../then && echo two > data.bin && touch -r ../then data.bin",
        "echo two > ../new && touch -r data.bin ../new && mv ../new data.bin",
        "git config filter.spy.clean 'tr a-z A-Z'",
        "git config core.autocrlf input",
        "echo '* text' >> .gitattributes",
        "echo '* text' > src/.gitattributes",
        "mkdir .git/info && echo '* text' > .git/info/attributes",
    ] {
        let sandbox = sandbox();
        sandbox.sh(r"printf 'x\r\n' > src/deep/new.py");
        settle();
        let before = sandbox.open().snapshot().unwrap();
        sandbox.sh(change);
        settle();
        sandbox.check_snapshot(change);
        assert_ne!(sandbox.open().snapshot().unwrap(), before, "{change}");
    }
}

#[test]
fn a_damaged_cache_is_made_afresh() {
    let sandbox = sandbox();
    reads(&sandbox);
    let file = &files(&sandbox)[0];
    let whole = fs::read(file).unwrap();
    let mut flipped = whole.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for damaged in [&[][..], &whole[..whole.len() - 1], &flipped] {
        fs::write(file, damaged).unwrap();
        assert_eq!([reads(&sandbox), reads(&sandbox)], [1, 0]);
    }
}

#[test]
fn symlinks_are_not_followed() {
    let sandbox = sandbox();
    reads(&sandbox);
    let file = files(&sandbox).remove(0);
    sandbox.sh(&format!(
        "mv {0} ../moved && cp ../moved ../copy && ln -s ../moved {0}",
        file.display()
    ));
    assert_eq!(reads(&sandbox), 1);
    assert!(!file.is_symlink());
    sandbox.sh(
        "cmp ../moved ../copy && rm -r ../cache && mkdir ../elsewhere && ln -s elsewhere ../cache",
    );
    reads(&sandbox);
    assert!(files(&sandbox).is_empty());
}

#[test]
fn out_of_time_an_untracked_file_is_known_by_its_stamp() {
    let sandbox = sandbox();
    sandbox.sh("echo 2 >> a.py");
    settle();
    let snapshot = || {
        sandbox
            .open()
            .with_patience(Duration::ZERO)
            .snapshot()
            .unwrap()
    };
    let id = |path: &str| {
        snapshot()
            .changes
            .get(&RepoPath::new(path))
            .cloned()
            .unwrap()
    };
    let (hurried, real) = (snapshot(), sandbox.sh("git hash-object a.py"));
    assert_eq!(id("a.py"), Content::Blob(BlobId::new(real)));
    assert_eq!(reads(&sandbox), 0);
    assert_eq!(sandbox.open().snapshot().unwrap(), hurried);
    let before = id("data.bin");
    sandbox.sh("echo two > data.bin");
    assert_ne!(id("data.bin"), before);
}
