//! The backlog: epics, stories and tasks, checked by code and linked to their parents.

mod markdown;
mod reading;

use serde::Serialize;

pub use reading::{backlog_schema, read_backlog};

use crate::{council::Objection, text::first_chars};

const TITLE_CHARS: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Backlog {
    pub summary: String,
    pub epics: Vec<Epic>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Epic {
    pub title: String,
    pub description: String,
    pub acceptance_criteria: Vec<String>,
    pub stories: Vec<Story>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Story {
    pub title: String,
    pub description: String,
    pub acceptance_criteria: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<String>,
    pub tasks: Vec<Task>,
    /// The council seat whose condition this is. Only code sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition_of: Option<String>,
    /// By which that condition is closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition_id: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Task {
    pub title: String,
    pub description: String,
}

/// An epic, story or task, ready for a tracker.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkItem<'a> {
    #[serde(rename = "ref")]
    pub reference: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_ref: Option<String>,
    #[serde(rename = "type")]
    pub kind: WorkKind,
    pub title: &'a str,
    pub description: &'a str,
    pub acceptance_criteria: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition_of: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition_id: Option<&'a str>,
}

/// From the top of the tree down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum WorkKind {
    Epic,
    #[serde(rename = "User Story")]
    Story,
    Task,
}

impl Backlog {
    /// Adds an epic with a story for each condition, so that none depends on a model's memory.
    pub fn with_conditions(mut self, conditions: &[Objection]) -> Self {
        let stories = conditions.iter().map(|objection @ Objection { seat, text }| Story {
            title: first_chars(text, TITLE_CHARS),
            description: format!("A condition set by {} ({}) on the council: {text}", seat.agent, seat.role),
            acceptance_criteria: vec![format!(
                "There is evidence that the condition is met, and {} accepts it.",
                seat.role
            )],
            estimate: None,
            tasks: Vec::new(),
            condition_of: Some(seat.agent.clone()),
            condition_id: Some(objection.id()),
        });
        if !conditions.is_empty() {
            self.epics.push(Epic {
                title: "Meet the council's conditions".into(),
                description: "The council's verdict holds only when all of these are met.".into(),
                acceptance_criteria: Vec::new(),
                stories: stories.collect(),
            });
        }
        self
    }

    /// Depth first, parents before their children.
    pub fn work_items(&self) -> Vec<WorkItem<'_>> {
        let mut items = Vec::new();
        for (epic, number) in self.epics.iter().zip(1..) {
            let epic_ref = format!("E{number}");
            items.push(WorkItem {
                acceptance_criteria: &epic.acceptance_criteria,
                ..WorkItem::new(WorkKind::Epic, &epic_ref, &epic.title, &epic.description)
            });
            for (story, number) in epic.stories.iter().zip(1..) {
                let story_ref = format!("{epic_ref}-S{number}");
                items.push(WorkItem {
                    acceptance_criteria: &story.acceptance_criteria,
                    estimate: story.estimate.as_deref(),
                    condition_of: story.condition_of.as_deref(),
                    condition_id: story.condition_id.as_deref(),
                    ..WorkItem::new(WorkKind::Story, &story_ref, &story.title, &story.description)
                });
                items.extend(story.tasks.iter().zip(1..).map(|(task, number)| {
                    WorkItem::new(
                        WorkKind::Task,
                        &format!("{story_ref}-T{number}"),
                        &task.title,
                        &task.description,
                    )
                }));
            }
        }
        items
    }

    /// The form that callers get: `summary`, `epics` and `workItems`.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "summary": self.summary, "epics": self.epics, "workItems": self.work_items() })
    }
}

impl<'a> WorkItem<'a> {
    fn new(kind: WorkKind, reference: &str, title: &'a str, description: &'a str) -> Self {
        Self {
            reference: reference.into(),
            parent_ref: reference.rsplit_once('-').map(|(parent, _)| parent.into()),
            kind,
            title,
            description,
            acceptance_criteria: &[],
            estimate: None,
            condition_of: None,
            condition_id: None,
        }
    }
}
