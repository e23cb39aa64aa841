//! One input of a tool: its schema, and the check of a value against it.

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Input {
    #[serde(rename = "type")]
    kind: Kind,
    description: String,
    #[serde(default)]
    pub values: Vec<String>,
    format: Option<Format>,
    /// Of an integer, both ends included.
    range: Option<(u64, u64)>,
    /// Blank text reaches the tool, where otherwise it counts as absent.
    #[serde(default)]
    pub keeps_blank: bool,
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
    /// Of strings.
    Array,
    Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    /// Safe as one segment of a path.
    Name,
    /// Items separated by commas. A schema can state one type, but an array is taken too.
    List,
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
        if let Some((least, most)) = self.range {
            (schema["minimum"], schema["maximum"]) = (least.into(), most.into());
        }
        schema
    }

    /// A value that it takes.
    pub(crate) fn example(&self) -> Value {
        let mut example = match self.kind {
            Kind::String => json!(self.values.first().map_or("text", String::as_str)),
            Kind::Boolean => json!(true),
            Kind::Integer => json!(self.range.map_or(0, |(least, _)| least)),
            Kind::Array => json!(["text"]),
            Kind::Object => json!({}),
        };
        self.objection(&mut example);
        example
    }

    /// What `value` must be, if it is not. A list given as text becomes an array.
    pub(crate) fn objection(&self, value: &mut Value) -> Option<String> {
        if let (Some(Format::List), Some(text)) = (self.format, value.as_str()) {
            *value = text.split(',').map(str::trim).collect();
        }
        let is_name = |text: &str| {
            !text.starts_with('-') && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        };
        let (least, most) = self.range.unwrap_or((0, u64::MAX));
        let (fits, wanted) = match (self.kind, self.format) {
            _ if !self.values.is_empty() => (
                self.values.iter().any(|valid| value == valid),
                format!("one of: {}", self.values.join(", ")),
            ),
            (Kind::Array, _) | (_, Some(Format::List)) => (
                value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
                "a list of texts".into(),
            ),
            (_, Some(Format::Name)) => (
                value.as_str().is_some_and(is_name),
                "lower-case letters, digits and hyphens, with no hyphen first".into(),
            ),
            (Kind::String, _) => (value.is_string(), "text".into()),
            (Kind::Boolean, _) => (value.is_boolean(), "true or false".into()),
            (Kind::Integer, _) => (
                value.as_u64().is_some_and(|number| (least..=most).contains(&number)),
                format!("a whole number from {least} to {most}"),
            ),
            (Kind::Object, _) => (value.is_object(), "an object".into()),
        };
        (!fits).then_some(wanted)
    }
}
