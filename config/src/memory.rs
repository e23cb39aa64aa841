//! The memory settings of hve-squad-mcp. Env files have long held them, so a bad one is a warning and stops no start.

use squad_core::memory::MemoryPolicy;

use crate::{
    reader::{Reader, full_name},
    value::bare,
};

const ONE_STORE: &str =
    "notes are kept in the run store, and nothing is read from or moved out of another place";

#[derive(Debug, Clone, Copy)]
pub struct MemorySettings {
    /// Whether the tools and resources of notes are offered.
    pub notes: bool,
    /// The same on stdio, where a folder for them is enough.
    pub notes_on_stdio: bool,
    /// Whether `squad_history` is.
    pub history: bool,
}

pub(crate) fn read(reader: &mut Reader) -> (MemorySettings, MemoryPolicy) {
    let known_problems = reader.problems.len();
    let notes = reader.flag("ENABLE_MEMORY").unwrap_or(false);
    let [is_automatic, history] = ["MEMORY_AUTO_ENABLED", "ENABLE_ARTIFACTS"].map(|name| {
        let is_on = reader.flag(name).unwrap_or(false);
        if is_on && !notes {
            reader.refuse(name, &format!("needs {}", full_name("ENABLE_MEMORY")));
        }
        is_on && notes
    });
    let project = reader
        .value("MEMORY_DEFAULT_PROJECT", "lower-case letters, digits and hyphens", |name| name.parse().ok());
    let problems = reader.problems.split_off(known_problems);
    reader.warnings.extend(problems.iter().map(|problem| format!("{problem}, so it is ignored")));

    let has_folder = reader.raw("MEMORY_DIR").is_some();
    if has_folder {
        reader.warnings.push(format!(
            "{} turns notes on for stdio, but the folder is not used: {ONE_STORE}",
            full_name("MEMORY_DIR")
        ));
    }
    let automatic = is_automatic.then(|| project.unwrap_or_default());
    (MemorySettings { notes, notes_on_stdio: notes || has_folder, history }, MemoryPolicy { automatic })
}

/// For a setting, without its prefix, that says where the reference server keeps its notes.
pub(crate) fn why_ignored(name: &str, value: &str) -> Option<&'static str> {
    let name = name.strip_prefix("MEMORY_")?;
    if name.starts_with("GRAPH_") || (name == "BACKEND" && bare(value).eq_ignore_ascii_case("graph")) {
        Some("SharePoint and OneDrive are not supported; notes are kept in the run store")
    } else if matches!(name, "TARGETS" | "DEFAULT_TARGET") {
        Some(
            "named targets are not supported; notes are kept in the run store, whatever `target` a call names",
        )
    } else {
        (name.starts_with("OVERFLOW_") || matches!(name, "BACKEND" | "TABLE_NAME")).then_some(ONE_STORE)
    }
}
