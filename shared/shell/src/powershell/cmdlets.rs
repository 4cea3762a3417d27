//! Commands: programs as they are, and cmdlets as the programs that do the same to files and output.

use sage_policy::text::shell_word;

use super::syntax::{self, PsCommand, PsWord, WordPart, bare};
use super::values::{COMPUTED, is_comma, literal, variable_name};
use super::{Translator, repeated};

struct Cmdlet {
    /// Its name and aliases.
    names: &'static str,
    /// The parameters that take a value, in the order in which they take unnamed ones.
    parameters: &'static str,
    /// The first of these whose `{parameters}` are all given is its bash. `{name?}` may be missing.
    forms: &'static [&'static str],
}

const fn row(
    names: &'static str,
    parameters: &'static str,
    forms: &'static [&'static str],
) -> Cmdlet {
    Cmdlet {
        names,
        parameters,
        forms,
    }
}

#[rustfmt::skip]
const CMDLETS: &[Cmdlet] = &[
    row("set-location cd sl chdir", "path", &["cd {path?}"]),
    row("push-location pushd", "path", &["pushd {path}", "pushd ."]),
    row("pop-location popd", "", &["popd"]),
    row("get-location pwd gl", "", &["pwd"]),
    row("get-content gc cat type", "path tail last totalcount head first", &["tail -n {tail} {path?}", "tail -n {last} {path?}",
        "head -n {totalcount} {path?}", "head -n {head} {path?}", "head -n {first} {path?}", "cat {path?}"]),
    row("select-object select", "property last first skip skiplast index expandproperty", &["sed 1d {skip}", "sed 1d {skiplast}",
        "sed 1d {index}", "sed 1d {property}", "head -n {first}", "tail -n {last}", "cat"]),
    row("select-string sls", "pattern path context", &[]),
    row("write-output write echo write-host", "object inputobject foregroundcolor backgroundcolor separator",
        &["echo {object}", "echo {inputobject}", "cat"]),
    row("out-string out-host oh out-default", "", &["cat"]),
    row("out-null", "", &["cat >/dev/null"]),
    row("measure-object measure", "", &["wc"]),
    row("tee-object tee", "filepath path variable", &["tee {append?} {filepath}", "tee {append?} {path}", "cat"]),
    row("out-file", "filepath encoding path inputobject width", &["tee {append?} {filepath} >/dev/null", "tee {append?} {path} >/dev/null"]),
    row("set-content sc export-csv export-clixml clear-content clc", "path value", &["echo {value} >{path}", "cat >{path}"]),
    row("add-content ac", "path value", &["echo {value} >>{path}", "cat >>{path}"]),
    row("new-item ni", "path itemtype type name value", &[]),
    row("mkdir md", "path", &["mkdir {path?}"]),
    row("remove-item ri rm del erase rd rmdir", "path", &["rm -r {path}"]),
    row("copy-item cpi cp copy", "path destination", &["cp -r {path} {destination}", "cp -r {path} ."]),
    row("move-item mi mv move", "path destination", &["mv {path} {destination}", "mv {path} ."]),
    row("rename-item rni ren", "path newname", &[]),
    row("expand-archive", "path destinationpath", &["unzip {path} -d {destinationpath}", "unzip {path}"]),
    row("invoke-webrequest iwr invoke-restmethod irm", "uri outfile method headers body", &["curl -o {outfile}", "curl"]),
    row("start-process saps start", "filepath argumentlist args workingdirectory redirectstandardoutput redirectstandarderror windowstyle", &[]),
    row("invoke-expression iex", "command", &[]),
    row("foreach-object foreach %", "process", &[]),
];

/// Parameters that many cmdlets have, which take a value that does not matter here.
const COMMON: &str =
    "erroraction ea errorvariable warningaction outvariable encoding filter include exclude";
/// Cmdlets that change no file, by their verb or their whole name.
const HARMLESS: &str = "get- test- format- convertto- convertfrom- select- where- sort- group- compare- resolve- \
    split- join- write- wait- measure- start-sleep start-job receive-job stop-process stop-job import-module import-csv \
    invoke-command add-member new-object new-guid set-strictmode set-executionpolicy clear-host remove-variable \
    dir gci ls gi gcm gps gm where ? sort group compare diff ft fl sleep cls";
/// Windows finds a program without these.
const EXTENSIONS: &[&str] = &[".exe", ".cmd", ".bat", ".com"];
/// Programs whose backslashes are a pattern's.
const TAKE_PATTERNS: &[&str] = &["grep", "rg", "sed", "awk", "findstr"];

fn find(name: &str) -> Option<&'static Cmdlet> {
    let has_name = |row: &&Cmdlet| row.names.split(' ').any(|it| it == name);
    CMDLETS.iter().find(has_name)
}

fn is_harmless(name: &str) -> bool {
    let fits =
        |it: &str| it == name || (it.ends_with('-') && name.starts_with(it) && !name.contains('.'));
    HARMLESS.split_whitespace().any(fits)
}

/// A cmdlet's arguments, by the parameter that takes them.
#[derive(Default)]
struct Bound<'a> {
    values: Vec<(&'static str, &'a PsWord)>,
    switches: Vec<String>,
}

impl<'a> Bound<'a> {
    fn new(cmdlet: &Cmdlet, words: &'a [PsWord]) -> Self {
        let mut bound = Self::default();
        let (mut unnamed, mut taker) = (Vec::new(), None);
        let own = || cmdlet.parameters.split_whitespace();
        for (at, word) in words.iter().enumerate().filter(|it| !is_comma(it.1)) {
            if let Some(option) = option_name(word) {
                let whole = own().chain(COMMON.split(' ')).find(|name| *name == option);
                // A parameter may be cut short. Of the common ones, `-f` would be `-Force`.
                taker = whole.or(own().find(|name| name.starts_with(&option)));
                bound.switches.extend(taker.is_none().then_some(option));
                continue;
            }
            let list_goes_on = words.get(at + 1).is_some_and(is_comma);
            match taker {
                Some(name) => bound.values.push((name, word)),
                None => unnamed.push((word, list_goes_on)),
            }
            taker = taker.filter(|_| list_goes_on);
        }
        let free = own().take(2).filter(|name| bound.get(name).is_empty());
        let free: Vec<_> = free.collect();
        let mut place = 0;
        for (word, list_goes_on) in unnamed {
            match free.get(place).or(free.last()) {
                // What `echo` is given is all its first parameter's.
                Some(&"inputobject") => bound.values.push(("object", word)),
                name => bound.values.extend(name.map(|name| (*name, word))),
            }
            place += usize::from(!list_goes_on);
        }
        bound
    }

    fn get(&self, name: &str) -> Vec<&'a PsWord> {
        let named = self.values.iter().filter(|it| it.0 == name);
        named.map(|it| it.1).collect()
    }

    fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|given| switch.starts_with(given))
    }

    /// The parameter's values, if they are all plain text.
    fn texts(&self, name: &str) -> Option<Vec<String>> {
        self.get(name).iter().map(|word| literal(word)).collect()
    }
}

/// `path` for `-Path` and `-LiteralPath`.
fn option_name(word: &PsWord) -> Option<String> {
    let WordPart::Bare(text) = word.first()? else {
        return None;
    };
    let name = text.strip_prefix('-')?;
    let is_option = name.starts_with(char::is_alphabetic);
    is_option.then(|| name.to_lowercase().replace("literalpath", "path"))
}

impl Translator {
    pub(super) fn is_cmdlet(&self, stage: &PsCommand) -> bool {
        let name = stage.words.first().and_then(bare);
        let name = name.unwrap_or_default().to_lowercase();
        find(&name).is_some() || is_harmless(&name)
    }

    /// The bash for a command, and whether it starts a program.
    pub(super) fn command(&mut self, words: &[PsWord], is_piped: bool) -> (String, bool) {
        let Some((first, args)) = words.split_first() else {
            return (":".into(), false);
        };
        if let [WordPart::Script(body)] = &first[..] {
            return (format!("{{ {}; }}", self.script_block(body)), false);
        }
        let typed = literal(first);
        let name = typed.as_deref().unwrap_or_default().to_lowercase();
        if self.functions.contains(&name) {
            return (format!("{name} {}", self.arguments(args).join(" ")), false);
        } else if let Some(cmdlet) = find(&name) {
            return (self.cmdlet(cmdlet, args, is_piped), false);
        } else if is_harmless(&name) {
            return (self.harmless(args), false);
        }
        let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
        if matches!(file, "activate" | "activate.ps1" | "activate.bat") {
            return ("source activate".into(), false);
        }
        if name == "invoke-pester" {
            // It writes to the host, past any pipe or variable.
            let mut args = self.arguments(args);
            for option in args.iter_mut().filter(|arg| arg.starts_with('-')) {
                *option = option.to_lowercase();
            }
            return (format!("{name} {} >&2", args.join(" ")), true);
        }
        let program = match typed {
            Some(typed) => program_word(&typed),
            None => self.word(first),
        };
        let mut bash = vec![program];
        for arg in args {
            match literal(arg).filter(|_| TAKE_PATTERNS.contains(&file)) {
                Some(pattern) => bash.push(shell_word(&pattern)),
                None => bash.extend(self.arguments([arg])),
            }
        }
        (bash.join(" "), true)
    }

    fn cmdlet(&mut self, cmdlet: &Cmdlet, args: &[PsWord], is_piped: bool) -> String {
        let bound = Bound::new(cmdlet, args);
        if bound.switches.iter().any(|switch| switch == "whatif") {
            return self.harmless(args);
        }
        let paths = bound.texts("path").unwrap_or_default();
        let paths = paths.concat().to_lowercase();
        match cmdlet.names.split(' ').next().unwrap_or_default() {
            "remove-item" if paths.starts_with("env:") => {
                format!("unset {}", variable_name(&paths.replace(['\\', '/'], "")))
            }
            "select-string" => self.select_string(&bound),
            "rename-item" => {
                let path = self.arguments(bound.get("path")).concat();
                let name = self.arguments(bound.get("newname")).concat();
                format!("{{ renamed={path}; mv \"$renamed\" \"$renamed\"/../{name}; }}")
            }
            "new-item" => self.new_item(&bound),
            "start-process" => self.start_process(&bound),
            "foreach-object" => self.for_each_object(args),
            "invoke-expression" => {
                let command = bound.texts("command").filter(|it| !it.is_empty());
                match command.and_then(|it| syntax::parse(&it.concat())) {
                    Some(block) => format!("{{ {}; }}", self.script_block(&block)),
                    None => format!("{COMPUTED} {}", self.arguments(args).join(" ")),
                }
            }
            _ => self.fill(cmdlet, &bound, is_piped),
        }
    }

    fn fill(&mut self, cmdlet: &Cmdlet, bound: &Bound, is_piped: bool) -> String {
        let mut values: Vec<(&str, String)> = Vec::new();
        for name in cmdlet.parameters.split_whitespace() {
            let words = bound.get(name);
            if !words.is_empty() {
                values.push((name, self.arguments(words).join(" ")));
            }
        }
        values.extend(bound.has("append").then(|| ("append", "-a".into())));
        let filled = |form: &&str, path: Option<&str>| {
            let mut pieces = form.split(['{', '}']);
            let mut text = pieces.next()?.to_owned();
            while let (Some(name), Some(after)) = (pieces.next(), pieces.next()) {
                let given = values.iter().find(|it| it.0 == name.trim_end_matches('?'));
                let missing = if name.ends_with('?') {
                    Some("")
                } else {
                    path.filter(|_| name.ends_with("path"))
                };
                text += given.map(|it| it.1.as_str()).or(missing)?;
                text += after;
            }
            Some(text)
        };
        // With no path, it takes its paths from the pipeline.
        let piped_paths = Some(COMPUTED).filter(|_| is_piped);
        let forms = || cmdlet.forms.iter();
        let text = forms().find_map(|form| filled(form, None));
        let text = text.or_else(|| forms().find_map(|form| filled(form, piped_paths)));
        text.unwrap_or(COMPUTED.into())
    }

    fn select_string(&mut self, bound: &Bound) -> String {
        let paths = self.arguments(bound.get("path")).join(" ");
        let shows_lines = !bound.has("quiet") && !bound.has("list");
        let Some(patterns) = bound.texts("pattern").filter(|_| shows_lines) else {
            return format!("sed 1d {paths}");
        };
        let syntax = if bound.has("simplematch") { "-F" } else { "-E" };
        let mut words = vec!["grep".to_owned(), syntax.to_owned()];
        words.extend((!bound.has("casesensitive")).then(|| "-i".into()));
        words.extend(bound.has("notmatch").then(|| "-v".into()));
        words.extend(patterns.iter().map(|it| format!("-e {}", shell_word(it))));
        format!("{} {paths}", words.join(" "))
    }

    fn new_item(&mut self, bound: &Bound) -> String {
        let kind = ["itemtype", "type"].map(|it| bound.texts(it).unwrap_or_default().concat());
        let is_dir = kind.concat().to_lowercase().starts_with('d');
        let [paths, name] = ["path", "name"].map(|it| self.arguments(bound.get(it)));
        let joint = if name.is_empty() { " " } else { "/" };
        let program = if is_dir { "mkdir" } else { "tee" };
        format!("{program} {}", [paths, name].concat().join(joint))
    }

    /// The program runs by itself, and neither its status nor its output comes back.
    fn start_process(&mut self, bound: &Bound) -> String {
        let program = match bound.texts("filepath") {
            Some(typed) => program_word(&typed.concat()),
            None => self.arguments(bound.get("filepath")).concat(),
        };
        // The list is joined by spaces, and split again by the program.
        let list = [bound.get("argumentlist"), bound.get("args")].concat();
        let line: Option<Vec<_>> = list.iter().map(|word| literal(word)).collect();
        let block = line.and_then(|line| syntax::parse(&format!("program {}", line.join(" "))));
        let arguments = match block.as_deref().and_then(syntax::only_stage) {
            Some(stage) => self.arguments(&stage.words[1..]),
            None => self.arguments(list),
        };
        let dir = self.arguments(bound.get("workingdirectory")).pop();
        let (dir, arguments) = (dir.unwrap_or(".".into()), arguments.join(" "));
        let end = if bound.has("wait") { "; :" } else { " &" };
        format!("( cd {dir}; {program} {arguments} >/dev/null 2>&1{end} )")
    }

    fn for_each_object(&mut self, args: &[PsWord]) -> String {
        let [word] = args else {
            return self.harmless(args);
        };
        let [WordPart::Script(body)] = &word[..] else {
            return self.harmless(args);
        };
        // Blocks such as `{ "$_" }` only turn each line into text.
        let shown = syntax::only_stage(body).map(|stage| stage.words.iter().flatten());
        let is_the_line = |part: &WordPart| match part {
            WordPart::Variable(name) => name == "_",
            WordPart::Quoted(text) => text.is_empty(),
            WordPart::Bare(text) => {
                [".tostring", ".line", "write-host"].contains(&text.to_lowercase().as_str())
            }
            WordPart::Group(block) => block.is_empty(),
            _ => false,
        };
        match shown.is_some_and(|mut parts| parts.all(is_the_line)) {
            true => "cat".into(),
            false => format!("{{ {}; sed 1d; }}", repeated(&self.block(body))),
        }
    }
}

/// A program's name as bash would have it. The quotes keep it from being a keyword there.
fn program_word(typed: &str) -> String {
    let path = typed.replace('\\', "/");
    let (dir, file) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
    let lower = file.to_lowercase();
    let file = match EXTENSIONS.iter().find_map(|end| lower.strip_suffix(end)) {
        Some(stem) => stem,
        None if dir.is_empty() => lower.strip_suffix(".ps1").unwrap_or(&lower),
        None => file,
    };
    format!("'{}'", format!("{dir}{file}").replace('\'', r"'\''"))
}
