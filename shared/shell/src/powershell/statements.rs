//! Statements and pipelines, with PowerShell's rules for `$?` and `$LASTEXITCODE`.

use super::syntax::{Joint, PsCommand, PsWord, Statement, WordPart, bare, only_stage};
use super::values::{is_expression, literal, starts_expression, variable_name};
use super::{HARMLESS, MAYBE, Translator, repeated};

const SUCCEEDED: &str = "[ $? -eq 0 ]";

impl Translator {
    pub(super) fn block(&mut self, block: &[Statement]) -> String {
        let statements = block.iter().map(|it| self.statement(it));
        let joined = statements.reduce(|line, next| line + "; " + &next);
        joined.unwrap_or(":".into())
    }

    fn statement(&mut self, statement: &Statement) -> String {
        let Some(target) = &statement.target else {
            return self.chain(statement, None);
        };
        let name = variable_name(target);
        let is_exported = target.starts_with("env:");
        let assign = if is_exported { "export " } else { "" };
        let words = match &statement.pipelines[..] {
            [(stages, _)] if stages.len() == 1 && is_expression(&stages[0]) => &stages[0].words,
            _ => {
                let chain = self.chain(statement, Some(&name));
                self.lists.remove(target);
                return chain;
            }
        };
        let items = self.expression(words);
        self.lists.remove(target);
        self.successes.remove(target);
        if let [word] = &words[..]
            && matches!(&word[..], [WordPart::Variable(name)] if name == "?")
        {
            self.successes.insert(target.clone());
            return format!("{name}=$?");
        }
        if let [item] = &items[..] {
            return format!("{assign}{name}={item}");
        }
        let listed = items.join(" ");
        if !listed.contains("$(") && !target.is_empty() {
            self.lists.insert(target.clone(), items);
        }
        format!(": {listed}; unset {name}")
    }

    /// Pipelines joined by `&&` and `||`, whose output may go into a variable.
    fn chain(&mut self, statement: &Statement, variable: Option<&str>) -> String {
        let mut text = String::new();
        for (stages, joint) in &statement.pipelines {
            let (mut bash, has_program) = self.pipeline(stages);
            if let Some(name) = variable {
                bash = format!("{name}=$( {bash} )");
            }
            if has_program && self.keeps_exit_code {
                let code = variable_name("lastexitcode");
                bash = format!("{{ {bash}; {code}=$?; [ ${code} -eq 0 ]; }}");
            }
            text += &match joint {
                None => bash,
                Some(Joint::Background) => format!("{{ {bash} & }}"),
                Some(Joint::And) => format!("{bash} && "),
                Some(Joint::Or) => format!("{bash} || "),
            };
        }
        text
    }

    /// Also tells whether it starts a program, as opposed to cmdlets alone.
    fn pipeline(&mut self, stages: &[PsCommand]) -> (String, bool) {
        let (mut texts, mut programs) = (Vec::new(), 0);
        // Text that is piped in is what bash has here-documents for.
        let input = match stages {
            [first, next, ..] if is_expression(first) && !self.is_cmdlet(next) => {
                match &first.words[..] {
                    [word] => literal(word),
                    _ => None,
                }
            }
            _ => None,
        };
        for (at, stage) in stages.iter().enumerate().skip(usize::from(input.is_some())) {
            let (mut text, is_program) = self.stage(stage, at > 0);
            if let Some(input) = input.as_ref().filter(|_| at == 1 && is_program) {
                text += &format!(" <<< {}", sage_policy::text::shell_word(input));
            }
            programs += usize::from(is_program);
            texts.push(text + &self.redirections(stage));
        }
        // A program's failure is its pipeline's, unless `Select-Object -First` stops it early.
        let is_cut = texts.iter().any(|text| text.starts_with("head "));
        let mut bash = texts.join(" | ");
        if texts.len() > 1 && programs == 1 && !is_cut {
            bash = format!("( set -o pipefail; {bash} )");
        }
        // Windows PowerShell takes any redirected line of standard error for a failure.
        let mut redirections = stages.iter().flat_map(|stage| &stage.redirections);
        if programs > 0 && redirections.any(|it| it.0.starts_with(['2', '*'])) {
            bash = format!("{{ {bash} && {MAYBE}; }}");
        }
        (bash, programs > 0)
    }

    fn redirections(&mut self, stage: &PsCommand) -> String {
        let mut text = String::new();
        // Unlike in bash, a stream that joins another follows it wherever that is sent later.
        let (files, joins): (Vec<_>, Vec<_>) =
            stage.redirections.iter().partition(|it| it.1.is_some());
        for (op, file) in files.into_iter().chain(joins) {
            let op = match op.as_str() {
                "*>&1" => "2>&1".into(),
                _ => op.replace('*', "&"),
            };
            let file = file.as_ref().map(|word| match &word[..] {
                [WordPart::Variable(name)] if name == "null" => "/dev/null".into(),
                _ => self.word(word),
            });
            text += &format!(" {op}{}", file.unwrap_or_default());
        }
        text
    }

    fn stage(&mut self, stage: &PsCommand, is_piped: bool) -> (String, bool) {
        if is_expression(stage) {
            return (self.expression_statement(&stage.words), false);
        }
        if !stage.is_call
            && let Some(text) = self.keyword(&stage.words)
        {
            return (format!("{{ {text}; }}"), false);
        }
        self.command(&stage.words, is_piped)
    }

    /// A statement that starts with a keyword. What follows its last `}` is a statement again.
    fn keyword(&mut self, words: &[PsWord]) -> Option<String> {
        let (first, rest) = words.split_first()?;
        let keyword = bare(first)?.to_lowercase();
        let parts: Vec<_> = rest.iter().map_while(|word| word.first()).collect();
        let (text, more) = match (keyword.as_str(), &parts[..]) {
            ("if", _) => self.branches(words)?,
            ("foreach", [WordPart::Group(head), WordPart::Script(body), ..]) => {
                (self.for_each(head, body), &rest[2..])
            }
            ("function" | "filter", [WordPart::Bare(name), ..]) => {
                let (body, more) = first_script(rest)?;
                let name = name.to_lowercase();
                let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
                name.chars().all(is_plain).then_some(())?;
                self.functions.insert(name.clone());
                (format!("{name}() {{ {}; }}", self.script_block(body)), more)
            }
            ("try" | "finally", [WordPart::Script(body), ..]) => (self.block(body), &rest[1..]),
            ("catch" | "trap", _) => {
                let (body, more) = first_script(rest)?;
                (format!("if {MAYBE}; then {}; fi", self.block(body)), more)
            }
            ("return", []) => ("return 0".into(), rest),
            _ => return self.keyword_with_operands(&keyword, rest),
        };
        Some(match more {
            [] => text,
            more => format!("{text}; {}", self.words_as_statement(more)),
        })
    }

    /// A keyword that takes all the words after it.
    fn keyword_with_operands(&mut self, keyword: &str, rest: &[PsWord]) -> Option<String> {
        Some(match keyword {
            "while" | "for" | "do" | "switch" | "param" | "default" => self.harmless(rest),
            "throw" => format!("{}; exit 1", self.harmless(rest)),
            "exit" => format!("exit {}", self.expression(rest).pop().unwrap_or("0".into())),
            "return" => format!("{}; return 0", self.words_as_statement(rest)),
            "break" | "continue" => keyword.to_owned(),
            _ => return None,
        })
    }

    pub(super) fn words_as_statement(&mut self, words: &[PsWord]) -> String {
        match self.keyword(words) {
            Some(text) => text,
            None if starts_expression(words) => self.expression_statement(words),
            None => self.command(words, false).0,
        }
    }

    /// A function's or a script block's body, after which `$?` is true whatever failed in it.
    pub(super) fn script_block(&mut self, body: &[Statement]) -> String {
        format!("{}; :", self.block(body))
    }

    /// An `if` with its other branches, and the words that follow them.
    fn branches<'w>(&mut self, mut words: &'w [PsWord]) -> Option<(String, &'w [PsWord])> {
        let (mut arms, mut otherwise) = (Vec::new(), String::new());
        while let Some(keyword) = words.first().and_then(bare) {
            let parts: Vec<_> = words[1..]
                .iter()
                .take(2)
                .map_while(|it| it.first())
                .collect();
            match (keyword.to_lowercase().as_str(), arms.len(), &parts[..]) {
                ("if", 0, [WordPart::Group(test), WordPart::Script(body)])
                | ("elseif", 1.., [WordPart::Group(test), WordPart::Script(body)]) => {
                    arms.push([self.condition(test), self.block(body)]);
                    words = &words[3..];
                }
                ("else", 1.., [WordPart::Script(body), ..]) => {
                    otherwise = format!("; else {}", self.block(body));
                    words = &words[2..];
                    break;
                }
                _ => break,
            }
        }
        let text = match (&arms[..], otherwise.as_str()) {
            ([], _) => return None,
            // A branch that is not taken leaves `$?` as it was.
            ([[test, body]], "") if test == SUCCEEDED => format!("{test} && {{ {body}; }}"),
            _ => {
                let arms: Vec<_> = arms.iter().map(|arm| arm.join("; then ")).collect();
                format!("if {}{otherwise}; fi", arms.join("; elif "))
            }
        };
        Some((text, words))
    }

    fn condition(&mut self, test: &[Statement]) -> String {
        match only_stage(test).filter(|stage| is_expression(stage)) {
            Some(stage) => self.truth(&stage.words),
            None => format!("{{ : \"$( {} )\"; {MAYBE}; }}", self.block(test)),
        }
    }

    /// Whether an expression holds, which is telling only where it asks about a status.
    fn truth(&mut self, words: &[PsWord]) -> String {
        let operators = |wanted: &'static str| {
            move |word: &PsWord| bare(word).is_some_and(|it| it.eq_ignore_ascii_case(wanted))
        };
        for (operator, other, joint) in [("-and", "-or", " && "), ("-or", "-and", " || ")] {
            if words.iter().any(operators(operator)) && !words.iter().any(operators(other)) {
                let terms = words.split(operators(operator));
                let terms: Vec<_> = terms.map(|it| self.truth(it)).collect();
                return format!("{{ {}; }}", terms.join(joint));
            }
        }
        let parts: Vec<&WordPart> = words.iter().flatten().take(4).collect();
        let is = |part: &WordPart, texts: &[&str]| match part {
            WordPart::Bare(text) => texts.contains(&text.to_lowercase().as_str()),
            WordPart::Variable(name) => texts.contains(&format!("${name}").as_str()),
            _ => false,
        };
        let (negated, parts) = match &parts[..] {
            [not, rest] if is(not, &["-not", "!"]) => (true, std::slice::from_ref(rest)),
            all => (false, all),
        };
        let (name, is_zero) = match parts {
            [WordPart::Group(inner)] => {
                let not = if negated { "! " } else { "" };
                return format!("{not}{{ {}; }}", self.condition(inner));
            }
            [WordPart::Variable(name)] => (name, self.is_success(name) != negated),
            [WordPart::Variable(name), op, value] | [value, op, WordPart::Variable(name)]
                if is(op, &["-eq", "-ne"]) && is(value, &["0", "$true", "$false"]) =>
            {
                let holds_at_zero = is(value, &["$true"]) == self.is_success(name);
                (name, holds_at_zero == is(op, &["-eq"]))
            }
            [WordPart::Variable(name), op, zero] if is(op, &["-gt"]) && is(zero, &["0"]) => {
                (name, false)
            }
            _ => return format!("{{ : {}; {MAYBE}; }}", self.expression(words).join(" ")),
        };
        let op = if is_zero { "-eq" } else { "-ne" };
        match name.as_str() {
            "?" => format!("[ $? {op} 0 ]"),
            _ => format!("[ \"${}\" {op} 0 ]", variable_name(name)),
        }
    }

    fn is_success(&self, variable: &str) -> bool {
        variable == "?" || self.successes.contains(variable)
    }

    fn for_each(&mut self, head: &[Statement], body: &[Statement]) -> String {
        if let Some([variable, _, items @ ..]) = only_stage(head).map(|stage| &stage.words[..])
            && let [WordPart::Variable(name)] = &variable[..]
        {
            let items = match starts_expression(items) {
                true => self.expression(items).join(" "),
                false => format!("\"$( {} )\"", self.words_as_statement(items)),
            };
            self.lists.remove(name);
            let (name, body) = (variable_name(name), self.block(body));
            return format!("for {name} in {items}; do {body}; done");
        }
        let (head, body) = (self.block(head), self.block(body));
        format!("{HARMLESS} \"$( {head} )\"; {}", repeated(&body))
    }
}

/// The first script block among the words, and the words after it.
fn first_script(words: &[PsWord]) -> Option<(&[Statement], &[PsWord])> {
    (0..words.len()).find_map(|at| match &words[at][..] {
        [WordPart::Script(body)] => Some((&body[..], &words[at + 1..])),
        _ => None,
    })
}
