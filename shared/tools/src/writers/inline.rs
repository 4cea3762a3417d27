//! Finds the files that code on the command line visibly writes: `python -c`, `node -e`.

use super::written;
use crate::{Action, Context, Invocation, Word};

/// Where a writing call has its file.
#[derive(Clone, Copy)]
enum File {
    Argument(usize),
    /// Before the dot: `path.write_text(…)`.
    Receiver,
    /// The first argument or the receiver, provided that the mode after it writes.
    Opened,
}

#[rustfmt::skip]
const CALLS: &[(&str, File)] = &[
    ("open(", File::Opened), ("openSync(", File::Opened),
    (".write_text(", File::Receiver), (".write_bytes(", File::Receiver),
    ("writeFile(", File::Argument(0)), ("writeFileSync(", File::Argument(0)), ("writeTextFile(", File::Argument(0)),
    ("appendFile(", File::Argument(0)), ("appendFileSync(", File::Argument(0)), ("createWriteStream(", File::Argument(0)),
    ("Bun.write(", File::Argument(0)), ("File.write(", File::Argument(0)), ("file_put_contents(", File::Argument(0)),
    ("shutil.copy(", File::Argument(1)), ("shutil.copy2(", File::Argument(1)), ("shutil.copyfile(", File::Argument(1)),
    ("shutil.move(", File::Argument(1)), ("os.rename(", File::Argument(1)), ("os.replace(", File::Argument(1)),
    ("copyFileSync(", File::Argument(1)), ("renameSync(", File::Argument(1)),
];

/// More writing calls than this are not followed one by one.
const CALL_LIMIT: usize = 50;

/// What `code` writes, or `None` if it shows no write.
pub fn written_by_code(code: &str, call: &Invocation, context: &Context) -> Option<Action> {
    let mut targets = Vec::new();
    for (name, file) in CALLS {
        for (at, _) in code.match_indices(name) {
            let (before, arguments) = (&code[..at], arguments(&code[at + name.len()..]));
            let writes_at =
                |index: usize| arguments.get(index).is_some_and(|it| is_writing_mode(it));
            let expression = match *file {
                File::Argument(index) => arguments.get(index).copied().unwrap_or_default(),
                File::Receiver => receiver(before),
                File::Opened if writes_at(1) => arguments[0],
                File::Opened if writes_at(0) && before.ends_with('.') => {
                    receiver(&before[..at - 1])
                }
                File::Opened => continue,
            };
            match literal(expression).or_else(|| assigned(expression, before)) {
                Some(path) if targets.len() < CALL_LIMIT => targets.push(Word::literal(path)),
                _ => return Some(written(call, &[Word::computed("")], context)),
            }
        }
    }
    (!targets.is_empty()).then(|| written(call, &targets, context))
}

/// The first two arguments of a call, given the text after its `(`.
fn arguments(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in text.char_indices().take(500) {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                found.push(text[start..at].trim());
                start = at + 1;
                if c == ')' || found.len() == 2 {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

fn is_writing_mode(argument: &str) -> bool {
    let mode = literal(
        argument
            .trim_start_matches("mode")
            .trim_start_matches([' ', '=']),
    );
    mode.is_some_and(|mode| {
        mode.chars().all(|c| "rwaxbt+".contains(c)) && mode.contains(['w', 'a', 'x', '+'])
    })
}

/// The expression that `text` ends in: a name, or `Path('…')`.
fn receiver(text: &str) -> &str {
    let start = match text.ends_with(')') {
        true => text.rfind("Path("),
        false => Some(text.trim_end_matches(is_name).len()),
    };
    start.map_or("", |start| &text[start..])
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The text of `'text'` or `Path('text')`.
fn literal(expression: &str) -> Option<&str> {
    let wrapped = expression
        .trim_start_matches("pathlib.")
        .strip_prefix("Path(");
    let expression = wrapped
        .and_then(|it| it.strip_suffix(')'))
        .unwrap_or(expression);
    let quote = expression
        .chars()
        .next()
        .filter(|c| ['"', '\''].contains(c))?;
    let text = expression[1..].strip_suffix(quote)?;
    (!text.contains([quote, '$'])).then_some(text)
}

/// The literal that the variable `name` was last given in `code`.
fn assigned<'a>(name: &str, code: &'a str) -> Option<&'a str> {
    let statements = code.rsplit(['\n', ';']).map(str::trim);
    let mut statements =
        statements.map(|it| it.trim_start_matches("const ").trim_start_matches("let "));
    let value = statements.find_map(|it| it.strip_prefix(name)?.trim_start().strip_prefix('='))?;
    literal(value.trim()).filter(|_| !name.is_empty())
}
