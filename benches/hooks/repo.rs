//! The repositories that are measured.

use std::cell::Cell;
use std::fmt::Write as _;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use sage_state::Ledger;

use crate::caller::Bench;
use crate::timing;

const FILES_IN_A_DIRECTORY: usize = 25;
const DIRECTORIES_IN_A_PACKAGE: usize = 20;
const DIRTY_FILES: usize = 10;
const CODE: [&str; 6] = [".py", ".ts", ".go", ".rs", ".c", ".java"];
/// The tag of the commit that each run of the benchmark starts from.
const START: &str = "bench-start";

pub struct Repo<'a> {
    pub bench: &'a Bench,
    pub dir: PathBuf,
    pub files: usize,
    /// The code files that are edited, spread over the tree.
    pub edited: Vec<String>,
    edits: Cell<usize>,
}

impl<'a> Repo<'a> {
    /// A Python project of so many files.
    pub fn generated(bench: &'a Bench, name: &str, files: usize) -> Self {
        Self::kept(bench, name, "", |repo| {
            repo.git("init -qb main");
            repo.import(files);
        })
    }

    /// Its tests are never run, so the config declares the command that the payloads name.
    pub fn cloned(bench: &'a Bench, source: &Path) -> Self {
        let source = source.canonicalize().expect("the repository to clone");
        let digest = sage_state::digest(source.as_os_str().as_encoded_bytes());
        let config = "verify:\n  test_commands: [pytest -q]\n";
        Self::kept(bench, &format!("real-{digest}"), config, |repo| {
            timing::run(repo.command("clone -q --shared").arg(source).arg("."), "");
        })
    }

    /// A clean checkout with enforcement on and no ledger. It is made only the first time.
    fn kept(bench: &'a Bench, name: &str, config: &str, make: impl FnOnce(&Self)) -> Self {
        let mut repo = Self {
            bench,
            dir: bench.scratch.join(name),
            files: 0,
            edited: Vec::new(),
            edits: Cell::new(0),
        };
        if !repo.dir.join(".git/refs/tags").join(START).exists() {
            let _ = fs::remove_dir_all(&repo.dir);
            fs::create_dir_all(&repo.dir).expect("a folder for the repo");
            make(&repo);
            repo.git(&format!("tag {START}"));
        }
        repo.git(&format!("reset -q --hard {START}"));
        repo.git("clean -qfdx");
        repo.write(".git/info/exclude", ".sage/\n");
        let config = format!("hard_enforcement: true\n{config}");
        repo.write(".sage/config.yaml", config);
        let listed = repo.git("ls-files -z");
        let is_code = |path: &&str| CODE.iter().any(|ending| path.ends_with(ending));
        let code: Vec<_> = listed.split('\0').filter(is_code).collect();
        let spread = code.iter().step_by(code.len() / DIRTY_FILES);
        repo.edited = spread.take(DIRTY_FILES).map(|&p| p.to_owned()).collect();
        repo.files = listed.matches('\0').count();
        repo.settle();
        repo
    }

    fn import(&self, files: usize) {
        let mut stream = String::from("commit refs/heads/main\n");
        stream += "committer Dev <dev@example.com> 1700000000 +0000\ndata 5\nstart\n";
        let mut add = |path: &str, text: &str| {
            let _ = writeln!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len());
        };
        add("pytest.ini", "[pytest]\n");
        add("tests/test_all.py", "def test_all():\n    assert True\n");
        for n in 2..files {
            let directory = n / FILES_IN_A_DIRECTORY;
            let package = directory / DIRECTORIES_IN_A_PACKAGE;
            let path = format!("src/package_{package}/part_{directory}/module_{n}.py");
            add(&path, &format!("def value_{n}():\n    return {n}\n"));
        }
        let mut import = assert_cmd::Command::from_std(self.command("fast-import --quiet"));
        import.write_stdin(stream).assert().success();
    }

    /// Lets files grow old enough for their timestamps to be trusted, by git and by the hooks.
    pub fn settle(&self) {
        sleep(Duration::from_millis(1100));
        self.status();
    }

    /// `git` with these arguments, which are parted by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut git = self.bench.command("git", &self.dir);
        git.args(arguments.split(' '));
        git
    }

    pub fn git(&self, arguments: &str) -> String {
        timing::run(&mut self.command(arguments), "").1
    }

    pub fn status(&self) -> Duration {
        timing::run(&mut self.command("status --porcelain -uall"), "").0
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(path, content).expect("a file");
    }

    pub fn edit(&self, path: &str) {
        let number = self.edits.replace(self.edits.get() + 1);
        let file = OpenOptions::new().append(true).open(self.dir.join(path));
        writeln!(file.expect("a file to edit"), "value = {number}").expect("an edit");
    }

    pub fn edit_all(&self) {
        self.edited.iter().for_each(|path| self.edit(path));
    }

    pub fn edit_and_stage(&self) {
        self.edit_all();
        self.git("add -u");
        self.settle();
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::at(&self.dir)
    }
}

impl Drop for Repo<'_> {
    fn drop(&mut self) {
        let faults = self.ledger().faults().expect("a ledger");
        assert!(
            faults.is_empty() || std::thread::panicking(),
            "a hook failed open: {faults:?}"
        );
    }
}
