//! A persona file: a header between `---` lines, then the prompt.
//!
//! Only `name` and `description` are read, each on its own, so that a slip elsewhere in
//! the header, or a colon in a description, costs nobody their persona.

use squad_core::{Persona, text::one_line};

use crate::files::CastFile;

pub(crate) fn parse(file: &CastFile) -> Result<Persona, String> {
    let is_rule = |line: &str| line.trim() == "---";
    let text = file.text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let opening = lines
        .next()
        .filter(|line| is_rule(line))
        .ok_or("it does not start with a `---` header that gives its `name`")?;
    let header: Vec<&str> = lines.clone().take_while(|line| !is_rule(line)).collect();
    let closing = lines.nth(header.len()).ok_or("its header has no closing `---` line")?;
    let prompt =
        text[opening.len() + header.iter().map(|line| line.len()).sum::<usize>() + closing.len()..].trim();

    let name = value(&header, "name").transpose().map_err(|_| "its `name` is not one piece of text")?;
    let name = name.filter(|name| !name.is_empty()).ok_or("its header has no `name`")?;
    if prompt.is_empty() {
        return Err("it has no text after its header".into());
    }
    let description = value(&header, "description").and_then(Result::ok).unwrap_or_default();
    Ok(Persona { name, description, path: file.path.clone(), prompt: prompt.into(), sources: Vec::new() })
}

/// The value of the least indented `key`: deeper ones belong to something else, such as a handoff.
fn value(header: &[&str], key: &str) -> Option<Result<String, serde_saphyr::Error>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let top = header.iter().filter(|line| line.contains(':')).map(|line| indent(line)).min()?;
    let entries = header.iter().enumerate().filter_map(|(at, line)| {
        let (name, value) = line.split_once(':')?;
        (indent(line) <= top + 1 && name.trim().eq_ignore_ascii_case(key)).then_some((at, value.trim()))
    });
    let (at, first) = entries.min_by_key(|(at, _)| indent(header[*at]))?;
    let more = header[at + 1..]
        .iter()
        .take_while(|line| line.trim().is_empty() || indent(line) > indent(header[at]) + 1);
    let is_block = first.starts_with(['>', '|']);
    let folded = one_line(
        &(!is_block).then_some(first).into_iter().chain(more.copied()).collect::<Vec<_>>().join(" "),
    );
    Some(if is_block {
        Ok(folded)
    } else if is_plainly_quoted(&folded) {
        Ok(folded[1..folded.len() - 1].trim().into())
    } else if folded.starts_with(['"', '\'', '[', '{']) {
        serde_saphyr::from_str::<String>(&folded).map(|text| one_line(&text))
    } else {
        Ok(folded.split(" #").next().unwrap_or_default().into())
    })
}

/// The common case, which needs no YAML parser at every start.
fn is_plainly_quoted(value: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| {
        value
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
            .is_some_and(|inner| !inner.contains([quote, '\\']))
    })
}
