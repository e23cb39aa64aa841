//! Ed25519 keys, in the PEM files that OpenSSL reads and writes.

use ed25519_dalek::{
    Signature, Signer as _, SigningKey, VerifyingKey,
    pkcs8::{
        DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, KeypairBytes,
        spki::der::pem::LineEnding,
    },
};
use sha2::{Digest, Sha256};
use squad_ports::{
    SecretString,
    signing::{PublicKey, Signer},
};

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("it is no Ed25519 private key in PEM; make one with `squad-mcp keys new FILE`")]
    NotPrivate,
    #[error("it is no Ed25519 public key in PEM; give the .pub file that `squad-mcp keys new` wrote")]
    NotPublic,
    #[error("no key could be made: {0}")]
    NotMade(String),
}

pub struct PrivateKey {
    key: SigningKey,
    public: Verifier,
}

pub struct Verifier {
    key: VerifyingKey,
    id: String,
}

/// A new private key and its public half, as the texts of their files.
pub fn generate() -> Result<(SecretString, String), KeyError> {
    let not_made = |why: &dyn std::fmt::Display| KeyError::NotMade(why.to_string());
    // With the public key beside it, the file would be of a version that OpenSSL 3.0 does not read.
    let mut pair = KeypairBytes { secret_key: [0; 32], public_key: None };
    getrandom::fill(&mut pair.secret_key).map_err(|why| not_made(&why))?;
    let private = pair.to_pkcs8_pem(LineEnding::LF).map_err(|why| not_made(&why))?;
    let public = SigningKey::from_bytes(&pair.secret_key).verifying_key().to_public_key_pem(LineEnding::LF);
    Ok((private.as_str().into(), public.map_err(|why| not_made(&why))?))
}

impl PrivateKey {
    pub fn from_pem(text: &str) -> Result<Self, KeyError> {
        let key = SigningKey::from_pkcs8_pem(text.trim()).map_err(|_| KeyError::NotPrivate)?;
        Ok(Self { public: Verifier::new(key.verifying_key()), key })
    }
}

impl Verifier {
    pub fn from_pem(text: &str) -> Result<Self, KeyError> {
        VerifyingKey::from_public_key_pem(text.trim()).map(Self::new).map_err(|_| KeyError::NotPublic)
    }

    /// Its id is the one that in-toto and TUF tools give it: the hash of its canonical JSON.
    fn new(key: VerifyingKey) -> Self {
        let json = format!(
            r#"{{"keytype":"ed25519","keyval":{{"public":"{}"}},"scheme":"ed25519"}}"#,
            hex::encode(key.as_bytes())
        );
        Self { key, id: hex::encode(Sha256::digest(json)) }
    }
}

impl PublicKey for Verifier {
    fn id(&self) -> &str {
        &self.id
    }

    fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature)
            .is_ok_and(|signature| self.key.verify_strict(message, &signature).is_ok())
    }
}

impl Signer for PrivateKey {
    fn public_key(&self) -> &dyn PublicKey {
        &self.public
    }

    fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.key.sign(message).to_vec()
    }
}
