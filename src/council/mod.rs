//! The council: each seat votes alone, and code computes the verdict. The strictest vote wins.

mod ballot;
pub(crate) mod labels;
mod reading;
mod section;
mod values;

use std::fmt;

pub use ballot::{Ballot, Risk, Unreadable, Vote, ballot_schema};
pub use reading::read_ballot;
pub(crate) use reading::stands_alone;
pub use section::ballots_to_markdown;
use serde::{Deserialize, Serialize};

use crate::Casting;

/// In order of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    Go,
    #[serde(rename = "Go-With-Conditions")]
    GoWithConditions,
    Stop,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Go, Self::GoWithConditions, Self::Stop];
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Go => "Go",
            Self::GoWithConditions => "Go-With-Conditions",
            Self::Stop => "Stop",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Seat {
    pub casting: Casting,
    pub ballot: Result<Ballot, Unreadable>,
    /// What its datasources could not give.
    pub gaps: Vec<String>,
}

impl Seat {
    pub fn verdict(&self) -> Verdict {
        self.ballot.as_ref().map_or(Verdict::Stop, Ballot::verdict)
    }

    /// A seat that votes Conditional and lists nothing has its rationale for its condition.
    pub fn conditions(&self) -> Vec<String> {
        match &self.ballot {
            Ok(ballot) if ballot.vote == Vote::Conditional && ballot.conditions.is_empty() => {
                vec![ballot.rationale_or("it voted Conditional and named no condition; ask it which")]
            }
            Ok(ballot) => ballot.conditions.clone(),
            Err(_) => Vec::new(),
        }
    }

    /// Never empty for a seat whose vote is a Stop.
    pub fn blocking_issues(&self) -> Vec<String> {
        match &self.ballot {
            Ok(ballot) if ballot.verdict() == Verdict::Stop && ballot.blocking_issues.is_empty() => {
                vec![ballot.rationale_or("it stopped the run and gave no reason")]
            }
            Ok(ballot) => ballot.blocking_issues.clone(),
            Err(why) => vec![format!("it gave no readable ballot: {why}")],
        }
    }
}

/// A condition or a blocking issue, credited to the first seat that set it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    pub seat: Casting,
    pub text: String,
}

impl Objection {
    /// It follows from the words alone, so the same demand has the same id in another run.
    pub fn id(&self) -> String {
        crate::review::id_of_objection(&self.text)
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) {}", self.seat.agent, self.text)
    }
}

/// The ballots of one sitting, one for every seat.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tally {
    pub seats: Vec<Seat>,
}

impl Tally {
    pub fn verdict(&self) -> Verdict {
        self.seats.iter().map(Seat::verdict).max().unwrap_or(Verdict::Stop)
    }

    /// In seat order, without repeats.
    pub fn conditions(&self) -> Vec<Objection> {
        self.credited(Seat::conditions)
    }

    pub fn blocking_issues(&self) -> Vec<Objection> {
        self.credited(Seat::blocking_issues)
    }

    fn credited(&self, texts_of: fn(&Seat) -> Vec<String>) -> Vec<Objection> {
        let mut seen = std::collections::HashSet::new();
        let all = self.seats.iter().flat_map(|seat| {
            texts_of(seat).into_iter().map(|text| Objection { seat: seat.casting.clone(), text })
        });
        all.filter(|condition| seen.insert(condition.text.to_lowercase())).collect()
    }
}
