//! The manual, the schema and the code name the same keys with the same defaults.

use std::collections::BTreeSet;

use sage_config::{Config, SCHEMA};
use serde_json::{Map, Value, json};

use crate::{messages, read};

const MANUAL: &str = include_str!("../../../../docs/config.md");

/// The schema's top-level switches, and its keys under `verify`.
fn schema() -> [Map<String, Value>; 2] {
    let schema: Value = serde_json::from_str(SCHEMA).unwrap();
    let mut switches = schema["properties"].as_object().unwrap().clone();
    let block = switches.remove("verify").unwrap();
    [switches, block["properties"].as_object().unwrap().clone()]
}

#[test]
fn the_schema_has_exactly_our_keys() {
    let [switches, block] = schema();
    assert!(switches.keys().eq(["hard_enforcement", "verify_gate"]));
    let problem = read("verify: {zzz: 1}").problems.remove(0);
    let ours = problem
        .fix
        .strip_prefix("the keys are ")
        .unwrap()
        .split(", ");
    assert_eq!(
        ours.collect::<BTreeSet<_>>(),
        block.keys().map(String::as_str).collect()
    );
}

#[test]
fn the_schemas_defaults_and_choices_are_ours() {
    let [switches, block] = schema();
    let defaults = |keys: &Map<_, Value>| -> Value {
        keys.iter()
            .map(|(key, schema)| (key, schema["default"].clone()))
            .collect()
    };
    let mut file = defaults(&switches);
    file["verify"] = defaults(&block);
    let loaded = read(&file.to_string());
    assert_eq!(
        (loaded.config, loaded.problems),
        (Config::default(), vec![])
    );
    for (key, schema) in &block {
        for choice in schema["enum"].as_array().into_iter().flatten() {
            let loaded = read(&json!({"verify": {key: choice}}).to_string());
            let changed = loaded.untrusted || loaded.config != Config::default();
            assert!(loaded.problems.is_empty(), "{key}: {choice}");
            assert_eq!(changed, *choice != schema["default"], "{key}: {choice}");
        }
    }
}

#[test]
fn the_manual_has_a_row_for_every_key_with_its_default() {
    for (key, schema) in schema().iter().flatten() {
        let default = schema["default"]
            .to_string()
            .replace("\"\"", "''")
            .replace('"', "");
        let row = format!("| `{key}` | `{default}` |");
        assert!(MANUAL.contains(&row), "docs/config.md lacks {row}");
    }
}

#[test]
fn the_manuals_examples_load() {
    let examples = MANUAL.split("```yaml").skip(1);
    let examples: Vec<_> = examples
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let loaded = read(example);
        assert_eq!(messages(&loaded), [""; 0], "{example}");
        assert!(
            loaded.untrusted || loaded.config != Config::default(),
            "{example}"
        );
    }
    let shown = &messages(&read("verify:\n  test_command: make check\n"))[0];
    assert!(MANUAL.contains(shown), "docs/config.md lacks {shown}");
}
