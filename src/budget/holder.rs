//! Whom a standing approval or a budget is for, and who spends under it.

use std::fmt;

use serde::Serialize;
use squad_ports::group_name;

use crate::Error;

const MAX_NAME_BYTES: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Holder {
    Group(String),
    Subject(String),
}

/// A run's requester, with the groups that their token named when they started it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spender {
    pub subject: String,
    pub groups: Vec<String>,
}

impl Holder {
    pub fn new(group: Option<&str>, subject: Option<&str>) -> Result<Self, Error> {
        let (holder, name) = match (group.map(str::trim), subject.map(str::trim)) {
            (Some(group), None) => (Self::Group(group_name(group).into()), group),
            (None, Some(subject)) => (Self::Subject(subject.into()), subject),
            _ => return Err(Error::Invalid("give either `group` or `subject`".into())),
        };
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(Error::Invalid(format!(
                "a group or subject is one line of 1 to {MAX_NAME_BYTES} bytes"
            )));
        }
        Ok(holder)
    }

    pub fn covers(&self, spender: &Spender) -> bool {
        match self {
            Self::Group(group) => spender.groups.contains(group),
            Self::Subject(subject) => *subject == spender.subject,
        }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Group(group) => write!(f, "the group {group}"),
            Self::Subject(subject) => f.write_str(subject),
        }
    }
}
