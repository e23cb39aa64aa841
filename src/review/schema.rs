//! The shapes of the answers. A model writes keys in this order, so evidence comes before judgement.

use serde_json::{Value, json};
use squad_ports::AnswerSchema;

pub(crate) fn findings_schema(has_standards: bool, has_earlier: bool) -> AnswerSchema {
    let text = json!({ "type": "string" });
    let lookup = json!({ "path": text, "search": text });
    let mut answer = json!({ "summary": text, "findings": findings(has_standards), "lookups": list(lookup) });
    if has_earlier {
        answer["earlier"] =
            list(json!({ "id": text, "path": text, "quote": text, "fixed": { "type": "boolean" } }));
    }
    AnswerSchema { name: "findings", json: object(answer) }
}

pub(crate) fn baseline_schema() -> AnswerSchema {
    let answer = json!({ "summary": { "type": "string" }, "findings": findings(false) });
    AnswerSchema { name: "findings", json: object(answer) }
}

fn findings(has_standards: bool) -> Value {
    let keys = ["path", "quote", "standard", "title", "why", "fix"].into_iter();
    let keys = keys.filter(|key| has_standards || *key != "standard");
    let mut finding: Value = keys.map(|key| (key, json!({ "type": "string" }))).collect();
    finding["severity"] = json!({ "type": "string", "enum": ["blocker", "condition", "note"] });
    list(finding)
}

pub(crate) fn challenge_schema() -> AnswerSchema {
    let text = json!({ "type": "string" });
    let ruling = json!({ "type": "string", "enum": ["upheld", "refuted", "duplicate"] });
    let each = json!({ "id": text, "why": text, "ruling": ruling, "of": text, "path": text, "quote": text });
    AnswerSchema { name: "challenge", json: object(json!({ "rulings": list(each) })) }
}

fn list(properties: Value) -> Value {
    json!({ "type": "array", "items": object(properties) })
}

/// Providers' strict modes want every key required, and no others.
fn object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
