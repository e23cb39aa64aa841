//! Teams in the store. Every process on the same store sees the same rooms.

mod inboxes;
mod marking;
mod posting;
mod reading;
mod retention;

use std::sync::Arc;

pub use inboxes::Inbox;
pub use reading::Window;
use squad_ports::{Clock, TenantId, Timestamp, Version};

use super::{MessageId, NewTeam, Roster, Team, TeamStatus};
use crate::{
    Caller, Error,
    storage::{Records, Storage, Versioned, keys},
    sync::{Locks, Shutdown},
    text::comma_list,
    views::report::Page,
};

pub struct Rooms {
    storage: Arc<Storage>,
    locks: Locks<TenantId>,
    clock: Arc<dyn Clock>,
    shutdown: Shutdown,
}

pub struct TenantRooms<'a> {
    rooms: &'a Rooms,
    tenant: &'a TenantId,
    /// `None` in housekeeping.
    caller: Option<&'a Caller>,
    records: Records<'a>,
}

impl Rooms {
    pub(crate) fn new(storage: Arc<Storage>, clock: Arc<dyn Clock>, shutdown: Shutdown) -> Self {
        Self { storage, locks: Locks::new(clock.clone()), clock, shutdown }
    }

    /// Waits for this process's earlier changes, so that a client's calls take effect in the order that it sent them.
    pub async fn of<'a>(&'a self, caller: &'a Caller) -> TenantRooms<'a> {
        self.locks.wait_for_earlier(caller.tenant()).await;
        TenantRooms { caller: Some(caller), ..self.of_tenant(caller.tenant()) }
    }

    fn of_tenant<'a>(&'a self, tenant: &'a TenantId) -> TenantRooms<'a> {
        TenantRooms { rooms: self, tenant, caller: None, records: self.storage.of(tenant) }
    }
}

impl TenantRooms<'_> {
    pub async fn create(&self, new: &NewTeam) -> Result<Team, Error> {
        let roster = Roster { founder: self.author(), ..Roster::found(new, self.now())? };
        let create = || async {
            self.rooms.storage.register(self.tenant).await?;
            self.save(&roster, None).await
        };
        self.serialize(create).await.map(|()| roster.team.clone())
    }

    pub async fn roster(&self, team: &str) -> Result<Roster, Error> {
        Ok(self.versioned_roster(team).await?.value)
    }

    /// The active teams, oldest first.
    pub async fn list(&self) -> Result<Page<Team>, Error> {
        let mut teams = self.list_with_disbanded().await?;
        teams.items.retain(|team| team.status == TeamStatus::Active);
        Ok(teams)
    }

    pub async fn list_with_disbanded(&self) -> Result<Page<Team>, Error> {
        let rosters = self.records.walk(&keys::rosters()).entries().await?;
        let mut teams = Page::of(rosters.into_iter().map(|entry| entry.map(|found| found.value.team)));
        let order = self.teams_of(None).await?;
        teams.items.sort_by_cached_key(|team| (team.created_at, order.iter().position(|id| *id == team.id)));
        Ok(teams)
    }

    pub async fn change(
        &self,
        team: &str,
        rule: impl Fn(&mut Roster, Timestamp) -> Result<(), Error> + Send + Sync,
    ) -> Result<Roster, Error> {
        let change = || async {
            let found = self.versioned_roster(team).await?;
            let mut roster = found.value.clone();
            rule(&mut roster, self.now())?;
            if roster != found.value {
                roster.team.updated_at = self.now();
                self.save(&roster, Some(found.version)).await?;
            }
            Ok(roster)
        };
        self.serialize(change).await
    }

    /// The team that a call means: the one named, or that of a message named, or else the agent's only one.
    pub async fn find_team(
        &self,
        team: Option<&str>,
        message: Option<&str>,
        agent: Option<&str>,
    ) -> Result<Option<String>, Error> {
        if let Some(team) = team.map(str::to_owned).or_else(|| Some(MessageId::parse(message?)?.team)) {
            return Ok(Some(team));
        }
        match &self.teams_of(agent).await?[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            several => Err(Error::refused(
                "team_ambiguous",
                format!("pass `team_id`; it can be: {}", comma_list(several)),
            )),
        }
    }

    /// The active teams that `agent` is in. The user, or nobody in particular, is in all.
    pub async fn teams_of(&self, agent: Option<&str>) -> Result<Vec<String>, Error> {
        let (directory, _) = self.records.get_or_default(&keys::directory()).await?;
        Ok(directory.teams_of(agent))
    }

    async fn versioned_roster(&self, team: &str) -> Result<Versioned<Roster>, Error> {
        self.records.get(&keys::roster(team)).await?.ok_or_else(no_team)
    }

    async fn save(&self, roster: &Roster, version: Option<Version>) -> Result<(), Error> {
        let (mut directory, directory_version) = self.records.get_or_default(&keys::directory()).await?;
        directory.update(&roster.team)?;
        let writes = vec![
            keys::roster(&roster.team.id).put(version, roster),
            keys::directory().put(directory_version, &directory),
        ];
        Ok(self.records.commit(writes).await?)
    }

    async fn serialize<T, F: Future<Output = Result<T, Error>>>(
        &self,
        change: impl Fn() -> F,
    ) -> Result<T, Error> {
        self.rooms.locks.serialize(self.tenant, change).await
    }

    fn author(&self) -> Option<String> {
        self.caller.map(|caller| caller.person().subject.clone())
    }

    fn now(&self) -> Timestamp {
        self.rooms.clock.now()
    }
}

fn no_team() -> Error {
    Error::refused(
        "team_not_found",
        "there is no such team; team_list shows the teams, and team_create makes one",
    )
}

fn no_thread() -> Error {
    Error::refused(
        "thread_not_found",
        "there is no such thread in this team, or none of it is visible to this agent",
    )
}
