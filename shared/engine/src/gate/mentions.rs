//! Whether a program whose effect is not known is pointed at our files.

use sage_tools::Step;

/// Options whose value is a path to leave alone.
#[rustfmt::skip]
const EXCLUSIONS: &[&str] = &["--exclude", "--exclude-dir", "--ignore", "--ignore-dir", "--ignore-pattern"];
/// What stands before and after a path that inline code only reads, less quotes and spaces.
#[rustfmt::skip]
const READS: &[(&str, &str)] = &[
    ("open(", ")"), ("open(", ",r)"), ("open(", ",rb)"), ("open(", ",encoding"), ("Path(", ").read_"),
    ("readFile(", ""), ("readFileSync(", ""), ("File.read(", ""), ("load_file(", ""),
];
const QUOTES: [char; 2] = ['"', '\''];

/// Whether the step's arguments or input have one of `names`, other than to read it or leave it out.
pub fn points_at(step: &Step, names: &[&str]) -> bool {
    let args: Vec<_> = step.operands().iter().map(|arg| &*arg.text).collect();
    let is_excluded = |at: usize| {
        let option = match args[at].split_once('=') {
            Some((option, _)) => Some(option),
            None => args[..at].last().copied(),
        };
        option.is_some_and(|option| EXCLUSIONS.contains(&option))
    };
    let meant = (0..args.len()).filter(|at| !is_excluded(*at));
    let mut texts = meant.map(|at| args[at]).chain(step.call.stdin.as_deref());
    // Code that also writes somewhere may be writing back what it read.
    let is_harmless = |text, at| !step.is_writer() && is_read(text, at);
    let has = |text, name| str::match_indices(text, name).any(|(at, _)| !is_harmless(text, at));
    // `find .sage -delete` and `rm .sage/$name` reach files that they do not name.
    let reaches = |arg: &&str, name: &str| {
        let (dir, _) = name.split_once('/').unwrap_or_default();
        match arg.trim_start_matches("./").strip_prefix(dir) {
            Some("" | "/") => step.call.program() == "find",
            rest => rest.is_some_and(|rest| rest.starts_with("/$") || rest.starts_with("/{}")),
        }
    };
    texts.any(|text| names.iter().any(|name| has(text, *name)))
        || (args.iter()).any(|arg| names.iter().any(|name| reaches(arg, name)))
}

/// Whether the path that starts at `at` is the argument of a call that only reads.
fn is_read(code: &str, at: usize) -> bool {
    const LONGEST_ENDING: usize = 16;
    let before = code[..at].trim_end_matches("./").strip_suffix(QUOTES);
    let (Some(before), Some((_, after))) = (before, code[at..].split_once(QUOTES)) else {
        return false;
    };
    let after = after.chars().filter(|c| *c != ' ' && !QUOTES.contains(c));
    let after: String = after.take(LONGEST_ENDING).collect();
    READS
        .iter()
        .any(|(call, end)| before.ends_with(call) && after.starts_with(end))
}
