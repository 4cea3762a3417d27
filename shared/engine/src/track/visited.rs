//! The work trees that a line visits.

use std::path::Path;

use sage_tools::{Action, CommandKind, Line, Step};

use crate::Workspace;

pub struct Visited<'a> {
    home: &'a Workspace,
    others: Vec<Workspace>,
}

impl<'a> Visited<'a> {
    pub fn by(line: &Line, home: &'a Workspace) -> Self {
        let mut visited = Self {
            home,
            others: Vec::new(),
        };
        let mut dirs: Vec<&Path> = line.steps.iter().filter_map(Step::dir).collect();
        for step in &line.steps {
            if let CommandKind::Tool(Action::Test(test)) = &step.kind {
                dirs.extend(test.places.iter().map(|place| place.path.as_path()));
            }
        }
        dirs.dedup();
        dirs.into_iter().for_each(|dir| visited.add(dir));
        visited
    }

    pub fn add(&mut self, dir: &Path) {
        if !self.others.iter().any(|workspace| workspace.holds(dir)) {
            self.others.extend(self.home.other_at(dir));
        }
    }

    /// Those that have enforcement on.
    pub fn workspaces(&self) -> impl Iterator<Item = &Workspace> {
        let all = [self.home].into_iter().chain(&self.others);
        all.filter(|workspace| workspace.is_on())
    }
}
