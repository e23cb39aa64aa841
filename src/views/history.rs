//! A project's runs as the tree of files that agents made for hve-squad-mcp look for. Nothing of it is stored.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use squad_ports::{RunId, Timestamp};

use super::{
    artifact::{artifact, body},
    record,
};
use crate::{
    Cast, Role, Usd,
    run::{Output, Run},
    text::{abridge, table_cell},
};

/// How many of a project's newest runs the tree shows. An older run's files can still be read by their paths.
pub const MOST_RUNS: usize = 50;
const MOST_LISTED: usize = 500;
const READ_BYTES: usize = 64_000;
const LEDGER: &str = ".copilot-tracking/squad";

pub struct History {
    files: BTreeMap<String, File>,
    agents: BTreeSet<String>,
    profile: String,
    turns: usize,
}

struct File {
    content: String,
    updated_at: Timestamp,
}

/// The run that the file at `path` belongs to, if it is one run's.
pub fn run_of(path: &str) -> Option<RunId> {
    const ID_BYTES: usize = 36;
    let (name, _) = path.rsplit_once('.')?;
    name.get(name.len().checked_sub(ID_BYTES)?..)?.parse().ok()
}

impl History {
    /// `runs` come newest first.
    pub fn of(runs: &[Run]) -> Self {
        let profile = runs.last().and_then(|first| first.header.options.profile.clone());
        let profile = profile.unwrap_or(Cast::DEFAULT_PROFILE.into());
        let mut history =
            Self { files: BTreeMap::new(), agents: BTreeSet::new(), profile, turns: runs.len() };
        runs.iter().rev().for_each(|run| history.add(run));
        if let Some(newest) = runs.first() {
            history.append(format!("{LEDGER}/consumption.md"), &consumption(runs), newest);
        }
        history
    }

    fn add(&mut self, run: &Run) {
        let (id, day) = (run.id(), run.header.created_at.strftime("%Y-%m-%d").to_string());
        let caution = run.signature.caution().map(|caution| format!("{caution}\n\n")).unwrap_or_default();
        self.append(
            format!("{LEDGER}/history/autopilot-run-{id}.md"),
            &(caution.clone() + &artifact(run)),
            run,
        );
        if run.header.verdict.is_some() {
            self.append(format!("{LEDGER}/decisions.md"), &record::markdown::draw(&record::of(run)), run);
        }
        let progress = run.progress();
        for output in progress.outputs().into_iter().filter(|_| run.pinned().is_none()) {
            let Output::Answer { step, answer } = output else { continue };
            let (agent, path) =
                (&step.casting.agent, format!("{}/{day}-{id}.md", root(&step.casting.role, &day)));
            self.append(
                format!("{LEDGER}/history/{}.md", Role::new(agent)),
                &format!("- {day}, {}: {path}", run.header.tool),
                run,
            );
            self.append(path, &format!("{caution}## {agent}\n\n{}", body(answer, &progress)), run);
            self.agents.insert(Role::new(agent).to_string());
        }
        if let Some(backlog) = progress.backlog() {
            self.append(
                format!(".copilot-tracking/plans/backlog-{id}.json"),
                &format!("{:#}", backlog.to_json()),
                run,
            );
        }
    }

    fn append(&mut self, path: String, text: &str, run: &Run) {
        let updated_at = run.header.updated_at;
        let file = self.files.entry(path).or_insert(File { content: String::new(), updated_at });
        file.content.extend([if file.content.is_empty() { "" } else { "\n" }, text, "\n"]);
        file.updated_at = updated_at;
    }

    pub fn index(&self) -> Value {
        let mut directories: BTreeMap<&str, Vec<(&Timestamp, &str)>> = BTreeMap::new();
        for (path, file) in self.files.iter().filter(|(path, _)| !path.starts_with(LEDGER)) {
            let directory = path.rsplit_once('/').map_or("", |(directory, _)| directory);
            directories.entry(directory).or_default().push((&file.updated_at, path));
        }
        let deliverables = directories.iter().map(|(directory, files)| {
            json!({ "directory": directory, "count": files.len(), "latest": files.iter().max().map(|(_, path)| path) })
        });
        json!({
            "profile": self.profile, "turn": self.turns, "deliverables": deliverables.collect::<Value>(),
            "agents": self.agents, "total": self.files.len(),
        })
    }

    /// `prefix` matches whole segments.
    pub fn list(&self, prefix: Option<&str>) -> Value {
        let folder = prefix.unwrap_or_default().trim().trim_end_matches('/');
        let is_under = |path: &str| {
            folder.is_empty()
                || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let files = Vec::from_iter(self.files.iter().filter(|(path, _)| is_under(path)));
        let entries = files.iter().take(MOST_LISTED).map(|(path, file)| {
            json!({ "path": path, "size": file.content.encode_utf16().count(), "updatedAt": file.updated_at.as_millisecond() })
        });
        json!({ "prefix": prefix, "entries": entries.collect::<Value>(), "total": files.len() })
    }

    /// A log that is too long loses its start, so that its newest entries are kept.
    pub fn read(&self, path: &str) -> Option<Value> {
        let File { content, updated_at } = self.files.get(path)?;
        let content = match content.len().checked_sub(READ_BYTES).filter(|_| run_of(path).is_none()) {
            Some(over) if over > 0 => {
                format!("[… older entries are left out]\n{}", &content[content.ceil_char_boundary(over)..])
            }
            _ => abridge(content, READ_BYTES),
        };
        Some(json!({ "path": path, "content": content, "updatedAt": updated_at.as_millisecond() }))
    }
}

fn root(role: &Role, day: &str) -> String {
    let folder = match role.as_str().rsplit('.').next().unwrap_or_default() {
        "architect" => return "docs/architecture".into(),
        "technical-writer" => return "docs".into(),
        "data-scientist" => return "outputs".into(),
        "researcher" => format!("research/{day}"),
        "presenter" => format!("ppt/{day}/deck"),
        "tester" | "challenger" => "reviews".into(),
        role @ ("security" | "rai" | "privacy") => format!("{role}-plans"),
        _ => "plans".into(),
    };
    format!(".copilot-tracking/{folder}")
}

fn consumption(runs: &[Run]) -> String {
    let mut by_role: BTreeMap<&Role, (usize, u64, Usd)> = BTreeMap::new();
    for run in runs {
        for answer in run.journal.all_answers() {
            let (calls, tokens, cost) = by_role.entry(&run.step(answer.step).casting.role).or_default();
            *calls += 1;
            *tokens += answer.usage.tokens.input + answer.usage.tokens.output;
            *cost += answer.usage.cost;
        }
    }
    let rows = by_role.iter().map(|(role, (calls, tokens, cost))| {
        format!("\n| {} | {calls} | {tokens} | {cost} |", table_cell(role.as_str()))
    });
    format!("| Role | Calls | Tokens | Cost |\n| --- | --- | --- | --- |{}", rows.collect::<String>())
}
