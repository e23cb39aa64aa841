//! Whether a stored run is still the one that was signed.

use squad_ports::{TenantId, signing::PublicKey};

use super::{Attested, facts::Inputs, statement};
use crate::{
    Brief,
    decision::Closure,
    run::{Action, AuditEvent, Journal, RunHeader, State},
    text::{comma_list, first_chars},
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum SignatureCheck {
    /// There is nothing to sign, or this process signs nothing.
    #[default]
    NotExpected,
    /// This process signs its decisions, and this one has no signature.
    Missing,
    Valid {
        key_id: String,
    },
    /// The run is what its statement says, but this process lacks the key that would show who signed that.
    Unchecked {
        key_id: String,
    },
    /// In these parts.
    Differs(Vec<&'static str>),
}

impl SignatureCheck {
    /// Without `brief`, the request's text and the subject go unchecked.
    pub(crate) fn of(
        tenant: &TenantId,
        header: &RunHeader,
        journal: &Journal,
        brief: Option<&Brief>,
        key: Option<&dyn PublicKey>,
    ) -> Self {
        let Some(envelope) = journal.envelope() else {
            return match header.is_signed {
                true => Self::Differs(vec!["signature"]),
                false if key.is_some() && header.state == State::Completed && header.verdict.is_some() => {
                    Self::Missing
                }
                false => Self::NotExpected,
            };
        };
        let key = key.filter(|key| envelope.names(*key));
        let Some(signed) =
            statement::read(envelope).filter(|_| key.is_none_or(|key| envelope.is_signed_by(key)))
        else {
            return Self::Differs(vec!["signature"]);
        };
        let inputs = brief.map_or_else(|| signed.inputs.clone(), Inputs::of);
        let mut parts = signed.differences(&Attested::of(tenant, header, journal, inputs));
        parts.extend((header.state != State::Completed).then_some("outcome"));
        let key_id = first_chars(envelope.key_id(), 64);
        match key {
            _ if !parts.is_empty() => Self::Differs(parts),
            Some(_) => Self::Valid { key_id },
            None => Self::Unchecked { key_id },
        }
    }

    /// The audit must tell of the same approver and verdict as `run`, which were signed, and of each of its closures.
    pub(crate) fn with_audit(self, run: &RunHeader, audit: &[AuditEvent]) -> Self {
        let last = |action| audit.iter().rfind(|event| event.action == action);
        let approval = run.gate.as_ref().and_then(|gate| gate.decision.as_ref());
        let has_approval = last(Action::Approved).map(|it| (&it.by, &it.by_name, &it.comment))
            == approval.map(|it| (&it.by, &it.by_name, &it.comment));
        // A verdict that an earlier release gave has no event.
        let has_verdict = last(Action::Decided).is_none_or(|event| event.verdict == run.verdict);
        let has_event = |closure: &Closure| {
            audit.iter().any(|event| {
                event.action == closure.resolution.into() && event.conditions.contains(&closure.id)
            })
        };
        match self {
            Self::Valid { .. } | Self::Unchecked { .. }
                if !(has_approval && has_verdict && run.closures.iter().all(has_event)) =>
            {
                Self::Differs(vec!["audit"])
            }
            check => check,
        }
    }

    pub fn differs(&self) -> bool {
        matches!(self, Self::Differs(_))
    }

    /// What must be said wherever the run is shown.
    pub fn caution(&self) -> Option<String> {
        let Self::Differs(parts) = self else { return None };
        Some(format!(
            "This run was changed after it was signed: it differs in its {}. Do not rely on what is shown of it.",
            comma_list(parts)
        ))
    }

    /// In a few words, for the facts of a record.
    pub fn summary(&self) -> Option<String> {
        Some(match self {
            Self::NotExpected => return None,
            Self::Missing => "none".into(),
            Self::Valid { key_id } => format!("valid, by the key {key_id:.16}"),
            Self::Unchecked { key_id } => format!("not checked, since the key {key_id:.16} is not set here"),
            Self::Differs(parts) => format!("DOES NOT MATCH ({})", comma_list(parts)),
        })
    }
}
