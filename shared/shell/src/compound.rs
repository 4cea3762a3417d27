//! Lists, pipelines, conditions and groups.

use std::mem;
use std::rc::Rc;

use rable::ast::{ListItem, ListOperator, Node, NodeKind};

use crate::flow::Flow;
use crate::reader::{MAX_NODES, Walker};

impl<K> Walker<'_, K> {
    pub fn walk(&mut self, node: &Node, flow: &Flow) -> Flow {
        self.nodes += 1;
        if !flow.is_reachable() || self.nodes > MAX_NODES {
            return flow.clone();
        }
        let end = match &node.kind {
            NodeKind::Command {
                assignments,
                words,
                redirects,
            } => self.command(assignments, words, redirects, flow),
            NodeKind::Subshell { body, redirects } => {
                self.redirected(redirects, flow, |reader, _| {
                    reader.subshell(reader.streams, |reader| reader.walk(body, flow))
                })
            }
            NodeKind::ConditionalExpr { body, .. } => self.bracket_test(body, flow),
            NodeKind::ArithmeticCommand { raw_content, .. } => {
                self.arithmetic_test(raw_content, flow)
            }
            NodeKind::BraceGroup { redirects, .. }
            | NodeKind::If { redirects, .. }
            | NodeKind::While { redirects, .. }
            | NodeKind::Until { redirects, .. }
            | NodeKind::For { redirects, .. }
            | NodeKind::ForArith { redirects, .. }
            | NodeKind::Select { redirects, .. }
            | NodeKind::Case { redirects, .. } => {
                return self.redirected(redirects, flow, |reader, _| reader.compound(node, flow));
            }
            _ => return self.compound(node, flow),
        };
        // These have a status of their own, on which `set -e` acts.
        self.stages = vec![end.clone()];
        self.apply_errexit(end)
    }

    /// A node that is made of other commands, and has their status.
    fn compound(&mut self, node: &Node, flow: &Flow) -> Flow {
        match &node.kind {
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands, flow),
            NodeKind::List { items } => self.list(items, flow),
            NodeKind::Negation { pipeline } => self.condition(pipeline, flow).negated(),
            NodeKind::Time { pipeline, .. } => self.walk(pipeline, flow),
            NodeKind::Coproc { command, .. } => self.background(command, flow),
            NodeKind::Function { name, body } => {
                let body = Rc::new(Node::clone(body));
                self.state.functions.insert(name.clone(), body);
                flow.succeed()
            }
            NodeKind::If {
                condition,
                then_body,
                else_body,
                ..
            } => {
                let tested = self.condition(condition, flow);
                self.branches(&[
                    (Some(then_body), tested.when_ok()),
                    (else_body.as_deref(), tested.when_failed()),
                ])
            }
            NodeKind::Case { word, patterns, .. } => {
                let subject = self.expand_one(word, flow).0;
                let subject = self.settled(&subject);
                let (mut ways, mut may_miss) = (Vec::new(), true);
                for clause in patterns {
                    let matches = clause.patterns.iter().map(|it| matches(it, subject));
                    let matches: Vec<_> = matches.collect();
                    if may_miss && matches.iter().any(|it| *it != Some(false)) {
                        ways.push((clause.body.as_ref(), flow.clone()));
                        may_miss = !matches.contains(&Some(true));
                    }
                }
                ways.extend(may_miss.then(|| (None, flow.clone())));
                self.branches(&ways)
            }
            NodeKind::While {
                condition, body, ..
            } => self.repeat(Some((condition, true)), body, flow),
            NodeKind::Until {
                condition, body, ..
            } => self.repeat(Some((condition, false)), body, flow),
            NodeKind::For {
                var, words, body, ..
            } => {
                let items = words.as_ref().map(|words| self.expand(words, flow).words);
                self.for_each(var, items.or(self.state.arguments.clone()), body, flow)
            }
            NodeKind::ForArith { body, .. } | NodeKind::Select { body, .. } => {
                self.repeat(None, body, flow)
            }
            NodeKind::BraceGroup { body, .. } => self.walk(body, flow),
            _ => flow.clone(),
        }
    }

    fn apply_errexit(&mut self, end: Flow) -> Flow {
        if !self.state.errexit || self.state.is_agents || self.in_condition {
            return end;
        }
        self.jumps.exited = mem::take(&mut self.jumps.exited).or(end.when_failed());
        end.when_ok()
    }

    pub fn condition(&mut self, node: &Node, flow: &Flow) -> Flow {
        let outer = mem::replace(&mut self.in_condition, true);
        let end = self.walk(node, flow);
        self.in_condition = outer;
        end
    }

    fn list(&mut self, items: &[ListItem], flow: &Flow) -> Flow {
        let (mut flow, mut joined_by) = (flow.clone(), None);
        let mut first = self.commands.len();
        for item in items {
            let run = |reader: &mut Self, flow: &Flow| match item.operator {
                Some(ListOperator::And | ListOperator::Or) => reader.condition(&item.command, flow),
                Some(ListOperator::Background) => reader.background(&item.command, flow),
                _ => reader.walk(&item.command, flow),
            };
            flow = match joined_by {
                // The state is that of the path on which all went well.
                Some(ListOperator::And) => run(self, &flow.when_ok()).or(flow.when_failed()),
                Some(ListOperator::Or) => {
                    let skipped = self.state.clone();
                    let end = self.instead_of(first, |reader| run(reader, &flow.when_failed()));
                    if !end.is_reachable() {
                        self.state = skipped;
                    } else if flow.ok.is_some() {
                        self.state.meet(&skipped);
                    }
                    end.or(flow.when_ok())
                }
                _ => {
                    first = self.commands.len();
                    run(self, &flow)
                }
            };
            joined_by = item.operator;
        }
        flow
    }

    fn background(&mut self, node: &Node, flow: &Flow) -> Flow {
        self.subshell(self.streams, |reader| {
            reader.modifiers.detached = true;
            reader.walk(node, flow)
        });
        flow.succeed()
    }

    fn pipeline(&mut self, commands: &[Node], flow: &Flow) -> Flow {
        let (mut streams, mut stages) = (self.streams, Vec::new());
        for (index, command) in commands.iter().enumerate() {
            streams.stdout = match index + 1 == commands.len() {
                true => self.streams.stdout,
                false => self.wiring.channels.pipe(),
            };
            stages.push(self.subshell(streams, |reader| reader.walk(command, flow)));
            streams.stdin = streams.stdout;
        }
        let end = match self.state.pipefail {
            true => stages.iter().cloned().reduce(Flow::and),
            false => stages.last().cloned(),
        };
        self.stages = stages;
        self.apply_errexit(end.unwrap_or_else(|| flow.clone()))
    }

    /// Walks the branches of an `if` or a `case`. One with no body succeeds.
    fn branches(&mut self, ways: &[(Option<&Node>, Flow)]) -> Flow {
        let (before, first) = (self.state.clone(), self.commands.len());
        let (mut end, mut after) = (Flow::default(), None);
        for (body, flow) in ways {
            self.state = before.clone();
            let branch = match body {
                Some(body) => self.instead_of(first, |reader| reader.walk(body, flow)),
                None => flow.succeed(),
            };
            if branch.is_reachable() {
                let after = after.get_or_insert_with(|| self.state.clone());
                after.meet(&self.state);
            }
            end = end.or(branch);
        }
        self.state = after.unwrap_or(before);
        end
    }
}

/// Whether a pattern of `case` matches, if that can be told.
fn matches(pattern: &Node, subject: Option<&str>) -> Option<bool> {
    let NodeKind::Word { value, .. } = &pattern.kind else {
        return None;
    };
    match value.trim_matches(['"', '\'']) {
        _ if value == "*" => Some(true),
        plain if plain.contains(['*', '?', '[', '$', '`', '\\', '"', '\'']) => None,
        plain => Some(subject? == plain),
    }
}
