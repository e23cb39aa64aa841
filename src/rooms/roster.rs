use serde::{Deserialize, Serialize};
use squad_ports::Timestamp;

use super::{USER, handle};
use crate::Error;

const MAX_MEMBERS: usize = 200;
const MAX_SKILLS: usize = 100;
const MAX_LABEL_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 4_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Team {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub status: TeamStatus,
    pub lead_agent_id: String,
    pub members: Vec<Member>,
    /// Always empty; clients expect the key.
    pub(crate) task_pool: Vec<String>,
    pub(crate) config: Config,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TeamStatus {
    Active,
    Disbanded,
}

/// Kept for clients; it changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    pub auto_claim: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_concurrent_tasks: Option<u64>,
    pub message_ttl_ms: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { auto_claim: true, max_concurrent_tasks: None, message_ttl_ms: 86_400_000 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Member {
    pub agent_id: String,
    pub role: TeamRole,
    pub joined_at: Timestamp,
    pub skills: Vec<String>,
    /// A second handle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role_label: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TeamRole {
    Lead,
    Member,
}

#[derive(Debug, Deserialize)]
pub struct NewTeam {
    name: String,
    lead_agent_id: String,
    description: Option<String>,
    #[serde(default)]
    member_agent_ids: Vec<String>,
    #[serde(default)]
    config: Config,
}

#[derive(Debug, Default, Deserialize)]
pub struct MemberChange {
    pub agent_id: String,
    role: Option<TeamRole>,
    name: Option<String>,
    role_label: Option<String>,
    skills: Option<Vec<String>>,
}

/// A team, with the handles of those who have left it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Roster {
    pub team: Team,
    pub(crate) former: Vec<String>,
    /// The subject whose call made it. Old teams do not say.
    pub(crate) founder: Option<String>,
}

impl Member {
    fn goes_by(&self, handle: &str) -> bool {
        [&self.agent_id].into_iter().chain(&self.name).any(|own| handle::is_same(own, handle))
    }
}

impl Roster {
    pub const ID_CHARS: usize = 7;

    pub fn found(new: &NewTeam, now: Timestamp) -> Result<Self, Error> {
        let id: String = std::iter::repeat_with(|| fastrand::digit(36)).take(Self::ID_CHARS).collect();
        let team = Team {
            id: format!("team_{id}"),
            name: within("name", &new.name, MAX_LABEL_CHARS)?,
            description: new
                .description
                .as_ref()
                .map(|text| within("description", text, MAX_DESCRIPTION_CHARS))
                .transpose()?,
            status: TeamStatus::Active,
            lead_agent_id: new.lead_agent_id.trim().into(),
            members: Vec::new(),
            task_pool: Vec::new(),
            config: new.config.clone(),
            created_at: now,
            updated_at: now,
        };
        let mut roster = Self { team, former: Vec::new(), founder: None };
        for id in [&new.lead_agent_id].into_iter().chain(&new.member_agent_ids) {
            if roster.find(id).is_none() {
                roster.add(&MemberChange { agent_id: id.clone(), ..MemberChange::default() }, now)?;
            }
        }
        roster.team.members[0].role = TeamRole::Lead;
        Ok(roster)
    }

    pub fn find(&self, handle: &str) -> Option<&Member> {
        self.team.members.iter().find(|member| member.goes_by(handle.trim()))
    }

    pub fn member(&self, handle: &str) -> Result<&Member, Error> {
        self.find(handle).ok_or_else(|| {
            Error::refused(
                "member_not_found",
                format!("that agent is not in {}; member_list shows who is", self.team.id),
            )
        })
    }

    /// The id of a member, or of the user.
    pub fn participant(&self, handle: &str) -> Result<&str, Error> {
        if handle::is_same(handle, USER) { Ok(USER) } else { Ok(&self.member(handle)?.agent_id) }
    }

    fn has_left(&self, handle: &str) -> bool {
        self.former.iter().any(|former| handle::is_same(former, handle))
    }

    pub fn require_active(&self) -> Result<(), Error> {
        match self.team.status {
            TeamStatus::Active => Ok(()),
            TeamStatus::Disbanded => Err(Error::refused(
                "team_disbanded",
                format!("{} is disbanded: it can be read but not changed", self.team.id),
            )),
        }
    }

    pub fn disband(&mut self) {
        self.team.status = TeamStatus::Disbanded;
    }

    pub fn add(&mut self, change: &MemberChange, now: Timestamp) -> Result<(), Error> {
        self.require_active()?;
        if self.team.members.len() >= MAX_MEMBERS {
            return Err(Error::Invalid(format!("a team has at most {MAX_MEMBERS} members")));
        }
        let agent_id = self.free_handle(&change.agent_id, None)?;
        self.team.members.push(Member {
            agent_id,
            role: TeamRole::Member,
            joined_at: now,
            skills: Vec::new(),
            name: None,
            role_label: None,
        });
        self.update(change)
    }

    pub fn update(&mut self, change: &MemberChange) -> Result<(), Error> {
        self.require_active()?;
        let mut member = self.member(&change.agent_id)?.clone();
        if let Some(name) = &change.name {
            member.name = Some(self.free_handle(name, Some(&member.agent_id))?);
        }
        if let Some(label) = &change.role_label {
            member.role_label = Some(within("role_label", label, MAX_LABEL_CHARS)?);
        }
        if let Some(skills) = &change.skills {
            if skills.len() > MAX_SKILLS {
                return Err(Error::Invalid(format!("a member has at most {MAX_SKILLS} `skills`")));
            }
            member.skills = skills
                .iter()
                .map(|skill| within("skills", skill, MAX_DESCRIPTION_CHARS))
                .collect::<Result<_, _>>()?;
        }
        match change.role {
            Some(TeamRole::Lead) => self.team.lead_agent_id = member.agent_id.clone(),
            Some(TeamRole::Member) if member.role == TeamRole::Lead => return Err(lead_required()),
            _ => {}
        }
        for other in &mut self.team.members {
            if other.agent_id == member.agent_id {
                *other = member.clone();
            }
            other.role =
                if other.agent_id == self.team.lead_agent_id { TeamRole::Lead } else { TeamRole::Member };
        }
        Ok(())
    }

    pub fn remove(&mut self, handle: &str) -> Result<(), Error> {
        self.require_active()?;
        let Member { agent_id, name, role, .. } = self.member(handle)?.clone();
        if role == TeamRole::Lead {
            return Err(lead_required());
        }
        self.team.members.retain(|member| member.agent_id != agent_id);
        let handles: Vec<String> =
            name.into_iter().chain([agent_id]).filter(|handle| !self.has_left(handle)).collect();
        self.former.extend(handles);
        Ok(())
    }

    /// `handle`, if it is well formed and nobody but `owner` has it. With no owner it is an agent's id.
    fn free_handle(&self, handle: &str, owner: Option<&str>) -> Result<String, Error> {
        let (handle, lower) = (handle.trim(), handle::fold(handle));
        if !handle::is_well_formed(handle)
            || [USER, "system", "all"].contains(&lower.as_str())
            || (lower == "lead" && owner.is_some())
        {
            return Err(Error::Invalid(
                "an agent's id or name is 1 to 64 letters of any script (160 bytes at most), digits, `_`, `-` and `.`, starts with a letter or digit, does not end in a dot, and is not user, system or all; nor can a name be lead".into(),
            ));
        }
        match self.find(handle).filter(|other| Some(other.agent_id.as_str()) != owner) {
            Some(other) => Err(Error::refused(
                "member_exists",
                format!("{} goes by {handle} in this team already", other.agent_id),
            )),
            None => Ok(handle.into()),
        }
    }
}

fn lead_required() -> Error {
    Error::refused("lead_required", "a team needs its lead; promote another member first")
}

pub(super) fn within(name: &str, text: &str, chars: usize) -> Result<String, Error> {
    let text = text.trim();
    if text.chars().count() <= chars {
        Ok(text.into())
    } else {
        Err(Error::Invalid(format!("`{name}` holds at most {chars} characters")))
    }
}
