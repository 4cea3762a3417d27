//! Where a test, a helper or a suite begins.

use std::iter::repeat;

use super::{Enclosing, Outliner, UnitKind};
use crate::guard::{self, GuardKind, TestGuard};
use crate::language::NodeRole;
use crate::path;
use crate::syntax::{SyntaxNode, Token};
use crate::text::{ends_with_any, starts_with_any};
use crate::tokens::{self, Tokens, folded};

/// How the names start of what only prepares for tests, as in `test.beforeEach`.
const HOOKS: &[&str] = &["before", "after", "step", "use", "extend"];
/// What follows `it` or `describe` in the name of a wrapper that has a condition.
const CONDITIONS: &[&str] = &["If", "Unless", "Skip", "On", "Or", "Not", "Maybe"];

impl<'a> Outliner<'a> {
    /// Reads a named function, class or module.
    pub(super) fn definition(
        &mut self,
        node: &'a SyntaxNode,
        markers: &[&'a SyntaxNode],
        mut outer: Enclosing<'a>,
    ) {
        let language = self.syntax.language;
        let name_node = node.child(NodeRole::Name);
        let name_tokens = name_node.into_iter().flat_map(|it| self.syntax.of(it));
        let name: String = name_tokens.map(|token| token.text()).collect();
        let inner = node.all(NodeRole::Marker);
        let inner = inner.filter(|marker| self.marks_parent(marker, node));
        let body = |marker| guard::marker_body(self.syntax.of(marker));
        let bodies: Vec<_> = markers.iter().copied().chain(inner).map(body).collect();
        let is_marked = |ends: &[&str]| {
            let mut names = bodies.iter().filter_map(|it| tokens::chain(it).pop());
            names.any(|link| ends_with_any(&folded(link.name), ends))
        };
        let is_named = outer.is_test_code
            && (!language.needs_test_file_name || path::is_named_like_test(self.path))
            && starts_with_any(&name, language.test_prefixes)
            && name != "TestMain";
        outer.is_test_code |= bodies.iter().any(|marker| {
            tokens::starts_with(marker, &["cfg"])
                && tokens::has(marker, &["test"])
                && !tokens::has(marker, &["not"])
        });
        let kind = match node.role {
            NodeRole::Group => UnitKind::Suite,
            _ if is_marked(language.test_markers) || is_named && !is_marked(&["fixture"]) => {
                UnitKind::Test
            }
            _ if outer.is_test_code => UnitKind::Helper,
            _ => UnitKind::Product,
        };
        let start = markers.first().unwrap_or(&node).tokens.start;
        let line = name_node.unwrap_or(node).line;
        let mut context = self.enter(kind, name, line, start..node.tokens.end, outer);
        if kind == UnitKind::Product {
            return;
        }
        markers.iter().for_each(|marker| self.mark(marker, context));
        context.is_swallowed = self.swallows(node);
        self.visit_children(node, context);
    }

    /// Reads `it("title", options, body)` and its kin. `None` if the call is none of them.
    pub(super) fn declaration(&mut self, node: &'a SyntaxNode, outer: Enclosing<'a>) -> Option<()> {
        let list = node.all(NodeRole::Arguments).next_back();
        let body = node
            .child(NodeRole::Closure)
            .or_else(|| list?.all(NodeRole::Closure).next_back());
        let callee = &self.syntax.tokens[node.tokens.start..list.or(body)?.tokens.start];
        // `const onLinux = isLinux ? describe : describe.skip`
        let alias = Some(self.units[0].value_of(callee))
            .filter(|value| tokens::has(value, &["skip", "skipIf", "runIf"]));
        let callee = alias.unwrap_or(callee);
        // RSpec's `skip "title" do ... end`
        let is_skipped =
            tokens::is_one_of(callee, &["skip", "pending"]) && list.and(body).is_some();
        let (kind, spelling) = self
            .declared_kind(callee)
            .or(is_skipped.then_some((UnitKind::Test, None)))?;
        let arguments = list.map(|list| tokens::without_parentheses(self.syntax.of(list)));
        let arguments = tokens::split(arguments.unwrap_or_default(), &[","]);
        let is_title = matches!(arguments.first(), Some([Token::Text(_)]));
        let is_method = !tokens::starts_with(callee, self.syntax.language.test_calls)
            && callee.last()?.is(&["test", "Run"]);
        if body.is_none()
            && (!is_title
                || is_method && arguments.len() < 2
                || callee.last()?.is(&["skip"]) && outer.in_closure)
        {
            return None;
        }
        let name = match (arguments.first(), body) {
            (Some([Token::Text(title)]), _) => (*title).to_owned(),
            (Some(title), _) => tokens::quote(title),
            (None, body) => tokens::quote(self.syntax.of(body?)),
        };
        let mut context = self.enter(kind, name, node.line, node.tokens.clone(), outer);
        let options = arguments.get(1..).unwrap_or_default();
        let always = spelling != Some(GuardKind::Condition);
        let spelled = spelling.map(|kind| TestGuard::new(kind, node.line, callee, always));
        let mut guard = TestGuard::declared(node.line, callee, options).or(spelled);
        // In `{ skip }` and `{ skip: isSlow }`, the condition is what the file assigns to the name.
        if let Some(TestGuard {
            tokens: entry @ ([_] | [_, Token::Symbol(":"), _]),
            condition: Some(condition),
            ..
        }) = &mut guard
        {
            *condition = self.units[0].value_of(&entry[entry.len() - 1..]);
        }
        self.units[context.unit].guards.extend(guard);
        for table in node.all(NodeRole::Call) {
            self.visit_children(table, context);
        }
        let body = body.or(list)?;
        context.is_swallowed = self.swallows(body);
        context.is_test_code = true;
        self.visit_children(body, context);
        Some(())
    }

    /// What a callee declares, and what its spelling adds: `xit`, `fit`, `describeOnLinux`.
    fn declared_kind(&self, callee: Tokens) -> Option<(UnitKind, Option<GuardKind>)> {
        let language = self.syntax.language;
        let (names, is_choice) = guard::callee_names(callee);
        if starts_with_any(names.last()?, HOOKS) {
            return None;
        }
        let (first, rest) = names.split_first()?;
        let suites = language.suite_calls.iter().zip(repeat(UnitKind::Suite));
        let tests = language.test_calls.iter().zip(repeat(UnitKind::Test));
        suites.chain(tests).find_map(|(call, kind)| {
            let is_plain = first == call || rest == [*call] || is_choice && rest.contains(call);
            let spelling = match (first.strip_suffix(call), first.strip_prefix(call)) {
                _ if is_plain => None,
                (Some("x" | "X" | "P"), _) => Some(GuardKind::Skip),
                (Some("f" | "F"), _) => Some(GuardKind::Focus),
                (_, Some(end)) if starts_with_any(end, CONDITIONS) => Some(GuardKind::Condition),
                _ => return None,
            };
            Some((kind, spelling))
        })
    }
}
