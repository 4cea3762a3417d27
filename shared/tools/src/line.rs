//! A command line as a list of steps, each with what it does.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::slice;

use sage_shell::{
    Callee, InlineScript, Operation, Programs, Resolved, SimpleCommand, Start, TextKind, Wiring,
};

use crate::args::{Args, whole};
use crate::git::{self, Alias, GitAction, GitCall};
use crate::limited_reads::LimitedReads;
use crate::runners::FAIL_FAST;
use crate::wrappers::git_behind_unknown;
use crate::{
    Action, Context, Invocation, Limit, Modifiers, Own, Word, WordKind, Written, own, retries,
};

/// Scripts that call scripts are followed this deep.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// In the order in which they start. A file opened by `>` is a step ahead of its command.
    pub steps: Vec<Step>,
    pub(crate) own_commands: Vec<Vec<Word>>,
    pub(crate) wiring: Wiring,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The command, without its wrappers. It has no words if no program runs.
    pub call: Invocation,
    /// The command with its wrappers and its own variables, as it could be typed again.
    pub typed: String,
    /// The program that the agent's own shell looks up, if that is a plain word.
    pub first_word: Option<String>,
    pub kind: CommandKind,
    /// The file that it opens for the next step, if it is a `>` or `>>`.
    pub redirection: Option<Word>,
    /// The steps that have passed whenever this one runs.
    pub after: BTreeSet<usize>,
    /// Whether status 0 of the whole line proves that this step ran and passed.
    pub decides_status: bool,
    /// Whether this step only saves a test run's output to a file.
    pub saves_output: bool,
    /// Whether it shows a file that the line did not write.
    pub shows_old_file: bool,
    pub modifiers: Modifiers,
}

#[derive(Clone, Debug)]
pub enum CommandKind {
    Tool(Action),
    Git(GitCall),
    Own(Own),
}

/// Looks up a git alias by the directory that git runs in, and its name.
pub type Aliases<'a> = &'a dyn Fn(Option<&Path>, &str) -> Option<String>;

/// Reads a line of an agent's shell, in which `set -e` does nothing.
pub fn read_line(
    text: &str,
    dir: &Path,
    context: &Context,
    aliases: Aliases,
) -> Result<Line, Limit> {
    sage_shell::check_limits(text)?;
    let files = &LimitedReads::new(context.files);
    let context = Context { files, ..*context };
    let (line, limit) = Tables { context, aliases }.read(text, Some(dir), TextKind::Agent);
    // What was reached can be judged. A commit that was not must not pass unremarked.
    let matters = |step: &Step| step.is_commit() || step.is_test();
    match limit {
        Some(limit) if !line.steps.iter().any(matters) => Err(limit),
        _ => Ok(line),
    }
}

/// Reads a package script, a make recipe or a script file.
pub fn read_script(text: &str, dir: Option<&Path>, errexit: bool, context: &Context) -> Line {
    let limited = LimitedReads::new(context.files);
    let context = Context {
        files: if context.depth == 0 {
            &limited
        } else {
            context.files
        },
        depth: context.depth + 1,
        ..*context
    };
    // Past the limit, the script stands for a program whose name is not known.
    let text = if context.depth > MAX_DEPTH {
        crate::scripts::COMPUTED
    } else {
        text
    };
    let tables = Tables {
        context,
        aliases: &|_, _| None,
    };
    tables.read(text, dir, TextKind::Script { errexit }).0
}

/// Reads a script, and lists each step of the targets and scripts that it calls, inner ones first.
pub fn steps_behind(text: &str, dir: &Path, context: &Context) -> (Line, Vec<Step>) {
    let steps = Default::default();
    let context = Context {
        all_steps: Some(&steps),
        ..*context
    };
    (read_script(text, Some(dir), false, &context), steps.take())
}

/// Answers the shell reader's questions from this crate's tables.
struct Tables<'a> {
    context: Context<'a>,
    aliases: Aliases<'a>,
}

impl Tables<'_> {
    fn read(&self, text: &str, dir: Option<&Path>, mode: TextKind) -> (Line, Option<Limit>) {
        let Context { root, home, .. } = self.context;
        let start = Start {
            dir,
            root,
            home,
            mode,
            agent_has_zsh: self.context.agent_has_zsh,
        };
        let script = sage_shell::read(text, start, self);
        let wiring = script.wiring;
        let step = |(at, command)| self.step(command, wiring.decides_status(at));
        let mut steps: Vec<_> = script.commands.into_iter().enumerate().map(step).collect();
        let tests: Vec<_> = (0..steps.len()).filter(|at| steps[*at].is_test()).collect();
        for (at, step) in steps.iter_mut().enumerate() {
            step.saves_output =
                step.is_writer() && tests.iter().any(|test| wiring.feeds(*test, at));
        }
        retries::fold(&mut steps, &wiring.retries);
        if let Some(all) = self.context.all_steps {
            all.borrow_mut().extend(steps.iter().cloned());
        }
        let line = Line {
            steps,
            own_commands: script.own_commands,
            wiring,
        };
        (line, script.limit)
    }

    fn step(&self, command: SimpleCommand<CommandKind>, decides_status: bool) -> Step {
        let (mut kind, redirection) = match command.operation {
            Operation::Program(kind) => (kind, None),
            Operation::Print => (CommandKind::Tool(Action::Quiet), None),
            Operation::Unreadable => (CommandKind::Tool(crate::unknown(&command.call)), None),
            Operation::Redirect(file) => {
                let mut action =
                    crate::written(&command.call, slice::from_ref(&file), &self.context);
                // A pattern that matches nothing names a new file.
                if action == Action::Quiet && file.kind == WordKind::Glob {
                    action = Action::Write(Written::Anything);
                }
                (CommandKind::Tool(action), Some(file))
            }
        };
        if let CommandKind::Tool(Action::Test(test)) = &mut kind {
            test.run_under(command.modifiers);
            test.fails_fast |= Args::parse(command.call.args(), whole("")).has(FAIL_FAST);
            // Finding it takes several more readings of the script, and only a hidden status needs it.
            if !decides_status {
                test.closing_line =
                    crate::scripts::closing_line(&command.call, test, &self.context);
            }
        }
        Step {
            call: command.call,
            typed: command.typed,
            first_word: command.first_word,
            kind,
            redirection,
            after: command.after,
            decides_status,
            saves_output: false,
            shows_old_file: command.shows_old_file,
            modifiers: command.modifiers,
        }
    }

    /// What a git command does. An alias takes the place of `call`.
    fn git(&self, call: &mut Invocation) -> Callee<CommandKind> {
        let mut read = git::read(call);
        if let GitAction::Unknown { .. } = read.action {
            let dir = read.dir.clone();
            match git::expand_alias(call, &|name| (self.aliases)(dir.as_deref(), name)) {
                Some(Alias::Git(expanded)) => (read, *call) = (git::read(&expanded), expanded),
                Some(Alias::Shell(text)) => {
                    let is_root =
                        |dir: &&Path| crate::paths::exists(&dir.join(".git"), &self.context);
                    let root = dir.as_deref().and_then(|dir| dir.ancestors().find(is_root));
                    return Callee::Script(InlineScript::new(
                        text,
                        root.map(Into::into),
                        call.env.clone(),
                    ));
                }
                None => {}
            }
        }
        Callee::Program(CommandKind::Git(read))
    }
}

impl Programs<CommandKind> for Tables<'_> {
    fn resolve(&self, call: Invocation) -> Resolved<CommandKind> {
        let context = &self.context;
        let declared = crate::declared(&call, context);
        let mut inner = crate::unwrap(call, context);
        let call = &mut inner.call;
        let target = if let Some(action) = declared.or_else(|| crate::declared(call, context)) {
            Callee::Program(CommandKind::Tool(action))
        } else if call.program() == "git" {
            self.git(call)
        } else if let Some(script) = InlineScript::of_shell(call) {
            Callee::Script(script)
        } else if let Some(own) = own::read(call, context.files) {
            Callee::Program(CommandKind::Own(own))
        } else {
            let action = crate::classify(call, context);
            if let Action::Unknown { .. } = action
                && let Some(git) = git_behind_unknown(call)
            {
                *call = git;
                self.git(call)
            } else {
                Callee::Program(CommandKind::Tool(action))
            }
        };
        Resolved {
            call: inner.call,
            modifiers: inner.modifiers,
            passes_status: inner.status_is_true,
            target,
        }
    }

    fn retried(
        &self,
        commands: &[SimpleCommand<CommandKind>],
        skipped: Range<usize>,
    ) -> Option<usize> {
        retries::retried(commands, skipped)
    }

    fn glob(&self, call: &Invocation, word: &Word) -> Option<Vec<PathBuf>> {
        crate::paths::expand(call, word, &self.context)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.context.files.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.context.files.is_dir(path)
    }
}
