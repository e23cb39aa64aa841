//! What is wrong with a YAML file that a person wrote, in plain words.

use serde_saphyr::Error;

use crate::text::{choices, first_chars};

/// The line of `error` in `text`, and its cause with the remedy.
pub fn explain(error: &Error, text: &str) -> (u64, String) {
    let line = error.location().map_or(1, |location| location.line());
    let written = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
    let why = match error.without_snippet() {
        _ if text.lines().any(|line| line.starts_with("<<<<<<< ")) => {
            "it holds the marks of a merge conflict; resolve that".into()
        }
        Error::SerdeUnknownField { field, .. }
            if field.bytes().all(|byte| byte.is_ascii_digit()) && written.contains(',') =>
        {
            "a number holds a comma; write it with a decimal point and no separators".into()
        }
        Error::SerdeUnknownField { field, .. } if field.contains(' ') && written.contains('{') => {
            format!(
                "there is no key `{}` here; put quotation marks around text that has a comma",
                first_chars(field, 64)
            )
        }
        Error::SerdeUnknownField { field, expected, .. } => {
            format!(
                "there is no key `{}` here; {}",
                first_chars(field, 64),
                choices(field, expected.iter().copied())
            )
        }
        Error::SerdeMissingField { field, .. } => format!("`{field}` is missing; add it"),
        other => in_plain_words(other),
    };
    let needs_quotes = written
        .split([' ', '[', ','])
        .any(|word| word.starts_with('*') || (word.contains('*') && word.contains('{')));
    let hint = if needs_quotes {
        "; put quotation marks around a pattern that starts with * or holds braces"
    } else {
        hint(text)
    };
    (line, format!("{why}{hint}"))
}

/// What often lies behind an error in `text`, to follow that error.
pub fn hint(text: &str) -> &'static str {
    if text.trim_start().starts_with("```") {
        "; remove the Markdown fence around it"
    } else if text.contains(":\u{a0}") {
        "; a no-break space follows a colon, so retype it as a space"
    } else {
        ""
    }
}

/// Without the curled quotation marks of a word processor, which YAML takes for part of the text.
pub fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['“', '”', '‘', '’'])
}

fn in_plain_words(error: &Error) -> String {
    let said = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    match said.split(" at line ").next().unwrap_or_default() {
        "expected sequence start" => "a list belongs here; start each item with a dash",
        "expected mapping start" => "keys with values belong here, such as `name: value`",
        "mapping values are not allowed in this context" => {
            "a colon cannot stand here; check the indentation, or put quotation marks around the text"
        }
        "invalid boolean" => "this must be true or false",
        "null is not allowed here" => "a value is missing here",
        other => other,
    }
    .into()
}
