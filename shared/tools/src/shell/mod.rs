//! Walks a parsed line as a shell would run it, without knowing which commands will fail.
//!
//! The walk yields the steps in order. Along the way it keeps what each status proves ([`flow`]),
//! where output goes ([`channels`]), and the directory and variables ([`scope`]).

mod alternatives;
mod builtins;
mod channels;
mod command;
mod compound;
mod flow;
mod loops;
mod parse;
mod redirect;
mod scope;
#[cfg(all(test, unix))]
mod tests;
mod witness;
mod words;

use std::mem;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use crate::output::View;
use rable::ast::Node;

pub use self::builtins::printed_by;
use self::channels::{Channel, Channels, Streams};
use self::flow::Flow;
pub use self::parse::{Limit, check_limits};
use self::scope::Scope;
use self::witness::Echo;
use crate::line::Aliases;
use crate::{Action, Context, Does, Invocation, Line, Manner, Step};

/// Functions, `eval` and shells are followed this deep.
const MAX_NESTING: usize = 24;
/// Loops and functions multiply steps; the walk stops at this many nodes.
const MAX_NODES: usize = 20_000;

pub struct Reader<'a> {
    context: Context<'a>,
    aliases: Aliases<'a>,
    steps: Vec<Step>,
    /// The streams of each step.
    routes: Vec<Streams>,
    echoes: Vec<Echo>,
    channels: Channels,
    scope: Scope,
    streams: Streams,
    manner: Manner,
    /// The status of each command of the latest pipeline.
    stages: Vec<Flow>,
    jumps: Jumps,
    /// The steps in whose place the present way is taken.
    passed_over: Range<usize>,
    /// Each test step, with a later spelling of it.
    spellings: Vec<(usize, usize)>,
    /// Whether a failure here is being tested, which keeps `set -e` from acting on it.
    in_condition: bool,
    /// The bodies of the functions that are being called.
    calling: Vec<Rc<Node>>,
    nesting: usize,
    nodes: usize,
    /// The limit that has kept a part of the line from being read.
    limit: Option<Limit>,
}

/// The ways that have left the present shell, function or loop early.
#[derive(Default)]
struct Jumps {
    exited: Flow,
    returned: Flow,
    broke: Flow,
    continued: Flow,
}

impl<'a> Reader<'a> {
    pub fn new(context: Context<'a>, aliases: Aliases<'a>, dir: Option<&Path>) -> Self {
        Self {
            context,
            aliases,
            steps: Vec::new(),
            routes: Vec::new(),
            echoes: Vec::new(),
            channels: Channels::default(),
            scope: Scope::child(dir.map(Path::to_owned), Vec::new()),
            streams: Streams {
                stdin: Channel::NOWHERE,
                stdout: Channel::OUTPUT,
                stderr: Channel::OUTPUT,
            },
            manner: Manner::default(),
            stages: Vec::new(),
            jumps: Jumps::default(),
            passed_over: 0..0,
            spellings: Vec::new(),
            in_condition: false,
            calling: Vec::new(),
            nesting: 0,
            nodes: 0,
            limit: None,
        }
    }

    pub fn read_as_agent(mut self, text: &str) -> Result<Line, Limit> {
        self.scope.ignores_errexit = true;
        let end = self.read(text);
        // What was reached can be judged. A commit that was not must not pass unremarked.
        let matters = |step: &Step| step.is_commit() || step.is_test();
        match self.limit {
            Some(limit) if !self.steps.iter().any(matters) => Err(limit),
            _ => Ok(self.finish(&end)),
        }
    }

    pub fn read_as_script(mut self, text: &str, errexit: bool) -> Line {
        self.scope.errexit = errexit;
        let end = self.read(text);
        self.finish(&end)
    }

    /// A line of which nothing is known.
    pub fn give_up(mut self) -> Line {
        let end = self.opaque(&Flow::start());
        self.finish(&end)
    }

    fn read(&mut self, text: &str) -> Flow {
        let end = self.subshell(self.streams, |reader| reader.source(text, &Flow::start()));
        if self.nodes > MAX_NODES {
            self.limit = Some(Limit::Commands);
            return self.opaque(&Flow::start());
        }
        end
    }

    /// Runs shell text in the present shell.
    fn source(&mut self, text: &str, flow: &Flow) -> Flow {
        let ran = self.nested(|reader| match parse::parse(text) {
            Ok(nodes) => reader.sequence(&nodes, flow),
            Err(limit) => {
                reader.limit = reader.limit.or(limit);
                let unread = reader.opaque(flow);
                reader.sequence(&parse::salvage(text), &unread);
                unread.unknown()
            }
        });
        ran.unwrap_or_else(|| self.opaque(flow))
    }

    fn sequence(&mut self, nodes: &[Node], flow: &Flow) -> Flow {
        let walk = |flow, node| self.walk(node, &flow);
        nodes.iter().fold(flow.clone(), walk)
    }

    /// Goes one level down, unless that is too deep.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting >= MAX_NESTING {
            self.limit = Some(Limit::Depth);
            return None;
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        Some(result)
    }

    /// Runs `body` in a copy of the shell, which an `exit` ends.
    fn subshell(&mut self, streams: Streams, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (scope, manner) = (self.scope.clone(), self.manner);
        let outer = mem::replace(&mut self.streams, streams);
        let jumps = mem::take(&mut self.jumps);
        let end = body(self);
        let inner = mem::replace(&mut self.jumps, jumps);
        (self.scope, self.manner, self.streams) = (scope, manner, outer);
        end.or(inner.exited).or(inner.returned)
    }

    /// Adds a step, and returns its number.
    fn push(&mut self, call: Invocation, typed: String, mut does: Does, flow: &Flow) -> usize {
        if let Does::Tool(Action::Test(test)) = &mut does {
            test.coverage |= self.manner.coverage;
            test.may_be_killed |= self.manner.may_be_killed;
            test.fails_fast |= crate::args::Args::parse(call.args(), crate::args::whole(""))
                .has(crate::runners::FAIL_FAST);
        }
        self.routes.push(self.streams);
        self.steps.push(Step {
            call,
            typed,
            does,
            after: flow.passed(),
            decides_status: false,
            witnesses: Vec::new(),
            stdout: View::Nothing,
            stderr: View::Nothing,
            through: Vec::new(),
            saves_output: false,
            prints_anything: false,
            manner: self.manner,
        });
        self.steps.len() - 1
    }

    /// A call in the present directory and environment, as yet with no words.
    fn invocation(&self) -> Invocation {
        Invocation {
            env: self.scope.exported.clone(),
            dir: self.scope.dir.clone(),
            ..Invocation::default()
        }
    }

    /// Adds a step for something that could not be read.
    fn opaque(&mut self, flow: &Flow) -> Flow {
        let does = Does::Tool(Action::Unknown {
            looks_like_tests: false,
        });
        flow.run(self.push(self.invocation(), String::new(), does, flow))
    }
}
