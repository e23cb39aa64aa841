//! `squad.yml`: its errors, the ways in which it is saved, and the commands that write and check it.

use std::fs;

use serde_json::{Value, json};

use super::support::{BOARD, DBA, LEGAL, company, routed, with_files};
use crate::{
    features::support::{assert_lacks, assert_line, write_files},
    harness::{assert_has, checkout, json::assert_includes, process::Program, repository::Repository},
};

async fn digest(program: &Program) -> Value {
    program.run(&["board", "check", "--json"]).await.ok().json()["boardDigest"].clone()
}

#[tokio::test]
async fn each_fault_is_named_with_its_line_and_the_nearest_valid_value() {
    let cases: &[(&str, &[&str])] = &[
        ("# Ours.\nreviewer: [tester]", &["line 2", "no key `reviewer`", "nearest is `reviewers`"]),
        ("rules:\n  - paths: [a]\n    seat: [tester]", &["line 3", "nearest is `seats`"]),
        ("standards:\n  - path: docs\n    seat: [tester]", &["line 3", "nearest is `seats`"]),
        ("reviewers:\n  - tester\n  - secruity", &["line 3", "no role `secruity`", "nearest is `security`"]),
        ("agents: .claude/agents\ncouncil: [legl]", &["line 2", "nearest is `legal`"]),
        ("models:\n  securty: fast", &["line 2", "nearest is `security`"]),
        ("standards:\n  - { path: doc/standard }", &["line 2", "nearest is `docs/standards`"]),
        ("standards: [Docs/standards/company.md]", &["line 1", "nearest is `docs/standards/company.md`"]),
        ("standards: [../secrets.md]", &["line 1", "below the board's own folder"]),
        ("standards: [/etc/hosts]", &["line 1", "below the board's own folder"]),
        ("standards: [docs/*.md]", &["line 1", "is a pattern"]),
        ("agents: [.claude/agent]", &["line 1", "nearest is `.claude/agents`"]),
        ("reviewers: []", &["line 1", "is empty"]),
        ("rules:\n  - { seats: [privacy] }", &["line 2", "`paths` or `words`"]),
        ("rules:\n  - { words: [ssn] }", &["line 2", "give it `seats`"]),
        ("rules:\n  - { words: [it], seats: [privacy] }", &["line 2", "would never match"]),
        ("rules:\n  - { paths: [*.sql], seats: [privacy] }", &["line 2", "quotation marks"]),
        ("rules:\n  - { paths: ['a[b'], seats: [privacy] }", &["line 2", "is no pattern"]),
        ("rules:\n  - { paths: ['!docs'], seats: [privacy] }", &["line 2", "can only add"]),
        ("waivers:\n  - { id: F-1a2b3c4d5e6f, why: Old }", &["line 2", "`until` is missing"]),
        ("waivers:\n  - { id: F-1a2b, why: Old, until: 2027-03-01 }", &["line 2", "12 hex digits"]),
        ("waivers:\n  - { id: F-1a2b3c4d5e6f, why: Old, until: 01/03/2027 }", &["line 2", "YYYY-MM-DD"]),
        ("reviewers: [tester]\nreviewers: [security]", &["line 2", "reviewers"]),
        ("reviewers: [tester]\n---\nreviewers: [security]", &["document"]),
        ("rules:\n  - paths: lib/** src/**\n    seats: [privacy]", &["line 2", "several patterns"]),
        ("rules:\n  - { words: [encrypt*], seats: [privacy] }", &["line 2", "words match whole"]),
        (
            "waivers:\n  - { id: F-1a2b3c4d5e6f, why: Old, see the log, until: 2027-03-01 }",
            &["line 2", "has a comma"],
        ),
        ("standards: [{ path: docs, seats: [challenger] }]", &["line 1", "gets no standards"]),
        ("<<<<<<< HEAD\nreviewers: [tester]", &["merge conflict"]),
        ("rules: none", &["line 1", "a list belongs here"]),
        ("challenge: maybe", &["line 1", "true or false"]),
        ("endpoint: https://example.com", &["line 1", "no key `endpoint`"]),
    ];
    for (board, said) in cases {
        let output = company(board).run(&["board", "check"]).await;
        assert_eq!(output.code, 1, "{board}");
        assert_line(&output.stderr, said);
        assert_lacks(&output.stderr, &["DuplicateKeyPolicy", "from_str", "Option<"]);
    }
    let two = company("reviewers: [testr]\ncouncil: [archtect]").run(&["route", "Plan it"]).await;
    assert_has(two.stderr, &["the board squad.yml is not valid", "line 1", "line 2"]);
}

#[tokio::test]
async fn a_link_out_of_the_boards_folder_is_not_read() {
    let (program, outside) = (company(BOARD), company(BOARD));
    let link = program.folder().join("docs/standards/more.md");
    std::os::unix::fs::symlink(outside.folder().join("docs/standards/company.md"), &link).unwrap();
    assert_has(program.run(&["board", "check"]).await.stderr, &["leads out of the board's folder"]);

    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("company.md", &link).unwrap();
    assert_has(program.run(&["board", "check"]).await.ok().stdout, &["2 standards"]);
}

#[tokio::test]
async fn it_means_the_same_however_it_is_saved_or_typed() {
    let clean = digest(&company(BOARD)).await;
    assert_has(clean.as_str().unwrap(), &["sha256:"]);
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "\r").into(),
    ];
    for save in savings {
        let program = company(BOARD);
        with_files(BOARD, |files| {
            files.iter().for_each(|(path, text)| fs::write(program.folder().join(path), save(text)).unwrap())
        });
        assert_eq!(digest(&program).await, clean);
    }
    let typed = "---\n# Ours.\nagents: .\\.claude\\agents\\\nreviewers: Tester, LEGAL\ncouncil:\n- Squad Architect\n- legal\nrules:\n\
        - paths: “migrations/**”\n  seats: DBA\n- words: |\n    passport\n    date of birth\n  seats: privacy\n\
        standards:\n- path: ./docs/standards/\n  seats: legal\nwaivers:\nmodels:\nchallenge: yes";
    assert_eq!(digest(&company(typed)).await, clean);

    let program = company(BOARD);
    fs::rename(program.folder().join("squad.yml"), program.folder().join("squad.yaml")).unwrap();
    assert_eq!(digest(&program).await, clean);
    write_files(program.folder(), &[("squad.yml", BOARD)]);
    assert_has(program.run(&["board", "check"]).await.stderr, &["both a squad.yml and a squad.yaml"]);

    for empty in ["", "# Nothing yet.\n"] {
        assert_eq!(
            routed(&company(empty), &["Plan it", "--council"]).await["council"].as_array().unwrap().len(),
            4
        );
    }
    let numbers = company("rules: [{ words: [007, 27001, no], seats: [privacy] }]");
    for request in ["Agent 007", "ISO 27001", "Say no"] {
        assert_eq!(routed(&numbers, &[request]).await["council"][4], "privacy", "{request}");
    }
}

#[tokio::test]
async fn the_schema_has_the_keys_that_the_reader_takes() {
    let schema = Program::new().run(&["board", "schema"]).await.ok().json();
    let items = |key: &str| schema["properties"][key]["items"].clone();
    for (board, shape) in [
        ("zzz: 1", schema.clone()),
        ("rules: [{ zzz: 1 }]", items("rules")),
        ("standards: [{ zzz: 1 }]", items("standards")),
        ("waivers: [{ zzz: 1 }]", items("waivers")),
    ] {
        let keys = Vec::from_iter(shape["properties"].as_object().unwrap().keys().cloned()).join(", ");
        assert_has(company(board).run(&["board", "check"]).await.stderr, &[&format!("among: {keys}\n")]);
    }
}

fn example_in_the_manual() -> String {
    let manual = fs::read_to_string(checkout().join("docs/board.md")).unwrap();
    manual.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0.into()
}

#[tokio::test]
async fn the_manuals_example_is_valid() {
    assert_has(
        company(&example_in_the_manual()).run(&["board", "check"]).await.ok().stdout,
        &["is valid: 2 rules"],
    );
}

#[tokio::test]
#[ignore = "needs check-jsonschema"]
async fn a_schema_validator_takes_the_example_and_the_first_board_and_refuses_a_misspelling() {
    let program = Program::new();
    program.run(&["init"]).await.ok();
    let schema = program.run(&["board", "schema"]).await.ok().stdout;
    write_files(
        program.folder(),
        &[
            ("schema.json", &schema),
            ("example.yml", &example_in_the_manual()),
            ("wrong.yml", "reviewer: [a]"),
        ],
    );
    for (file, is_valid) in [("squad.yml", true), ("example.yml", true), ("wrong.yml", false)] {
        let mut check = std::process::Command::new("check-jsonschema");
        let checked =
            check.args(["--schemafile", "schema.json", file]).current_dir(program.folder()).output().unwrap();
        assert_eq!(checked.status.success(), is_valid, "{}", String::from_utf8_lossy(&checked.stdout));
    }
}

#[tokio::test]
async fn init_writes_a_short_valid_board_from_what_can_be_committed_and_replaces_none() {
    let program = Program::new();
    let files = [
        (".github/agents/legal.agent.md", LEGAL),
        (".claude/agents/dba.md", DBA),
        (".gitignore", ".claude/\n"),
        ("AGENTS.md", "Write tests first.\n"),
        ("CONTRIBUTING.md", &"Be kind. ".repeat(5_000)),
        ("src/billing/invoice.py", "pass\n"),
    ];
    let repository = Repository::init(program.folder());
    repository.commit(&files);
    program.under("cd src").run(&["init"]).await.ok();
    let written = fs::read_to_string(program.folder().join("squad.yml")).unwrap();
    assert_has(
        &written,
        &[
            "\nagents: [.github/agents]",
            "\n  - { path: AGENTS.md }",
            "# - { path: CONTRIBUTING.md",
            "**/billing/**",
        ],
    );
    assert!(written.lines().count() < 30, "{written}");

    repository.commit(&[]);
    repository.write("src/billing/invoice.py", "ssn = 1\n");
    let dry_run =
        program.run(&["review", "--dry-run", "--format", "json", "--role", "legal"]).await.ok().json();
    assert_eq!(dry_run["seats"], json!(["tester", "security", "privacy", "legal"]));

    repository.write("squad.yml", "reviewers: [designer]\n");
    assert_eq!(program.run(&["init"]).await.code, 1);
    assert_eq!(fs::read_to_string(program.folder().join("squad.yml")).unwrap(), "reviewers: [designer]\n");
    program.run(&["init", "--force"]).await.ok();

    let bare = Program::new();
    bare.run(&["init"]).await.ok();
    assert_has(bare.run(&["board", "check"]).await.ok().stdout, &["squad.yml is valid"]);
}

#[tokio::test]
async fn check_says_who_would_sit_and_why_and_when_review_would_take_another_board() {
    let program = Program::new();
    let repository = with_files(BOARD, |files| Repository::branched(program.folder(), files));
    repository.write("migrations/1.sql", "ALTER TABLE people ADD passport_no text;\n");
    let shown = program.run(&["board", "check"]).await.ok().stdout;
    assert_line(&shown, &["legal", "1 standard, about"]);
    assert_line(&shown, &["dba has a seat: migrations/1.sql matches `migrations/**`", "line 5 of squad.yml"]);
    assert_line(&shown, &["privacy has a seat: \"passport\" is in migrations/1.sql"]);
    assert_line(&shown, &["database-engineer has a seat", "the built-in rule for migrations"]);
    assert_lacks(&shown, &["warning"]);

    repository.write(
        "squad.yml",
        "reviewers: [designer]\nwaivers: [{ id: F-1a2b3c4d5e6f, why: Old, until: 2020-01-01 }]\n",
    );
    let edited = program.run(&["board", "check", "--json"]).await.ok().json();
    assert_includes(
        &edited,
        json!({ "seats": ["designer", "database-engineer"], "boardChanges": ["squad.yml"] }),
    );
    assert_has(
        edited["warnings"].to_string(),
        &["ended on 2020-01-01", "takes its board from the base", "tester, legal, dba"],
    );
}

#[tokio::test]
async fn check_warns_of_a_pattern_that_matches_nothing_and_of_what_no_commit_will_hold() {
    let program = company(BOARD);
    Repository::init(program.folder()).write(".gitignore", ".claude/\n");
    assert_has(
        program.run(&["board", "check"]).await.ok().stdout,
        &["`migrations/**` matches no file yet", ".claude/agents is a link or is ignored by git"],
    );
}

#[tokio::test]
async fn a_broken_board_fails_doctor_and_no_command_that_does_not_need_it() {
    let program = company("reviewers: [testr]");
    let doctor = program.run(&["doctor"]).await;
    assert_eq!(doctor.code, 1);
    assert_has(doctor.stdout, &["FAIL  board", "nearest is `tester`"]);
    program.run(&["runs", "list"]).await.ok();
    assert_has(
        program.run(&["--board", "lost.yml", "route", "Plan it"]).await.stderr,
        &["the board lost.yml cannot be read"],
    );
}
