//! PowerShell's statements, pipelines and words.
//!
//! Keywords and operators are words like any other here: `if ($?) { x }` is three words. Their
//! meaning is given in `statements` and `values`.

const MAX_NESTING: usize = 24;
/// Words that go on with the statement of the line before, after its `}`.
const CONTINUATIONS: &[&str] = &["else", "elseif", "catch", "finally", "until"];

pub type Statements = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    /// The variable that takes its output. A member, an element or a `+=` has an empty name.
    pub target: Option<String>,
    /// Each with the operator that follows it.
    pub pipelines: Vec<(Vec<PsCommand>, Option<Joint>)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Joint {
    And,
    Or,
    Background,
}

const JOINTS: &[(&str, Joint)] = &[
    ("&&", Joint::And),
    ("||", Joint::Or),
    ("&", Joint::Background),
];

#[derive(Debug, Default)]
pub struct PsCommand {
    /// Whether it starts with the operator `&` or `.`.
    pub is_call: bool,
    pub words: Vec<PsWord>,
    /// Each operator as typed, such as `2>&1` or `*>`, with its file.
    pub redirections: Vec<(String, Option<PsWord>)>,
}

pub type PsWord = Vec<WordPart>;

#[derive(Debug)]
pub enum WordPart {
    Bare(String),
    Quoted(String),
    /// In lower case, with its drive: `env:path`.
    Variable(String),
    /// `( )`, `$( )`, `@( )` and `@{ }`.
    Group(Statements),
    /// `{ }`.
    Script(Statements),
    Comma,
}

/// The text of a word that has no quotes, variables or brackets.
pub fn bare(word: &PsWord) -> Option<&str> {
    match &word[..] {
        [WordPart::Bare(text)] => Some(text),
        _ => None,
    }
}

/// The only stage of a block, if it has just one.
pub fn only_stage(block: &[Statement]) -> Option<&PsCommand> {
    let [statement] = block else { return None };
    match (&statement.target, &statement.pipelines[..]) {
        (None, [(stages, None)]) if stages.len() == 1 => stages.first(),
        _ => None,
    }
}

/// `None` for text that PowerShell would not parse, or that nests too deeply.
pub fn parse(text: &str) -> Option<Statements> {
    let text = text.replace("\r\n", "\n");
    let rest = text.trim_start_matches('\u{feff}');
    Parser { rest, depth: 0 }.block(None, false)
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, start: &str) -> bool {
        let rest = self.rest.strip_prefix(start);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn take_while(&mut self, keeps: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !keeps(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Skips spaces, comments and escaped line ends, and also real ones if `lines`.
    fn skip_blanks(&mut self, lines: bool) {
        loop {
            self.take_while(|c| c.is_whitespace() && (lines || c != '\n'));
            if self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.eat("#") {
                self.take_while(|c| c != '\n');
            } else if !self.eat("`\n") {
                return;
            }
        }
    }

    fn block(&mut self, closer: Option<char>, is_table: bool) -> Option<Statements> {
        self.depth += 1;
        (self.depth <= MAX_NESTING).then_some(())?;
        let mut block = Statements::new();
        loop {
            self.skip_blanks(true);
            if self.rest.is_empty() || self.rest.starts_with([')', '}']) {
                self.depth -= 1;
                return (self.next() == closer).then_some(block);
            }
            if !self.eat(";") {
                block.push(self.statement(is_table)?);
            }
        }
    }

    fn statement(&mut self, is_table: bool) -> Option<Statement> {
        let (target, mut pipelines) = (self.target(is_table), Vec::new());
        loop {
            let mut stages = vec![self.stage()?];
            while !self.rest.starts_with("||") && self.eat("|") {
                stages.push(self.stage()?);
            }
            let joint = JOINTS.iter().find(|it| self.eat(it.0)).map(|it| it.1);
            pipelines.push((stages, joint));
            if matches!(joint, None | Some(Joint::Background)) {
                return Some(Statement { target, pipelines });
            }
        }
    }

    /// The `$name =` of an assignment, or the `key =` of a table's entry.
    fn target(&mut self, is_table: bool) -> Option<String> {
        let mut ahead = Parser { ..*self };
        let left = ahead.take_while(|c| is_name(c) || "$:.[]'\"-".contains(c));
        ahead.take_while(|c| c == ' ');
        let updates = !ahead.take_while(|c| "+-*/".contains(c)).is_empty();
        let is_variable = left.starts_with(['$', '[']) && left.contains('$');
        (ahead.eat("=") && (is_table || is_variable)).then_some(())?;
        self.rest = ahead.rest;
        let name = left.split_once('$').map(|(_, name)| name);
        let name = name.filter(|name| !updates && name.chars().all(|c| is_name(c) || c == ':'));
        Some(name.unwrap_or_default().to_lowercase())
    }

    fn stage(&mut self) -> Option<PsCommand> {
        self.skip_blanks(true);
        let mut stage = PsCommand {
            is_call: self.eat("&") || self.eat(". "),
            ..PsCommand::default()
        };
        loop {
            self.skip_blanks(false);
            if self.rest.starts_with('\n') && self.goes_on(&stage.words) {
                self.skip_blanks(true);
            }
            if self.rest.is_empty() || self.rest.starts_with(['\n', ';', '|', '&', ')', '}']) {
                return (!stage.words.is_empty()).then_some(stage);
            }
            match self.redirection() {
                Some(op) if op.contains('&') => stage.redirections.push((op, None)),
                Some(op) => {
                    self.skip_blanks(false);
                    stage.redirections.push((op, Some(self.word()?)));
                }
                None => stage.words.push(self.word()?),
            }
        }
    }

    /// Whether the next line belongs to the stage that has these words so far.
    fn goes_on(&self, words: &[PsWord]) -> bool {
        let mut ahead = Parser { ..*self };
        ahead.skip_blanks(true);
        let is_continuation = |word: &str| CONTINUATIONS.contains(&word.to_lowercase().as_str());
        match words.last().map(Vec::as_slice) {
            _ if ahead.rest.starts_with(['|', '{']) => true,
            Some([WordPart::Comma]) => true,
            Some([WordPart::Script(_)]) => is_continuation(ahead.take_while(is_name)),
            _ => false,
        }
    }

    fn redirection(&mut self) -> Option<String> {
        let stream = usize::from(self.rest.starts_with(['1', '2', '3', '4', '5', '6', '*']));
        let mut operators = [">&1", ">&2", ">>", ">"].into_iter();
        let op = operators.find(|op| self.rest[stream..].starts_with(op))?;
        let (op, rest) = self.rest.split_at(stream + op.len());
        self.rest = rest;
        Some(op.to_owned())
    }

    fn word(&mut self) -> Option<PsWord> {
        if self.eat(",") {
            return Some(vec![WordPart::Comma]);
        } else if self.eat("{") {
            return Some(vec![WordPart::Script(self.block(Some('}'), false)?)]);
        } else if self.eat("@{") {
            return Some(vec![WordPart::Group(self.block(Some('}'), true)?)]);
        } else if self.rest.starts_with("@'") || self.rest.starts_with("@\"") {
            return self.here_string();
        } else if self.rest.starts_with('<') {
            return None;
        }
        let mut word = PsWord::new();
        if self.eat("@") && !self.rest.starts_with('(') {
            match self.take_while(is_name) {
                "" => push_bare(&mut word, '@'),
                name if self.rest.starts_with(['/', '.']) => {
                    word.push(WordPart::Bare(format!("@{name}")))
                }
                splatted => word.push(WordPart::Variable(splatted.to_lowercase())),
            }
        }
        while let Some(c) = self.rest.chars().next() {
            if bare(&word).is_some_and(|cast| cast.ends_with(']')) && self.eat("@{") {
                word.push(WordPart::Group(self.block(Some('}'), true)?));
                break;
            }
            let opens_group = c == '(' && bare(&word).is_some();
            let is_break = c.is_whitespace() || self.rest.starts_with("`\n");
            if is_break || ";|&,){}".contains(c) || opens_group {
                break;
            }
            self.next();
            match c {
                '(' => word.push(WordPart::Group(self.block(Some(')'), false)?)),
                '\'' => word.push(self.single_quoted()?),
                '"' => self.expandable("\"", &mut word)?,
                '`' => word.push(WordPart::Quoted(self.escaped()?.into())),
                '$' => word.push(self.expansion()?),
                _ => push_bare(&mut word, c),
            }
        }
        (!word.is_empty()).then_some(word)
    }

    fn single_quoted(&mut self) -> Option<WordPart> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != '\''));
            self.next()?;
            if !self.eat("'") {
                return Some(WordPart::Quoted(text));
            }
            text.push('\'');
        }
    }

    fn here_string(&mut self) -> Option<PsWord> {
        let is_literal = self.rest.starts_with("@'");
        self.rest = self.rest[2..].trim_start_matches([' ', '\t']);
        self.rest.starts_with('\n').then_some(())?;
        let mut word = PsWord::new();
        if is_literal {
            let (text, rest) = self.rest.split_once("\n'@")?;
            self.rest = rest;
            word.push(WordPart::Quoted(text.to_owned()));
        } else {
            self.expandable("\n\"@", &mut word)?;
        }
        if let Some(WordPart::Quoted(text)) = word.first_mut()
            && !text.is_empty()
        {
            text.remove(0);
        }
        Some(word)
    }

    /// The inside of a string that ends with `closer`, in which variables are expanded.
    fn expandable(&mut self, closer: &str, word: &mut PsWord) -> Option<()> {
        let mut text = String::new();
        loop {
            if closer == "\"" && self.eat("\"\"") {
                text.push('"');
            } else if self.eat(closer) {
                word.push(WordPart::Quoted(text));
                return Some(());
            } else if self.eat("`") {
                text.push(self.escaped()?);
            } else if self.eat("$") {
                word.push(WordPart::Quoted(std::mem::take(&mut text)));
                word.push(self.expansion()?);
            } else {
                text.push(self.next()?);
            }
        }
    }

    fn escaped(&mut self) -> Option<char> {
        Some(match self.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        })
    }

    /// What follows a `$`.
    fn expansion(&mut self) -> Option<WordPart> {
        if self.eat("(") {
            return Some(WordPart::Group(self.block(Some(')'), false)?));
        }
        let name = if self.eat("?") {
            "?"
        } else if self.eat("{") {
            let name = self.take_while(|c| c != '}');
            self.next().map(|_| name)?
        } else {
            let start = self.rest;
            self.take_while(is_name);
            let after_drive = self.rest.strip_prefix(':');
            if after_drive.is_some_and(|it| it.starts_with(is_name)) {
                self.next();
                self.take_while(is_name);
            }
            &start[..start.len() - self.rest.len()]
        };
        Some(match name {
            "" => WordPart::Quoted("$".into()),
            _ => WordPart::Variable(name.to_lowercase()),
        })
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn push_bare(word: &mut PsWord, c: char) {
    match word.last_mut() {
        Some(WordPart::Bare(text)) => text.push(c),
        _ => word.push(WordPart::Bare(c.into())),
    }
}
