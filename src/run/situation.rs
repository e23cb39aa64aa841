//! What a run's outcome leaves unsaid.

use std::{fmt, str::FromStr};

use serde::Serialize;

use super::{Duty, Ending, Journal, Next, Progress, RunHeader, State};
use crate::{Error, text::one_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Situation {
    /// It is running, and waits for a slot, a worker, or money that other calls have reserved.
    Queued,
    /// It is running, and a call that failed is being made again.
    Retrying,
    /// It is completed because intake turned the request back.
    NotReady,
}

impl Situation {
    /// `journal` matters only where [`Self::needs_journal`].
    pub fn of(header: &RunHeader, journal: Option<&Journal>) -> Option<Self> {
        if let Some(activity) = header.activity() {
            let is_starved = activity.starved_since.is_some() && activity.attempts.is_empty();
            return if activity.lease.is_none() || is_starved {
                Some(Self::Queued)
            } else {
                (!activity.setbacks.is_empty()).then_some(Self::Retrying)
            };
        }
        let journal = journal.filter(|_| Self::needs_journal(header))?;
        (*Progress::of(&header.plan, journal).next() == Next::End(Ending::NotReady)).then_some(Self::NotReady)
    }

    pub(crate) fn needs_journal(header: &RunHeader) -> bool {
        header.state == State::Completed
            && header.verdict.is_none()
            && header.plan.steps.iter().any(|step| step.duty == Duty::Intake)
    }
}

impl fmt::Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Queued => "queued",
            Self::Retrying => "retrying",
            Self::NotReady => "not-ready",
        })
    }
}

impl FromStr for Situation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("situation", [Self::Queued, Self::Retrying, Self::NotReady], text)
    }
}
