//! Keeps the README and the manual true to the programs and to each other.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use sage_harness::{Agent, Room};
use serde_json::json;

use crate::hooks::{OneHook, SILENT, TRACKER};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn readme() -> PathBuf {
    Path::new(ROOT).join("README.md")
}

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir(Path::new(ROOT).join("docs")).expect("the manual");
    let manual = manual.map(|entry| entry.expect("a page").path());
    manual
        .chain([readme(), Path::new(ROOT).join("CONTRIBUTING.md")])
        .collect()
}

/// A page's prose, and its fenced blocks with their language on the first line.
fn split(text: &str) -> (String, Vec<&str>) {
    let parts = || text.split("```");
    (
        parts().step_by(2).collect(),
        parts().skip(1).step_by(2).collect(),
    )
}

/// The first group of each match.
fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let regex = Regex::new(pattern).expect("a regex");
    let groups = regex.captures_iter(text).filter_map(|found| found.get(1));
    groups.map(|group| group.as_str()).collect()
}

/// What an agent sees of a command: the gate's refusal, or its output and any word from the tracker.
fn play(agent: &Agent, command: &str) -> String {
    let answer = agent.asks(command);
    if answer != SILENT {
        return answer.replace("exit 2\n--- stderr\n", "");
    }
    let mut call = agent.bash_call(command);
    agent.hook(TRACKER, "PreToolUse", call.clone());
    let output = agent.room.sh(&format!("exec 2>&1; {command}"));
    call["tool_response"] = json!({"stdout": output});
    output + &agent.hook(TRACKER, "PostToolUse", call).replace(SILENT, "")
}

#[test]
fn the_readmes_example_is_what_the_hooks_print() {
    let text = read(&readme());
    let example = split(&text).1[0]
        .strip_prefix("console\n")
        .expect("a console block first");
    let agent = Agent::new();
    agent
        .room
        .sh("echo 'OFF = 1' > cart.py && git add -A && git commit -qm cart");
    agent.room.write("cart.py", "OFF = 2\n");

    let commands = found(r"(?m)^\$ (.*)$", example).into_iter();
    let played: String = commands
        .map(|command| format!("$ {command}\n{}", play(&agent, command)))
        .collect();

    let duration = Regex::new(r"in [\d.]+s").expect("a regex");
    assert_eq!(duration.replace(&played, ""), duration.replace(example, ""));
    assert_eq!(agent.room.sh("git show HEAD:cart.py"), "OFF = 2\n");
}

#[test]
fn the_readme_is_short() {
    let lines = read(&readme()).lines().count();
    assert!(lines <= 150, "README.md has {lines} lines");
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = |c: char| c.is_alphanumeric() || " -_".contains(c);
        heading
            .to_lowercase()
            .replace(|c| !kept(c), "")
            .replace(' ', "-")
    };
    let (prose, _) = split(&read(page));
    found(r"(?m)^#+ (.*)$", &prose)
        .into_iter()
        .map(anchor)
        .collect()
}

#[test]
fn every_relative_link_resolves() {
    let (mut checked, mut broken) = (0, Vec::new());
    for page in pages() {
        let (prose, _) = split(&read(&page));
        for link in found(r"\]\(([^):\s]+)\)", &prose) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let resolves = target.exists()
                && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor));
            if !resolves {
                broken.push(format!("{}: {link}", page.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 0 && broken.is_empty(), "{broken:#?}");
}

/// Pages whose tables list a command's flags in their first column.
const FLAG_TABLES: &[(&str, &str)] = &[
    ("install.md", "sage-verify install"),
    ("runner.md", "sage-verify"),
];

/// Each of our command lines on a page. A bare flag in a table's row joins the row's command.
fn command_lines(page: &Path) -> Vec<String> {
    // The ledger's version line only looks like a command.
    let text = read(page).replace("sage-verify ledger", "");
    let (prose, blocks) = split(&text);
    let mut lines: Vec<String> = Vec::new();
    for code in blocks.into_iter().chain(found(r"`([^`]+)`", &prose)) {
        let ours =
            r"(?m)(?:^|\$ |&& )(sage-verify(?:-gate|-tracker)? [^\n;|#)]*|(?:un)?install --.*)";
        lines.extend(
            found(ours, code)
                .into_iter()
                .map(|line| match line.starts_with("sage") {
                    true => line.into(),
                    false => format!("sage-verify {line}"),
                }),
        );
    }
    for row in prose.lines() {
        if let [command] = found(r"^\| `(sage-verify(?: [a-z]+)?)`", row)[..] {
            let flags = found(r"`(--[a-z-]+)", row).into_iter();
            lines.extend(flags.map(|flag| format!("{command} {flag}")));
        }
    }
    if let Some((_, command)) = FLAG_TABLES.iter().find(|row| page.ends_with(row.0)) {
        let flags = found(r"(?m)^\| `(--[a-z-]+)", &prose).into_iter();
        lines.extend(flags.map(|flag| format!("{command} {flag}")));
    }
    lines
}

#[test]
fn every_subcommand_and_flag_shown_is_accepted() {
    // The program with its subcommand, and a flag or nothing.
    let mut shown = BTreeSet::new();
    for line in pages().iter().flat_map(|page| command_lines(page)) {
        let own = line.split(" -- ").next().unwrap_or_default();
        let command = found(r"^(\S+(?: [a-z]+\b)?)", own)[0];
        for flag in found(r" (--[a-z][a-z-]*)", own).into_iter().chain([""]) {
            shown.insert((command.to_owned(), flag.to_owned()));
        }
    }
    assert!(shown.contains(&("sage-verify install".into(), "--dry-run".into())));

    let room = Room::new();
    for (command, flag) in shown {
        let help = room.sh(&format!("{command} --help"));
        // An unknown subcommand is taken for a path, and gets the help of the bare command.
        assert!(
            help.contains(&format!("Usage: {command}")),
            "no `{command}`"
        );
        let listed = found(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", &help);
        assert!(
            flag.is_empty() || listed.contains(&&*flag),
            "no `{command} {flag}`"
        );
    }
}
