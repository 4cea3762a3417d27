//! Formatters, writers, quiet commands, declared commands, and the manual.

use std::path::Path;
use std::{env, fs};

use super::docs::runner_table;
use super::{ROOT, Tree, check, check_in};
use crate::args::split;
use crate::{Action, Context, Invocation, Word};
use crate::{classify, unwrap};

const FILES: &[(&str, &str)] = &[
    ("a.py", ""),
    ("b.py", ""),
    ("src/c.py", ""),
    ("Cargo.toml", ""),
];

#[test]
fn formatters_and_fixes() {
    check(
        FILES,
        "black -q . => format
         uvx ruff format => format
         python -m isort . => format
         cargo fmt --all => format
         npx prettier --write . => format
         npx @biomejs/biome format --write => format
         gofmt -l -w . => format
         clang-format-18 -i a.c => format
         black --check . => quiet
         cargo fmt -- --check => quiet
         prettier . => quiet
         ruff check . => quiet
         ruff check --select I --fix a.py => write a.py
         cargo clippy --fix => write .
         gofmt -r 'a -> b' -w src/... => write .",
    );
}

#[test]
fn writers() {
    check(
        FILES,
        "sed -i 's/a/b/' *.py => write a.py b.py
         sed -i '' -e s/a/b/ a.py => write a.py
         sed -Ei.bak s/a/b/ a.py => write a.py
         sed -n 1p a.py => quiet
         perl -pi -e s/a/b/ a.py => write a.py
         sed -i s/a/b/ $(ls) => write anything
         find . -exec sed -i s/a/b/ {} + => write anything
         find src -exec sed -i s/a/b/ {} + => write src
         find . -name '*.py' -exec sed -i s/a/b/ {} + => write anything
         find docs/ -type f -name '*.md' -exec sed -i s/a/b/ {} + => write docs/*.md
         find . -name '*.md' -o -name '*.py' -exec sed -i s/a/b/ {} + => write anything
         find . ! -name '*.md' -exec sed -i s/a/b/ {} + => write anything
         find docs src -name '*.md' -exec cp a.py {}.py ';' => write anything
         for f in *.py; do sed -i s/a/b/ \"$f\"; done => write a.py b.py
         tee \"$name.md\" => write *.md
         tee \"$name.md/a\" => write anything
         cp a.py src => write src/a.py
         cp a.py \"src/$name\" => write src
         cp a.py \"$TMPDIR/a\" => quiet
         mv a.py d.py => write a.py d.py
         touch a.py => quiet
         touch d.py => write d.py
         dd if=a.py of=b.py => write b.py
         tee /dev/stderr => quiet
         rm -rf src => remove src
         find . -name '*.pyc' -delete => unknown
         patch -p1 => write anything
         apply_patch <<EOF⏎*** Update File: a.py⏎EOF => write a.py
         curl -so a.py localhost => write a.py
         cargo add serde => write Cargo.toml Cargo.lock
         npm install -g x => quiet
         python3 -c \"open('a.py', 'a').write('x')\" => write a.py
         python3 - <<EOF⏎p = Path('a.py')⏎p.write_text('x')⏎EOF => write a.py
         python3 -c \"open(sys.argv[1], mode='w')\" => write anything
         python3 -c \"print(open('a.py').read())\" => unknown
         node -e \"fs.writeFileSync('b.py', '')\" => write b.py",
    );
}

#[test]
fn everyday_commands_are_quiet_and_read_no_file() {
    let tree = Tree::of(FILES);
    let context = Context::new(&tree, Path::new(ROOT));
    let lines = "ls -la; cat a.py; grep -rn pytest .; sed -n 1p a.py; chmod +x a.py; mkdir -p x; sleep 1; mypy .; npx tsc; \
        cargo build; pip install pytest; npm ci; npm install; gh pr view; curl -s localhost; find . -name x; which jest";
    for line in lines.split("; ") {
        let call = Invocation {
            words: split(line),
            dir: Some(ROOT.into()),
            ..Invocation::default()
        };
        assert_eq!(
            classify(&unwrap(call, &context).call, &context),
            Action::Quiet,
            "{line}"
        );
        assert_eq!(tree.touched.get(), 0, "{line}");
    }
}

#[test]
fn declared_commands() {
    let tree = Tree::of(&[("api/check", ""), ("web/check", "")]);
    let tests = [
        "cd api && ./check",
        "verify --all",
        "pytest -m fast",
        "suite && mypy .",
        "prepare && mocha",
    ]
    .map(String::from);
    let context = Context {
        test_commands: &tests,
        formatters: &["tidy".into()],
        ..Context::new(&tree, Path::new(ROOT))
    };
    check_in(
        &context,
        "cd api && ./check => full *:api/**
         api/check => full *:api/**
         cd web && ./check => unknown
         timeout 60 verify --all => full *:./**
         verify --all parser => targeted *:./**
         verify --all --help => no test
         verify => unknown
         pytest -m fast => full *:./**
         pytest -m fast --collect-only => no test
         suite => full *:./**
         mypy . => quiet
         prepare => unknown
         mocha => full .
         tidy src => format",
    );
}

#[test]
fn no_mix_of_words_panics() {
    let programs = "pytest cargo go mvn gradle npm pnpm yarn bun nx turbo make just task tox nox uv env docker find xargs \
        python node sed cp mv ln patch rake bazel hatch composer ./x";
    let words = "test run exec workspace - -- -é -c -m -e -C -f -p -pl -w --filter ! : = { } ' é * ** [ $ / .. ; + -exec open( a.py";
    let tree = Tree::of(&[
        ("Makefile", "A = $(A)$(\ntest: test é%\n\t$é $(A\nelse\n"),
        ("justfile", ":\n x\ntest é=:\n {{"),
        ("tox.ini", "["),
    ]);
    let context = Context::new(&tree, Path::new(ROOT));
    let mut random = fastrand::Rng::with_seed(1);
    let (programs, words): (Vec<_>, Vec<_>) = (
        programs.split_whitespace().collect(),
        words.split(' ').chain([""]).collect(),
    );
    for _ in 0..2000 {
        let mut picked = vec![Word::literal(*random.choice(&programs).unwrap())];
        picked
            .extend((0..random.usize(..5)).map(|_| Word::literal(*random.choice(&words).unwrap())));
        let call = Invocation {
            words: picked,
            dir: Some(ROOT.into()),
            ..Invocation::default()
        };
        let inner = unwrap(call, &context).call;
        assert!(!inner.words.is_empty());
        classify(&inner, &context);
    }
}

#[test]
fn the_manual_shows_the_tables() {
    const MARK: &str = "<!-- The rest of this page is generated. -->\n\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/runners.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let expected = format!(
        "{}{MARK}{}",
        page.split_once(MARK).unwrap().0,
        runner_table()
    );
    if env::var_os("SAGE_UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    } else {
        assert!(
            page == expected,
            "docs/runners.md is out of date: run this test with SAGE_UPDATE_DOCS=1"
        );
    }
}
