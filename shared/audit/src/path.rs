//! What a path says of a file.

use sage_policy::TestDir;

use crate::text::{ends_with_any, starts_with_any};

/// Their files are data, or other people's.
#[rustfmt::skip]
const IGNORED_DIRS: &[&str] = &[
    "__fixtures__", "__snapshots__", "fixtures", "node_modules", "testdata", "third_party", "vendor",
];
#[rustfmt::skip]
const IGNORED_EXTENSIONS: &[&str] = &[
    "adoc", "gif", "gz", "ico", "jar", "jpeg", "jpg", "lock", "md", "mdx", "pdf", "png", "rst", "snap", "sum", "svg",
    "wasm", "webp", "woff", "woff2", "zip",
];
const LOCK_FILES: &[&str] = &["package-lock.json", "pnpm-lock.yaml"];

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The file's name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn is_under(path: &str, is_meant: impl Fn(&str) -> bool) -> bool {
    path.rsplit('/').skip(1).any(is_meant)
}

pub fn is_ignored(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    is_under(path, |dir| IGNORED_DIRS.contains(&dir))
        || IGNORED_EXTENSIONS.contains(&extension)
        || LOCK_FILES.contains(&file_name(path))
}

pub fn is_named_like_test(path: &str) -> bool {
    #[rustfmt::skip]
    const ENDINGS: &[&str] = &[
        "_test", "_tests", ".test", "-test", "_spec", ".spec", ".test-d", ".cy", "Test", "Tests", "IT",
    ];
    let stem = stem(path);
    ["test", "tests"].contains(&stem)
        || starts_with_any(stem, &["test_", "test-", "spec_"])
        || ends_with_any(stem, ENDINGS)
}

/// Whether the whole file is tests or their helpers.
pub fn is_test_code(path: &str) -> bool {
    // The second is a source set of Gradle's.
    let holds_tests = |dir: &str| TestDir::of(dir).is_some() || dir == "integrationTest";
    is_named_like_test(path) || is_under(path, holds_tests) || stem(path) == "conftest"
}
