//! A board says who votes, and by what: its seats, the rules that add more, its standards and its waivers.

mod builtin;
mod changes;
mod rule;
mod seats;
mod standard;
mod waiver;

use std::collections::BTreeMap;

pub use changes::FILE_NAMES;
pub use rule::{Material, PathPatterns, Rule};
pub(crate) use seats::Seats;
use serde_json::json;
use sha2::{Digest, Sha256};
pub use standard::{Citation, Standard};
pub(crate) use standard::{for_seat, require_room};
pub use waiver::Waiver;

use crate::{ModelChoice, Persona, Role};

/// The default is the built-in board, which has no file.
#[derive(Debug, Clone, Default)]
pub struct Board {
    /// `None` for the built-in one.
    pub origin: Option<Origin>,
    /// The seats for a change. With none, the usual ones sit.
    pub reviewers: Vec<Role>,
    /// The same for documents, and for a council.
    pub council: Vec<Role>,
    pub rules: Vec<Rule>,
    pub standards: Vec<Standard>,
    /// For seats, and for the challenger.
    pub models: BTreeMap<Role, ModelChoice>,
    /// Where each is written. Whether it exists is known only where models are called.
    pub model_lines: Vec<(u64, ModelChoice)>,
    pub waivers: Vec<Waiver>,
    pub skips_challenge: bool,
    /// The files and folders that it was made from.
    pub sources: Vec<String>,
    /// Its folder from the top of the repository under review, if it is below that.
    pub place: String,
    /// Why the board that should sit could not be read. Nothing is routed without it.
    pub fault: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    /// Such as `squad.yml at 3f2a1bc`.
    pub name: String,
    pub digest: String,
}

/// What a run keeps of the board under which it was planned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AppliedBoard {
    pub origin: Origin,
    /// The paths of those that its seats are given.
    pub standards: Vec<String>,
    pub waivers: Vec<Waiver>,
}

impl Board {
    pub const BUILTIN: &str = "built-in";
    /// How many roles a board may seat, through all its lists and rules together.
    pub const MAX_SEATS: usize = 32;

    /// Gives it its origin. The digest is of what it means, so comments and layout make no difference.
    pub fn named<'a>(self, name: &str, agents: impl Iterator<Item = (&'a Role, &'a Persona)>) -> Self {
        let Self { reviewers, council, rules, standards, models, waivers, skips_challenge, .. } = &self;
        let meaning = json!([
            reviewers,
            council,
            Vec::from_iter(rules.iter().map(|rule| json!([rule.paths.written(), rule.words, rule.seats]))),
            Vec::from_iter(standards.iter().map(|standard| json!([
                standard.path,
                standard.text,
                standard.seats
            ]))),
            Vec::from_iter(models.iter().map(|(role, model)| json!([role, model.name()]))),
            Vec::from_iter(waivers.iter().map(|waiver| json!([waiver.id, waiver.why, waiver.until]))),
            skips_challenge,
            Vec::from_iter(agents.map(|(role, persona)| json!([role, persona.name, persona.prompt]))),
        ]);
        let digest = format!("sha256:{}", hex::encode(Sha256::digest(meaning.to_string())));
        Self { origin: Some(Origin { name: name.into(), digest }), ..self }
    }

    /// What a result calls it.
    pub fn label(&self) -> &str {
        self.origin.as_ref().map_or(Self::BUILTIN, |origin| &origin.name)
    }

    pub fn digest(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| origin.digest.as_str())
    }

    /// `path`, which is from the top of the repository, from this board's own folder below that.
    fn own_path<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(&self.place)?.strip_prefix('/').filter(|_| !self.place.is_empty())
    }

    /// The model that serves `seat`, where the run's own is `usual`.
    pub(crate) fn model(&self, seat: &Role, usual: ModelChoice) -> ModelChoice {
        self.models.get(seat).cloned().unwrap_or(usual)
    }

    /// Those of the standards that any of `seats` is given.
    pub(crate) fn standards_of<'a>(&'a self, seats: &'a [&Role]) -> impl Iterator<Item = &'a Standard> {
        self.standards.iter().filter(|standard| seats.iter().any(|seat| standard.is_for(seat)))
    }
}
