//! The two things that are measured.

use std::fmt;

use crate::run::RunHeader;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arm {
    Board,
    /// One generic prompt: no standards, look-ups, second try at a quote or challenger.
    Baseline,
}

impl Arm {
    pub const BOTH: [Self; 2] = [Self::Board, Self::Baseline];

    /// `None` for a run that is real work. Only those leave conditions and are remembered.
    pub(crate) fn of(run: &RunHeader) -> Option<Self> {
        Self::BOTH.into_iter().find(|arm| arm.tool() == run.tool)
    }

    /// Its runs are stored under this name.
    pub(super) fn tool(self) -> &'static str {
        match self {
            Self::Board => "eval_board",
            Self::Baseline => "eval_baseline",
        }
    }
}

impl fmt::Display for Arm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Board => "board",
            Self::Baseline => "baseline",
        })
    }
}
