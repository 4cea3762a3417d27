//! The environment that a Python project runs in, and how it is made.

use std::path::{Path, PathBuf};

use sage_tools::strings;
use serde_json::Value;

use super::dir::Dir;

/// Where a Python environment keeps its programs.
pub const VENV_BIN: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// The interpreter outside any environment.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

#[rustfmt::skip]
const REQUIREMENTS: &[&str] = &[
    "requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt",
    "requirements-test.txt", "requirements_test.txt", "test-requirements.txt",
    "requirements/dev.txt", "requirements/test.txt", "requirements/tests.txt",
    "tests/requirements.txt",
];

/// The other files that list a project's needs.
const DECLARATIONS: &[&str] = &[
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "Pipfile",
];

/// What starts tests, and is a different program in each environment.
const PROGRAMS: &[&str] = &["coverage", "py.test", "pytest", "python", "python3"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum EnvManager {
    Uv,
    Poetry,
    Pdm,
    Pipenv,
    /// A plain `.venv`, or whatever is on PATH while there is none.
    Venv,
}

const LOCKFILES: &[(&str, EnvManager)] = &[
    ("uv.lock", EnvManager::Uv),
    ("poetry.lock", EnvManager::Poetry),
    ("pdm.lock", EnvManager::Pdm),
    ("Pipfile", EnvManager::Pipenv),
];

pub struct Env<'a> {
    dir: &'a Dir<'a>,
    /// The content of `pyproject.toml`.
    pub project: Value,
    tool: EnvManager,
    /// The way to each requirements file, with its text.
    requirements: Vec<(String, String)>,
    /// The way to an environment that exists.
    venv: Option<String>,
}

/// The name of the Python environment in `dir`.
pub fn venv_in(dir: &Path) -> Option<&'static str> {
    [".venv", "venv", "env", ".env"]
        .into_iter()
        .find(|name| dir.join(name).join("pyvenv.cfg").is_file())
}

impl<'a> Env<'a> {
    pub fn of(dir: &'a Dir) -> Self {
        let project = dir.data("pyproject.toml");
        let locked = dir.upward(|above, _| {
            let mut lockfiles = LOCKFILES.iter();
            lockfiles.find(|(file, _)| above.join(file).is_file())
        });
        let tool = match locked {
            Some(&(_, tool)) => tool,
            None if project["tool"]["poetry"].is_object() => EnvManager::Poetry,
            None => EnvManager::Venv,
        };
        let files = REQUIREMENTS.iter().filter(|file| dir.has_path(file));
        let mut files: Vec<_> = files.map(|&file| file.to_owned()).collect();
        if files.is_empty() && project.is_null() {
            files.extend(dir.nearest("requirements.txt"));
        }
        let requirements = files.iter().map(|it| (it.clone(), dir.read(it))).collect();
        let venv = dir.upward(|above, way| venv_in(above).map(|name| format!("{way}{name}")));
        Self {
            dir,
            project,
            tool,
            requirements,
            venv,
        }
    }

    /// Whether any file that lists the project's needs has this text.
    pub fn mentions(&self, package: &str) -> bool {
        let mut files = DECLARATIONS.iter().filter(|file| self.dir.has(file));
        self.requirements.iter().any(|it| it.1.contains(package))
            || files.any(|file| self.dir.read(file).contains(package))
    }

    /// The packages in the requirements files.
    fn required(&self) -> impl Iterator<Item = &str> {
        let lines = self.requirements.iter().flat_map(|(_, text)| text.lines());
        lines.map(package_name).filter(|name| !name.is_empty())
    }

    /// Whether the project itself is a package, which goes into its environment.
    pub fn installs_project(&self) -> bool {
        self.project["build-system"].is_object() || self.dir.has("setup.py")
    }

    /// The extra or dependency group in this table that brings pytest, and all that it lists.
    /// Test ones come first.
    fn with_pytest(table: &Value) -> Option<(&str, Vec<&str>)> {
        let lists = table.as_object()?.iter();
        let lists = lists.map(|(name, list)| (name.as_str(), strings(list)));
        let brings = |(name, list): &(&str, Vec<&str>)| {
            name.chars()
                .all(|c| c.is_alphanumeric() || "-_".contains(c))
                && list.iter().any(|it| package_name(it).starts_with("pytest"))
        };
        let lists = lists.filter(brings);
        lists.min_by_key(|(name, _)| (!name.starts_with("test"), name.len()))
    }

    fn extra(&self) -> Option<(&str, Vec<&str>)> {
        Self::with_pytest(&self.project["project"]["optional-dependencies"])
    }

    fn group(&self) -> Option<(&str, Vec<&str>)> {
        Self::with_pytest(&self.project["dependency-groups"])
    }

    /// What uv must be told, for its environment to have pytest.
    fn uv_flags(&self) -> String {
        match (self.group(), self.extra()) {
            (Some(("dev", _)), _) | (None, None) => String::new(),
            (Some((group, _)), _) => format!(" --group {group}"),
            (None, Some((extra, _))) => format!(" --extra {extra}"),
        }
    }

    pub fn bootstrap(&self, needs_pytest: bool) -> Vec<String> {
        let command = match self.tool {
            EnvManager::Uv => {
                let is_workspace = self.project["tool"]["uv"]["workspace"].is_object();
                let all = if is_workspace { " --all-packages" } else { "" };
                format!("uv sync --frozen --inexact{all}{}", self.uv_flags())
            }
            EnvManager::Poetry => "poetry install --no-interaction".to_owned(),
            EnvManager::Pdm => "pdm sync".to_owned(),
            EnvManager::Pipenv if self.dir.nearest("Pipfile.lock").is_some() => {
                "pipenv sync --dev".to_owned()
            }
            EnvManager::Pipenv => "pipenv install --dev --skip-lock".to_owned(),
            EnvManager::Venv => return self.fill_venv(needs_pytest),
        };
        vec![command]
    }

    fn fill_venv(&self, needs_pytest: bool) -> Vec<String> {
        let files = self.requirements.iter();
        let mut wanted: Vec<_> = files.map(|(file, _)| format!("-r {file}")).collect();
        let mut packages = self.group().map_or(Vec::new(), |(_, list)| list);
        match (self.installs_project(), self.extra()) {
            (true, Some((extra, _))) => wanted.push(format!("-e \".[{extra}]\"")),
            (true, None) => wanted.push("-e .".to_owned()),
            (false, extra) => {
                packages.extend(strings(&self.project["project"]["dependencies"]));
                packages.extend(extra.into_iter().flat_map(|(_, list)| list));
            }
        }
        // Tests that need only a runner which is already on PATH must work with no network.
        let listed = packages.iter().copied().map(package_name);
        let mut names = self.required().chain(listed);
        let needs_only_pytest = !self.installs_project() && names.all(|name| name == "pytest");
        if needs_only_pytest
            && (!needs_pytest || (self.venv.is_none() && on_path("pytest").is_some()))
        {
            return Vec::new();
        }
        wanted.extend(packages.iter().map(|package| quoted(package)));
        let is_required = self.required().any(|it| it.eq_ignore_ascii_case("pytest"));
        if needs_pytest && !is_required && self.extra().or(self.group()).is_none() {
            wanted.push("pytest".to_owned());
        }

        let venv = self.venv.as_deref().unwrap_or(".venv");
        let (python, wanted) = (program_in(venv, "python"), wanted.join(" "));
        let settings = self.dir.read(&format!("{venv}/pyvenv.cfg"));
        let install = match settings.contains("\nuv = ") {
            // uv puts no pip in the environments that it makes.
            true => format!("uv pip install --python {python} {wanted}"),
            false => format!("{python} -m pip install {wanted}"),
        };
        match self.venv {
            Some(_) => vec![install],
            None => vec![format!("{PYTHON} -m venv .venv"), install],
        }
    }

    pub fn python(&self) -> &'static str {
        match (self.tool, &self.venv) {
            (EnvManager::Venv, None) => PYTHON,
            _ => "python",
        }
    }

    /// pytest, with the project's directory on the import path.
    pub fn pytest_from_here(&self) -> String {
        // The pytest on PATH may belong to another interpreter, as one from pipx does.
        let is_apart = self.tool == EnvManager::Venv
            && self.venv.is_none()
            && on_path("pytest").is_some_and(|dir| Some(dir) != on_path(PYTHON));
        match is_apart {
            true => "pytest -o pythonpath=.".to_owned(),
            false => format!("{} -m pytest", self.python()),
        }
    }

    /// `command` as a recipe has it. The runner puts a plain environment on PATH by itself.
    pub fn run(&self, command: &str) -> String {
        match self.tool {
            EnvManager::Uv => {
                let lock = self.dir.nearest("uv.lock").unwrap_or_default();
                let lacks_pytest = command.contains("pytest")
                    && !self.mentions("pytest")
                    && !self.dir.read(&lock).contains("name = \"pytest\"");
                let with = if lacks_pytest { " --with pytest" } else { "" };
                format!("uv run --frozen{}{with} {command}", self.uv_flags())
            }
            EnvManager::Poetry => format!("poetry run {command}"),
            EnvManager::Pdm => format!("pdm run {command}"),
            EnvManager::Pipenv => format!("pipenv run {command}"),
            EnvManager::Venv => command.to_owned(),
        }
    }

    /// `command` as it must be typed in a shell that does not have the environment on PATH.
    pub fn by_hand(&self, command: &str) -> String {
        let is_bare = |line: &str| {
            let program = line.split(' ').find(|it| !it.contains('='));
            program.is_some_and(|it| PROGRAMS.contains(&it))
        };
        let first = command.split(' ').next().unwrap_or_default();
        let calls_one = || {
            let steps = self.dir.script(command).all_steps;
            steps.iter().any(|it| it.is_test() && is_bare(&it.typed))
        };
        let has = |venv: &str, program: &str| {
            let file = program_in(venv, program) + std::env::consts::EXE_SUFFIX;
            self.dir.disk.join(file).is_file()
        };
        let is_entered =
            command.contains("activate") || command.contains(" run ") && !is_bare(command);
        match &self.venv {
            _ if is_entered || !(is_bare(command) || calls_one()) => command.to_owned(),
            // The runner falls back on PATH too.
            Some(venv) if command.contains("pytest") && !has(venv, "pytest") => command.to_owned(),
            Some(venv) if PROGRAMS.contains(&first) && has(venv, first) => {
                program_in(venv, command)
            }
            Some(venv) if has(venv, "activate") => {
                format!(". {venv}/{VENV_BIN}/activate && {command}")
            }
            None if !is_bare(command) => self.run(command).replacen(" --frozen", "", 1),
            _ => command.to_owned(),
        }
    }
}

fn program_in(venv: &str, program: &str) -> String {
    let bin = format!("{venv}/{VENV_BIN}/").replace('/', std::path::MAIN_SEPARATOR_STR);
    format!("{bin}{program}")
}

/// `pytest` of `pytest>=8 ; python_version > "3.9"`. Empty for a comment.
fn package_name(requirement: &str) -> &str {
    let is_apart = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
    requirement
        .trim()
        .split(is_apart)
        .next()
        .unwrap_or_default()
}

fn quoted(requirement: &str) -> String {
    match cfg!(windows) {
        true => format!("\"{}\"", requirement.replace('"', "'")),
        false => sage_policy::text::shell_word(requirement),
    }
}

/// The first directory on PATH that has this program.
pub fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).find(|dir| dir.join(&file).is_file())
}
