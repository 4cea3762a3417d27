//! Takes secrets out of command lines, and leaves their shell syntax as it was.
//!
//! This is no parser. It is safe because it replaces only characters that mean nothing to a shell
//! in any context, or a whole quoted value that expands nothing.

use std::ops::Range;

use sage_policy::text::MASK;

/// How the names of secrets end, in lower case and with `_` for `-` and `.`.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "_auth", "_pass", "_pat", "_pw", "_pwd", "access_key", "accountkey", "accesskey", "api_key", "apikey", "credentials",
    "key_base", "passphrase", "passwd", "password", "private_key", "secret", "secret_key", "token",
];

/// Words that make a name a secret's wherever they stand in it, as in `DB_PASSWORD_PROD`.
const SECRET_WORDS: &[&str] = &[
    "_api_key_",
    "_apikey_",
    "_passwd_",
    "_password_",
    "_secret_",
    "_token_",
];

/// How the names end that tell only where a secret is, or something else about it.
#[rustfmt::skip]
const HARMLESS_ENDINGS: &[&str] = &[
    "_count", "_dir", "_env", "_file", "_length", "_limit", "_name", "_path", "_stdin", "_ttl", "_type", "_url",
];

/// Options that are named like secrets, and take no value.
const SWITCH_STARTS: &[&str] = &["--ask-", "--no-", "--show-", "--skip-", "--with-"];

/// Words after which `-p` gives a password.
const PASSWORD_AFTER_P: &[&str] = &["login", "mariadb", "mysql", "mysqldump", "sshpass"];

/// How well-known services begin their keys.
#[rustfmt::skip]
const KEY_STARTS: &[&str] = &[
    "AIza", "AKIA", "ASIA", "eyJ", "gho_", "ghp_", "ghr_", "ghs_", "ghu_", "github_pat_", "glpat-",
    "hf_", "npm_", "pypi-", "sk-", "sk_live_", "sk_test_", "xoxb-", "xoxp-",
];

/// `command` with each secret replaced by `REDACTED`. Masking twice changes nothing more.
///
/// A secret is known by its name (`TOKEN=…`, `--password …`), its place (in a URL or a header), or
/// its issuer's prefix. One that is none of these stays.
pub fn mask_secrets(command: &str) -> String {
    let mut scan = SecretScan {
        text: command,
        at: 0,
        masked: String::with_capacity(command.len()),
        quote: None,
        unsure: false,
        escaped: false,
        p_is_password: false,
    };
    while let Some(next) = scan.rest().chars().next() {
        if is_name(next) {
            scan.word();
        } else {
            scan.keep(next.len_utf8());
        }
    }
    scan.masked
}

struct SecretScan<'a> {
    text: &'a str,
    at: usize,
    masked: String,
    /// The quote that is open.
    quote: Option<char>,
    /// Set once a comment, a here-document, `$'` or a substitution in a string may have misled it.
    unsure: bool,
    escaped: bool,
    p_is_password: bool,
}

impl<'a> SecretScan<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn keep(&mut self, length: usize) {
        for c in self.rest()[..length].chars() {
            let escaped = std::mem::take(&mut self.escaped);
            let before = self.masked.chars().next_back().unwrap_or(' ');
            self.unsure |= matches!(
                (self.quote, before, c),
                (None, '<', '<')
                    | (None, '$', '\'')
                    | (Some('"'), '$', '(' | '{')
                    | (Some('"'), _, '`')
            ) || (self.quote.is_none() && c == '#' && !is_inert(before));
            match c {
                '\\' => self.escaped = !escaped && self.quote != Some('\''),
                '\'' | '"' if !escaped => {
                    self.quote = (self.quote).map_or(Some(c), |open| (open != c).then_some(open));
                }
                '\n' | ';' | '|' | '&' if !escaped => self.p_is_password = false,
                _ => {}
            }
            self.masked.push(c);
        }
        self.at += length;
    }

    fn hide(&mut self, length: usize) {
        if length > 0 {
            self.masked.push_str(MASK);
            self.at += length;
            self.escaped = false;
        }
    }

    /// Passes over a word, and over the secret that it announces.
    fn word(&mut self) {
        let (word, after) = self.rest().split_at(span(self.rest(), is_name));
        let is_path_or_variable = self.masked.ends_with(['/', '$']) && !after.starts_with('@');
        if is_issued_key(word) && !after.starts_with('=') && !is_path_or_variable {
            return self.hide(word.len());
        }
        if self.p_is_password && word.starts_with("-p") {
            self.p_is_password = false;
            self.keep(2);
            return self.argument();
        }
        self.p_is_password |= PASSWORD_AFTER_P.contains(&word);
        let is_powershell_variable = self.masked.ends_with('$') || self.masked.ends_with("$env:");
        // As a key does in YAML, in a here-document or a string.
        let begins_line = after.starts_with(": ")
            && self
                .masked
                .trim_end_matches([' ', '\t', '-'])
                .ends_with('\n');
        self.keep(word.len());
        let quoted = !self.is_bare();
        if after.starts_with("://") {
            self.keep(3);
            self.url_password();
        } else if after.starts_with('=') && !after.starts_with("==") && is_secret_name(word) {
            self.keep(1);
            self.value();
        } else if after.starts_with(" = ") && is_powershell_variable && is_secret_name(word) {
            self.keep(3);
            self.value();
        } else if after.starts_with(' ') && is_secret_option(word) {
            self.argument();
        } else if after.starts_with([' ', '=']) && matches!(word, "-u" | "--user") {
            self.user_password();
        } else if after.starts_with(':') && word.eq_ignore_ascii_case("authorization") {
            self.keep(1);
            self.authorization();
        } else if quoted && word == "Bearer" && after.starts_with(' ') {
            if after[1..].starts_with(char::is_alphanumeric) {
                self.argument();
            }
        } else if quoted
            && after.starts_with(": ")
            && (word.contains('-') || begins_line)
            && is_secret_name(word)
        {
            self.keep(1);
            self.argument();
        } else if after.starts_with("\":") && is_secret_name(word) {
            self.keep(2);
            self.json_string();
        }
    }

    /// Whether this place is surely outside all quotes.
    fn is_bare(&self) -> bool {
        self.quote.is_none() && !self.unsure
    }

    fn spaces(&mut self) {
        self.keep(span(self.rest(), |c| c == ' '));
    }

    fn argument(&mut self) {
        self.spaces();
        let digits = span(self.rest(), |c| c.is_ascii_digit());
        let redirects = self.rest()[digits..].starts_with(['>', '<']);
        if !redirects && !self.rest().starts_with(['-', '#']) {
            self.value();
        }
    }

    fn value(&mut self) {
        let rest = self.rest();
        let length = if self.is_bare() {
            literal_word(rest)
        } else {
            plain_string(rest).unwrap_or_else(|| span(rest, is_inert))
        };
        self.hide(length);
        if length == 0 && rest.starts_with(['\'', '"']) {
            // Its end is in doubt or it expands something. The start can be hidden in any case.
            self.keep(1);
            self.hide(span(self.rest(), is_inert));
        }
    }

    /// After `scheme://`.
    fn url_password(&mut self) {
        let rest = self.rest();
        let authority = &rest[..span(rest, |c| !c.is_whitespace() && !"/'\"`;|".contains(c))];
        let Some(end) = authority.rfind('@') else {
            return;
        };
        match authority[..end].find(':') {
            Some(colon) => self.hide_pieces(colon + 1..end),
            // Over HTTP, a name with no password is a token.
            None if self.masked.ends_with("https://") || self.masked.ends_with("http://") => {
                self.hide_pieces(0..end)
            }
            None => {}
        }
    }

    /// After curl's `-u`. Docker's takes `uid:gid`.
    fn user_password(&mut self) {
        self.keep(span(self.rest(), |c| " ='\"".contains(c)));
        // Bounded, or a line of nothing but `-u=` would be read once for each.
        let rest = &self.rest()[..self.rest().floor_char_boundary(1024)];
        let pair = &rest[..span(rest, is_inert)];
        if let Some((user, password)) = pair.split_once(':')
            && user.parse::<u32>().is_err()
            && !password.starts_with([':', '/'])
        {
            self.hide_pieces(user.len() + 1..pair.len());
        }
    }

    /// Hides what is inert in this range of the rest, unless the range is a variable.
    fn hide_pieces(&mut self, range: Range<usize>) {
        let end = self.at + range.end;
        self.keep(range.start);
        while let Some(next) = self.text[self.at..end].chars().next() {
            match span(&self.text[self.at..end], is_inert) {
                0 if next == '$' && !self.masked.ends_with(MASK) => return,
                0 => self.keep(next.len_utf8()),
                inert => self.hide(inert),
            }
        }
    }

    /// After `Authorization:`, where a scheme may come first.
    fn authorization(&mut self) {
        self.spaces();
        let rest = self.rest();
        let scheme = span(rest, |c| c.is_ascii_alphabetic());
        if rest[scheme..].starts_with(' ') && &rest[..scheme] != MASK {
            self.keep(scheme);
        }
        self.argument();
    }

    /// After `"name":`. The quotes stay, so that it is still JSON.
    fn json_string(&mut self) {
        self.spaces();
        if self.rest().starts_with('"') {
            let whole = plain_string(self.rest()).map(|length| length - 2);
            self.keep(1);
            self.hide(whole.unwrap_or_else(|| span(self.rest(), is_inert)));
        }
    }
}

/// The length of the start of a shell word in which nothing is expanded.
fn literal_word(text: &str) -> usize {
    let mut length = 0;
    loop {
        let rest = &text[length..];
        length += match span(rest, is_inert) {
            0 if let Some(part) = quoted_part(rest) => part,
            0 => return length,
            inert => inert,
        };
    }
}

/// The length of the escaped character, or the string that expands nothing, at the start of `text`.
fn quoted_part(text: &str) -> Option<usize> {
    let mut chars = text.char_indices().take_while(|(_, c)| *c != '\n');
    match chars.next()?.1 {
        '\\' => chars.next().map(|(at, c)| at + c.len_utf8()),
        '\'' => chars.find(|(_, c)| *c == '\'').map(|(at, _)| at + 1),
        '"' => loop {
            match chars.next()? {
                (at, '"') => return Some(at + 1),
                (_, '$' | '`') => return None,
                (_, '\\') => drop(chars.next()),
                _ => {}
            }
        },
        _ => None,
    }
}

/// The length of the string at the start of `text`, where its quote might as well close another.
///
/// What follows a closing quote is a space, an operator or an expansion, so only a string that
/// starts like a word is believed, and only if it has no room for a command.
fn plain_string(text: &str) -> Option<usize> {
    let open = text.chars().next().filter(|c| matches!(c, '\'' | '"'))?;
    let inner = &text[1..];
    let words = span(inner, |c| is_inert(c) || c == ' ');
    let symbols = span(inner, |c| {
        is_inert(c) || "&;|<>[]".contains(c) || (c, open) == ('$', '\'')
    });
    let length = words.max(symbols);
    (inner.starts_with(is_inert) && inner[length..].starts_with(open)).then_some(length + 2)
}

/// The length of the longest start of `text` whose characters all pass `test`.
fn span(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Whether `c`, inside a word, neither ends it nor starts anything.
fn is_inert(c: char) -> bool {
    is_name(c) || "/+=:@%,~^!*?#".contains(c) || !(c.is_ascii() || c.is_whitespace())
}

fn is_secret_name(word: &str) -> bool {
    let name = format!("_{}", word.to_ascii_lowercase().replace(['-', '.'], "_"));
    // In lower case these are as often a sort key or the present directory.
    let shouted = word.ends_with("_KEY") || word == "KEY";
    let has = |inner: &&str| name.contains(inner);
    // In lower case it is as often the name of a test.
    let is_inside = word == word.to_ascii_uppercase()
        && SECRET_WORDS.iter().any(has)
        && !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending));
    shouted
        || is_inside
        || (word != "PWD" && SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending)))
}

fn is_secret_option(word: &str) -> bool {
    let is_switch = || SWITCH_STARTS.iter().any(|start| word.starts_with(start));
    word.starts_with('-') && !is_switch() && is_secret_name(word)
}

fn is_issued_key(word: &str) -> bool {
    word.len() >= 20
        && KEY_STARTS.iter().any(|start| word.starts_with(start))
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_uppercase())
}
