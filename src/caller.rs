//! Who is asking, and what that allows.

use serde::Serialize;
use squad_ports::{Identity, TenantId};

use crate::Error;

/// The role that lets a person decide on a tenant's runs.
pub const OPERATE: &str = "Squad.Operate";

/// A verified caller. Every use case takes its tenant from here and nowhere else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    tenant: TenantId,
    person: Person,
    standing: Standing,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Standing {
    /// Whoever runs the program: at the terminal, on stdio or through the library.
    Local,
    Remote {
        scopes: Vec<String>,
        operator: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Person {
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Person {
    /// What a reader is told that they are called.
    pub fn shown(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.subject)
    }

    /// Who the audit names for what the service does of its own accord.
    pub fn system() -> Self {
        Self { subject: "system".into(), name: None }
    }
}

impl From<Identity> for Caller {
    fn from(Identity { tenant, subject, name, scopes, roles }: Identity) -> Self {
        // A user can consent to a scope alone; only an administrator assigns a role.
        let operator = roles.iter().any(|role| role == OPERATE);
        let scopes = scopes.into_iter().chain(roles).filter(|scope| scope != OPERATE).collect();
        Self { tenant, person: Person { subject, name }, standing: Standing::Remote { scopes, operator } }
    }
}

impl Caller {
    /// The person who runs the program. They hold the store itself, so they may do anything in `tenant`.
    pub fn local(tenant: TenantId, user: &str) -> Self {
        Self { tenant, person: Person { subject: user.into(), name: None }, standing: Standing::Local }
    }

    pub fn tenant(&self) -> &TenantId {
        &self.tenant
    }

    pub fn person(&self) -> &Person {
        &self.person
    }

    pub fn has_scope(&self, scope: &str) -> bool {
        match &self.standing {
            Standing::Local => true,
            Standing::Remote { scopes, .. } => scopes.iter().any(|granted| granted == scope),
        }
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.standing, Standing::Local | Standing::Remote { operator: true, .. })
    }

    /// Whether they can read and steer the runs of `requester`, who is of their tenant.
    pub(crate) fn may_see(&self, requester: &Person) -> bool {
        self.is_operator() || self.is_requester(requester)
    }

    pub(crate) fn is_requester(&self, requester: &Person) -> bool {
        self.person.subject == requester.subject
    }

    pub fn require_operator(&self) -> Result<(), Error> {
        if self.is_operator() { Ok(()) } else { Err(Error::NotOperator) }
    }

    /// A local caller approves a run by starting it.
    pub fn is_local(&self) -> bool {
        self.standing == Standing::Local
    }
}
