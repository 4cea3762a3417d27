//! Walks a parsed line as a shell would run it, without knowing which commands will fail.
//!
//! The walk yields the commands in order. Along the way it keeps what each status proves (`flow`),
//! where output goes (`channels`), and the directory and variables (`state`).

use std::mem;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rable::ast::Node;

use crate::channels::{Channel, Streams};
use crate::flow::Flow;
use crate::state::ShellState;
use crate::{
    CommandList, Invocation, Limit, Modifiers, Operation, Programs, SimpleCommand, Start, TextKind,
    Wiring, Word, parse,
};

/// Functions, `eval` and shells are followed this deep.
const MAX_NESTING: usize = 24;
/// Loops and functions multiply steps; the walk stops at this many nodes.
pub const MAX_NODES: usize = 20_000;

pub struct Walker<'a, K> {
    pub programs: &'a dyn Programs<K>,
    pub start: Start<'a>,
    pub commands: Vec<SimpleCommand<K>>,
    pub own_commands: Vec<Vec<Word>>,
    pub wiring: Wiring,
    pub state: ShellState,
    pub streams: Streams,
    pub modifiers: Modifiers,
    /// The status of each command of the latest pipeline.
    pub stages: Vec<Flow>,
    pub jumps: Jumps,
    /// Inside an `else` or after `||`: the commands of the branches that come before it.
    pub skipped: Range<usize>,
    /// Whether a failure here is being tested, which keeps `set -e` from acting on it.
    pub in_condition: bool,
    /// The bodies of the functions that are being called.
    pub calling: Vec<Rc<Node>>,
    nesting: usize,
    pub nodes: usize,
    limit: Option<Limit>,
}

/// The paths that have left the present shell, function or loop early.
#[derive(Default)]
pub struct Jumps {
    pub exited: Flow,
    pub returned: Flow,
    pub broke: Flow,
    pub continued: Flow,
}

pub fn read<K>(text: &str, start: Start, programs: &dyn Programs<K>) -> CommandList<K> {
    let mut reader = Walker {
        programs,
        start,
        commands: Vec::new(),
        own_commands: Vec::new(),
        wiring: Wiring::default(),
        state: ShellState {
            errexit: start.mode == TextKind::Script { errexit: true },
            is_agents: start.mode == TextKind::Agent,
            is_zsh: start.mode == TextKind::Agent && start.agent_has_zsh,
            ..ShellState::child(start.dir.map(Path::to_owned), Vec::new())
        },
        streams: Streams {
            stdin: Channel::NOWHERE,
            stdout: Channel::OUTPUT,
            stderr: Channel::OUTPUT,
        },
        modifiers: Modifiers::default(),
        stages: Vec::new(),
        jumps: Jumps::default(),
        skipped: 0..0,
        in_condition: false,
        calling: Vec::new(),
        nesting: 0,
        nodes: 0,
        limit: None,
    };
    reader.wiring.end = reader.subshell(reader.streams, |it| it.source(text, &Flow::start()));
    if reader.nodes > MAX_NODES {
        reader.limit = Some(Limit::Commands);
        reader.wiring.end = reader.opaque(&Flow::start());
    }
    CommandList {
        commands: reader.commands,
        own_commands: reader.own_commands,
        wiring: reader.wiring,
        limit: reader.limit,
    }
}

impl<K> Walker<'_, K> {
    /// Runs shell text in the present shell.
    pub fn source(&mut self, text: &str, flow: &Flow) -> Flow {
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
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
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
    pub fn subshell(&mut self, streams: Streams, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (state, modifiers) = (self.state.clone(), self.modifiers);
        let outer = mem::replace(&mut self.streams, streams);
        let jumps = mem::take(&mut self.jumps);
        let end = body(self);
        let inner = mem::replace(&mut self.jumps, jumps);
        (self.state, self.modifiers, self.streams) = (state, modifiers, outer);
        end.or(inner.exited).or(inner.returned)
    }

    /// Walks a branch that runs only if the commands from `first` on did not, or failed.
    pub fn instead_of(&mut self, first: usize, branch: impl FnOnce(&mut Self) -> Flow) -> Flow {
        // An `elif` stands in for the branches before it too.
        let first = if self.skipped.is_empty() {
            first
        } else {
            self.skipped.start
        };
        let outer = mem::replace(&mut self.skipped, first..self.commands.len());
        let end = branch(self);
        self.skipped = outer;
        end
    }

    /// Adds a command, and returns its number.
    pub fn push(
        &mut self,
        call: Invocation,
        typed: String,
        operation: Operation<K>,
        flow: &Flow,
    ) -> usize {
        self.wiring.streams.push(self.streams);
        self.commands.push(SimpleCommand {
            call,
            typed,
            first_word: None,
            operation,
            after: flow.passed(),
            shows_old_file: false,
            modifiers: self.modifiers,
        });
        self.commands.len() - 1
    }

    /// A call in the present directory and environment, as yet with no words.
    pub fn invocation(&self) -> Invocation {
        Invocation {
            env: self.state.exported.clone(),
            dir: self.state.dir.clone(),
            ..Invocation::default()
        }
    }

    /// Adds a step for something that could not be read.
    pub fn opaque(&mut self, flow: &Flow) -> Flow {
        let call = self.invocation();
        flow.run(self.push(call, String::new(), Operation::Unreadable, flow))
    }
}
