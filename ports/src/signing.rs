//! The keys by which decisions are signed and checked.

/// The half of a key that anyone may hold.
pub trait PublicKey: Send + Sync {
    /// What an envelope calls it. It follows from the key alone.
    fn id(&self) -> &str;

    /// Whether `signature` was made over exactly `message` with this key.
    fn verifies(&self, message: &[u8], signature: &[u8]) -> bool;
}

/// It is called while a run's change is being committed, so it must answer at once and cannot fail.
pub trait Signer: Send + Sync {
    /// The key that verifies its signatures.
    fn public_key(&self) -> &dyn PublicKey;

    /// A signature over `message`.
    fn sign(&self, message: &[u8]) -> Vec<u8>;
}
