//! The tables as the manual shows them.

use std::fmt::Write as _;

use crate::formatters::FORMATTERS;
use crate::runners::runners;
use crate::wrappers::WRAPPERS;

/// The runners, wrappers and formatters, in Markdown.
pub fn runner_table() -> String {
    let mut text = String::from(
        "## Runners\n\n| Runner | Commands | Runs no tests with | Targeted by | Output |\n|---|---|---|---|---|\n",
    );
    for row in runners() {
        let commands = match (row.needs, row.goals) {
            ("", "") => commands(row.commands),
            (needs, goals) => format!("{} with {}", commands(row.commands), names(&[needs, goals])),
        };
        let output = match row.formats {
            [] => "status only",
            [own, ..] if own.sampled => "sampled",
            _ => "from documentation",
        };
        let (dry, narrowing) = (
            names(&[row.dry, row.watch]),
            names(&[row.narrowing, row.narrowing_env]),
        );
        let _ = writeln!(
            text,
            "| {} | {commands} | {dry} | {narrowing} | {output} |",
            row.name
        );
    }
    let wrappers: Vec<_> = WRAPPERS.iter().map(|row| commands(row.commands)).collect();
    let _ = writeln!(
        text,
        "\n## Wrappers\n\n{}, `find -exec`.",
        wrappers.join(", ")
    );
    text += "\n## Formatters\n\n| Commands | Writes with |\n|---|---|\n";
    for row in FORMATTERS {
        let _ = writeln!(
            text,
            "| {} | {} |",
            commands(row.commands),
            names(&[row.writing])
        );
    }
    text
}

fn commands(list: &str) -> String {
    let quoted: Vec<_> = list
        .split(',')
        .map(|command| format!("`{}`", command.trim()))
        .collect();
    quoted.join(", ")
}

fn names(lists: &[&str]) -> String {
    let names = lists.iter().flat_map(|list| list.split_ascii_whitespace());
    let shown = names.filter(|name| !["-h", "-v", "-V"].contains(name));
    shown
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(" ")
}
