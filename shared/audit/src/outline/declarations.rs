//! Where a test, a helper or a suite begins.

use super::{Context, Reader, UnitKind};
use crate::guard::{self, Guard, GuardKind};
use crate::language::Role;
use crate::path;
use crate::syntax::{Node, Token};
use crate::tokens::{self, Tokens, folded};

impl<'a> Reader<'a> {
    /// Reads a named function, class or module.
    pub(super) fn definition(
        &mut self,
        node: &'a Node,
        markers: &[&'a Node],
        mut outer: Context<'a>,
    ) {
        let language = self.syntax.language;
        let name = node.child(Role::Name).map(|name| self.syntax.of(name));
        let name: String = name
            .unwrap_or_default()
            .iter()
            .map(|token| token.text())
            .collect();
        let inner_markers = node
            .all(Role::Marker)
            .filter(|marker| self.marks_parent(marker, node));
        let all_markers: Vec<_> = markers
            .iter()
            .copied()
            .chain(inner_markers)
            .map(|marker| guard::marker_body(self.syntax.of(marker)))
            .collect();
        let is_marked = |ends: &[&str]| {
            let mut names = all_markers
                .iter()
                .filter_map(|marker| tokens::chain(marker).pop());
            names.any(|link| ends.iter().any(|end| folded(link.name).ends_with(end)))
        };
        let is_named = outer.is_test_code
            && (!language.needs_test_file_name || path::is_named_like_test(self.path))
            && language
                .test_prefixes
                .iter()
                .any(|prefix| name.starts_with(prefix))
            && name != "TestMain";
        outer.is_test_code |= all_markers.iter().any(|marker| {
            tokens::starts_with(marker, &["cfg"])
                && tokens::count(marker, &["test"]) > 0
                && tokens::count(marker, &["not"]) == 0
        });
        let kind = match node.role {
            Role::Group => UnitKind::Suite,
            _ if is_marked(language.test_markers) || is_named && !is_marked(&["fixture"]) => {
                UnitKind::Test
            }
            _ if outer.is_test_code => UnitKind::Helper,
            _ => UnitKind::Product,
        };
        let start = markers.first().unwrap_or(&node).tokens.start;
        let line = node.child(Role::Name).unwrap_or(node).line;
        let mut context = self.enter(kind, name, line, start..node.tokens.end, outer);
        if kind == UnitKind::Product {
            return;
        }
        markers.iter().for_each(|marker| self.mark(marker, context));
        context.is_swallowed = self.swallows(node);
        self.visit_children(node, context);
    }

    /// Reads `it("title", options, body)` and its kin. `None` if the call is none of them.
    pub(super) fn declaration(&mut self, node: &'a Node, outer: Context<'a>) -> Option<()> {
        let list = node.all(Role::Arguments).next_back();
        let body = node
            .child(Role::Closure)
            .or_else(|| list?.all(Role::Closure).next_back());
        let callee = &self.syntax.tokens[node.tokens.start..list.or(body)?.tokens.start];
        // `const onLinux = isLinux ? describe : describe.skip`
        let alias = Some(self.units[0].value_of(callee))
            .filter(|value| tokens::count(value, &["skip", "skipIf", "runIf"]) > 0);
        let callee = alias.unwrap_or(callee);
        // RSpec's `skip "title" do ... end`
        let is_skipped =
            matches!(callee, [only] if only.is(&["skip", "pending"])) && list.and(body).is_some();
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
        let context = self.enter(kind, name, node.line, node.tokens.clone(), outer);
        let options = arguments.get(1..).unwrap_or_default();
        let spelled = spelling.map(|kind| Guard {
            kind,
            line: node.line,
            tokens: callee,
            condition: (kind == GuardKind::Condition).then_some(callee),
        });
        let mut guard = Guard::declared(node.line, callee, options).or(spelled);
        // In `{ skip }` and `{ skip: isSlow }`, the condition is what the file assigns to the name.
        if let Some(Guard {
            tokens: entry @ ([_] | [_, Token::Symbol(":"), _]),
            condition: Some(condition),
            ..
        }) = &mut guard
        {
            *condition = self.units[0].value_of(&entry[entry.len() - 1..]);
        }
        let unit = &mut self.units[context.unit];
        unit.guards.extend(guard);
        for table in node.all(Role::Call) {
            self.visit_children(table, context);
        }
        let body = body.or(list)?;
        self.visit_children(
            body,
            Context {
                is_swallowed: self.swallows(body),
                is_test_code: true,
                ..context
            },
        );
        Some(())
    }

    /// What a callee declares, and what its spelling adds: `xit`, `fit`, `describeOnLinux`.
    fn declared_kind(&self, callee: Tokens) -> Option<(UnitKind, Option<GuardKind>)> {
        let language = self.syntax.language;
        let (names, is_choice) = guard::callee_names(callee);
        let kinds = [
            (UnitKind::Suite, language.suite_calls),
            (UnitKind::Test, language.test_calls),
        ];
        let mut known = kinds
            .iter()
            .flat_map(|(kind, calls)| calls.iter().map(|call| (*kind, *call)));
        let is_hook = names.last().is_some_and(|name| {
            ["before", "after", "step", "use", "extend"]
                .iter()
                .any(|hook| name.starts_with(hook))
        });
        known.find_map(|(kind, call)| {
            let first = names.first().filter(|_| !is_hook)?;
            let spelling = match (first.strip_suffix(call), first.strip_prefix(call)) {
                _ if names.contains(&call)
                    && (*first == call || names[1..] == [call] || is_choice) =>
                {
                    None
                }
                (Some("x" | "X" | "P"), _) => Some(GuardKind::Skip),
                (Some("f" | "F"), _) => Some(GuardKind::Focus),
                (_, Some(rest))
                    if ["If", "Unless", "Skip", "On", "Or", "Not", "Maybe"]
                        .iter()
                        .any(|word| rest.starts_with(word)) =>
                {
                    Some(GuardKind::Condition)
                }
                _ => return None,
            };
            Some((kind, spelling))
        })
    }
}
