//! A run's backlog and open conditions as CSV, in the form that each tracker imports.

use super::record;
use crate::{
    backlog::{WorkItem, WorkKind},
    decision::Tracked,
    run::Run,
    text::{comma_list, html_escaped, printable, shortened},
};

/// Both trackers refuse a title of more than 255.
const TITLE_CHARS: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tracker {
    /// A row names its parent by a number. All epics must come first, and sub-tasks last.
    Jira,
    /// A row's parent is the one above it whose title is a column further left. It refuses a column that it lacks.
    /// The types are the Agile process's, and one import takes 1,000 rows.
    AzureBoards,
}

struct Ticket {
    kind: WorkKind,
    /// The parent's place in the list.
    parent: Option<usize>,
    title: String,
    description: String,
    criteria: Vec<String>,
}

pub(super) fn csv(run: &Run, tracker: Tracker) -> Vec<u8> {
    let label = format!("squad-run-{}", run.id());
    let origin = format!("From the squad run {}.", run.id());
    let header: &[&str] = match tracker {
        Tracker::Jira => &["Issue ID", "Parent", "Issue Type", "Summary", "Description", "Labels"],
        Tracker::AzureBoards => &["Work Item Type", "Title 1", "Title 2", "Title 3", "Description", "Tags"],
    };
    let mut numbered = Vec::from_iter(tickets(run).into_iter().zip(1_usize..));
    if tracker == Tracker::Jira {
        numbered.sort_by_key(|(ticket, _)| ticket.kind);
    }
    let rows = numbered.into_iter().map(|(ticket, number)| {
        let title = shortened(&ticket.title, TITLE_CHARS);
        let criteria: String = ticket.criteria.iter().map(|criterion| format!("\n- {criterion}")).collect();
        let criteria = if criteria.is_empty() { criteria } else { format!("Acceptance criteria:{criteria}") };
        let parts = [
            run.signature.caution().unwrap_or_default(),
            ticket.description.trim().into(),
            criteria,
            origin.clone(),
        ];
        let description = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n");
        let (jira_kind, azure_kind, depth) = match ticket.kind {
            WorkKind::Epic => ("Epic", "Epic", 0),
            WorkKind::Story => ("Story", "User Story", 1),
            WorkKind::Task => ("Sub-task", "Task", 2),
        };
        match tracker {
            Tracker::Jira => {
                let parent = ticket.parent.map(|parent| (parent + 1).to_string()).unwrap_or_default();
                vec![
                    number.to_string(),
                    parent,
                    jira_kind.into(),
                    title,
                    without_wiki_markup(&description),
                    label.clone(),
                ]
            }
            Tracker::AzureBoards => {
                let description = html_escaped(&description).replace('\n', "<br>");
                let mut row = vec![
                    azure_kind.into(),
                    String::new(),
                    String::new(),
                    String::new(),
                    description,
                    label.clone(),
                ];
                row[1 + depth] = title;
                row
            }
        }
    });
    let mut bytes = Vec::new();
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(&mut bytes);
    for row in [header.iter().map(ToString::to_string).collect()].into_iter().chain(rows) {
        writer
            .write_record(row.iter().map(|cell| without_formula(cell)))
            .expect("rows of one length are written to memory");
    }
    drop(writer);
    bytes
}

/// A spreadsheet runs a cell that starts with one of these, also in their full-width forms.
fn without_formula(cell: &str) -> String {
    let text = printable(cell);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}

/// Jira reads a description as wiki markup, in which these make a link, a mention, a picture or a macro.
/// It may still draw emphasis, a heading or a bare address.
fn without_wiki_markup(text: &str) -> String {
    text.replace('\\', "&#92;").replace('[', "\\[").replace('{', "\\{").replace('!', "\\!")
}

/// Parents come before their children. What has been fixed or waived is no work.
fn tickets(run: &Run) -> Vec<Ticket> {
    let backlog = run.progress().written_backlog().unwrap_or_default();
    let items = backlog.work_items();
    let ticket = |item: &WorkItem<'_>| Ticket {
        kind: item.kind,
        parent: items.iter().position(|other| Some(&other.reference) == item.parent_ref.as_ref()),
        title: item.title.into(),
        description: format!(
            "{}{}",
            item.description,
            item.estimate.map(|size| format!("\n\nEstimate: {size}")).unwrap_or_default()
        ),
        criteria: item.acceptance_criteria.to_vec(),
    };
    let mut tickets = Vec::from_iter(items.iter().map(ticket));
    let open = Vec::from_iter(run.conditions().into_iter().filter(Tracked::is_open));
    if !open.is_empty() {
        let epic = tickets.len();
        let (verdict, tally) = record::outcome(run);
        let title = format!("Meet the conditions: {}", record::title(run));
        tickets.push(Ticket {
            kind: WorkKind::Epic,
            parent: None,
            title,
            description: format!("{verdict} {tally}"),
            criteria: Vec::new(),
        });
        tickets.extend(open.into_iter().map(|tracked| of_condition(tracked, epic)));
    }
    tickets
}

fn of_condition(tracked: Tracked, epic: usize) -> Ticket {
    let place = tracked.place_shown().unwrap_or_default();
    let condition = tracked.condition;
    let opening =
        format!("A {} raised by {}: {}", condition.severity, comma_list(&condition.seats), condition.title);
    let facts = [("Where", place), ("Why", condition.why), ("Fix", condition.fix)];
    let facts = facts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("\n{label}: {text}"));
    Ticket {
        kind: WorkKind::Story,
        parent: Some(epic),
        title: condition.title,
        description: opening + &facts.collect::<String>(),
        criteria: vec![format!(
            "{} is closed: by a later review that finds it fixed, or by an operator with `squad-mcp conditions close`.",
            condition.id
        )],
    }
}
