use std::{fmt, str::FromStr};

use serde::Serialize;

use crate::Error;

/// The name under which decisions and notes belong together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Project(pub(crate) String);

#[derive(Debug, Clone, Default)]
pub struct MemoryPolicy {
    /// With automatic memory on, the project of a run that names none.
    pub automatic: Option<Project>,
}

impl Project {
    pub const MAX_CHARS: usize = 64;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Project {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for Project {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim();
        let is_name = (1..=Self::MAX_CHARS).contains(&name.len())
            && !name.starts_with('-')
            && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        is_name.then(|| Self(name.into())).ok_or_else(|| {
            Error::Invalid(format!(
                "`project` must be lower-case letters, digits and hyphens, {} at most, with no hyphen first",
                Self::MAX_CHARS
            ))
        })
    }
}

impl fmt::Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
