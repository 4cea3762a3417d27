//! Which commands a hook manager is sure to run for a commit of `api/calc.py`.

use sage_policy::RepoPath;
use sage_project::HookManager;

use crate::tree;

fn commands(manager: HookManager, files: &[&str]) -> String {
    let commands = manager.commands(tree(files).path(), &[&RepoPath::new("api/calc.py")]);
    let shown: Vec<_> = commands
        .iter()
        .map(|(dir, line)| format!("{dir}: {line}"))
        .collect();
    shown.join("; ")
}

#[test]
fn pre_commit() {
    for (top, hook, runs) in [
        ("", "pass_filenames: false", true),
        ("", "pass_filenames: false, types: [python]", true),
        (
            "",
            "pass_filenames: false, types_or: [rust, python], stages: [commit]",
            true,
        ),
        (
            "",
            "pass_filenames: false, types: [rust], always_run: true",
            true,
        ),
        ("", r"pass_filenames: false, files: '^api/.*\.py$'", true),
        ("", "always_run: true", false),
        ("", "pass_filenames: false, types: [rust]", false),
        ("", "pass_filenames: false, files: ^web/", false),
        ("", "pass_filenames: false, files: '(?<!x)py'", false),
        ("", "pass_filenames: false, stages: [pre-push]", false),
        ("exclude: ^api/", "pass_filenames: false", false),
        ("default_stages: [manual]", "pass_filenames: false", false),
    ] {
        let config = format!(
            ".pre-commit-config.yaml: {top}\r\nrepos:\r\n- repo: local\r\n  hooks:\r\n  - {{entry: pytest, args: [-q], {hook}}}"
        );
        let expected = if runs { ".: pytest -q" } else { "" };
        assert_eq!(
            commands(HookManager::PreCommit, &[&config]),
            expected,
            "{top} {hook}"
        );
    }
}

#[test]
fn lefthook() {
    for (config, expected) in [
        ("pre-commit: {commands: {t: {run: pytest}}}", ".: pytest"),
        (
            "pre-commit: {commands: {t: {run: pytest, glob: '*.{py,pyi}', root: api/}}}",
            "api: pytest",
        ),
        (
            "pre-commit: {jobs: [{root: api/, group: {jobs: [{run: pytest}]}}]}",
            "api: pytest",
        ),
        (
            "pre-commit: {jobs: [{run: pytest, glob: 'api/**/*.py'}]}",
            "",
        ),
        ("pre-commit: {jobs: [{run: pytest, root: web/}]}", ""),
        ("pre-commit: {jobs: [{run: 'pytest {staged_files}'}]}", ""),
        ("pre-commit: {jobs: [{run: pytest, skip: true}]}", ""),
        (
            "pre-commit: {only: [{ref: main}], jobs: [{run: pytest}]}",
            "",
        ),
        ("pre-push: {jobs: [{run: pytest}]}", ""),
    ] {
        let config = format!("lefthook.yml: {config}");
        assert_eq!(
            commands(HookManager::Lefthook, &[&config]),
            expected,
            "{config}"
        );
        assert_eq!(
            commands(HookManager::Lefthook, &[&config, "lefthook-local.yml"]),
            ""
        );
    }
}
