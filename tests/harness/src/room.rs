//! A fresh repo and home, and commands that inherit nothing from whoever runs the tests.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, process};

use assert_cmd::Command;
use tempfile::TempDir;

use crate::checkout;
use crate::sandbox::Sandbox;
use crate::tools::{search_path, tool, tool_folder};

/// Only there to end a hang; no test measures time by it.
const PATIENCE: Duration = Duration::from_secs(600);

/// How the names of the variables begin that tell package clients where to fetch and whom to trust.
const REGISTRY_SETTINGS: [&str; 15] = [
    "ALL_PROXY",
    "COREPACK_",
    "CURL_CA_BUNDLE",
    "GOPROXY",
    "GOSUMDB",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "NO_PROXY",
    "NPM_CONFIG_",
    "PIP_",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_",
    "UV_",
    "YARN_",
];

/// A temporary folder with `repo/`, `home/` and `tmp/` in it, removed on drop.
pub struct Room {
    root: PathBuf,
    /// The agent's shell.
    pub(crate) shell: &'static str,
    env: BTreeMap<OsString, OsString>,
    sandbox: Option<Sandbox>,
    _folder: TempDir,
}

impl Room {
    /// A room whose `repo/` is a git repo on `main`, with no commit yet.
    #[expect(clippy::new_without_default, reason = "it makes folders and runs git")]
    pub fn new() -> Self {
        let room = Self::without_git();
        room.sh("git init -qb main");
        room
    }

    /// A room whose `repo/` is an empty folder.
    pub fn without_git() -> Self {
        let folder = TempDir::with_prefix("sage-test-").expect("a temporary folder");
        let root = folder.path().canonicalize().expect("the folder's path");
        for name in ["repo", "home", "tmp"] {
            fs::create_dir(root.join(name)).expect("a folder in the room");
        }
        let identity = "[user]\nname = Dev\nemail = dev@example.com\n";
        // Git would start itself again after each commit, only to find that nothing needs packing.
        let config = format!("{identity}[maintenance]\nauto = false\n");
        fs::write(root.join("home/.gitconfig"), config).expect("a git config");

        let mut room = Self {
            root,
            shell: "bash",
            env: BTreeMap::new(),
            sandbox: None,
            _folder: folder,
        };
        room.set_env("PATH", env::join_paths(search_path()).expect("a PATH"));
        room.set_env("HOME", room.home());
        room.set_env("TMPDIR", room.root.join("tmp"));
        room.set_env("LANG", "C.UTF-8");
        room.set_env("GIT_CONFIG_NOSYSTEM", "1");
        room.set_env("GIT_EDITOR", "true");
        room.set_env("PYTHONDONTWRITEBYTECODE", "1");
        room.set_env("npm_config_update_notifier", "false");
        // `cargo` is usually rustup's proxy, which finds its toolchains through the real home.
        room.set_env("RUSTUP_HOME", machine_folder("RUSTUP_HOME", ".rustup"));
        if let Some(toolchain) = env::var_os("RUSTUP_TOOLCHAIN") {
            room.set_env("RUSTUP_TOOLCHAIN", toolchain);
        }
        room
    }

    /// Passes on the machine's package-cache and certificate settings, for a test that installs.
    pub fn with_registries(mut self) -> Self {
        self.env.extend(env::vars_os().filter(|(name, _)| {
            let name = name.to_string_lossy().to_uppercase();
            REGISTRY_SETTINGS.iter().any(|head| name.starts_with(head))
        }));
        self.set_env("CARGO_HOME", machine_folder("CARGO_HOME", ".cargo"));
        self
    }

    /// As near to a Mac as Linux gets: zsh, the git of Apple's tools, and a repo that is reached
    /// through a symbolic link, as `/tmp` is there.
    pub fn as_on_a_mac() -> Self {
        let mut room = Self::without_git();
        let link = room.root.join("link");
        std::os::unix::fs::symlink(&room.root, &link).expect("a link");
        (room.root, room.shell) = (link, "zsh");
        let path = [tool_folder("old-git").join("bin")]
            .into_iter()
            .chain(search_path());
        room.set_env("PATH", env::join_paths(path).expect("a PATH"));
        room.set_env("SHELL", tool("zsh"));
        room.set_env("HOME", room.home());
        assert!(
            room.sh("git init -qb main && git --version")
                .contains("2.39")
        );
        room
    }

    /// Keeps every later command, hooks too, inside the room and off the network.
    pub fn confined(mut self) -> Self {
        // Not the root itself: the stand-in writes there, and must meet no link that a command left.
        fs::write(self.cwd_file(), "").expect("a file in the room");
        let tmp = self.root.join("tmp");
        let writable = vec![self.repo(), self.home(), tmp, self.cwd_file()];
        self.sandbox = Some(Sandbox::around(writable));
        self
    }

    /// Takes a fifth off pytest's start, which is most of what a story costs.
    pub fn with_quick_python(mut self) -> Self {
        self.set_env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
        self.set_env("PYTHONPATH", checkout().join("tests/harness/python"));
        self
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.into(), value.as_ref().into());
    }

    /// The folder around the repo, for what must lie outside it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repo(&self) -> PathBuf {
        self.root.join("repo")
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Where the agent's shell leaves the name of its last directory.
    pub(crate) fn cwd_file(&self) -> PathBuf {
        self.root.join("cwd")
    }

    /// Writes a file, named from the repo, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.repo().join(name);
        fs::create_dir_all(path.parent().expect("a parent"))
            .and_then(|()| fs::write(&path, content))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    }

    /// Reads a file, named from the repo.
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.repo().join(name);
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    }

    /// A program of the room's PATH, or one named by its full path, set to run in the repo.
    #[track_caller]
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::from_std(self.process(program));
        command.timeout(PATIENCE);
        command
    }

    /// As [`Room::command`], for a test that must spawn the program and go on.
    #[track_caller]
    pub fn process(&self, program: &str) -> process::Command {
        let mut command = match &self.sandbox {
            Some(sandbox) => sandbox.command(&tool(program)),
            None => process::Command::new(tool(program)),
        };
        command.env_clear().envs(&self.env).current_dir(self.repo());
        command
    }

    /// Runs a line of bash in the repo, which must succeed, and returns its stdout.
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        let done = self.command("bash").args(["-c", line]).assert().success();
        String::from_utf8_lossy(&done.get_output().stdout).into_owned()
    }
}

fn machine_folder(variable: &str, in_home: &str) -> PathBuf {
    let default = || env::home_dir().unwrap_or_default().join(in_home);
    env::var_os(variable).map_or_else(default, PathBuf::from)
}
