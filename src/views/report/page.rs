use serde::Serialize;
use squad_ports::BadRecord;

/// Part of a list.
#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// What belongs on this page and is left out.
    pub unreadable: Vec<UnreadableRecord>,
    pub next_cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct UnreadableRecord {
    pub record: String,
    pub message: String,
}

impl<T: Serialize> Page<T> {
    /// The items go under `name`.
    pub fn to_json(&self, name: &str) -> serde_json::Value {
        let mut page = serde_json::json!({ name: self.items });
        if !self.unreadable.is_empty() {
            page["unreadable"] = serde_json::json!(self.unreadable);
        }
        if let Some(cursor) = &self.next_cursor {
            page["nextCursor"] = cursor.as_str().into();
        }
        page
    }
}

impl<T> Page<T> {
    pub(crate) fn of(entries: impl IntoIterator<Item = Result<T, BadRecord>>) -> Self {
        let mut page = Self { items: Vec::new(), unreadable: Vec::new(), next_cursor: None };
        for entry in entries {
            match entry {
                Ok(item) => page.items.push(item),
                Err(bad) => page
                    .unreadable
                    .push(UnreadableRecord { record: bad.key.to_string(), message: bad.message }),
            }
        }
        page
    }
}
