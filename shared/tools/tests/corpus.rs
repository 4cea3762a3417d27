//! Commands that public projects give for their tests, and for other things.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sage_project::Disk;
use sage_tools::{Context, Step, read_line};

#[derive(Default)]
struct Project {
    name: &'static str,
    /// Each command with its label.
    commands: Vec<(&'static str, &'static str)>,
    stand_ins: Vec<(&'static str, String)>,
}

fn projects() -> Vec<Project> {
    let mut projects: Vec<Project> = Vec::new();
    for line in include_str!("corpus.txt").lines() {
        match (line.split_once(' '), projects.last_mut()) {
            (Some(("==", name)), _) => projects.push(Project {
                name,
                ..Project::default()
            }),
            (Some(("file", path)), Some(project)) => project.stand_ins.push((path, String::new())),
            (Some(("", text)), Some(project)) => {
                project.stand_ins.last_mut().unwrap().1 += &format!("{}\n", &text[1..])
            }
            (Some((label, rest)), Some(project)) => project
                .commands
                .push((label, rest.split_once(": ").unwrap().1)),
            _ => {}
        }
    }
    projects
}

impl Project {
    /// Writes small stand-ins for the project's scripts.
    fn lay_out(&self, root: &Path) {
        for (path, text) in &self.stand_ins {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
}

/// With `SAGE_CORPUS_CHECKOUTS` set to a directory of `OWNER+NAME` checkouts, reads those instead.
#[test]
fn tests_are_recognised_and_nothing_else_is() {
    let checkouts = env::var_os("SAGE_CORPUS_CHECKOUTS").map(PathBuf::from);
    let (mut tests, mut recognised, mut others, mut wrong) = (0, 0, 0, String::new());
    for project in projects() {
        let folder = tempfile::tempdir().unwrap();
        project.lay_out(folder.path());
        let root = match &checkouts {
            Some(dir) => dir.join(project.name.replace('/', "+")),
            None => folder.path().to_owned(),
        };
        let context = Context::new(&Disk, &root);
        for (label, command) in project.commands {
            let line = read_line(command, &root, &context, &|_, _| None).unwrap();
            let is_test = line.steps.iter().any(Step::is_test);
            others += usize::from(label == "other");
            tests += usize::from(label != "other");
            recognised += usize::from(label != "other" && is_test);
            if is_test != (label == "test") {
                wrong += &format!("{}: labelled {label}: {command}\n", project.name);
            }
        }
    }
    println!("{recognised} of {tests} test commands recognised; {others} other commands");
    assert!(wrong.is_empty(), "{wrong}");
    assert!(recognised * 100 >= tests * 95);
}
