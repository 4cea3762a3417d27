//! Reads as much of a Makefile as tells which commands a target runs.

use std::collections::BTreeMap;
use std::path::Path;

use super::COMPUTED;
use crate::Context;
use crate::names::wildcard;
use crate::paths::join;

/// Variables that refer to variables, and files that include files, are followed this deep.
const MAX_DEPTH: usize = 8;
/// An expansion longer than this is taken as computed.
const MAX_TEXT: usize = 20_000;

#[derive(Default)]
pub struct Rule {
    pub prerequisites: Vec<String>,
    pub recipe: Vec<String>,
}

#[derive(Default)]
pub struct Makefile {
    pub rules: BTreeMap<String, Rule>,
    pub first_target: Option<String>,
    pub variables: BTreeMap<String, String>,
    /// Variables from the command line, which the file cannot change.
    pub overrides: BTreeMap<String, String>,
    /// Whether targets may be defined where we cannot see them.
    pub incomplete: bool,
}

impl Makefile {
    pub fn read(&mut self, text: &str, dir: &Path, depth: usize, context: &Context) {
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        let mut lines = text.lines();
        let mut current: Vec<String> = Vec::new();
        // For each open conditional: whether this branch holds, and whether an earlier one did.
        let mut branches: Vec<(bool, bool)> = Vec::new();
        while let Some(raw) = lines.next() {
            let active = branches.iter().all(|branch| branch.0);
            if let Some(command) = raw.strip_prefix('\t').filter(|_| !current.is_empty()) {
                for target in current.iter().filter(|_| active) {
                    self.rule(target).recipe.push(command.into());
                }
                continue;
            }
            let line = raw.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match keyword {
                "" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => branches.push((self.holds(line), false)),
                "else" => {
                    if let Some((holds, done)) = branches.last_mut() {
                        *done |= *holds;
                        *holds = !*done && (rest.is_empty() || self.holds(rest));
                    }
                }
                "endif" => drop(branches.pop()),
                "define" => {
                    let name = rest.trim_end_matches([' ', '=', ':']).into();
                    let body = lines.by_ref().take_while(|it| it.trim() != "endef");
                    self.variables.insert(name, Vec::from_iter(body).join("\n"));
                }
                _ if !active => {}
                "include" | "-include" | "sinclude" => {
                    for name in self.words(rest) {
                        let text = context.files.read(&join(dir, &name));
                        match text.filter(|_| depth < MAX_DEPTH / 2) {
                            Some(text) => self.read(&text, dir, depth + 1, context),
                            None if keyword == "include" => self.incomplete = true,
                            None => self.incomplete |= name.contains(['$', '*']),
                        }
                    }
                }
                "export" | "override" if rest.contains('=') => current = self.statement(rest),
                _ => current = self.statement(line),
            }
        }
    }

    fn rule(&mut self, target: &str) -> &mut Rule {
        self.rules.entry(target.into()).or_default()
    }

    /// The rule that makes `target`, with its name: its own, or a pattern such as `test-%`.
    pub fn rule_for(&self, target: &str) -> Option<(&String, &Rule)> {
        let by_pattern = |(name, _): &(&String, _)| {
            name.len() > 1 && name.contains('%') && wildcard(&name.replace('%', "*"), target)
        };
        let own = self.rules.get_key_value(target);
        own.or_else(|| self.rules.iter().find(by_pattern))
    }

    /// What make makes when it is asked for nothing.
    pub fn default_goal(&self) -> Option<&String> {
        let chosen = self.variables.get(".DEFAULT_GOAL");
        chosen.or(self.first_target.as_ref())
    }

    /// Reads an assignment or a rule, and returns the rule's targets.
    fn statement(&mut self, line: &str) -> Vec<String> {
        let mut depth = 0_usize;
        let at = line.find(|c| {
            depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            depth == 0 && (c == ':' || c == '=')
        });
        let Some((left, right)) = at.map(|at| line.split_at(at)) else {
            self.incomplete |= line.contains("$(eval");
            return Vec::new();
        };
        let after = right.trim_start_matches(':');
        if let Some(value) = after.strip_prefix('=') {
            self.assign(left, value.trim(), right.starts_with(':'));
            return Vec::new();
        }
        let (prerequisites, command) = after
            .split_once(';')
            .map_or((after, None), |(a, b)| (a, Some(b)));
        let targets = self.words(left);
        // `test: FLAGS = -v` sets a variable for that target.
        if prerequisites.contains('=') && !prerequisites.contains("$(") {
            return Vec::new();
        }
        let prerequisites = self.words(prerequisites);
        for target in &targets {
            self.incomplete |= target == "%" || target.contains(COMPUTED);
            if !target.starts_with('.') && !target.contains('%') {
                self.first_target.get_or_insert_with(|| target.clone());
            }
            let rule = self.rule(target);
            rule.prerequisites.extend_from_slice(&prerequisites);
            rule.recipe.extend(command.map(String::from));
        }
        targets
    }

    fn assign(&mut self, left: &str, value: &str, at_once: bool) {
        let name = left.trim_end_matches(['?', '+', '!']).trim().to_owned();
        let value = match (left.chars().last(), self.variables.get(&name)) {
            (Some('?'), Some(_)) => return,
            (Some('+'), Some(old)) => format!("{old} {value}"),
            (Some('!'), _) => format!("$(shell {value})"),
            _ if at_once => self.expand(value).replace('$', "$$"),
            _ => value.into(),
        };
        self.variables.insert(name, value);
    }

    fn holds(&self, condition: &str) -> bool {
        let (keyword, rest) = condition.trim().split_once([' ', '\t']).unwrap_or_default();
        let rest = rest.trim();
        let holds = if keyword.ends_with("def") {
            !self.expand(&format!("$({rest})")).is_empty()
        } else {
            let inside = rest
                .strip_prefix('(')
                .and_then(|it| it.strip_suffix(')'))
                .unwrap_or(rest);
            let inside = self.expand(inside);
            let (left, right) = inside.split_once([',', ' ']).unwrap_or_default();
            left.trim().trim_matches('"') == right.trim().trim_matches('"')
        };
        holds != keyword.starts_with("ifn")
    }

    /// `text` with make's variables filled in, ready for a shell.
    pub fn expand(&self, text: &str) -> String {
        self.expand_within(text, &mut Vec::new())
    }

    fn words(&self, text: &str) -> Vec<String> {
        Vec::from_iter(self.expand(text).split_whitespace().map(String::from))
    }

    fn expand_within(&self, text: &str, open: &mut Vec<String>) -> String {
        if open.len() > MAX_DEPTH {
            return COMPUTED.into();
        }
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let (reference, tail) = reference(after);
            expanded += before;
            open.push(reference.into());
            expanded += &self.value(reference, open);
            open.pop();
            if expanded.len() > MAX_TEXT {
                return COMPUTED.into();
            }
            rest = tail;
        }
        expanded + rest
    }

    fn value(&self, reference: &str, open: &mut Vec<String>) -> String {
        if reference == "$" {
            return "$".into();
        }
        if open.iter().filter(|name| *name == reference).count() > 1 {
            return String::new();
        }
        match reference.split_once(' ') {
            Some(("shell", command)) => {
                let command = self.expand_within(command, open);
                let program = command
                    .strip_prefix("which ")
                    .or(command.strip_prefix("command -v "));
                match program.and_then(|it| it.split_whitespace().next()) {
                    Some(program) => program.into(),
                    None if command.starts_with("go list ./...") => "./...".into(),
                    None if command == "pwd" => self.value("CURDIR", open),
                    None => COMPUTED.into(),
                }
            }
            Some(("info" | "warning" | "error", _)) => String::new(),
            Some(("strip", text)) => self.expand_within(text, open),
            Some(_) => COMPUTED.into(),
            None if reference.contains(':') => COMPUTED.into(),
            None => {
                let name = self.expand_within(reference, open);
                let value = self.overrides.get(&name).or(self.variables.get(&name));
                value
                    .map(|value| self.expand_within(value, open))
                    .unwrap_or_default()
            }
        }
    }
}

/// Splits the text after a `$` into what it refers to, and the rest.
fn reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        other => return text.split_at(other.map_or(0, char::len_utf8)),
    };
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.map_or(("", ""), |end| (&text[1..end], &text[end + 1..]))
}
