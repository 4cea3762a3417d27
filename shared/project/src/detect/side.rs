//! Suites that stand beside the product, such as the tests of a monorepo's helper scripts.

use std::path::Path;

use sage_policy::{Project, TestDir};

use super::dir::Dir;
use super::{names, projects};

/// Directories whose programs serve the repo's developers.
#[rustfmt::skip]
const TOOLING_DIRS: &[&str] = &[
    "benchmarks", "ci", "deploy", "doc", "docker", "docs", "hack", "script", "scripts", "skills", "tools",
];
const TOOLING_FILES: &[&str] = &["conftest.py", "noxfile.py", "setup.py", "tasks.py"];

/// Whether a project has nothing of its language but tests and tooling, and is no workspace.
pub fn has_only_tests(root: &Path, project: &Project) -> bool {
    let (dir, Some(language)) = (Dir::at(root, &project.dir), project.language) else {
        return false;
    };
    let is_code = |name: &&String| {
        names::is_source(name, language)
            && !(names::is_named_as_test(name) || TOOLING_FILES.contains(&name.as_str()))
            && !(name.starts_with('.') || name.contains(".config."))
    };
    let enter = |it: &Dir| {
        let name = it.path.name();
        TestDir::of(name).is_none() && !TOOLING_DIRS.contains(&name) && projects(it).is_empty()
    };
    let code = || dir.search(enter, |it| it.files.iter().find(is_code).cloned());
    code().is_none() && dir.members(language).is_empty()
}
