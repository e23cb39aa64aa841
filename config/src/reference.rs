//! What each setting means. A test holds the names and defaults to those that are read.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    #[serde(rename = "group")]
    pub title: String,
    pub settings: Vec<Setting>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub name: String,
    /// Only where to set it is the same as to leave it unset.
    pub default: Option<String>,
    pub meaning: String,
}

pub fn groups() -> Result<Vec<Group>, serde_saphyr::Error> {
    serde_saphyr::from_str(include_str!("../settings.yml"))
}
