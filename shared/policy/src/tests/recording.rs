//! What a finished line is evidence of. In each case `a.py` went from version 1 to 2 in the call.

use super::*;

fn finished<'a>(steps: &'a [StepFacts], others: &[&str]) -> FinishedLine<'a> {
    FinishedLine {
        steps,
        changes: Some(diff("1", "a.py=2")),
        others: others.iter().map(|paths| targets(paths)).collect(),
        background: None,
    }
}

#[test]
fn a_run_tested_the_content_after_the_call_less_what_was_written_after_it() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str], &str)] = &[
        ("test", &[], "2"),
        ("write:a.py test", &[], "2"),
        ("test write:a.py", &[], "1"),
        ("test unknown", &[], "1"),
        ("test write:b.py", &[], "2"),
        ("write:a.py test write:a.py", &[], "nothing of it"),
        ("test", &["a.py"], "nothing of it"),
        ("write:* test write:*", &[], "unknown"),
    ];
    let path = RepoPath::new("a.py");
    for (text, others, expected) in cases {
        let steps = line(text);
        let index = steps.iter().position(StepFacts::is_test).unwrap();
        let check =
            finished(&steps, others).with_content(index, run("green"), snapshot("a.py=2"), |_| {
                Some(content("0"))
            });
        let tested = match check.snapshot.as_ref().unwrap().changes.get(&path).unwrap() {
            _ if check.outcome != Outcome::Passed => "unknown",
            _ if check.untested.contains(&path) => "nothing of it",
            Content::Blob(id) => &*id.0,
            Content::Unseen => "unseen",
            Content::Absent => "absent",
        };
        assert_eq!(tested, *expected, "{text}");
    }
}

#[test]
fn a_change_is_carried_only_if_nothing_but_a_formatter_can_have_made_it() {
    let is_carried = |text, others| finished(&line(text), others).carry().is_some();
    assert!(
        is_carried("fmt", &[]) && is_carried("commit", &[]) && is_carried("fmt write:b.py", &[])
    );
    assert!(
        !is_carried("test", &[])
            && !is_carried("fmt unknown", &[])
            && !is_carried("fmt", &["a.py"])
    );
}
