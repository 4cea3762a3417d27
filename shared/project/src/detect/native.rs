//! Build systems for C and its neighbours. A build is one project, however many folders it has.

use sage_policy::Language;
use sage_policy::text::contains_any;

use super::Detected;
use super::dir::Dir;
use crate::Recipe;

/// The text of a build file in lower case, if it is the topmost and declares a project.
fn top_file(dir: &Dir, file: &str) -> Option<String> {
    (dir.has(file) && !dir.parents().any(|above| above.has(file))).then_some(())?;
    let text = dir.read(file).to_lowercase().replace(" (", "(");
    text.contains("project(").then_some(text)
}

pub fn cmake(dir: &Dir) -> Option<Detected> {
    const LISTS: &str = "CMakeLists.txt";
    let lists = top_file(dir, LISTS)?;
    // A `build` directory that is not CMake's may hold the project's own files.
    let is_free = !dir.has_dir("build") || dir.has_path("build/CMakeCache.txt");
    let out = if is_free { "build" } else { "cmake-build" };
    let mut recipe = Recipe::new(&dir.path, "CMake", "cmake");
    recipe.note(LISTS);
    let text = dir.read(LISTS);
    let switch = test_switch(&text).map_or(String::new(), |name| format!(" -D{name}=ON"));
    let build = format!("cmake -S . -B {out}{switch} && cmake --build {out}");
    let enables =
        |text: &str| contains_any(text, &["enable_testing(", "include(ctest", "add_test("]);
    // CTest sees tests only from the directory that switches them on.
    let beneath = ["test", "tests"].into_iter().find(|name| {
        lists.contains(&format!("add_subdirectory({name})"))
            && enables(&dir.read(&format!("{name}/{LISTS}")).to_lowercase())
    });
    let from = beneath.filter(|_| !enables(&lists));
    let from = from.map_or(out.to_owned(), |name| format!("{out}/{name}"));
    // `ctest` builds nothing, so by itself it would pass on stale programs.
    let test = format!("{build} && ctest --test-dir {from} --output-on-failure");
    recipe.build.push(build);
    let tests = (enables(&lists) || beneath.is_some()).then(|| LISTS.to_owned());
    Some(Detected::new(Language::C, recipe).with_tests(tests, test))
}

/// The option that builds the tests, unless it is plainly on: `SHOP_BUILD_TESTS`.
fn test_switch(lists: &str) -> Option<&str> {
    let options = lists.lines().filter_map(|line| {
        let (call, rest) = line.split_once('(')?;
        let name = rest.split_whitespace().next()?;
        let upper = name.to_uppercase();
        let is_for_tests = match upper.split('_').collect::<Vec<_>>()[..] {
            ["DISABLE" | "NO" | "SKIP" | "WITHOUT", _] => false,
            [_, last] | [.., "BUILD" | "ENABLE" | "UNIT" | "WITH", last] => {
                matches!(last, "TEST" | "TESTS" | "TESTING")
            }
            _ => false,
        };
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let call = call.trim().to_lowercase();
        let is_option = matches!(call.as_str(), "option" | "cmake_dependent_option");
        (is_option && is_for_tests && is_word).then_some((name, rest))
    });
    let (name, rest) = options.min_by_key(|(name, _)| name.len())?;
    (!rest.trim_end().ends_with("ON)")).then_some(name)
}

pub fn meson(dir: &Dir) -> Option<Detected> {
    const FILE: &str = "meson.build";
    top_file(dir, FILE)?;
    let tests = dir.find_file(&[], |dir, name| {
        let is_test = |line: &str| line.trim_start().replace(' ', "").starts_with("test(");
        name == FILE && dir.read(name).lines().any(is_test)
    })?;
    let is_set_up = |name: &&String| dir.disk.join(name).join("meson-info").is_dir();
    let test = match dir.dirs.iter().find(is_set_up) {
        Some(out) => format!("meson test -C {}", sage_policy::text::shell_word(out)),
        None if dir.has_dir("build") => "meson setup _build && meson test -C _build".to_owned(),
        None => "meson setup build && meson test -C build".to_owned(),
    };
    let mut recipe = Recipe::new(&dir.path, "Meson", "meson");
    recipe.note(FILE);
    Some(Detected::new(Language::C, recipe).with_tests(tests, test))
}

pub fn bazel(dir: &Dir) -> Option<Detected> {
    const ROOTS: &[&str] = &["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];
    let file = dir.first_of(ROOTS)?;
    let tests = dir.find_file(ROOTS, |dir, name| {
        matches!(name, "BUILD" | "BUILD.bazel") && dir.read(name).contains("_test(")
    })?;
    let mut recipe = Recipe::new(&dir.path, "Bazel", "bazel");
    recipe.note(file);
    Some(Detected::new(None, recipe).with_tests(tests, "bazel test //..."))
}
