//! A persona file: a header between `---` lines, then the prompt. Claude Code and Copilot write theirs so, and a
//! Markdown file with no header is all prompt.
//!
//! Only `name` and `description` are read, each on its own, so that a slip elsewhere in
//! the header, or a colon in a description, costs nobody their persona.

use squad_core::{
    Persona,
    text::{first_chars, one_line},
};

use crate::files::CastFile;

const AGENT_ENDINGS: [&str; 2] = [".agent.md", ".chatmode.md"];
/// These describe a folder, and are no agents.
const NOT_AGENTS: [&str; 8] =
    ["readme", "agents", "claude", "changelog", "contributing", "license", "code_of_conduct", "skill"];
const DESCRIPTION_CHARS: usize = 200;

pub(crate) fn has_agent_ending(path: &str) -> bool {
    AGENT_ENDINGS.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending))
}

/// A file such as a README is one only if its header names an agent, for which `read` gives its text.
pub(crate) fn is_agent_file(path: &str, read: impl FnOnce() -> Option<String>) -> bool {
    let is_about_folder = NOT_AGENTS.iter().any(|name| name.eq_ignore_ascii_case(Persona::file_name(path)));
    let has_name =
        |text: String| split(text.trim_start()).is_ok_and(|(header, _)| value(&header, "name").is_some());
    has_agent_ending(path)
        || (path.to_ascii_lowercase().ends_with(".md") && (!is_about_folder || read().is_some_and(has_name)))
}

/// Without its folders and its ending.
fn file_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    let lower = name.to_ascii_lowercase();
    let bare = AGENT_ENDINGS.into_iter().chain([".md"]).find_map(|ending| lower.strip_suffix(ending));
    bare.map_or(name, |bare| &name[..bare.len()])
}

pub(crate) fn parse(file: &CastFile) -> Result<Persona, String> {
    let (header, prompt) = split(file.text.trim_start())?;
    let name = value(&header, "name").transpose().map_err(|_| "its `name` is not one piece of text")?;
    let name = name
        .filter(|name| name.contains(char::is_alphanumeric))
        .unwrap_or_else(|| file_name(&file.path).into());
    if prompt.is_empty() {
        return Err(if header.is_empty() { "it is empty" } else { "it has no text after its header" }.into());
    }
    let description = value(&header, "description").and_then(Result::ok).unwrap_or_else(|| {
        let prose = prompt.lines().find(|line| line.trim_start().starts_with(char::is_alphanumeric));
        first_chars(prose.unwrap_or_default(), DESCRIPTION_CHARS)
    });
    Ok(Persona { name, description, path: file.path.clone(), prompt: prompt.into(), sources: Vec::new() })
}

/// The lines of the header, and the prompt.
fn split(text: &str) -> Result<(Vec<&str>, &str), &'static str> {
    let is_rule = |line: &str| line.trim() == "---";
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| is_rule(line)) else {
        return Ok((Vec::new(), text.trim()));
    };
    let header: Vec<&str> = lines.clone().take_while(|line| !is_rule(line)).collect();
    let closing = lines.nth(header.len()).ok_or("its header has no closing `---` line")?;
    let length = opening.len() + header.iter().map(|line| line.len()).sum::<usize>() + closing.len();
    Ok((header, text[length..].trim()))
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
