//! Which paths are code, and so need a test run.

use crate::{Content, Language, RepoPath};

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

/// What a directory holds, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestDir {
    Tests,
    /// Tests, unless it is a package that happens to have this name.
    TestsOrPackage,
    /// What tests read, or tests that stand apart from the main suite.
    Support,
}

#[rustfmt::skip]
const TEST_DIRS: &[(TestDir, &[&str])] = &[
    (TestDir::Tests, &["__tests__", "spec", "specs", "test", "tests"]),
    (TestDir::TestsOrPackage, &["t", "testing"]),
    (TestDir::Support, &["__fixtures__", "__snapshots__", "e2e", "fixtures", "testdata"]),
];
/// Test directories whose names are also given to folders of documents.
const ALSO_DOCUMENTS: &[&str] = &["specs", "t", "testing"];
const MARKUP_EXTENSIONS: &[&str] = &["adoc", "markdown", "md", "mdx", "rst"];
#[rustfmt::skip]
const SETTINGS_DIRS: &[&str] = &[
    ".agents", ".claude", ".claude-plugin", ".codex", ".cursor", ".devcontainer", ".gemini", ".githooks", ".hermes",
    ".husky", ".idea", ".opencode", ".sage", ".vscode", ".windsurf", ".zed",
];
/// Where agent tools keep tasks, plans and their own state.
#[rustfmt::skip]
const AGENT_STATE_DIRS: &[&str] = &[
    ".agent", ".agent-os", ".amazonq", ".augment", ".beads", ".bmad-core", ".claude-flow", ".cline", ".conductor",
    ".continue", ".copilot", ".crush", ".entire", ".factory", ".goose", ".hive-mind", ".junie", ".kilocode", ".kiro",
    ".omc", ".openhands", ".pi", ".planning", ".playwright-mcp", ".qwen", ".roo", ".serena", ".sisyphus",
    ".spec-workflow", ".specify", ".specstory", ".superpowers", ".swarm", ".taskmaster", ".trae", "_bmad", "_bmad-output",
];
/// The declarative settings of documentation tools. Those that are programs, such as `conf.py`, are code.
#[rustfmt::skip]
const DOCS_SETTINGS: &[&str] = &[
    ".gitbook.yaml", ".markdownlint-cli2.jsonc", ".markdownlint-cli2.yaml", ".markdownlint.json", ".markdownlint.jsonc",
    ".markdownlint.yaml", ".markdownlint.yml", ".markdownlintignore", ".nav.yml", ".nojekyll", ".pages", ".readthedocs.yaml",
    ".readthedocs.yml", ".vale.ini", ".yardopts", "CNAME", "Doxyfile", "_category_.json", "_category_.yml", "_pkgdown.yml",
    "_quarto.yml", "_toc.yml", "antora-playbook.yml", "antora.yml", "book.toml", "docfx.json", "jsdoc.json", "mint.json",
    "mkdocs.yaml", "mkdocs.yml", "readthedocs.yml", "typedoc.json", "zensical.toml",
];
/// Names that mean such settings only inside `docs/`.
const DOCS_SETTINGS_IN_DOCS: &[&str] = &[
    "_config.yml",
    "docs.json",
    "hugo.toml",
    "meta.json",
    "_meta.json",
    "toc.yml",
];
/// What git keeps in its own directory, and so what a sandbox masks in case the root is one.
const GIT_NAMES: &[&str] = &["HEAD", "config", "hooks", "objects", "refs"];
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

impl TestDir {
    pub fn of(name: &str) -> Option<Self> {
        let has = |names: &[&str]| names.iter().any(|it| name.eq_ignore_ascii_case(it));
        TEST_DIRS.iter().find(|row| has(row.1)).map(|row| row.0)
    }

    /// Whether a directory of this name may hold a project's suite.
    pub fn may_hold_suite(name: &str) -> bool {
        Self::of(name).is_some_and(|dir| dir != Self::Support)
    }
}

/// Whether a directory above `path` is one that holds tests.
pub fn in_test_dir(path: &RepoPath) -> bool {
    let in_docs = path.parts().next() == Some("docs");
    let is_markup = MARKUP_EXTENSIONS.contains(&path.extension().unwrap_or_default());
    // `docs/spec` and `specs/login.md` are specifications.
    let is_document =
        |dir| dir == "spec" && in_docs || ALSO_DOCUMENTS.contains(&dir) && (in_docs || is_markup);
    let mut dirs = path.parts().rev().skip(1);
    dirs.any(|dir| TestDir::of(dir).is_some() && !is_document(dir))
}

pub const SANDBOX_STUB: Classed = Classed {
    class: Class::Housekeeping,
    rule: "an empty file that a sandbox left",
};

/// Whether all that differs at `path` is an empty file such as a host's sandbox leaves at the root.
pub fn is_sandbox_stub(path: &RepoPath, a: &Content, b: &Content) -> bool {
    let name = path.as_str();
    let is_masked = !name.contains('/') && (name.starts_with('.') || GIT_NAMES.contains(&name));
    is_masked
        && [(a, b), (b, a)]
            .iter()
            .any(|(none, stub)| **none == Content::Absent && stub.is_empty_file())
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
            .is_some_and(|top| SETTINGS_DIRS.contains(&top) || AGENT_STATE_DIRS.contains(&top)) =>
        {
            (Class::Housekeeping, "editor or agent settings")
        }
        None if under(CI_DIRS) && !is_source && !in_test_dir(path) => (Class::Housekeeping, "CI"),
        None if in_test_dir(path) => (Class::Code, "under a test directory"),
        None if under(SETTINGS_DIRS) || EDITOR_EXTENSIONS.contains(&extension.as_str()) => {
            (Class::Housekeeping, "editor or agent settings")
        }
        None if HOUSEKEEPING_FILES.contains(&path.name()) => (Class::Housekeeping, "settings"),
        None if under(AGENT_STATE_DIRS) && !is_source => {
            (Class::Housekeeping, "an agent tool's state")
        }
        None if DOCS_SETTINGS.contains(&path.name())
            || (under(&["docs"]) && DOCS_SETTINGS_IN_DOCS.contains(&path.name())) =>
        {
            (Class::Housekeeping, "documentation settings")
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_tests_may_read_is_code_under_any_test_directory() {
        let class = |path| classify(&RepoPath::new(path), None).class;
        for path in [
            "testing/out.txt",
            "t/a/logo.png",
            "specs/out.txt",
            "Tests/a.md",
            "e2e/a.txt",
        ] {
            assert_eq!(class(path), Class::Code, "{path}");
        }
        for path in [
            "specs/login.md",
            "docs/testing/flow.png",
            "docs/spec/a.txt",
            "testing.txt",
        ] {
            assert_eq!(class(path), Class::Prose, "{path}");
        }
    }
}
