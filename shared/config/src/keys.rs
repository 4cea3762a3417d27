//! Our keys, and how the value of each is read.

use crate::error::{ProblemList, quoted};
use crate::yaml::{Yaml, YamlNode, YamlPair};
use crate::{
    CannotRun, Config, EvidenceFrom, GitHookMode, OnStop, Recover, Require, Strictness, globs,
};

pub const HARD_ENFORCEMENT: &str = "hard_enforcement";
pub const VERIFY_GATE: &str = "verify_gate";
pub const VERIFY: &str = "verify";

#[rustfmt::skip]
const STRICTNESS: [(&str, Strictness); 3] =
    [("block", Strictness::Block), ("tell", Strictness::Tell), ("off", Strictness::Off)];

type Set = fn(&mut Config, &mut Setting<'_, '_>);

/// The keys under `verify:`. A new one also needs its place in the schema and in the manual.
#[rustfmt::skip]
pub const KEYS: &[(&str, Set)] = &[
    ("test_commands", |c, s| s.list(&mut c.test_commands, |_| Ok(()))),
    ("checks", |c, s| s.list(&mut c.checks, |_| Ok(()))),
    ("formatters", |c, s| s.list(&mut c.formatters, |_| Ok(()))),
    ("code", |c, s| s.list(&mut c.code, globs::check)),
    ("prose", |c, s| s.list(&mut c.prose, globs::check)),
    ("require", |c, s| s.choice(&mut c.require, [("any", Require::Any), ("full", Require::Full)])),
    ("evidence", |c, s| s.choice(&mut c.evidence, [("session", EvidenceFrom::Session), ("any", EvidenceFrom::Any)])),
    ("git_hook", |c, s| s.choice(&mut c.git_hook, [("run", GitHookMode::Run), ("block", GitHookMode::Block)])),
    ("recover", |c, s| s.choice(&mut c.recover, [("tell", Recover::Tell), ("run", Recover::Run)])),
    ("observe", |c, s| s.switch(&mut c.observe)),
    ("when_tests_cannot_run", |c, s| s.choice(&mut c.when_tests_cannot_run, [("block", CannotRun::Block), ("allow", CannotRun::Allow)])),
    ("push", |c, s| s.choice(&mut c.push, STRICTNESS)),
    ("weakened", |c, s| s.choice(&mut c.weakened, STRICTNESS)),
    ("on_stop", |c, s| s.choice(&mut c.on_stop, [("auto", OnStop::Auto), ("true", OnStop::On), ("false", OnStop::Off)])),
    ("claim_check", |c, s| s.switch(&mut c.claim_check)),
    ("verify_guidance", |c, s| s.switch(&mut c.verify_guidance)),
    ("max_verify_nudges", |c, s| s.count(&mut c.max_verify_nudges)),
    ("pre_verify", |c, s| s.list(&mut c.pre_verify, |_| Ok(()))),
    ("coding_instructions", |c, s| s.prose(&mut c.coding_instructions)),
];

pub fn setter(key: &str) -> Option<Set> {
    KEYS.iter().find(|row| row.0 == key).map(|row| row.1)
}

/// The top-level switch that `key` is, or is a slip of the hand away from.
///
/// Two edits at most, since Sage's own `tdd_enforcement` is three from ours.
pub fn switch_like(key: &str) -> Option<&'static str> {
    let cut_short = key.starts_with("hard_enf").then_some(HARD_ENFORCEMENT);
    let mut switches = [HARD_ENFORCEMENT, VERIFY_GATE].into_iter();
    cut_short.or_else(|| switches.find(|switch| is_near(key, switch, 2)))
}

pub fn is_near(key: &str, ours: &str, edits: usize) -> bool {
    key == ours
        || (key.len().abs_diff(ours.len()) <= edits && strsim::osa_distance(key, ours) <= edits)
}

/// The key under `verify:` that `key` was most likely meant to be.
pub fn nearest(key: &str) -> Option<&'static str> {
    let names = KEYS.iter().map(|row| row.0);
    let overlaps = |name: &&str| key.len() > 3 && (name.contains(key) || key.contains(name));
    let near = |edits| names.clone().find(|name| is_near(key, name, edits));
    let most = (key.len() / 3).clamp(1, 4);
    (1..=most).find_map(near).or(names.clone().find(overlaps))
}

/// A scalar in lower case, with every way to write a boolean as `true` or `false`.
pub fn word(node: &YamlNode) -> Option<String> {
    let Yaml::Text(text) = &node.value else {
        return None;
    };
    Some(normalized(text))
}

fn normalized(text: &str) -> String {
    let word = text.trim().to_ascii_lowercase();
    match word.as_str() {
        "yes" | "y" | "on" | "1" => "true".to_owned(),
        "no" | "n" | "off" | "0" => "false".to_owned(),
        _ => word,
    }
}

/// A key with its value. A value that cannot be read is reported, and changes nothing.
pub struct Setting<'a, 'b> {
    pub pair: &'a YamlPair,
    pub problems: &'a mut ProblemList<'b>,
}

impl Setting<'_, '_> {
    pub fn switch(&mut self, target: &mut bool) {
        self.choice(target, [("true", true), ("false", false)]);
    }

    fn choice<T: Copy, const N: usize>(&mut self, target: &mut T, choices: [(&str, T); N]) {
        let word = word(&self.pair.node).unwrap_or_default();
        match choices.iter().find(|choice| normalized(choice.0) == word) {
            Some(choice) => *target = choice.1,
            None => self.refuse(&choices.map(|choice| quoted(choice.0)).join(" or ")),
        }
    }

    fn count(&mut self, target: &mut u32) {
        match &self.pair.node.value {
            Yaml::Text(text) if let Ok(count) = text.trim().parse() => *target = count,
            _ => self.refuse("a whole number, such as 3"),
        }
    }

    /// A list of strings, or one string.
    fn list(&mut self, target: &mut Vec<String>, check: fn(&str) -> Result<(), String>) {
        let (key, node) = (&self.pair.key, &self.pair.node);
        let items = match &node.value {
            Yaml::List(items) => items,
            Yaml::Map(_) => return self.refuse("a string or a list of strings"),
            _ => std::slice::from_ref(node),
        };
        target.clear();
        for item in items {
            match &item.value {
                Yaml::Null => {}
                Yaml::Text(text) if text.trim().is_empty() => {}
                Yaml::Text(text) => match check(text.trim()) {
                    Ok(()) => target.push(text.trim().to_owned()),
                    Err(cause) => self.problems.add(item.line, cause, "correct or remove it"),
                },
                _ => self.problems.add(
                    item.line,
                    format!("an item of `{key}` is not a string"),
                    "put it in quotes if it has `: ` in it or starts with `[` or `{`",
                ),
            }
        }
    }

    fn prose(&mut self, target: &mut String) {
        let mut lines = vec![std::mem::take(target)];
        self.list(&mut lines, |_| Ok(()));
        *target = lines.join("\n");
    }

    pub fn refuse(&mut self, expected: &str) {
        let found = match &self.pair.node.value {
            Yaml::Null => "empty".to_owned(),
            Yaml::Text(text) => quoted(text),
            Yaml::List(_) => "a list".to_owned(),
            Yaml::Map(_) => "a map".to_owned(),
        };
        let cause = format!("`{}` cannot be {found}", self.pair.key);
        (self.problems).add(self.pair.line, cause, format!("write {expected}"));
    }
}
