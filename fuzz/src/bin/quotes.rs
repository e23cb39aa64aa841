//! A quote and the file that it is looked for in, with a NUL between them. What is found must be the file's own words.

#![no_main]

use squad_core::review::find_quote;
use squad_ports::workspace::{Form, SubjectFile};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((quote, text)) = input.split_once('\0') else { return };
    for form in [Form::Text, Form::Extracted, Form::Changed] {
        let Some((_, place)) = find_quote(&SubjectFile::new("a.py", form, text), quote) else { continue };
        assert!(!place.quote.trim().is_empty());
        assert!(place.quote.split('\n').all(|line| text.contains(line)));
        if !form.is_diff() {
            let lines = Vec::from_iter(text.split('\n'));
            assert!(
                lines[place.line as usize - 1..place.end_line as usize].join("\n").contains(&place.quote)
            );
        }
    }
});
