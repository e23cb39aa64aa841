//! Reads a model's backlog: strings are trimmed and cut, and what has no title is dropped.

use serde_json::{Value, json};
use squad_ports::AnswerSchema;

use super::{Backlog, Epic, Story, TITLE_CHARS, Task};
use crate::{reasoning::after_reasoning, text::first_chars};

const DESCRIPTION_CHARS: usize = 4_000;
const CRITERION_CHARS: usize = 600;
const ESTIMATE_CHARS: usize = 40;
const MOST_CRITERIA: usize = 20;
const MOST_CHILDREN: usize = 30;
/// How many opening braces are tried as the start of the JSON.
const MOST_STARTS: usize = 20;

/// The first JSON object in `reply` that holds an epic.
pub fn read_backlog(reply: &str) -> Option<Backlog> {
    let reply = after_reasoning(reply);
    reply.match_indices('{').take(MOST_STARTS).find_map(|(start, _)| {
        let top: Value = serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok()?;
        let epics = children(&top["epics"], |epic, title, description| Epic {
            title,
            description,
            acceptance_criteria: criteria(epic),
            stories: children(&epic["stories"], story),
        });
        (!epics.is_empty()).then(|| Backlog { summary: text(&top["summary"], DESCRIPTION_CHARS), epics })
    })
}

fn story(story: &Value, title: String, description: String) -> Story {
    Story {
        title,
        description,
        acceptance_criteria: criteria(story),
        estimate: Some(text(&story["estimate"], ESTIMATE_CHARS)).filter(|size| !size.is_empty()),
        tasks: children(&story["tasks"], |_, title, description| Task { title, description }),
        condition_of: None,
        condition_id: None,
    }
}

fn children<T>(list: &Value, build: impl Fn(&Value, String, String) -> T) -> Vec<T> {
    let titled = list.as_array().into_iter().flatten().take(MOST_CHILDREN).filter_map(|item| {
        let title = text(&item["title"], TITLE_CHARS);
        (!title.is_empty()).then(|| build(item, title, text(&item["description"], DESCRIPTION_CHARS)))
    });
    titled.collect()
}

fn criteria(item: &Value) -> Vec<String> {
    let all = item["acceptanceCriteria"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|criterion| text(criterion, CRITERION_CHARS));
    all.filter(|criterion| !criterion.is_empty()).take(MOST_CRITERIA).collect()
}

fn text(value: &Value, limit: usize) -> String {
    first_chars(value.as_str().unwrap_or_default(), limit)
}

pub fn backlog_schema() -> AnswerSchema {
    let object = |properties: Value| {
        let required: Vec<&String> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    };
    let list = |items: &Value| json!({ "type": "array", "items": items });
    let text = json!({ "type": "string" });
    let task = object(json!({ "title": text, "description": text }));
    let story = object(json!({
        "title": text,
        "description": text,
        "acceptanceCriteria": list(&text),
        "estimate": { "type": "string", "enum": ["XS", "S", "M", "L", "XL"] },
        "tasks": list(&task),
    }));
    let epic = object(
        json!({ "title": text, "description": text, "acceptanceCriteria": list(&text), "stories": list(&story) }),
    );
    AnswerSchema { name: "backlog", json: object(json!({ "summary": text, "epics": list(&epic) })) }
}
