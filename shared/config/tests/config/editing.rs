//! Switching on and off changes the switch and nothing else.

use sage_config::{switched_off, switched_on};

use crate::read;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(switched_on(text).unwrap(), expected);
    assert_eq!(switched_on(expected).unwrap(), expected);
    assert!(read(expected).config.hard_enforcement);
    let off = switched_off(expected);
    assert_eq!(
        off,
        expected.replace("enforcement: true", "enforcement: false")
    );
    assert!(!read(&off).config.hard_enforcement);
}

#[test]
fn the_line_is_added() {
    check("", "hard_enforcement: true\n");
    check("a: 1 # note", "a: 1 # note\nhard_enforcement: true\n");
    check("a: 1\r\n", "a: 1\r\nhard_enforcement: true\r\n");
    check(
        "# note: x\n  a: 1\n",
        "# note: x\n  a: 1\n  hard_enforcement: true\n",
    );
    check("a: 1\n...\n", "a: 1\n...\nhard_enforcement: true\n");
    check("a: [\n", "a: [\nhard_enforcement: true\n");
    for kept in [
        "# hard_enforcement: no\n",
        "note: |\n  hard_enforcement: no\n",
    ] {
        check(kept, &format!("{kept}hard_enforcement: true\n"));
    }
}

#[test]
fn the_line_is_changed_in_place() {
    check(
        "a: 1\nhard_enforcement: false  # why\nb: 2",
        "a: 1\nhard_enforcement: true  # why\nb: 2",
    );
    check("Hard_Enforcement : 'no'\r\n", "hard_enforcement: true\r\n");
    check(
        "{a: no, hard_enforcement: no}",
        "{a: no, hard_enforcement: true}",
    );
    check("hard_enforcement:false\n", "hard_enforcement: true\n");
    check(
        "hard_enforcement:\na: 1\n",
        "hard_enforcement: true\na: 1\n",
    );
    check(
        "hard_enforcement: no\nhard_enforcement: off\n",
        "hard_enforcement: true\nhard_enforcement: true\n",
    );
    check(
        "{\n  \"hard_enforcement\": false,\n  \"a\": 1\n}\n",
        "{\n  hard_enforcement: true,\n  \"a\": 1\n}\n",
    );
}

#[test]
fn a_layout_that_a_new_line_would_break_is_refused() {
    for text in ["{a: 1}\n", "hard_enforcement: |\n  no\n  never\n"] {
        let message = switched_on(text).unwrap_err().to_string();
        assert!(message.contains("add `hard_enforcement: true`"), "{text}");
    }
}

#[test]
fn whatever_reads_as_on_can_be_switched_off() {
    for text in [
        "{hard_enforcement: true}",
        "{\"a\": 1, \"hard_enforcement\": true}\n",
        "hard_enforcement:\n  true\n",
        "hard_enforcment: true\n",
        "verify:\n  hard_enforcement: true\n",
    ] {
        assert!(read(text).config.hard_enforcement);
        let off = read(&switched_off(text));
        assert!(!off.config.hard_enforcement, "{text}");
        assert_eq!(off.problems, read(text).problems);
    }
    assert_eq!(switched_off("a: 1"), "a: 1");
}
