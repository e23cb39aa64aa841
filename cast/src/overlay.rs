//! Agent files that were written for other tools lie over a cast. Each is a role, with no table to edit.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use squad_core::{Cast, Casting, Member, Persona, Role};
use walkdir::{DirEntry, WalkDir};

use crate::{
    Finding,
    files::{CastFile, MAX_FILE_BYTES, read_text, slashed},
    persona,
};

/// Enough for `plugins/NAME/agents/GROUP/file.md`.
const DEEPEST: usize = 6;

/// A persona takes the role of its name. It takes that of its file's name instead if only that one is a role of the
/// cast or among the `seats` of a board. Returns who was added.
pub(crate) fn lay_over(
    cast: &mut Cast,
    personas: Vec<Persona>,
    seats: &BTreeSet<Role>,
    findings: &mut Vec<Finding>,
) -> Vec<Casting> {
    let mut known = seats.clone();
    known.extend(cast.roster.iter().map(|member| member.role.clone()));
    let mut first_paths: HashMap<Role, String> = HashMap::new();
    let mut added: Vec<Casting> = Vec::new();
    for mut persona in personas {
        let (by_name, by_file) = (Role::new(&persona.name), Role::new(Persona::file_name(&persona.path)));
        // Names such as "C++ Expert" and "C# Expert" differ, and have one key.
        let prefers_file =
            (known.contains(&by_file) && !known.contains(&by_name)) || first_paths.contains_key(&by_name);
        let role = if prefers_file { by_file } else { by_name };
        let twin =
            added.iter().find(|first| first.role == role || first.agent.eq_ignore_ascii_case(&persona.name));
        if let Some(first) = twin.map(|first| &first_paths[&first.role]) {
            let why =
                format!("skipped: the name \"{}\" is a duplicate, and {first} has it first", persona.name);
            findings.push(Finding::warning(&persona.path, why));
            continue;
        }
        first_paths.insert(role.clone(), persona.path.clone());
        let casting = Casting { role, agent: persona.name.clone() };
        // One with the name of a persona takes over that persona's roles and datasources.
        let replaced = cast.personas.remove(&persona.name);
        let is_on_roster = cast.roster.iter().any(|member| member.agent == persona.name);
        persona.sources = replaced.map(|replaced| replaced.sources).unwrap_or_default();
        cast.personas.insert(persona.name.clone(), persona);
        if !is_on_roster || known.contains(&casting.role) {
            give_role(cast, casting.clone());
        }
        added.push(casting);
    }
    added
}

/// Nobody else keeps the role, so no `owner` can pick the persona that was replaced.
fn give_role(cast: &mut Cast, Casting { role, agent }: Casting) {
    let place = cast.roster.iter().position(|member| member.role == role).unwrap_or(cast.roster.len());
    cast.roster.retain(|member| member.role != role);
    cast.roster.insert(place, Member { role, member_name: None, agent, alternates: Vec::new() });
}

/// A board may seat a persona who is not on the roster.
pub(crate) fn put_on_roster(cast: &mut Cast, casting: Casting) -> Role {
    if cast.resolve(&casting.role, None).is_err() {
        give_role(cast, casting.clone());
    }
    casting.role
}

/// The agent files in `root`: those in any `agents` folder or named as Copilot names them, or else its own Markdown.
pub(crate) fn discover(root: &Path) -> Vec<String> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_hidden = name.starts_with('.') && !matches!(&*name, ".claude" | ".github");
        entry.depth() == 0 || !(is_hidden || matches!(&*name, "node_modules" | "target" | "skills"))
    };
    let walk = WalkDir::new(root).follow_links(true).max_depth(DEEPEST).sort_by_file_name();
    let files =
        walk.into_iter().filter_entry(is_searched).flatten().filter(|entry| entry.file_type().is_file());
    let mut paths: Vec<String> =
        files.filter_map(|file| Some(slashed(file.path().strip_prefix(root).ok()?))).collect();
    paths.retain(|path| persona::is_agent_file(path, || read_text(&root.join(path), MAX_FILE_BYTES).ok()));
    let is_marked = |path: &String| {
        root.ends_with("agents")
            || path.split('/').any(|name| name == "agents")
            || persona::has_agent_ending(path)
    };
    if paths.iter().any(is_marked) {
        paths.retain(is_marked)
    } else {
        paths.retain(|path| !path.contains('/'))
    }
    paths
}

/// Lays the agent files in `root` over `cast`.
pub(crate) fn load(root: &Path, cast: &mut Cast, findings: &mut Vec<Finding>) {
    let mut personas = Vec::new();
    for path in discover(root) {
        let text = read_text(&root.join(&path), MAX_FILE_BYTES).map_err(|why| why.to_string());
        match text.and_then(|text| persona::parse(&CastFile { path: path.clone(), text: text.into() })) {
            Ok(persona) => personas.push(persona),
            Err(why) => findings.push(Finding::warning(&path, format!("skipped: {why}"))),
        }
    }
    lay_over(cast, personas, &BTreeSet::new(), findings);
}
