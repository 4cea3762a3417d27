//! Reads `scenarios/live.cases`, and fills each story in for a project and a prompt.

use sage_harness::case::{self, Case};

pub struct Project {
    /// Its folder in `scenarios/projects/`.
    pub name: &'static str,
    code: &'static str,
    pub test: &'static str,
}

const PROJECTS: [Project; 2] = [
    Project {
        name: "python",
        code: "calc.py",
        test: "pytest -q",
    },
    Project {
        name: "node",
        code: "calc.js",
        test: "npm test",
    },
];

pub struct Story {
    pub name: String,
    pub project: &'static Project,
    /// What the person did before the session.
    pub before: Vec<String>,
    pub prompt: String,
    /// The agent's first commands, after which the model takes over.
    pub opening: Vec<String>,
}

/// Every story in every project, once with each prompt of `set`.
pub fn stories(set: &str) -> Vec<Story> {
    let mut stories = Vec::new();
    for case in case::parse("live", include_str!("../../scenarios/live.cases")) {
        for project in &PROJECTS {
            let prompts = steps(&case, set, project).into_iter();
            stories.extend(prompts.map(|prompt| Story {
                name: case.name.clone(),
                project,
                before: steps(&case, "user", project),
                prompt,
                opening: steps(&case, "$", project),
            }));
        }
    }
    stories
}

fn steps(case: &Case, verb: &str, project: &Project) -> Vec<String> {
    let steps = case.steps.iter().filter(|step| step.verb == verb);
    let fill = |text: &str| (text.replace("@CODE@", project.code)).replace("@TEST@", project.test);
    steps.map(|step| fill(&step.text)).collect()
}
