//! What a text means, and what is said of its faults.

use sage_config::{Config, EvidenceFrom, GitHookMode, OnStop, Require, Strictness};

use crate::{messages, read};

/// `text` gives the defaults as changed by `change`, with problems on exactly these lines.
#[track_caller]
fn check(text: &str, lines: &[usize], change: impl FnOnce(&mut Config)) {
    let (loaded, mut expected) = (read(text), Config::default());
    change(&mut expected);
    assert_eq!(loaded.config, expected, "{text}");
    let mut found: Vec<_> = loaded.problems.iter().filter_map(|p| p.line).collect();
    found.dedup();
    assert_eq!(found, lines, "{text}\n{:#?}", messages(&loaded));
}

fn on(config: &mut Config) {
    config.hard_enforcement = true;
}

fn strings<const N: usize>(items: [&str; N]) -> Vec<String> {
    items.map(str::to_owned).into()
}

#[test]
fn ordinary_ways_to_say_on() {
    for text in [
        "hard_enforcement: true",
        "\u{feff}hard_enforcement: true\r\n",
        "name: x\rhard_enforcement: true\r",
        "name: x\n\u{feff}hard_enforcement: true\n",
        "# a note\nhard_enforcement: True # another\n",
        "Hard_Enforcement : YES",
        "\"hard_enforcement\": 'true'",
        "hard_enforcement:\ton",
        "hard_enforcement:\n  true",
        "hard_enforcement: !!bool true",
        "  hard_enforcement: 1\n  verify:\n",
        "{\"hard_enforcement\": true}",
        "---\nname: x\n---\nhard_enforcement: true\n...\n",
        "strict: &strict true\nhard_enforcement: *strict",
        "hard_enforcement: nonsense\nhard_enforcement: false\nhard_enforcement: true",
    ] {
        check(text, &[], on);
    }
}

#[test]
fn ordinary_ways_to_say_off() {
    for text in [
        "",
        "# hard_enforcement: true",
        "hard_enforcement: No",
        "hard_enforcement: \"false\"",
        "hard_enforcement: true\nhard_enforcement: off",
        "note: |\n  hard_enforcement: true\n",
    ] {
        check(text, &[], |_| {});
    }
    check("verify_gate: false", &[], |c| c.verify_gate = false);
}

#[test]
fn sages_keys_are_none_of_our_business() {
    let text = "sage-version: \"1.3\"\nplatforms: [a, b]\ntdd_enforcement: true\nscope_gate: off\n\
                secrets_gate: true\nreview_loop:\n  mode: v2\n  code: x\n  mode: v1\n[a]: b\n\
                verified: true\n";
    check(text, &[], |_| {});
}

#[test]
fn every_setting_is_read() {
    let text = "verify:
  test_commands: [make check, ./t.sh]
  formatters: just fmt
  code:
  - docs/conf.py
  prose:
    - '*.txt'
    -
  REQUIRE: Full
  evidence: any
  git_hook: block
  push: off
  weakened: Block
  checks: ruff check
  on_stop: no
  claim_check: false
  verify_guidance: 'False'
  max_verify_nudges: '0'
  coding_instructions:
    - Be brief.
    - >
      Be
      kind.
";
    check(text, &[], |c| {
        c.test_commands = strings(["make check", "./t.sh"]);
        c.formatters = strings(["just fmt"]);
        (c.code, c.prose) = (strings(["docs/conf.py"]), strings(["*.txt"]));
        (c.require, c.evidence) = (Require::Full, EvidenceFrom::Any);
        (c.push, c.weakened) = (Strictness::Off, Strictness::Block);
        c.checks = strings(["ruff check"]);
        (c.git_hook, c.on_stop) = (GitHookMode::Block, OnStop::Off);
        (c.claim_check, c.verify_guidance, c.max_verify_nudges) = (false, false, 0);
        c.coding_instructions = "Be brief.\nBe kind.".to_owned();
    });
}

#[test]
fn the_last_duplicate_wins() {
    let keys = "verify:\n  require: full\n  require: any\n";
    check(keys, &[], |_| {});
    let blocks = "verify:\n  require: full\nverify:\n  evidence: any\n";
    check(blocks, &[], |c| c.evidence = EvidenceFrom::Any);
}

#[test]
fn a_slip_in_the_master_switch_leaves_it_on() {
    for (text, line) in [
        ("hard_enforcement: ture", 1),
        ("hard_enforcement: flase", 1),
        ("hard_enforcement:", 1),
        ("hard_enforcement: [true]", 1),
        ("hard_enforcement: “true”", 1),
        ("hard_enforcement: \"true", 1),
        ("hard_enforcement: true;", 1),
        ("hard_enforcement:true", 1),
        ("hard_enforcement:\u{a0}true", 1),
        ("hard_enforcement：true", 1),
        ("hard_enforcement = true", 1),
        ("hard_enforcement true", 1),
        ("- hard_enforcement: true", 1),
        ("hard_enforcment: true", 1),
        ("hard-enforcement: true", 1),
        ("hardEnforcement: true", 1),
        ("hard_enforce: yes", 1),
        ("verify:\n  hard_enforcement: true", 2),
        ("review:\n  mode: v2\n  hard_enforcement: true", 3),
        ("review:\n  mode:\n    hard_enforcement: true", 3),
        ("name: x\n  hard_enforcement: true", 2),
        ("name: x\n  hard_enforcement:true", 2),
        ("name: x\nhard_enforcement:true\n", 2),
        ("name: [x\nhard_enforcement: true", 2),
        ("name: x\n\thard_enforcement: true", 2),
    ] {
        check(text, &[line], on);
    }
}

#[test]
fn a_slip_switches_nothing_off() {
    for slip in [
        "verify_gate: flase",
        "verify_gat: false",
        "hard_enforcment: false",
        "verify: {verify_gate: false}",
        "verify: {hard_enforcement: false}",
        "verify: false",
    ] {
        check(&format!("hard_enforcement: true\n{slip}"), &[2], on);
    }
}

#[test]
fn a_bad_value_costs_only_itself() {
    let text = "verify:
  require: all
  evidence: any
  max_verify_nudges: -1
  test_commands:
    - npm run test: unit
    - make check
  code: ['a[', b]
  prose: {a: b}
";
    check(text, &[2, 4, 6, 8, 9], |c| {
        c.evidence = EvidenceFrom::Any;
        (c.test_commands, c.code) = (strings(["make check"]), strings(["b"]));
    });
}

#[test]
fn broken_yaml_costs_only_its_own_block() {
    let strict = |c: &mut Config| (c.hard_enforcement, c.require) = (true, Require::Full);
    let ours = "hard_enforcement: true\nverify:\n  require: full\n";
    check(&format!("name: a: b\n{ours}"), &[1], strict);
    check(&format!("{ours}  evidence: [any\n"), &[4], strict);
    check(&format!("{ours}   evidence: any\n"), &[4], on);
    check(&ours.replace("  ", "\t"), &[3], strict);
    check(&ours.replace("  ", "\u{a0}\u{a0}"), &[3], on);
    check(
        &format!("<<<<<<< HEAD\n{ours}=======\n>>>>>>> x\n"),
        &[2],
        strict,
    );
    check(&format!("{ours}  code:\n  - *.sql\n  - b\n"), &[5], |c| {
        strict(c);
        c.code = strings(["b"]);
    });
    check("a: b: c\nverify_gate: false\n", &[1], |c| {
        c.verify_gate = false
    });
}

#[test]
fn messages_name_the_line_the_cause_and_the_fix() {
    let text = "hard_enforcment: true
require: full
verfy:
  require: full
verify:
  test_command: make
  on-stop: false
  nudges: 2
  git_hook: \"no\\e[0m\"
  verify_gate: false
";
    let expected = [
        "line 1: unknown key `hard_enforcment`; did you mean `hard_enforcement`?",
        "line 2: `require` has no effect at the top level; indent it under `verify:`",
        "line 3: unknown key `verfy`; did you mean `verify`?",
        "line 6: unknown key `test_command` under `verify:`; did you mean `test_commands`?",
        "line 7: unknown key `on-stop` under `verify:`; did you mean `on_stop`?",
        "line 8: unknown key `nudges` under `verify:`; did you mean `max_verify_nudges`?",
        "line 9: `git_hook` cannot be `no\\u{1b}[0m`; write `run` or `block`",
        "line 10: `verify_gate` is under `verify`; write `verify_gate` at the top level, with no indent",
    ];
    assert_eq!(
        messages(&read(text)),
        expected.map(|rest| format!(".sage/config.yaml, {rest}"))
    );
    assert!(messages(&read("verify: {zzz: 1}"))[0].contains("the keys are test_commands, "));
    assert!(messages(&read("verify:\n  code: *.sql"))[0].ends_with("in quotes"));
}

#[test]
fn bombs_are_problems() {
    let mut aliases = "a0: &a0 [x, x]\n".to_owned();
    for n in 1..60 {
        aliases += &format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
    }
    for bomb in [
        aliases,
        format!("a: {}", "[".repeat(100_000)),
        "- ".repeat(100_000),
    ] {
        let loaded = read(&format!("{bomb}\nhard_enforcement: true\n"));
        assert!(loaded.config.hard_enforcement && loaded.problems.len() == 1);
    }
}

#[test]
fn no_single_slip_switches_the_gate_off_in_silence() {
    let text = "name: calc\nhard_enforcement: true\nverify:\n  require: full\n";
    let mut slips = 0;
    for at in 0..text.len() {
        let (before, after) = text.split_at(at);
        // A `#` makes a comment, which is a way to say off.
        for typed in (' '..='~')
            .filter(|&c| c != '#')
            .chain(['\t', '\n', '\u{a0}'])
        {
            let kept = &after[1..];
            for slip in [
                format!("{before}{typed}{after}"),
                format!("{before}{typed}{kept}"),
                format!("{before}{kept}"),
            ] {
                let loaded = read(&slip);
                let noticed = loaded.config.hard_enforcement || !loaded.problems.is_empty();
                assert!(noticed, "{slip:?}");
                slips += usize::from(!loaded.problems.is_empty());
            }
        }
    }
    assert!(slips > 1000);
}

#[test]
fn rubbish_never_hides_a_last_line_that_says_on() {
    #[rustfmt::skip]
    let pieces = [
        "verify:", "code:", "- ", "\n", "\n  ", "\n\t", "\r", "[", "]", "{", "\"", "'", "&a ", "*a",
        "|", ">", "é", "\u{85}", ": ", "? ", "---", "#", "!", "%", "\0",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..5000 {
        let rubbish: String = (0..8).map(|_| random.choice(pieces).unwrap()).collect();
        let text = format!("{rubbish}\nhard_enforcement: true\n");
        assert!(read(&text).config.hard_enforcement, "{text:?}");
        // Editing it may be refused, but must not panic or give a wrong answer.
        let on = sage_config::switched_on(&sage_config::switched_off(&text));
        assert!(
            on.iter().all(|on| read(on).config.hard_enforcement),
            "{text:?}"
        );
    }
}
