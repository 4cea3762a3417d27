//! A simple command: an assignment, a function, a shell, or some other program.

use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use rable::ast::Node;
use sage_policy::text::shell_word;

use crate::channels::Channel;
use crate::filter::{Filter, reads_files};
use crate::flow::Flow;
use crate::reader::Walker;
use crate::redirect::file_name;
use crate::state::{ShellState, Variable};
use crate::words::{Expanded, STATUS};
use crate::{Callee, Invocation, Operation, Word, WordKind};

const SHELLS: &[&str] = &["ash", "bash", "dash", "ksh", "sh", "zsh"];
/// Programs that are never the reason why a line failed.
const RELIABLE: &[&str] = &["cat", "date", "sleep", "tail", "tee"];

impl<K> Walker<'_, K> {
    pub fn command(
        &mut self,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
        flow: &Flow,
    ) -> Flow {
        let mut expanded = self.expand(words, flow);
        if expanded.words.is_empty() {
            let end = self.assign_all(assignments, flow);
            return self.redirected(redirects, flow, |_, _| end);
        }
        if matches!(&expanded.words[..], [word] if word.text == "exec") {
            self.streams = self.redirect(redirects, flow).0;
            return flow.succeed();
        }
        let mut call = self.invocation();
        let mut typed = Vec::new();
        for node in assignments {
            let (name, value) = split_assignment(&self.expand_one(node, flow).0);
            typed.push(format!("{name}={}", typed_word(&value)));
            call.env.push((name, value));
        }
        typed.extend(expanded.words.iter().map(typed_word));
        call.words = mem::take(&mut expanded.words);
        if self.state.is_agents {
            self.own_commands.push(call.words.clone());
        }
        self.redirected(redirects, flow, |reader, stdin| {
            call.stdin = stdin;
            if let Some(body) = reader.state.functions.get(&call.words[0].text).cloned() {
                return reader.call_function(body, &call, flow);
            }
            match reader.builtin(&call, &expanded, flow) {
                Some(end) => end,
                None => reader.program(call, typed.join(" "), &expanded, flow),
            }
        })
    }

    fn assign_all(&mut self, assignments: &[Node], flow: &Flow) -> Flow {
        let mut end = flow.succeed();
        for node in assignments {
            let (word, expanded) = self.expand_one(node, flow);
            self.assign(&word, &expanded);
            end = expanded.substituted.unwrap_or(end);
        }
        end
    }

    /// Sets a variable from a word `NAME=value`.
    pub fn assign(&mut self, assignment: &Word, held: &Expanded) {
        let (name, mut word) = split_assignment(assignment);
        if let Some(name) = name.strip_suffix('+') {
            self.state.variables.remove(name);
            return;
        }
        if word.text.starts_with('(') {
            word.kind = WordKind::Computed;
        }
        if self.state.exported.iter().any(|(key, _)| *key == name) {
            self.state.exported.push((name.clone(), word.clone()));
        }
        let value = match (held.statuses.last(), held.outputs.last()) {
            (Some(status), _) if word.text == STATUS => Variable::Status(status.clone()),
            (_, Some(output)) if word.kind == WordKind::Computed => Variable::Output(*output),
            _ => Variable::Text(word),
        };
        self.state.variables.insert(name, value);
    }

    fn call_function(&mut self, body: Rc<Node>, call: &Invocation, flow: &Flow) -> Flow {
        // Nothing tells when a function stops calling itself.
        if self.calling.iter().any(|outer| Rc::ptr_eq(outer, &body)) {
            return self.opaque(flow);
        }
        self.calling.push(body.clone());
        let arguments = self.state.arguments.replace(call.args().to_vec());
        let returned = mem::take(&mut self.jumps.returned);
        let end = self.nested(|reader| reader.walk(&body, flow));
        let end = end.unwrap_or_else(|| self.opaque(flow));
        self.calling.pop();
        self.state.arguments = arguments;
        end.or(mem::replace(&mut self.jumps.returned, returned))
    }

    fn program(&mut self, call: Invocation, typed: String, held: &Expanded, flow: &Flow) -> Flow {
        let first = &call.words[0];
        let is_looked_up = self.state.is_agents && first.kind == WordKind::Literal;
        let first_word = is_looked_up.then(|| first.text.clone());
        let (resolved, outer) = (self.programs.resolve(call), self.modifiers);
        self.modifiers.add(resolved.modifiers);
        let end = match resolved.target {
            Callee::Script(script) => self.new_shell(*script, flow),
            Callee::Program(kind) => {
                let shows_old_file = self.pass_on(&resolved.call, held);
                let reliable = RELIABLE.contains(&resolved.call.program());
                let at = self.push(resolved.call, typed, Operation::Program(kind), flow);
                self.commands[at].first_word = first_word;
                self.commands[at].shows_old_file = shows_old_file;
                let end = flow.run(self.first_try_of(at));
                if reliable { end.when_ok() } else { end }
            }
        };
        self.modifiers = outer;
        if resolved.passes_status {
            end
        } else {
            flow.unknown()
        }
    }

    /// The command that the latest one counts as: the one that it tries again, or else itself.
    fn first_try_of(&mut self, latest: usize) -> usize {
        let Some(earlier) = self.programs.retried(&self.commands, self.skipped.clone()) else {
            return latest;
        };
        let retries = &mut self.wiring.retries;
        let tried = retries.iter().find(|it| it.1 == earlier);
        let first = tried.map_or(earlier, |it| it.0);
        retries.push((first, latest));
        first
    }

    /// Connects a filter's input, and the files of this line that it shows, to its output.
    /// Tells whether it also shows a file that the line did not write.
    fn pass_on(&mut self, call: &Invocation, held: &Expanded) -> bool {
        let (program, streams) = (call.program(), self.streams);
        let filter = Filter::of(program, call.args());
        let operands = call.args().iter().filter(|arg| !arg.text.starts_with('-'));
        let paths: Vec<_> = operands.map(|arg| file_name(call, arg)).collect();
        let channels = &mut self.wiring.channels;
        let mut inputs = vec![streams.stdin];
        if reads_files(program) {
            inputs.extend(paths.iter().filter_map(|path| channels.file(path)));
            inputs.extend(&held.outputs);
        }
        for input in inputs {
            channels.connect(input, streams.stdout, filter.clone());
        }
        let is_old = |path: &PathBuf| channels.file(path).is_none() && self.programs.is_file(path);
        let shows_old_file = reads_files(program) && paths.iter().any(is_old);
        if program == "tee" {
            let append = call.arg_texts().any(|arg| matches!(arg, "-a" | "--append"));
            for path in paths {
                let file = match path.to_str() {
                    Some("/dev/stderr") => streams.stderr,
                    Some("/dev/null") => Channel::NOWHERE,
                    _ => channels.open(&path, append),
                };
                channels.connect(streams.stdin, file, Filter::NONE);
            }
        }
        shows_old_file || streams.stdin == Channel::OLD_FILE
    }

    fn new_shell(&mut self, script: InlineScript, flow: &Flow) -> Flow {
        let in_condition = mem::take(&mut self.in_condition);
        let end = self.subshell(self.streams, |reader| {
            reader.state = script.state;
            reader.source(&script.text, &flow.succeed())
        });
        self.in_condition = in_condition;
        end
    }
}

/// Shell text that a command runs in a new shell.
pub struct InlineScript {
    text: String,
    state: ShellState,
}

impl InlineScript {
    pub fn new(text: String, dir: Option<PathBuf>, env: Vec<(String, Word)>) -> Box<Self> {
        let state = ShellState::child(dir, env);
        Box::new(Self { text, state })
    }

    /// The text of `bash -c TEXT`, `bash <<EOF` or `pwsh -c TEXT`. A shell that runs a file is just another program.
    pub fn of_shell(call: &Invocation) -> Option<Box<Self>> {
        if let Some(text) = crate::powershell::script_of(call) {
            return Some(Self::new(text, call.dir.clone(), call.env.clone()));
        }
        SHELLS.contains(&call.program()).then_some(())?;
        let mut state = ShellState::child(call.dir.clone(), call.env.clone());
        state.is_zsh = call.program() == "zsh";
        let (letters, operands) = state.set_options(call.args());
        let (text, arguments) = match operands.split_first() {
            _ if letters.contains('n') => return None,
            Some((text, rest)) if letters.contains('c') => (&text.text, rest.get(1..)),
            Some(_) if !letters.contains('s') => return None,
            _ => (call.stdin.as_ref()?, Some(operands)),
        };
        state.arguments = Some(arguments.unwrap_or_default().to_vec());
        let text = text.clone();
        Some(Box::new(Self { text, state }))
    }
}

pub fn split_assignment(word: &Word) -> (String, Word) {
    let (name, text) = word.text.split_once('=').unwrap_or((&word.text, ""));
    let value = match word.kind {
        WordKind::Computed => Word::computed(text),
        _ => Word::literal(text),
    };
    (name.to_owned(), value)
}

fn typed_word(word: &Word) -> String {
    match word.kind {
        WordKind::Literal => shell_word(&word.text),
        _ => word.text.clone(),
    }
}
