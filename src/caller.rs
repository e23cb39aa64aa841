//! Who is asking, and what that allows.

use std::collections::BTreeSet;

use serde::Serialize;
use squad_ports::{Identity, TenantId, group_name};

use crate::Error;

/// The role that lets a person decide on a tenant's runs.
pub const OPERATE: &str = "Squad.Operate";
/// The role that lets a person read them, and nothing more.
pub const READ: &str = "Squad.Read";

/// A verified caller. Every use case takes its tenant from here and nowhere else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    tenant: TenantId,
    person: Person,
    groups: Vec<String>,
    access: Access,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Access {
    /// Whoever runs the program: at the terminal, on stdio or through the library.
    Local,
    Remote {
        scopes: Vec<String>,
        operator: bool,
        reader: bool,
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

    /// Who stands in the place of everyone who has been erased.
    pub fn erased() -> Self {
        Self { subject: "(erased)".into(), name: None }
    }

    /// Who the audit names for what the service does of its own accord.
    pub fn system() -> Self {
        Self { subject: "system".into(), name: None }
    }
}

impl From<Identity> for Caller {
    fn from(Identity { tenant, subject, name, scopes, roles }: Identity) -> Self {
        // A user can consent to a scope alone; only an administrator assigns a role.
        let [operator, reader] = [OPERATE, READ].map(|wanted| roles.iter().any(|role| role == wanted));
        let scopes = scopes.into_iter().chain(roles).filter(|scope| scope != OPERATE).collect();
        let access = Access::Remote { scopes, operator, reader };
        Self { tenant, person: Person { subject, name }, groups: Vec::new(), access }
    }
}

impl Caller {
    /// The person who runs the program. They hold the store itself, so they may do anything in `tenant`.
    pub fn local(tenant: TenantId, user: &str) -> Self {
        Self {
            tenant,
            person: Person { subject: user.into(), name: None },
            groups: Vec::new(),
            access: Access::Local,
        }
    }

    /// Standing approvals and budgets go by these.
    pub fn in_groups(self, groups: &[String]) -> Self {
        let groups = BTreeSet::from_iter(groups.iter().map(|group| group_name(group).to_owned()));
        Self { groups: groups.into_iter().collect(), ..self }
    }

    /// The same person with their scopes alone, who sees and steers only their own runs.
    pub fn without_roles(mut self) -> Self {
        if let Access::Remote { operator, reader, .. } = &mut self.access {
            (*operator, *reader) = (false, false);
        }
        self
    }

    pub(crate) fn groups(&self) -> &[String] {
        &self.groups
    }

    pub fn tenant(&self) -> &TenantId {
        &self.tenant
    }

    pub fn person(&self) -> &Person {
        &self.person
    }

    pub fn has_scope(&self, scope: &str) -> bool {
        match &self.access {
            Access::Local => true,
            Access::Remote { scopes, .. } => scopes.iter().any(|granted| granted == scope),
        }
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.access, Access::Local | Access::Remote { operator: true, .. })
    }

    /// Whether they can read all of their tenant's runs. An operator can.
    pub fn is_reader(&self) -> bool {
        self.is_operator() || matches!(self.access, Access::Remote { reader: true, .. })
    }

    /// Whether they can read the runs of `requester`, who is of their tenant.
    pub(crate) fn may_see(&self, requester: &Person) -> bool {
        self.is_reader() || self.is_requester(requester)
    }

    /// Whether they can also continue, cancel and follow up those runs.
    pub(crate) fn may_steer(&self, requester: &Person) -> bool {
        self.is_operator() || self.is_requester(requester)
    }

    pub(crate) fn is_requester(&self, requester: &Person) -> bool {
        self.person.subject == requester.subject
    }

    pub fn require_operator(&self) -> Result<(), Error> {
        if self.is_operator() { Ok(()) } else { Err(Error::NotOperator) }
    }

    pub fn require_reader(&self) -> Result<(), Error> {
        if self.is_reader() { Ok(()) } else { Err(Error::NotReader) }
    }

    /// A local caller approves a run by starting it.
    pub fn is_local(&self) -> bool {
        self.access == Access::Local
    }
}
