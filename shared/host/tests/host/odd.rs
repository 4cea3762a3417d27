//! Payloads that are bare, damaged or huge.

use sage_host::{Ending, EventKind, HookRole, Reply, Say};
use serde_json::{Value, json};

use crate::{capture, captures, check, describe, loaded, with};

fn read(payload: &[u8], role: HookRole) -> String {
    match sage_host::read(payload, role) {
        Ok(mut received) => {
            received.load_output();
            received.answer(&Reply {
                to_agent: Some(Say::Tell("x".into())),
                to_person: None,
            });
            describe(&received.event.kind)
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn with_no_event_name_the_role_decides() {
    let bare = br#"{"tool_name":"Bash","tool_input":{"command":"pytest"}}"#;
    assert_eq!(read(bare, HookRole::Gate), "before $ pytest");
    assert_eq!(read(bare, HookRole::Tracker), r#"exit 0 """#);
    let after = |key: &str, value| json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}, key: value});
    let response = |value| after("tool_response", value);
    check(
        &response(json!({"exit_code": 1, "stdout": "a", "stderr": "b"})),
        r#"exit 1 "a\nb""#,
    );
    check(&response(json!({"exitCode": "2"})), r#"exit 2 """#);
    check(
        &response(json!({"interrupted": true})),
        r#"exit 0 killed """#,
    );
    check(&response(json!("1 failed")), r#"exit 0 "1 failed""#);
    check(&after("error", json!("Exit code 1\nno")), r#"exit 1 "no""#);
    check(&after("error", json!("It failed")), r#"exit 1 "It failed""#);
}

#[test]
fn damaged_text_is_still_read() {
    let command =
        |bytes: &[u8]| [br#"{"\udc00":1,"tool_input":{"command":""#, bytes, b"\"}}"].concat();
    let lone = read(&command(br"git commit -m \ud83d"), HookRole::Gate);
    assert!(
        lone.starts_with("before $ git commit -m \u{fffd}"),
        "{lone}"
    );
    assert_eq!(
        read(&command(br"\ud83d\ude00"), HookRole::Gate),
        "before $ \u{1f600}"
    );
    assert_eq!(
        read(&command(b"a\xffb"), HookRole::Gate),
        "before $ a\u{fffd}b"
    );
    let marked = ["\u{feff}".as_bytes(), &command(b"ls"), b"\r\n"].concat();
    assert_eq!(read(&marked, HookRole::Gate), "before $ ls");
}

#[test]
fn what_is_no_object_is_an_error_that_quotes_nothing() {
    assert_eq!(read(b" \n", HookRole::Gate), "the payload is empty");
    for payload in ["null", "[]", "\"secret\"", "{", "{} {}", "{\"a\":secret}"] {
        let error = read(payload.as_bytes(), HookRole::Gate);
        assert!(
            error.starts_with("the payload is not a JSON object (line 1"),
            "{error}"
        );
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let (open, close) = ("[".repeat(200_000), "]".repeat(200_000));
    let payload = format!(r#"{{"tool_input":{{"x":{open}{close},"command":"ls"}}}}"#);
    assert_eq!(read(payload.as_bytes(), HookRole::Gate), "before $ ls");
}

#[test]
fn huge_output_keeps_a_true_tail_wherever_the_cut_falls() {
    let unit = "é\\\\\"\u{1}\n";
    for padding in 0..20 {
        let stdout = format!("{}{}", unit.repeat(40_000), "x".repeat(padding));
        let payload = with(
            capture("claude-post-bash-ok"),
            [("/tool_response/stdout", json!(stdout))],
        );
        let EventKind::After(_, Ending::Finished(ended)) = loaded(&payload).kind else {
            panic!("not finished");
        };
        assert!(ended.start_cut && !ended.end_cut);
        assert!(ended.output.len() > 100_000 && stdout.ends_with(&ended.output));
    }
}

/// Gives a random value somewhere in `value` another type, or cuts it short.
fn damage(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() && random.u8(..8) > 0 => {
            let index = random.usize(..fields.len());
            damage(fields.values_mut().nth(index).unwrap(), random);
        }
        Value::String(text) if random.bool() => {
            let kept = random.usize(..=text.len());
            *text = text.chars().take(kept).chain(['é']).collect();
        }
        _ => {
            let others = [
                json!(null),
                json!(-1e99),
                json!(""),
                json!([[]]),
                json!({}),
                json!(true),
            ];
            *value = random.choice(others).unwrap();
        }
    }
}

#[test]
fn an_object_with_wrong_types_is_never_an_error() {
    let mut random = fastrand::Rng::with_seed(7);
    for name in captures::names() {
        let original = capture(&name);
        for _ in 0..40 {
            let mut payload = original.clone();
            damage(&mut payload, &mut random);
            let result = read(payload.to_string().as_bytes(), HookRole::Tracker);
            assert_eq!(
                result.starts_with("the payload"),
                !payload.is_object(),
                "{payload}"
            );
        }
    }
}
