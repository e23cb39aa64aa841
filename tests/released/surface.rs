//! The tools and commands of the first release are all still there. Anything may be added.
//!
//! The files in `cases/released` are that release's own output, and are never recorded again.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::{
    issuer::{Issuer, token},
    loopback::Loopback,
    process::Program,
    product::Api,
};

const EDITOR_TOOLS: &str = include_str!("../cases/released/editor-tools.jsonl");
const SERVICE_TOOLS: &str = include_str!("../cases/released/service-tools.jsonl");
const HELP: &str = include_str!("../cases/released/help.txt");

/// Keywords that refuse no input.
const ANNOTATIONS: &[&str] =
    &["$schema", "default", "deprecated", "description", "examples", "format", "title"];

#[track_caller]
fn assert_none(breaks: &[String]) {
    assert!(breaks.is_empty(), "this breaks what was released:\n{}", breaks.join("\n"));
}

fn tools_in(lines: &str) -> Value {
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// A keyword's values, whether it has none, one or a list.
fn listed(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        one => std::slice::from_ref(one),
    }
}

fn tool_breaks(released: &Value, today: &Value) -> Vec<String> {
    let mut breaks = Vec::new();
    for old in listed(released) {
        let name = old["name"].as_str().unwrap();
        match listed(today).iter().find(|new| new["name"] == name) {
            Some(new) => breaks.extend(schema_breaks(name, &old["inputSchema"], &new["inputSchema"])),
            None => breaks.push(format!("{name} is gone")),
        }
    }
    breaks
}

/// How `new` may refuse what `old` accepted. A null schema accepts anything.
fn schema_breaks(path: &str, old: &Value, new: &Value) -> Vec<String> {
    let mut breaks = Vec::new();
    if *new == false && *old != false {
        breaks.push(format!("{path} is refused"));
    }
    for (keyword, value) in new.as_object().into_iter().flatten() {
        match keyword.as_str() {
            "additionalProperties" if old[keyword] == false => {}
            "additionalProperties" | "items" => {
                breaks.extend(schema_breaks(&format!("{path}.*"), &old[keyword], value));
            }
            "properties" => {}
            _ if is_no_stricter(keyword, &old[keyword], value) => {}
            _ => breaks.push(format!("{path}: {keyword} was {} and is {value}", old[keyword])),
        }
    }
    breaks.extend(property_breaks(path, old, new));
    breaks
}

fn property_breaks(path: &str, old: &Value, new: &Value) -> Vec<String> {
    let mut breaks = Vec::new();
    for (name, schema) in old["properties"].as_object().into_iter().flatten() {
        match new["properties"].get(name) {
            Some(today) => breaks.extend(schema_breaks(&format!("{path}.{name}"), schema, today)),
            None => breaks.push(format!("{path}.{name} is gone")),
        }
    }
    // An open object took any value under a name that it did not list.
    for (name, schema) in new["properties"].as_object().into_iter().flatten() {
        if old["additionalProperties"] != false && old["properties"].get(name).is_none() {
            breaks.extend(schema_breaks(&format!("{path}.{name}"), &old["additionalProperties"], schema));
        }
    }
    breaks
}

/// A keyword that is not known here counts as stricter unless it is unchanged.
fn is_no_stricter(keyword: &str, old: &Value, new: &Value) -> bool {
    let is_within = |some: &Value, all: &Value| listed(some).iter().all(|one| listed(all).contains(one));
    let bounds = old.as_f64().zip(new.as_f64());
    match keyword {
        "type" | "enum" => !old.is_null() && is_within(old, new),
        "required" => is_within(new, old),
        "minimum" => bounds.is_some_and(|(old, new)| new <= old),
        "maximum" => bounds.is_some_and(|(old, new)| new >= old),
        _ => old == new || ANNOTATIONS.contains(&keyword),
    }
}

/// Each command's path below `squad-mcp`, with its `-h`.
fn released_pages() -> Vec<(Vec<&'static str>, &'static str)> {
    let pages = HELP.split("$ squad-mcp ").skip(1).map(|page| page.split_once("-h\n").unwrap());
    pages.map(|(path, text)| (path.split_whitespace().collect(), text)).collect()
}

struct Entry<'a> {
    heading: &'a str,
    /// Such as `-o, --out <DIR>`.
    syntax: &'a str,
    /// On one line, however it was wrapped.
    description: String,
}

impl Entry<'_> {
    /// The items of a note such as `[possible values: bash, fish]`.
    fn note(&self, label: &str) -> Vec<&str> {
        let Some((_, rest)) = self.description.split_once(&format!("[{label}: ")) else { return Vec::new() };
        rest.split_once(']').map_or(rest, |(note, _)| note).split(", ").collect()
    }
}

fn entries(page: &str) -> Vec<Entry<'_>> {
    // An option with no short form is indented this far, and a wrapped description further.
    const DEEPEST_ENTRY: usize = 6;
    let mut entries: Vec<Entry<'_>> = Vec::new();
    let mut heading = "";
    for line in page.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if indent == 0 {
            heading = text;
        } else if indent <= DEEPEST_ENTRY {
            let (syntax, description) = text.split_once("  ").unwrap_or((text, ""));
            entries.push(Entry { heading, syntax, description: description.trim().into() });
        } else if let Some(entry) = entries.last_mut() {
            entry.description += &format!(" {text}");
        }
    }
    entries
}

/// What a script may rely on. Arguments go by their place, since their names are never typed.
fn offered(page: &str) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    let mut arguments = 0;
    for entry in entries(page) {
        let words: Vec<&str> = entry.syntax.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let name = if let Some(long) = words.iter().find(|word| word.starts_with("--")) {
            let value = if entry.syntax.contains('<') { "a value" } else { "no value" };
            format!("{long} with {value}")
        } else if entry.heading == "Arguments:" {
            arguments += 1;
            format!("argument {arguments}")
        } else {
            format!("command {}", words[0])
        };
        let short = words.iter().copied().filter(|word| word.starts_with('-') && !word.starts_with("--"));
        for alias in short.chain(entry.note("alias")).chain(entry.note("aliases")) {
            facts.insert(format!("{alias} for {name}"));
        }
        // Any further words explain the default.
        if let Some(default) = entry.note("default").first().and_then(|note| note.split(' ').next()) {
            facts.insert(format!("the default {default} of {name}"));
        }
        for value in entry.note("possible values") {
            facts.insert(format!("the value {value} of {name}"));
        }
        facts.insert(name);
    }
    facts
}

/// What the usage line has outside square brackets.
fn required(page: &str) -> BTreeSet<String> {
    let usage = page.lines().find(|line| line.starts_with("Usage:")).unwrap_or_default();
    let mut facts = BTreeSet::new();
    let mut arguments = 0;
    let mut previous = "";
    for word in usage.split_whitespace() {
        if word.starts_with('-') {
            facts.insert(word.to_owned());
        } else if word.starts_with('<') && !previous.starts_with('-') {
            arguments += 1;
            facts.insert(format!("argument {arguments}"));
        }
        previous = word;
    }
    facts
}

fn help_breaks(released: &str, today: &str) -> Vec<String> {
    let mut breaks = Vec::new();
    breaks.extend(offered(released).difference(&offered(today)).map(|fact| format!("{fact} is gone")));
    breaks.extend(required(today).difference(&required(released)).map(|fact| format!("{fact} is required")));
    breaks
}

#[tokio::test]
async fn the_editors_tools_accept_all_that_they_did() {
    let program = Program::new();
    let editor = program.editor(&["--toolsets", "squad,workflow,team"]).await;
    let answer = editor.rpc("tools/list", json!({})).await;
    assert_none(&tool_breaks(&tools_in(EDITOR_TOOLS), &answer["result"]["tools"]));
}

#[tokio::test]
async fn the_services_tools_accept_all_that_they_did() {
    let issuer = Issuer::start().await;
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_sign_in(&issuer).with_model(&model).with(&[
        ("TOOLSETS", "squad,conversation"),
        ("ENABLE_RENDER_PPTX", "true"),
        ("ENABLE_BUSINESS_TOOLS", "true"),
    ]);
    let server = program.serve().await;
    let answer = server.rpc(&token(json!({})), "tools/list", json!({})).await.json;
    assert_none(&tool_breaks(&tools_in(SERVICE_TOOLS), &answer["result"]["tools"]));
}

#[tokio::test]
async fn the_commands_accept_all_that_they_did() {
    let program = Program::new();
    let mut breaks = Vec::new();
    for (mut arguments, released) in released_pages() {
        arguments.push("-h");
        let today = program.run(&arguments).await.ok().stdout;
        breaks.extend(help_breaks(released, &today).iter().map(|what| format!("{arguments:?}: {what}")));
    }
    assert_none(&breaks);
}

/// The help gives these in its descriptions, which may change.
#[tokio::test]
async fn the_flags_accept_the_values_that_they_did() {
    let program = Program::new();
    for (command, values) in [
        ("route x --mode", "interactive autonomous autopilot"),
        ("route x --tier", "fast default"),
        ("route x --tool", "squad_run squad_plan plan"),
        ("route x --toolsets", "squad,workflow,team,conversation"),
        ("runs list --outcome", "held running paused completed failed rejected cancelled"),
        ("runs list --verdict", "Go Go-With-Conditions Stop"),
    ] {
        for value in values.split(' ') {
            let arguments: Vec<&str> = command.split(' ').chain([value]).collect();
            program.run(&arguments).await.ok();
        }
    }
}

/// The breaks of the editor's tools, once the first `from` in them has become `to`.
fn breaks_of_schema_edit(from: &str, to: &str) -> Vec<String> {
    assert!(EDITOR_TOOLS.contains(from), "{from}");
    tool_breaks(&tools_in(EDITOR_TOOLS), &tools_in(&EDITOR_TOOLS.replacen(from, to, 1)))
}

#[test]
fn a_stricter_schema_is_noticed() {
    for (from, to, noticed) in [
        (r#""squad_plan""#, r#""squad_scheme""#, "squad_plan is gone"),
        (r#""context":"#, r#""background":"#, "squad_research.context is gone"),
        (r#""type":"boolean""#, r#""type":"string""#, "squad_review.council: type"),
        (r#""items":{"type":"string"}"#, r#""items":{"type":"integer"}"#, "member_agent_ids.*: type"),
        (r#"["request"]"#, r#"["request","context"]"#, "squad_research: required"),
        (r#"["fast","default"]"#, r#"["default"]"#, "squad_research.tier: enum"),
        (r#""minimum":1"#, r#""minimum":2"#, "ttl_ms: minimum"),
        (r#""maximum":500"#, r#""maximum":499"#, "limit: maximum"),
        (r#""request":{"#, r#""request":{"maxLength":9,"#, "request: maxLength"),
        (r#""config":{"#, r#""config":{"additionalProperties":false,"#, "config.* is refused"),
        (r#""config":{"#, r#""config":{"properties":{"a":{"type":"string"}},"#, "config.a: type"),
    ] {
        let breaks = breaks_of_schema_edit(from, to);
        assert!(breaks.len() == 1 && breaks[0].contains(noticed), "{to}: {breaks:?}");
    }
}

#[test]
fn a_wider_schema_is_allowed() {
    for (from, to) in [
        (r#""properties":{"#, r#""properties":{"language":{"type":"string"},"#),
        (r#""type":"boolean""#, r#""type":["boolean","null"]"#),
        (r#"["fast","default"]"#, r#"["fast","default","deep"]"#),
        (r#"["request"]"#, "[]"),
        (r#""maximum":500"#, r#""maximum":501"#),
        ("in plain words", "in any words"),
    ] {
        assert_none(&breaks_of_schema_edit(from, to));
    }
}

/// The breaks of one command's help, once the first `from` in it has become `to`.
fn breaks_of_help_edit(command: &str, from: &str, to: &str) -> Vec<String> {
    let (_, page) = released_pages().into_iter().find(|(path, _)| path.join(" ") == command).unwrap();
    assert!(page.contains(from), "{from}");
    help_breaks(page, &page.replacen(from, to, 1))
}

#[test]
fn a_narrower_command_is_noticed() {
    for (command, from, to, noticed) in [
        ("", "  doctor ", "  nurse ", "command doctor is gone"),
        ("worker", "--once", "--single", "--once with no value is gone"),
        ("worker", "--once", "--once <N>", "--once with no value is gone"),
        ("render", "-o, ", "    ", "-o for --output with a value is gone"),
        ("runs list", "--status]", "--state]", "--status for --outcome with a value is gone"),
        ("runs list", "default: 50", "default: 20", "the default 50 of --limit with a value is gone"),
        ("completions", "fish, ", "", "the value fish of argument 1 is gone"),
        ("cast lock", "Arguments:\n  [DIR]", "", "argument 1 is gone"),
        ("cast lock", "[OPTIONS] [DIR]", "[OPTIONS] <DIR>", "argument 1 is required"),
        ("generate", "[OPTIONS]", "[OPTIONS] --host <HOST>", "--host is required"),
    ] {
        assert_eq!(breaks_of_help_edit(command, from, to), [noticed]);
    }
}

#[test]
fn a_wider_command_is_allowed() {
    for (command, from, to) in [
        ("worker", "Options:\n", "Options:\n      --jobs <N>  How many [default: 4]\n"),
        ("worker", "Stop when no due run is left", "Stop\n                         when idle"),
        ("worker", "[alias: --cast-dir]", "[aliases: --cast-dir, --team]"),
        ("route", "[OPTIONS] <REQUEST>", "[OPTIONS] [REQUEST]"),
    ] {
        assert_none(&breaks_of_help_edit(command, from, to));
    }
}
