//! What the person should know of their config.

use sage_state::digest;

use crate::Workspace;

/// What is wrong with the config.
pub fn all(workspace: &Workspace) -> Vec<String> {
    let loaded = workspace.loaded();
    let untrusted = (loaded.untrusted && workspace.is_on()).then(|| {
        "`pre_verify` and `recover: run` in this repo's config take effect only after you run \
             `sage-verify trust`"
            .to_owned()
    });
    let problems = loaded.problems.iter().map(ToString::to_string);
    problems.chain(untrusted).collect()
}

/// What is doubtful in the config. Finding it reads the repo's scripts, so no ordinary call asks.
fn doubts(workspace: &Workspace) -> Vec<String> {
    let commands = workspace.config().test_commands.iter();
    let warning = |command: &String| sage_project::runs_no_tests(command, &workspace.root);
    commands.filter_map(warning).collect()
}

/// The problems that the person has not been told of in this session, as one message.
pub fn news(workspace: &Workspace) -> Option<String> {
    unreported(workspace, all(workspace))
}

/// As [`news`], with the doubts too.
pub fn news_at_start(workspace: &Workspace) -> Option<String> {
    unreported(workspace, [all(workspace), doubts(workspace)].concat())
}

fn unreported(workspace: &Workspace, mut news: Vec<String>) -> Option<String> {
    let key = |problem: &String| digest(problem.as_bytes());
    news.retain(|problem| !workspace.state().reported.contains(&key(problem)));
    if news.is_empty() {
        return None;
    }
    // A user's own broken config must not leave a ledger in every directory.
    if workspace.is_on() || workspace.loaded().text.is_some() {
        let _ = workspace.update(|session| {
            news.retain(|problem| !session.reported.contains(&key(problem)));
            session.reported.extend(news.iter().map(key));
        });
    }
    let lines: Vec<_> = news.iter().map(|n| format!("sage-verify: {n}")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
