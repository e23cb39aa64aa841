use super::{Team, TeamStatus, USER, handle::fold};
use crate::Error;

const MAX_ACTIVE_TEAMS: usize = 500;

/// The active teams, oldest first: what keeps names unique, and finds an agent's teams without reading them all.
#[derive(Default, Clone, PartialEq)]
pub(crate) struct Directory(pub Vec<Listing>);

/// Its name and handles are in lower case.
#[derive(Clone, PartialEq)]
pub(crate) struct Listing {
    pub id: String,
    pub name: String,
    pub handles: Vec<String>,
}

impl Directory {
    pub(super) fn teams_of(self, agent: Option<&str>) -> Vec<String> {
        let agent = agent.map(fold).filter(|agent| agent != USER);
        let theirs = self
            .0
            .into_iter()
            .filter(|listing| agent.as_ref().is_none_or(|agent| listing.handles.contains(agent)));
        theirs.map(|listing| listing.id).collect()
    }

    /// Adds, changes or removes the team's listing.
    pub(super) fn update(&mut self, team: &Team) -> Result<(), Error> {
        let listings = &mut self.0;
        let name = team.name.to_lowercase();
        if let Some(other) = listings.iter().find(|other| other.name == name && other.id != team.id) {
            return Err(Error::refused("team_exists", format!("{} has that name already", other.id)));
        }
        let handles = team.members.iter().flat_map(|member| member.name.iter().chain([&member.agent_id]));
        let handles = handles.map(|handle| fold(handle)).collect();
        let listing =
            (team.status == TeamStatus::Active).then(|| Listing { id: team.id.clone(), name, handles });
        let place = listings
            .iter()
            .position(|other| other.id == team.id)
            .map_or(listings.len()..listings.len(), |at| at..at + 1);
        listings.splice(place, listing);
        if listings.len() > MAX_ACTIVE_TEAMS {
            return Err(Error::Invalid(format!(
                "there can be {MAX_ACTIVE_TEAMS} active teams; delete one first"
            )));
        }
        Ok(())
    }
}
