//! Going over records to change or remove some of them, beside other writers.

use serde_json::{Value, json};
use squad_ports::{BadRecord, Collection, Key, Op, StoreError, Write};

use super::{
    RecordRange, Records, Stored,
    form::{decode, encode, format_of_record},
};

pub(crate) enum Rewrite<T> {
    Keep,
    Replace(T),
    Remove,
}

impl<T: Clone + PartialEq> Rewrite<T> {
    /// What `change` makes of `value`.
    pub(crate) fn of(value: T, change: impl FnOnce(&mut T)) -> Self {
        let mut changed = value.clone();
        change(&mut changed);
        if changed == value { Self::Keep } else { Self::Replace(changed) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    Real,
    DryRun,
}

impl Records<'_> {
    /// Returns how many `rule` changed, each in the format that it had. Those that cannot be read go in `unreadable`.
    pub(crate) async fn rewrite_each<T: Stored>(
        &self,
        range: &RecordRange<T>,
        writing: Writing,
        unreadable: &mut Vec<BadRecord>,
        mut rule: impl FnMut(&Key, T) -> Rewrite<T>,
    ) -> Result<usize, StoreError> {
        let mut walk = self.walk_raw(range.collection, &range.prefix);
        let mut count = 0;
        let mut next = walk.next().await?;
        while let Some(found) = next {
            let write = found.and_then(|record| {
                let op = match rule(&record.key, decode(&record)?) {
                    Rewrite::Keep => return Ok(None),
                    Rewrite::Replace(value) => {
                        Op::Replace(record.version.clone(), encode(format_of_record(&record), &value))
                    }
                    Rewrite::Remove => Op::Delete(record.version),
                };
                Ok(Some(Write { key: record.key, op }))
            });
            next = None;
            match write {
                Ok(Some(write)) if writing == Writing::DryRun || self.try_write(write.clone()).await? => {
                    count += 1
                }
                // Another writer was first, so it is looked at again.
                Ok(Some(write)) => next = self.get_each_raw(&[write.key]).await?.pop().flatten(),
                Ok(None) => {}
                Err(bad) => unreadable.push(bad),
            }
            if next.is_none() {
                next = walk.next().await?;
            }
        }
        Ok(count)
    }

    /// The records in which any of `texts` stands as a word of its own.
    pub(crate) async fn mentioning(&self, texts: &[&str]) -> Result<Vec<Key>, StoreError> {
        let texts = Vec::from_iter(texts.iter().copied().map(as_stored));
        let mut keys = Vec::new();
        for collection in Collection::ALL.iter().filter(|collection| **collection != Collection::Decks) {
            let mut walk = self.walk_raw(*collection, "");
            while let Some(found) = walk.next().await? {
                let Ok(record) = found else { continue };
                let value = String::from_utf8_lossy(&record.value).replace("\\n", " ");
                keys.extend(texts.iter().any(|text| has_word(&value, text)).then_some(record.key));
            }
        }
        Ok(keys)
    }
}

/// `value` with `replacement` for each of `phrases` in every text that it stores, also where that text is JSON.
pub(crate) fn with_replaced<T: Stored + Clone>(value: &T, phrases: &[String], replacement: &str) -> T {
    fn replace_in(value: &mut Value, phrase: &str, replacement: &str) {
        match value {
            Value::String(text) => {
                *text = text.replace(phrase, replacement).replace(&as_stored(phrase), replacement)
            }
            Value::Array(items) => items.iter_mut().for_each(|item| replace_in(item, phrase, replacement)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| replace_in(field, phrase, replacement))
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    let mut form = json!(value.to_form());
    phrases.iter().for_each(|phrase| replace_in(&mut form, phrase, replacement));
    // It fails only if a phrase is the stored name of a variant, which is nobody's text.
    serde_json::from_value(form).map_or_else(|_| value.clone(), T::from_form)
}

/// As it stands between the quotation marks of JSON.
fn as_stored(text: &str) -> String {
    let quoted = json!(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// A field's name is none.
fn has_word(json: &str, word: &str) -> bool {
    json.match_indices(word).any(|(at, _)| {
        let (before, after) = (&json[..at], &json[at + word.len()..]);
        !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_alphanumeric)
            && !after.starts_with("\":")
    })
}
