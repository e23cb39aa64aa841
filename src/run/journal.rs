use std::sync::Arc;

use squad_ports::{Finish, Timestamp};

use super::{Duty, StepId};
use crate::{
    attestation::Envelope,
    backlog::{Backlog, read_backlog},
    board::Waiver,
    budget::Usage,
    council::{
        Ballot, Unreadable,
        labels::{self, Label},
        read_ballot,
    },
    reasoning::possible_answers,
    review::{Flaw, Ruling, SeatAnswer},
    routing::triage::Triage,
};

/// What has happened in a run. It only grows.
#[derive(Debug, Clone, Default)]
pub struct Journal(pub Vec<Arc<Entry>>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Answer(Answer),
    /// What a person said at the pause before `wave`.
    Feedback {
        wave: usize,
        text: String,
    },
    /// Over the decision that the entries before it give.
    Signature(Envelope),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub step: StepId,
    pub text: String,
    pub cut: bool,
    /// What its datasources could not give.
    pub gaps: Vec<String>,
    /// Stored beside the text, so that no later parser can change a past verdict.
    pub reading: Reading,
    pub usage: Usage,
    /// `None` if a client's model wrote it. Old answers do not say.
    pub call: Option<Box<CallRecord>>,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
}

/// By which an answer can be traced to its provider.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CallRecord {
    /// The one that the provider says answered, or else the one that was asked.
    pub model: String,
    pub response_id: Option<String>,
    pub prompt_digest: String,
    /// Of the input tokens, those that were read from the provider's cache, and those that were written to it.
    pub cached_tokens: u64,
    pub cache_write_tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    Prose,
    Readiness(Readiness),
    Ballot(Result<Ballot, Unreadable>),
    Backlog(Option<Backlog>),
    Findings(SeatAnswer),
    /// `None` if the challenger's reply could not be read.
    Rulings(Option<Vec<Ruling>>),
    /// The error says why it gave no answer.
    Triage(Result<Triage, String>),
}

/// In order of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Ready,
    ReadyWithGaps,
    NotReady,
}

impl Reading {
    /// Not for a review's steps, whose answers are checked against their subject.
    pub fn of(duty: Duty, text: &str, finish: Finish) -> Self {
        match duty {
            Duty::Ballot => Self::Ballot(read_ballot(text, finish)),
            Duty::Backlog => Self::Backlog(read_backlog(text)),
            Duty::Triage => Self::Triage(Triage::read(text, finish)),
            Duty::Intake => {
                let [widest, narrowest] = possible_answers(text).map(read_readiness);
                Self::Readiness(widest.max(narrowest).unwrap_or(Readiness::ReadyWithGaps))
            }
            _ => Self::Prose,
        }
    }

    pub fn as_findings(&self) -> Option<&SeatAnswer> {
        if let Self::Findings(answer) = self { Some(answer) } else { None }
    }

    /// Whether its step needs no further turn.
    pub fn is_final(&self) -> bool {
        match self {
            Self::Findings(answer) => answer.is_last,
            other => !matches!(other, Self::Ballot(Err(_)) | Self::Backlog(None) | Self::Rulings(None)),
        }
    }
}

fn read_readiness(answer: &str) -> Option<Readiness> {
    let fields = labels::fields(answer);
    let verdicts =
        fields.iter().filter(|field| field.label == Label::Verdict && !field.in_prose).filter_map(|field| {
            let letters: String = field.value.to_lowercase().matches(char::is_alphabetic).collect();
            [
                ("notready", Readiness::NotReady),
                ("readywithgaps", Readiness::ReadyWithGaps),
                ("ready", Readiness::Ready),
            ]
            .into_iter()
            .find_map(|(name, readiness)| letters.starts_with(name).then_some(readiness))
        });
    verdicts.max()
}

impl Journal {
    pub fn push(&mut self, entry: Entry) {
        self.0.push(Arc::new(entry));
    }

    /// The journal as it stood when it had `len` entries.
    pub fn first(&self, len: usize) -> Self {
        Self(self.0.iter().take(len).cloned().collect())
    }

    pub fn all_answers(&self) -> impl Iterator<Item = &Answer> {
        self.0.iter().filter_map(|entry| match &**entry {
            Entry::Answer(answer) => Some(answer),
            Entry::Feedback { .. } | Entry::Signature(_) => None,
        })
    }

    pub fn envelope(&self) -> Option<&Envelope> {
        self.0
            .iter()
            .find_map(|entry| if let Entry::Signature(envelope) = &**entry { Some(envelope) } else { None })
    }

    /// One for each turn that `step` has taken.
    pub fn answers(&self, step: StepId) -> impl Iterator<Item = &Answer> {
        self.all_answers().filter(move |answer| answer.step == step)
    }

    /// The turns of a review's seat.
    pub fn seat_answers(&self, step: StepId) -> Vec<&SeatAnswer> {
        self.answers(step).filter_map(|answer| answer.reading.as_findings()).collect()
    }

    /// What triage said or why it failed, once it has ended.
    pub fn triage(&self) -> Option<Result<&Triage, &str>> {
        self.all_answers().find_map(|answer| match &answer.reading {
            Reading::Triage(triage) => Some(triage.as_ref().map_err(String::as_str)),
            _ => None,
        })
    }

    /// Whether `waiver` held at the latest answer. So a verdict never changes with the day on which it is read.
    pub(crate) fn is_within(&self, waiver: &Waiver) -> bool {
        self.all_answers().last().is_some_and(|answer| waiver.holds_at(answer.finished_at))
    }

    /// Why `reading` leaves a review's seat with no answer, if it does. Such a reading is never recorded.
    pub(super) fn fatal_flaw(&self, step: StepId, reading: &Reading) -> Option<Flaw> {
        reading.as_findings()?.fatal_flaw(&self.seat_answers(step))
    }

    /// The feedback given before `wave` began.
    pub fn feedback_up_to(&self, wave: usize) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |entry| match &**entry {
            Entry::Feedback { wave: before, text } if *before <= wave => Some(text.as_str()),
            _ => None,
        })
    }
}
