//! A first board, from what a project has.

use std::collections::BTreeSet;

use squad_core::{Casting, text::first_few};

use super::Folder;
use crate::{ROUTING, files::CastFile, overlay, persona};

const AGENT_FOLDERS: [&str; 2] = [".claude/agents", ".github/agents"];
/// In order of preference.
const STANDARDS: [&str; 13] = [
    "docs/standards",
    "standards",
    "docs/guidelines",
    "REVIEW.md",
    "STYLE.md",
    "STYLEGUIDE.md",
    "CONVENTIONS.md",
    "docs/style.md",
    "AGENTS.md",
    "CLAUDE.md",
    ".github/copilot-instructions.md",
    "CONTRIBUTING.md",
    ".github/CONTRIBUTING.md",
];
/// Every seat is sent them in every call, so more is offered in a comment.
const STANDARDS_BYTES: usize = 24_000;
const SENSITIVE_FOLDERS: [(&str, &str); 4] = [
    ("payments", "risk-manager"),
    ("billing", "risk-manager"),
    ("prompts", "prompt-engineer"),
    ("components", "accessibility"),
];

/// `files` are those of `folder` that can be committed, since a review reads its board from a commit.
pub fn starter(folder: &dyn Folder, files: &[String]) -> String {
    format!(
        "# Who reviews this project, and by what. `squad-mcp board check` checks this file, and says who would sit.\n\
         # A change is judged by the board of its base, so an edit here counts once it is merged.\n\n\
         # Each Markdown file in these folders is a role, by its name.\n{}\n\n\
         # The seats for a change; and for documents and the council.\n\
         reviewers: [tester, security]\n\
         # council: [architect, security, cost-manager, product-owner]\n\n\
         # A rule adds seats. Dependency, infrastructure, CI and migration files get their specialists anyway.\n\
         rules:\n  - {{ words: [passport, ssn, date of birth], seats: [privacy] }}\n{}\n\
         # Seats get these whole, and quote the rule that a finding breaks.\n{}\n\n\
         # A waived finding is still shown, and counts again after its date.\n\
         # waivers:\n\
         #   - {{ id: F-1a2b3c4d5e6f, why: Accepted until the rewrite, until: YYYY-MM-DD }}\n",
        agents(folder, files),
        suggested_rules(files),
        standards(folder, files),
    )
}

fn under<'a>(files: &'a [String], path: &'a str) -> impl Iterator<Item = &'a String> {
    files.iter().filter(move |file| {
        file.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}

fn agents(folder: &dyn Folder, files: &[String]) -> String {
    let holds_cast =
        |path: &str| path.starts_with(".github") && files.contains(&format!(".github/{ROUTING}"));
    let mut folders = Vec::new();
    let mut personas = Vec::new();
    for path in AGENT_FOLDERS.into_iter().filter(|path| !holds_cast(path)) {
        let read = |file: &String| {
            persona::parse(&CastFile { path: file.clone(), text: folder.read(file).ok()?.into() }).ok()
        };
        let agent_files =
            under(files, path).filter(|file| persona::is_agent_file(file, || folder.read(file).ok()));
        if let Some(found) =
            agent_files.map(read).collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
        {
            folders.push(path);
            personas.extend(found);
        }
    }
    if folders.is_empty() {
        return format!("# agents: [{}]", AGENT_FOLDERS[0]);
    }
    let builtin = crate::load(None).map(|loaded| loaded.cast).unwrap_or_default();
    let added = overlay::lay_over(&mut builtin.clone(), personas, &BTreeSet::new(), &mut Vec::new());
    let roles = added.iter().map(|Casting { role, .. }| {
        format!(
            "{role}{}",
            if builtin.resolve(role, None).is_ok() { " (in place of the built-in one)" } else { "" }
        )
    });
    format!("# Here they are: {}.\nagents: [{}]", first_few(roles, 8), folders.join(", "))
}

fn suggested_rules(files: &[String]) -> String {
    let is_there =
        |name: &str| files.iter().any(|file| file.split('/').rev().skip(1).any(|folder| folder == name));
    let found = SENSITIVE_FOLDERS.into_iter().filter(|(name, _)| is_there(name));
    found.map(|(name, seat)| format!("  # - {{ paths: [\"**/{name}/**\"], seats: [{seat}] }}\n")).collect()
}

fn standards(folder: &dyn Folder, files: &[String]) -> String {
    let mut room = STANDARDS_BYTES;
    let mut lines = Vec::new();
    for path in STANDARDS {
        let sizes: Vec<Option<usize>> =
            under(files, path).map(|file| Some(folder.read(file).ok()?.trim().len())).collect();
        match sizes.into_iter().sum::<Option<usize>>() {
            Some(0) => {}
            Some(size) if size <= room => {
                room -= size;
                lines.push(format!("  - {{ path: {path} }}"));
            }
            Some(size) => lines
                .push(format!("  # - {{ path: {path}, seats: [tester] }}  # {} KB", size.div_ceil(1_000))),
            None => lines.push(format!("  # - {{ path: {path} }}  # not all of it is text")),
        }
    }
    if lines.is_empty() {
        "# standards:\n#   - { path: docs/standards, seats: [security] }".into()
    } else {
        format!("standards:\n{}", lines.join("\n"))
    }
}
