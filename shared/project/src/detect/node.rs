//! Node packages and workspaces.

use sage_policy::Language;
use sage_tools::Files;
use serde_json::Value;

use super::dir::{Dir, strings};
use super::{Found, deno, others, text};
use crate::{Disk, Recipe};

pub struct Manager {
    pub name: &'static str,
    lockfiles: &'static [&'static str],
    /// Installs what the lockfile says, and leaves it as it is.
    frozen: &'static str,
    /// Installs without a lockfile, and writes none.
    loose: &'static str,
    /// Runs an installed package's program.
    exec: &'static str,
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

/// A script made of these alone tests nothing.
#[rustfmt::skip]
const CHECKERS: &[&str] = &["biome", "eslint", "oxlint", "prettier", "standard", "stylelint", "tsc", "tslint", "vue-tsc", "xo"];

/// Runners that look for test files, and so have nothing to run without any.
const FINDERS: &[&str] = &["jest", "vitest", "--test", "react-scripts"];

/// What shows that a script runs in every member of the workspace.
const RECURSIONS: &[&str] = &[
    "--recursive",
    "--workspaces",
    "-ws",
    "foreach",
    "lerna",
    "run-many",
    "turbo",
];

const WATCH_FLAGS: &[&str] = &["--watch", "--watchAll"];

/// What comes before the name of one member.
const SELECTORS: &[&str] = &["--filter", "-F", "--workspace", "-w", "workspace"];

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

    /// The text of a script, of its hooks, and of the scripts that it calls.
    pub fn behind(&self, script: &str) -> String {
        let scripts = self.json["scripts"].as_object().into_iter().flatten();
        let mut names = vec![script];
        let mut lines = Vec::new();
        while let Some(&name) = names.get(lines.len()) {
            let line = self.script(name).unwrap_or_default();
            lines.push(line);
            let callers = [
                "npm",
                "pnpm",
                "yarn",
                "bun",
                "run-s",
                "run-p",
                "npm-run-all",
                "--run",
            ];
            let calls = text::commands(line)
                .filter(|words| words.iter().any(|word| callers.contains(word)));
            let words: Vec<_> = calls.flatten().collect();
            for (other, _) in scripts.clone() {
                let is_hook = ["pre", "post"]
                    .iter()
                    .any(|when| other.strip_prefix(when) == Some(name));
                let names_it = |word: &&str| {
                    word == other
                        || word
                            .strip_suffix('*')
                            .is_some_and(|start| other.starts_with(start))
                };
                if (is_hook || words.iter().any(names_it)) && !names.contains(&other.as_str()) {
                    names.push(other);
                }
            }
        }
        lines.join("\n")
    }

    fn members(&self) -> Vec<String> {
        let workspaces = &self.json["workspaces"];
        let pnpm = self
            .dir
            .has("pnpm-workspace.yaml")
            .then(|| self.dir.data("pnpm-workspace.yaml"));
        let lists = [workspaces, &workspaces["packages"]]
            .into_iter()
            .chain(pnpm.as_ref().map(|it| &it["packages"]));
        lists.flat_map(strings).map(str::to_owned).collect()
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
        let is_real = |name: &&&str| {
            let script = self.behind(name);
            let is_checker = |words: &Vec<&str>| {
                let calls_script = MANAGERS.iter().any(|manager| manager.name == words[0])
                    && words
                        .last()
                        .is_some_and(|last| self.script(last).is_some() && last != *name);
                let checks_syntax = matches!(words[..], ["node", "--check" | "-c", ..]);
                CHECKERS.contains(&words[0]) || checks_syntax || calls_script
            };
            let nested: &[&str] = if is_workspace { &[] } else { &["package.json"] };
            self.script(name).is_some()
                && !text::commands(&script).all(|words| is_checker(&words))
                && (!text::has_word(&script, FINDERS)
                    || others::test_file(self.dir, Language::JavaScript, nested).is_some())
        };
        let is_flawed = |name: &str| {
            let script = self.behind(name);
            text::harm(&script).is_some() || text::has_word(&script, WATCH_FLAGS)
        };
        let real = TEST_SCRIPTS.iter().filter(is_real);
        let name = real.min_by_key(|name| is_flawed(name))?;
        let is_angular = self.script(name).is_some_and(|it| it.trim() == "ng test");
        let as_it_is = || self.run(name, if is_angular { "--watch=false" } else { "" });
        let direct = is_flawed(name).then(|| self.runner_behind(name));
        Some((name, direct.flatten().unwrap_or_else(as_it_is)))
    }

    /// The runner's own command out of a script that also fixes sources, or that never ends.
    fn runner_behind(&self, script: &str) -> Option<String> {
        let script = self.behind(script);
        let mut commands = script.lines().flat_map(|line| line.split("&&"));
        commands.find_map(|command| {
            let mut words: Vec<_> = command.split_whitespace().collect();
            words.retain(|word| !WATCH_FLAGS.contains(word));
            match words[..] {
                ["node", ..] if words.contains(&"--test") => {}
                ["jest" | "vitest" | "mocha" | "ava", ..] => words.insert(0, self.manager.exec),
                _ => return None,
            }
            Some(words.join(" "))
        })
    }

    /// Globs for the members whose tests a script runs by name, as `--filter web test` does.
    fn members_named_by(&self, script: &str) -> Vec<String> {
        let script = self.behind(script).replace('=', " ");
        let mut globs = Vec::new();
        for words in text::commands(&script).filter(|words| words.contains(&"test")) {
            let named = words.windows(2).filter(|pair| SELECTORS.contains(&pair[0]));
            globs.extend(named.map(|pair| format!("**/{}", globset::escape(pair[1]))));
        }
        globs
    }

    /// Whether a test script at a workspace's root runs the tests of the members.
    fn tests_members(&self, script: &str) -> bool {
        let script = self.behind(script);
        let recurses = |words: Vec<&str>| {
            let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
            let is_narrowed = words
                .iter()
                .any(|word| word.starts_with("--filter") || word.starts_with("--scope"));
            (has(RECURSIONS) || (has(&["pnpm"]) && has(&["-r"]))) && has(&["test"]) && !is_narrowed
        };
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
        // Left to themselves, these two look for tests in the whole tree.
        let looks_everywhere = |words: Vec<&str>| {
            matches!(words[0], "jest" | "vitest")
                && words[1..]
                    .iter()
                    .all(|word| word.starts_with('-') || *word == "run")
        };
        let is_narrowed = says(&["include", "roots", "rootDir", "testMatch", "testRegex"])
            && !says(&["projects", "packages/"]);
        text::commands(&script).any(recurses)
            || (text::commands(&script).any(looks_everywhere) && !is_narrowed)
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
    let members = package.members();
    let is_workspace = !members.is_empty();
    let mut recipe = Recipe::new(&dir.path, "Node", "node");
    recipe.note(format!("package.json, managed by {}", package.manager.name));
    recipe
        .bootstrap
        .extend(package.install(is_workspace).map(str::to_owned));
    if package.script("build").is_none() {
        let all = package.manager.build_members.filter(|_| is_workspace);
        recipe.build.extend(all.map(str::to_owned));
    } else if text::harm(&package.behind("build")).is_none() {
        recipe.build.push(package.run("build", ""));
    }
    let mut tested_members = Vec::new();
    if let Some((script, command)) = package.test(is_workspace) {
        recipe.note(format!("the script `{script}` runs tests"));
        recipe.test.push(command);
        if is_workspace {
            tested_members = match package.tests_members(script) {
                true => members.clone(),
                false => package.members_named_by(script),
            };
        }
    }
    Found {
        members,
        tested_members,
        ..Found::new(Language::JavaScript, recipe)
    }
}
