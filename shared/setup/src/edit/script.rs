//! Our marked lines in a git hook.

pub use sage_git::hook_script::SET_ASIDE;
use sage_git::hook_script::{BEGIN, END, our_lines};

const REMOVAL: &str = "(`sage-verify uninstall --git-hook` removes these lines)";
const SHEBANG: &str = "#!/bin/sh\n";

/// Only exit 2 is a verdict: a crash or a missing program must not stop a commit.
pub const CHECK: &str = "sage-verify-gate --git-hook || [ $? -ne 2 ]";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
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

impl Block {
    /// A script that has our lines keeps them as they are.
    pub fn add(self, text: &str) -> String {
        if our_lines(text).is_some() {
            return text.to_owned();
        }
        let text = if text.is_empty() { SHEBANG } else { text };
        let (shebang, rest) = match text.split_once('\n') {
            Some((first, rest)) if first.starts_with("#!") => (format!("{first}\n"), rest),
            None if text.starts_with("#!") => (format!("{text}\n"), ""),
            _ => (String::new(), text),
        };
        format!("{shebang}{BEGIN} {REMOVAL}\n{}{END}\n{rest}", self.lines())
    }

    fn lines(self) -> String {
        let prelude = |shell: &str| {
            format!(
                "if [ \"${{SAGE_VERIFY_HOOK-}}\" != \"$PWD\" ]; then # the rest of this script first, then the gate\n  \
                   SAGE_VERIFY_HOOK=$PWD {shell}\"$0\" \"$@\" || exit\n  \
                   {CHECK}\n  \
                   exit\n\
                 fi\n"
            )
        };
        match self {
            Self::Alone => format!("{CHECK} || exit\n"),
            Self::Chained => format!(
                "earlier=${{0%/*}}/{SET_ASIDE}\n\
                 if [ -x \"$earlier\" ]; then \"$earlier\" \"$@\" || exit; fi\n{}",
                Self::Alone.lines()
            ),
            Self::Prelude => prelude(""),
            Self::HuskyPrelude => prelude("sh -e "),
        }
    }
}

pub fn has_block(text: &str) -> bool {
    our_lines(text).is_some()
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
