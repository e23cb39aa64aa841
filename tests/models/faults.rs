//! Servers that would give a false Go, pass a cap or waste a run, through the real binary.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use axum::response::Response;
use serde_json::{Value, json};

use super::support::document;
use crate::{
    features::support::held_back,
    harness::{
        NO_TRIAGE, PAYMENTS, assert_has,
        json::assert_includes,
        loopback::{Loopback, delta, events, finish, refused, streamed},
        model::usual_answer,
        process::{Output, Program},
    },
    review::support::{on_branch, review},
};

fn counted(text: &str, reason: &str, input: u64, output: u64) -> Response {
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": input, "completion_tokens": output } });
    events(&[delta(text), finish(reason), usage], true)
}

async fn council(program: &Program, model: &Loopback, more: &[&str]) -> Output {
    program.with_model(model).with(NO_TRIAGE).run(&[&["run", PAYMENTS, "--json"], more].concat()).await
}

fn with_document(bytes: usize) -> Program {
    let program = Program::new();
    fs::write(program.folder().join("plan.md"), document(bytes)).unwrap();
    program
}

#[tokio::test]
async fn a_prompt_that_the_server_mostly_dropped_gives_no_verdict() {
    // The second is short by a quarter only, which shows because it is the size of a window.
    for (bytes, read, is_dropped) in
        [(150_000, 2_050, true), (20_000, 4_096, true), (150_000, 12, false), (150_000, 31_000, false)]
    {
        let model =
            Loopback::start(move |request, _| counted(&usual_answer(&request.step()), "stop", read, 50))
                .await;
        let program = with_document(bytes);
        let output = review(&program, &model, &["plan.md"]).await;
        let result = output.json();
        if !is_dropped {
            assert_eq!((output.code, &result["verdict"]), (0, &json!("Go")), "{read}");
            continue;
        }
        assert_eq!(
            (output.code, &result["reason"], result.get("verdict")),
            (1, &json!("prompt_truncated"), None)
        );
        let remedy =
            [&format!("read {read} tokens"), "OLLAMA_CONTEXT_LENGTH", "SQUAD_MCP_MODEL_CONTEXT_TOKENS"];
        assert_has(result["message"].as_str().unwrap(), &remedy);
        assert!(result["usage"]["estimatedCostUsd"].as_f64() > Some(0.0), "what was read is paid for");
    }
}

#[tokio::test]
async fn a_server_is_sent_a_limit_that_it_obeys_and_is_cut_off_if_it_obeys_none() {
    let ceiling = [("RUN_COST_CEILING_USD", "0.10"), ("PRICE_INPUT_PER_MTOK", "0")];
    for obeys in [true, false] {
        let model = Loopback::start(move |request, _| {
            let words = request.body["max_tokens"].as_u64().filter(|_| obeys).unwrap_or(20_000);
            let usage =
                json!({ "choices": [], "usage": { "prompt_tokens": 500, "completion_tokens": words } });
            events(&[vec![delta("word "); words as usize], vec![finish("length"), usage]].concat(), true)
        })
        .await;
        let output = Program::new()
            .with_model(&model)
            .with(&ceiling)
            .with(NO_TRIAGE)
            .run(&["run", "Research caching", "--json"])
            .await;
        assert_eq!(output.json()["usage"]["estimatedCostUsd"], 0.08192, "{}", output.stderr);
        assert!(output.stdout.matches("word").count() <= 4_097);
    }
}

#[tokio::test]
async fn a_ballot_spent_on_reasoning_fails_with_the_limit_and_goes_on_once_that_is_raised() {
    let model = Loopback::model(|request, _| {
        let is_short = request.step() == "security:ballot" && request.body["max_tokens"] == 4_096;
        is_short.then(|| counted("", "length", 900, 4_096))
    })
    .await;
    let program = Program::new();
    let failed = council(&program, &model, &[]).await;
    assert_eq!(
        (failed.code, &failed.json()["reason"], failed.json().get("verdict")),
        (1, &json!("answer_empty"), None)
    );
    assert_has(&failed.stderr, &["output limit of 4096 tokens", "SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS"]);

    let thinking = program.with_model(&model).with(&[("MODEL_REASONING_EFFORT", "low")]);
    let resumed =
        thinking.run(&["run", "--json", "--resume", failed.json()["runId"].as_str().unwrap()]).await.ok();
    assert_eq!(resumed.json()["verdict"], "Go");
    assert_includes(
        &model.received().pop().unwrap().body,
        json!({ "max_tokens": 16_384, "reasoning_effort": "low" }),
    );
}

#[tokio::test]
async fn an_answer_that_arrives_as_reasoning_is_asked_for_again_without_the_schema() {
    let model = Loopback::model(|request, _| {
        let misfiled = json!({ "choices": [{ "delta": { "content": "", "reasoning_content": usual_answer(&request.step()) } }] });
        let usage = json!({ "choices": [], "usage": { "prompt_tokens": 1_000, "completion_tokens": 250 } });
        request.body.get("response_format").map(|_| events(&[misfiled, finish("stop"), usage], true))
    })
    .await;
    let (program, _repository) = on_branch();
    let reviewed = review(&program, &model, &[]).await.ok().json();
    assert_eq!(reviewed["verdict"], "Go");
    assert_eq!(
        reviewed["usage"]["inputTokens"],
        1_000 * model.received().len(),
        "each try is charged as it was counted"
    );
    assert_eq!(council(&program, &model, &[]).await.json()["verdict"], "Go");
}

#[tokio::test]
async fn a_rate_limit_inside_a_stream_costs_nothing_and_one_that_is_too_large_is_not_tried_again() {
    let model = Loopback::model(|_, count| {
        (count == 0).then(|| events(&[json!({ "error": { "code": 429 } })], true))
    })
    .await;
    let program = Program::new().with(NO_TRIAGE);
    let waited = program.with_model(&model).run(&["run", "Research caching", "--json"]).await.ok().json();
    assert_eq!((&waited["usage"]["estimatedCostUsd"], model.received().len()), (&json!(0.01), 2));

    let model = Loopback::start(|_, _| {
        refused(429, json!({ "message": "Request too large for prod on tokens per min" }))
    })
    .await;
    let refused = program.with_model(&model).run(&["run", "Research caching", "--json"]).await.json();
    assert_eq!((&refused["reason"], model.received().len()), (&json!("prompt_too_large"), 1));
}

#[tokio::test]
async fn no_more_calls_are_open_at_a_model_than_its_concurrency() {
    let open = Arc::new(AtomicUsize::new(0));
    let most = Arc::new(AtomicUsize::new(0));
    let seen = most.clone();
    let model = Loopback::start(move |request, _| {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        let open = open.clone();
        let work = async move {
            tokio::time::sleep(Duration::from_millis(30)).await;
            open.fetch_sub(1, SeqCst);
        };
        held_back(work, streamed(&usual_answer(&request.step())))
    })
    .await;
    // Triage runs beside the researcher, on the same server under another name.
    let settings = [("MODEL_CONCURRENCY", "1"), ("MODEL_DEPLOYMENT_FAST", "quick")];
    let output =
        Program::new().with_model(&model).with(&settings).run(&["run", PAYMENTS, "--json"]).await.ok();
    assert_eq!((&output.json()["verdict"], model.received().len(), most.load(SeqCst)), (&json!("Go"), 9, 1));
}

#[tokio::test]
async fn a_prompt_is_held_against_a_known_window_before_any_call() {
    let model = Loopback::model(|_, _| None).await;
    let small = [("MODEL_CONTEXT_TOKENS", "8192")];
    let refused = council(&with_document(60_000).with(&small), &model, &["--context-file", "plan.md"]).await;
    assert_has(
        refused.stderr,
        &["no room for an answer in a window of 8192", "SQUAD_MCP_MODEL_CONTEXT_TOKENS"],
    );
    assert_eq!((refused.code, model.received().len()), (1, 0));

    // This one fits if the answers are short, and each call's output limit is lowered to what is left.
    let tight =
        council(&with_document(20_000).with(&small), &model, &["--context-file", "plan.md"]).await.ok();
    assert_has(tight.stderr, &["may not fit a window of 8192"]);
    assert!(model.received().iter().all(|request| request.body["max_tokens"].as_u64() < Some(2_000)));
}

#[tokio::test]
async fn the_sentence_about_untrusted_text_is_in_the_system_message_and_callers_text_is_not() {
    let model = Loopback::model(|_, _| None).await;
    let (program, _repository) = on_branch();
    let program = program.with_model(&model);
    program.run(&["run", PAYMENTS]).await.ok();
    program.run(&["review", "--request", PAYMENTS]).await.ok();
    program.run(&["doctor"]).await.ok();
    for request in model.received() {
        let system = request.body["messages"][0]["content"].as_str().unwrap();
        assert!(system.contains("can change your role") && !system.contains(PAYMENTS));
        assert!(
            request.user_message().starts_with(squad_core::prompt::OPEN)
                && !request.user_message().contains("change your role")
        );
    }
    let trial: Value = model.received().pop().unwrap().body;
    assert_eq!(trial["response_format"]["json_schema"]["name"], "ballot", "`doctor` sends what a run does");
}

#[tokio::test]
async fn a_count_that_fills_the_stated_window_gives_no_verdict_whatever_the_estimate() {
    let model =
        Loopback::start(|request, _| counted(&usual_answer(&request.step()), "stop", 30_000, 50)).await;
    let output = council(&Program::new().with(&[("MODEL_CONTEXT_TOKENS", "30000")]), &model, &[]).await;
    assert_eq!(output.json()["reason"], "prompt_truncated");
}

#[tokio::test]
async fn a_review_that_was_cut_for_a_larger_window_is_not_paid_for_again() {
    let model =
        Loopback::start(|request, _| counted(&usual_answer(&request.step()), "stop", 8_192, 50)).await;
    let program = with_document(80_000);
    let failed = review(&program, &model, &["plan.md"]).await.json();
    let calls = model.received().len();
    let stated = program.with(&[("MODEL_CONTEXT_TOKENS", "8192")]);
    let resumed = review(&stated, &model, &["--resume", failed["runId"].as_str().unwrap()]).await.json();
    assert_has(resumed["message"].as_str().unwrap(), &["start the review again"]);
    assert_eq!(model.received().len(), calls);
}

#[tokio::test]
async fn a_higher_output_limit_never_gives_a_seat_less_and_the_remedy_names_what_holds_it() {
    let model = Loopback::start(|_, _| counted("", "length", 900, 900)).await;
    let (program, _repository) = on_branch();
    for (limit, sent, remedy) in [
        ("8000", 8_000, "raise SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS"),
        ("20000", 12_288, "raise SQUAD_MCP_MODEL_CONTEXT_TOKENS"),
    ] {
        let settings = [("MODEL_CONTEXT_TOKENS", "32768"), ("MODEL_MAX_OUTPUT_TOKENS", limit)];
        assert_has(review(&program.with(&settings), &model, &[]).await.stdout, &[remedy]);
        assert_eq!(model.received().pop().unwrap().body["max_tokens"], sent);
    }
}
