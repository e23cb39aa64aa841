//! The Dead Simple Signing Envelope, version 1.

use serde::{Deserialize, Serialize};
use squad_ports::signing::{PublicKey, Signer};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    #[serde(with = "crate::base64_text")]
    pub(super) payload: Vec<u8>,
    signatures: Vec<Signature>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Signature {
    keyid: String,
    #[serde(with = "crate::base64_text")]
    sig: Vec<u8>,
}

impl Envelope {
    pub(super) fn new(payload: Vec<u8>, signer: &dyn Signer) -> Self {
        let mut envelope = Self { payload_type: PAYLOAD_TYPE.into(), payload, signatures: Vec::new() };
        let sig = signer.sign(&envelope.signed_bytes());
        envelope.signatures.push(Signature { keyid: signer.public_key().id().into(), sig });
        envelope
    }

    /// Of the key that it says it was signed with.
    pub(super) fn key_id(&self) -> &str {
        self.signatures.first().map_or("", |signature| &signature.keyid)
    }

    pub(super) fn names(&self, key: &dyn PublicKey) -> bool {
        self.signatures.iter().any(|signature| signature.keyid == key.id())
    }

    pub(super) fn is_signed_by(&self, key: &dyn PublicKey) -> bool {
        let message = self.signed_bytes();
        self.payload_type == PAYLOAD_TYPE
            && self.signatures.iter().any(|it| it.keyid == key.id() && key.verifies(&message, &it.sig))
    }

    /// The specification's pre-authentication encoding.
    fn signed_bytes(&self) -> Vec<u8> {
        let Self { payload_type, payload, .. } = self;
        [format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len()).as_bytes(), payload]
            .concat()
    }
}
