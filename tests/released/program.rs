//! A program written against the first release of the library. It is never edited: if it stops compiling or
//! passing, so does somebody's own.
//!
//! It therefore writes out every field and variant, and implements only the methods that a trait required.

use std::{
    collections::BTreeMap,
    fmt::{Debug, Display},
    fs,
    hash::Hash,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures::{Stream, StreamExt};
use serde_json::{Map, Value, json};
use squad_mcp::{
    Agent, Builder, Error, InvalidConnectionString, Response, Secret, Session, SessionOptions, SquadAgent,
    SquadOptions, SquadRegistry, TraceEvent, TraceKind, Update, Updates, Verdict,
    ports::{
        Access, Address, AnswerSchema, ApprovalChannel, AuthError, Batch, BlobRenderSink, Call, Clock,
        Collection, Completion, Datasource, Decision, Deck, DeckRenderer, Event, ExposeSecret, Finding,
        Finish, Fragments, HoldId, HoldNotice, Identity, IdentityProvider, InvalidRunId, InvalidTenant, Key,
        MAX_BATCH, MAX_FINDING_BYTES, MAX_KEY_BYTES, MAX_VALUE_BYTES, ModelBackend, ModelCall, ModelError,
        ModelName, Observer, Op, PPTX_CONTENT_TYPE, Partition, Record, RejectedDeck, Ruling, RunId,
        RunStateStore, Scan, SecretString, Source, StoreError, TenantId, Tier, Timestamp, TokenError,
        TokenProvider, Tokens, Version, Write, async_trait, contract, record,
    },
};
use tokio::time::Instant;

const SHIPPING: &str = "Should we ship the payment migration on Friday?";
const RESEARCH: &str = "Research caching options";
const FINDINGS: &str = "Start with HTTP caching.";

fn acme() -> TenantId {
    "acme".parse().unwrap()
}

fn morning() -> Timestamp {
    "2031-03-10T09:00:00Z".parse().unwrap()
}

#[derive(Default)]
struct OwnStore(Mutex<BTreeMap<(Partition, Key), Record>>);

#[async_trait]
impl RunStateStore for OwnStore {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        Ok(self.0.lock().unwrap().get(&(partition.clone(), key.clone())).cloned())
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        let Scan { collection, prefix, after, limit } = scan;
        let is_wanted = |Key { collection: kind, name }: &Key| {
            kind == collection && name.starts_with(prefix) && after.as_ref().is_none_or(|after| name > after)
        };
        let records = self.0.lock().unwrap();
        let found = records.iter().filter(|((owner, key), _)| owner == partition && is_wanted(key));
        Ok(found.take(*limit).map(|(_, record)| record.clone()).collect())
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        let mut records = self.0.lock().unwrap();
        for Write { key, op } in batch.writes() {
            let current = records.get(&(partition.clone(), key.clone()));
            if !op.accepts(current.map(|record| &record.version)) {
                return Err(StoreError::Conflict);
            }
        }
        let version = Version::fresh();
        for Write { key, op } in batch.into_writes() {
            let place = (partition.clone(), key.clone());
            match op {
                Op::Create(value) | Op::Replace(Version(_), value) => {
                    records.insert(place, Record { key, version: version.clone(), value });
                }
                Op::Delete(Version(_)) | Op::Clear => {
                    records.remove(&place);
                }
                Op::Check(Version(_)) => {}
            }
        }
        Ok(version)
    }
}

#[derive(Default)]
struct OwnModel {
    calls: Mutex<Vec<ModelCall>>,
    /// By how many calls came before.
    failures: BTreeMap<usize, ModelError>,
}

impl OwnModel {
    fn calls(&self) -> Vec<ModelCall> {
        self.calls.lock().unwrap().clone()
    }
}

#[async_trait]
impl ModelBackend for OwnModel {
    fn id(&self) -> &'static str {
        "own"
    }

    fn model(&self, tier: Tier) -> ModelName {
        let name = match tier {
            Tier::Fast => "small",
            Tier::Default => "large",
        };
        ModelName { name: name.into(), location: "memory".into() }
    }

    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Result<Completion, ModelError> {
        let mut calls = self.calls.lock().unwrap();
        let failure = self.failures.get(&calls.len());
        calls.push(call.clone());
        if let Some(failure) = failure {
            return Err(failure.clone());
        }
        let ModelCall { system: _, user: _, schema, tier: _, max_output_tokens: _ } = call;
        let text = match schema {
            Some(AnswerSchema { name: "ballot", json: _ }) => ballot().to_string(),
            Some(AnswerSchema { name: _, json: _ }) => backlog().to_string(),
            None => FINDINGS.into(),
        };
        for word in text.split_inclusive(' ') {
            fragments.send(word);
        }
        Ok(Completion {
            text,
            finish: Finish::Complete,
            tokens: Some(Tokens { input: 2_000, output: 1_000 }),
        })
    }
}

fn ballot() -> Value {
    json!({
        "verdict": "Conditional",
        "risk": "Low",
        "blockingIssues": [],
        "conditions": ["Rehearse the rollback"],
        "followUps": [],
        "rationale": "As planned.",
    })
}

fn backlog() -> Value {
    let epic = json!({ "title": "Migration", "stories": [{ "title": "Copy the data" }] });
    json!({ "summary": "Move the payments.", "epics": [epic] })
}

struct OwnClock {
    started: Instant,
    was_read: AtomicBool,
}

#[async_trait]
impl Clock for OwnClock {
    fn now(&self) -> Timestamp {
        self.was_read.store(true, Ordering::Relaxed);
        morning() + self.started.elapsed()
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }
}

#[derive(Default)]
struct OwnApprovals {
    announced: Mutex<Vec<String>>,
    decisions: Mutex<BTreeMap<String, Decision>>,
}

fn hold_name(HoldId { tenant, run, number }: &HoldId) -> String {
    format!("{tenant}/{run}/{number}")
}

#[async_trait]
impl ApprovalChannel for OwnApprovals {
    async fn announce(&self, notice: &HoldNotice) {
        let HoldNotice { hold, tool, steps, worst_case_usd, expires_at } = notice;
        let line = format!("{}: {tool}, {steps} steps, ${worst_case_usd}, by {expires_at}", hold_name(hold));
        self.announced.lock().unwrap().push(line);
    }

    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError> {
        Ok(self.decisions.lock().unwrap().entry(hold_name(hold)).or_insert(decision).clone())
    }

    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError> {
        Ok(self.decisions.lock().unwrap().get(&hold_name(hold)).cloned())
    }
}

/// It contacts nothing, and reports what it was asked.
struct OwnDatasource;

#[async_trait]
impl Datasource for OwnDatasource {
    async fn collect(&self, tenant: &TenantId, sources: &[Source], question: &str) -> Vec<Finding> {
        let read = |Source { label, access, cache_for: _ }: &Source| {
            let text = match access {
                Access::Http(Address { url, headers: _ }) => Ok(format!("{tenant} read {url}")),
                Access::Mcp { address: _, over_sse: _, tools, arguments: _, question_as: _ } => {
                    Ok(format!("{tenant} asked {} about {question}", tools.join(" and ")))
                }
                Access::Unusable(why) => Err(why.clone()),
            };
            Finding { label: label.clone(), text }
        };
        sources.iter().map(read).collect()
    }
}

#[derive(Default)]
struct OwnObserver {
    lines: Mutex<Vec<String>>,
    spent_usd: Mutex<f64>,
}

impl OwnObserver {
    fn count(&self, start: &str) -> usize {
        self.lines.lock().unwrap().iter().filter(|line| line.starts_with(start)).count()
    }
}

impl Observer for OwnObserver {
    fn observe(&self, tenant: &TenantId, _: RunId, event: &Event<'_>) {
        let line = match *event {
            Event::Driving { tool, traceparent: _ } => format!("driving {tool}"),
            Event::Dispatched { call, prompt: _ } => {
                let Call { id: _, step: _, role, persona: _, description: _, backend, model } = call;
                format!("dispatched {backend} {model} {role}")
            }
            Event::Fragment { call: _, text } => format!("fragment {text}"),
            Event::Answered { call: _, result } => format!("answered {}", ending(result)),
            Event::Left { outcome } => format!("left {outcome}"),
            Event::Reached { tool: _, outcome, verdict } => {
                format!("reached {outcome} {}", verdict.unwrap_or("none"))
            }
            Event::Spent { tokens: Tokens { input, output }, usd } => {
                *self.spent_usd.lock().unwrap() += usd;
                format!("spent {input} {output}")
            }
        };
        self.lines.lock().unwrap().push(format!("{tenant} {line}"));
    }
}

fn ending(result: &Result<Completion, ModelError>) -> &'static str {
    match result {
        Ok(Completion { text: _, finish, tokens: _ }) => match finish {
            Finish::Complete => "complete",
            Finish::Cut => "cut",
            Finish::Filtered => "filtered",
        },
        Err(ModelError::Busy { message: _, retry_after: _ }) => "busy",
        Err(ModelError::Refused(_)) => "refused",
        Err(ModelError::PromptFiltered(_)) => "prompt filtered",
        Err(ModelError::TimedOut(_)) => "timed out",
        Err(ModelError::Lost(_)) => "lost",
    }
}

struct OwnTokens(Option<&'static str>);

#[async_trait]
impl TokenProvider for OwnTokens {
    async fn token(&self) -> Result<SecretString, TokenError> {
        self.0.map(SecretString::from).ok_or_else(|| TokenError("signed out".into()))
    }
}

struct OwnSignIn;

#[async_trait]
impl IdentityProvider for OwnSignIn {
    async fn verify(&self, token: &str) -> Result<Identity, AuthError> {
        if token.is_empty() {
            return Err(AuthError::InvalidToken("it is empty"));
        }
        Ok(Identity {
            tenant: acme(),
            subject: token.into(),
            name: Some("Ann".into()),
            scopes: vec!["Squad.Run".into()],
            roles: Vec::new(),
        })
    }

    async fn check(&self) -> Result<(), AuthError> {
        Ok(())
    }
}

struct OwnDecks;

#[async_trait]
impl DeckRenderer for OwnDecks {
    async fn render(&self, content_yaml: String, style_yaml: Option<String>) -> Result<Deck, RejectedDeck> {
        if content_yaml.is_empty() {
            return Err(RejectedDeck("no slides".into()));
        }
        Ok(Deck {
            bytes: content_yaml.into_bytes(),
            slides: 1,
            branded: style_yaml.is_some(),
            warnings: vec![],
        })
    }
}

#[async_trait]
impl BlobRenderSink for OwnDecks {
    async fn publish(
        &self,
        tenant: &TenantId,
        deck: Vec<u8>,
        expires_at: Timestamp,
    ) -> Result<SecretString, StoreError> {
        Ok(format!("/{tenant}/{}/{expires_at}", deck.len()).into())
    }
}

/// Turns each request to another agent into one for research.
struct OwnAgent(Box<dyn Agent>);

#[async_trait]
impl Agent for OwnAgent {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn create_session(&self) -> Session {
        self.0.create_session()
    }

    async fn run(&self, text: &str, session: &Session) -> Result<Response, Error> {
        self.0.run(&format!("Research {text}"), session).await
    }

    fn run_streaming(&self, text: &str, session: &Session) -> Updates {
        self.0.run_streaming(&format!("Research {text}"), session)
    }
}

fn squad_on(model: &Arc<OwnModel>) -> Builder {
    SquadAgent::builtin().model_backend(model.clone())
}

async fn ask(squad: &SquadAgent, text: &str) -> Result<Response, Error> {
    squad.run(text, &squad.create_session()).await
}

#[tokio::test(start_paused = true)]
async fn a_council_sits_on_the_programs_own_parts() {
    let busy = ModelError::Busy { message: "later".into(), retry_after: Some(Duration::from_secs(2)) };
    let model = Arc::new(OwnModel { calls: Mutex::default(), failures: BTreeMap::from([(1, busy)]) });
    let store = Arc::new(OwnStore::default());
    let clock = Arc::new(OwnClock { started: Instant::now(), was_read: AtomicBool::new(false) });
    let approvals = Arc::new(OwnApprovals::default());
    let observer = Arc::new(OwnObserver::default());
    let squad = squad_on(&model)
        .tenant(acme())
        .instructions("Answer in Welsh.")
        .store(store.clone())
        .clock(clock.clone())
        .approval_channel(approvals.clone())
        .datasource(Arc::new(OwnDatasource))
        .observer(observer.clone())
        .build()
        .unwrap();

    let Response { text, verdict, cost_usd, .. } = ask(&squad, SHIPPING).await.unwrap();
    assert_eq!(verdict, Some(Verdict::GoWithConditions));
    assert!(text.contains(FINDINGS) && text.contains("Rehearse the rollback"), "{text}");
    let calls = model.calls();
    assert!(calls.iter().all(|call| call.system.contains("Answer in Welsh.")));
    assert!(calls.iter().all(|call| call.user.contains(SHIPPING) && !call.system.contains(SHIPPING)));
    assert!(clock.was_read.load(Ordering::Relaxed));
    assert!(approvals.announced.lock().unwrap().is_empty(), "the program is its own approver");
    assert!(store.0.lock().unwrap().keys().any(|(partition, _)| *partition == Partition::Tenant(acme())));

    // The last events may follow the response.
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!(observer.count("acme dispatched own large"), calls.len());
    assert_eq!(observer.count("acme answered busy"), 1);
    assert_eq!(observer.count("acme answered complete"), calls.len() - 1);
    assert_eq!(observer.count("acme reached completed Go-With-Conditions"), 1);
    for start in ["acme driving", "acme fragment", "acme left completed"] {
        assert_ne!(observer.count(start), 0, "{start}");
    }
    assert!(cost_usd > 0.0 && (cost_usd - *observer.spent_usd.lock().unwrap()).abs() < 1e-6);
}

#[tokio::test(start_paused = true)]
async fn squads_on_one_store_share_a_monthly_cap() {
    let model = Arc::new(OwnModel::default());
    let with_a_dollar_a_call = |store: Arc<OwnStore>| {
        squad_on(&model)
            .store(store)
            .clock(Arc::new(OwnClock { started: Instant::now(), was_read: AtomicBool::new(false) }))
            .setting("SQUAD_MCP_PRICE_INPUT_PER_MTOK", "0")
            .setting("SQUAD_MCP_PRICE_OUTPUT_PER_MTOK", "1000")
            .setting("SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS", "1000")
            .setting(String::from("SQUAD_MCP_TENANT_COST_CEILING_USD"), String::from("1.5"))
            .build()
            .unwrap()
    };
    let store = Arc::new(OwnStore::default());
    assert_eq!(ask(&with_a_dollar_a_call(store.clone()), RESEARCH).await.unwrap().cost_usd, 1.0);
    assert_eq!(ask(&with_a_dollar_a_call(store), RESEARCH).await.unwrap_err().code, "cost_ceiling");
    assert_eq!(model.calls().len(), 1);
    ask(&with_a_dollar_a_call(Arc::default()), RESEARCH).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_team_on_disk_reads_the_programs_datasource() {
    let root = std::env::temp_dir().join(format!("squad-team-{}", RunId::random()));
    let folder = root.join("agents/dba");
    let source = json!({ "type": "http", "name": "status", "url": "http://127.0.0.1:9/status" });
    let agent = json!({ "routing_keywords": ["postgres"], "datasources": [source] });
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("agent.yaml"), agent.to_string()).unwrap();
    fs::write(folder.join("prompt.md"), "You look after the databases.").unwrap();

    let model = Arc::new(OwnModel::default());
    let builder = SquadAgent::builder(&root).model_backend(model.clone());
    let squad = builder.tenant(acme()).datasource(Arc::new(OwnDatasource)).build().unwrap();
    let response = ask(&squad, "Why is postgres slow?").await;
    fs::remove_dir_all(root).unwrap();

    assert!(response.unwrap().text.contains(FINDINGS));
    let call = &model.calls()[0];
    assert!(call.system.contains("You look after the databases."));
    assert!(call.user.contains("acme read http://127.0.0.1:9/status"), "{}", call.user);
}

#[tokio::test(start_paused = true)]
async fn a_stream_joins_to_its_response_and_a_session_remembers() {
    let model = Arc::new(OwnModel::default());
    let agent = OwnAgent(Box::new(squad_on(&model).name("Helpers").build().unwrap()));
    assert_eq!(agent.name(), "Helpers");
    let session = agent.create_session();

    let mut updates = agent.run_streaming("the zebra cache", &session);
    let mut joined = String::new();
    while let Some(update) = updates.next().await {
        let Update { text, .. } = update.unwrap();
        joined += &text;
    }
    let response = updates.finish().await.unwrap();
    assert!(joined.contains(FINDINGS));
    assert_eq!((response.text, response.verdict), (joined, None));

    for (session, remembers) in [(session, true), (Session::default(), false)] {
        agent.run("its history", &session).await.unwrap();
        assert_eq!(model.calls().last().unwrap().user.contains("zebra"), remembers);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_run_gives_its_code_its_finished_steps_and_its_trace() {
    let failures = BTreeMap::from([(1, ModelError::TimedOut("too slow".into()))]);
    let model = Arc::new(OwnModel { calls: Mutex::default(), failures });
    let traced = Arc::new(Mutex::new(Vec::new()));
    let log = traced.clone();
    let squad =
        squad_on(&model).on_trace(move |event: &TraceEvent| log.lock().unwrap().push(event.clone())).build();
    let squad = squad.unwrap();

    let error = squad.run_streaming(SHIPPING, &squad.create_session()).finish().await.unwrap_err();
    let Error { code, message, partial_text, .. } = error.clone();
    assert_eq!((code.as_str(), error.to_string()), ("model_timeout", message));
    assert!(partial_text.contains(FINDINGS));

    let events: Vec<TraceEvent> = traced.lock().unwrap().clone();
    let released = [
        TraceKind::SubagentDispatched,
        TraceKind::SubagentStarted,
        TraceKind::AssistantMessage,
        TraceKind::SubagentCompleted,
        TraceKind::SubagentFailed,
        TraceKind::SessionIdle,
    ];
    let counts = released.map(|kind| events.iter().filter(|event| event.kind == kind).count());
    assert_eq!(counts, [2, 2, 1, 1, 1, 1]);
    let answer = events.iter().find(|event| event.kind == TraceKind::AssistantMessage).unwrap();
    let TraceEvent { kind, timestamp, subagent_name, tool_call_id, content, .. } = answer;
    assert!(*timestamp > Timestamp::UNIX_EPOCH && subagent_name.is_some() && tool_call_id.is_some());
    assert_eq!((*kind, content.as_deref()), (TraceKind::AssistantMessage, Some(FINDINGS)));

    assert_eq!(ask(&squad, " ").await.unwrap_err().code, "invalid_argument");
}

#[tokio::test(start_paused = true)]
async fn the_hooks_change_the_session_and_the_client() {
    let model = Arc::new(OwnModel::default());
    let squad = squad_on(&model)
        .configure_session(|session: &mut SessionOptions| {
            let SessionOptions { model, instructions, profile, council, .. } = session;
            *model = Some(String::from("large"));
            *instructions = Some(String::from("Answer in Welsh."));
            *profile = Some(String::from("full"));
            *council = true;
        })
        .configure_client(|client: &mut SquadOptions| client.token = Some(Secret::from("hunter2")))
        .build()
        .unwrap();
    assert_eq!(ask(&squad, "Rename the link").await.unwrap().verdict, Some(Verdict::GoWithConditions));
    assert!(model.calls()[0].system.contains("Answer in Welsh."));
    assert!(!format!("{squad:?}").contains("hunter2"));
}

#[tokio::test]
async fn every_way_to_name_a_model_builds() {
    let provider: Arc<dyn squad_mcp::TokenProvider> = Arc::new(OwnTokens(Some("rotating")));
    let hosted = || SquadAgent::builtin().model("http://127.0.0.1:9/v1", String::from("small"));
    let builders = [
        hosted().token("key"),
        hosted().token(String::from("key")).token_provider(provider),
        squad_on(&Arc::default()).copilot_cli("/no/such/copilot", &["--quiet"]),
        Builder::default().model_backend(Arc::new(OwnModel::default())),
        Builder::from(SquadOptions::default()).model_backend(Arc::new(OwnModel::default())),
    ];
    for builder in builders {
        assert_eq!(builder.build().unwrap().name(), "Squad");
    }
    let lost = squad_on(&Arc::default()).team_root("/no/such/team").build();
    assert_eq!(lost.unwrap_err().code, "configuration");
}

#[tokio::test]
async fn a_registry_holds_teams_by_name() {
    let team = |name: &str| squad_on(&Arc::default()).name(name).build().unwrap();
    let mut registry = SquadRegistry::default();
    registry.insert("Billing", team("Accounts"));
    registry.set_default(team("Everyone"));
    assert_eq!(registry.names().collect::<Vec<&str>>(), ["billing", "default"]);
    assert_eq!(registry.get("BILLING").unwrap().name(), "Accounts");
    assert_eq!(registry.default_team().unwrap().name(), "Everyone");
    assert_eq!(registry.get("sales").unwrap_err().code, "invalid_argument");

    assert!(SquadRegistry::from_env().unwrap().get("nobody").is_err());
    let unset: Result<Builder, Error> = SquadRegistry::builder_from_env("nobody");
    assert!(unset.is_err_and(|error| error.code == "configuration"));
}

#[test]
fn a_connection_string_names_a_team() {
    let text = "squad://localhost?teamRoot=/team&cwd=/work&cliPath=/copilot&cliArgs=-a;-b&env=TOKEN=hunter2";
    let options: SquadOptions = text.parse().unwrap();
    assert_eq!(json!(options)["teamRoot"], "/team");
    assert!(!format!("{options} {options:?} {}", json!(options)).contains("hunter2"));
    let SquadOptions { team_root, cwd, cli_path, cli_args, environment, model_endpoint, token, .. } = options;
    assert_eq!(
        [team_root, cwd, cli_path],
        ["/team", "/work", "/copilot"].map(|path| Some(PathBuf::from(path)))
    );
    assert_eq!(cli_args, vec![String::from("-a"), String::from("-b")]);
    assert_eq!(environment, BTreeMap::from([(String::from("TOKEN"), String::from("hunter2"))]));
    assert_eq!(model_endpoint, None::<String>);
    assert!(token.is_none());

    let blank: Result<SquadOptions, InvalidConnectionString> = " ".parse();
    assert!(blank.is_err());
    let variables = BTreeMap::from([(String::from("ConnectionStrings__ops"), String::from("/ops"))]);
    let named: BTreeMap<String, &str> = SquadOptions::connection_strings(&variables, &["ops"]);
    assert_eq!(named["ops"], "/ops");
}

#[test]
fn verdicts_keep_their_names_and_their_order() {
    let all: [Verdict; 3] = Verdict::ALL;
    assert!(all.is_sorted());
    for verdict in all {
        let name = match verdict {
            Verdict::Go => "Go",
            Verdict::GoWithConditions => "Go-With-Conditions",
            Verdict::Stop => "Stop",
        };
        assert_eq!(verdict.to_string(), name);
        assert_eq!(name.parse::<Verdict>().unwrap(), verdict);
        assert_eq!(json!(verdict), name);
        assert_eq!(serde_json::from_value::<Verdict>(json!(name)).unwrap(), verdict);
    }
    assert!(Verdict::Go < Verdict::GoWithConditions && Verdict::GoWithConditions < Verdict::Stop);
}

#[tokio::test]
async fn the_programs_adapters_still_meet_their_contracts() {
    contract::run_state_store(&OwnStore::default()).await;
    contract::approval_channel(&OwnApprovals::default()).await;
}

#[tokio::test]
async fn records_are_written_read_and_scanned() {
    let store: Arc<dyn RunStateStore> = Arc::new(OwnStore::default());
    let partition = Partition::from(&acme());
    let key = Key { collection: Collection::Runs, name: "a/1".into() };
    assert_eq!((Collection::Runs.key("a/1"), key.to_string()), (key.clone(), "runs/a/1".into()));

    let first = store.write(&partition, key.clone(), Op::put(None, record::encode(&"one"))).await.unwrap();
    let replace = Op::put(Some(first.clone()), record::encode(&"two"));
    let second = store.write(&partition, key.clone(), replace).await.unwrap();
    for stale in [Op::Check(first.clone()), Op::Delete(first), Op::Replace(Version("old".into()), vec![])] {
        assert_eq!(store.write(&partition, key.clone(), stale).await, Err(StoreError::Conflict));
    }

    let found = store.get_each(&partition, &[key.clone(), Collection::Runs.key(7)]).await.unwrap();
    let stored = found[0].clone().unwrap();
    assert_eq!((stored.decode::<String>().unwrap(), &found[1]), ("two".into(), &None));
    let Record { key: found_key, version, value } = stored;
    assert_eq!((found_key, version), (key.clone(), second));
    assert!(serde_json::from_slice::<Value>(&value).is_ok());

    let all = Scan { collection: Collection::Runs, prefix: "a/".into(), after: None, limit: 10 };
    let rest = Collection::Runs.scan("a/", 10).after(Some("a/1".into()));
    assert_eq!(store.scan(&partition, &all).await.unwrap().len(), 1);
    assert!(store.scan(&partition, &rest).await.unwrap().is_empty());

    let in_format = |format: u32| {
        let value = json!({ "format": format, "data": 7 }).to_string().into_bytes();
        Record { key: key.clone(), version: Version::fresh(), value }.decode::<u8>()
    };
    assert_eq!(in_format(1), Ok(7));
    assert!(matches!(in_format(record::FORMAT + 1), Err(StoreError::Unreadable(_))));
}

#[test]
fn a_batch_keeps_to_the_published_limits() {
    let clear = |name: String| Write { key: Collection::Runs.key(name), op: Op::Clear };
    let create = |bytes: usize| Write { key: Collection::Runs.key("a"), op: Op::Create(vec![0; bytes]) };
    for (excess, fits) in [(0, true), (1, false)] {
        let many = (0..MAX_BATCH + excess).map(|number| clear(number.to_string())).collect();
        assert_eq!(Batch::new(many).is_ok(), fits);
        assert_eq!(Batch::new(vec![clear("k".repeat(MAX_KEY_BYTES + excess))]).is_ok(), fits);
        assert_eq!(Batch::new(vec![create(MAX_VALUE_BYTES + excess)]).is_ok(), fits);
    }

    let mut batch = Batch::new(vec![create(1), clear("b".into())]).unwrap();
    for (key, value) in batch.values_mut() {
        value.extend(key.name.bytes());
    }
    let mut writes = batch.into_writes();
    assert_eq!(writes[0].op.value_mut().cloned(), Some(vec![0, b'a']));
    assert!(writes[1].op.value_mut().is_none());
}

#[test]
fn collections_and_partitions_keep_their_stored_names() {
    let all: &[Collection] = Collection::ALL;
    assert_eq!(all.len(), 15);
    for collection in all {
        let name = match collection {
            Collection::Tenants => "tenants",
            Collection::Due => "due",
            Collection::Briefs => "briefs",
            Collection::Journal => "journal",
            Collection::Approvals => "approvals",
            Collection::Audit => "audit",
            Collection::Spend => "spend",
            Collection::Occupancy => "occupancy",
            Collection::Runs => "runs",
            Collection::RunIndex => "index",
            Collection::Decks => "decks",
            Collection::Workflows => "workflows",
            Collection::Teams => "teams",
            Collection::Messages => "messages",
            Collection::Conversations => "conversations",
        };
        assert_eq!(collection.name(), name);
    }
    for partition in [Partition::System, Partition::Tenant(acme())] {
        let name = match &partition {
            Partition::System => "",
            Partition::Tenant(tenant) => tenant.as_str(),
        };
        assert_eq!(partition.name(), name);
    }
}

#[test]
fn ids_are_parsed_printed_and_stored() {
    assert_eq!(TenantId::local().to_string(), "local");
    assert!(TenantId::try_from("t".repeat(TenantId::MAX_BYTES)).is_ok());
    assert!(matches!("t".repeat(TenantId::MAX_BYTES + 1).parse::<TenantId>(), Err(InvalidTenant)));
    assert_eq!(json!(acme()), "acme");
    assert_eq!(serde_json::from_value::<TenantId>(json!("acme")).unwrap(), acme());

    let run = RunId::random();
    assert_eq!(run.to_string().parse::<RunId>().unwrap(), run);
    assert!(matches!("seven".parse::<RunId>(), Err(InvalidRunId)));
    assert_eq!(json!(run), run.to_string());
    assert_eq!(serde_json::from_value::<RunId>(json!(run)).unwrap(), run);
}

#[tokio::test]
async fn a_hold_is_announced_and_a_decision_is_stored() {
    let approvals = OwnApprovals::default();
    let hold = HoldId { tenant: acme(), run: RunId::random(), number: 1 };
    let notice =
        HoldNotice { hold, tool: "squad_run".into(), steps: 8, worst_case_usd: 3.5, expires_at: morning() };
    approvals.announce(&notice).await;
    assert!(approvals.announced.lock().unwrap()[0].ends_with("8 steps, $3.5, by 2031-03-10T09:00:00Z"));

    for ruling in [Ruling::Approve, Ruling::Reject] {
        let decision = Decision {
            ruling,
            by: "ann".into(),
            by_name: Some("Ann".into()),
            at: morning(),
            comment: Some("Read".into()),
        };
        let Decision { ruling, by, by_name, at, comment } = &decision;
        let ruling = match ruling {
            Ruling::Approve => "approve",
            Ruling::Reject => "reject",
        };
        let stored = json!({ "ruling": ruling, "by": by, "byName": by_name, "at": at, "comment": comment });
        assert_eq!(json!(decision), stored);
        assert_eq!(serde_json::from_value::<Decision>(stored).unwrap(), decision);
    }
}

#[tokio::test]
async fn a_model_is_called_and_observed_directly() {
    let model: Arc<dyn ModelBackend> = Arc::new(OwnModel::default());
    let ModelName { name, location: _ } = model.model(Tier::Fast);
    let request = ModelCall {
        system: "Vote.".into(),
        user: SHIPPING.into(),
        schema: Some(AnswerSchema { name: "ballot", json: json!({ "type": "object" }) }),
        tier: Tier::default(),
        max_output_tokens: 100_u32,
    };
    let heard = Arc::new(Mutex::new(String::new()));
    let log = heard.clone();
    let fragments = Fragments::to(move |text: &str| log.lock().unwrap().push_str(text));
    let result = model.complete(request.clone(), fragments).await;
    assert_eq!(*heard.lock().unwrap(), ballot().to_string());
    assert_eq!(model.complete(request, Fragments::default()).await, result);

    let call = Call {
        id: "1".into(),
        step: 0_usize,
        role: "security".into(),
        persona: "Sam".into(),
        description: "Guards the door.".into(),
        backend: model.id(),
        model: name,
    };
    let events = [
        Event::Driving { tool: "squad_run", traceparent: Some("00") },
        Event::Dispatched { call: &call, prompt: SHIPPING },
        Event::Fragment { call: &call, text: "Go" },
        Event::Answered { call: &call, result: &result },
        Event::Spent { tokens: Tokens { input: 2_u64, output: 1_u64 }, usd: 0.5 },
        Event::Reached { tool: "squad_run", outcome: "completed", verdict: Some("Go") },
        Event::Left { outcome: "completed" },
    ];
    let observer = OwnObserver::default();
    for event in &events {
        observer.observe(&acme(), RunId::random(), event);
    }
    assert_eq!(observer.count("acme"), events.len());

    let stored = json!([Tier::Fast, Tier::default(), Tokens::default()]);
    assert_eq!(stored, json!(["fast", "default", { "input": 0, "output": 0 }]));
    let read: (Tier, Tier, Tokens) = serde_json::from_value(stored).unwrap();
    assert_eq!(read, (Tier::Fast, Tier::Default, Tokens { input: 0, output: 0 }));
}

#[tokio::test]
async fn sources_count_their_findings_and_hide_their_secrets() {
    let headers = BTreeMap::from([(String::from("Authorization"), String::from("hunter2"))]);
    let address = Address { url: "http://127.0.0.1:9".into(), headers };
    let mcp = Access::Mcp {
        address: address.clone(),
        over_sse: false,
        tools: vec!["hosts".into(), "disks".into()],
        arguments: Map::new(),
        question_as: Some("query".into()),
    };
    let sources = [Access::Http(address), mcp, Access::Unusable("no key".into())].map(|access| Source {
        label: "inventory".into(),
        access,
        cache_for: Duration::ZERO,
    });
    assert_eq!(sources.each_ref().map(Source::findings), [1, 2, 1]);
    assert!(!format!("{sources:?}").contains("hunter2"));
    for Finding { label, text } in OwnDatasource.collect(&acme(), &sources, RESEARCH).await {
        assert_eq!(label, "inventory");
        assert!(text.unwrap_or_else(|why| why).len() <= MAX_FINDING_BYTES);
    }
}

#[tokio::test]
async fn sign_in_tokens_and_decks_work_as_trait_objects() {
    let sign_in: &dyn IdentityProvider = &OwnSignIn;
    sign_in.check().await.unwrap();
    let Identity { tenant, subject, name: _, scopes: _, roles: _ } = sign_in.verify("ann").await.unwrap();
    assert_eq!((tenant, subject.as_str()), (acme(), "ann"));

    let token: Secret = OwnTokens(Some("hunter2")).token().await.unwrap();
    assert_eq!(token.expose_secret(), "hunter2");
    let TokenError(why) = OwnTokens(None).token().await.unwrap_err();
    assert_eq!(why, "signed out");

    let renderer: &dyn DeckRenderer = &OwnDecks;
    let RejectedDeck(why) = renderer.render(String::new(), None).await.unwrap_err();
    assert_eq!(why, "no slides");
    let Deck { bytes, slides: _, branded: _, warnings: _ } = renderer.render("a".into(), None).await.unwrap();
    let sink: &dyn BlobRenderSink = &OwnDecks;
    let link = sink.publish(&acme(), bytes, morning()).await.unwrap();
    assert_eq!(sink.fetch(link.expose_secret()).await, Ok(None));
    assert!(PPTX_CONTENT_TYPE.ends_with("presentationml.presentation"));
}

#[test]
fn every_error_is_built_matched_and_printed() {
    let cause = || String::from("the cause");
    let of_models = [
        ModelError::Busy { message: cause(), retry_after: None },
        ModelError::Refused(cause()),
        ModelError::PromptFiltered(cause()),
        ModelError::TimedOut(cause()),
        ModelError::Lost(cause()),
    ];
    assert!(of_models.iter().all(|error| error.to_string().contains("the cause")));

    for error in [
        StoreError::Conflict,
        StoreError::Unavailable(cause()),
        StoreError::Unreadable(cause()),
        StoreError::TooLarge(cause()),
    ] {
        let why: &str = match &error {
            StoreError::Conflict => "",
            StoreError::Unavailable(why) | StoreError::Unreadable(why) | StoreError::TooLarge(why) => why,
        };
        assert!(error.to_string().contains(why));
    }

    for error in [
        AuthError::InvalidToken("the cause"),
        AuthError::WrongAudience,
        AuthError::UntrustedIssuer,
        AuthError::NoTenant,
        AuthError::TenantNotAllowed,
        AuthError::NoSubject,
        AuthError::KeysUnavailable(cause()),
    ] {
        let why: &str = match &error {
            AuthError::InvalidToken(why) => why,
            AuthError::KeysUnavailable(why) => why,
            AuthError::WrongAudience
            | AuthError::UntrustedIssuer
            | AuthError::NoTenant
            | AuthError::TenantNotAllowed
            | AuthError::NoSubject => "",
        };
        assert!(error.to_string().contains(why));
    }
}

/// A tuple has a trait only if each of its members does.
#[test]
fn types_keep_their_traits() {
    fn shared<T: Clone + Send + Sync + Unpin + 'static>() {}
    fn printable<T: Clone + Debug + Send + Sync + 'static>() {}
    fn comparable<T: Clone + Debug + PartialEq + Send + Sync + 'static>() {}
    fn equatable<T: Clone + Debug + Eq + Send + Sync + 'static>() {}
    fn key<T: Clone + Debug + Ord + Hash + Send + Sync + 'static>() {}
    fn ordered<T: Ord + Display>() {}
    fn copied<T: Copy + Debug + Eq>() {}
    fn defaulted<T: Default>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}
    fn sent<T: Send + 'static>() {}
    fn stream<T: Stream<Item = Result<Update, Error>> + Send + Unpin + 'static>() {}
    fn sendable(_: impl Send) {}

    shared::<(Fragments, SquadAgent, Session)>();
    printable::<(SquadAgent, SquadRegistry, Session, SessionOptions, SquadOptions, TraceEvent)>();
    printable::<(Call, Scan, Write, Op, Batch, TokenError, Secret)>();
    comparable::<(Response, HoldNotice)>();
    equatable::<(Error, Update, HoldId, Decision, Source, Access, Address, Finding)>();
    equatable::<(Deck, RejectedDeck, Identity, AuthError, Version, Record, StoreError)>();
    equatable::<(ModelName, ModelCall, AnswerSchema, Completion, ModelError)>();
    key::<(TenantId, RunId, Partition, Collection, Key, Timestamp)>();
    ordered::<Verdict>();
    copied::<(Verdict, TraceKind, Ruling, RunId, Collection, Tier, Finish, Tokens)>();
    defaulted::<(Builder, Response, Session, SessionOptions, SquadOptions, SquadRegistry)>();
    error::<Error>();
    error::<InvalidConnectionString>();
    error::<InvalidTenant>();
    error::<InvalidRunId>();
    error::<AuthError>();
    error::<ModelError>();
    error::<RejectedDeck>();
    error::<StoreError>();
    error::<TokenError>();
    error::<<Verdict as std::str::FromStr>::Err>();
    sent::<Builder>();
    stream::<Updates>();
    sendable(|squad: SquadAgent| sendable(async move { ask(&squad, RESEARCH).await }));
    sendable(|updates: Updates| sendable(updates.finish()));
}
