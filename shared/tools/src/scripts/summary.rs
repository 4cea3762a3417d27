//! Sums up the steps of a script as one action.

use sage_policy::Scope;

use super::{Script, quoted};
use crate::git::GitAction;
use crate::names::{listed, promises_tests, tool};
use crate::{
    Action, CommandKind, Context, Invocation, Step, TestCall, Word, Written, add_new, no_test,
    read_script, runners, unknown,
};

/// Programs that fail if the TAP piped into them is red, cut short or missing.
const TAP_REPORTERS: &str = "tap-spec tap-min faucet";

/// How the shell's own checks of a value begin. They are builtins, and so leave no step.
#[rustfmt::skip]
const COMPARISONS: &[&str] = &["[ \"$", "[ $", "[ -n \"$", "test \"$", "test $", "test -n \"$"];

/// One step of a script.
pub struct ScriptStep {
    pub action: Action,
    /// Whether the script's status 0 proves that it ran and passed.
    pub decides_status: bool,
    pub commits: bool,
    /// Whether it is a test step with an argument that the caller set through a variable.
    pub is_steered: bool,
    pub role: Role,
}

/// A step's part in a test script that has no runner, such as `./greet.sh | grep -q hello`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    None,
    StartsOwnScript,
    Asserts,
}

impl Role {
    fn of(call: &Invocation) -> Self {
        let is_script = |word: &Word| word.text.ends_with(".sh");
        match tool(call) {
            "grep" | "diff" | "cmp" => Self::Asserts,
            "" if !call.words.is_empty() => Self::StartsOwnScript,
            "sh" | "bash" | "source" | "." if call.args().first().is_some_and(is_script) => {
                Self::StartsOwnScript
            }
            _ => Self::None,
        }
    }
}

impl From<Action> for ScriptStep {
    fn from(action: Action) -> Self {
        Self {
            action,
            decides_status: true,
            commits: false,
            is_steered: false,
            role: Role::None,
        }
    }
}

impl Script<'_> {
    /// The steps of shell text that stops at its first failure.
    pub fn steps(&self, text: &str, context: &Context) -> Vec<ScriptStep> {
        let export = |(name, value): &(String, Word)| format!("export {name}={}\n", quoted(value));
        let text = self.call.env.iter().map(export).collect::<String>() + text;
        let mut steps = read_script(&text, self.dir, true, context).steps;
        for at in 1..steps.len() {
            if steps[at - 1].is_test() && listed(TAP_REPORTERS, tool(&steps[at].call)) {
                steps[at - 1].decides_status |= steps[at].decides_status;
                steps[at].kind = CommandKind::Tool(Action::Quiet);
            }
        }
        let is_callers = |arg: &Word| {
            let mut values = self.call.env.iter().map(|(_, value)| &value.text);
            values.any(|value| value.split_whitespace().any(|word| word == arg.text))
        };
        let ran = |step: Step| ScriptStep {
            commits: step.is_commit(),
            is_steered: step.is_test() && step.call.args().iter().any(is_callers),
            role: Role::of(&step.call),
            decides_status: step.decides_status,
            action: match step.kind {
                CommandKind::Tool(Action::Test(mut test)) => {
                    test.several_suites |= step.modifiers.repeated;
                    Action::Test(test)
                }
                CommandKind::Tool(action) => action,
                CommandKind::Git(git) => match git.action {
                    GitAction::Quiet => Action::Quiet,
                    GitAction::Rewrites(written) => Action::Write(written),
                    _ => unknown(&step.call),
                },
                CommandKind::Own(_) => unknown(&step.call),
            },
        };
        let compares = COMPARISONS.iter().any(|start| text.contains(start));
        let comparison = compares.then(|| ScriptStep {
            role: Role::Asserts,
            ..Action::Quiet.into()
        });
        steps.into_iter().map(ran).chain(comparison).collect()
    }

    /// What the script does. Only where its steps leave that open does its name count.
    pub fn sum_up(&self, steps: Vec<ScriptStep>) -> Action {
        if steps.iter().any(|step| step.commits) {
            return Action::UNKNOWN;
        }
        let is_unknown = |step: &&ScriptStep| matches!(step.action, Action::Unknown { .. });
        let last_unknown = steps.iter().rfind(is_unknown);
        let last_assertion = steps
            .iter()
            .skip_while(|step| step.role != Role::StartsOwnScript)
            .filter(|step| step.role == Role::Asserts)
            .last();
        let status_is_true = last_unknown.or(last_assertion).map(|it| it.decides_status);
        let is_dry = steps
            .iter()
            .any(|step| matches!(step.action, Action::NoTest(_)));
        let is_steered = steps.iter().any(|step| step.is_steered);
        let promised = promises_tests(self.name);
        let has_unknown_tests = promised && last_unknown.is_some();
        match (merge(Some(self.name), steps), status_is_true) {
            (Action::Test(mut test), _) => {
                if let Some(mut assumed) = self.assumed.clone()
                    && (test.places.is_empty() || has_unknown_tests)
                {
                    // Where a runner ran may be unknown, as after `cd $APP`, but its language is not.
                    if !has_unknown_tests && !test.several_suites {
                        assumed.language = assumed.language.or(runners::language_of(&test.formats));
                    }
                    add_new(&mut test.places, vec![assumed]);
                }
                if self.is_whole_suite() && !is_steered {
                    test.scope = Scope::Full;
                    test.places.extend(self.own_place(&test.places));
                }
                Action::Test(test)
            }
            (_, Some(is_true)) if promised && !is_dry => self.by_name().with_status(is_true),
            (action, _) => action,
        }
    }
}

/// What `steps` do together.
pub fn merge(name: Option<&str>, steps: Vec<ScriptStep>) -> Action {
    let (mut tests, mut written, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut formats, mut writes_anything) = (false, false);
    let (mut unknown, mut reason) = (None, None);
    for step in steps {
        match step.action.with_status(step.decides_status) {
            Action::Test(test) => tests.push(test),
            Action::NoTest(why) => reason = Some(why),
            Action::Format => formats = true,
            Action::Write(Written::Paths(paths)) => written.extend(paths),
            Action::Write(Written::Anything) => writes_anything = true,
            Action::Remove(paths) => removed.extend(paths),
            Action::Quiet => {}
            Action::Unknown { looks_like_tests } => {
                unknown = Some(looks_like_tests || unknown == Some(true));
            }
        }
    }
    if let Some(mut test) = tests.into_iter().reduce(merge_tests) {
        test.several_suites |= unknown == Some(true);
        Action::Test(test)
    } else if let Some(looks_like_tests) = unknown {
        Action::Unknown { looks_like_tests }
    } else if writes_anything || formats && !(written.is_empty() && removed.is_empty()) {
        Action::Write(Written::Anything)
    } else if !written.is_empty() {
        Action::Write(Written::Paths([written, removed].concat()))
    } else if !removed.is_empty() {
        Action::Remove(removed)
    } else if formats {
        Action::Format
    } else if let Some(reason) = reason {
        Action::NoTest(reason)
    } else if let Some(name) = name.filter(|name| promises_tests(name)) {
        no_test(format!("`{name}` has no step that runs tests"))
    } else {
        Action::Quiet
    }
}

fn merge_tests(mut first: TestCall, second: TestCall) -> TestCall {
    // A full run stays full beside a targeted one only if that adds no project of its own.
    let absorbs = |full: &TestCall, other: &TestCall| {
        full.scope == Scope::Full
            && other.places.iter().all(|inner| {
                let mut outer = full.places.iter();
                outer.any(|it| it.language == inner.language && inner.path.starts_with(&it.path))
            })
    };
    let full = first.scope == second.scope && first.scope == Scope::Full
        || absorbs(&first, &second)
        || absorbs(&second, &first);
    first.scope = Scope::full_if(full);
    first.include(&second);
    first.several_suites = true;
    add_new(&mut first.places, second.places);
    first
}
