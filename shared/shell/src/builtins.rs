//! The shell's own commands, which change its state or steer the line.

use std::mem;
use std::path::{Path, PathBuf};

use rable::ast::{Node, NodeKind};

use crate::command::split_assignment;
use crate::filter::Filter;
use crate::flow::Flow;
use crate::reader::Walker;
use crate::state::Variable;
use crate::wiring::Echo;
use crate::words::{Expanded, STATUS};
use crate::{Invocation, Operation, TextKind, Word, WordKind};

/// Builtins that always succeed, and change nothing that we follow.
#[rustfmt::skip]
const INERT: &[&str] = &[":", "alias", "disown", "hash", "shopt", "trap", "true", "ulimit", "umask"];
/// Files that are sourced for their variables, by the end of their name.
#[rustfmt::skip]
const ENVIRONMENTS: &[&str] = &["activate", "env", "env.sh", "rc", "profile", "nvm.sh", "conda.sh", ".local", ".test"];

impl<K> Walker<'_, K> {
    /// Runs `call` if it is a builtin.
    pub fn builtin(&mut self, call: &Invocation, held: &Expanded, flow: &Flow) -> Option<Flow> {
        let (name, args) = (call.words.first()?.text.as_str(), call.args());
        match name {
            "false" => return Some(flow.fail()),
            "read" | "wait" => return Some(self.forget(args, flow.unknown())),
            "unset" => return Some(self.forget(args, flow.succeed())),
            "cd" | "pushd" | "popd" => return Some(self.change_dir(name, args, flow)),
            "[" | "test" => return Some(self.test(args, &held.statuses, flow)),
            "exit" | "return" | "break" | "continue" => {
                return Some(self.jump(name, args.first(), held, flow));
            }
            "eval" => return Some(self.source(&Vec::from_iter(call.arg_texts()).join(" "), flow)),
            "source" | "." => {
                let sourced = &args.first()?.text;
                ENVIRONMENTS.iter().find(|end| sourced.ends_with(**end))?;
            }
            // When a handler runs is not followed, so one that may commit is an unknown program.
            "trap" if args.iter().any(|arg| arg.text.contains("git ")) => return None,
            "set" => drop(self.state.set_options(args)),
            "setopt" | "unsetopt" if self.state.is_zsh => {
                self.state.set_zsh_options(name == "setopt", args)
            }
            "shift" => self.state.arguments = None,
            "export" | "declare" | "local" | "readonly" | "typeset" => {
                self.declare(name == "export", args, held);
            }
            "echo" | "printf" => self.print(call, held, flow),
            _ if INERT.contains(&name) => {}
            _ => return None,
        }
        Some(flow.succeed())
    }

    fn forget(&mut self, names: &[Word], end: Flow) -> Flow {
        for name in names {
            self.state.variables.remove(&name.text);
            self.state.exported.retain(|(key, _)| *key != name.text);
        }
        end
    }

    fn declare(&mut self, export: bool, args: &[Word], held: &Expanded) {
        for arg in args.iter().filter(|arg| !arg.text.starts_with('-')) {
            if arg.text.contains('=') {
                self.assign(arg, held);
            }
            let name = split_assignment(arg).0;
            if let (true, Some(Variable::Text(value))) = (export, self.state.variables.get(&name)) {
                self.state.exported.push((name, value.clone()));
            }
        }
    }

    fn change_dir(&mut self, name: &str, args: &[Word], flow: &Flow) -> Flow {
        let operand = |arg: &&Word| arg.text == "-" || !arg.text.starts_with('-');
        let target = match (name, args.iter().find(operand)) {
            ("popd", _) => self.state.pushed_dirs.pop().flatten(),
            (_, None) => self.start.home.map(PathBuf::from),
            (_, Some(word)) if word.text == "-" => self.state.previous_dir.clone(),
            (_, Some(word)) if word.kind == WordKind::Literal => self.invocation().path(word),
            _ => None,
        };
        let exists = |dir: &Path| self.programs.is_dir(dir);
        let end = match target.as_deref() {
            Some(dir) if exists(dir) => flow.succeed(),
            // No step has run that could have made it, so the shell stays where it is.
            Some(_) if self.commands.is_empty() => return flow.succeed().fail(),
            _ => flow.unknown(),
        };
        if name == "pushd" {
            self.state.pushed_dirs.push(self.state.dir.clone());
        }
        self.state.previous_dir = mem::replace(&mut self.state.dir, target);
        end
    }

    fn jump(&mut self, name: &str, status: Option<&Word>, held: &Expanded, flow: &Flow) -> Flow {
        let leaves = match (name, status.map(|word| word.text.as_str())) {
            ("break" | "continue", _) | (_, Some("0")) => flow.succeed(),
            (_, None) => flow.clone(),
            (_, Some(text)) if text.parse::<u8>().is_ok() => flow.fail(),
            (_, Some(text)) => match held.statuses.first() {
                Some(status) if text == STATUS => flow.recall(status),
                _ => flow.unknown(),
            },
        };
        let way = match name {
            "exit" => &mut self.jumps.exited,
            "return" => &mut self.jumps.returned,
            "break" => &mut self.jumps.broke,
            _ => &mut self.jumps.continued,
        };
        *way = mem::take(way).or(leaves);
        Flow::default()
    }

    fn print(&mut self, call: &Invocation, held: &Expanded, flow: &Flow) {
        for output in &held.outputs {
            let channels = &mut self.wiring.channels;
            channels.connect(*output, self.streams.stdout, Filter::NONE);
        }
        self.wiring.echoes.push(Echo {
            text: printed_by(call),
            step: self.commands.len(),
            statuses: held.statuses.clone(),
            flow: flow.clone(),
            to: self.streams.stdout,
            repeated: self.modifiers.repeated,
        });
        self.push(call.clone(), String::new(), Operation::Print, flow);
    }

    /// A word's text, if a branch may be decided by it. That is for scripts that dispatch on their
    /// arguments: on an agent's own line, a commit in any branch is judged.
    pub fn settled<'w>(&self, word: &'w Word) -> Option<&'w str> {
        let may_decide = self.start.mode != TextKind::Agent && !self.modifiers.repeated;
        (may_decide && word.kind == WordKind::Literal).then_some(&word.text)
    }

    fn test(&self, args: &[Word], statuses: &[Flow], flow: &Flow) -> Flow {
        let words: Option<Vec<_>> = args.iter().map(|arg| self.settled(arg)).collect();
        let words = words.unwrap_or_default();
        let holds = match words.strip_suffix(&["]"]).unwrap_or(&words) {
            [a, "=" | "==", b] => a == b,
            [a, "!=", b] => a != b,
            ["-z", text] => text.is_empty(),
            ["-n", text] => !text.is_empty(),
            _ => return compare(args, statuses, flow),
        };
        if holds {
            flow.succeed()
        } else {
            flow.succeed().fail()
        }
    }

    /// `[[ … ]]`.
    pub fn bracket_test(&mut self, node: &Node, flow: &Flow) -> Flow {
        let source = |node: &Node| match &node.kind {
            NodeKind::CondTerm { value, .. } => value.clone(),
            _ => String::new(),
        };
        let text = match &node.kind {
            NodeKind::CondAnd { left, right } => {
                let left = self.bracket_test(left, flow);
                return left.and(self.bracket_test(right, flow));
            }
            NodeKind::CondOr { left, right } => {
                let left = self.bracket_test(left, flow).negated();
                return left.and(self.bracket_test(right, flow).negated()).negated();
            }
            NodeKind::CondNot { operand } => return self.bracket_test(operand, flow).negated(),
            NodeKind::CondParen { inner } => return self.bracket_test(inner, flow),
            NodeKind::BinaryTest { op, left, right } => {
                format!("{} '{op}' {}", source(left), source(right))
            }
            NodeKind::UnaryTest { op, operand } => format!("{op} {}", source(operand)),
            _ => source(node),
        };
        let expanded = self.expand_source(&text, flow);
        self.test(&expanded.words, &expanded.statuses, flow)
    }

    /// `(( … ))`.
    pub fn arithmetic_test(&self, source: &str, flow: &Flow) -> Flow {
        let source: String = source.split_whitespace().collect();
        let (name, op) = match source.split_once("==0") {
            Some((name, "")) => (name, "=="),
            _ => (source.strip_suffix("!=0").unwrap_or(&source), "!="),
        };
        match self.value(name.trim_start_matches('$'), flow) {
            Some(Variable::Status(status)) => {
                compare(&[STATUS, op, "0"].map(Word::literal), &[status], flow)
            }
            _ => flow.unknown(),
        }
    }
}

/// The flow after `test`, which is telling only where it compares a status with 0.
fn compare(args: &[Word], statuses: &[Flow], flow: &Flow) -> Flow {
    let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    let (op, status) = match (words.strip_suffix(&["]"]).unwrap_or(&words), statuses) {
        ([STATUS, op, "0"] | ["0", op, STATUS], [status]) => (*op, status),
        _ => return flow.unknown(),
    };
    match op {
        "-eq" | "=" | "==" => flow.recall(status),
        "-ne" | "!=" | "-gt" => flow.recall(status).negated(),
        _ => flow.unknown(),
    }
}

/// The text of an `echo` or a `printf`.
pub fn printed_by(call: &Invocation) -> String {
    let is_option = |arg: &&str| matches!(*arg, "-e" | "-n" | "-en" | "--");
    let words: Vec<_> = call.arg_texts().skip_while(is_option).collect();
    let text = match words.split_first() {
        Some((format, words)) if call.program() == "printf" => {
            let format = format.replace("%d", "%s");
            let fill = |text: String, word: &&str| text.replacen("%s", word, 1);
            let round = |words: &[&str]| words.iter().fold(format.clone(), fill);
            // The format is used again for as long as there are words left.
            match format.matches("%s").count() {
                slots @ 1.. if !words.is_empty() => words.chunks(slots).map(round).collect(),
                _ => format,
            }
        }
        _ => words.join(" "),
    };
    text.replace("\\n", "\n")
}
