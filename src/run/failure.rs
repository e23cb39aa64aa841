use std::fmt;

use super::StepId;

/// Why a run failed. It can be retried from `step`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub code: FailureCode,
    pub message: String,
    pub step: StepId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureCode {
    MonthCeiling,
    RunCeiling,
    RoleNotResolvable,
    ModelUnavailable,
    ModelReplyLost,
    ModelRefused,
    ModelTimeout,
    PromptFiltered,
    AnswerFiltered,
    AnswerEmpty,
    AnswerUnreadable,
    StandardsTooLarge,
    BoardChanged,
    PromptTooLarge,
    PromptTruncated,
}

impl FailureCode {
    /// The stable name by which programs know it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MonthCeiling => "cost_ceiling",
            Self::RunCeiling => "run_cost_ceiling",
            Self::RoleNotResolvable => "role_not_resolvable",
            Self::ModelUnavailable => "model_unavailable",
            Self::ModelReplyLost => "model_reply_lost",
            Self::ModelRefused => "model_refused",
            Self::ModelTimeout => "model_timeout",
            Self::PromptFiltered => "prompt_filtered",
            Self::AnswerFiltered => "answer_filtered",
            Self::AnswerEmpty => "answer_empty",
            Self::AnswerUnreadable => "answer_unreadable",
            Self::StandardsTooLarge => "standards_too_large",
            Self::BoardChanged => "board_changed",
            Self::PromptTooLarge => "prompt_too_large",
            Self::PromptTruncated => "prompt_truncated",
        }
    }

    /// Whether a cap stopped the run, and nothing went wrong.
    pub fn is_ceiling(self) -> bool {
        matches!(self, Self::MonthCeiling | Self::RunCeiling)
    }

    /// Whether it comes of this run's own text or answers, so that another run may well succeed.
    pub fn is_of_one_run(self) -> bool {
        match self {
            Self::RunCeiling
            | Self::PromptFiltered
            | Self::AnswerFiltered
            | Self::AnswerEmpty
            | Self::AnswerUnreadable
            | Self::PromptTooLarge
            | Self::PromptTruncated
            | Self::ModelTimeout => true,
            Self::MonthCeiling
            | Self::RoleNotResolvable
            | Self::ModelUnavailable
            | Self::ModelReplyLost
            | Self::ModelRefused
            | Self::StandardsTooLarge
            | Self::BoardChanged => false,
        }
    }

    /// Whether a limit stopped the run, of money or of size, which its requester can mend by sending less.
    pub fn is_limit(self) -> bool {
        self.is_ceiling() || matches!(self, Self::PromptTooLarge | Self::StandardsTooLarge)
    }
}

impl fmt::Display for FailureCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
