//! Those whom a caller names. They join a run, and displace nobody.

use super::RouteError;
use crate::{
    Cast, Casting, Options, Role,
    text::{choices, first_chars},
};

const MOST_ROLES: usize = 8;

/// Whom `name` means: a role, or a persona by their own name.
pub(crate) fn find(name: &Role, cast: &Cast, owner: Option<&str>) -> Result<Casting, RouteError> {
    cast.find(name, owner).ok_or_else(|| RouteError::UnknownRole {
        name: first_chars(name.as_str(), 64),
        cast: cast.label(),
        remedy: choices(name.as_str(), cast.playable_roles().iter().map(|role| role.as_str())),
    })
}

/// The `roles` of `options`, each once.
pub(crate) fn roles(options: &Options, cast: &Cast) -> Result<Vec<Casting>, RouteError> {
    if options.roles.len() > MOST_ROLES {
        return Err(RouteError::TooManyRoles(MOST_ROLES));
    }
    options.roles.iter().map(|name| find(name, cast, options.owner.as_deref())).collect()
}

/// The role or persona that `owner` names. A member's name only picks among the rows of a role.
pub(crate) fn owner(options: &Options, cast: &Cast) -> Option<Casting> {
    let name = options.owner.as_deref()?;
    cast.find(&Role::new(name), Some(name)).filter(|casting| !casting.role.executes())
}
