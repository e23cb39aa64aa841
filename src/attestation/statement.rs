//! The in-toto statement around the facts: how it is signed, and how it is verified with no store.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use squad_ports::{
    MAX_VALUE_BYTES, TenantId,
    signing::{PublicKey, Signer},
};

use super::{Attested, Envelope, facts::Inputs};
use crate::{
    council::Verdict,
    run::{Entry, Run, State},
    storage::Stored,
};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:squad-mcp:decision:v1";
/// In base64, and sealed, it must still fit one record.
const MAX_PAYLOAD_BYTES: usize = MAX_VALUE_BYTES / 2;
const TOO_LARGE: &str =
    "This decision is not signed: its findings are too large for one statement. Review less at a time.";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    subject: Value,
    predicate_type: String,
    predicate: <Attested as Stored>::Form,
}

/// Why a file proves nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unverified {
    #[error("it is no signed decision; get one with `squad-mcp runs export RUN --format attestation`")]
    NoEnvelope,
    #[error("it was signed with another key")]
    OtherKey,
    #[error("its signature does not fit its content, so it was changed after it was signed")]
    BadSignature,
    #[error(
        "it is signed, but is no decision that this squad-mcp can read; if a newer one made it, upgrade this one"
    )]
    NoDecision,
    #[error("the verdict that it states does not follow from the answers that it holds")]
    WrongVerdict,
    #[error(
        "it is about {0}, and so vouches for no commit; review a commit with `--head`, or with nothing uncommitted"
    )]
    NoCommit(String),
    #[error("it is about the commit {signed}, and not {wanted}")]
    OtherCommit { signed: String, wanted: String },
}

/// Signs `run` if it is complete, has a verdict and is not signed yet.
pub(crate) fn sign(run: &mut Run, tenant: &TenantId, signer: &dyn Signer) {
    if run.header.state != State::Completed || run.header.verdict.is_none() || run.header.is_signed {
        return;
    }
    let attested = Attested::of(tenant, &run.header, &run.journal, Inputs::of(&run.brief));
    let statement = Statement {
        kind: STATEMENT_TYPE.into(),
        subject: subject_of(&attested),
        predicate_type: PREDICATE_TYPE.into(),
        predicate: attested.to_form(),
    };
    let payload = json!(statement).to_string().into_bytes();
    if payload.len() > MAX_PAYLOAD_BYTES {
        run.header.plan.notes.push(TOO_LARGE.into());
        return;
    }
    run.journal.push(Entry::Signature(Envelope::new(payload, signer)));
    run.header.journal_len = run.journal.0.len();
    run.header.is_signed = true;
}

/// The verdict in the text of an envelope, and what it rests on. `commit` is a full id.
pub fn verify(
    text: &str,
    key: &dyn PublicKey,
    commit: Option<&str>,
) -> Result<(Verdict, Attested), Unverified> {
    let envelope: Envelope = serde_json::from_str(text).map_err(|_| Unverified::NoEnvelope)?;
    if !envelope.is_signed_by(key) {
        return Err(if envelope.names(key) { Unverified::BadSignature } else { Unverified::OtherKey });
    }
    let attested = read(&envelope).ok_or(Unverified::NoDecision)?;
    let verdict = attested.recomputed_verdict().filter(|verdict| attested.verdict == Some(*verdict));
    let verdict = verdict.ok_or(Unverified::WrongVerdict)?;
    let subject = attested.inputs.subject.as_ref();
    match (commit, subject.and_then(|subject| subject.commit.as_deref())) {
        (Some(_), None) => {
            Err(Unverified::NoCommit(subject.map_or("a request".into(), |subject| subject.title.clone())))
        }
        (Some(wanted), Some(signed)) if !signed.eq_ignore_ascii_case(wanted) => {
            Err(Unverified::OtherCommit { signed: signed.into(), wanted: wanted.into() })
        }
        _ => Ok((verdict, attested)),
    }
}

/// What the envelope says, whoever signed it.
pub(super) fn read(envelope: &Envelope) -> Option<Attested> {
    let Statement { kind, subject, predicate_type, predicate } =
        serde_json::from_slice(&envelope.payload).ok()?;
    let attested = Attested::from_form(predicate);
    (kind == STATEMENT_TYPE && predicate_type == PREDICATE_TYPE && subject == subject_of(&attested))
        .then_some(attested)
}

/// By which other tools match a statement to a thing.
fn subject_of(attested: &Attested) -> Value {
    let Inputs { request_digest, subject } = &attested.inputs;
    let (name, digest) =
        subject.as_ref().map_or(("request", request_digest), |subject| (&subject.title, &subject.digest));
    let mut digests = json!({ "sha256": digest.trim_start_matches("sha256:") });
    if let Some(commit) = subject.as_ref().and_then(|subject| subject.commit.as_deref()) {
        digests["gitCommit"] = commit.into();
    }
    json!([{ "name": name, "digest": digests }])
}
