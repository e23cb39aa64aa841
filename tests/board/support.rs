//! A company with seats and rules of its own.

use serde_json::Value;

use crate::{
    features::support::{instructions_in, write_files},
    harness::{
        loopback::{Loopback, Received, streamed},
        process::Program,
    },
};

pub const LEGAL: &str =
    "---\nname: legal\ndescription: Use for contracts and the law.\ntools: Read\n---\nYou are counsel.\n";
pub const DBA: &str = "# DBA\n\nYou keep the databases.\n";
pub const BOARD: &str = "\
agents: [.claude/agents]
reviewers: [tester, legal]
council: [architect, legal]
rules:
  - { paths: [\"migrations/**\"], seats: [dba] }
  - { words: [passport, date of birth], seats: [privacy] }
standards:
  - { path: docs/standards, seats: [legal] }
";
pub const LAST_RULE: &str =
    "Rule 200: a customer's records are never dropped without a signed retention waiver.";

/// Two hundred, in 30 KB.
pub fn rules() -> String {
    let earlier = (1..200).map(|number| {
        format!(
            "Rule {number}: each ledger of kind {number} is reconciled before its period closes, by someone other than \
             the person who posted its entries, and is then locked.\n"
        )
    });
    format!("{}{LAST_RULE}\n", earlier.collect::<String>())
}

/// Gives `write` the company's files, under `board`.
pub fn with_files<T>(board: &str, write: impl FnOnce(&[(&str, &str)]) -> T) -> T {
    write(&[
        ("squad.yml", board),
        (".claude/agents/legal.md", LEGAL),
        (".claude/agents/dba.md", DBA),
        (".claude/agents/README.md", "These are our agents.\n"),
        ("docs/standards/company.md", &rules()),
    ])
}

/// The program, in the company's folder.
pub fn company(board: &str) -> Program {
    let program = Program::new();
    with_files(board, |files| write_files(program.folder(), files));
    program
}

/// The role that is asked, the company's own included.
pub fn asked(request: &Received) -> String {
    let system = instructions_in(request);
    let own = [("You are counsel.", "legal"), ("# DBA", "dba")]
        .into_iter()
        .find(|(start, _)| system.starts_with(start));
    own.map_or_else(|| request.step().split(':').next().unwrap().into(), |(_, role)| role.into())
}

/// Where `script` gives nothing for a role, it has its usual answer.
pub async fn model(script: impl Fn(&str, &Received) -> Option<Value> + Send + Sync + 'static) -> Loopback {
    Loopback::model(move |request, _| Some(streamed(&script(&asked(request), request)?.to_string()))).await
}

/// The system message of each call that `role` got.
pub fn instructions(model: &Loopback, role: &str) -> Vec<String> {
    let theirs = model.received().into_iter().filter(|request| asked(request) == role);
    theirs.map(|request| instructions_in(&request).to_owned()).collect()
}

pub async fn routed(program: &Program, arguments: &[&str]) -> Value {
    program.run(&[&["route", "--json"], arguments].concat()).await.ok().json()
}
