//! The end of a condition. The verdict that was given never changes with it.

use std::{fmt, str::FromStr};

use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use crate::{Error, Person, text::one_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Fixed,
    Waived,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Fixed,
    Waived,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Closure {
    /// The condition's.
    pub id: String,
    pub resolution: Resolution,
    pub by: Closer,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Closer {
    Operator {
        person: Person,
        reason: String,
    },
    /// A later review, on evidence.
    Review(RunId),
}

impl From<Resolution> for Status {
    fn from(resolution: Resolution) -> Self {
        match resolution {
            Resolution::Fixed => Self::Fixed,
            Resolution::Waived => Self::Waived,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Open => "open",
            Self::Fixed => "fixed",
            Self::Waived => "waived",
        })
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Status::from(*self).fmt(f)
    }
}

impl FromStr for Status {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("status", [Self::Open, Self::Fixed, Self::Waived], text)
    }
}

impl FromStr for Resolution {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("status", [Self::Fixed, Self::Waived], text)
    }
}
