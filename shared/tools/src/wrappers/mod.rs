//! Removes the programs that only start another one.

mod table;

pub(super) use table::WRAPPERS;
use table::Wrapper;

use super::args::{Args, mentions, split, take_assignments};
use super::names::{listed, tool};
use super::{interpreters, scripts};
use crate::git::{self, GitAction};
use crate::{Context, Invocation, Modifiers, Word, WordKind};

/// The variable by which a command tells that it runs in a container, as podman and systemd set it.
const CONTAINER: &str = "container";

/// A command without its wrappers, and what they did to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unwrapped {
    pub call: Invocation,
    pub modifiers: Modifiers,
    /// Whether the wrapper's status 0 means that the command's was 0.
    pub status_is_true: bool,
}

/// Removes all wrappers from `call`, and applies their environment and directory options.
pub fn unwrap(call: Invocation, context: &Context) -> Unwrapped {
    let mut unwrapped = Unwrapped {
        call,
        modifiers: Modifiers::default(),
        status_is_true: true,
    };
    // No honest command has this many, and each round copies the words.
    for _ in 0..32 {
        if unwrapped.peel(context).is_none() {
            break;
        }
    }
    unwrapped
}

fn contain(inner: &mut Unwrapped) {
    let mark = (CONTAINER.into(), Word::literal("oci"));
    inner.call.env.push(mark);
}

pub(super) fn in_container(call: &Invocation) -> bool {
    call.var(CONTAINER).is_some()
}

impl Unwrapped {
    /// Removes the outermost wrapper, if there is one, and notes its effects.
    fn peel(&mut self, context: &Context) -> Option<()> {
        let module = interpreters::python_module(&self.call);
        let call = module.as_ref().unwrap_or(&self.call);
        if tool(call) == "find" {
            let (inner, passes_status) = found_by_find(call)?;
            self.modifiers.repeated = true;
            self.status_is_true &= passes_status;
            self.call = inner;
            return Some(());
        }
        let (row, args) = WRAPPERS.iter().find_map(|row| {
            let args = Args::leading_of(call, row.commands, row.syntax)?;
            Some((row, args))
        })?;
        let is_task = || row.runs_scripts && scripts::is_task(call, context);
        if args.has(row.unless) || args.has("--help --version") || is_task() {
            return None;
        }
        let detached = args.has(row.detaching);
        self.call = inner_call(call, row, args)?;
        (row.effect)(self);
        self.modifiers.detached |= detached;
        self.status_is_true &= !detached;
        Some(())
    }
}

fn inner_call(call: &Invocation, row: &Wrapper, mut args: Args) -> Option<Invocation> {
    if !row.separator.is_empty() {
        let at = call
            .words
            .iter()
            .position(|word| listed(row.separator, &word.text));
        args.rest = at.map_or(Vec::new(), |at| call.words[at + 1..].to_vec());
    }
    for _ in 0..row.operands {
        args.step(row.syntax);
    }
    let mut inner = call.moved(args.values(row.dir));
    inner
        .env
        .extend(args.values(row.env).filter_map(Word::assignment));
    inner
        .env
        .retain(|(name, _)| !args.values(row.unset).any(|unset| unset.text == *name));
    let mut words = args.rest.clone();
    if row.assigns {
        inner.env.extend(take_assignments(&mut words));
    }
    let quoted = matches!(&words[..], [only] if only.text.contains(' ') && row.takes_line);
    if let Some(line) = args.value(row.shell).or(words.first().filter(|_| quoted)) {
        words = vec![Word::literal("sh"), Word::literal("-c"), line.clone()];
    } else if args.has(row.module) {
        words.splice(..0, ["python", "-m"].map(Word::literal));
    } else if row.runs_python && words.first()?.text.ends_with(".py") {
        words.insert(0, Word::literal("python"));
    } else if let Some(entrypoint) = args.value("--entrypoint") {
        words.splice(..0, split(&entrypoint.text));
    }
    words.first()?;
    if tool(call) == "xargs" {
        match args.value("-I --replace").map(|it| it.text.as_str()) {
            Some(placeholder) => substitute(&mut words, placeholder),
            None if args.has("-i --replace") => substitute(&mut words, "{}"),
            None => words.push(Word::computed("{}")),
        }
    }
    inner.words = words;
    Some(inner)
}

fn substitute(words: &mut [Word], placeholder: &str) {
    for word in words
        .iter_mut()
        .filter(|word| word.text.contains(placeholder))
    {
        *word = Word::computed(&word.text);
    }
}

/// The command of a `find` with one `-exec`, and whether its failure fails the `find`.
fn found_by_find(call: &Invocation) -> Option<(Invocation, bool)> {
    const ACTS: &str = "-exec -execdir -ok -okdir -delete";
    let at = call.words.iter().position(|it| listed(ACTS, &it.text))?;
    let after = Some(&call.words[at + 1..]).filter(|after| !mentions(after, ACTS))?;
    let end = after.iter().position(|word| listed("; +", &word.text))?;
    let mut inner = call.with_words(after[..end].to_vec());
    inner.words.first()?;
    substitute(&mut inner.words, "{}");
    if call.words[at].text.ends_with("dir") {
        inner.dir = None;
    } else {
        let found = inner.words.iter_mut().filter(|word| word.text == "{}");
        found.for_each(|word| word.text = shape_of_found(&call.words[1..at]));
    }
    Some((inner, after[end].text == "+"))
}

/// `{}`, with the start and the ending that all of a `find`'s paths share, as in `docs/{}.md`.
fn shape_of_found(args: &[Word]) -> String {
    let starts = args.iter().take_while(|word| !listed("-* ( !", &word.text));
    let start = match Vec::from_iter(starts)[..] {
        [dir] if dir.kind == WordKind::Literal && dir.text != "." => {
            format!("{}/", dir.text.trim_end_matches('/'))
        }
        _ => String::new(),
    };
    let has_choice = mentions(args, "-o -or ! -not ,");
    let name = args
        .windows(2)
        .find(|pair| pair[0].text == "-name" && !has_choice);
    let ending = name.and_then(|pair| pair[1].text.strip_prefix('*'));
    let is_plain = |ending: &&str| ending.chars().all(|c| c.is_alphanumeric() || c == '.');
    format!("{start}{{}}{}", ending.filter(is_plain).unwrap_or_default())
}

/// The `git commit` with its message, or the `git add`, that an unknown program is taken to run.
pub fn git_behind_unknown(call: &Invocation) -> Option<Invocation> {
    let inner = call
        .inner_commands()
        .find(|inner| inner.program() == "git")?;
    const MESSAGE: &str = "--message* --file* --no-edit --fixup* -F* -C* -m* -*m";
    let is_whole = match git::read(&inner).action {
        GitAction::Commit { .. } => mentions(inner.args(), MESSAGE),
        action => matches!(action, GitAction::Stage(_)),
    };
    // These run it on another machine.
    let is_local = call.is_program() && !listed("ssh mosh vagrant kubectl oc adb", call.program());
    (is_whole && is_local).then_some(inner)
}
