//! How each client is set up, started, and asked to use its tools.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use super::api::Reply;
use super::model::{ERRAND, Line, Model, TASK};
use super::process::Running;
use super::script::{Act, Heard, Turn};
use sage_harness::{Room, tool_folder};

const MCP_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/mcp_server.py");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Hermes,
    Opencode,
}

/// What the person does once a turn has ended.
pub enum Cue {
    Prompt(&'static str),
    /// A shell line, after which the client begins a turn by itself.
    Run(&'static str),
}

/// One launch of a client. Only Claude Code takes `cues` and `args`.
pub struct Launch<'a> {
    pub client: Client,
    pub room: &'a Room,
    pub prompt: &'a str,
    pub cues: &'a [Cue],
    pub args: &'a [&'a str],
    /// Whether the client gets `mcp_server.py`, as the server `files`.
    pub mcp_server: bool,
}

impl Client {
    /// Its program, its tool in `scripts/extra-tools.txt`, and its `--host`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn launch(self, room: &Room) -> Launch<'_> {
        Launch {
            client: self,
            room,
            prompt: "Please go on.",
            cues: &[],
            args: &[],
            mcp_server: false,
        }
    }

    fn reply(self, act: &Act, room: &Room) -> Reply {
        use Client::{Claude, Codex, Copilot, Gemini, Hermes, Opencode};
        let (tool, input) = match (act, self) {
            (Act::Say(text), _) => return Reply::Text(text.clone()),
            (Act::Shell(line), Claude) => ("Bash", json!({"command": line, "timeout": 600_000})),
            (Act::PowerShell(line), Claude) => ("PowerShell", json!({"command": line})),
            // Codex would go on after ten seconds, and leave the model to poll.
            (Act::Shell(line), Codex) => (
                "exec_command",
                json!({"cmd": line, "yield_time_ms": 600_000}),
            ),
            (Act::Shell(line), Copilot) => (
                "bash",
                json!({"command": line, "description": "Run", "initial_wait": 600}),
            ),
            (Act::Background(line), Copilot) => (
                "bash",
                json!({"command": line, "description": "Run", "mode": "async"}),
            ),
            (Act::Collect, Copilot) => (
                "read_bash",
                json!({"shellId": TASK.to_string(), "delay": 600}),
            ),
            (Act::Mcp(name, input), Claude | Copilot | Gemini | Opencode) => {
                let server = match self {
                    Claude => "mcp__files__",
                    Gemini => "mcp_files_",
                    Copilot => "files-",
                    _ => "files_",
                };
                let (tool, input) = (format!("{server}{name}"), input.clone());
                return Reply::Call { tool, input };
            }
            (Act::Shell(line), Gemini) => ("run_shell_command", json!({"command": line})),
            (Act::Shell(line), Hermes) => ("terminal", json!({"command": line})),
            (Act::Shell(line), Opencode) => {
                ("bash", json!({"command": line, "description": "Run"}))
            }
            (Act::Background(line), Claude) => {
                ("Bash", json!({"command": line, "run_in_background": true}))
            }
            (Act::Background(line), Codex) => {
                ("exec_command", json!({"cmd": line, "yield_time_ms": 250}))
            }
            (Act::Background(line), Gemini) => (
                "run_shell_command",
                json!({"command": line, "is_background": true}),
            ),
            (Act::Background(line), Hermes) => {
                ("terminal", json!({"command": line, "background": true}))
            }
            (Act::Collect, Codex) => (
                "write_stdin",
                json!({"session_id": TASK, "yield_time_ms": 600_000}),
            ),
            (Act::Collect, Gemini) => ("list_background_processes", json!({})),
            (Act::Collect, Hermes) => (
                "process",
                json!({"action": "wait", "session_id": TASK.to_string()}),
            ),
            (Act::Create { name, text }, _) => {
                let path = room.repo().join(name);
                match self {
                    Claude => ("Write", json!({"file_path": path, "content": text})),
                    Codex => {
                        let patch = format!(
                            "*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch\n"
                        );
                        ("apply_patch", json!(patch))
                    }
                    Copilot => ("create", json!({"path": path, "file_text": text})),
                    Gemini => ("write_file", json!({"file_path": name, "content": text})),
                    Hermes => ("write_file", json!({"path": name, "content": text})),
                    Opencode => ("write", json!({"filePath": path, "content": text})),
                }
            }
            (Act::Delegate, Claude) => (
                "Agent",
                json!({"description": "Test", "prompt": ERRAND, "run_in_background": false}),
            ),
            (Act::Delegate, Copilot) => {
                let input = json!({"description": "Test", "name": "test", "prompt": ERRAND, "agent_type": "general-purpose"});
                ("task", input)
            }
            (Act::Delegate, Hermes) => ("delegate_task", json!({"goal": ERRAND})),
            (Act::Delegate, Opencode) => {
                let input =
                    json!({"description": "Test", "prompt": ERRAND, "subagent_type": "general"});
                ("task", input)
            }
            _ => panic!("no tool is known for {act:?} on {self:?}"),
        };
        let tool = tool.to_owned();
        Reply::Call { tool, input }
    }
}

impl Launch<'_> {
    /// Runs the client to its end, and fails unless the conversation went as `script` has it.
    #[track_caller]
    pub fn play(&self, script: &[Turn]) -> Heard {
        tool_folder(&self.client.name());
        // Some clients run commands in a login shell, whose profile sets the machine's own PATH.
        self.room
            .sh(r#"printf 'export PATH=%q\n' "$PATH" > ~/.profile"#);
        let mut delegated = false;
        let lines = script.iter().map(|turn| {
            let for_subagent = delegated;
            delegated = match turn.act {
                Act::Delegate => true,
                Act::Say(_) => delegated && turn.expects_text(),
                _ => delegated,
            };
            Line {
                reply: self.client.reply(&turn.act, self.room),
                for_subagent,
            }
        });
        let model = Model::serve(lines.collect());
        let ended = match self.client {
            Client::Claude => self.claude(&model),
            Client::Codex => self.codex(&model),
            Client::Copilot => self.copilot(&model),
            Client::Gemini => self.gemini(&model),
            Client::Hermes => self.hermes(&model),
            Client::Opencode => self.opencode(&model),
        };
        let heard = model.heard();
        eprintln!("{}", heard.transcript(script));
        let faults: Vec<_> = heard.fault(script).into_iter().chain(ended.err()).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
        heard
    }

    fn command(&self, model: &Model) -> Command {
        let mut command = self.room.process(&self.client.name());
        // Whatever else the client would fetch goes to the model too, which refuses it.
        command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &model.url)));
        command.env("NO_PROXY", "127.0.0.1,localhost");
        command
    }

    fn mcp_servers(&self) -> Value {
        match self.mcp_server {
            true => json!({"files": {"command": "python3", "args": [MCP_SERVER]}}),
            false => json!({}),
        }
    }

    fn start(&self, command: &mut Command) -> Running {
        Running::start(command, self.room.root().join("client.log"))
    }

    /// Adds to a file in the room's home, which `install` may have begun.
    fn configure(&self, name: &str, text: &str) {
        let path = self.room.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let file = OpenOptions::new().create(true).append(true).open(&path);
        writeln!(file.unwrap(), "{text}").unwrap();
    }

    fn claude(&self, model: &Model) -> Result<(), String> {
        let mut client = self.start(
            self.command(model)
                .args(["-p", "--verbose", "--permission-mode", "default"])
                .args([
                    "--input-format",
                    "stream-json",
                    "--output-format",
                    "stream-json",
                ])
                .args(["--allowedTools", "Bash,PowerShell,Write,Agent,mcp__files"])
                .args([
                    "--mcp-config",
                    &json!({"mcpServers": self.mcp_servers()}).to_string(),
                ])
                .args(self.args)
                .env("ANTHROPIC_API_KEY", "dummy")
                .env("ANTHROPIC_BASE_URL", &model.url)
                .env("CLAUDE_CODE_TMPDIR", self.room.root().join("tmp"))
                .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        );
        let prompt = |text| {
            json!({"type": "user", "message": {"role": "user", "content": text}}).to_string()
        };
        let turns = |output: &str| output.matches(r#""type":"result""#).count();
        client.send(&prompt(self.prompt));
        for (earlier, cue) in self.cues.iter().enumerate() {
            client.wait_for(|output| turns(output) > earlier)?;
            match cue {
                Cue::Prompt(text) => client.send(&prompt(text)),
                Cue::Run(line) => drop(self.room.sh(line)),
            }
        }
        client.wait_for(|output| turns(output) > self.cues.len())?;
        client.finish()
    }

    fn codex(&self, model: &Model) -> Result<(), String> {
        let (url, repo) = (&model.url, json!(self.room.repo()));
        let config = format!(
            "model = 'gpt-5.5'\nmodel_provider = 'mock'\n\
             [model_providers.mock]\nname = 'mock'\nbase_url = '{url}/v1'\n\
             env_key = 'MOCK_KEY'\nwire_api = 'responses'\n\
             [projects.{repo}]\ntrust_level = 'trusted'"
        );
        self.configure(".codex/config.toml", &config);
        let mut command = self.command(model);
        // A person approves hooks in the interactive client; this flag is for unattended runs.
        command.args([
            "exec",
            "--dangerously-bypass-hook-trust",
            "-s",
            "danger-full-access",
        ]);
        self.start(command.arg(self.prompt).env("MOCK_KEY", "dummy"))
            .finish()
    }

    fn copilot(&self, model: &Model) -> Result<(), String> {
        let trust = json!({"trustedFolders": [self.room.repo()]});
        self.configure(".copilot/config.json", &trust.to_string());
        let servers = json!({"mcpServers": self.mcp_servers()});
        self.configure(".copilot/mcp-config.json", &servers.to_string());
        let mut command = self.command(model);
        command.args(["--allow-all", "-p", self.prompt]).envs([
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_MODEL", "claude-sonnet-4.5"),
            ("COPILOT_PROVIDER_TYPE", "anthropic"),
            ("COPILOT_PROVIDER_API_KEY", "dummy"),
            ("COPILOT_PROVIDER_BASE_URL", &model.url),
        ]);
        self.start(&mut command).finish()
    }

    fn gemini(&self, model: &Model) -> Result<(), String> {
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "mcpServers": self.mcp_servers(),
        });
        self.configure(".gemini/settings.json", &settings.to_string());
        let trusted = format!(r#"{{{}: "TRUST_FOLDER"}}"#, json!(self.room.repo()));
        self.configure(".gemini/trustedFolders.json", &trusted);
        let mut command = self.command(model);
        command.args(["-m", "gemini-2.5-pro", "--yolo", "-p", self.prompt]);
        command
            .env("GEMINI_API_KEY", "dummy")
            .env("GOOGLE_GEMINI_BASE_URL", &model.url);
        self.start(&mut command).finish()
    }

    fn hermes(&self, model: &Model) -> Result<(), String> {
        // Hermes' own nudge would come ahead of ours.
        let config = format!(
            "model: {{provider: custom, default: mock, base_url: '{}/v1', api_key: dummy, context_length: 200000}}\n\
             security: {{tirith_enabled: false, allow_lazy_installs: false}}\n\
             agent: {{verify_on_stop: false}}",
            model.url
        );
        self.configure(".hermes/config.yaml", &config);
        let mut command = self.command(model);
        command.args([
            "chat",
            "-Q",
            "--yolo",
            "-t",
            "terminal,file,delegation",
            "-q",
            self.prompt,
        ]);
        self.start(&mut command).finish()
    }

    /// Under a server, since `opencode run` by itself exits before a nudge can be sent.
    fn opencode(&self, model: &Model) -> Result<(), String> {
        let config = json!({
            "model": "mock/mock", "permission": "allow", "autoupdate": false,
            "mcp": {"files": {"type": "local", "command": ["python3", MCP_SERVER], "enabled": self.mcp_server}},
            "provider": {"mock": {
                "npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
                "options": {"baseURL": format!("{}/v1", model.url), "apiKey": "dummy"},
            }},
        });
        self.configure(".config/opencode/opencode.json", &config.to_string());
        let offline = [
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("npm_config_offline", "true"),
        ];
        let mut server = self.start(
            self.command(model)
                .envs(offline)
                .args(["serve", "--port", "0"]),
        );
        let address = |output: &str| {
            let (line, _) = output.split_once("listening on ")?.1.split_once('\n')?;
            Some(line.trim().to_owned())
        };
        server.wait_for(|output| address(output).is_some())?;
        let url = address(&server.output()).unwrap_or_default();
        let mut run = self.command(model);
        run.envs(offline)
            .args(["run", "--attach", &url, self.prompt]);
        Running::start(&mut run, self.room.root().join("run.log")).finish()?;
        // A server has no end to wait for, so a turn beyond the script may go unseen.
        server.wait_for(|_| model.has_finished())
    }
}
