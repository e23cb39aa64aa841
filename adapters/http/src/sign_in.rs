//! Where callers get their tokens.

use std::collections::BTreeMap;

use serde::Serialize;
use url::Url;

pub enum SignIn {
    /// Tokens that this process made, for callers on this machine.
    Trial,
    OAuth(OAuth),
}

pub struct OAuth {
    pub providers: Vec<SignInProvider>,
    /// What goes before a scope's name when a client asks for it.
    pub scope_prefix: String,
    /// Those that the identity provider has discovered, if it discovers any.
    pub token_endpoints: Option<Box<dyn Fn() -> Vec<Url> + Send + Sync>>,
}

/// How the console signs in at one issuer. None of it is secret.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignInProvider {
    pub issuer: String,
    pub client_id: String,
    /// Of its request, such as `scope`.
    pub parameters: BTreeMap<String, String>,
    /// What goes before a scope's name when a page needs one more.
    pub scope_prefix: String,
    /// The `prompt` that lets a person choose another account.
    pub switch_prompt: &'static str,
}

impl OAuth {
    pub(crate) fn issuers(&self) -> Vec<&str> {
        self.providers.iter().map(|provider| provider.issuer.as_str()).collect()
    }

    /// Scopes are asked for in full, and arrive in a token by their short name.
    pub(crate) fn qualified(&self, scopes: &[&str]) -> Vec<String> {
        scopes.iter().map(|scope| format!("{}{scope}", self.scope_prefix)).collect()
    }
}
