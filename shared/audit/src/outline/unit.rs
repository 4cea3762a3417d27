//! What an outline is made of.

use std::collections::BTreeMap;

use crate::assertion::Assertion;
use crate::guard::{GuardKind, TestGuard};
use crate::syntax::Token;
use crate::tokens::Tokens;
use crate::{Finding, FindingKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum UnitKind {
    Test,
    /// Any other function of the test code.
    Helper,
    /// A suite, a class or module, or the file itself.
    #[default]
    Suite,
    /// A product function in a file that holds tests too.
    Product,
}

/// A test, helper or suite, without the units inside it.
#[derive(Debug, Default)]
pub struct CodeUnit<'a> {
    pub kind: UnitKind,
    pub path: &'a str,
    pub line: usize,
    /// The suites and tests around it, outermost first.
    pub parents: Vec<String>,
    pub name: String,
    /// All but its name.
    pub tokens: Vec<Token<'a>>,
    /// Its own, and but for a helper those of the units around it.
    pub guards: Vec<TestGuard<'a>>,
    pub checks: Vec<PlacedAssertion<'a>>,
    /// The names of the functions that it calls.
    pub calls: Vec<&'a str>,
    /// The first to each name.
    pub assignments: BTreeMap<&'a str, Assignment<'a>>,
    /// How many rows its tables of cases have.
    pub rows: usize,
}

impl<'a> CodeUnit<'a> {
    pub fn is_test(&self) -> bool {
        self.kind == UnitKind::Test
    }

    pub fn never_runs(&self) -> bool {
        let mut guards = self.guards.iter();
        guards.any(|guard| guard.kind == GuardKind::Skip && guard.condition.is_none())
    }

    /// Whether one of its assertions runs only under a condition.
    pub fn has_branches(&self) -> bool {
        self.checks.iter().any(|check| check.condition.is_some())
    }

    /// The names of its parents, and then its own.
    pub fn full_name(&self) -> Vec<String> {
        let names = self.parents.iter().chain([&self.name]);
        names.filter(|name| !name.is_empty()).cloned().collect()
    }

    pub fn finding(&self, kind: FindingKind, line: usize, reason: String) -> Finding {
        Finding {
            kind,
            path: self.path.to_owned(),
            line,
            test: self.full_name(),
            reason,
            is_clear: true,
        }
    }

    /// What the unit assigns to `operand`, if that is one of its variables; else `operand` itself.
    pub fn value_of(&self, operand: Tokens<'a>) -> Tokens<'a> {
        let [Token::Word(name)] = operand else {
            return operand;
        };
        let found = self.assignments.get(name);
        found.map_or(operand, |assignment| assignment.value)
    }
}

#[derive(Debug)]
pub struct Assignment<'a> {
    pub line: usize,
    pub name: &'a str,
    pub value: Tokens<'a>,
}

/// An assertion in its place.
#[derive(Clone, Debug)]
pub struct PlacedAssertion<'a> {
    pub assertion: Assertion<'a>,
    pub line: usize,
    /// Whether a handler catches its failure, and lets the test go on.
    pub is_swallowed: bool,
    /// The condition without which neither it nor another assertion runs.
    pub condition: Option<Tokens<'a>>,
}

impl<'a> std::ops::Deref for PlacedAssertion<'a> {
    type Target = Assertion<'a>;

    fn deref(&self) -> &Self::Target {
        &self.assertion
    }
}
