//! Reads `*.cases` files. The format is in `scenarios/README.md`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::checkout;

#[derive(Clone)]
pub struct Case {
    /// The file's stem, a slash, and the name on the case's first line.
    pub name: String,
    pub project: String,
    pub install_flags: Vec<String>,
    /// Programs that only `scripts/test --all` installs.
    pub needs: Vec<String>,
    /// Whether it is played in a [`Room::as_on_a_mac`](crate::Room::as_on_a_mac).
    pub on_a_mac: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Step {
    pub verb: String,
    pub text: String,
}

/// Every case in `scenarios/cases/` or `SAGE_SCENARIO_DIR`, in the order of the files' names.
pub fn read_all() -> Vec<Case> {
    let ours = || checkout().join("scenarios/cases");
    let folder = env::var_os("SAGE_SCENARIO_DIR").map_or_else(ours, PathBuf::from);
    let mut paths: Vec<_> = fs::read_dir(&folder)
        .unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()))
        .map(|entry| entry.expect("a folder entry").path())
        .filter(|path| path.extension().is_some_and(|ext| ext == "cases"))
        .collect();
    paths.sort();
    let read = |path: &Path| {
        let group = path.file_stem().expect("a file name").to_string_lossy();
        parse(&group, &fs::read_to_string(path).expect("a readable file"))
    };
    paths.iter().flat_map(|path| read(path)).collect()
}

pub fn parse(group: &str, text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let at = format!("{group}.cases:{}", index + 1);
        if let Some(head) = line.strip_prefix("== ") {
            let words: Vec<String> = head.split_whitespace().map(str::to_owned).collect();
            let [name, project, flags @ ..] = &words[..] else {
                panic!("{at}: a case needs a name and a project");
            };
            let name = format!("{group}/{name}");
            let taken = cases.iter().any(|case| case.name == name);
            assert!(!taken, "{at}: there is a case named {name} already");
            cases.push(Case {
                name,
                project: project.clone(),
                install_flags: flags.to_vec(),
                needs: Vec::new(),
                on_a_mac: false,
                steps: Vec::new(),
            });
        } else if let Some(more) = line.strip_prefix("  ") {
            let step = cases.last_mut().and_then(|case| case.steps.last_mut());
            let step = step.unwrap_or_else(|| panic!("{at}: there is no step to continue"));
            step.text = format!("{}\n{more}", step.text);
        } else if !line.is_empty() && !line.starts_with('#') {
            let (verb, text) = line.split_once(' ').unwrap_or((line, ""));
            let case = cases.last_mut();
            let case = case.unwrap_or_else(|| panic!("{at}: a step outside any case"));
            match verb {
                "needs" if text == "mac" => case.on_a_mac = true,
                "needs" => case.needs.extend(text.split(' ').map(str::to_owned)),
                _ => case.steps.push(Step {
                    verb: verb.to_owned(),
                    text: text.to_owned(),
                }),
            }
        }
    }
    cases
}
