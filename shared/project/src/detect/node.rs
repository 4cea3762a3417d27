//! Node packages and workspaces.

use std::path::PathBuf;

use sage_policy::Language;
use sage_policy::text::contains_any;
use sage_tools::Files;
use serde_json::Value;

use super::dir::Dir;
use super::{Detected, broken, deno, no_script, test_script};
use crate::{Disk, Recipe, TaskScript};

pub struct PackageManager {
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
const MANAGERS: &[PackageManager] = &[
    PackageManager { name: "pnpm", exec: "pnpm exec", lockfiles: &["pnpm-lock.yaml", "pnpm-workspace.yaml"], frozen: "pnpm install --frozen-lockfile", loose: "pnpm install --no-lockfile", build_members: Some("pnpm -r --if-present run build") },
    PackageManager { name: "bun", exec: "bunx", lockfiles: &["bun.lock", "bun.lockb"], frozen: "bun install --frozen-lockfile", loose: "bun install --no-save", build_members: None },
    PackageManager { name: "yarn", exec: "yarn", lockfiles: &["yarn.lock"], frozen: "yarn install --frozen-lockfile", loose: "yarn install --no-lockfile", build_members: None },
    NPM,
];

#[rustfmt::skip]
const NPM: PackageManager = PackageManager { name: "npm", exec: "npx", lockfiles: &["package-lock.json", "npm-shrinkwrap.json"], frozen: "npm ci", loose: "npm install --no-package-lock", build_members: Some("npm run build --workspaces --if-present") };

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

pub struct NodePackage<'a> {
    pub json: Value,
    pub manager: &'static PackageManager,
    dir: &'a Dir<'a>,
}

impl<'a> NodePackage<'a> {
    pub fn open(dir: &'a Dir) -> Self {
        let manager = dir.upward(|above, _| {
            let json = Disk.read(&above.join("package.json")).unwrap_or_default();
            let rest = json.split_once("\"packageManager\"").map(|it| it.1);
            let name = rest.and_then(|rest| rest.split(['"', '@']).nth(1));
            let locks =
                |it: &&PackageManager| it.lockfiles.iter().any(|it| above.join(it).is_file());
            let declared = MANAGERS.iter().find(|it| Some(it.name) == name);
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

    /// Each package that it depends on.
    fn dependencies(&self) -> impl Iterator<Item = &String> {
        let tables = ["dependencies", "devDependencies"].map(|it| self.json[it].as_object());
        tables.into_iter().flatten().flat_map(|table| table.keys())
    }

    pub fn needs(&self, package: &str) -> bool {
        self.dependencies().any(|name| name == package)
    }

    /// The command that runs a script, with `arguments` handed on to it.
    pub fn run(&self, script: &str, arguments: &str) -> String {
        let manager = self.manager.name;
        // `bun test` is bun's own runner, not the script.
        let is_short = script == "test" && manager != "bun";
        let run = if is_short { "" } else { " run" };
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
        if !is_workspace && self.dependencies().next().is_none() {
            return None;
        }
        let mut locks = manager.lockfiles.iter();
        let is_locked = locks.any(|file| !file.contains("workspace") && dir.has(file));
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
        let finds_nothing = |script: &TaskScript| {
            script.uses(FINDERS) && self.dir.test_file(Language::JavaScript, nested).is_none()
                || test_script::is_stale(script, self.dir)
        };
        for &name in TEST_SCRIPTS {
            let arguments = match self.script(name).map(str::trim) {
                Some("ng test") => "--watch=false",
                Some(_) => "",
                None => continue,
            };
            let script = self.behind(name);
            let own = script.runs_tests().then(|| self.run(name, arguments));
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
        const CONFIGS: [&str; 3] = ["jest.config.", "vitest.", "vite.config."];
        let is_config = |name: &&String| CONFIGS.iter().any(|start| name.starts_with(start));
        let files = self.dir.files.iter().filter(is_config);
        let mut config: String = files.map(|name| self.dir.read(name)).collect();
        config.extend(self.json.get("jest").map(Value::to_string));
        let says = |keys: &[&str]| contains_any(&config, keys);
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

pub fn detect(dir: &Dir) -> Option<Detected> {
    match dir.has("package.json").then(|| node(dir)) {
        Some(found) if found.has_tests() => Some(found),
        node => deno::detect(dir).or(node),
    }
}

fn node(dir: &Dir) -> Detected {
    let package = NodePackage::open(dir);
    let members = dir.members(Language::JavaScript);
    let is_workspace = !members.is_empty();
    let mut recipe = Recipe::new(&dir.path, "Node", "node");
    recipe.note(format!("package.json, managed by {}", package.manager.name));
    let install = package.install(is_workspace);
    recipe.bootstrap.extend(install.map(str::to_owned));
    match (package.script("build"), package.manager.build_members) {
        (Some(_), _) => recipe.build.push(package.run("build", "")),
        (None, Some(all)) if is_workspace => recipe.build.push(all.to_owned()),
        _ => {}
    }
    let mut found = Detected::new(Language::JavaScript, recipe);
    if let Some((script, command)) = package.test(is_workspace) {
        found
            .recipe
            .note(format!("the script `{script}` runs tests"));
        if is_workspace {
            found.tested_members = package.members_tested_by(&command, members);
        }
        found.recipe.test.push(command);
    } else if dir.read("package.json").contains("\"test\"")
        && package.json.is_null()
        && !broken::broken_in(dir).is_empty()
    {
        // It stays a project, so that no other project's tests stand in for its own.
        found.recipe.test.push(package.run("test", ""));
    } else if let Some((file, command)) = no_script::javascript(dir, &package) {
        return found.with_tests(file, command);
    }
    found
}
