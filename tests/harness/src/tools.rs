//! Finds the programs that tests run: ours, those that `scripts/tools` installs, and the machine's.

use std::env;
use std::path::PathBuf;

use crate::checkout;

/// Programs that are taken from the machine, wherever its PATH has them.
const FROM_THE_MACHINE: [&str; 8] = [
    "git", "node", "npm", "cargo", "bash", "sed", "find", "timeout",
];

/// The full path of a program on a room's PATH. Fails the test, by name, if there is none.
#[track_caller]
pub fn tool(name: &str) -> PathBuf {
    let mut candidates = search_path().into_iter().map(|dir| dir.join(name));
    let Some(path) = candidates.find(|path| path.is_file()) else {
        panic!("the tool `{name}` is missing: `scripts/test --all` installs every one");
    };
    path
}

/// The virtualenv, npm prefix or conda environment that has this NAME in `scripts/*-tools.txt`.
#[track_caller]
pub fn tool_folder(name: &str) -> PathBuf {
    let folder = installed().join(name);
    assert!(
        folder.join(".installed").is_file(),
        "the tool `{name}` is missing: run `scripts/tools {name}`"
    );
    folder
}

/// A room's PATH. Other folders of the machine's PATH stay out, so that a test cannot come to
/// depend on what one developer happens to have.
pub(super) fn search_path() -> Vec<PathBuf> {
    // `scripts/test-packages` puts an installed package in the place of this build.
    let ours = env::var_os("SAGE_TEST_PROGRAMS").map_or_else(built, PathBuf::from);
    let mut path = vec![ours.components().collect(), installed().join("bin")];
    let mut wanted = FROM_THE_MACHINE.to_vec();
    for dir in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        let before = wanted.len();
        wanted.retain(|name| !dir.join(name).is_file());
        if wanted.len() < before {
            path.push(dir);
        }
    }
    path.extend(["/usr/bin", "/bin"].map(PathBuf::from));
    path
}

pub(super) fn installed() -> PathBuf {
    let folder = env::var_os("SAGE_TEST_TOOLS").unwrap_or_else(|| ".tools".into());
    checkout().join(folder)
}

/// Cargo puts the programs one folder above the tests.
fn built() -> PathBuf {
    let test = env::current_exe().expect("the test program");
    test.ancestors().nth(2).expect("the build folder").into()
}
