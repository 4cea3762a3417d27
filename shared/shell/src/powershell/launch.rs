//! Commands that hand text to PowerShell, or to `cmd`, whose simple lines read the same.

use sage_policy::text::shell_word;

use super::to_bash;
use crate::{Invocation, Word};

/// PowerShell's own options that take a value, and their short names.
const VALUED: &[&str] = &[
    "executionpolicy",
    "ep",
    "inputformat",
    "outputformat",
    "settingsfile",
    "version",
    "windowstyle",
];

/// A bash line that hands `text` to PowerShell, for readers that expect bash.
pub fn as_bash_line(text: &str) -> String {
    let longest = text.split(|c| c != '_').map(str::len).max().unwrap_or(0);
    let end = match text.contains("END") {
        true => format!("END{}", "_".repeat(longest + 1)),
        false => "END".into(),
    };
    format!("pwsh -Command - <<'{end}'\n{text}\n{end}")
}

/// The bash for what this call runs, if it starts PowerShell or `cmd`.
pub(crate) fn script_of(call: &Invocation) -> Option<String> {
    let text = match call.program() {
        "pwsh" | "powershell" => return of_powershell(call),
        "cmd" => {
            let is_run = |arg: &Word| matches!(arg.text.trim_start_matches('/'), "c" | "C");
            let start = call.args().iter().position(is_run)? + 1;
            let words = &call.args()[start..];
            let requoted = |word: &Word| match words.len() > 1 && word.text.contains(' ') {
                true => format!("'{}'", word.text.replace('\'', "''")),
                false => word.text.clone(),
            };
            Vec::from_iter(words.iter().map(requoted)).join(" ")
        }
        _ => return None,
    };
    to_bash(&text.replace("cd /d ", "cd "))
}

fn of_powershell(call: &Invocation) -> Option<String> {
    let mut args = call.args();
    let mut is_file = call.program() == "pwsh";
    let mut text = String::new();
    while let Some(option) = args.first().and_then(|arg| arg.text.strip_prefix('-')) {
        let option = option.to_lowercase();
        if option.is_empty() {
            break;
        }
        args = &args[1..];
        if "command".starts_with(&option) || "file".starts_with(&option) {
            is_file = option.starts_with('f');
            break;
        } else if option == "wd" || option.starts_with("wo") {
            text = format!("cd {}; ", shell_word(&args.first()?.text));
            args = &args[1..];
        } else if VALUED.iter().any(|name| name.starts_with(&option)) {
            args = args.get(1..)?;
        }
    }
    let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    let source = match words[..] {
        [] | ["-"] => call.stdin.clone()?,
        [file, ..] if is_file => {
            let dir = if file.contains('/') { "" } else { "./" };
            let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
            return Some(format!("{text}{dir}{}", words.join(" ")));
        }
        _ => words.join(" "),
    };
    // What is not PowerShell may be bash: not every host says which shell it has.
    Some(text + &to_bash(&source).unwrap_or(source))
}
