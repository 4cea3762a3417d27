//! Confines a command with bubblewrap: it gets no network, can write only to the paths that it is
//! given, and sees nothing else of the machine but its programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::tools::{installed, search_path, tool};

const SYSTEM: [&str; 6] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
];

/// Programs that need the files beside their `bin/`, and the arguments that make each print its
/// own path, whatever shim starts it.
const INTERPRETERS: [(&str, [&str; 2]); 2] = [
    ("python3", ["-c", "import sys; print(sys._base_executable)"]),
    ("node", ["-p", "process.execPath"]),
];

pub(crate) struct Sandbox {
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

impl Sandbox {
    pub fn around(writable: Vec<PathBuf>) -> Self {
        let mut readable = Vec::from(SYSTEM.map(PathBuf::from));
        readable.push(installed());
        readable.extend(search_path());
        readable.extend(INTERPRETERS.map(|(name, arguments)| prefix(name, arguments)));
        Self { readable, writable }
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(tool("bwrap"));
        command.args(["--unshare-all", "--die-with-parent", "--new-session"]);
        command.args(["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]);
        for (flag, paths) in [
            ("--ro-bind-try", &self.readable),
            ("--bind", &self.writable),
        ] {
            for path in paths {
                command.arg(flag).args([path, path]);
            }
        }
        command.arg("--").arg(program);
        command
    }
}

fn prefix(name: &str, arguments: [&str; 2]) -> PathBuf {
    let printed = Command::new(tool(name)).args(arguments).output();
    let printed = printed.expect("the interpreter starts").stdout;
    let path = Path::new(String::from_utf8_lossy(&printed).trim()).canonicalize();
    let path = path.expect("the interpreter's path");
    path.ancestors().nth(2).expect("a prefix").into()
}
