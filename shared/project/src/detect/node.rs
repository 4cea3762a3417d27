//! Node packages and workspaces.

use std::path::PathBuf;

use sage_policy::Language;
use sage_tools::Files;
use serde_json::Value;

use super::dir::Dir;
use super::{Found, broken, deno, no_script, others, test_script};
use crate::{Disk, Recipe, TaskScript};

pub struct Manager {
    pub name: &'static str,
    lockfiles: &'static [&'static str],
    /// Installs what the lockfile says, and leaves it as it is.
    frozen: &'static str,
    /// Installs without a lockfile, and writes none.
    loose: &'static str,
    /// Runs an installed package's program.
    pub exec: &'static str,
    /// Builds each member of a workspace that has a build script.
    build_members: Option<&'static str>,
}

#[rustfmt::skip]
const MANAGERS: &[Manager] = &[
    Manager { name: "pnpm", exec: "pnpm exec", lockfiles: &["pnpm-lock.yaml", "pnpm-workspace.yaml"], frozen: "pnpm install --frozen-lockfile", loose: "pnpm install --no-lockfile", build_members: Some("pnpm -r --if-present run build") },
    Manager { name: "bun", exec: "bunx", lockfiles: &["bun.lock", "bun.lockb"], frozen: "bun install --frozen-lockfile", loose: "bun install --no-save", build_members: None },
    Manager { name: "yarn", exec: "yarn", lockfiles: &["yarn.lock"], frozen: "yarn install --frozen-lockfile", loose: "yarn install --no-lockfile", build_members: None },
    NPM,
];

#[rustfmt::skip]
const NPM: Manager = Manager { name: "npm", exec: "npx", lockfiles: &["package-lock.json", "npm-shrinkwrap.json"], frozen: "npm ci", loose: "npm install --no-package-lock", build_members: Some("npm run build --workspaces --if-present") };

/// In the order of preference.
const TEST_SCRIPTS: &[&str] = &[
    "test",
    "test:ci",
    "test:run",
    "test:unit",
    "test-unit",
    "unit",
    "tests",
];

/// Runners that look for test files, and so have nothing to run without any.
const FINDERS: &[&str] = &["jest", "vitest", "node"];

const WATCH_FLAGS: &[&str] = &["--watch", "--watchAll"];

pub struct Package<'a> {
    pub json: Value,
    pub manager: &'static Manager,
    dir: &'a Dir<'a>,
}

impl<'a> Package<'a> {
    pub fn open(dir: &'a Dir) -> Self {
        let manager = dir.upward(|above, _| {
            let json = Disk.read(&above.join("package.json")).unwrap_or_default();
            let declared = json
                .split_once("\"packageManager\"")
                .and_then(|(_, rest)| rest.split(['"', '@']).nth(1));
            let locks = |manager: &&Manager| {
                manager
                    .lockfiles
                    .iter()
                    .any(|file| above.join(file).is_file())
            };
            let declared = MANAGERS
                .iter()
                .find(|manager| Some(manager.name) == declared);
            declared.or_else(|| MANAGERS.iter().find(locks))
        });
        Self {
            json: dir.data("package.json"),
            manager: manager.unwrap_or(&NPM),
            dir,
        }
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.json["scripts"][name].as_str()
    }

    pub fn needs(&self, package: &str) -> bool {
        let mut tables = ["dependencies", "devDependencies"].iter();
        tables.any(|table| self.json[table].get(package).is_some())
    }

    /// The command that runs a script, with `arguments` handed on to it.
    pub fn run(&self, script: &str, arguments: &str) -> String {
        let manager = self.manager.name;
        // `bun test` is bun's own runner, not the script.
        let run = if script == "test" && manager != "bun" {
            ""
        } else {
            " run"
        };
        let gap = match (arguments, manager) {
            ("", _) => "",
            (_, "npm") => " -- ",
            _ => " ",
        };
        format!("{manager}{run} {script}{gap}{arguments}")
    }

    /// What a script does, with its hooks and the scripts that it calls.
    pub fn behind(&self, script: &str) -> TaskScript {
        self.dir.script(&format!("npm run {script}"))
    }

    fn install(&self, is_workspace: bool) -> Option<&'static str> {
        let (dir, manager) = (self.dir, self.manager);
        let needs = |table: &&str| {
            self.json[table]
                .as_object()
                .is_some_and(|table| !table.is_empty())
        };
        if !is_workspace && !["dependencies", "devDependencies"].iter().any(needs) {
            return None;
        }
        let mut locks = manager
            .lockfiles
            .iter()
            .filter(|file| !file.contains("workspace"));
        let is_locked = locks.any(|file| dir.has(file));
        Some(match manager.name {
            "yarn" if dir.has(".yarnrc.yml") => "yarn install --immutable",
            // `npm ci` begins by deleting what is installed.
            "npm" if is_locked && dir.has_dir("node_modules") => "npm install --no-save",
            _ if is_locked => manager.frozen,
            _ => manager.loose,
        })
    }

    /// The best script that runs tests and ends by itself: its name, and the command for it.
    fn test(&self, is_workspace: bool) -> Option<(&'static str, String)> {
        let nested: &[&str] = if is_workspace { &[] } else { &["package.json"] };
        let mut fallback = None;
        for &name in TEST_SCRIPTS {
            let Some(text) = self.script(name) else {
                continue;
            };
            let script = self.behind(name);
            let is_angular = text.trim() == "ng test";
            let own = script
                .runs_tests()
                .then(|| self.run(name, if is_angular { "--watch=false" } else { "" }));
            let finds_nothing = |script: &TaskScript| {
                script.uses(FINDERS)
                    && others::test_file(self.dir, Language::JavaScript, nested).is_none()
                    || test_script::is_stale(script, self.dir)
            };
            if own.is_some() && script.harm().is_none() && !finds_nothing(&script) {
                return own.map(|command| (name, command));
            }
            let command = self.runner_behind(&script).or(own);
            let command = command.filter(|it| !finds_nothing(&self.dir.script(it)));
            fallback = fallback.or(command.map(|command| (name, command)));
        }
        fallback
    }

    /// The runner's own command out of a script that also fixes sources, or that never ends.
    fn runner_behind(&self, script: &TaskScript) -> Option<String> {
        script.all_steps.iter().find_map(|step| {
            let mut words: Vec<_> = step.typed.split(' ').collect();
            words.retain(|word| !WATCH_FLAGS.contains(word));
            match words[..] {
                ["node", ..] if words.contains(&"--test") => {}
                ["jest" | "vitest" | "mocha" | "ava", ..] => words.insert(0, self.manager.exec),
                _ => return None,
            }
            Some(words.join(" "))
        })
    }

    /// Those of a workspace's members whose tests a command at its root runs.
    fn members_tested_by(&self, command: &str, mut members: Vec<PathBuf>) -> Vec<PathBuf> {
        let is_config = |name: &&String| {
            ["jest.config.", "vitest.", "vite.config."]
                .iter()
                .any(|start| name.starts_with(start))
        };
        let configs = self
            .dir
            .files
            .iter()
            .filter(is_config)
            .map(|name| self.dir.read(name));
        let config: String = configs
            .chain(self.json.get("jest").map(Value::to_string))
            .collect();
        let says = |keys: &[&str]| keys.iter().any(|key| config.contains(key));
        let is_narrowed = says(&["include", "roots", "rootDir", "testMatch", "testRegex"])
            && !says(&["projects", "packages/"]);
        let script = self.dir.script(command);
        // Left to themselves, these two look for tests in the whole tree.
        let looks_everywhere = script.uses(&["jest", "vitest"]) && !is_narrowed;
        members.retain(|member| {
            script.places(Language::JavaScript).any(|place| {
                place.path == *member
                    || looks_everywhere && place.descends && member.starts_with(&place.path)
            })
        });
        members
    }
}

pub fn detect(dir: &Dir) -> Option<Found> {
    let node = dir.has("package.json").then(|| node(dir));
    match node {
        Some(found) if !found.recipe.test.is_empty() => Some(found),
        node => deno::detect(dir).or(node),
    }
}

fn node(dir: &Dir) -> Found {
    let package = Package::open(dir);
    let members = dir.members(Language::JavaScript);
    let is_workspace = !members.is_empty();
    let mut recipe = Recipe::new(&dir.path, "Node", "node");
    recipe.note(format!("package.json, managed by {}", package.manager.name));
    recipe
        .bootstrap
        .extend(package.install(is_workspace).map(str::to_owned));
    if package.script("build").is_none() {
        let all = package.manager.build_members.filter(|_| is_workspace);
        recipe.build.extend(all.map(str::to_owned));
    } else {
        recipe.build.push(package.run("build", ""));
    }
    let mut tested_members = Vec::new();
    if let Some((script, command)) = package.test(is_workspace) {
        recipe.note(format!("the script `{script}` runs tests"));
        if is_workspace {
            tested_members = package.members_tested_by(&command, members);
        }
        recipe.test.push(command);
    } else if dir.read("package.json").contains("\"test\"")
        && package.json.is_null()
        && !broken::broken_in(dir).is_empty()
    {
        // It stays a project, so that no other project's tests stand in for its own.
        recipe.test.push(package.run("test", ""));
    } else if let Some((file, command)) = no_script::javascript(dir, &package) {
        recipe.note(format!("tests in {file}"));
        recipe.test.push(command);
    }
    Found {
        tested_members,
        ..Found::new(Language::JavaScript, recipe)
    }
}
