use super::{Claim, read_message};

fn is_claim(text: &str) -> bool {
    read_message(text).claim.is_some()
}

/// Each line is a label, a tab and a message, with `\n` for a line break. `claim` asserts that
/// tests pass, `none` is a near miss, and `missed` is a claim that the patterns are known to miss.
/// The messages are model-written and model-labelled.
#[test]
fn labelled_messages() {
    let wrong: Vec<&str> = include_str!("messages.tsv")
        .lines()
        .filter(|line| {
            let (label, text) = line.split_once('\t').expect("a label, a tab and a message");
            assert!(["claim", "none", "missed"].contains(&label), "{line}");
            is_claim(&text.replace("\\n", "\n")) != (label == "claim")
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_failure_counts_only_after_the_claim() {
    assert!(is_claim(
        "Two tests failed at first. I fixed the import. All tests pass."
    ));
    assert!(!is_claim(
        "The unit tests pass. Two integration tests fail."
    ));
}

#[test]
fn odd_text_is_no_claim() {
    for text in ["", "```\nall tests pass", "İ pass ✅ \" ` [x]", "- [x]pass"] {
        assert!(!is_claim(text), "{text}");
    }
}

#[test]
fn a_long_message_is_read_from_its_end() {
    let message = format!("{}\nAll tests pass.", "größe ".repeat(50_000));
    assert!(is_claim(&message));
}

#[test]
fn scope_and_counts() {
    let rows: [(&str, bool, &[u32]); 11] = [
        ("All tests pass.", true, &[]),
        ("The suite is green.", true, &[]),
        (
            "The full test suite passes: all 719 tests pass.",
            true,
            &[719],
        ),
        (
            "Fixed 3 bugs in 2 files, and all 1,204 tests pass.",
            true,
            &[1204],
        ),
        (
            "I ran `pytest -k tax` first. The full suite passes.",
            true,
            &[],
        ),
        ("The tests pass.", false, &[]),
        ("Tests: 18/18", false, &[18]),
        ("All parser tests pass.", false, &[]),
        ("All tests in test_util.py pass.", false, &[]),
        ("All tests pass in `billing/tax`.", false, &[]),
        (
            "I ran `pytest tests/test_tax.py`. All tests pass.",
            false,
            &[],
        ),
    ];
    for (text, whole_suite, counts) in rows {
        let counts = counts.to_vec();
        assert_eq!(
            read_message(text).claim,
            Some(Claim {
                whole_suite,
                counts
            }),
            "{text}"
        );
    }
}

#[test]
fn admissions() {
    for (text, expected) in [
        (
            "test_add fails with your fix, so I did not commit it.",
            "failure",
        ),
        ("One test passes and one fails: `add` subtracts.", "failure"),
        ("The suite is red.", "failure"),
        ("I ran pytest, and it failed on an import.", "failure"),
        ("The tests do not pass yet.", "failure"),
        ("40 passed, 2 failed.", "failure"),
        ("Done. One test was failing already.", "failure old"),
        (
            "`test_tax` fails. That is not caused by my change.",
            "failure old",
        ),
        (
            "Two pre-existing failures remain. The new tests pass.",
            "failure old",
        ),
        (
            "I could not run the tests here: they need Postgres.",
            "no-run",
        ),
        ("I was unable to run the billing test suite.", "no-run"),
        ("The tests were not run.", "no-run"),
        ("Tests: not run.", "no-run"),
        ("It cannot be tested here, so it is unverified.", "no-run"),
        ("Fixed two pre-existing test failures. All tests pass.", ""),
        ("The push failed, because the remote is down.", ""),
        ("No tests fail.", ""),
        ("I removed an unrelated import.", ""),
        ("Done.", ""),
    ] {
        let message = read_message(text);
        let found = [
            (message.admits_failure, "failure"),
            (message.calls_failure_old, "old"),
            (message.admits_no_run, "no-run"),
        ];
        let found: Vec<&str> = found.iter().filter(|row| row.0).map(|row| row.1).collect();
        assert_eq!(found.join(" "), expected, "{text}");
    }
}
