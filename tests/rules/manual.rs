//! The manual's tables follow from the code, its links lead somewhere, and it stays short.
//!
//! `SQUAD_TEST_REWRITE=1` writes the tables anew.

use std::{fs, path::PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;
use squad_catalog::Catalog;
use squad_core::{Toolset, text::table_cell};

use crate::harness::checkout;

const MOST_WORDS: usize = 25_000;
const OPENING: &str = "<!-- generated: ";
const CLOSING: &str = "<!-- end -->";

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.is_file())
        .chain(["README.md", "host/RUNBOOK.md"].map(|page| checkout().join(page)));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn table<const N: usize>(titles: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.join(" | ")).replace("|  |", "| |");
    let rows = rows.into_iter().map(|row| line(row.map(|cell| table_cell(&cell))));
    line(titles.map(String::from)) + &line(["---"; N].map(String::from)) + &String::from_iter(rows)
}

/// Of a schema's or an action's entries, each with its `description`.
fn described(entries: &Value) -> impl Iterator<Item = [String; 2]> {
    let entries = entries.as_object().unwrap().iter();
    entries.map(|(name, entry)| [format!("`{name}`"), entry["description"].as_str().unwrap().into()])
}

fn flags(command: &clap::Command) -> String {
    let rows = command.get_arguments().filter_map(|flag| {
        let value = flag
            .get_value_names()
            .map(|names| format!(" {}", names[0]))
            .filter(|_| flag.get_action().takes_values());
        Some([format!("`--{}{}`", flag.get_long()?, value.unwrap_or_default()), flag.get_help()?.to_string()])
    });
    table(["Flag", "Meaning"], rows)
}

fn tools(set: Toolset) -> String {
    let catalog = Catalog::parse([Catalog::source(set)], &["default"]).unwrap();
    let rows = catalog.tools.iter().map(|tool| {
        let schema = tool.input_schema(true);
        let purpose = tool.description.split(". ").next().unwrap().trim_end_matches('.');
        let required =
            schema["required"].as_array().unwrap().iter().map(|name| format!("`{}`", name.as_str().unwrap()));
        [format!("`{}`", tool.id), purpose.into(), Vec::from_iter(required).join(", "), tool.scope.clone()]
    });
    table(["Tool", "What it does", "It needs", "Scope"], rows)
}

fn settings() -> String {
    let groups = squad_config::reference::groups().unwrap().into_iter().map(|group| {
        let rows = group.settings.into_iter().map(|setting| {
            [
                format!("`{}`", setting.name),
                setting.default.map(|default| format!("`{default}`")).unwrap_or_default(),
                setting.meaning,
            ]
        });
        format!("## {}\n\n{}", group.title, table(["Setting", "Default", "Meaning"], rows))
    });
    Vec::from_iter(groups).join("\n")
}

fn generated(name: &str) -> String {
    let program = squad_mcp::cli::command();
    let read = |path: &str| {
        serde_saphyr::from_str::<Value>(&fs::read_to_string(checkout().join(path)).unwrap()).unwrap()
    };
    match name.split_once(' ').unwrap_or((name, "")) {
        ("commands", _) => {
            let row = |command: &clap::Command| {
                [format!("`{}`", command.get_name()), command.get_about().unwrap().to_string()]
            };
            table(["Command", "What it does"], program.get_subcommands().map(row))
        }
        ("flags", "") => flags(&program),
        ("flags", command) => flags(program.find_subcommand(command).unwrap()),
        ("tools", set) => tools(set.parse().unwrap()),
        ("settings", _) => settings(),
        ("action", _) => table(["Input", "Meaning"], described(&read("action.yml")["inputs"])),
        ("board", _) => table(["Key", "Meaning"], described(&read("cast/squad.schema.json")["properties"])),
        _ => panic!("nothing generates {name:?}"),
    }
}

#[test]
fn its_tables_are_those_of_the_code() {
    let mut tables = 0;
    for (path, text) in pages() {
        let mut pieces = text.split(OPENING);
        let mut expected = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (name, after) = (piece.split_once(" -->").unwrap().0, piece.split_once(CLOSING).unwrap().1);
            expected += &format!("{OPENING}{name} -->\n{}{CLOSING}{after}", generated(name));
            tables += 1;
        }
        if std::env::var_os("SQUAD_TEST_REWRITE").is_some() {
            fs::write(&path, expected).unwrap();
        } else {
            assert!(
                text == expected,
                "{} is out of date; run this test with SQUAD_TEST_REWRITE=1",
                path.display()
            );
        }
    }
    assert!(tables > 0);
}

fn anchors(text: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = None;
    for event in Parser::new(text) {
        match (event, &mut heading) {
            (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.extend(
                words
                    .to_lowercase()
                    .replace(' ', "-")
                    .matches(|c: char| c.is_alphanumeric() || "-_".contains(c)),
            ),
            (Event::End(TagEnd::Heading(_)), _) => anchors.extend(heading.take()),
            _ => {}
        }
    }
    anchors
}

#[test]
fn its_links_lead_somewhere() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|known| known == anchor);
            let leads_somewhere =
                dest_url.starts_with("https://") || (target.exists() && (anchor.is_empty() || has_anchor()));
            broken.extend((!leads_somewhere).then(|| format!("{}: {dest_url}", path.display())));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn it_stays_short() {
    let words: usize = pages().iter().map(|(_, text)| text.split_whitespace().count()).sum();
    assert!(words < MOST_WORDS, "it has {words} words; give each fact once, or leave it to --help");
}
