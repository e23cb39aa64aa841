//! Roles that a cast names and nobody can play.

use std::collections::BTreeSet;

use squad_core::{Cast, Role, Uncast};

use crate::{
    Finding, Severity,
    files::{ROSTER, ROUTING},
};

pub(crate) fn unplayable(cast: &Cast) -> Vec<Finding> {
    // A run cannot do without these. Any other role is a specialist, whom a run leaves out and says so.
    let in_profiles = cast.profiles.iter().flat_map(|profile| &profile.roles);
    let mut essential = BTreeSet::from([Role::RESEARCHER, Role::LEAD, Role::TESTER, Role::PRODUCT_OWNER]);
    let council = cast.council_targets();
    let seat =
        |target: &&String| cast.resolve_target(target, None).map_or(Role::new(target), |seat| seat.role);
    essential
        .extend(council.iter().map(seat).chain(Role::COUNCIL.into_iter().filter(|_| council.is_empty())));
    let mut optional = cast.routing.iter().filter(|row| row.is_council()).flat_map(|row| &row.optional);
    essential.extend(optional.any(|target| Role::new(target) == Role::RAI).then_some(Role::RAI));
    essential.extend(
        in_profiles
            .clone()
            .filter(|role| **role == Role::INTAKE_VALIDATOR || Role::DELIVERING.contains(role))
            .cloned(),
    );

    let named: BTreeSet<&Role> = essential.iter().chain(in_profiles).collect();
    let absent = named.into_iter().filter_map(|role| {
        cast.resolve(role, None)
            .err()
            .filter(|why| matches!(why, Uncast::NotOnRoster(_)) && cast.find(role, None).is_none())
    });
    let faceless = cast.roster.iter().filter(|member| !cast.personas.contains_key(&member.agent));
    let faceless =
        faceless.map(|member| Uncast::NoPersona { role: member.role.clone(), agent: member.agent.clone() });
    let mut findings: Vec<Finding> = Vec::new();
    for why in absent.chain(faceless) {
        let (Uncast::NotOnRoster(role) | Uncast::NoPersona { role, .. }) = &why;
        let severity = if essential.contains(role) { Severity::Error } else { Severity::Warning };
        findings.push(Finding { severity, path: ROSTER.into(), message: why.to_string() });
    }

    let targets: BTreeSet<&String> = cast.routing.iter().flat_map(|row| &row.targets).collect();
    let unknown = targets
        .into_iter()
        .filter(|target| matches!(cast.resolve_target(target, None), Err(Uncast::NotOnRoster(_))));
    findings.extend(unknown.map(|target| {
        Finding::warning(
            ROUTING,
            format!("a row names \"{target}\", which is neither a role on the roster nor a persona"),
        )
    }));
    findings
}
