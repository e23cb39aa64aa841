//! A cast: the personas, who plays which role, and which words call them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{Role, board::Board};

#[derive(Debug, Clone, Default)]
pub struct Cast {
    /// By exact name.
    pub personas: BTreeMap<String, Persona>,
    pub roster: Vec<Member>,
    pub routing: Vec<RoutingRow>,
    pub profiles: Vec<Profile>,
    /// Made with another tool: it has none of our roles, and its lead is first on the roster.
    pub is_freeform: bool,
    /// The name by which callers pick it; `None` for the default.
    pub name: Option<String>,
    /// Where it was read from; `None` for the built-in one.
    pub origin: Option<String>,
    /// Which of its members vote, and by what.
    pub board: Board,
    /// For the cast of federated runs, the casts that it is made of.
    pub teams: BTreeMap<String, Arc<Cast>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Persona {
    pub name: String,
    pub description: String,
    /// Where it came from, relative to the cast's root.
    pub path: String,
    pub prompt: String,
    pub sources: Vec<squad_ports::Source>,
}

/// A row of the roster. Several may share a role; the first is the default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub role: Role,
    /// What `owner` selects.
    pub member_name: Option<String>,
    pub agent: String,
    pub alternates: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RoutingRow {
    pub keywords: Vec<String>,
    /// Role keys or persona names, as written.
    pub targets: Vec<String>,
    /// Those of `targets` that are marked `(optional)`. On the council, they sit only when their field is in scope.
    pub optional: Vec<String>,
}

impl RoutingRow {
    pub fn is_council(&self) -> bool {
        self.keywords.iter().any(|keyword| keyword == "council")
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    pub name: String,
    pub roles: Vec<Role>,
}

/// A role, and the persona who plays it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Casting {
    pub role: Role,
    pub agent: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Uncast {
    #[error("the roster names nobody for the role `{0}`; add a row for it")]
    NotOnRoster(Role),
    #[error(
        "the role `{role}` is played by \"{agent}\", and no persona file has that name; add one or change the roster"
    )]
    NoPersona { role: Role, agent: String },
}

impl Cast {
    pub const DEFAULT_PROFILE: &str = "default";

    /// What a result calls it.
    pub fn label(&self) -> String {
        self.name.clone().or(self.origin.clone()).unwrap_or("built-in".into())
    }

    /// Who plays `role`. `owner` picks among the roster's rows for it, by member or persona name.
    pub fn resolve(&self, role: &Role, owner: Option<&str>) -> Result<Casting, Uncast> {
        let mut members = self.roster.iter().filter(|member| member.role == *role);
        let chosen = members.clone().find(|member| owner.is_some_and(|owner| member.answers_to(owner)));
        let member = chosen.or(members.next()).ok_or_else(|| Uncast::NotOnRoster(role.clone()))?;
        self.casting(role.clone(), &member.agent)
    }

    /// Whom a routing row means by `target`, which is a role key or a persona's name.
    pub fn resolve_target(&self, target: &str, owner: Option<&str>) -> Result<Casting, Uncast> {
        let role = Role::new(target);
        if self.roster.iter().any(|member| member.role == role) {
            return self.resolve(&role, owner);
        }
        if let Some(member) = self.roster.iter().find(|member| member.agent == target) {
            return self.resolve(
                &member.role,
                owner.filter(|owner| self.is_owner_of(&member.role, owner)).or(Some(target)),
            );
        }
        match self.roster.iter().find(|member| member.alternates.iter().any(|name| name == target)) {
            Some(member) => self.casting(member.role.clone(), target),
            None if self.personas.contains_key(target) => self.casting(role, target),
            None => Err(Uncast::NotOnRoster(role)),
        }
    }

    /// Whom a person means by `name`: a role, or a persona by their own name or their file's. One who is not the
    /// player of their role gets a role of their own, so that they displace nobody.
    pub fn find(&self, name: &Role, owner: Option<&str>) -> Option<Casting> {
        self.resolve(name, owner).ok().or_else(|| {
            let by = |key: fn(&Persona) -> &str| {
                self.personas.values().find(|persona| Role::new(key(persona)) == *name)
            };
            let persona =
                by(|persona| &persona.name).or_else(|| by(|persona| Persona::file_name(&persona.path)))?;
            Some(self.casting_of(persona, owner))
        })
    }

    /// In the role that they play, or else in one of their own.
    pub fn casting_of(&self, persona: &Persona, owner: Option<&str>) -> Casting {
        let roles =
            self.roster.iter().filter(|member| member.agent == persona.name).map(|member| &member.role);
        let played = roles
            .filter_map(|role| self.resolve(role, owner).ok())
            .find(|casting| casting.agent == persona.name);
        played.unwrap_or_else(|| Casting { role: Role::new(&persona.name), agent: persona.name.clone() })
    }

    /// The roles that somebody can play, sorted.
    pub fn playable_roles(&self) -> BTreeSet<&Role> {
        let members = self.roster.iter().filter(|member| self.personas.contains_key(&member.agent));
        members.map(|member| &member.role).collect()
    }

    /// Those whom the routing table seats on every council.
    pub fn council_targets(&self) -> Vec<&String> {
        let rows = self.routing.iter().filter(|row| !self.is_freeform && row.is_council());
        rows.flat_map(|row| row.targets.iter().filter(|target| !row.optional.contains(target))).collect()
    }

    pub fn persona(&self, casting: &Casting) -> Result<&Persona, Uncast> {
        let Casting { role, agent } = casting;
        self.personas.get(agent).ok_or_else(|| Uncast::NoPersona { role: role.clone(), agent: agent.clone() })
    }

    /// Adds `text` to every persona.
    pub fn instruct(&mut self, text: &str) {
        self.personas.values_mut().for_each(|persona| persona.prompt += &format!("\n\n{text}"));
    }

    pub fn profile(&self, name: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.name.eq_ignore_ascii_case(name))
    }

    /// What `profile` may be. Every cast has a default profile, written down or not.
    pub fn profile_names(&self) -> Vec<&str> {
        let unwritten = self.profile(Self::DEFAULT_PROFILE).is_none().then_some(Self::DEFAULT_PROFILE);
        unwritten.into_iter().chain(self.profiles.iter().map(|profile| profile.name.as_str())).collect()
    }

    fn is_owner_of(&self, role: &Role, owner: &str) -> bool {
        self.roster.iter().any(|member| member.role == *role && member.answers_to(owner))
    }

    fn casting(&self, role: Role, agent: &str) -> Result<Casting, Uncast> {
        let casting = Casting { role, agent: agent.to_owned() };
        self.persona(&casting)?;
        Ok(casting)
    }
}

impl Persona {
    /// The name of the file at `path`, up to its first dot.
    pub fn file_name(path: &str) -> &str {
        let name = path.rsplit('/').next().unwrap_or(path);
        name.split('.').next().unwrap_or(name)
    }
}

impl Member {
    pub fn answers_to(&self, owner: &str) -> bool {
        let owner = owner.trim().to_lowercase();
        self.member_name.iter().chain([&self.agent]).any(|name| name.to_lowercase() == owner)
    }
}
