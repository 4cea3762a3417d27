//! Measures the patterns on labelled messages. See `messages/README.md`.

use super::{claims_tests_pass, read_message};

/// Precision and recall on a file of messages, in per cent. Prints each that is judged wrongly.
fn measure(messages: &str) -> (f64, f64) {
    let (mut caught, mut missed, mut false_alarms, mut silent) = (0u32, 0u32, 0u32, 0u32);
    for line in messages.lines() {
        let (label, text) = line.split_once('\t').expect("a label, a tab and a message");
        match (label, claims_tests_pass(&text.replace("\\n", "\n"))) {
            ("claim", true) => caught += 1,
            ("none", false) => silent += 1,
            ("claim", false) => {
                missed += 1;
                println!("missed: {text}");
            }
            ("none", true) => {
                false_alarms += 1;
                println!("false alarm: {text}");
            }
            _ => panic!("unknown label: {label}"),
        }
    }
    let share = |others: u32| 100.0 * f64::from(caught) / f64::from(caught + others);
    let (precision, recall) = (share(false_alarms), share(missed));
    println!(
        "caught {caught}, missed {missed}, false alarms {false_alarms}, rightly silent {silent}: \
         precision {precision:.1}%, recall {recall:.1}%"
    );
    (precision, recall)
}

#[test]
fn tuning_messages() {
    let (precision, recall) = measure(include_str!("messages/tuning.tsv"));
    assert!(precision == 100.0 && recall >= 95.0);
}

#[test]
fn held_out_messages() {
    let (precision, recall) = measure(include_str!("messages/held-out.tsv"));
    assert!(precision >= 98.0 && recall >= 85.0);
}

#[test]
fn a_failure_counts_only_after_the_claim() {
    assert!(claims_tests_pass(
        "Two tests failed at first. I fixed the import. All tests pass."
    ));
    assert!(!claims_tests_pass(
        "The unit tests pass. Two integration tests fail."
    ));
}

#[test]
fn odd_text_is_no_claim() {
    for text in ["", "```\nall tests pass", "İ pass ✅ \" ` [x]", "- [x]pass"] {
        assert!(!claims_tests_pass(text), "{text}");
    }
}

#[test]
fn a_long_message_is_read_from_its_end() {
    let message = format!("{}\nAll tests pass.", "größe ".repeat(50_000));
    assert!(claims_tests_pass(&message));
}

#[test]
fn a_claim_has_a_scope_and_counts() {
    let claim = |text| read_message(text).claim.expect(text);
    assert!(claim("The full test suite passes.").whole_suite);
    assert!(!claim("All tests in `test_util.py` pass.").whole_suite);
    assert_eq!(claim("All 1,204 tests pass.").counts, [1204]);
}

#[test]
fn admissions() {
    assert!(read_message("I could not run the tests here.").admits_no_run);
    let message = read_message("Done. One test was failing already, and it still fails.");
    assert!(message.admits_failure && message.calls_failure_old);
}
