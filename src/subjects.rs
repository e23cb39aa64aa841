//! What a person is called in records, where a tenant's people come from OpenID Connect issuers.

use std::collections::BTreeMap;

use squad_ports::{TenantId, qualified_subject};

use crate::{Error, text::comma_list};

/// Who vouches for the people of each tenant that has such an issuer. `None` is Entra, whose subjects stand alone.
#[derive(Debug, Clone, Default)]
pub struct TenantIssuers(pub BTreeMap<TenantId, Vec<Option<String>>>);

impl TenantIssuers {
    /// `typed` itself, and what it is if it leaves out one of the tenant's issuers.
    pub(crate) fn meanings(&self, tenant: &TenantId, typed: &str) -> Vec<String> {
        let issuers = self.0.get(tenant).into_iter().flatten().flatten().filter(|_| !is_qualified(typed));
        [typed.to_owned()].into_iter().chain(issuers.map(|issuer| qualified_subject(issuer, typed))).collect()
    }

    /// The subject that an operator means by `typed`, which may leave out a tenant's only issuer.
    pub(crate) fn subject(&self, tenant: &TenantId, typed: &str) -> Result<String, Error> {
        let sources = self.0.get(tenant).map_or(&[][..], Vec::as_slice);
        let is_whole = |issuer: &String| typed.starts_with(&qualified_subject(issuer, ""));
        if sources.is_empty() || sources.contains(&None) || sources.iter().flatten().any(is_whole) {
            return Ok(typed.into());
        }
        let meanings =
            Vec::from_iter(sources.iter().flatten().map(|issuer| qualified_subject(issuer, typed)));
        match &meanings[..] {
            _ if is_qualified(typed) => Err(Error::Invalid(format!(
                "`subject` names none of the tenant's issuers, which are {}",
                comma_list(sources.iter().flatten())
            ))),
            [only] => Ok(only.clone()),
            _ => Err(Error::Invalid(format!(
                "the tenant has several issuers, so `subject` must say which: {}",
                comma_list(meanings)
            ))),
        }
    }
}

fn is_qualified(subject: &str) -> bool {
    subject.split_once('#').is_some_and(|(issuer, _)| issuer.contains("://"))
}
