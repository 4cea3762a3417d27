//! Expands a word as far as the line itself tells: quotes, variables, braces, substitutions.

use std::path::Path;

use rable::ast::{Node, NodeKind};
use sage_policy::text::shell_word;

use crate::channels::Channel;
use crate::flow::Flow;
use crate::parse;
use crate::reader::Walker;
use crate::state::Variable;
use crate::{Word, WordKind};

/// Braces may multiply a word this many times.
const MAX_ALTERNATIVES: usize = 64;
/// A variable that doubles itself must not eat the memory.
const MAX_VALUE_BYTES: usize = 1 << 16;
/// Stands in a word's text for an exit status.
pub const STATUS: &str = "$?";

/// The words of a command, with the statuses and outputs that they hold.
#[derive(Default)]
pub struct Expanded {
    pub words: Vec<Word>,
    /// One for each [`STATUS`] in the words.
    pub statuses: Vec<Flow>,
    pub outputs: Vec<Channel>,
    /// The flow after the last substitution.
    pub substituted: Option<Flow>,
}

/// One word in the making.
#[derive(Default)]
struct WordBuilder {
    done: Vec<Word>,
    /// The text so far, once for each alternative of its braces. Empty before the word begins.
    texts: Vec<String>,
    kind: Option<WordKind>,
    quote: Option<char>,
    /// Whether it has a substitution that the parser left as text, as it does three levels down.
    unopened: bool,
    /// Whether it has a `"$@"` with no arguments, which by itself is no word at all.
    may_vanish: bool,
}

impl WordBuilder {
    fn push(&mut self, text: &str, kind: WordKind) {
        self.push_each(&[text], kind);
    }

    fn push_each(&mut self, ends: &[&str], kind: WordKind) {
        self.kind = self.kind.max(Some(kind));
        if self.texts.is_empty() {
            self.texts.push(String::new());
        }
        if let [end] = ends {
            self.texts.iter_mut().for_each(|text| text.push_str(end));
        } else {
            let with_ends = |text| ends.iter().map(move |end| format!("{text}{end}"));
            self.texts = self.texts.iter().flat_map(with_ends).collect();
        }
    }

    fn end_word(&mut self) {
        let kind = self.kind.take().unwrap_or(WordKind::Literal);
        let words = self.texts.drain(..).map(|text| Word { text, kind });
        self.done.extend(words);
    }

    fn push_source(&mut self, source: &str) {
        let mut chars = source.chars().peekable();
        let (mut text, mut kind) = (String::new(), WordKind::Literal);
        while let Some(c) = chars.next() {
            match (self.quote, c) {
                (Some(quote), _) if quote == c => self.quote = None,
                (None, '\'' | '"') => self.quote = Some(c),
                (None, '\\') => text.extend(chars.next().filter(|next| *next != '\n')),
                (Some('"'), '\\') => match chars.next_if(|next| "$`\"\\\n".contains(*next)) {
                    Some('\n') => {}
                    escaped => text.push(escaped.unwrap_or(c)),
                },
                (None, '*' | '?' | '[') if source != "[" => {
                    kind = WordKind::Glob;
                    text.push(c);
                }
                (None | Some('"'), '`' | '$') if c == '`' || chars.peek() == Some(&'(') => {
                    (kind, self.unopened) = (WordKind::Computed, true);
                    text.push(c);
                }
                _ => text.push(c),
            }
        }
        self.push(&text, kind);
    }

    /// A variable's value, which is split into words unless it is quoted.
    fn push_value(&mut self, value: &Word, split: bool) {
        if self.quote.is_some() || !split || value.kind == WordKind::Computed {
            return self.push(&value.text, value.kind);
        }
        for (index, part) in value.text.split_whitespace().enumerate() {
            if index > 0 {
                self.end_word();
            }
            let glob = part.contains(['*', '?']).then_some(WordKind::Glob);
            self.push(part, glob.unwrap_or(value.kind));
        }
    }

    fn push_braces(&mut self, source: &str) {
        let inner = source.trim_start_matches('{').trim_end_matches('}');
        let alternatives: Vec<_> = inner.split(',').collect();
        let simple = alternatives.len() > 1 && !inner.contains(['{', '$', '"', '\'', '*']);
        if simple && alternatives.len() * self.texts.len().max(1) <= MAX_ALTERNATIVES {
            self.push_each(&alternatives, WordKind::Literal);
        } else {
            self.push(source, WordKind::Computed);
        }
    }
}

impl<K> Walker<'_, K> {
    pub fn expand(&mut self, nodes: &[Node], flow: &Flow) -> Expanded {
        let mut expanded = Expanded::default();
        for node in nodes {
            self.expand_word(node, flow, true, &mut expanded);
        }
        expanded
    }

    /// Expands a word that stays one word: an assignment, or the target of a redirection.
    pub fn expand_one(&mut self, node: &Node, flow: &Flow) -> (Word, Expanded) {
        let mut expanded = Expanded::default();
        self.expand_word(node, flow, false, &mut expanded);
        let word = expanded.words.pop().unwrap_or_else(|| Word::literal(""));
        (word, expanded)
    }

    /// Expands source text that the parser does not open, as in `[[ ]]`.
    pub fn expand_source(&mut self, source: &str, flow: &Flow) -> Expanded {
        let nodes = parse::parse(&format!(": {source}")).unwrap_or_default();
        match nodes.first().map(|node| &node.kind) {
            Some(NodeKind::Command { words, .. }) if !words.is_empty() => self
                .nested(|reader| reader.expand(&words[1..], flow))
                .unwrap_or_default(),
            _ => Expanded::default(),
        }
    }

    /// Runs the substitutions in a here-document or a parameter's default.
    pub fn substitute_in(&mut self, text: &str, flow: &Flow) {
        if text.contains("$(") || text.contains('`') {
            self.expand_source(&format!("\"{}\"", text.replace('"', "")), flow);
        }
    }

    fn expand_word(&mut self, node: &Node, flow: &Flow, split: bool, into: &mut Expanded) {
        let NodeKind::Word { value, parts, .. } = &node.kind else {
            return;
        };
        let mut word = WordBuilder::default();
        if parts.is_empty() {
            word.push_source(value);
        }
        for (index, part) in parts.iter().enumerate() {
            match &part.kind {
                NodeKind::WordLiteral { value } if index == 0 => self.begin(&mut word, value),
                NodeKind::WordLiteral { value } => word.push_source(value),
                NodeKind::AnsiCQuote { decoded: text, .. }
                | NodeKind::LocaleString { inner: text, .. } => word.push(text, WordKind::Literal),
                NodeKind::BraceExpansion { content } if split => word.push_braces(content),
                NodeKind::BraceExpansion { content } => word.push_source(content),
                NodeKind::ParamExpansion { param, op, arg } => {
                    self.substitute_in(arg.as_deref().unwrap_or_default(), flow);
                    let keeps_value = matches!(op.as_deref(), None | Some(":-" | "-" | ":?"));
                    let is_empty = matches!(self.value(param, flow), Some(Variable::Text(it)) if it.text.is_empty());
                    let defaults = is_empty && op.is_some();
                    let known = keeps_value
                        && !defaults
                        && self.parameter(param, flow, split, &mut word, into);
                    // `${PYTHON:-python3}` names some program of the same kind as its default.
                    let is_program = split && into.words.is_empty();
                    let takes_default = (defaults || is_program) && op.as_deref() == Some(":-");
                    let plain = arg.as_deref().filter(|arg| shell_word(arg) == *arg);
                    match plain.filter(|_| takes_default) {
                        _ if known => {}
                        Some(default) => word.push(default, WordKind::Literal),
                        None => word.push(&format!("${param}"), WordKind::Computed),
                    }
                }
                NodeKind::CommandSubstitution { command, .. } => {
                    let output = self.substitute(command, flow, into);
                    word.push(&output.text, output.kind);
                }
                NodeKind::ProcessSubstitution { direction, command } => {
                    let pipe = self.wiring.channels.pipe();
                    let mut streams = self.streams;
                    match direction.as_str() {
                        ">" => streams.stdin = pipe,
                        _ => streams.stdout = pipe,
                    }
                    self.subshell(streams, |reader| reader.walk(command, flow));
                    into.outputs.push(pipe);
                    word.push("/dev/fd/63", WordKind::Literal);
                }
                _ => word.push("$((…))", WordKind::Computed),
            }
        }
        if word.unopened && parts.len() <= 1 {
            self.expand_source(value, flow);
        }
        word.texts
            .retain(|text| !(word.may_vanish && text.is_empty()));
        word.end_word();
        into.words.append(&mut word.done);
    }

    fn begin(&self, word: &mut WordBuilder, source: &str) {
        let rest = source.strip_prefix('~');
        let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) else {
            return word.push_source(source);
        };
        word.push_value(&path_word(self.start.home, "~"), false);
        word.push_source(rest);
    }

    /// Adds a parameter's value to `word`, and tells whether it is known.
    fn parameter(
        &self,
        name: &str,
        flow: &Flow,
        split: bool,
        word: &mut WordBuilder,
        into: &mut Expanded,
    ) -> bool {
        if let ("@" | "*", Some(arguments)) = (name, &self.state.arguments) {
            for (index, argument) in arguments.iter().enumerate() {
                if index > 0 {
                    word.end_word();
                }
                word.push(&argument.text, argument.kind);
            }
            if arguments.is_empty() && word.texts.iter().all(String::is_empty) {
                word.may_vanish = true;
            }
            return true;
        }
        match self.value(name, flow) {
            Some(Variable::Text(text)) if text.text.len() <= MAX_VALUE_BYTES => {
                word.push_value(&text, split);
            }
            Some(Variable::Status(status)) => {
                into.statuses.push(status);
                word.push(STATUS, WordKind::Computed);
            }
            Some(Variable::Output(channel)) => {
                into.outputs.push(channel);
                return false;
            }
            _ => return false,
        }
        true
    }

    pub fn value(&self, name: &str, flow: &Flow) -> Option<Variable> {
        let stage = |list: &str, first: usize| {
            let index = name.strip_prefix(list)?.trim_matches(['[', ']']);
            let index = index.parse().ok().or(index.is_empty().then_some(first))?;
            self.stages.get(usize::checked_sub(index, first)?).cloned()
        };
        // Each shell has one of the two, and the other is empty there, which passes for 0.
        let status = match self.state.is_zsh {
            true => stage("pipestatus", 1),
            false => stage("PIPESTATUS", 0),
        };
        if let Some(status) = status {
            return Some(Variable::Status(status));
        }
        if let (Ok(position), Some(arguments)) = (name.parse::<usize>(), &self.state.arguments) {
            let argument = arguments.get(position.checked_sub(1)?).cloned();
            return Some(Variable::Text(
                argument.unwrap_or_else(|| Word::literal("")),
            ));
        }
        let place = |path: Option<&Path>| Some(Variable::Text(path_word(Some(path?), "")));
        match name {
            "?" => Some(Variable::Status(flow.clone())),
            _ if self.state.variables.contains_key(name) => self.state.variables.get(name).cloned(),
            "PWD" => place(self.state.dir.as_deref()),
            "OLDPWD" => place(self.state.previous_dir.as_deref()),
            "HOME" => place(self.start.home),
            _ => None,
        }
    }

    /// Reads a command substitution, and returns its output where the line alone tells it.
    fn substitute(&mut self, command: &Node, flow: &Flow, into: &mut Expanded) -> Word {
        let (first, stdout) = (self.commands.len(), self.wiring.channels.pipe());
        let mut streams = self.streams;
        streams.stdout = stdout;
        into.substituted = Some(self.subshell(streams, |reader| reader.walk(command, flow)));
        into.outputs.push(stdout);
        let (dir, root) = (self.state.dir.as_deref(), self.start.root);
        let in_root = |root: &&Path| dir.is_some_and(|dir| dir.starts_with(root));
        let typed = match &self.commands[first..] {
            [step] => step.typed.as_str(),
            _ => "…",
        };
        let mut finders = ["which ", "command -v ", "type -P "].iter();
        let found = finders.find_map(|finder| typed.strip_prefix(finder));
        if let Some(program) = found.filter(|program| !program.contains([' ', '$', '\''])) {
            return Word::literal(program);
        }
        let git_dir = root.filter(in_root).map(|root| root.join(".git"));
        let place = match typed {
            "pwd" | "pwd -P" => dir,
            "git rev-parse --show-toplevel" => root.filter(in_root),
            // In a linked worktree it lies elsewhere, but no more in the work tree than this does.
            "git rev-parse --git-dir" | "git rev-parse --absolute-git-dir" => git_dir.as_deref(),
            // Some new place in no repo.
            _ if typed == "mktemp" || typed.starts_with("mktemp -") => Some(Path::new(TEMPORARY)),
            _ => None,
        };
        let program = typed.split(' ').next().unwrap_or_default();
        path_word(place, &format!("$({program} …)"))
    }
}

/// Stands for the path that `mktemp` makes.
pub const TEMPORARY: &str = "/tmp/tmp.XXXXXXXXXX";

fn path_word(path: Option<&Path>, otherwise: &str) -> Word {
    match path {
        Some(path) => Word::literal(path.to_string_lossy()),
        None => Word::computed(otherwise),
    }
}
