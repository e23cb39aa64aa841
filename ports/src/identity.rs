use async_trait::async_trait;

use crate::TenantId;

/// Turns a bearer token into who sent it.
#[async_trait]
pub trait IdentityProvider: Send + Sync {
    /// `token` comes without the word `Bearer`.
    async fn verify(&self, token: &str) -> Result<Identity, AuthError>;

    /// The same, with the groups that the sender is in. This is the one that the squad calls; by default there are none.
    async fn verify_with_groups(&self, token: &str) -> Result<(Identity, Vec<String>), AuthError> {
        Ok((self.verify(token).await?, Vec::new()))
    }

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
    /// It has neither an `oid` nor a `sub` claim, or lacks the one that its issuer's settings name.
    #[error("the token names no subject (oid or sub)")]
    NoSubject,
    /// The fault is ours, not the caller's.
    #[error("the signing keys cannot be fetched: {0}")]
    KeysUnavailable(String),
}

/// A group as it is compared. Keycloak writes `/board` or `board` for the same one, by a setting of its own.
pub fn group_name(written: &str) -> &str {
    written.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or(written)
}

/// The [`Identity::subject`] of one whom an OpenID Connect `issuer` calls `subject`. No issuer holds a `#`, so one
/// issuer's person is never another's.
pub fn qualified_subject(issuer: &str, subject: &str) -> String {
    format!("{issuer}#{subject}")
}
