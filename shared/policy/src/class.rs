//! Which paths are code, and so need a test run.

use crate::{Language, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Code,
    Prose,
    Housekeeping,
}

/// A path's class, and the rule that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classed {
    pub class: Class,
    pub rule: &'static str,
}

#[rustfmt::skip]
const TEST_DIRS: &[&str] = &["__fixtures__", "__snapshots__", "__tests__", "e2e", "fixtures", "spec", "test", "testdata", "tests"];
#[rustfmt::skip]
const SETTINGS_DIRS: &[&str] = &[
    ".agents", ".claude", ".claude-plugin", ".codex", ".cursor", ".devcontainer", ".gemini", ".githooks", ".hermes",
    ".husky", ".idea", ".opencode", ".sage", ".vscode", ".windsurf", ".zed",
];
/// Programs that are kept in these are code; the rest is housekeeping.
const CI_DIRS: &[&str] = &[".buildkite", ".circleci", ".forgejo", ".github", ".gitlab"];
#[rustfmt::skip]
const HOUSEKEEPING_FILES: &[&str] = &[
    ".DS_Store", ".aider.conf.yml", ".aiderignore", ".clinerules", ".cursorignore", ".cursorrules", ".editorconfig",
    ".geminiignore", ".git-blame-ignore-revs", ".gitattributes", ".gitignore", ".gitkeep", ".gitlab-ci.yml", ".ignore",
    ".lefthook.yml", ".mailmap", ".mcp.json", ".pre-commit-config.yaml", ".rgignore", ".travis.yml", ".windsurfrules",
    "CODEOWNERS", "Jenkinsfile", "appveyor.yml", "azure-pipelines.yml", "lefthook.yaml", "lefthook.yml", "opencode.json",
    "opencode.jsonc",
];
const EDITOR_EXTENSIONS: &[&str] = &["code-workspace", "iml", "sublime-project"];
#[rustfmt::skip]
const PROSE_EXTENSIONS: &[&str] = &[
    "adoc", "asciidoc", "doc", "docx", "markdown", "md", "mdx", "odt", "org", "pdf", "rst", "rtf", "txt",
    "avif", "bmp", "drawio", "gif", "ico", "jpeg", "jpg", "png", "svg", "tiff", "webp",
];
#[rustfmt::skip]
const PROSE_NAMES: &[&str] = &[
    "AUTHORS", "CHANGELOG", "CHANGES", "CITATION", "CONTRIBUTING", "CONTRIBUTORS", "COPYING", "COPYRIGHT", "HISTORY",
    "LICENCE", "LICENSE", "MAINTAINERS", "NEWS", "NOTICE", "README", "THANKS", "TODO", "UNLICENSE",
];
/// A `.txt` file with one of these in its path is read by a build.
#[rustfmt::skip]
const BUILD_TEXTS: &[&str] = &["cmakelists", "conanfile", "constraints", "meson_options", "requirements", "runtime.txt"];

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Prose => "prose",
            Self::Housekeeping => "housekeeping",
        }
    }
}

/// Whether a directory above `path` is one that holds tests.
pub fn in_test_dir(path: &RepoPath) -> bool {
    let is_test_dir = |dir: &str| TEST_DIRS.iter().any(|name| dir.eq_ignore_ascii_case(name));
    // `docs/spec` holds a specification.
    let specification = |dir: &str| dir == "spec" && path.parts().next() == Some("docs");
    let mut dirs = path.parts().rev().skip(1);
    dirs.any(|dir| is_test_dir(dir) && !specification(dir))
}

/// `configured` is what the config's globs say: whether the path is code.
pub fn classify(path: &RepoPath, configured: Option<bool>) -> Classed {
    let under = |dirs: &[&str]| path.parts().rev().skip(1).any(|dir| dirs.contains(&dir));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_source = Language::of_source(path).is_some();
    let is_build_text = || {
        let lower = path.as_str().to_ascii_lowercase();
        let documents = lower.starts_with("docs/") && !lower.ends_with("/requirements.txt");
        extension == "txt" && !documents && BUILD_TEXTS.iter().any(|word| lower.contains(word))
    };
    let stem = path
        .name()
        .split(['.', '-', '_'])
        .next()
        .unwrap_or_default();
    let (class, rule) = match configured {
        Some(true) => (Class::Code, "verify.code"),
        Some(false) => (Class::Prose, "verify.prose"),
        None if path
            .parts()
            .next()
            .is_some_and(|top| SETTINGS_DIRS.contains(&top)) =>
        {
            (Class::Housekeeping, "editor or agent settings")
        }
        None if under(CI_DIRS) && !is_source && !in_test_dir(path) => (Class::Housekeeping, "CI"),
        None if in_test_dir(path) => (Class::Code, "under a test directory"),
        None if under(SETTINGS_DIRS) || EDITOR_EXTENSIONS.contains(&extension.as_str()) => {
            (Class::Housekeeping, "editor or agent settings")
        }
        None if HOUSEKEEPING_FILES.contains(&path.name()) => (Class::Housekeeping, "settings"),
        None if is_source => (Class::Code, "source"),
        None if is_build_text() => (Class::Code, "read by the build"),
        None if PROSE_EXTENSIONS.contains(&extension.as_str()) => {
            (Class::Prose, "document or picture")
        }
        None if PROSE_NAMES.contains(&stem) => (Class::Prose, "licence or notes"),
        None => (Class::Code, "neither prose nor housekeeping"),
    };
    Classed { class, rule }
}
