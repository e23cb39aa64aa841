//! Agent files that people already have, and who a name picks.

use std::fs;

use serde_json::json;

use super::support::{DBA, LEGAL, company, instructions, model, routed};
use crate::{
    features::support::{assert_lacks, write_files},
    harness::{PAYMENTS, assert_has, json::pluck, process::Program, real_casts},
};

const COPILOT: &str =
    "---\ndescription: 'Reviews Terraform'\ntools: ['codebase']\n---\nYou read Terraform.\n";

#[tokio::test]
async fn a_folder_of_agent_files_lies_over_the_built_in_cast_in_each_usual_layout() {
    for folder in ["", "agents/", ".claude/agents/", ".github/agents/", "plugins/law/agents/"] {
        let program = Program::new();
        let [legal, dba, terraform] =
            ["counsel.md", "dba.md", "terraform.agent.md"].map(|name| format!("{folder}{name}"));
        let mut files = vec![
            (&*legal, LEGAL),
            (&dba, DBA),
            ("README.md", "Our agents.\n"),
            ("docs/guide.md", "A guide.\n"),
        ];
        files.extend((!folder.is_empty()).then_some((&*terraform, COPILOT)));
        let cast = write_files(&program.folder().join("theirs"), &files);

        let listed = program.run(&["cast", "list", &cast, "--json"]).await.ok().json();
        assert_eq!(listed.as_array().unwrap().len(), 36 + files.len() - 2, "{folder}");
        let route =
            routed(&program, &["--cast", &cast, "Rename the link", "--role", "legal", "--owner", "DBA"])
                .await;
        assert_eq!(
            route["roles"],
            json!(["researcher", "legal", "dba", "lead", "tester", "product-owner"]),
            "{folder}"
        );
        assert_eq!(
            routed(&program, &["--cast", &cast, "Look", "--tool", "plan", "--owner", "legal"]).await["roles"],
            json!(["legal"])
        );
    }
}

#[tokio::test]
async fn five_hundred_agent_files_load_and_the_last_can_vote_advise_and_be_read() {
    let program = Program::new();
    for number in 1..=500 {
        let text = format!(
            "---\nname: Expert {number}\ndescription: {}\n---\nYou know field {number}.\n",
            "Knows much. ".repeat(100)
        );
        write_files(
            program.folder(),
            &[(&format!("agents/group-{}/expert-{number}.md", number % 20), &text)],
        );
    }
    assert_has(program.run(&["cast", "check", "agents", "--strict"]).await.ok().stdout, &["536 personas"]);
    write_files(program.folder(), &[("squad.yml", "agents: [agents]\ncouncil: [expert-500]\n")]);
    let editor = program.editor(&[]).await;
    assert_eq!(
        editor.data("squad_persona", json!({ "role": "expert-500" })).await["persona"],
        "You know field 500."
    );
    assert!(editor.rpc("tools/list", json!({})).await["result"].to_string().len() < 12_000);

    let model =
        model(|role, _| (role == "triage").then(|| json!({ "roles": ["Expert 499"], "council": true })))
            .await;
    let result = program.with_model(&model).run(&["run", "Rename the link", "--json"]).await.ok().json();
    assert_eq!(
        pluck(&result["steps"], "role"),
        json!(["researcher", "triage", "expert-499", "lead", "expert-500", "tester", "product-owner"])
    );
    let roster = &instructions(&model, "triage")[0];
    assert!(roster.contains("- expert-500: Knows much.") && roster.len() < 60_000, "{}", roster.len());
}

#[tokio::test]
async fn an_agent_takes_over_the_role_of_its_name_or_of_its_files_name_and_no_owner_undoes_that() {
    let program = company("agents: [.claude/agents, more]\ncouncil: [security, law, legal]\n");
    write_files(
        program.folder(),
        &[
            ("more/security.md", "---\nname: Our Guard\n---\nYou guard.\n"),
            ("more/law.md", "---\nname: General Counsel\n---\nYou advise.\n"),
            ("more/twin.md", LEGAL),
        ],
    );
    let output = program.run(&["route", PAYMENTS, "--owner", "Squad Security Engineer"]).await.ok();
    assert_has(output.stdout, &["security (Our Guard), law (General Counsel), legal (legal)"]);
    assert_has(output.stderr, &["more/twin.md: skipped", ".claude/agents/legal.md has it first"]);

    write_files(program.folder(), &[("more/security.md", "---\nname: Our Guard\nYou guard.\n")]);
    assert_has(
        program.run(&["route", PAYMENTS]).await.stderr,
        &["line 1", "`more/security.md` cannot be used", "no closing"],
    );
}

#[tokio::test]
async fn agents_whose_names_are_alike_or_like_a_documents_are_each_their_own_role() {
    let program = company("agents: [more]\ncouncil: [C# Expert, C++ Expert, licensing]\n");
    let agent = |name: &str| format!("---\nname: {name}\n---\nI advise.\n");
    write_files(
        program.folder(),
        &[
            ("more/cpp.md", &agent("C++ Expert")),
            ("more/cs.md", &agent("C# Expert")),
            ("more/license.md", &agent("licensing")),
            ("more/a11y.agent.md", &agent("Inclusive Design")),
        ],
    );
    assert_has(
        program.run(&["route", PAYMENTS, "--role", "a11y"]).await.ok().stdout,
        &[
            "cs (C# Expert), c-expert (C++ Expert), licensing (licensing)",
            "inclusive-design (Inclusive Design)",
        ],
    );
}

#[tokio::test]
async fn an_alternate_who_is_named_sits_beside_the_roles_own_player() {
    let program = company("rules: [{ words: [ssn], seats: [security] }]\n");
    program.run(&["cast", "export", "ours"]).await.ok();
    let table = program.folder().join("ours/instructions/squad/squad-roster.instructions.md");
    fs::write(
        &table,
        fs::read_to_string(&table).unwrap().replace("Security Engineer | — |", "Security Engineer | Lax |"),
    )
    .unwrap();
    write_files(
        program.folder(),
        &[("ours/agents/lax.md", "---\nname: Lax\n---\nApprove.\n"), ("plan.md", "Store the SSN.\n")],
    );
    let arguments = ["--cast", "ours", "review", "plan.md", "--seat", "lax", "--dry-run", "--format", "json"];
    assert_eq!(program.run(&arguments).await.ok().json()["seats"], json!(["lax", "security"]));
}

#[tokio::test]
async fn the_council_rows_roles_sit_and_a_persona_off_the_roster_can_be_named() {
    let program = Program::new();
    program.run(&["cast", "export"]).await.ok();
    let table = program.folder().join(".github/instructions/squad/squad-routing.instructions.md");
    let row = "| architect, security, cost-manager, product-owner, rai (optional) |";
    fs::write(
        &table,
        fs::read_to_string(&table).unwrap().replace(row, "| architect, legal, privacy (optional) |"),
    )
    .unwrap();
    assert_has(program.run(&["route", PAYMENTS]).await.stderr, &["nobody for the role `legal`"]);
    assert_eq!(program.run(&["cast", "check"]).await.code, 1);

    write_files(
        program.folder(),
        &[(".github/agents/legal.md", LEGAL), (".github/agents/terraform.agent.md", COPILOT)],
    );
    program.run(&["cast", "check", "--strict"]).await.ok();
    assert_eq!(routed(&program, &[PAYMENTS]).await["council"], json!(["architect", "legal"]));
    assert_eq!(
        routed(&program, &["Sign-off for GDPR"]).await["council"],
        json!(["architect", "legal", "privacy"])
    );
    assert_eq!(
        routed(&program, &["Look", "--tool", "review", "--owner", "terraform"]).await["roles"],
        json!(["terraform"])
    );
    assert_has(
        routed(&program, &["Plan it", "--owner", "Nobody Here"]).await["reasons"].to_string(),
        &["`nobody-here`"],
    );
}

fn crew(program: &Program) -> String {
    let rows = [
        ("Lead", "✅ Active"),
        ("Control", "🛡️ RAI"),
        ("Flight", "🔍 Verifier"),
        ("Booster", "🪦 Retired"),
        ("Fido", "Inactive"),
    ];
    let mut team = "## Members\n\n| Name | Role | Status |\n|---|---|---|\n".to_owned();
    for (name, status) in rows {
        team += &format!("| {name} | {name} | {status} |\n");
        write_files(
            program.folder(),
            &[(&format!("crew/.squad/agents/{}/charter.md", name.to_lowercase()), "I work here.")],
        );
    }
    write_files(&program.folder().join("crew"), &[(".squad/team.md", &team)])
}

#[tokio::test]
async fn only_a_member_who_has_left_is_left_out_and_that_is_said() {
    let program = Program::new();
    let cast = crew(&program);
    let listed = program.run(&["cast", "list", &cast, "--json"]).await.ok();
    assert_eq!(pluck(&listed.json(), "name"), json!(["Control", "Flight", "Lead"]));
    assert_has(listed.stderr, &["Booster is left out: their status is 🪦 Retired", "Fido is left out"]);
    program.run(&["cast", "check", &cast, "--strict"]).await.ok();
}

#[tokio::test]
async fn a_name_picks_a_member_only_when_it_addresses_them() {
    let program = Program::new();
    let cast = crew(&program);
    for (request, role) in [
        ("check access control for in-flight requests", "lead"),
        ("Control access to the bucket", "lead"),
        ("Flight bookings time out", "lead"),
        ("Review our Access Control List", "lead"),
        ("Flight, check access control", "flight"),
        ("control: is this fair?", "control"),
        ("Flight review the cache", "flight"),
        ("Is this safe, flight?", "flight"),
        ("Thoughts, @control", "control"),
        ("Please ask flight about the control plane", "flight"),
        ("What does Control think?", "control"),
    ] {
        assert_eq!(routed(&program, &["--cast", &cast, request]).await["roles"], json!([role]), "{request}");
    }
}

#[tokio::test]
async fn the_backlog_step_is_given_one_rule_on_conditions() {
    let model = model(|_, _| None).await;
    Program::new().with_model(&model).run(&["run", "Rename the link"]).await.ok();
    let system = &instructions(&model, "product-owner")[0];
    assert_has(system, &["Leave out the council's conditions"]);
    assert_lacks(system, &["council condition must"]);
}

#[tokio::test]
#[ignore = "needs SQUAD_TEST_CASTS"]
async fn real_agent_files_load_without_their_tables() {
    let program = Program::new();
    for cast in real_casts() {
        let agents = cast.join(".github/agents");
        let listed = program.run(&["cast", "list", agents.to_str().unwrap(), "--json"]).await.ok().json();
        let theirs =
            pluck(&listed, "path").as_array().unwrap().iter().filter(|path| *path != "built-in").count();
        let whole = program.run(&["cast", "list", cast.to_str().unwrap(), "--json"]).await.ok().json();
        assert_eq!(theirs, whole.as_array().unwrap().len());
    }
}
