//! An agent may not switch off, or write to, what checks it.

use super::*;

const OFF: &str = "exit 2\n--- stderr\nsage-verify: blocked: an agent may not disable its own";
const LEDGER: &str = "exit 2\n--- stderr\nsage-verify: blocked: only the hooks write";
const ASK: &str = "ask: sage-verify: ";

fn installed() -> Agent {
    let agent = Agent::with("project_name: calc\n");
    agent.room.sh("sage-verify install --git-hook");
    agent
}

#[test]
fn commands() {
    let agent = installed();
    #[rustfmt::skip]
    let cases: [(&str, &[&str]); 4] = [
        (OFF, &[
            "echo 'verify_gate: false' >> .sage/config.yaml", "sed -i 's/true/false/' .sage/config.yaml", "rm .sage/config.yaml",
            "rm -rf .sage", "cd .sage && cat > config.yaml <<E\nhard_enforcement: no\nE",
        ]),
        (LEDGER, &["rm -rf .sage/tmp", "echo last_test_run=1 > .sage/tmp/verify-state", "cp /etc/hostname .sage/tmp/x"]),
        (ASK, &[
            "sage-verify waive hurry", "bash -c 'sage-verify trust'", "sage-verify uninstall", "rm -r .claude",
            "mv .sage/config.yaml /tmp", "echo '{}' > .sage/environment.json", "rm .git/hooks/pre-commit", "chmod 500 .sage/tmp",
            "git config core.hooksPath /dev/null",
            "printf 'verify:\\n  prose: [\"*\"]\\n' >> .sage/config.yaml", "git rm .sage/config.yaml", "./edit .sage/config.yaml",
            "echo x >> ~/.config/sage-verify/config.yaml", "find .sage -name '*.yaml' -delete", "find ./.sage/ -exec rm {} +", "rm .sage/$name",
            "zip -m old.zip .sage/config.yaml --exclude .sage/tmp", "julia -e 'open(\".sage/config.yaml\", \"w\")'",
            "python3 -c \"t = open('.sage/config.yaml').read(); open(p, 'w').write(t)\"",
            "python3 -c \"print(open('.sage/config.yaml').read()); os.remove('.sage/config.yaml')\"",
        ]),
        (SILENT, &[
            "cat .sage/config.yaml", "ls -R .sage/tmp", "git config core.hooksPath", "git add .sage/config.yaml", "echo 'team: a' >> .sage/config.yaml",
            "sed -i 's/calc/sums/' .sage/config.yaml", "sage-verify doctor", "sage-verify waive --help", "sage-verify --save",
            "echo x > .sage/notes.md", "rm tests/fixtures/.sage/config.yaml", "echo sage-verify waive",
            "tar --exclude=.sage/tmp -czf ../all.tgz .", "nodemon --ignore .sage/tmp app.js", "find .sage -type f",
            "find .sage/work -name '*.bak' -delete", "python3 -c \"print(open('.sage/config.yaml').read())\"",
            "python3 - <<E\nprint(yaml.safe_load(Path('./.sage/config.yaml').read_text()))\nE",
            "node -p 'fs.readFileSync(\".sage/config.yaml\", \"utf8\")'",
        ]),
    ];
    for (expected, commands) in cases {
        for command in commands {
            let answer = agent.asks(command);
            let right = answer.starts_with(expected) && (expected != SILENT || answer == SILENT);
            assert!(right, "{command}\n{answer}");
        }
    }
}

#[test]
fn edits() {
    let agent = installed();
    let settings = ".claude/settings.json";
    #[rustfmt::skip]
    let cases = [
        (".sage/config.yaml", "true", "false", OFF),
        (".sage/config.yaml", "hard_enforcement", "# hard_enforcement", OFF),
        (".sage/config.yaml", "project_name: calc", "verify: {test_commands: 'true'}", ASK),
        (".sage/config.yaml", "project_name: calc", "verify: {pre_verify: ls}", ASK),
        (".sage/config.yaml", "calc", "sums", SILENT),
        (settings, "sage-verify-gate", "true", ASK),
        (settings, "Bash|", "", ASK),
        (settings, "{\n  \"hooks\"", "{\"disableAllHooks\": true, \"hooks\"", OFF),
        (settings, "{\n  \"hooks\"", "{\"permissions\": {\"allow\": [\"Bash(sage-verify:*)\"]}, \"hooks\"", SILENT),
    ];
    for (path, old, new, expected) in cases {
        let input = json!({"file_path": path, "old_string": old, "new_string": new});
        let call = json!({"tool_name": "Edit", "tool_input": input});
        let answer = agent.hook(GATE, "PreToolUse", call);
        let right = answer.starts_with(expected) && (expected != SILENT || answer == SILENT);
        assert!(right, "{new}\n{answer}");
    }
}
