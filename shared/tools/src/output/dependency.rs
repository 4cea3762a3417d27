//! What a run that never reached its tests says that it lacks.

use super::pattern::Pattern;

/// The first group is a module's name, or the words by which a service is missed.
const LACKS: &[&str] = &[
    r"No module named '([^']+)'",
    r"Cannot find (?:module|package) '([^'./][^']*)'",
    r"cannot load such file -- (\S+)",
    r"Could not find (\S+) in (?:any of the sources|locally installed gems)",
    r"(ECONNREFUSED|[Cc]onnection refused|Cannot connect to the Docker daemon)",
];

pub fn missing_dependency(output: &str) -> Option<String> {
    let found = |source: &&'static str| Some(Pattern::new(source).captures(output)?[1].to_owned());
    LACKS.iter().find_map(found)
}

#[test]
fn a_module_or_a_service_is_named_and_a_mistake_in_the_code_is_not() {
    #[rustfmt::skip]
    let cases = [
        ("E   ModuleNotFoundError: No module named 'psycopg'", Some("psycopg")),
        ("Error: Cannot find module '@acme/db'\nRequire stack:", Some("@acme/db")),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", Some("ECONNREFUSED")),
        ("Error: Cannot find module './calc'", None),
        ("E   SyntaxError: invalid syntax", None),
    ];
    for (output, expected) in cases {
        assert_eq!(missing_dependency(output).as_deref(), expected, "{output}");
    }
}
