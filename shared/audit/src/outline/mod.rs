//! A test file as its tests and helpers, each with its assertions and guards.

mod declarations;
mod unit;

use std::ops::Range;

pub use unit::{Assignment, CodeUnit, PlacedAssertion, UnitKind};

use crate::assertion::{self, Assertion};
use crate::guard::{self, GuardKind, TestGuard};
use crate::language::NodeRole;
use crate::path;
use crate::syntax::{ParsedFile, SyntaxNode, Token};
use crate::tokens::{self, Tokens, folded};

/// What a `return` that only leaves a test may be made of.
const EMPTY_RESULTS: &[&str] = &[
    "Ok",
    "(",
    ")",
    "done",
    "None",
    "nil",
    "undefined",
    "t",
    ".",
    "end",
];

/// What lies between a node and the start of its unit.
#[derive(Clone, Copy, Default)]
struct Enclosing<'a> {
    unit: usize,
    is_test_code: bool,
    in_closure: bool,
    is_swallowed: bool,
    /// The innermost condition, and the same where its other branch asserts nothing.
    condition: Option<(usize, Tokens<'a>)>,
    one_sided: Option<Tokens<'a>>,
}

pub fn outline<'a>(path: &'a str, syntax: &'a ParsedFile<'a>) -> Vec<CodeUnit<'a>> {
    let root = &syntax.root;
    let constraint = syntax.build_constraint.as_ref().map(std::slice::from_ref);
    let guard = constraint.map(|it| TestGuard::when(GuardKind::Condition, root.line, it));
    let file = CodeUnit {
        path,
        line: root.line,
        guards: Vec::from_iter(guard),
        ..CodeUnit::default()
    };
    let mut reader = Outliner {
        path,
        syntax,
        units: vec![file],
        places: vec![(None, root.tokens.clone())],
    };
    let context = Enclosing {
        is_test_code: path::is_test_code(path),
        ..Enclosing::default()
    };
    reader.visit_children(root, context);
    reader.finish()
}

struct Outliner<'a> {
    path: &'a str,
    syntax: &'a ParsedFile<'a>,
    units: Vec<CodeUnit<'a>>,
    /// Each unit's parent and tokens. A unit comes after its parent.
    places: Vec<(Option<usize>, Range<usize>)>,
}

impl<'a> Outliner<'a> {
    /// Opens a unit inside the present one, and gives the context of its body.
    fn enter(
        &mut self,
        kind: UnitKind,
        name: String,
        line: usize,
        tokens: Range<usize>,
        outer: Enclosing<'a>,
    ) -> Enclosing<'a> {
        let when = |(line, condition)| TestGuard::when(GuardKind::Condition, line, condition);
        self.units.push(CodeUnit {
            kind,
            path: self.path,
            line,
            parents: self.units[outer.unit].full_name(),
            name,
            guards: Vec::from_iter(outer.condition.map(when)),
            ..CodeUnit::default()
        });
        self.places.push((Some(outer.unit), tokens));
        Enclosing {
            unit: self.units.len() - 1,
            is_test_code: kind != UnitKind::Product && outer.is_test_code || kind == UnitKind::Test,
            ..Enclosing::default()
        }
    }

    fn finish(mut self) -> Vec<CodeUnit<'a>> {
        let mut owners = vec![0; self.syntax.tokens.len()];
        for (unit, (parent, tokens)) in self.places.iter().enumerate() {
            owners[tokens.clone()].fill(unit);
            if let Some(parent) = parent.filter(|_| self.units[unit].kind != UnitKind::Helper) {
                let mut inherited = self.units[parent].guards.clone();
                inherited.retain(|guard| guard.kind != GuardKind::Focus);
                self.units[unit].guards.append(&mut inherited);
            }
        }
        for (token, owner) in self.syntax.tokens.iter().zip(owners) {
            let unit = &mut self.units[owner];
            unit.tokens
                .extend((token.text() != unit.name).then_some(token));
        }
        self.units
    }

    fn visit_children(&mut self, node: &'a SyntaxNode, context: Enclosing<'a>) {
        let mut markers = Vec::<&SyntaxNode>::new();
        for child in &node.children {
            let last = markers.last();
            let is_marked = last.is_some_and(|it| it.tokens.end == child.tokens.start);
            match child.role {
                // Rust's `#![...]` and Java's annotations lie inside what they mark.
                NodeRole::Marker if self.marks_parent(child, node) => self.mark(child, context),
                NodeRole::Marker if is_marked => markers.push(child),
                NodeRole::Marker => markers = vec![child],
                _ => self.visit(child, if is_marked { &markers } else { &[] }, context),
            }
        }
    }

    fn marks_parent(&self, marker: &SyntaxNode, parent: &SyntaxNode) -> bool {
        let is_ahead_of_name = parent
            .child(NodeRole::Name)
            .is_some_and(|name| marker.tokens.end <= name.tokens.start);
        is_ahead_of_name || self.syntax.of(marker).get(1) == Some(&Token::Symbol("!"))
    }

    fn mark(&mut self, marker: &'a SyntaxNode, context: Enclosing<'a>) {
        let written = self.syntax.of(marker);
        // The file may have given a marker a name of its own.
        let meaning = self.units[0].value_of(guard::marker_body(written));
        let longer = std::cmp::max_by_key(meaning, written, |tokens| tokens.len());
        let unit = &mut self.units[context.unit];
        unit.guards.extend(TestGuard::marker(marker.line, longer));
        unit.rows += rows_in_marker(written);
    }

    fn visit(
        &mut self,
        node: &'a SyntaxNode,
        markers: &[&'a SyntaxNode],
        mut context: Enclosing<'a>,
    ) {
        let tokens = self.syntax.of(node);
        match node.role {
            // A definition inside a test or a function is only a part of its body.
            NodeRole::Function | NodeRole::Group
                if self.units[context.unit].kind == UnitKind::Suite =>
            {
                return self.definition(node, markers, context);
            }
            NodeRole::Function | NodeRole::Closure => context.in_closure = true,
            NodeRole::Call => return self.call(node, context),
            NodeRole::If | NodeRole::Unless => return self.branch(node, context),
            NodeRole::Assert => return self.check(Assertion::statement(tokens), node, context),
            NodeRole::Assignment => _ = self.assignment(node, context),
            NodeRole::With if tokens::has(tokens.get(..4).unwrap_or_default(), &["suppress"]) => {
                context.is_swallowed = true;
            }
            NodeRole::Handler => {
                context.condition = Some((node.line, &tokens[..tokens.len().min(2)]))
            }
            NodeRole::Throw if tokens::has(tokens, &["SkipTest"]) => {
                self.guard(
                    TestGuard::always(GuardKind::Skip, node.line, tokens),
                    context,
                );
            }
            NodeRole::Collection => {
                self.units[context.unit].rows += node.all(NodeRole::Collection).count()
            }
            NodeRole::Return if self.returns_early(node, context) => {
                self.guard(
                    TestGuard::always(GuardKind::Return, node.line, tokens),
                    context,
                );
            }
            _ => {}
        }
        context.is_swallowed |= self.swallows(node);
        self.visit_children(node, context);
    }

    fn call(&mut self, node: &'a SyntaxNode, context: Enclosing<'a>) {
        if self.declaration(node, context).is_some() {
            return;
        }
        // Chai's `expect(x).to.be.ok` goes on after its last call.
        let after = self.syntax.tokens[node.tokens.end..].chunks(2);
        let properties = after
            .take_while(|pair| matches!(pair, [Token::Symbol("."), Token::Word(_)]))
            .count();
        let tokens = &self.syntax.tokens[node.tokens.start..node.tokens.end + 2 * properties];
        // A Ruby `do` block has no brackets to keep its words out of the chain.
        let block = node
            .child(NodeRole::Closure)
            .filter(|block| tokens::starts_with(self.syntax.of(block), &["do"]));
        let head =
            &tokens[..block.map_or(tokens.len(), |block| block.tokens.start - node.tokens.start)];
        let links = tokens::chain(head);
        self.units[context.unit]
            .calls
            .extend(links.last().map(|link| link.name));
        // A script that leaves ahead of its tests, and calls that a success.
        let leaves = matches!(head, [.., Token::Word("exit"), _, Token::Number("0"), _]);
        if leaves && context.unit == 0 && !context.in_closure && self.units.len() == 1 {
            return self.guard(TestGuard::always(GuardKind::Skip, node.line, head), context);
        }
        if let Some(guard) = TestGuard::call(node.line, head, &links) {
            return self.guard(guard, context);
        }
        match Assertion::call(head, links) {
            Some(assertion) => {
                self.check(assertion, node, context);
                self.visit_closures(node, context);
            }
            None => self.visit_children(node, context),
        }
    }

    fn visit_closures(&mut self, node: &'a SyntaxNode, context: Enclosing<'a>) {
        for child in &node.children {
            match child.role {
                NodeRole::Closure => self.visit(child, &[], context),
                _ => self.visit_closures(child, context),
            }
        }
    }

    fn branch(&mut self, node: &'a SyntaxNode, outer: Enclosing<'a>) {
        let Some(condition) = node.child(NodeRole::Condition) else {
            return self.visit_children(node, outer);
        };
        let test = self.syntax.of(condition);
        let fails = |child: &&SyntaxNode| {
            child.role == NodeRole::Call
                && assertion::is_failure(&tokens::chain(self.syntax.of(child)))
        };
        let failure = node.children.iter().find(fails);
        if failure.is_some() {
            let assertion = Assertion::condition(test, test, node.role == NodeRole::If);
            self.check(assertion, node, outer);
        }
        let is_else = |child: &SyntaxNode| child.role == NodeRole::Else;
        let has_other_checks = node.all(NodeRole::Else).any(|other| self.asserts(other));
        let otherwise = Enclosing {
            condition: Some((node.line, test)),
            ..outer
        };
        let mut inner = otherwise;
        if !has_other_checks {
            inner.one_sided = Some(test);
        }
        let decides = |child: &SyntaxNode| !is_else(child) && self.asserts(child);
        let has_return = node.child(NodeRole::Return).is_some();
        let is_decided = has_return && (failure.is_some() || node.children.iter().any(decides));
        let mut markers = Vec::<&SyntaxNode>::new();
        for child in node.children.iter().filter(|child| !fails(child)) {
            match child.role {
                NodeRole::Marker => markers.push(child),
                NodeRole::Condition => self.visit_children(child, outer),
                NodeRole::Else => self.visit_children(child, otherwise),
                // A return after a failure, an assertion or a skip only ends what has been decided.
                NodeRole::Return if is_decided => {}
                _ => self.visit(child, &std::mem::take(&mut markers), inner),
            }
        }
    }

    fn assignment(&mut self, node: &'a SyntaxNode, context: Enclosing<'a>) -> Option<()> {
        let tokens = self.syntax.of(node);
        let (sign, _) = tokens::top_level(tokens).find(|(_, token)| token.is(&["=", ":="]))?;
        let is_keyword = |token: &Token| token.is(&["let", "mut", "const", "pub"]);
        let name = tokens.iter().find(|token| !is_keyword(token))?.text();
        let (line, value) = (node.line, &tokens[sign + 1..]);
        let guards = match (name, value) {
            ("pytestmark", [Token::Symbol("["), marks @ .., _] | marks) => {
                let marks = tokens::split(marks, &[","]).into_iter();
                marks
                    .filter_map(|mark| TestGuard::marker(line, self.units[0].value_of(mark)))
                    .collect()
            }
            ("__test__", [Token::Word("False")]) => {
                vec![TestGuard::always(GuardKind::Skip, line, tokens)]
            }
            _ => Vec::new(),
        };
        let unit = &mut self.units[context.unit];
        unit.guards.extend(guards);
        let first = unit.assignments.entry(name);
        first.or_insert(Assignment { line, name, value });
        Some(())
    }

    fn returns_early(&self, node: &SyntaxNode, context: Enclosing) -> bool {
        let value = self.syntax.of(node).get(1..).unwrap_or_default();
        let rest = &self.syntax.tokens[node.tokens.end..self.places[context.unit].1.end];
        let is_last = rest.iter().all(|token| token.is(&["}", ")", "end"]));
        value.iter().all(|token| token.is(EMPTY_RESULTS))
            && !is_last
            && !context.in_closure
            && self.units[context.unit].is_test()
    }

    /// Whether the node has a handler that lets any failure of an assertion pass.
    fn swallows(&self, node: &SyntaxNode) -> bool {
        let passes_on = |node: &SyntaxNode| {
            node.role == NodeRole::Throw
                || self.is_assertion(node)
                || tokens::starts_with(self.syntax.of(node), &["raise", "done", "reject"])
        };
        node.all(NodeRole::Handler)
            .any(|it| !it.any_beneath(&passes_on))
    }

    fn is_assertion(&self, node: &SyntaxNode) -> bool {
        let tokens = self.syntax.of(node);
        node.role == NodeRole::Assert
            || node.role == NodeRole::Call
                && Assertion::call(tokens, tokens::chain(tokens)).is_some()
    }

    /// Whether the node is an assertion, or has one.
    fn asserts(&self, node: &SyntaxNode) -> bool {
        self.is_assertion(node) || node.children.iter().any(|child| self.asserts(child))
    }

    fn guard(&mut self, mut guard: TestGuard<'a>, context: Enclosing<'a>) {
        if let Some((_, condition)) = context.condition {
            guard.condition = Some(condition);
        }
        self.units[context.unit].guards.push(guard);
    }

    fn check(&mut self, assertion: Assertion<'a>, node: &SyntaxNode, context: Enclosing<'a>) {
        self.units[context.unit].checks.push(PlacedAssertion {
            assertion,
            line: node.line,
            is_swallowed: context.is_swallowed,
            condition: context.one_sided,
        });
    }
}

/// The cases that `@pytest.mark.parametrize`, `#[case]` or `@CsvSource` list.
fn rows_in_marker(marker: Tokens) -> usize {
    let Some(link) = tokens::chain(guard::marker_body(marker)).pop() else {
        return 0;
    };
    match (folded(link.name).as_str(), &link.arguments[..]) {
        ("parametrize", [_, [_, rows @ .., _], ..]) | ("csvsource", [[_, rows @ .., _]]) => {
            tokens::split(rows, &[","]).len()
        }
        ("case" | "testcase", _) => 1,
        _ => 0,
    }
}
