use std::fs;

use sage_project::{MANIFESTS, Plan, PlanSource, Recipe, SaveError, manifest, plan, save};

use crate::tree;

const USUAL: &str = r#"{"version": 1, "recipe": {
  "name": "Shop", "kind": "web", "bootstrap": ["a"], "build": ["b"], "test": ["c"],
  "start": "d", "port": 8123, "readinessPath": "/up"
}}"#;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Plan {
    let root = tree(&[name, "go.mod", "a_test.go"]);
    fs::write(root.path().join(name), &bytes).unwrap();
    let plan = plan(root.path());
    if name == MANIFESTS[0] {
        assert!(matches!(save(&plan), Err(SaveError::Exists)));
    }
    assert_eq!(fs::read(root.path().join(name)).unwrap(), bytes.as_ref());
    plan
}

#[test]
fn every_form_gives_the_same_recipe() {
    let expected = [Recipe {
        name: "Shop".into(),
        kind: "web".into(),
        bootstrap: vec!["a".into()],
        build: vec!["b".into()],
        test: vec!["c".into()],
        start: Some("d".into()),
        port: Some(8123),
        readiness_path: "/up".into(),
        ..Recipe::default()
    }];
    let older = r#"{"appLabel": "Shop", "appKind": "web", "installCommands": "a", "buildCommands": ["b", " "],
        "testCommands": "c", "startCommand": "d", "startPort": "8123", "readiness_path": "up"}"#;
    let utf16 = format!("\u{feff}{USUAL}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [Vec<u8>; 7] = [
        USUAL.into(),
        older.into(),
        format!(r#"{{"recipes": [{older}]}}"#).into(),
        format!("\u{feff}{USUAL}").into(),
        USUAL.replace('\n', "\r\n").into(),
        USUAL
            .replace("recipe", "Recipe")
            .replace("test", "TEST")
            .into(),
        utf16,
    ];
    for (form, name) in forms
        .iter()
        .flat_map(|form| MANIFESTS.map(|name| (form, name)))
    {
        let plan = read(name, form);
        assert_eq!(plan.warnings, [""; 0]);
        assert_eq!(
            (plan.source, &plan.recipes[..]),
            (PlanSource::Manifest, &expected[..])
        );
        assert_eq!(plan.with_tests(&["more".into()]), plan);
    }
}

#[test]
fn a_malformed_one_is_named_with_its_line_and_left_alone() {
    for (text, said) in [
        (USUAL.replace(r#"["b"],"#, r#"["b"]"#), "line 2"),
        (
            USUAL.replace(r#"["b"]"#, "[1]"),
            "`build` must be a string or a list of strings, not [1] at line 2",
        ),
        (
            USUAL.replace("8123", "70000"),
            "`port` must be a port from 1 to 65535, not 70000 at line 3",
        ),
        (
            USUAL.replace(r#""kind": "web""#, r#""dir": "../a""#),
            "`dir` must be a directory beneath",
        ),
        (
            USUAL.replace("/up", "http://a/"),
            "`readinessPath` must be a path",
        ),
        (USUAL.replace(": 1,", ": 2,"), "`version` must be 1"),
        (
            r#"{"recipe": {"tset": "a"}}"#.into(),
            "no commands; the key `tset` is unknown",
        ),
        ("[]".into(), "line 1"),
        (String::new(), "line 1"),
    ] {
        let plan = read(MANIFESTS[0], &text);
        assert!(plan.warnings[0].contains(said), "{:?}", plan.warnings);
        assert_eq!(
            (plan.source, plan.recipes[0].kind.as_str()),
            (PlanSource::Detected, "go")
        );
    }
}

#[test]
fn what_is_saved_is_read_back() {
    let modules = ["go.mod", "a_test.go", "b/go.mod", "b/a_test.go"];
    for (files, key) in [(&modules[..2], "\"recipe\""), (&modules[..], "\"recipes\"")] {
        let root = tree(files);
        let mut plan = plan(root.path());
        let text = fs::read_to_string(save(&plan).unwrap()).unwrap();
        assert!(
            text.contains(key) && text.contains("\"updatedAt\""),
            "{text}"
        );
        plan.recipes
            .iter_mut()
            .for_each(|recipe| recipe.covers.clear());
        assert_eq!(manifest(root.path()), Some(plan.recipes));
    }
}
