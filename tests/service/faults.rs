//! Breaks a council run at every store write and every model call, and checks the promises each time.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use serde_json::{Value, json};
use squad_memory::MemoryStore;
use squad_ports::{
    Batch, Collection, Fragments, Key, ModelBackend, ModelCall, ModelName, Partition, Record, RunStateStore,
    Scan, StoreError, Tier, Version, async_trait,
};
use tokio::time::{sleep, timeout};

use super::caps::DOLLAR_A_CALL;
use crate::harness::{
    PAYMENTS,
    model::{Answered, ScriptedModel, step_name},
    product::{Api, OPERATOR, Product, REQUESTER},
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    DiesBefore,
    DiesAfter,
    /// The process sleeps past its lease, and then goes on as if it still held it.
    Stalls,
    LosesRequest,
    LosesReply,
}

/// One process's view of the store and the model, which suffers `fault` at its `at`th write or call.
struct Process {
    store: Arc<MemoryStore>,
    model: ScriptedModel,
    fault: Option<(Fault, usize)>,
    events: AtomicUsize,
    is_dead: AtomicBool,
    jitter: Mutex<fastrand::Rng>,
    breaches: Arc<Mutex<Vec<String>>>,
}

impl Process {
    async fn pause(&self) {
        let jitter = Duration::from_millis(self.jitter.lock().unwrap().u64(0..20));
        sleep(jitter).await;
        if self.is_dead.load(SeqCst) {
            std::future::pending::<()>().await;
        }
    }

    fn next_fault(&self) -> Option<Fault> {
        let event = self.events.fetch_add(1, SeqCst);
        self.fault.filter(|(_, at)| *at == event).map(|(fault, _)| fault)
    }

    async fn die_if(&self, is_due: bool) {
        self.is_dead.fetch_or(is_due, SeqCst);
        self.pause().await;
    }

    fn check_call_is_allowed(&self, step: &str) {
        let runs = stored(&self.store, Collection::Runs);
        let journal = stored(&self.store, Collection::Journal);
        let run = runs.iter().find(|run| !run["gate"]["decision"].is_null());
        let answers_this_step = |run: &Value, entry: &Value| {
            let planned = &run["plan"]["steps"][entry["answer"]["step"].as_u64().unwrap() as usize];
            let role = planned["casting"]["role"].as_str().unwrap();
            match planned["duty"].as_str().unwrap() {
                duty @ ("ballot" | "backlog") => step == format!("{role}:{duty}"),
                _ => step == role,
            }
        };
        let breach = match run {
            None => "ran before approval",
            Some(run) if journal.iter().any(|entry| answers_this_step(run, entry)) => {
                "ran again once recorded"
            }
            Some(_) => return,
        };
        self.breaches.lock().unwrap().push(format!("{step} {breach}"));
    }
}

fn stored(store: &MemoryStore, collection: Collection) -> Vec<Value> {
    store
        .snapshot()
        .iter()
        .filter(|(_, record)| record.key.collection == collection)
        .map(|(_, record)| record.decode().unwrap())
        .collect()
}

#[async_trait]
impl RunStateStore for Process {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        self.pause().await;
        self.store.get(partition, key).await
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        self.pause().await;
        self.store.scan(partition, scan).await
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        let (fault, lost) = (self.next_fault(), Err(StoreError::Unavailable("lost".into())));
        self.die_if(fault == Some(Fault::DiesBefore)).await;
        match fault {
            Some(Fault::LosesRequest) => return lost,
            Some(Fault::Stalls) => sleep(Duration::from_secs(45)).await,
            _ => {}
        }
        let committed = self.store.commit(partition, batch).await;
        self.die_if(fault == Some(Fault::DiesAfter)).await;
        if fault == Some(Fault::LosesReply) { lost } else { committed }
    }
}

#[async_trait]
impl ModelBackend for Process {
    fn id(&self) -> &'static str {
        self.model.id()
    }

    fn model(&self, tier: Tier) -> ModelName {
        self.model.model(tier)
    }

    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Answered {
        let fault = self.next_fault();
        self.die_if(fault == Some(Fault::DiesBefore)).await;
        self.check_call_is_allowed(&step_name(&call.system, call.schema.as_ref().map(|schema| schema.name)));
        let answered = self.model.complete(call, fragments).await;
        self.die_if(fault == Some(Fault::DiesAfter)).await;
        match fault {
            Some(Fault::LosesRequest | Fault::LosesReply) => {
                return Err(squad_ports::ModelError::Lost("lost".into()));
            }
            Some(Fault::Stalls) => sleep(Duration::from_secs(45)).await,
            _ => {}
        }
        answered
    }
}

/// Returns whether the first process got as far as the fault.
///
/// Rivals that sweep from the start may win the run before the first process drives it; late ones leave it every event.
async fn run_with(fault: Fault, at: usize, early_rivals: bool) -> bool {
    let (model, breaches) = (ScriptedModel::agreeable(), Arc::<Mutex<Vec<String>>>::default());
    let observer = Product::new(&model, &[DOLLAR_A_CALL, &[("WORKER_ENABLED", "true")]].concat());
    let start = |fault, seed| {
        let (store, model, breaches) = (observer.store.clone(), model.clone(), breaches.clone());
        let jitter = Mutex::new(fastrand::Rng::with_seed(seed + at as u64));
        let process = Arc::new(Process {
            store,
            model,
            fault,
            events: AtomicUsize::new(0),
            is_dead: AtomicBool::new(false),
            jitter,
            breaches,
        });
        let product = observer.replica(DOLLAR_A_CALL, |ports| {
            ports.store = Some(process.clone());
            ports.model = Some(process.clone());
        });
        (process, product)
    };
    let ((victim, first), (_, second), (_, third)) =
        (start(Some((fault, at)), 100), start(None, 200), start(None, 300));
    let third = if early_rivals { third.working() } else { third };
    let case = format!("{fault:?} at {at}");

    // A client whose request goes unanswered looks for its run, and asks another replica only if there is none.
    let (request, patience) = (json!({ "request": PAYMENTS }), Duration::from_secs(60));
    drop(timeout(patience, first.call(REQUESTER, "squad_run", request.clone())).await);
    let run = match stored(&observer.store, Collection::Runs).first() {
        Some(run) => run["id"].as_str().unwrap().to_owned(),
        None => second.hold(request).await,
    };
    sleep(patience).await;
    if !timeout(patience, first.admin(OPERATOR, "approve", &run)).await.is_ok_and(|reply| reply.status == 200)
    {
        assert_eq!(second.admin(OPERATOR, "approve", &run).await.status, 200, "{case}");
    }
    let second = second.working();
    let (result, _) = tokio::join!(second.settled(REQUESTER, &run), third.settled(REQUESTER, &run));
    sleep(Duration::from_secs(700)).await;
    second.squad.keep_house().await.unwrap();
    sleep(Duration::from_secs(5)).await;

    assert_eq!((result.outcome(), &result.data["verdict"]), ("completed", &json!("Go")), "{case}");
    assert_eq!(*breaches.lock().unwrap(), [""; 0], "{case}");
    assert_eq!(
        (stored(&observer.store, Collection::Runs).len(), stored(&observer.store, Collection::Journal).len()),
        (1, 8),
        "{case}"
    );
    let (detail, spend, calls) = (observer.inspect(&run).await, observer.spend().await, model.steps().len());
    assert_eq!(detail["audit"].as_array().unwrap().len(), 2, "{case}: held once and approved once");
    assert_eq!(
        (&spend["spentUsd"], &spend["reservedUsd"]),
        (&detail["usage"]["estimatedCostUsd"], &json!(0.0)),
        "{case}"
    );
    let spent = spend["spentUsd"].as_f64().unwrap();
    assert!(calls as f64 <= spent && spent <= 8.0 + 4.0, "{case}: {calls} calls were charged {spent}");
    assert!(
        observer.store.snapshot().iter().all(|(_, record)| record.key.collection != Collection::Due),
        "{case}: a hint is left"
    );
    victim.events.load(SeqCst) > at
}

fn at_every_event(fault: Fault) {
    let runtime =
        || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let reaches = |at: &usize| {
        [true, false].map(|early_rivals| runtime().block_on(run_with(fault, *at, early_rivals)))[1]
    };
    let events = (0..).take_while(reaches).count();
    assert!(events >= 18, "a council run has more than {events} writes and calls");
}

#[test]
fn a_process_dies_before_any_write_or_call() {
    at_every_event(Fault::DiesBefore);
}

#[test]
fn a_process_dies_after_any_write_or_call() {
    at_every_event(Fault::DiesAfter);
}

#[test]
fn a_process_stalls_past_its_lease_anywhere() {
    at_every_event(Fault::Stalls);
}

#[test]
fn any_request_is_lost() {
    at_every_event(Fault::LosesRequest);
}

#[test]
fn any_reply_is_lost() {
    at_every_event(Fault::LosesReply);
}

#[tokio::test(start_paused = true)]
async fn a_stop_hands_a_run_back_in_time_however_slow_its_call() {
    let mut slow = ScriptedModel::agreeable();
    slow.latency = Duration::from_secs(170);
    let first = Product::new(&slow, &[]);
    let run = first.hold(json!({ "request": PAYMENTS })).await;
    first.admin(OPERATOR, "approve", &run).await;
    timeout(Duration::from_secs(25), first.squad.stop()).await.unwrap();

    let second = first.replica(&[], |ports| ports.model = Some(Arc::new(ScriptedModel::agreeable())));
    assert_eq!(second.squad.worker().sweep().await, Ok(1), "nobody has to wait for the lease to lapse");
    assert_eq!(second.settled(REQUESTER, &run).await.outcome(), "completed");
}
