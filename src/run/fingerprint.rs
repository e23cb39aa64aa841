//! What an approval is bound to: the models, the board, the personas and what their datasources read.

use std::collections::HashMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use squad_ports::{Access, Source};

use super::{RunHeader, Terms};
use crate::Cast;

/// By persona's name. They are made once, since every step of a gated run is checked against them.
pub(crate) struct PersonaDigests {
    each: HashMap<String, String>,
    /// Of the roster and every persona, since triage may pick anyone.
    whole: String,
}

impl PersonaDigests {
    pub(crate) fn of(cast: &Cast) -> Self {
        let digests = cast.personas.iter().map(|(name, persona)| {
            let sources = Value::from_iter(persona.sources.iter().map(what_is_read));
            (name.clone(), digest(&json!([persona.prompt, sources])))
        });
        let each: HashMap<String, String> = digests.collect();
        let members = cast.roster.iter().map(|member| json!([member.role, member.member_name, member.agent]));
        let personas =
            cast.personas.iter().map(|(name, persona)| json!([name, each[name], persona.description]));
        Self { whole: digest(&members.chain(personas).collect()), each }
    }
}

impl Terms<'_> {
    /// Approvals of runs that are held now are bound to this, so the digest of a plan must not change between releases.
    pub(super) fn fingerprint(&self, run: &RunHeader) -> String {
        let plan = &run.plan;
        let models =
            self.models_of(run).flat_map(|model| [model.backend_id, &model.name.name, &model.name.location]);
        // What triage adds must leave the digest as it was.
        let (fixed, whole) = match plan.triage_step() {
            Some(triage) => (&plan.steps[..triage], Some(json!(self.digests.whole))),
            None => (&plan.steps[..], None),
        };
        let personas: Vec<_> = fixed.iter().map(|step| self.digests.each.get(&step.casting.agent)).collect();
        let board = self.cast.board.digest().map(Value::from);
        digest(&models.map(Value::from).chain([json!(personas)]).chain(whole).chain(board).collect())
    }
}

/// Headers are left out, so that a key can be rotated under a held run.
fn what_is_read(source: &Source) -> Value {
    match &source.access {
        Access::Http(address) => json!([address.url]),
        Access::Mcp { address, tools, arguments, question_as, .. } => {
            json!([address.url, tools, arguments, question_as])
        }
        Access::Unusable(_) => Value::Null,
    }
}

fn digest(parts: &Value) -> String {
    hex::encode(Sha256::digest(parts.to_string()))
}
