//! A simple command: an assignment, a function, a shell, git, or some other program.

use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rable::ast::Node;
use sage_policy::text::shell_word;

use super::Reader;
use super::channels::{self, Channel, Filter};
use super::flow::Flow;
use super::redirect::file_name;
use super::scope::{Scope, Value};
use super::words::{Expanded, NO_WORD, STATUS};
use crate::git::{self, Alias, GitAction};
use crate::{Action, Does, Invocation, Word, WordKind, own};

const SHELLS: &[&str] = &["ash", "bash", "dash", "ksh", "sh", "zsh"];
/// Programs that, after a test run, are never the reason why a line failed.
const RELIABLE: &[&str] = &["cat", "date", "sleep", "tail", "tee"];

impl Reader<'_> {
    pub(super) fn command(
        &mut self,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
        flow: &Flow,
    ) -> Flow {
        let mut expanded = self.expand(words, flow);
        expanded.words.retain(|word| word.text != NO_WORD);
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
        self.redirected(redirects, flow, |reader, stdin| {
            call.stdin = stdin;
            if let Some(body) = reader.scope.functions.get(&call.words[0].text).cloned() {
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
    pub(super) fn assign(&mut self, assignment: &Word, held: &Expanded) {
        let (name, mut word) = split_assignment(assignment);
        if let Some(name) = name.strip_suffix('+') {
            self.scope.variables.remove(name);
            return;
        }
        if word.text.starts_with('(') {
            word.kind = WordKind::Computed;
        }
        if self.scope.exported.iter().any(|(key, _)| *key == name) {
            self.scope.exported.push((name.clone(), word.clone()));
        }
        let value = match (held.statuses.last(), held.outputs.last()) {
            (Some(status), _) if word.text == STATUS => Value::Status(status.clone()),
            (_, Some(output)) if word.kind == WordKind::Computed => Value::Output(*output),
            _ => Value::Text(word),
        };
        self.scope.variables.insert(name, value);
    }

    fn call_function(&mut self, body: Rc<Node>, call: &Invocation, flow: &Flow) -> Flow {
        // Nothing tells when a function stops calling itself.
        if self.calling.iter().any(|outer| Rc::ptr_eq(outer, &body)) {
            return self.opaque(flow);
        }
        self.calling.push(body.clone());
        let arguments = self.scope.arguments.replace(call.args().to_vec());
        let returned = mem::take(&mut self.jumps.returned);
        let end = self.nested(|reader| reader.walk(&body, flow));
        let end = end.unwrap_or_else(|| self.opaque(flow));
        self.calling.pop();
        self.scope.arguments = arguments;
        end.or(mem::replace(&mut self.jumps.returned, returned))
    }

    fn program(&mut self, call: Invocation, typed: String, held: &Expanded, flow: &Flow) -> Flow {
        let declared = crate::declared(&call, &self.context);
        let unwrapped = crate::unwrap(call, &self.context);
        let (call, outer) = (unwrapped.call, self.manner);
        self.manner.repeated |= unwrapped.repeated;
        self.manner.may_be_killed |= unwrapped.may_be_killed;
        self.manner.detached |= unwrapped.detached;
        self.manner.coverage |= unwrapped.coverage;
        self.manner.recorded |= unwrapped.recorded;
        let end = match declared.or_else(|| crate::declared(&call, &self.context)) {
            Some(action) => flow.run(self.push(call, typed, Does::Tool(action), flow)),
            None if call.program() == "git" => self.git(call, typed, flow),
            None => match self.shell(&call, flow) {
                Some(end) => end,
                None => self.tool(call, typed, held, flow),
            },
        };
        self.manner = outer;
        if unwrapped.status_is_true && !unwrapped.detached {
            end
        } else {
            flow.unknown()
        }
    }

    fn tool(&mut self, call: Invocation, typed: String, held: &Expanded, flow: &Flow) -> Flow {
        let does = match own::read(&call) {
            Some(own) => Does::Own(own),
            None => Does::Tool(crate::classify(&call, &self.context)),
        };
        let is_test = matches!(does, Does::Tool(Action::Test(_)));
        let shows_old_file = !is_test && self.pass_on(&call, held);
        let unknown = matches!(does, Does::Tool(Action::Unknown { .. }));
        let reliable = RELIABLE.contains(&call.program());
        let step = self.push(call, typed, does, flow);
        self.steps[step].prints_anything = shows_old_file || unknown;
        let end = flow.run(self.counted_as(step));
        if reliable { end.when_ok() } else { end }
    }

    /// Connects a filter's input, and the files of this line that it shows, to its output.
    /// Tells whether it also shows a file that the line did not write.
    fn pass_on(&mut self, call: &Invocation, held: &Expanded) -> bool {
        let (program, streams) = (call.program(), self.streams);
        let filter = Filter::of(program, call.args());
        let operands = call.args().iter().filter(|arg| !arg.text.starts_with('-'));
        let paths: Vec<_> = operands.map(|arg| file_name(call, arg)).collect();
        let mut inputs = vec![streams.stdin];
        if channels::reads_files(program) {
            inputs.extend(paths.iter().filter_map(|path| self.channels.file(path)));
            inputs.extend(&held.outputs);
        }
        for input in inputs {
            self.channels.connect(input, streams.stdout, filter.clone());
        }
        let is_old =
            |path: &PathBuf| self.channels.file(path).is_none() && self.context.files.is_file(path);
        let shows_old_file = channels::reads_files(program) && paths.iter().any(is_old);
        if program == "tee" {
            let append = |arg: &Word| matches!(arg.text.as_str(), "-a" | "--append");
            for path in paths {
                let file = match path.to_str() {
                    Some("/dev/stderr") => streams.stderr,
                    Some("/dev/null") => Channel::NOWHERE,
                    _ => self.channels.open(&path, call.args().iter().any(append)),
                };
                self.channels.connect(streams.stdin, file, Filter::NONE);
            }
        }
        shows_old_file
    }

    /// Reads `bash -c TEXT` or `bash <<EOF`. A shell that runs a file is just another program.
    fn shell(&mut self, call: &Invocation, flow: &Flow) -> Option<Flow> {
        if !SHELLS.contains(&call.program()) {
            return None;
        }
        let mut scope = Scope::child(call.dir.clone(), call.env.clone());
        let (letters, operands) = scope.set_options(call.args());
        let (text, arguments) = match operands.split_first() {
            Some((text, rest)) if letters.contains('c') => (&text.text, rest.get(1..)),
            Some(_) if !letters.contains('s') => return None,
            _ => (call.stdin.as_ref()?, Some(operands)),
        };
        if letters.contains('n') {
            return Some(flow.unknown());
        }
        scope.arguments = Some(arguments.unwrap_or_default().to_vec());
        Some(self.new_shell(scope, text, flow))
    }

    fn new_shell(&mut self, scope: Scope, text: &str, flow: &Flow) -> Flow {
        let in_condition = mem::take(&mut self.in_condition);
        let end = self.subshell(self.streams, |reader| {
            reader.scope = scope;
            reader.source(text, &flow.succeed())
        });
        self.in_condition = in_condition;
        end
    }

    fn git(&mut self, call: Invocation, typed: String, flow: &Flow) -> Flow {
        let read = git::read(&call);
        let configured = |name: &str| (self.aliases)(read.dir.as_deref(), name);
        let alias = match read.action {
            GitAction::Unknown { .. } => git::expand_alias(&call, &configured),
            _ => None,
        };
        let end = match alias {
            Some(Alias::Git(call)) => self.nested(|reader| reader.git(call, typed.clone(), flow)),
            Some(Alias::Shell(text)) => {
                let root = read.dir.as_deref().and_then(|dir| {
                    let has_git = |dir: &&Path| {
                        let (files, git) = (self.context.files, dir.join(".git"));
                        files.is_dir(&git) || files.is_file(&git)
                    };
                    dir.ancestors().find(has_git)
                });
                let scope = Scope::child(root.map(Into::into), call.env.clone());
                Some(self.new_shell(scope, &text, flow))
            }
            None => None,
        };
        end.unwrap_or_else(|| flow.run(self.push(call, typed, Does::Git(read), flow)))
    }
}

pub(super) fn split_assignment(word: &Word) -> (String, Word) {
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
