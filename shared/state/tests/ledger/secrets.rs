//! Secrets are masked, nothing else is, and the shell reads the line as before.

use sage_policy::Record;
use sage_state::Fault;
use sage_state::{Call, mask_secrets};

use crate::common::*;

/// Lines with each secret between `«` and `»`.
#[rustfmt::skip]
const LINES: &[&str] = &[
    "TOKEN=«abc» t",
    "A=1 GITHUB_TOKEN=«a/b+c==» PGPASSWORD=«pä!#» t",
    "t <<'END'\n$env:API_TOKEN = «\"abc\"»; $password = «'x1'»\nEND",
    "export STRIPE_KEY=«abc»; t",
    "DB_PASS=«'a b; c'» t && t",
    "DB_PASS=«'&x $y'» t",
    r#"SECRET=«"a \" b"» t"#,
    r"SECRET=«'it'\''s'» t",
    r"SECRET=«a\&b» t",
    r#"SECRET="«abc»$X" t"#,
    r#"t "it's"; TOKEN=«'a b'» t"#,
    r#"t -c "TOKEN=«'a b'» pytest""#,
    r#"t -c 'TOKEN=«"a b"» pytest'"#,
    "t -e 'API_KEY=«abc»' -e \"npm_config__auth=«abc»\"",
    "t --password «abc» --token=«abc» --api-key «'a b'» -q",
    "t -Ddb.password=«abc» /p:ApiKey=«abc»",
    "t postgres://me:«abc»@db:5432/x",
    "t 'https://me:«a@b»&«c»@host/x?access_token=«abc»&y=1'",
    "t redis://:«abc»@host",
    "t -H 'Authorization: Bearer «a.b-c»' -H \"authorization: token «abc»\"",
    "t -H 'Authorization: «abc»' -H 'X-Api-Key: «abc»' 'Bearer «abc»'",
    r#"t -d '{"user": "me", "password": "«a b»"}'"#,
    "t -u me:«abc» --user='me:«abc»'",
    "t mysql -p«abc» db; t sshpass -p «abc» ssh -p 22; t login -p «abc»",
    "t «ghp_A1aaaaaaaaaaaaaaaaaaaaaa» https://«glpat-A1aaaaaaaaaaaaaaaaaa»@host",
    "(TOKEN=«abc» t)|t `t PASSWORD=«abc»` $(t --secret «abc»)",
    "t <<'END'\nit's TOKEN=«abc»\nEND\nTOKEN=«'a b'» t",
    "DB_PASSWORD_PROD=«abc» GITHUB_TOKEN_2=«abc» t https://«abc»@host/x",
    "A='AccountName=a;AccountKey=«abc»;SharedAccessKey=«abc»' t",
    "t <<END\ndb:\n  password: «abc»\n  user: me\nEND\nt",
    // Nothing here is a secret.
    "DB_PASSWORD_FILE=/run/x TOKEN_TTL=5 t ssh://git@host/x -k test_token_expiry=1",
    "TOKEN=$X SECRET=\"$(t x)\" PASSWORD=${Y} KEY= t",
    "TOKENIZERS_PARALLELISM=false MAX_TOKENS=5 PWD=/x BYPASS=1 t",
    "t --passWithNoTests a --password-file b --no-auth c --sort-key d key=e",
    "t -k token tests/test_token.py::test_password -run Bearer ./...",
    "t -p no:cacheprovider -u 1000:1000 test:token:unit -m 'token: fix it'",
    "t http://host:8080/a@b git@host:a/b https://me:$X@host https://me:${X}@host",
    "t --token --verbose; t --password 2>&1; t --secret # note",
    "t 'TOKEN=' a && t 'b'",
    "t \"TOKEN=\" a && t \"b\"",
    "t 'a\nTOKEN=' && t 'b'",
    "t sk-learn-compatibility-2024 tests/sk-A1aaaaaaaaaaaaaaaaaaaaaa",
    "t login && t -p x",
    r#"eval "t 'TOKEN=' a && t 'b'""#,
];

fn typed(line: &str) -> String {
    line.replace(['«', '»'], "")
}

#[test]
fn secrets_are_masked_and_nothing_else() {
    for line in LINES {
        let pieces = line.split(['«', '»']).enumerate();
        let expected: String = pieces
            .map(|(n, piece)| [piece, "REDACTED"][n % 2])
            .collect();
        assert_eq!(mask_secrets(&typed(line)), expected);
        assert_eq!(mask_secrets(&expected), expected);
    }
}

/// Bash runs each line with a `t` that only tells how many arguments it was given.
#[cfg(unix)]
#[test]
fn bash_runs_the_same_steps_after_masking() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut pick = |from: &[&str]| typed(random.choice(from).unwrap());
    let joints = [
        "\n",
        " && ",
        "; ",
        " # it's\n",
        "; t 'a\nb' ",
        "; t \"$(t \"'\")\"; ",
    ];
    let mut line = || [pick(LINES), pick(&joints), pick(LINES)].concat();
    let lines: Vec<_> = (0..1000).map(|_| line()).collect();
    let steps = |lines: Vec<String>| {
        let script = r#"exec 3>&1; t() { echo $# >&3; }
            for line; do eval "$line"; echo "= $?"; done"#;
        let mut bash = std::process::Command::new("bash");
        let output = bash.args(["-c", script, "bash"]).args(lines).output();
        let output = String::from_utf8(output.expect("these tests need bash").stdout).unwrap();
        // The sides of a pipe run at once, so each line's steps are sorted.
        let sorted = |steps: &str| {
            let mut steps: Vec<_> = steps.lines().map(str::to_owned).collect();
            steps.sort();
            steps
        };
        output.split('=').map(sorted).collect::<Vec<_>>()
    };
    let masked = steps(lines.iter().map(|line| mask_secrets(line)).collect());
    assert_eq!(masked.len(), lines.len() + 1);
    for ((line, masked), typed) in lines.iter().zip(masked).zip(steps(lines.clone())) {
        assert_eq!(masked, typed, "{line}\n{}", mask_secrets(line));
    }
}

#[test]
fn odd_text_keeps_its_lines_and_causes_no_panic() {
    #[rustfmt::skip]
    let pieces = [
        "TOKEN=", "--password ", "x://", "-u ", "Authorization:", "Bearer ", "\"secret\":", "mysql ",
        "-p", "'", "\"", "\\", "$", "é", "\u{a0}", "@", ":", " ", "\n", "a", "(", ";",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..20_000 {
        let text: String = (0..8).map(|_| random.choice(pieces).unwrap()).collect();
        let newlines = |text: &str| text.matches('\n').count();
        assert_eq!(newlines(&mask_secrets(&text)), newlines(&text), "{text:?}");
    }
}

#[test]
fn no_secret_reaches_the_disk() {
    let (root, ledger) = fresh();
    let line = || "TOKEN=hunter2 pytest".to_owned();
    let records = [
        Record::Check(run(&line())),
        Record::Unrecognised { command: line() },
        Record::NoTest {
            command: line(),
            why: line(),
        },
        Record::Allowed { command: line() },
        Record::Blocked {
            lacking: None,
            command: line(),
            reason: line(),
        },
        notice(&line()),
    ];
    for (at, record) in (0..).zip(records) {
        ledger.append(&entry(at, record)).unwrap();
    }
    ledger
        .begin_call(&Call {
            command: line(),
            ..call("a")
        })
        .unwrap();
    ledger
        .note_fault(&Fault {
            cause: line(),
            ..fault()
        })
        .unwrap();
    let bytes: Vec<u8> = files(root.path()).flat_map(|(_, bytes)| bytes).collect();
    let stored = String::from_utf8(bytes).unwrap();
    assert!(!stored.contains("hunter2"));
    assert_eq!(stored.matches("TOKEN=REDACTED pytest").count(), 11);
}
