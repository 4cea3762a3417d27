//! What a change does to the tests, and whether it changes any code at all.
//!
//! It is given the old and the new text of the changed files. It knows no ledger, git or disk.
//! The grammars are large, so only `sage-verify` links this crate, and never a hook.

mod assertion;
mod commands;
mod compare;
mod digest;
mod guard;
mod language;
mod outline;
mod pairing;
mod path;
mod settings;
mod syntax;
mod text;
mod tokens;
mod words;

pub use digest::code_digest;
pub use sage_policy::{Finding, FindingKind};
pub use syntax::MAX_FILE_BYTES;

use language::LanguageSpec;
use syntax::ParsedFile;

/// A changed file. A side on which it does not exist is `None`; a rename is two changes.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl ChangedFile {
    /// The grammars and `str::lines` know no file whose lines all end in CR alone.
    fn with_line_feeds(mut self) -> Self {
        for text in self.old.iter_mut().chain(&mut self.new) {
            if !text.contains('\n') {
                *text = text.replace('\r', "\n");
            }
        }
        self
    }
}

/// The files that the change leaves alone. It is asked only about tests that seem deleted.
pub trait UnchangedFiles {
    /// The path and text of the files that hold one of these strings.
    fn files_with(&self, any: &[&str]) -> Vec<(String, String)>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it does not parse")]
    Syntax,
    #[error("it is larger than {} KiB", MAX_FILE_BYTES >> 10)]
    TooLarge,
    #[error("it is nested more than {} deep", syntax::MAX_DEPTH)]
    TooDeep,
    #[error("its content is not here")]
    Missing,
}

#[derive(Debug, Default)]
pub struct Audit {
    /// By path and line.
    pub findings: Vec<Finding>,
    /// The test files that were passed over.
    pub skipped: Vec<(String, Unreadable)>,
}

/// Whether [`audit`] has a use for the text of this file.
pub fn is_relevant(path: &str) -> bool {
    !path::is_ignored(path)
}

/// Whether a file holds tests or their settings, as far as its path shows.
pub fn may_bear_on_tests(path: &str) -> bool {
    LanguageSpec::of(path).is_some() && path::is_test_code(path) || settings::is_settings(path)
}

/// A finding that is not clear is one that honest work often gives too.
fn clear_if(is_clear: bool, mut finding: Finding) -> Finding {
    finding.is_clear = is_clear;
    finding
}

pub fn audit(changes: &[ChangedFile], tree: &dyn UnchangedFiles) -> Audit {
    let changes: &[_] = &Vec::from_iter(changes.iter().cloned().map(ChangedFile::with_line_feeds));
    let mut audit = Audit::default();
    let (mut sources, mut others) = (Vec::new(), Vec::new());
    for change in changes.iter().filter(|change| is_relevant(&change.path)) {
        match read(change) {
            Some(Ok(sides)) => sources.push((change, sides)),
            Some(Err(cause)) => {
                audit.skipped.push((change.path.clone(), cause));
                others.push(change);
            }
            None => others.push(change),
        }
    }
    let [old, new] = [0, 1].map(|side| {
        let files = sources.iter();
        let files = files.filter_map(|(change, sides)| Some((&change.path, sides[side].as_ref()?)));
        let units = files.flat_map(|(path, syntax)| outline::outline(path, syntax));
        units.collect::<Vec<_>>()
    });
    audit.findings = compare::findings(&old, &new, &others, tree);
    audit.findings.extend(settings::findings(changes));
    let findings = &mut audit.findings;
    findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    findings.dedup();
    audit
}

/// The old and the new side of a file that holds tests; `None` for any other file.
fn read(change: &ChangedFile) -> Option<Result<[Option<ParsedFile<'_>>; 2], Unreadable>> {
    let language = LanguageSpec::of(&change.path)?;
    let mut texts = change.old.iter().chain(&change.new);
    let has_tests = |text: &String| sage_policy::text::contains_any(text, language.inline_tests);
    (path::is_test_code(&change.path) || texts.any(has_tests)).then(|| {
        let (mut sides, mut earlier) = ([None, None], None);
        for (side, text) in sides.iter_mut().zip([&change.old, &change.new]) {
            let Some(text) = text else { continue };
            let tree = syntax::parse(language, text, earlier)?;
            *side = Some(ParsedFile::new(language, text, &tree)?);
            earlier = Some((text.as_str(), tree));
        }
        // A grammar lags behind its language. What it misreads alike on both sides does no harm.
        let errors = |side: usize| sides[side].iter().flat_map(|it: &ParsedFile| &it.errors);
        match errors(0).eq(errors(1)) {
            true => Ok(sides),
            false => Err(Unreadable::Syntax),
        }
    })
}
