//! What a shell remembers from one command to the next.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use rable::ast::Node;

use crate::Word;
use crate::channels::Channel;
use crate::flow::Flow;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Variable {
    Text(Word),
    /// A copy of `$?`.
    Status(Flow),
    /// The output of a substitution.
    Output(Channel),
}

#[derive(Clone, Debug, Default)]
pub struct ShellState {
    pub dir: Option<PathBuf>,
    pub previous_dir: Option<PathBuf>,
    pub pushed_dirs: Vec<Option<PathBuf>>,
    pub variables: BTreeMap<String, Variable>,
    pub exported: Vec<(String, Word)>,
    /// `$1` and on, where they are known.
    pub arguments: Option<Vec<Word>>,
    pub functions: BTreeMap<String, Rc<Node>>,
    pub pipefail: bool,
    pub errexit: bool,
    /// Whether it is the agent's own shell, in which `set -e` has no effect.
    pub is_agents: bool,
    pub is_zsh: bool,
}

impl ShellState {
    /// Keeps only what also holds in `other`, the state at the end of another branch.
    pub fn meet(&mut self, other: &Self) {
        if self.dir != other.dir {
            self.dir = None;
        }
        self.variables
            .retain(|name, value| other.variables.get(name) == Some(value));
        self.pipefail &= other.pipefail;
        self.errexit &= other.errexit;
    }

    /// The state of a new shell process.
    pub fn child(dir: Option<PathBuf>, exported: Vec<(String, Word)>) -> Self {
        let text = |(name, word): &(String, Word)| (name.clone(), Variable::Text(word.clone()));
        Self {
            dir,
            variables: exported.iter().map(text).collect(),
            exported,
            ..Self::default()
        }
    }

    /// zsh's `setopt` or `unsetopt`, whose names may have any case and underscores.
    pub fn set_zsh_options(&mut self, on: bool, names: &[Word]) {
        for name in names {
            match name.text.replace('_', "").to_ascii_lowercase().as_str() {
                "pipefail" => self.pipefail = on,
                "nopipefail" => self.pipefail = !on,
                _ => {}
            }
        }
    }

    /// Applies the options of `set` or of a shell's command line, and returns the letters among
    /// them with the words that follow.
    pub fn set_options<'w>(&mut self, mut args: &'w [Word]) -> (String, &'w [Word]) {
        let mut letters = String::new();
        while let Some((arg, rest)) = args.split_first() {
            let on = arg.text.starts_with('-');
            let Some(flags) = arg.text.strip_prefix(['-', '+']) else {
                break;
            };
            args = rest;
            match flags {
                "" | "-" => break,
                _ if flags.starts_with('-') => continue,
                _ => letters.push_str(flags),
            }
            if flags.contains('e') {
                self.errexit = on;
            }
            if let (true, Some((name, rest))) = (flags.contains(['o', 'O']), args.split_first()) {
                args = rest;
                match name.text.as_str() {
                    "pipefail" => self.pipefail = on,
                    "errexit" => self.errexit = on,
                    _ => {}
                }
            }
        }
        (letters, args)
    }
}
