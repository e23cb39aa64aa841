//! A review judges a subject as it stands: pin, read, check, challenge, verdict.
//!
//! Models propose findings. Code finds their quotes, merges them and computes the verdict.

mod challenge;
mod decision;
mod diff;
mod finding;
mod lines;
mod lockfile;
mod lookup;
mod parts;
mod plan;
mod quote;
mod reply;
mod schema;
mod seat;
mod service;
mod sources;
mod subject;
mod turn;

use std::{borrow::Cow, collections::BTreeMap};

pub use challenge::{Challenge, Ruling};
pub(crate) use decision::docket;
pub use decision::{Decision, Finding, Lowering, Statement};
pub use finding::{Check, Place, Raised, Severity};
pub use lookup::Served;
pub use parts::{Part, Piece};
pub use plan::Room;
pub use quote::find_quote;
pub use reply::Flaw;
pub(crate) use schema::{challenge_schema, findings_schema};
pub use seat::{LOOKUP_TURNS, SeatAnswer};
pub(crate) use service::AnswerChecker;
pub use service::{BaseCast, Forecast, ReviewOrder, Reviews, Selection};
pub use subject::{Kind, Subject, shown_path};

use crate::Persona;

/// All that a review rests on, fixed at its admission.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pinned {
    pub subject: Subject,
    /// A seat reads each in a step of its own.
    pub parts: Vec<Part>,
    pub room: Room,
    /// The personas' words by name, where they are the base commit's and so in no cast of a process.
    pub personas: BTreeMap<String, String>,
}

impl Pinned {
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
