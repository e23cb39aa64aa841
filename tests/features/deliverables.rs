//! What a caller takes away: a deck behind a signed link, a backlog and a business plan.

use std::fs;

use reqwest::{Client, redirect::Policy};
use serde_json::{Value, json};
use squad_ports::Timestamp;

use crate::harness::{
    assert_has,
    issuer::{Issuer, token},
    json::{assert_includes, pluck},
    loopback::{Loopback, eventually, streamed},
    process::{Program, Running},
    product::{Api, Reply},
};

const PPTX: &str = "application/vnd.openxmlformats-officedocument.presentationml.presentation";
const DECK: &str =
    "slides:\n  - title: Moving billing\n  - title: Why now\n    bullets: [The contract ends in June]\n";
const REQUEST: &str = "A subscription service for bicycle repairs";
const BACKLOG: &str =
    r#"{"summary":"Move the payments.","epics":[{"title":"Migration","stories":[{"title":"Rehearse"}]}]}"#;
const PROSE: &str = "I would start with bookings.";

struct Deployment {
    server: Running,
    model: Loopback,
    token: String,
    _issuer: Issuer,
    /// Keeps the server's folder.
    _program: Program,
}

impl Deployment {
    /// Its model gives each of `answers` in turn.
    async fn start(program: &Program, answers: &[&str]) -> Self {
        let answers: Vec<String> = answers.iter().copied().map(str::to_owned).collect();
        let model =
            Loopback::model(move |_, count| answers.get(count).map(String::as_str).map(streamed)).await;
        let issuer = Issuer::start().await;
        let server = program.with_model(&model).with_sign_in(&issuer).serve().await;
        let token = token(json!({ "scp": "Squad.Render Squad.Backlog Squad.Business" }));
        Self { server, model, token, _issuer: issuer, _program: program.clone() }
    }

    /// The structured result of a call that must succeed.
    async fn data(&self, tool: &str, arguments: Value) -> Value {
        let result = self.server.call(&self.token, tool, arguments).await;
        assert!(!result.is_error, "{tool}: {}", result.text);
        result.data
    }

    async fn render(&self, content: &str) -> Value {
        self.data("squad_render_pptx", json!({ "contentYaml": content })).await
    }

    /// The instructions and the data of the one call that the model got.
    fn only_prompt(&self) -> [String; 2] {
        let received = self.model.received();
        assert_eq!(received.len(), 1);
        [received[0].instructions(), received[0].data()]
    }
}

fn with_tools() -> Program {
    Program::new().with(&[("ENABLE_RENDER_PPTX", "true"), ("ENABLE_BUSINESS_TOOLS", "true")])
}

fn link_of(deck: &Value) -> String {
    deck["downloadUrl"].as_str().unwrap().to_owned()
}

/// Fetches with no token, as a browser would.
async fn download(link: &str) -> Reply {
    assert!(link.starts_with("http://127.0.0.1:"), "{link}");
    let client = Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap();
    let response = client.get(link).send().await.unwrap();
    let status = response.status().as_u16();
    let headers = response.headers().clone();
    Reply::new(status, headers, response.bytes().await.unwrap().into())
}

async fn assert_downloads(link: &str, deck: &[u8]) {
    let reply = download(link).await;
    assert_eq!((reply.status, reply.header("content-type")), (200, PPTX));
    assert!(reply.bytes == deck, "the download is another deck");
}

#[track_caller]
fn assert_lacks(data: &Value, keys: &[&str]) {
    for key in keys {
        assert!(data.get(*key).is_none(), "{key} is in {data:#}");
    }
}

#[tokio::test]
async fn the_link_downloads_the_deck_that_the_command_line_renders_also_after_a_restart() {
    let program = with_tools();
    fs::write(program.folder().join("deck.yaml"), DECK).unwrap();
    program.run(&["render", "deck.yaml", "-o", "deck.pptx"]).await.ok();
    let expected = fs::read(program.folder().join("deck.pptx")).unwrap();

    let mut first = Deployment::start(&program, &[]).await;
    let deck = first.render(DECK).await;
    assert_includes(&deck, json!({ "contentType": PPTX, "slideCount": 2 }));
    assert_lacks(&deck, &["warnings"]);
    let link = link_of(&deck);
    assert_downloads(&link, &expected).await;
    assert!(first.model.received().is_empty());

    first.server.child.kill().await.unwrap();
    let second = Deployment::start(&program, &[]).await;
    assert_downloads(&link.replace(&first.server.url, &second.server.url), &expected).await;

    let (_, signature) = link.split_once("&sig=").unwrap();
    assert!(!first.server.printed().contains(signature), "the signature is in the log");
}

/// The text of `link` between two marks.
fn between<'a>(link: &'a str, before: &str, after: &str) -> &'a str {
    let (_, rest) = link.split_once(before).unwrap();
    rest.split_once(after).unwrap().0
}

#[tokio::test]
async fn an_edited_link_downloads_nothing() {
    let deployment = Deployment::start(&with_tools(), &[]).await;
    let link = link_of(&deployment.render(DECK).await);
    let other = link_of(&deployment.render("slides: [{title: Another}]").await);

    let place = between(&link, "/decks/", "/deck.pptx");
    let (_, id) = place.split_once('/').unwrap();
    let expires: i64 = between(&link, "expires=", "&").parse().unwrap();
    let (unsigned, _) = link.split_once("&sig=").unwrap();
    let (bare, _) = link.split_once('?').unwrap();
    let other_digit = if link.ends_with('0') { '1' } else { '0' };
    let away_in_hex = "61776179";
    for (edit, edited) in [
        ("a later expiry", link.replace(&format!("expires={expires}"), &format!("expires={}", expires + 1))),
        ("another deck", link.replace(place, between(&other, "/decks/", "/deck.pptx"))),
        ("another tenant", link.replace(place, &format!("{away_in_hex}/{id}"))),
        ("a changed signature", format!("{}{other_digit}", &link[..link.len() - 1])),
        ("a short signature", link[..link.len() - 2].to_owned()),
        ("an empty signature", format!("{unsigned}&sig=")),
        ("no query", bare.to_owned()),
    ] {
        assert_eq!(download(&edited).await.status, 403, "{edit}");
    }
    for intact in [&link, &other] {
        assert_eq!(download(intact).await.status, 200);
    }
}

#[tokio::test]
async fn an_expired_link_downloads_nothing() {
    let program = with_tools().with(&[("RENDER_SAS_TTL_MINUTES", "0.02")]);
    let deployment = Deployment::start(&program, &[]).await;
    let deck = deployment.render(DECK).await;
    let expiry: Timestamp = deck["expiresAt"].as_str().unwrap().parse().unwrap();
    eventually(async || (Timestamp::now() > expiry).then_some(())).await;
    assert_eq!(download(&link_of(&deck)).await.status, 403);
}

#[tokio::test]
async fn a_deck_with_a_fault_gives_its_place_and_no_link() {
    let deployment = Deployment::start(&with_tools(), &[]).await;
    let arguments = json!({ "contentYaml": "slides: [{elements: [{text: Adrift}]}]" });
    let params = json!({ "name": "squad_render_pptx", "arguments": arguments });
    let reply = deployment.server.rpc(&deployment.token, "tools/call", params).await;
    let result = &reply.json["result"];
    assert_includes(result, json!({ "isError": true }));
    assert_has(result["content"][0]["text"].as_str().unwrap(), &["slide 1, element 1, `left` is required"]);
    assert!(!reply.text().contains("/decks/"));
}

#[tokio::test]
async fn a_backlog_lists_each_work_item_after_its_parent_and_links_to_it() {
    let booking = json!({
        "title": "Book a slot",
        "estimate": "M",
        "acceptanceCriteria": ["A slot is held"],
        "tasks": [{ "title": "Form" }, { "title": "Calendar" }],
    });
    let untitled = json!({ "title": " ", "tasks": [{ "title": "Orphan" }] });
    let epics = json!([
        { "title": "Booking", "stories": [booking, untitled, { "title": "Cancel a slot" }] },
        { "title": "Billing", "stories": [{ "title": "Pay monthly" }] },
    ]);
    let written = json!({ "summary": "Repairs.", "epics": epics });
    let answer = format!("Here it is:\n```json\n{written}\n```");
    let deployment = Deployment::start(&with_tools(), &[answer.as_str()]).await;

    let backlog = deployment.data("squad_backlog", json!({ "request": REQUEST })).await;
    assert_includes(&backlog, json!({ "outcome": "completed", "summary": "Repairs." }));
    assert_eq!(pluck(&backlog["epics"], "title"), json!(["Booking", "Billing"]));
    let items = &backlog["workItems"];
    assert_includes(
        items,
        json!([
            { "ref": "E1", "type": "Epic", "title": "Booking" },
            { "ref": "E1-S1", "parentRef": "E1", "type": "User Story", "title": "Book a slot" },
            { "ref": "E1-S1-T1", "parentRef": "E1-S1", "type": "Task", "title": "Form" },
            { "ref": "E1-S1-T2", "parentRef": "E1-S1", "type": "Task", "title": "Calendar" },
            { "ref": "E1-S2", "parentRef": "E1", "type": "User Story", "title": "Cancel a slot" },
            { "ref": "E2", "type": "Epic", "title": "Billing" },
            { "ref": "E2-S1", "parentRef": "E2", "type": "User Story", "title": "Pay monthly" },
        ]),
    );
    assert_lacks(&items[0], &["parentRef"]);
    assert_lacks(&items[5], &["parentRef"]);
    assert_includes(&items[1], json!({ "estimate": "M", "acceptanceCriteria": ["A slot is held"] }));

    let [_, user] = deployment.only_prompt();
    assert_has(user, &[REQUEST]);
    assert_eq!(deployment.model.received()[0].body["response_format"]["json_schema"]["name"], "backlog");
}

#[tokio::test]
async fn an_unreadable_backlog_is_asked_for_again() {
    let deployment = Deployment::start(&with_tools(), &[PROSE, BACKLOG]).await;
    let backlog = deployment.data("squad_backlog", json!({ "request": REQUEST })).await;
    assert_eq!(pluck(&backlog["workItems"], "title"), json!(["Migration", "Rehearse"]));
}

#[tokio::test]
async fn an_answer_that_is_unreadable_twice_is_not_passed_off_as_a_backlog() {
    let cut = &BACKLOG[..BACKLOG.len() - 4];
    for answer in [PROSE, cut, r#"{"summary":"None.","epics":[]}"#] {
        let deployment = Deployment::start(&with_tools(), &[answer, answer]).await;
        let result =
            deployment.server.call(&deployment.token, "squad_backlog", json!({ "request": REQUEST })).await;
        assert_has(&result.text, &["Warning: the answer was not a usable backlog"]);
        assert_has(result.data["artifact"].as_str().unwrap(), &[answer]);
        assert_lacks(&result.data, &["summary", "epics", "workItems", "backlog"]);
        assert_eq!(deployment.model.received().len(), 2, "{answer}");
    }
}

#[tokio::test]
async fn a_business_plan_is_one_call_that_asks_for_ten_sections() {
    let deployment = Deployment::start(&with_tools(), &["### Summary\n\nRepairs for a monthly fee."]).await;
    let arguments = json!({ "request": REQUEST, "context": "We have two vans." });
    let plan = deployment.data("squad_business_plan", arguments).await;
    assert_eq!(plan["outcome"], "completed");
    assert_lacks(&plan, &["workItems"]);
    assert_has(plan["artifact"].as_str().unwrap(), &["Repairs for a monthly fee."]);

    let [system, user] = deployment.only_prompt();
    let middle_sections = between(&system, "Summary; ", "; Open Questions");
    assert_eq!(middle_sections.split("; ").count(), 8, "{middle_sections}");
    assert_has(user, &[REQUEST, "We have two vans."]);
}

#[tokio::test]
async fn each_tool_needs_its_setting_and_its_scope() {
    let blank = Program::new().with(&[("ENABLE_RENDER_PPTX", ""), ("ENABLE_BUSINESS_TOOLS", "")]);
    let off = Deployment::start(&blank, &[]).await;
    let offered = off.server.tool_names(&off.token).await;
    let on = Deployment::start(&with_tools(), &[]).await;
    let researcher = token(json!({ "scp": "Squad.Research" }));
    for (tool, arguments) in [
        ("squad_backlog", json!({ "request": REQUEST })),
        ("squad_business_plan", json!({ "request": REQUEST })),
        ("squad_render_pptx", json!({ "contentYaml": DECK })),
    ] {
        assert!(offered.iter().all(|name| name != tool), "{tool} is offered");
        let reply =
            on.server.rpc(&researcher, "tools/call", json!({ "name": tool, "arguments": arguments })).await;
        assert_eq!(reply.problem(), (403, "missing_scope"), "{tool}");
    }
    assert!(on.model.received().is_empty());
}
