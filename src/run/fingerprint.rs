//! What an approval is bound to: the models, the personas and what their datasources read.

use std::collections::HashMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use squad_ports::{Access, Source};

use super::{Plan, Terms};
use crate::Cast;

/// By persona's name. They are made once, since every step of a gated run is checked against them.
pub(crate) struct PersonaDigests(HashMap<String, String>);

impl PersonaDigests {
    pub(crate) fn of(cast: &Cast) -> Self {
        let digests = cast.personas.iter().map(|(name, persona)| {
            let sources = Value::from_iter(persona.sources.iter().map(what_is_read));
            (name.clone(), digest(&json!([persona.prompt, sources])))
        });
        Self(digests.collect())
    }
}

impl Terms<'_> {
    /// Approvals of runs that are held now are bound to this, so the digest of a plan must not change between releases.
    pub(super) fn fingerprint(&self, plan: &Plan) -> String {
        let models =
            self.models.values().flat_map(|model| [model.backend_id, &model.name.name, &model.name.location]);
        let personas: Vec<_> =
            plan.steps.iter().map(|step| self.digests.0.get(&step.casting.agent)).collect();
        digest(&models.map(Value::from).chain([json!(personas)]).collect())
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
