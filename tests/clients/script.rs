//! What the scripted model does, turn by turn, and what it must hear in return.

#[derive(Clone, Debug)]
pub enum Act {
    Shell(String),
    /// A line for Claude Code's PowerShell tool.
    PowerShell(String),
    /// A command that the client is to leave running.
    Background(String),
    /// Asks the client how the background command ended.
    Collect,
    /// A new file, through the client's own edit tool.
    Create {
        name: String,
        text: String,
    },
    /// A tool of `mcp_server.py`, and its input.
    Mcp(&'static str, serde_json::Value),
    /// Starts a subagent, which takes the turns of the script up to a `Say` that expects no reply.
    Delegate,
    /// Text with no tool call, which ends the turn unless a hook objects.
    Say(String),
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub act: Act,
    /// Texts that the next request must have, or must not.
    expected: Vec<(&'static str, bool)>,
}

pub fn act(act: Act) -> Turn {
    Turn {
        act,
        expected: Vec::new(),
    }
}

pub fn sh(line: &str) -> Turn {
    act(Act::Shell(line.into()))
}

pub fn create(name: &str, text: &str) -> Turn {
    act(Act::Create {
        name: name.into(),
        text: text.into(),
    })
}

pub fn say(text: &str) -> Turn {
    act(Act::Say(text.into()))
}

impl Turn {
    pub fn hears(mut self, text: &'static str) -> Self {
        self.expected.push((text, true));
        self
    }

    pub fn expects_text(&self) -> bool {
        self.expected.iter().any(|(_, wanted)| *wanted)
    }

    pub fn does_not_hear(mut self, text: &'static str) -> Self {
        self.expected.push((text, false));
        self
    }
}

/// What was new in each request: the first before the script's first turn, and so on.
pub struct Heard(pub Vec<String>);

impl Heard {
    /// How the conversation strayed from `script`, if it did. It must have had just those turns.
    pub fn fault(&self, script: &[Turn]) -> Option<String> {
        for (turn, reply) in script.iter().zip(self.0.iter().skip(1)) {
            for &(text, wanted) in &turn.expected {
                if reply.contains(text) != wanted {
                    let fault = if wanted { "did not hear" } else { "heard" };
                    return Some(format!("after {:?} the model {fault} {text:?}", turn.act));
                }
            }
        }
        let (turns, scripted) = (self.0.len(), script.len());
        (turns != scripted).then(|| format!("the model had {turns} turns, not {scripted}"))
    }

    pub fn transcript(&self, script: &[Turn]) -> String {
        let mut text = String::new();
        for (index, heard) in self.0.iter().enumerate() {
            let act = script.get(index).map(|turn| &turn.act);
            let end = heard.floor_char_boundary(heard.len().saturating_sub(1500));
            text += &format!("<- {}\n-> {act:?}\n", &heard[end..]);
        }
        text
    }
}
