//! A `.squad/` team: `team.md`, `routing.md`, and a charter for each member.

use std::path::{Path, PathBuf};

use squad_core::{Cast, Persona, Role, RoutingRow, text::abridge};

use crate::{
    CastError, Finding,
    files::{MAX_FILE_BYTES, read_text},
    table::{Table, tables},
};

/// Decisions and history grow without end, and every call pays for them.
const MEMORY_BYTES: usize = 24_000;
const GONE: &[&str] =
    &["retired", "inactive", "not-active", "alumni", "archived", "removed", "disabled", "former"];
const COMMON_WORDS: &[&str] = &[
    "and", "for", "with", "from", "into", "what", "how", "when", "new", "etc", "all", "any", "are", "not",
    "work", "next",
];

pub(crate) fn team_file(root: &Path) -> Option<PathBuf> {
    [".squad/team.md", ".ai-team/team.md"].into_iter().map(|file| root.join(file)).find(|path| path.is_file())
}

pub(crate) fn load(root: &Path, team_file: &Path, findings: &mut Vec<Finding>) -> Result<Cast, CastError> {
    let (folder, mut cast) =
        (team_file.parent().unwrap_or(root), Cast { is_freeform: true, ..Cast::default() });
    let team = read_text(team_file, MAX_FILE_BYTES).map_err(|why| CastError::file(team_file, why))?;
    let (mut members, gone): (Vec<Row>, Vec<Row>) =
        tables(section(&team, "members")).iter().flat_map(rows).partition(Row::is_active);
    findings.extend(gone.iter().map(|Row { name, status, .. }| {
        Finding::note("team.md", format!("{name} is left out: their status is {status}"))
    }));
    members.sort_by_key(|row| !row.title.to_lowercase().contains("lead"));
    for row in members.into_iter().filter(|row| Role::new(&row.name) != Role::SCRIBE) {
        let usual = folder.join("agents").join(Role::new(&row.name).as_str());
        let charter = if row.charter.contains(char::is_alphanumeric) {
            root.join(&row.charter)
        } else {
            usual.join("charter.md")
        };
        let path = charter.strip_prefix(root).unwrap_or(&charter).display().to_string();
        match read_inside(root, &charter) {
            Ok(charter) => {
                let memory = [folder.join("decisions.md"), usual.join("history.md")]
                    .map(|file| read_inside(root, &file).map(|text| abridge(&text, MEMORY_BYTES)).ok());
                let prompt = [charter]
                    .into_iter()
                    .chain(memory.into_iter().flatten())
                    .map(|text| text.trim().to_owned())
                    .collect::<Vec<_>>()
                    .join("\n\n");
                super::enlist(
                    &mut cast,
                    Persona { name: row.name, description: row.title, path, prompt, sources: Vec::new() },
                    findings,
                );
            }
            // Such as the work monitor, who is part of the other tool and no persona.
            Err(_) if row.is_badge_alone() => findings
                .push(Finding::note("team.md", format!("{} is left out: they have no charter", row.name))),
            Err(why) => findings.push(Finding::warning(
                &path,
                format!("{} is left out, because their charter cannot be read: {why}", row.name),
            )),
        }
    }
    if cast.roster.is_empty() {
        let why: String = findings.iter().map(|finding| format!("\n  {finding}")).collect();
        return Err(CastError::file(
            team_file,
            format!("the team is not set up: `## Members` lists no active member with a charter{why}"),
        ));
    }
    findings.extend(super::squad_config::ignored_models(root)?);
    let routing = read_text(&folder.join("routing.md"), MAX_FILE_BYTES).unwrap_or_default();
    cast.routing =
        tables(&routing).iter().find_map(|table| routing_rows(table, &cast, findings)).unwrap_or_default();
    Ok(cast)
}

struct Row {
    name: String,
    title: String,
    charter: String,
    status: String,
}

impl Row {
    fn is_badge_alone(&self) -> bool {
        !self.charter.contains(char::is_alphanumeric)
            && !["", "active"].contains(&Role::new(&self.status).as_str())
    }

    /// Teams use the column for badges too, such as `RAI`, so only a word for having left counts.
    fn is_active(&self) -> bool {
        let status = format!("-{}-", Role::new(&self.status));
        !GONE.iter().any(|word| status.contains(&format!("-{word}-")))
    }
}

fn rows(table: &Table<'_>) -> Vec<Row> {
    let rows = table.rows().map(|cells| {
        let cell = |header| table.column(header).map(|column| cells[column].clone());
        let name = cell("name").unwrap_or_default().trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        Row {
            name,
            title: cell("role").unwrap_or_default(),
            charter: cell("charter").unwrap_or_default().replace('\\', "/"),
            status: cell("status").unwrap_or_default(),
        }
    });
    rows.filter(|row| !row.name.is_empty()).collect()
}

fn routing_rows(table: &Table<'_>, cast: &Cast, findings: &mut Vec<Finding>) -> Option<Vec<RoutingRow>> {
    let (work, target, examples) = (
        table.column("work type")?,
        table.column("route to").or(table.column("agent"))?,
        table.column("example"),
    );
    let rows = table.rows().map(|cells| {
        let named = format!("-{}-", Role::new(&cells[target]));
        let targets: Vec<String> = cast
            .roster
            .iter()
            .map(|member| member.role.to_string())
            .filter(|role| named.contains(&format!("-{role}-")))
            .collect();
        if targets.is_empty() && !named.contains("-scribe-") {
            findings.push(Finding::warning(
                "routing.md",
                format!("\"{}\" is routed to \"{}\", who is no active member", cells[work], cells[target]),
            ));
        }
        let text = format!("{} {}", cells[work], examples.map_or("", |column| &cells[column])).to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| {
            word.len() > 1 && !["to", "of", "in", "on", "or"].contains(word) && !COMMON_WORDS.contains(word)
        });
        RoutingRow { keywords: words.map(str::to_owned).collect(), targets, optional: Vec::new() }
    });
    Some(rows.collect())
}

/// The text under the heading `title`, up to the next heading.
fn section<'t>(text: &'t str, title: &str) -> &'t str {
    let is_heading = |line: &str| line.trim_start().starts_with("##");
    let start: usize = text
        .split_inclusive('\n')
        .take_while(|line| !(is_heading(line) && Role::new(line).as_str() == title))
        .map(str::len)
        .sum();
    let rest = text[start..].split_once('\n').map_or("", |(_, rest)| rest);
    &rest[..rest.split_inclusive('\n').take_while(|line| !is_heading(line)).map(str::len).sum()]
}

fn read_inside(root: &Path, path: &Path) -> std::io::Result<String> {
    if !path.canonicalize()?.starts_with(root.canonicalize()?) {
        return Err(std::io::Error::other("it lies outside the team's folder"));
    }
    read_text(path, MAX_FILE_BYTES)
}
