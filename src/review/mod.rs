//! A review judges a subject as it stands: pin, read, check, challenge, verdict.
//!
//! Models propose findings. Code finds their quotes, merges them and computes the verdict.

mod challenge;
mod decision;
mod diff;
mod earlier;
mod finding;
pub(crate) mod lines;
mod lockfile;
mod lookup;
mod parts;
mod plan;
mod quote;
mod recheck;
mod reply;
mod schema;
mod seat;
mod seating;
mod service;
mod sources;
mod subject;
mod surroundings;
mod turn;

use std::{borrow::Cow, collections::BTreeMap};

pub use challenge::{Challenge, Ruling};
pub use decision::{Decision, Finding, Lowering, Statement, Waiving};
pub(crate) use decision::{docket, waiving};
pub use earlier::{Earlier, Since, Whereabouts};
pub(crate) use finding::id_of_objection;
pub use finding::{Check, Place, Raised, Severity, finding_id};
pub use lookup::Served;
pub use parts::{Part, Piece};
pub use plan::Room;
pub(crate) use plan::replan;
pub use quote::find_quote;
pub use recheck::{Carried, FollowUp, Recheck, Rechecked};
pub use reply::Flaw;
pub(crate) use reply::limits;
pub(crate) use schema::{baseline_schema, challenge_schema, findings_schema};
pub use seat::{LOOKUP_TURNS, SeatAnswer};
pub(crate) use service::AnswerChecker;
pub use service::{Judges, ReviewOrder, Reviews, Selection};
pub use subject::{Kind, Subject, shown_path};
pub use surroundings::{ShownLine, Surroundings};
pub use turn::check_reply;

use crate::{Cast, Persona, Uncast, board::Standard, run::Plan};

/// All that a review rests on, fixed at its admission.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pinned {
    pub subject: Subject,
    /// A seat reads each in a step of its own.
    pub parts: Vec<Part>,
    pub room: Room,
    /// The personas' words by name. A local review pins them, since they may be in no cast of a process.
    pub personas: BTreeMap<String, String>,
    /// Those of its seats, likewise. With `None` they are the process's, to which the approval is bound.
    pub standards: Option<Vec<Standard>>,
    /// The files by which the change would alter its own judges.
    pub board_changes: Vec<String>,
}

impl Pinned {
    /// Keeps the personas and standards that `plan` needs of `cast`.
    fn pin_judges(&mut self, plan: &Plan, cast: &Cast) -> Result<(), Uncast> {
        for step in &plan.steps {
            let persona = cast.persona(&step.casting)?;
            self.personas.entry(persona.name.clone()).or_insert_with(|| persona.prompt.clone());
        }
        let is_given =
            |standard: &&Standard| plan.board.iter().any(|board| board.standards.contains(&standard.path));
        self.standards = Some(cast.board.standards.iter().filter(is_given).cloned().collect());
        Ok(())
    }

    /// `configured` is the process's own persona of that name, whose datasources are the operator's and so stay.
    pub(crate) fn persona<'a>(&self, name: &str, configured: Option<&Persona>) -> Option<Cow<'a, Persona>> {
        Some(Cow::Owned(Persona {
            name: name.into(),
            description: String::new(),
            path: String::new(),
            prompt: self.personas.get(name)?.clone(),
            sources: configured.map(|persona| persona.sources.clone()).unwrap_or_default(),
        }))
    }
}
