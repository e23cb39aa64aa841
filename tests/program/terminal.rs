//! `squad-mcp run`, against a scripted model on loopback.

use std::fs;

use serde_json::json;

use crate::harness::{
    NO_TRIAGE, PAYMENTS, assert_has,
    loopback::{Loopback, refused, streamed},
    process::Program,
    real_casts,
};

async fn runs_to_a_backlog(program: Program, sections: [&str; 5]) {
    let model = Loopback::model(|_, _| None).await;
    let output = program.with_model(&model).run(&["run", PAYMENTS]).await.ok();
    assert_eq!(
        output.stdout.lines().filter_map(|line| line.strip_prefix("## ")).collect::<Vec<_>>(),
        sections
    );
    assert_eq!(output.stderr.matches("votes Go").count(), 4);
    assert_has(output.stderr, &["researcher done", "Verdict: Go", "Cost: $0.09", "Prices are assumed"]);
    assert_eq!(model.steps().len(), 9);
}

#[tokio::test]
async fn the_payment_question_goes_through_the_built_in_cast() {
    runs_to_a_backlog(
        Program::new(),
        ["Squad Researcher", "Squad Lead", "Council Verdict", "Squad Reviewer", "Squad Product Owner"],
    )
    .await;
}

#[tokio::test]
#[ignore = "needs SQUAD_TEST_CASTS"]
async fn the_payment_question_goes_through_both_real_casts() {
    let [first, latest] =
        real_casts().map(|cast| Program::new().with(&[("CAST_DIR", cast.join(".github").to_str().unwrap())]));
    runs_to_a_backlog(
        first,
        ["Task Researcher", "Task Planner", "Council Verdict", "Task Reviewer", "ADO Backlog Manager"],
    )
    .await;
    runs_to_a_backlog(
        latest,
        ["Squad Researcher", "Squad Lead", "Council Verdict", "Squad Reviewer", "Functional Planner"],
    )
    .await;
}

#[tokio::test]
async fn a_stop_exits_with_three_and_its_result_says_why() {
    let block = json!({ "verdict": "Block", "blockingIssues": ["Keys are logged."] }).to_string();
    let model =
        Loopback::model(move |request, _| (request.step() == "security:ballot").then(|| streamed(&block)))
            .await;
    let output = Program::new().with_model(&model).run(&["run", PAYMENTS, "--json"]).await;
    assert_eq!((output.code, &output.json()["verdict"]), (3, &json!("Stop")));
    assert_has(output.json()["blockingIssues"][0].as_str().unwrap(), &["Keys are logged.", "Security"]);
}

#[tokio::test]
async fn a_conditional_vote_that_lists_nothing_has_its_rationale_for_a_condition() {
    let vote =
        json!({ "verdict": "Conditional", "conditions": [], "rationale": "Rehearse it first." }).to_string();
    let model =
        Loopback::model(move |request, _| (request.step() == "security:ballot").then(|| streamed(&vote)))
            .await;
    let result = Program::new().with_model(&model).run(&["run", PAYMENTS, "--json"]).await.ok().json();
    assert_eq!(result["verdict"], "Go-With-Conditions");
    assert_has(result["conditions"][0].as_str().unwrap(), &["Rehearse it first."]);
}

#[tokio::test]
async fn piped_context_is_read_when_it_is_named_and_gives_a_warning_when_it_is_not() {
    const ASK: [&str; 5] = ["run", "--tool", "review", "--council", "Review this"];
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model);
    let was_seen = || model.received().iter().any(|request| request.body.to_string().contains("+eval(name)"));
    let unread = program.run_with_input(&ASK, "+eval(name)\n").await;
    assert_has(unread.stderr, &["stdin is not read", "--context-file -"]);
    assert!(!was_seen());
    let read =
        program.run_with_input(&[&ASK[..], &["--context-file", "-"]].concat(), "+eval(name)\n").await.ok();
    assert!(was_seen() && !read.stderr.contains("not read"), "{}", read.stderr);
}

#[tokio::test]
async fn an_empty_context_is_refused() {
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model);
    fs::write(program.folder().join("export.md"), "\u{feff}\r\n").unwrap();
    for file in ["export.md", "-"] {
        let output = program.run(&["run", "--council", "--context-file", file, "Review this"]).await;
        assert_eq!((output.code, model.received().len()), (2, 0));
        assert_has(output.stderr, &["it is empty"]);
    }
}

#[tokio::test]
async fn a_result_names_the_cast_that_gave_it() {
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model);
    assert_eq!(program.run(&["run", PAYMENTS, "--json"]).await.ok().json()["cast"], "built-in");
    program.run(&["cast", "export", ".github"]).await.ok();
    assert_has(program.run(&["run", PAYMENTS]).await.ok().stderr, &["Cast: ", ".github"]);
}

#[tokio::test]
async fn a_failed_run_keeps_its_paid_steps_and_resumes() {
    let model = Loopback::model(|_, count| {
        (count == 1).then(|| refused(404, json!({ "code": "DeploymentNotFound" })))
    })
    .await;
    let program = Program::new().with_model(&model).with(NO_TRIAGE);
    let failed = program.run(&["run", PAYMENTS]).await;
    assert_eq!(failed.code, 1);
    assert_has(&failed.stdout, &["Findings of researcher."]);
    let id = failed.stderr.split_once("run --resume ").unwrap().1.lines().next().unwrap();

    assert_has(
        program.run(&["run", "--resume", id]).await.ok().stdout,
        &["Findings of researcher.", "* Verdict: Go"],
    );
    assert_eq!(model.steps().iter().filter(|step| *step == "researcher").count(), 1);
}

#[tokio::test]
async fn interactive_mode_reads_feedback_from_the_keyboard() {
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model).with(NO_TRIAGE);
    program
        .run_with_input(&["run", "Rename the link", "--mode", "interactive"], "Keep it short\r\n\n\n")
        .await
        .ok();
    assert_has(
        model.received()[1].body["messages"][1]["content"].as_str().unwrap(),
        &["feedback:\nKeep it short\n"],
    );

    let unattended = program.run(&["run", "Rename the link", "--mode", "interactive"]).await;
    assert_eq!((unattended.code, model.steps().len()), (1, 5));
}

#[tokio::test]
async fn a_context_file_reads_the_same_however_it_was_saved() {
    let (model, program) = (Loopback::model(|_, _| Some(streamed("\u{1b}[2Jclear"))).await, Program::new());
    let utf16: Vec<u8> = "\u{feff}café\r\nbar".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let plan_with = async |bytes: &[u8]| {
        fs::write(program.folder().join("notes.txt"), bytes).unwrap();
        program
            .with_model(&model)
            .run(&["run", "Plan it", "--tool", "plan", "--context-file", "notes.txt"])
            .await
    };
    for bytes in ["café\nbar\n".as_bytes(), "\u{feff}café\r\nbar\r\n".as_bytes(), &utf16] {
        assert!(!plan_with(bytes).await.ok().stdout.contains('\u{1b}'), "a model cannot drive the terminal");
    }
    assert!(model.received().iter().all(|request| request.body == model.received()[0].body));
    for (bytes, cause) in [(&b"caf\xe9"[..], "not UTF-8"), (&[b'x'; 1_000_001], "limit")] {
        let output = plan_with(bytes).await;
        assert_eq!(output.code, 2);
        assert_has(output.stderr, &["notes.txt", cause]);
    }
}

#[tokio::test]
async fn with_no_model_it_prints_the_charter_and_how_to_set_one() {
    let program = Program::new();
    let output = program.run(&["run", PAYMENTS]).await.ok();
    assert_has(output.stdout, &["## systemPrompt", "Squad Security Engineer"]);
    assert_has(output.stderr, &["SQUAD_MCP_MODEL_ENDPOINT"]);
    assert_eq!(fs::read_dir(program.folder()).unwrap().count(), 0);
}

#[tokio::test]
async fn bad_usage_exits_with_two_and_names_what_is_valid() {
    for (arguments, valid) in [
        (vec!["run"], "REQUEST"),
        (vec!["run", " "], "blank"),
        (vec!["run", "x", "--profile", "huge"], "default, full"),
        (vec!["route", "x", "--tool", "status"], "squad_plan"),
    ] {
        let output = Program::new().run(&arguments).await;
        assert_eq!(output.code, 2);
        assert_has(output.stderr, &[valid]);
    }
}
