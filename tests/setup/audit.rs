//! `sage-verify audit`, on real repos. What counts as a weakening is tested in `sage-audit`.

use sage_harness::Room;
use serde_json::{Value, json};

const TEST: &str = "def test_add():\n    assert add(2, 3) == 5\n";
const SKIP: &str = "sed -i '1i @pytest.mark.skip' tests/test_a.py";
const FOUND: &str =
    "tests/test_a.py:1: skipped: test_add: `@pytest.mark.skip` was added\n1 weakening found\n1";
const NOTHING: &str = "no weakening found\n0";

fn repo() -> Room {
    let room = Room::without_git();
    room.sh(&format!("git init -qb main && mkdir tests && printf '{TEST}' > tests/test_a.py && git add -A && git commit -qm one"));
    room
}

/// What it prints, and then its status.
fn audit(room: &Room, dir: &str, arguments: &str) -> String {
    let line = format!("cd {dir} && sage-verify audit {arguments} 2>&1; echo $?");
    room.sh(&line).trim_end().to_owned()
}

#[test]
fn it_reads_the_uncommitted_change_a_commit_or_a_range() {
    let room = repo();
    assert_eq!(audit(&room, ".", "HEAD"), NOTHING);
    room.sh(&format!("git switch -qc work && {SKIP}"));
    assert_eq!(audit(&room, "tests", ""), FOUND);
    room.sh("git commit -qam skip && git commit -qm later --allow-empty");
    // What the main branch gains meanwhile is not the range's loss.
    room.sh("git switch -q main && echo 'def test_b(): assert other()' > tests/test_b.py");
    room.sh(
        "git add -A && git commit -qm more && git switch -q work && git clone -q --bare . ../bare",
    );
    for (dir, range) in [
        ("tests", "main.."),
        (".", "main...work"),
        ("../bare", "work~1"),
    ] {
        assert_eq!(audit(&room, dir, range), FOUND);
    }
    assert_eq!(audit(&room, ".", ""), NOTHING);
}

#[test]
fn a_changed_expectation_is_listed_and_is_no_failure() {
    let room = repo();
    room.sh("sed -i s/5/6/ tests/test_a.py");
    let printed: Value = serde_json::from_str(&room.sh("sage-verify audit --json")).unwrap();
    let finding = json!({
        "file": "tests/test_a.py", "line": 2, "test": "test_add", "suites": [], "weakening": false,
        "kind": "expectation-changed",
        "reason": "`assert add(2, 3) == 5` became `assert add(2, 3) == 6`",
    });
    assert_eq!(
        printed,
        json!({"version": 1, "findings": [finding], "skipped": []})
    );
}

#[test]
fn it_looks_for_a_deleted_test_in_the_rest_of_the_tree() {
    let room = repo();
    room.sh("cp tests/test_a.py test_b.py && git add -A && git commit -qm copy && git rm -q tests/test_a.py");
    assert_eq!(audit(&room, ".", ""), NOTHING);
    room.sh("rm test_b.py");
    assert!(audit(&room, ".", "").ends_with("2 weakenings found\n1"));
}

#[test]
fn a_file_is_read_however_it_was_saved_or_is_named() {
    let room = repo();
    room.sh(&format!("{SKIP} && sed 's/$/\\r/' tests/test_a.py | iconv -t UTF-16 > ../saved && cp ../saved tests/test_a.py"));
    assert_eq!(audit(&room, ".", ""), FOUND);
    room.sh("head -c 2000000 /dev/zero > tests/test_a.py");
    let named = format!("tests/test_a.py: not audited: it is larger than 1024 KiB\n{NOTHING}");
    assert_eq!(audit(&room, ".", ""), named);
    room.sh("git commit -qam large");
    assert_eq!(audit(&room, ".", "HEAD"), named);
}

#[test]
fn what_git_cannot_read_is_status_2() {
    let room = repo();
    room.sh(&format!(
        "{SKIP} && git commit -qam skip && git clone -q --depth 1 file://$PWD ../shallow"
    ));
    for (dir, range) in [
        (".", "nothing..HEAD"),
        (".", "-- --all"),
        ("../shallow", "HEAD"),
        ("..", ""),
    ] {
        let said = audit(&room, dir, range);
        assert!(
            said.starts_with("sage-verify: ") && said.ends_with("\n2"),
            "{said}"
        );
    }
}

#[test]
fn a_directory_of_that_name_is_still_a_path() {
    let room = repo();
    room.sh(&format!(
        "{SKIP} && mkdir audit && printf 'test:\\n\\tpytest\\n' > audit/Makefile"
    ));
    let said = audit(&room, ".", "--detect-only");
    assert!(
        said.contains("make test") && said.ends_with("\n0"),
        "{said}"
    );
    assert_eq!(audit(&room, ".", "--uncommitted"), FOUND);
}
