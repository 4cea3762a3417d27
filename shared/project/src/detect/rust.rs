//! Cargo packages and workspaces.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sage_policy::text::{contains_any, shell_word};
use sage_policy::{Language, RepoPath};
use sage_tools::strings;

use super::Detected;
use super::dir::Dir;
use crate::{Recipe, items};

/// What a source file with a test has in it. Doc tests count.
const TEST_SIGNS: &[&str] = &[
    "#[test]",
    "::test]",
    "::test(",
    "cfg(test)",
    "#[rstest",
    "/// ```",
    "//! ```",
];

/// Whether a source file has tests inside it, which its name does not tell.
pub fn has_inline_tests(source: &str) -> bool {
    contains_any(source, TEST_SIGNS)
}

pub fn detect(dir: &Dir) -> Option<Detected> {
    dir.has("Cargo.toml").then_some(())?;
    let members = dir.members(Language::Rust);
    let (all, nested): (_, &[&str]) = match members.is_empty() {
        true => ("", &["Cargo.toml"]),
        false => (" --workspace", &[]),
    };
    let locked = dir.nearest("Cargo.lock").map_or("", |_| " --locked");

    let mut recipe = Recipe::new(&dir.path, "Rust", "rust");
    recipe.note("Cargo.toml");
    recipe.build.push(format!("cargo build{all}{locked}"));
    let has_tests = |dir: &Dir, name: &str| {
        name.ends_with(".rs") && (dir.is_for_tests() || has_inline_tests(&dir.read(name)))
    };
    let tests = dir.find_file(nested, has_tests);
    Some(Detected {
        tested_members: members,
        ..Detected::new(Language::Rust, recipe).with_tests(tests, format!("cargo test{all}"))
    })
}

/// Tests a package with the features that its workspace turns on in it, or that most tests require.
///
/// `cargo test --workspace` builds it with them, and it may not build, or lose tests, without.
pub fn add_features(dir: &Dir, recipe: &mut Recipe) {
    let test = recipe
        .test
        .iter_mut()
        .find(|it| !it.contains("--workspace"));
    let own = dir.data("Cargo.toml");
    let (name, offered) = (own["package"]["name"].as_str(), own["features"].as_object());
    let (Some(test), Some(name), Some(offered)) = (test, name, offered) else {
        return;
    };
    let members = dir.upward(|above, _| {
        let root = Dir::at(above, &RepoPath::root());
        let is_root = root.data("Cargo.toml")["workspace"].is_object();
        is_root.then(|| [root.members(Language::Rust), vec![root.disk]].concat())
    });
    let read = |member: &PathBuf| dir.data(&member.join("Cargo.toml").to_string_lossy());
    let manifests: Vec<_> = members.iter().flatten().map(read).collect();
    let required = items(&own["test"]).flat_map(|it| strings(&it["required-features"]));
    let required: Vec<_> = required.collect();
    let files = dir.child("tests").files_ending(".rs").count();
    let is_usual =
        |name: &&str| 2 * required.iter().filter(|it| *it == name).count() > files.max(2);
    let mut wanted: BTreeSet<_> = required.iter().copied().filter(is_usual).collect();
    for table in ["dependencies", "dev-dependencies", "workspace/dependencies"] {
        let key = format!("/{table}/{name}/features");
        wanted.extend(
            manifests
                .iter()
                .flat_map(|it| it.pointer(&key))
                .flat_map(strings),
        );
    }
    // The usual name for what a package exports only to its own integration tests.
    wanted.extend((files > 0).then_some("test"));
    let defaults = strings(&own["features"]["default"]);
    wanted.retain(|it| offered.contains_key(*it) && *it != "default" && !defaults.contains(it));
    if !wanted.is_empty() {
        let features = Vec::from_iter(wanted).join(",");
        *test += &format!(" --features {}", shell_word(&features));
    }
}

pub fn find_app(dir: &Dir, recipe: &mut Recipe) {
    let source = dir.read("src/main.rs");
    if contains_any(
        &source,
        &["axum::serve(", "HttpServer::new(", "warp::serve("],
    ) && !dir.disk.join("src/bin").exists()
        && let Some(port) = crate::port::port_in(&source)
    {
        recipe.serve("cargo run", port);
        recipe.note("src/main.rs serves HTTP");
    }
}
