//! Loops, which are read round by round where the line tells their rounds.

use std::mem;
use std::path::PathBuf;

use rable::ast::Node;

use crate::flow::Flow;
use crate::reader::Walker;
use crate::state::Variable;
use crate::{Word, WordKind};

/// A loop over at most this many known words is read once for each.
const MAX_UNROLLED: usize = 16;

impl<K> Walker<'_, K> {
    pub fn for_each(
        &mut self,
        name: &str,
        items: Option<Vec<Word>>,
        body: &Node,
        flow: &Flow,
    ) -> Flow {
        let items = items.map(|items| self.directories(&items).unwrap_or(items));
        let literal = |item: &Word| item.kind == WordKind::Literal;
        let items = match items {
            Some(items) if items.len() <= MAX_UNROLLED && items.iter().all(literal) => items,
            items => {
                // Over all its rounds, a loop over one pattern reaches what the pattern does.
                let variables = &mut self.state.variables;
                match items.as_deref().and_then(lone_pattern) {
                    Some(pattern) => variables.insert(name.into(), Variable::Text(pattern.clone())),
                    None => variables.remove(name),
                };
                let end = self.repeat(None, body, flow);
                self.state.variables.remove(name);
                return end;
            }
        };
        let first = self.commands.len();
        self.looping(|reader| {
            items.into_iter().fold(flow.succeed(), |flow, item| {
                let variables = &mut reader.state.variables;
                variables.insert(name.to_owned(), Variable::Text(item));
                // After `tests && break`, a further round is another try.
                let end = match reader.jumps.broke.is_reachable() {
                    true => reader.instead_of(first, |reader| reader.walk(body, &flow)),
                    false => reader.walk(body, &flow),
                };
                end.or(mem::take(&mut reader.jumps.continued))
            })
        })
    }

    /// What a lone pattern such as `packages/*` matches, if that is a few directories and nothing
    /// else. Each round may then work in a place of its own.
    fn directories(&self, items: &[Word]) -> Option<Vec<Word>> {
        let pattern = lone_pattern(items)?;
        let takes_only_dirs = pattern.text.ends_with('/');
        let found = self.programs.glob(&self.invocation(), pattern)?;
        let is_dir = |path: &PathBuf| self.programs.is_dir(path);
        let (dirs, files): (Vec<_>, Vec<_>) = found.into_iter().partition(is_dir);
        if !(1..=MAX_UNROLLED).contains(&dirs.len()) || !(takes_only_dirs || files.is_empty()) {
            return None;
        }
        let as_matched = |path: &PathBuf| {
            let name = path.strip_prefix(self.state.dir.as_ref()?).ok()?.to_str()?;
            let slash = if takes_only_dirs { "/" } else { "" };
            Some(Word::literal(format!("{name}{slash}")))
        };
        dirs.iter().map(as_matched).collect()
    }

    /// A loop that runs any number of times, while its condition has the given truth.
    pub fn repeat(&mut self, condition: Option<(&Node, bool)>, body: &Node, flow: &Flow) -> Flow {
        let repeated = mem::replace(&mut self.modifiers.repeated, true);
        let end = self.looping(|reader| {
            let goes_on = match condition {
                Some((condition, true)) => reader.condition(condition, flow),
                Some((condition, false)) => reader.condition(condition, flow).negated(),
                None => flow.unknown(),
            };
            let before = reader.state.clone();
            reader.walk(body, &goes_on.when_ok());
            reader.state.meet(&before);
            goes_on.when_failed().unknown()
        });
        self.modifiers.repeated = repeated;
        end
    }

    fn looping(&mut self, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer_broke = mem::take(&mut self.jumps.broke);
        let outer_continued = mem::take(&mut self.jumps.continued);
        let end = body(self);
        self.jumps.continued = outer_continued;
        end.or(mem::replace(&mut self.jumps.broke, outer_broke))
    }
}

fn lone_pattern(items: &[Word]) -> Option<&Word> {
    match items {
        [only] if only.kind == WordKind::Glob => Some(only),
        _ => None,
    }
}
