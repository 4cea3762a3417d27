//! Whether a line could tell a shell function from the program of the same name.

use crate::names::listed;
use crate::{Line, Word, WordKind};

/// Commands that look a name up, or with no name list all that the shell has.
const LOOKUPS: &str =
    "alias compgen declare functions hash set type typeset unset whence where which";
/// Commands that show each step that the shell takes, or put limits on all of them.
const WATCHERS: &str = "trap ulimit";
/// Commands that name or signal a job's process, which for a function is a subshell.
const JOB_CONTROL: &str = "bg fg jobs kill";

impl Line {
    /// What the agent's shell looks up for the step at `index`, and for each that tries it again.
    /// `None` stands for one that is not a plain word.
    pub fn first_words(&self, index: usize) -> impl Iterator<Item = Option<&str>> {
        let retries = self.wiring.retries.iter().filter(move |it| it.0 == index);
        let all = [index].into_iter().chain(retries.map(|it| it.1));
        all.map(|at| self.steps[at].first_word.as_deref())
    }

    /// Whether the agent's own shell may look this program up, to run it.
    pub fn may_run(&self, name: &str) -> bool {
        let mut programs = self.own_commands.iter().map(|words| &words[0]);
        programs.any(|word| word.text == name || word.kind != WordKind::Literal)
    }

    /// `text` is the line as it was typed.
    pub fn may_notice_function(&self, name: &str, text: &str) -> bool {
        let mut runs = self
            .steps
            .iter()
            .filter(|it| it.first_word.as_deref() == Some(name));
        let is_job = runs.any(|step| step.modifiers.detached);
        let notices = |words: &Vec<Word>| {
            let (command, args) = (words[0].text.as_str(), &words[1..]);
            let has_flag = |letter| {
                let mut flags = args.iter().filter_map(|arg| arg.text.strip_prefix('-'));
                flags.any(|flags| flags.contains(letter))
            };
            let mut operands = args.iter().filter(|arg| !arg.text.starts_with(['-', '+']));
            let may_be_name = |arg: &Word| {
                arg.kind != WordKind::Literal || arg.text.split('=').next() == Some(name)
            };
            match command {
                "set" if !args.is_empty() => {
                    has_flag('x') || operands.any(|it| it.text == "xtrace")
                }
                "command" => {
                    (has_flag('v') || has_flag('V'))
                        && args[0].text.starts_with('-')
                        && operands.any(may_be_name)
                }
                "source" | "." => !operands.next().is_some_and(only_sets_variables),
                _ if listed(LOOKUPS, command) => {
                    operands.clone().next().is_none() || operands.any(may_be_name)
                }
                _ => listed(WATCHERS, command) || (is_job && listed(JOB_CONTROL, command)),
            }
        };
        (is_job && (text.contains("$!") || text.contains("${!}")))
            || self.own_commands.iter().any(notices)
    }
}

fn only_sets_variables(file: &Word) -> bool {
    let name = file.text.rsplit('/').next().unwrap_or_default();
    matches!(name, "activate" | "env") || name.starts_with(".env")
}
