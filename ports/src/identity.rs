use async_trait::async_trait;

use crate::TenantId;

/// Turns a bearer token into who sent it.
#[async_trait]
pub trait IdentityProvider: Send + Sync {
    /// `token` comes without the word `Bearer`.
    async fn verify(&self, token: &str) -> Result<Identity, AuthError>;

    /// Whether tokens can be verified at all, for probes and `doctor`.
    async fn check(&self) -> Result<(), AuthError>;
}

/// What a verified token says. The core decides what that allows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identity {
    /// Whose records and caps the caller works under.
    pub tenant: TenantId,
    /// Stable within the tenant.
    pub subject: String,
    /// For people to read; it can change.
    pub name: Option<String>,
    /// Delegated scopes, to which a user can consent.
    pub scopes: Vec<String>,
    /// Roles, which an administrator assigns.
    pub roles: Vec<String>,
}

/// Which check failed. No message holds any part of the token.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AuthError {
    /// Its form, signature or time is wrong, as the text says.
    #[error("the token is not valid: {0}")]
    InvalidToken(&'static str),
    /// It was meant for another service.
    #[error("the token was issued for another audience")]
    WrongAudience,
    /// Its issuer is not among the allowed ones, or is not its tenant's.
    #[error("the token's issuer is not trusted for its tenant")]
    UntrustedIssuer,
    /// It has no usable `tid` claim.
    #[error("the token names no tenant (tid)")]
    NoTenant,
    /// It is sound, and its tenant is not on the list.
    #[error("the token's tenant is not allowed here")]
    TenantNotAllowed,
    /// It has neither an `oid` nor a `sub` claim.
    #[error("the token names no subject (oid or sub)")]
    NoSubject,
    /// The fault is ours, not the caller's.
    #[error("the signing keys cannot be fetched: {0}")]
    KeysUnavailable(String),
}
