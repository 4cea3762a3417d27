//! Maven and Gradle builds. A build is one project, however many modules it has.

use std::path::MAIN_SEPARATOR_STR;

use sage_policy::text::contains_any;
use sage_policy::{Language, RepoPath};

use super::Detected;
use super::dir::Dir;
use crate::Recipe;

const GRADLE_SETTINGS: &[&str] = &["settings.gradle", "settings.gradle.kts"];
const GRADLE_BUILDS: &[&str] = &["build.gradle", "build.gradle.kts"];

pub fn detect(dir: &Dir) -> Option<Detected> {
    let gradle = dir.first_of(&[GRADLE_SETTINGS, GRADLE_BUILDS].concat());
    let prefers_gradle = gradle.is_some() && dir.has("gradlew") && !dir.has("mvnw");
    let (name, file, tool, goal) = if dir.has("pom.xml") && !prefers_gradle {
        (!dir.parents().any(|it| is_maven_module(dir, &it))).then_some(())?;
        let maven = program(dir, "mvn", "mvnw.cmd") + " -B";
        ("Maven", "pom.xml", maven, "test-compile")
    } else {
        let file = gradle.filter(|_| !is_gradle_module(dir))?;
        let gradle = program(dir, "gradle", "gradlew.bat");
        ("Gradle", file, gradle, "assemble")
    };
    let mut recipe = Recipe::new(&dir.path, name, &name.to_lowercase());
    recipe.note(file);
    recipe.build.push(format!("{tool} {goal}"));

    // A folder called `test` that is not in `src` may be a module, with source sets of its own.
    let tests = test_set(dir, |parent| parent == "src").or_else(|| test_set(dir, |_| true));
    let goal = match tests.as_ref().map(RepoPath::name) {
        // Kotlin Multiplatform has no task `test`.
        Some("commonTest" | "jvmTest") => "allTests",
        _ => "test",
    };
    let tests = tests.map(|it| dir.way_to(&it));
    Some(Detected::new(Language::Jvm, recipe).with_tests(tests, format!("{tool} {goal}")))
}

fn is_maven_module(dir: &Dir, above: &Dir) -> bool {
    let module = format!("{}</module>", above.way_to(&dir.path));
    above.has("pom.xml") && above.read("pom.xml").contains(&module)
}

/// Whether a build above takes `dir` in. A module may have settings of its own, for building it apart.
fn is_gradle_module(dir: &Dir) -> bool {
    let may_be_root =
        dir.has_any(GRADLE_SETTINGS) && !matches!(dir.path.name(), "buildSrc" | "build-logic");
    dir.parents().any(|above| {
        let way = above.way_to(&dir.path);
        let by_name = format!("\":{}\"", way.replace('/', ":"));
        let by_path = [format!("file(\"{way}\")"), format!("file('{way}')")];
        let includes = |text: String| contains_any(&text, &[&by_name, &by_path[0], &by_path[1]]);
        let settings = above.first_of(GRADLE_SETTINGS);
        settings.is_some_and(|file| !may_be_root || includes(above.read(file)))
    })
}

/// A folder of test sources, in a folder whose name `is_parent` accepts.
fn test_set(dir: &Dir, is_parent: impl Fn(&str) -> bool) -> Option<RepoPath> {
    let is_test_set = |name: &&String| *name == "test" || name.ends_with("Test");
    let may_hold = |beneath: &Dir| {
        let mut parts = beneath.path.parts();
        !parts.any(|part| matches!(part, "main" | "build" | "target"))
    };
    dir.search(may_hold, |beneath| {
        let name = beneath.dirs.iter().find(is_test_set)?;
        is_parent(beneath.path.name()).then(|| beneath.path.join(name))
    })
}

/// The project's wrapper, which pins the tool's version, or else the tool on PATH.
fn program(dir: &Dir, tool: &str, on_windows: &str) -> String {
    let wrapper = match cfg!(windows) {
        true => on_windows.to_owned(),
        false => format!("{tool}w"),
    };
    match dir.nearest(&wrapper) {
        Some(path) if path == wrapper => format!(".{MAIN_SEPARATOR_STR}{path}"),
        Some(path) => path.replace('/', MAIN_SEPARATOR_STR),
        None => tool.to_owned(),
    }
}
