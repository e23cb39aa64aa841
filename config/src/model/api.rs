/// What a model is behind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    OpenAi,
    Azure,
    Responses,
    Anthropic,
    ClaudeCli,
    CodexCli,
    CopilotCli,
}

impl Api {
    pub const ALL: [Self; 7] = [
        Self::OpenAi,
        Self::Azure,
        Self::Responses,
        Self::Anthropic,
        Self::ClaudeCli,
        Self::CodexCli,
        Self::CopilotCli,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Azure => "azure",
            Self::Responses => "responses",
            Self::Anthropic => "anthropic",
            Self::ClaudeCli => "claude-cli",
            Self::CodexCli => "codex-cli",
            Self::CopilotCli => "copilot-cli",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|api| api.name().eq_ignore_ascii_case(name))
    }

    /// The command, if it is a vendor's program and no HTTP API.
    pub fn program(self) -> Option<&'static str> {
        self.name().strip_suffix("-cli")
    }

    pub fn is_program(self) -> bool {
        self.program().is_some()
    }
}
