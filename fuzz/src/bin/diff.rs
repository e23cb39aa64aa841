//! A subject that came as text, which may be a diff.

#![no_main]

use squad_core::review::{Subject, find_quote};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(subject) = Subject::of_text("change.diff", text) else { return };
    subject.changed_lines();
    for file in &subject.files {
        // This numbers every line, by whatever the hunks' headers say.
        find_quote(file, file.text.lines().last().unwrap_or_default());
    }
});
