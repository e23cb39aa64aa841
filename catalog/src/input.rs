//! One input of a tool: its schema, and the reading of a value by it.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::arguments::letters;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Input {
    #[serde(rename = "type")]
    kind: Kind,
    description: String,
    #[serde(default)]
    pub values: Vec<String>,
    format: Option<Format>,
    /// Of an array of objects, their keys, whose values are text.
    #[serde(default)]
    fields: Vec<String>,
    /// Of an integer, both ends included.
    range: Option<(u64, u64)>,
    /// Blank text reaches the tool, where otherwise it counts as absent.
    #[serde(default)]
    keeps_blank: bool,
    /// Other names that models give it. They are refused: the call would go on without what it was about.
    #[serde(default)]
    pub mistaken_names: Vec<String>,
    /// It names the server's own files, so it is not offered to remote callers.
    #[serde(default)]
    pub is_local: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    String,
    Boolean,
    Integer,
    /// Of strings, unless it has `fields`.
    Array,
    Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    /// Safe as one segment of a path.
    Name,
    /// No item holds a comma, so text is split at its commas. A schema can state one type, but an array is taken too.
    List,
    /// A person's words, so a number is a mistake.
    Prose,
    /// Text that may be JSON, which some clients parse before they send it.
    Document,
}

impl Input {
    pub(crate) fn schema(&self) -> Value {
        let mut schema =
            json!({ "type": format!("{:?}", self.kind).to_lowercase(), "description": self.description });
        if !self.values.is_empty() {
            schema["description"] =
                format!("{} One of: {}.", self.description, self.values.join(", ")).into();
            schema["enum"] = json!(self.values);
        }
        if self.format == Some(Format::Name) {
            schema["pattern"] = "^[a-z0-9][a-z0-9-]*$".into();
        }
        if self.kind == Kind::Array {
            schema["items"] = json!({ "type": "string" });
        }
        if !self.fields.is_empty() {
            let properties: Value =
                self.fields.iter().map(|name| (name, json!({ "type": "string" }))).collect();
            schema["items"] = json!({ "type": "object", "properties": properties });
        }
        if let Some((least, most)) = self.range {
            (schema["minimum"], schema["maximum"]) = (least.into(), most.into());
        }
        schema
    }

    /// A value that it takes.
    pub(crate) fn example(&self) -> Value {
        let example = match self.kind {
            Kind::String => json!(self.values.first().map_or("text", String::as_str)),
            Kind::Boolean => json!(true),
            Kind::Integer => json!(self.range.map_or(0, |(least, _)| least)),
            Kind::Array if !self.fields.is_empty() => json!([{}]),
            Kind::Array => json!(["text"]),
            Kind::Object => json!({}),
        };
        self.read(example).ok().flatten().unwrap_or_default()
    }

    /// `given` in this input's type, if it has one clear meaning there; otherwise what it must be.
    pub(crate) fn read(&self, given: Value) -> Result<Option<Value>, String> {
        if self.is_absent(&given) {
            return Ok(None);
        }
        let (least, most) = self.range.unwrap_or((0, u64::MAX));
        let (value, wanted) = match (self.kind, self.format) {
            _ if !self.values.is_empty() => {
                (self.choice(&given).map(Value::from), format!("one of: {}", self.values.join(", ")))
            }
            _ if !self.fields.is_empty() => {
                let parsed = given.as_str().and_then(|text| serde_json::from_str(text).ok());
                (
                    Some(parsed.unwrap_or(given)).filter(Value::is_array),
                    format!("a list of objects with {}", self.fields.join(", ")),
                )
            }
            (Kind::Array, format) | (_, format @ Some(Format::List)) => {
                (as_list(given, format).map(Value::from), r#"a list of texts, such as ["a", "b"]"#.into())
            }
            (_, Some(Format::Name)) => (
                as_text(given).filter(|text| is_name(text)).map(Value::from),
                "lower-case letters, digits and hyphens, with no hyphen first".into(),
            ),
            (_, Some(Format::Prose)) => (given.is_string().then_some(given), "text".into()),
            (_, Some(Format::Document)) if given.is_string() => return Ok(Some(given)),
            (_, Some(Format::Document)) => return Ok(Some(given.to_string().into())),
            (Kind::String, _) => (as_text(given).map(Value::from), "text".into()),
            (Kind::Boolean, _) => (as_flag(given).map(Value::from), "true or false".into()),
            (Kind::Integer, _) => (
                as_whole(&given).filter(|number| (least..=most).contains(number)).map(Value::from),
                format!("a whole number from {least} to {most}"),
            ),
            (Kind::Object, _) => (as_object(&given).map(Value::from), "an object".into()),
        };
        value.map(Some).ok_or(wanted)
    }

    /// Clients that must send every input send one of these for those that they have no value for.
    fn is_absent(&self, given: &Value) -> bool {
        let is_free_text = self.kind == Kind::String && self.values.is_empty();
        match given {
            Value::Null => true,
            Value::String(text) if text.trim().is_empty() => !self.keeps_blank,
            Value::String(text) => !is_free_text && text == "null",
            Value::Array(items) => items.is_empty() && self.format == Some(Format::Document),
            Value::Object(entries) => entries.is_empty() && self.format == Some(Format::Document),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }

    fn choice(&self, given: &Value) -> Option<&str> {
        let given = given.as_str()?.trim();
        let exact = self.values.iter().find(|valid| *valid == given);
        exact
            .or_else(|| self.values.iter().find(|valid| letters(valid) == letters(given)))
            .map(String::as_str)
    }
}

fn is_name(text: &str) -> bool {
    !text.starts_with('-') && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// A fraction is not taken: `1.10` has lost its last digit by now.
fn as_text(given: Value) -> Option<String> {
    match given {
        Value::String(text) => Some(text),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => None,
    }
}

/// As clients print one. A model that writes "yes" has not read the schema, and is told so.
fn as_flag(given: Value) -> Option<bool> {
    given.as_bool().or_else(|| match as_text(given)?.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    })
}

fn as_whole(given: &Value) -> Option<u64> {
    given
        .as_u64()
        .or_else(|| squad_core::text::whole_number(&given.as_str().map_or(given.to_string(), Into::into)))
}

pub(crate) fn as_object(given: &Value) -> Option<Map<String, Value>> {
    given.as_object().cloned().or_else(|| serde_json::from_str(given.as_str()?).ok())
}

fn as_list(given: Value, format: Option<Format>) -> Option<Vec<String>> {
    if let Value::Array(items) = given {
        return items.into_iter().map(as_text).collect();
    }
    let text = as_text(given)?;
    let text = text.trim();
    // A path such as `[id].tsx` opens with a bracket too.
    match text.strip_prefix('[').map(str::trim_start) {
        Some(rest)
            if rest.starts_with(['"', ']'])
                || (rest.starts_with(char::is_numeric) && rest.ends_with(']')) =>
        {
            as_list(Value::Array(serde_json::from_str(text).ok()?), format)
        }
        // As Python prints one. With no other quote or escape in it, it differs from JSON by its quotes alone.
        Some(rest) if rest.starts_with('\'') => {
            serde_json::from_str(&text.replace('\'', "\"")).ok().filter(|_| !text.contains(['"', '\\']))
        }
        _ if format == Some(Format::List) => Some(text.split(',').map(|item| item.trim().into()).collect()),
        _ if text.contains([',', '\n']) => None,
        _ => Some(vec![text.into()]),
    }
}
