//! Patterns mean what they would in a `.gitignore`.

use std::process::Command;

use sage_config::Config;
use sage_policy::RepoPath;

fn is_code(code: &[&str], prose: &[&str], path: &str) -> Option<bool> {
    let strings = |lines: &[&str]| lines.iter().map(ToString::to_string).collect();
    let (code, prose) = (strings(code), strings(prose));
    let config = Config {
        code,
        prose,
        ..Config::default()
    };
    config.globs().is_code(&RepoPath::new(path))
}

#[test]
fn patterns_match_what_git_would_ignore() {
    #[rustfmt::skip]
    let paths = [
        "a.sql", "db/a.sql", "db/old/a.sql", "a.sqlx", "docs/a.md", "docs/api/b.md", "src/docs/a.md",
        "fixtures/x", "tests/fixtures/deep/x", "src/fixtures", "a b/é.txt", ".env", "[x]", "!a/b",
    ];
    #[rustfmt::skip]
    let patterns = [
        "*.sql", "/*.sql", "db/*.sql", "db/**/*.sql", "**/old", "docs/**", "docs", "/docs", "docs/*",
        "fixtures/", "fixtures", "tests/fixtures/", "?.md", "[ab].md", "a b/", "*", ".*", r"\[x\]",
        "/!a", "**/docs/**/*.md", "**/*/a.*", "[!a].md", "fix**/",
    ];
    let repo = tempfile::TempDir::new().unwrap();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.current_dir(&repo).args(["-c", "core.quotePath=false"]);
        String::from_utf8(
            git.args(arguments)
                .output()
                .expect("these tests need git")
                .stdout,
        )
        .unwrap()
    };
    git(&["init"]);
    for pattern in patterns {
        std::fs::write(repo.path().join(".gitignore"), pattern).unwrap();
        let ignored = git(&[&["check-ignore"], &paths[..]].concat());
        let ours = paths
            .into_iter()
            .filter(|path| is_code(&[pattern], &[], path).is_some());
        assert!(!ignored.is_empty(), "{pattern}");
        assert_eq!(
            ours.collect::<Vec<_>>(),
            ignored.lines().collect::<Vec<_>>(),
            "{pattern}"
        );
    }
}

#[test]
fn code_wins_and_a_later_line_can_make_an_exception() {
    assert_eq!(is_code(&[], &[], "a.md"), None);
    assert_eq!(is_code(&["*.py"], &["docs/"], "docs/conf.py"), Some(true));
    assert_eq!(is_code(&["*.py"], &["./docs"], "docs/a.css"), Some(false));
    assert_eq!(is_code(&[], &["docs/", "!*.py"], "docs/conf.py"), None);
    assert_eq!(is_code(&["*.{md,rst}"], &[], "docs/a.rst"), Some(true));
}
