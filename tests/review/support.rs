//! A small web application with a hole in it, and what seats say of it.

use serde_json::{Value, json};

use crate::{
    features::support::{data_in, instructions_in},
    harness::{
        loopback::{Loopback, Received, streamed},
        process::{Output, Program},
        repository::Repository,
    },
};

pub const APP: &str = "app/files.py";
pub const SAFE: &str = "\
from flask import request, send_file
from .paths import inside


def download():
    name = request.args[\"name\"]
    if not inside(ROOT, name):
        abort(404)
    return send_file(safe_join(ROOT, name))
";
pub const UNSAFE: &str = "\
from flask import request, send_file
from .paths import inside


def download():
    name = request.args[\"name\"]
    log(name)
    return send_file(os.path.join(ROOT, name))
";
/// Line 8 of `UNSAFE`.
pub const HOLE: &str = "return send_file(os.path.join(ROOT, name))";
pub const HELPER: &str = "def inside(root, name):\n    return resolve(root, name).is_relative_to(root)\n";

/// The program, in a repository whose branch opens the hole.
pub fn on_branch() -> (Program, Repository) {
    let program = Program::new();
    let files = [(APP, SAFE), ("app/paths.py", HELPER), (".gitignore", ".env\n")];
    let repository = Repository::branched(program.folder(), &files);
    repository.commit(&[(APP, UNSAFE)]);
    (program, repository)
}

pub fn finding(severity: &str, path: &str, quote: &str) -> Value {
    json!({
        "severity": severity, "title": "Path traversal", "path": path, "quote": quote,
        "why": "A name of ../../etc/passwd leaves ROOT.", "fix": "Use safe_join.",
    })
}

pub fn titled(title: &str, mut finding: Value) -> Value {
    finding["title"] = title.into();
    finding["why"] = format!("Because of {title}.").into();
    finding
}

pub fn raises(findings: &[Value]) -> Value {
    json!({ "summary": "Read it.", "findings": findings, "lookups": [] })
}

pub fn looks_up(lookups: Value) -> Value {
    json!({ "summary": "", "findings": [], "lookups": lookups })
}

/// The ids that the challenger is asked about, in order.
pub fn ids_in(prompt: &str) -> Vec<String> {
    prompt.lines().filter_map(|line| line.strip_prefix("id: ")).map(str::to_owned).collect()
}

pub fn rules(request: &Received, mut ruling: Value) -> Value {
    ruling["id"] = ids_in(&data_in(request))[0].clone().into();
    json!({ "rulings": [ruling] })
}

/// `script` gets the role that is asked. Where it gives nothing, a seat finds nothing and the challenger is silent.
pub async fn board(script: impl Fn(&str, &Received) -> Option<Value> + Send + Sync + 'static) -> Loopback {
    Loopback::model(move |request, _| {
        let answer = script(request.step().split(':').next().unwrap(), request)?;
        Some(streamed(&answer.as_str().map_or(answer.to_string(), str::to_owned)))
    })
    .await
}

pub async fn content_board() -> Loopback {
    board(|_, _| None).await
}

/// The security seat raises `findings`, in every turn.
pub async fn security_raises(findings: Vec<Value>) -> Loopback {
    board(move |role, _| (role == "security").then(|| raises(&findings))).await
}

pub async fn review(program: &Program, model: &Loopback, arguments: &[&str]) -> Output {
    program.with_model(model).run(&[&["review", "--format", "json"], arguments].concat()).await
}

/// Both messages of each call that `role` got.
pub fn prompts(model: &Loopback, role: &str) -> Vec<String> {
    let asked = model.received().into_iter().filter(|request| request.step().starts_with(role));
    asked.map(|request| format!("{}\n{}", instructions_in(&request), data_in(&request))).collect()
}

pub fn all_prompts(model: &Loopback) -> String {
    prompts(model, "").join("\n")
}

/// So many lines of code, each unlike any other.
pub fn code(name: &str, lines: usize) -> String {
    (0..lines)
        .map(|line| format!("    total_{name}_{line} = weigh(parcel, {line}) + surcharge(zone)\n"))
        .collect()
}
