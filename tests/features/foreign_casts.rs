//! Teams made with other tools, and teams by name.

use std::path::Path;

use serde_json::{Value, json};

use super::support::{assert_in_order, assert_line, instructions_in, requester, write_files};
use crate::harness::{
    PAYMENTS, assert_has, issuer::Issuer, json::pluck, loopback::Loopback, process::Program, product::Api,
};

const TEAM: &str = "# Squad Team

## Coordinator

| Name | Role | Notes |
|---|---|---|
| Squad | Coordinator | Routes work. |

## Members

| Name | Role | Charter | Status |
|---|---|---|---|
| Dallas | Frontend Dev | `.squad/agents/dallas/charter.md` | ✅ Active |
| Ripley | Lead | `.squad/agents/ripley/charter.md` | ✅ Active |
| Parker | Backend Dev | — | ✅ Active |
| Scribe | Session Logger | `.squad/agents/scribe/charter.md` | 📋 Silent |
| Ralph | Work Monitor | — | 🔄 Monitor |
";

const ROUTING: &str = "## Routing Table

| Work Type | Route To | Examples |
|---|---|---|
| Interface | Dallas ⚛️ | Buttons, stylesheets |
| Storage | Parker 🔧 | Database indexes, queues |
| Logging | Scribe | Minutes |
";

pub const CREW: &[(&str, &str)] = &[
    (".squad/team.md", TEAM),
    (".squad/routing.md", ROUTING),
    (".squad/decisions.md", "### Postgres only\n"),
    (".squad/agents/dallas/charter.md", "# Dallas — Frontend Dev\n\nI own the screens.\n"),
    (".squad/agents/ripley/charter.md", "# Ripley — Lead\n\nI own the scope.\n"),
    (".squad/agents/parker/charter.md", "# Parker — Backend Dev\n\nI own the engine room.\n"),
    (".squad/agents/parker/history.md", "## Learnings\n\nVacuum on Sundays.\n"),
    (".squad/agents/scribe/charter.md", "# Scribe\n"),
];

const AGENTS: &[(&str, &str)] = &[
    ("agents/clusters/agent.yaml", "description: Runs the clusters\nrouting_keywords: [pod, Node Pool]\n"),
    ("agents/clusters/prompt.md", "You look after the clusters.\n"),
    (
        "agents/money/agent.yaml",
        "name: finops\ndescription: Watches the bill\ndomain: cost\nrouting_keywords:\n  - invoice\n  - spend\n",
    ),
    ("agents/money/prompt.md", "You look after the bill.\n"),
    ("agents/retired/agent.yaml", "enabled: false\nrouting_keywords: [pager]\n"),
    ("agents/retired/prompt.md", "You carry the pager.\n"),
];

/// Two copies of `files`: one as it is, and one with a byte order mark and CRLF.
fn saved_both_ways(folder: &Path, files: &[(&str, &str)]) -> [String; 2] {
    let windows = folder.join("bom-and-crlf");
    for &(path, text) in files {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        write_files(&windows, &[(path, text.as_str())]);
    }
    [write_files(&folder.join("lf"), files), windows.to_str().unwrap().to_owned()]
}

async fn members(program: &Program, cast: &str) -> Value {
    program.run(&["cast", "list", cast, "--json"]).await.ok().json()
}

async fn route(program: &Program, cast: &str, request: &str) -> Value {
    program.run(&["route", "--cast", cast, request, "--json"]).await.ok().json()
}

#[tokio::test]
async fn a_squad_folder_gives_its_active_members_and_routes_by_its_table() {
    let program = Program::new();
    for cast in saved_both_ways(program.folder(), CREW) {
        let listed = members(&program, &cast).await;
        assert_eq!(pluck(&listed, "name"), json!(["Dallas", "Parker", "Ripley"]), "{cast}");
        assert_eq!(pluck(&listed, "description"), json!(["Frontend Dev", "Backend Dev", "Lead"]), "{cast}");
        for (request, roles) in [
            ("Tidy the stylesheets", json!(["dallas"])),
            ("The buttons wait on database queues", json!(["parker"])),
            ("Dallas, look at the database", json!(["dallas"])),
            ("Take the minutes", json!(["ripley"])),
            ("Team, the buttons wait on database queues", json!(["parker", "dallas"])),
        ] {
            assert_eq!(route(&program, &cast, request).await["roles"], roles, "{cast}: {request}");
        }
    }
}

#[tokio::test]
async fn an_agents_folder_gives_its_enabled_agents_and_routes_by_their_keywords() {
    let program = Program::new();
    for cast in saved_both_ways(program.folder(), AGENTS) {
        let listed = members(&program, &cast).await;
        assert_eq!(pluck(&listed, "name"), json!(["clusters", "finops"]), "{cast}");
        assert_eq!(pluck(&listed, "description"), json!(["Runs the clusters", "Watches the bill"]), "{cast}");
        for (request, role) in [
            ("Why is the invoice so high?", "finops"),
            ("Is a pod in the node pool behind this spend?", "clusters"),
            ("Who has the pager?", "clusters"),
        ] {
            assert_eq!(route(&program, &cast, request).await["roles"], json!([role]), "{cast}: {request}");
        }
    }
}

#[tokio::test]
async fn a_config_file_can_point_to_a_team_kept_elsewhere_and_the_models_it_names_give_a_warning() {
    let program = Program::new();
    let configured = |name: &str, config: Value| {
        write_files(&program.folder().join(name), &[(".squad/config.json", config.to_string().as_str())])
    };
    write_files(&program.folder().join("team"), CREW);
    let team = configured(
        "team",
        json!({ "version": 1, "teamRoot": "/on/another/machine", "agentModelOverrides": { "Ripley": "large" } }),
    );
    let app = configured("app", json!({ "version": 1, "teamRoot": "..\\team" }));
    let lost = configured("lost", json!({ "version": 1, "teamRoot": "../nowhere" }));

    let inner = format!("{app}/.squad");
    for cast in [&app, &inner, &team] {
        let listed = members(&program, cast).await;
        assert_eq!(pluck(&listed, "name"), json!(["Dallas", "Parker", "Ripley"]), "{cast}");
    }
    assert_has(
        program.run(&["cast", "check", &app]).await.stdout,
        &["warning: .squad/config.json: the models that it names are not used"],
    );
    assert_has(
        program.run(&["cast", "check", &lost]).await.stderr,
        &["nowhere: `teamRoot` in .squad/config.json points here"],
    );
    assert_has(
        program.run(&["cast", "lock", &team]).await.stderr,
        &["only a cast with a routing table can be locked"],
    );
}

#[tokio::test]
async fn a_team_that_cannot_seat_a_council_says_so() {
    let program = Program::new();
    let cast = write_files(&program.folder().join("team"), CREW);
    let routed = route(&program, &cast, PAYMENTS).await;
    assert_eq!(routed["council"], json!([]));
    assert_has(routed["reasons"].to_string(), &["council cannot be seated"]);
}

#[tokio::test]
async fn a_member_whose_charter_lies_outside_the_folder_is_left_out_with_a_warning() {
    let program = Program::new();
    let cast = write_files(&program.folder().join("team"), CREW);
    let team = TEAM.replace(".squad/agents/dallas/charter.md", "../outside.md");
    write_files(program.folder(), &[("team/.squad/team.md", team.as_str()), ("outside.md", "Private.")]);

    assert_eq!(pluck(&members(&program, &cast).await, "name"), json!(["Parker", "Ripley"]));
    let checked = program.run(&["cast", "check", &cast]).await;
    let printed = format!("{}{}", checked.stdout, checked.stderr);
    assert_line(&printed, &["Dallas is left out", "outside the team's folder"]);
}

const AMBIGUOUS: &str = "Is the database behind this invoice?";

fn with_two_teams() -> Program {
    let program = Program::new();
    let crew = write_files(&program.folder().join("first"), CREW);
    let ops = write_files(&program.folder().join("second"), AGENTS);
    program.with(&[("TEAMS", &format!("crew={crew},ops={ops}"))])
}

#[tokio::test]
async fn the_squad_flag_picks_a_configured_team_and_an_unknown_name_lists_the_valid_ones() {
    let program = with_two_teams();
    let routed = program.run(&["route", "--squad", "ops", AMBIGUOUS, "--json"]).await.ok().json();
    assert_eq!(routed["roles"], json!(["finops"]));
    let unknown = program.run(&["route", "--squad", "sales", AMBIGUOUS]).await;
    assert_eq!(unknown.code, 2);
    assert_line(&unknown.stderr, &["crew", "ops"]);
}

#[tokio::test]
async fn the_squad_argument_picks_a_configured_team_and_an_unknown_name_lists_the_valid_ones() {
    let issuer = Issuer::start().await;
    let model = Loopback::model(|_, _| None).await;
    let program = with_two_teams().with_sign_in(&issuer).with_model(&model);
    let server = program.serve().await;
    let caller = requester();
    for (arguments, role) in [
        (json!({ "request": AMBIGUOUS, "squad": "crew" }), "parker"),
        (json!({ "request": AMBIGUOUS, "squad": "ops" }), "finops"),
        (json!({ "request": AMBIGUOUS }), "researcher"),
    ] {
        let result = server.call(&caller, "squad_research", arguments).await;
        assert!(!result.is_error, "{}", result.text);
        assert_eq!(pluck(&result.data["steps"], "role"), json!([role]));
    }
    let unknown = json!({ "request": AMBIGUOUS, "squad": "sales" });
    let refused = server.call(&caller, "squad_research", unknown).await;
    assert!(refused.is_error, "{}", refused.text);
    assert_line(&refused.text, &["crew", "ops"]);

    let calls = model.received();
    assert_eq!(calls.len(), 3);
    assert_in_order(
        &instructions_in(&calls[0]),
        &["I own the engine room.", "Postgres only", "Vacuum on Sundays."],
    );
    assert_has(instructions_in(&calls[1]), &["You look after the bill."]);
}
