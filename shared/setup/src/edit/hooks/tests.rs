use super::*;

const CLAUDE: &str = include_str!("../../../../../hooks.json");
const CURSOR: &str = include_str!("../../../../../install/cursor/hooks.json");

#[track_caller]
fn comes_back(text: &str, registration: &'static str) {
    let edit = crate::edit::TextEdit::Hooks(registration);
    let added = edit.add(text).unwrap();
    let commands = registration.matches("\"command\":").count();
    assert_eq!(ours(&added).unwrap().len(), commands, "{added}");
    assert_eq!(edit.add(&added).unwrap(), added);
    assert_eq!(edit.remove(&added).unwrap(), text);
}

#[test]
fn a_new_file_is_the_registration() {
    assert_eq!(add("", CLAUDE).unwrap(), CLAUDE);
    assert_eq!(add("", CURSOR).unwrap(), CURSOR);
}

#[test]
fn removing_restores_the_text() {
    for text in [
        "",
        "{\n  \"model\": \"x\"\n}\n",
        "{\r\n\t\"model\": \"x\"\r\n}",
        "\u{feff}{\n    \"b\": 1.50,\n    \"a\": \"\\u00e9\"\n}\n",
        "// top\n{\n  // why\n  \"a\": 1, // same line\n  \"b\": 2,\n}\n",
        "{\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"command\": \"say\" }] }\n    ]\n  },\n  \"z\": 1\n}\n",
    ] {
        comes_back(text, CLAUDE);
    }
    comes_back("", CURSOR);
}

#[test]
fn any_layout_keeps_its_comments_and_its_meaning() {
    let tokens =
        r#"{ "a" : [ 1 ] , "hooks" : { "Stop" : [ { "hooks" : [ { "command" : "x" } ] } ] } }"#;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let gaps = [
            "",
            "",
            " ",
            "\n",
            "\n\n\t",
            "\r\n  ",
            " // note\n",
            "/* note */",
        ];
        let mut spaced = |token| [token, gaps[random.usize(..gaps.len())]];
        let text: String = tokens.split(' ').flat_map(&mut spaced).collect();
        let added = add(&text, CLAUDE).unwrap();
        let removed = remove(&added, CLAUDE).unwrap();
        assert_eq!(ours(&added).unwrap().len(), 12, "{added}");
        assert_eq!(value(&removed), value(&text), "{text}");
        let notes = |text: &str| text.matches("note").count();
        assert_eq!(
            [notes(&added), notes(&removed)],
            [notes(&text); 2],
            "{text}\n{removed}"
        );
    }
}

#[test]
fn a_comment_on_our_entry_stays() {
    let text = CLAUDE.replace("    \"Stop\"", "    // ask before removing\n    \"Stop\"");
    let rest = "{\n  \"hooks\": {\n    // ask before removing\n  }\n}\n";
    assert_eq!(remove(&text, CLAUDE).unwrap(), rest);
}

#[test]
fn other_commands_are_not_taken_for_ours() {
    for (command, expected) in [
        ("sage-verify-gate", true),
        ("sage-verify-tracker; exit 0", true),
        ("/opt/bin/sage-verify-gate || true", true),
        ("sage-verify-gate.sh", false),
        ("/opt/sage/hooks/sage-verify-gate.sh", false),
        ("sage-verify-gate --explain > log", false),
        ("echo sage-verify-gate", false),
        ("/bin/true;/sage-verify-gate", false),
        ("./sage-verify-gate", false),
    ] {
        assert_eq!(is_ours(command), expected, "{command}");
    }
}

#[test]
fn an_outdated_entry_is_replaced_and_its_neighbour_kept() {
    let old = r#"{"hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "sage-verify-gate"}, {"command": "lint"}]}],
            "SessionEnd": [{"hooks": [{"command": "sage-verify-tracker"}]}]}}"#;
    let new = value(&add(old, CLAUDE).unwrap()).unwrap();
    let mut expected = value(CLAUDE).unwrap();
    let theirs = serde_json::json!({"matcher": "Bash", "hooks": [{"command": "lint"}]});
    let before_tools = expected["hooks"]["PreToolUse"].as_array_mut().unwrap();
    before_tools.insert(0, theirs);
    assert_eq!(new, expected);
}

#[test]
fn a_timeout_or_a_directory_of_ones_own_is_kept() {
    let own = CLAUDE
        .replace("600", "900")
        .replace("\"sage-verify-", "\"/opt/bin/sage-verify-");
    assert_eq!(add(&own, CLAUDE).unwrap(), own);
}

#[test]
fn the_last_of_duplicate_keys_gets_the_hooks() {
    let added = add(r#"{"hooks": {}, "hooks": {}}"#, CLAUDE).unwrap();
    let as_a_host_reads: Value = serde_json::from_str(&added).unwrap();
    assert_eq!(as_a_host_reads, value(CLAUDE).unwrap());
}

#[test]
fn a_strange_shape_is_refused() {
    for (text, cause) in [
        ("[]", "its top level is not an object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
        ("{\n\"a\": 1\n\"b\": 2}", "line 2"),
        ("{'a': 1}", "not valid JSON"),
        (&"[".repeat(100_000), "not valid JSON"),
    ] {
        let error = add(text, CLAUDE).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
