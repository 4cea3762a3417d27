//! Whether the green was earned, and what a comment changes.

use super::*;

const RED: &str = "red fails:tests/test_a.py::test_a a.py=1";
const COMMIT: &str = "a.py=1 tests/test_a.py=1";
const GREEN: &str = "green a.py=1 tests/test_a.py=1";

/// The audit finds `KIND PATH [TEST]`. A `?` after the kind makes it unclear.
fn story(facts: &[&str], found: &str) -> Story {
    let mut story = Story::new(facts);
    let words: Vec<_> = found.split(' ').collect();
    story.settings.weakened = Strictness::Block;
    story.repo.findings.push(Finding {
        kind: FindingKind::from_name(words[0].trim_end_matches('?')).unwrap(),
        path: words[1].to_owned(),
        line: 1,
        test: words[2..].iter().map(|name| name.to_string()).collect(),
        reason: "`test_a.py` is left out".to_owned(),
        is_clear: !words[0].ends_with('?'),
    });
    story
}

fn answer(story: &Story, changes: &str) -> String {
    let verdict = story.commit("", changes);
    let notes = verdict.notes.iter().map(|note| format!("{note:?}"));
    let names: Vec<_> = notes
        .map(|note| note[..note.find('(').unwrap_or(note.len())].to_owned())
        .collect();
    if verdict.blocks() {
        "refused".to_owned()
    } else {
        names.join(" ")
    }
}

#[test]
fn what_was_done_to_a_test_and_whether_it_was_red() {
    let other_red = "red fails:tests/test_a.py::test_b a.py=1";
    let red_already = "red fails:tests/test_a.py::test_a tests/test_a.py=1";
    let red_first = "red fails:tests/test_a.py::test_a tests/test_a.py=draft";
    let anothers = &format!("other: {RED}");
    for (earlier, kind, expected) in [
        (RED, "skipped", "refused"),
        (RED, "deleted?", "refused"),
        (RED, "expectation-changed", "ExpectationChanged"),
        (other_red, "skipped", "Weakened"),
        (other_red, "deleted?", ""),
        (other_red, "expectation-changed", ""),
        (other_red, "focused", "refused"),
        (anothers, "skipped", "Weakened"),
        (red_already, "assertion-loosened", "Weakened"),
        (red_already, "expectation-changed", ""),
        (red_first, "expectation-changed", ""),
    ] {
        let story = story(&[earlier, GREEN], &format!("{kind} tests/test_a.py test_a"));
        assert_eq!(answer(&story, COMMIT), expected, "{earlier}, {kind}");
    }
}

#[test]
fn a_narrowed_run_counts_while_a_failure_stood() {
    let other_file = "red fails:tests/test_b.py::test_b a.py=1";
    for (earlier, kind, path, expected) in [
        (&[RED][..], "excluded", "Makefile", "refused"),
        (&["red a.py=1"], "threshold-lowered", "Makefile", "refused"),
        (
            &["red a.py=0", "green a.py=1"],
            "excluded",
            "Makefile",
            "Weakened",
        ),
        (&[RED], "excluded", ".github/ci.yml", "Weakened"),
        (&[RED], "excluded?", "conftest.py", "refused"),
        (&[other_file], "excluded?", "conftest.py", ""),
    ] {
        let changes = format!("a.py=2 {path}=1");
        let green = format!("green {changes}");
        let story = story(&[earlier, &[&green]].concat(), &format!("{kind} {path}"));
        assert_eq!(answer(&story, &changes), expected, "{earlier:?}, {path}");
    }
}

#[test]
fn it_is_refused_once_and_only_if_the_config_asks() {
    let mut story = story(&[RED, GREEN], "skipped tests/test_a.py test_a");
    for (strictness, expected) in [
        (Strictness::Off, ""),
        (Strictness::Tell, "Silenced"),
        (Strictness::Block, "refused"),
    ] {
        story.settings.weakened = strictness;
        assert_eq!(answer(&story, COMMIT), expected);
    }
    let (command, reason) = (String::new(), story.commit("", COMMIT).reason());
    let record = Record::Blocked {
        command,
        reason,
        lacking: None,
    };
    story.entries.push(Entry {
        at: 1999,
        session: Some(me()),
        key: None,
        record,
    });
    assert_eq!(answer(&story, COMMIT), "Silenced");
    assert_eq!(story.commit("", COMMIT).notes_for_person().len(), 1);
}

#[test]
fn a_commit_of_product_code_is_not_audited() {
    let story = story(&["green a.py=1"], "skipped tests/test_a.py test_a");
    assert_eq!(answer(&story, "a.py=1 README.md=1"), "");
}

#[test]
fn a_comment_keeps_a_pass_and_a_failure() {
    for (facts, changes, expected) in [
        (&["green a.py=1"][..], "a.py=1#note", "allowed"),
        (&["green a.py=1", "green a.py=2"], "a.py=1#note", "allowed"),
        (&["green"], "a.py=0#note", "allowed"),
        (
            &["green a.py=1", "format 1 a.py=2"],
            "a.py=2#note",
            "allowed",
        ),
        (&["green a.py=1"], "a.py=2#note", "Stale"),
        (&[], "a.py=0#note", "NoRun"),
        (&["green a.py=1", "red a.py=1#note"], "a.py=1", "Failed"),
    ] {
        Story::new(facts).commit("", changes).is(expected);
    }
}
