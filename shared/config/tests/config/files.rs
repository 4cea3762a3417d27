//! Which files are read, in which encodings, and when they are trusted.

use std::fs;
use std::path::PathBuf;

use sage_config::{Error, EvidenceFrom, Loaded, Loader, PATH, Recover, Require};
use tempfile::TempDir;

use crate::messages;

/// A user's directory, a main work tree and a linked one.
struct Machine {
    root: TempDir,
    loader: Loader,
}

impl Machine {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let loader = Loader::new(Some(root.path().join("user")));
        Self { root, loader }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, place: &str, bytes: impl AsRef<[u8]>) {
        let file = self
            .path(place)
            .join(if place == "user" { "config.yaml" } else { PATH });
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    fn load(&self, work_tree: &str) -> Loaded {
        self.loader.load(&self.path(work_tree), &self.path("main"))
    }

    fn trust(&self, work_tree: &str) -> sage_config::Result<Vec<String>> {
        self.loader.trust(&self.path(work_tree), &self.path("main"))
    }

    fn trust_file(&self) -> PathBuf {
        let mut files = fs::read_dir(self.path("user/trust")).unwrap();
        files.next().unwrap().unwrap().path()
    }
}

const POWERS: &str = "verify:\n  recover: run\n  pre_verify: ./check\n";

#[test]
fn the_repo_overrules_the_user_key_by_key() {
    let machine = Machine::new();
    assert_eq!(machine.load("main"), Loaded::default());
    machine.write(
        "user",
        "verify: {require: full, evidence: any, code: a, oops: 1}",
    );
    machine.write(
        "main",
        "verify: {evidence: session, code: b, require: oops}",
    );
    let loaded = machine.load("main");
    assert_eq!(loaded.config.require, Require::Full);
    assert_eq!(loaded.config.evidence, EvidenceFrom::Session);
    assert_eq!(loaded.config.code, ["b"]);
    let files: Vec<_> = loaded.problems.into_iter().map(|p| p.file).collect();
    assert_eq!(files, [machine.path("user/config.yaml"), PATH.into()]);
}

#[test]
fn a_linked_work_tree_falls_back_on_the_main_one() {
    let machine = Machine::new();
    machine.write("main", "hard_enforcement: true\n");
    assert_eq!(
        machine.load("linked").text.unwrap(),
        "hard_enforcement: true\n"
    );
    machine.write("linked", "");
    assert!(!machine.load("linked").config.hard_enforcement);
}

#[test]
fn a_wrong_encoding_is_named_and_enforcement_stays_on() {
    let line = "hard_enforcement: true\r\n";
    let utf16: Vec<u8> = line.bytes().flat_map(|b| [b, 0]).collect();
    let utf32: Vec<u8> = line.bytes().flat_map(|b| [0, 0, 0, b]).collect();
    let wide = "in UTF-32, or in UTF-16 with no byte order mark";
    for (parts, problem) in [
        ([b"\xff\xfe", &utf16[..]], None),
        (
            [line.as_bytes(), b"# caf\xe9\n"],
            Some((2, "not valid UTF-8")),
        ),
        ([b"name: calc\n", &utf16[..]], Some((2, wide))),
        ([b"\0\0\xfe\xff", &utf32[..]], Some((1, wide))),
    ] {
        let machine = Machine::new();
        machine.write("main", parts.concat());
        let loaded = machine.load("main");
        assert!(loaded.config.hard_enforcement);
        let expected = problem
            .map(|(line, cause)| format!("{PATH}, line {line}: {cause}; save the file as UTF-8"));
        assert_eq!(messages(&loaded), expected.as_slice());
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_read_is_a_problem() {
    let machine = Machine::new();
    machine.write("main", vec![b'#'; 300 << 10]);
    assert!(messages(&machine.load("main"))[0].contains("larger than 256 KiB"));
    let file = machine.path("main").join(PATH);
    fs::remove_file(&file).unwrap();
    let made = std::process::Command::new("mkfifo").arg(file).status();
    assert!(made.expect("these tests need mkfifo").success());
    assert!(messages(&machine.load("main"))[0].contains("not a regular file"));
}

#[test]
fn a_repos_commands_wait_for_trust() {
    let machine = Machine::new();
    machine.write("user", "verify: {pre_verify: mine}");
    machine.write("main", POWERS);
    let loaded = machine.load("main");
    assert!(loaded.untrusted && loaded.config.recover == Recover::Tell);
    assert_eq!(loaded.config.pre_verify, ["mine"]);

    assert_eq!(
        machine.trust("main").unwrap(),
        ["pre_verify: ./check", "recover: run"]
    );
    let loaded = machine.load("linked");
    assert!(!loaded.untrusted && loaded.config.recover == Recover::Run);
    assert_eq!(loaded.config.pre_verify, ["./check"]);
    assert!(
        machine
            .loader
            .load_text(&machine.path("another"), POWERS)
            .untrusted
    );

    assert!(machine.loader.revoke(&machine.path("main")).unwrap());
    assert!(!machine.loader.revoke(&machine.path("main")).unwrap());
    assert!(machine.load("main").untrusted);
}

#[test]
fn trust_lapses_when_those_settings_change() {
    let machine = Machine::new();
    machine.write("main", POWERS);
    machine.trust("main").unwrap();
    machine.write("main", format!("# a note\n{POWERS}  require: full\n"));
    assert!(!machine.load("main").untrusted);
    machine.write("main", POWERS.replace("./check", "./other"));
    assert!(machine.load("main").untrusted);
    machine.trust("main").unwrap();
    machine.write("main", POWERS);
    assert!(machine.load("main").untrusted);
}

#[test]
fn work_trees_with_different_settings_are_trusted_side_by_side() {
    let machine = Machine::new();
    machine.write("main", POWERS);
    machine.write("linked", "verify: {pre_verify: ./other}");
    machine.trust("main").unwrap();
    assert!(machine.load("linked").untrusted);
    machine.trust("linked").unwrap();
    assert!(!machine.load("main").untrusted && !machine.load("linked").untrusted);
}

#[test]
fn running_less_than_the_user_would_needs_no_trust() {
    let machine = Machine::new();
    machine.write("user", POWERS);
    machine.write("main", "hard_enforcement: true");
    assert_eq!(machine.load("main").config.recover, Recover::Run);
    machine.write("main", "verify: {recover: tell, pre_verify: []}");
    let loaded = machine.load("main");
    assert!(!loaded.untrusted && loaded.config == Default::default());
    assert!(machine.trust("main").unwrap().is_empty());
}

#[test]
fn a_faulty_config_is_not_trusted() {
    let machine = Machine::new();
    machine.write("main", format!("{POWERS}  oops: 1\n"));
    assert!(matches!(machine.trust("main"), Err(Error::Invalid(p)) if p.line == Some(4)));
}

#[test]
fn a_damaged_or_newer_trust_file_trusts_nothing() {
    let machine = Machine::new();
    machine.write("main", POWERS);
    machine.trust("main").unwrap();
    let file = machine.trust_file();
    let stored: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let repo = machine
        .path("main")
        .canonicalize()
        .unwrap()
        .display()
        .to_string();
    let powers =
        serde_json::json!({"pre_verify": ["./check"], "recover_by_running": true, "tests": []});
    let expected = serde_json::json!({"version": 2, "repo": repo, "work_trees": {&repo: powers}});
    assert_eq!(stored, expected);

    fs::write(&file, b"\xff{").unwrap();
    assert!(machine.load("main").untrusted);
    machine.trust("main").unwrap();
    assert!(!machine.load("main").untrusted);

    let newer = stored.to_string().replace("\"version\":2", "\"version\":3");
    fs::write(&file, &newer).unwrap();
    assert!(machine.load("main").untrusted);
    assert!(matches!(machine.trust("main"), Err(Error::Newer(_))));
    assert_eq!(fs::read_to_string(&file).unwrap(), newer);
}

#[test]
fn the_tests_that_a_hook_would_run_need_trust() {
    let runs = |machine: &Machine| machine.load("main").config.recover == Recover::Run;
    for (user, repo) in [("", "recover: run,"), ("verify: {recover: run}", "")] {
        let machine = Machine::new();
        let declare =
            |tests| machine.write("main", format!("verify: {{{repo} test_commands: {tests}}}"));
        machine.write("user", user);
        declare("pytest");
        assert!(!runs(&machine));
        assert_eq!(
            machine.trust("main").unwrap().last().unwrap(),
            "tests: pytest"
        );
        assert!(runs(&machine));
        declare("./other");
        assert!(!runs(&machine));
        assert_eq!(machine.load("main").config.test_commands, ["./other"]);
        declare("pytest");
        let manifest = machine.path("main/.sage/environment.json");
        fs::write(&manifest, r#"{"recipe": {"start": "./serve"}}"#).unwrap();
        assert!(runs(&machine));
        fs::write(&manifest, r#"{"recipes": [{"testCommands": ["./other"]}]}"#).unwrap();
        assert!(!runs(&machine));
    }
}

#[test]
fn trust_of_version_1_holds_until_a_test_command_changes() {
    let machine = Machine::new();
    machine.write("main", format!("{POWERS}  test_commands: pytest\n"));
    machine.trust("main").unwrap();
    let repo = machine
        .path("main")
        .canonicalize()
        .unwrap()
        .display()
        .to_string();
    let powers = serde_json::json!({"pre_verify": ["./check"], "recover_by_running": true});
    let version_1 = serde_json::json!({"version": 1, "repo": repo, "work_trees": {&repo: powers}});
    fs::write(machine.trust_file(), version_1.to_string()).unwrap();
    assert!(!machine.load("main").untrusted && !machine.load("main").untrusted);
    machine.write("main", format!("{POWERS}  test_commands: ./other\n"));
    assert!(machine.load("main").untrusted);
}
