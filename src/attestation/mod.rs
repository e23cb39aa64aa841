//! Signed decisions: an in-toto statement in a DSSE envelope, made in the commit that completes a run.

mod check;
mod envelope;
pub(crate) mod facts;
mod statement;

pub use check::SignatureCheck;
pub use envelope::Envelope;
pub use facts::{Attested, AttestedSubject};
pub(crate) use statement::sign;
pub use statement::{Unverified, verify};
