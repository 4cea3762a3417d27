//! Our marked lines in a git hook.

use sage_git::hook_script::{BEGIN, END, SET_ASIDE, our_lines};

const REMOVAL: &str = "(`sage-verify uninstall --git-hook` removes these lines)";
const SHEBANG: &str = "#!/bin/sh\n";

/// One of git's hooks, and what we do in it.
#[derive(Debug, PartialEq, Eq)]
pub struct Hook {
    pub name: &'static str,
    pub purpose: &'static str,
    /// Only exit 2 is a verdict: a crash or a missing program must not stop git.
    pub check: &'static str,
    /// The name that an earlier hook gets when ours takes its place.
    pub set_aside: &'static str,
    /// The variable that tells a script's second run from its first.
    mark: &'static str,
    /// Whether git gives it lines on standard input, which each of its parts must get.
    has_input: bool,
}

pub const PRE_COMMIT: &Hook = &Hook {
    name: "pre-commit",
    purpose: "the git hook",
    check: "sage-verify-gate --git-hook || [ $? -ne 2 ]",
    set_aside: SET_ASIDE,
    mark: "SAGE_VERIFY_HOOK",
    has_input: false,
};

pub const PRE_PUSH: &Hook = &Hook {
    name: "pre-push",
    purpose: "the git hook, for pushes",
    check: "sage-verify-gate --pre-push || [ $? -ne 2 ]",
    set_aside: "pre-push.before-sage-verify",
    mark: "SAGE_VERIFY_PUSH_HOOK",
    has_input: true,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookBlock {
    /// All of a hook that we made.
    Alone,
    /// All of a hook that we made in place of another, which it runs first.
    Chained,
    /// The top of someone's shell script. It runs the script once more, as a child, and then the
    /// gate: so their part comes first, under its own name, however it exits.
    Prelude,
    /// A prelude for husky, whose scripts need not be executable.
    HuskyPrelude,
}

impl HookBlock {
    /// A script that has our lines keeps them as they are.
    pub fn add(self, hook: &Hook, text: &str) -> String {
        if our_lines(text).is_some() {
            return text.to_owned();
        }
        let text = if text.is_empty() { SHEBANG } else { text };
        let (shebang, rest) = match text.split_once('\n') {
            Some((first, rest)) if first.starts_with("#!") => (format!("{first}\n"), rest),
            None if text.starts_with("#!") => (format!("{text}\n"), ""),
            _ => (String::new(), text),
        };
        let ours = self.lines(hook);
        format!("{shebang}{BEGIN} {REMOVAL}\n{ours}{END}\n{rest}")
    }

    fn lines(self, hook: &Hook) -> String {
        let (check, set_aside, mark) = (hook.check, hook.set_aside, hook.mark);
        // The input is kept, handed to each part, and put back for any lines that follow ours.
        let (keep, feed, put_back) = match hook.has_input {
            true => (
                "sage_refs=$(cat)\n",
                "printf \"${sage_refs:+%s\\n}\" \"$sage_refs\" | ",
                "[ -z \"$sage_refs\" ] || exec <<END\n$sage_refs\nEND\n",
            ),
            false => ("", "", ""),
        };
        let prelude = |shell: &str| {
            let keep = keep.replace("sage_refs", "  sage_refs");
            format!(
                "if [ \"${{{mark}-}}\" != \"$PWD\" ]; then # the rest of this script first, then the gate\n{keep}  \
                   {feed}{mark}=$PWD {shell}\"$0\" \"$@\" || exit\n  \
                   {feed}{check}\n  \
                   exit\n\
                 fi\n"
            )
        };
        let gate = format!("{feed}{check} || exit\n{put_back}");
        match self {
            Self::Alone => format!("{keep}{gate}"),
            Self::Chained => format!(
                "{keep}earlier=${{0%/*}}/{set_aside}\n\
                 if [ -x \"$earlier\" ]; then {feed}\"$earlier\" \"$@\" || exit; fi\n{gate}"
            ),
            Self::Prelude => prelude(""),
            Self::HuskyPrelude => prelude("sh -e "),
        }
    }
}

pub fn remove(text: &str) -> String {
    let Some(span) = our_lines(text) else {
        return text.to_owned();
    };
    let rest = [&text[..span.start], &text[span.end..]].concat();
    if rest == SHEBANG { String::new() } else { rest }
}

/// Whether a POSIX shell runs this script.
pub fn is_shell(text: &str) -> bool {
    let Some(shebang) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return false;
    };
    let mut words = shebang.split([' ', '\t', '/']);
    words.any(|word| ["sh", "bash", "dash", "ash", "ksh", "zsh"].contains(&word))
}
