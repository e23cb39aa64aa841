//! One council run under a schedule, and the promises that must hold when it is over.
//!
//! A client polls every process throughout. The operator approves only the holds that were announced.

use std::{
    collections::BTreeSet,
    convert::Infallible,
    sync::{Arc, Mutex, atomic::Ordering::SeqCst},
    time::Duration,
};

use futures::future::select_all;
use serde_json::json;
use squad_ports::Collection;
use tokio::time::{Instant, sleep, timeout};

use super::{
    process::{Approvers, Process, World},
    schedule::{CALM_AFTER, Fate, Schedule},
};
use crate::{
    harness::{
        TONIGHT,
        model::{ScriptedModel, says},
        product::{Api, OPERATOR, Product, REQUESTER},
    },
    service::caps::{DOLLAR_A_CALL, TWO_MODELS, price_of},
};

/// With the triage that convenes the council, and the adviser whom it adds.
const COUNCIL_CALLS: usize = 10;
/// Two of its four seats are on the dearer model.
const COUNCIL_USD: f64 = 14.0;
const WAVE_USD: f64 = 8.0;
/// A lost call is charged in full, so a few faults would rightly stop the run at the usual ceiling.
const ROOM_FOR_LOST_WAVES: &[(&str, &str)] = &[("RUN_COST_CEILING_USD", "200")];
/// Less than the hour after which housekeeping would find what the sweeps have missed.
const PATIENCE: Duration = Duration::from_mins(45);
/// Long enough for any notice to come due again, and for any hint to pass its grace.
const SETTLING: Duration = Duration::from_mins(17);
const PAUSE: Duration = Duration::from_millis(700);

pub struct Played {
    pub events_of_first: usize,
    pub faults: usize,
    pub holds: usize,
}

#[derive(Clone)]
struct Replica {
    process: Arc<Process>,
    product: Arc<Product>,
}

struct Scenario {
    world: Arc<World>,
    /// Reads the outcome, and drives nothing.
    inspector: Product,
    replicas: Mutex<Vec<Replica>>,
}

pub fn play(schedule: &Schedule) -> Played {
    // The back-offs draw their jitter from this.
    fastrand::seed(schedule.seed);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(async {
        let scenario = Scenario::new(schedule);
        let first = scenario.replica(0).process;
        let machines = (0..schedule.fates.len()).map(|place| Box::pin(scenario.keep_running(place)));
        tokio::select! {
            biased;
            _ = select_all(machines) => {}
            () = scenario.run_and_check(schedule) => {}
        }
        Played {
            events_of_first: first.events.load(SeqCst),
            faults: scenario.world.faults.load(SeqCst),
            holds: scenario.holds_in_audit(),
        }
    })
}

impl Scenario {
    fn new(schedule: &Schedule) -> Self {
        let model = ScriptedModel::new(|asked| {
            (asked.step == "triage:triage").then(|| says(r#"{"roles": ["privacy"], "council": true}"#))
        });
        let inspector = Product::new(&model, &[DOLLAR_A_CALL, &[("WORKER_ENABLED", "true")]].concat());
        let world = Arc::new(World {
            store: inspector.store.clone(),
            model,
            audience: Default::default(),
            began: Instant::now(),
            model_changes_at: schedule.model_changes_at,
            rng: Mutex::new(fastrand::Rng::with_seed(schedule.seed)),
            faults: Default::default(),
            losses: Default::default(),
            breaches: Default::default(),
        });
        let scenario = Self { world, inspector, replicas: Mutex::default() };
        *scenario.replicas.lock().unwrap() =
            schedule.fates.iter().map(|fate| scenario.start(fate.clone())).collect();
        scenario
    }

    fn start(&self, fate: Fate) -> Replica {
        let process = Arc::new(Process::new(&self.world, fate));
        let product =
            self.inspector.replica(&[DOLLAR_A_CALL, TWO_MODELS, ROOM_FOR_LOST_WAVES].concat(), |ports| {
                ports.named_models.insert("dear".into(), process.clone());
                ports.store = Some(process.clone());
                ports.model = Some(process.clone());
                ports.approvals = Some(Arc::new(Approvers(process.clone())));
                ports.observers = vec![Arc::new(self.world.audience.clone())];
            });
        Replica { process, product: Arc::new(product.working()) }
    }

    fn replica(&self, place: usize) -> Replica {
        let replicas = self.replicas.lock().unwrap();
        replicas[place % replicas.len()].clone()
    }

    /// Polls the process in `place`, and starts another there when it dies.
    async fn keep_running(&self, place: usize) -> Infallible {
        loop {
            let Replica { process, product } = self.replica(place);
            let poll = async {
                while self.outcome().as_deref() != Some("completed") {
                    if let Some(run) = self.run_id() {
                        product.call(REQUESTER, "squad_status", json!({ "runId": run })).await;
                    }
                    sleep(PAUSE * 3).await;
                }
            };
            process.death.run_until_cancelled(poll).await;
            process.death.cancelled().await;
            self.replicas.lock().unwrap()[place] = self.start(Fate::default());
        }
    }

    /// The index's keys tell these without the decoding of a record.
    fn listing(&self) -> Option<String> {
        let records = self.world.store.snapshot().into_iter().map(|(_, record)| record.key);
        let mut index = records.filter(|key| key.collection == Collection::RunIndex).map(|key| key.name);
        index.find(|name| !name.starts_with("all/"))
    }

    fn run_id(&self) -> Option<String> {
        Some(self.listing()?.rsplit('/').next()?.into())
    }

    fn outcome(&self) -> Option<String> {
        Some(self.listing()?.split('/').next()?.into())
    }

    fn holds_in_audit(&self) -> usize {
        self.world.stored(Collection::Audit).iter().filter(|event| event["action"] == "held").count()
    }

    async fn run_and_check(&self, schedule: &Schedule) {
        let is_in_time = timeout(PATIENCE, self.complete_the_run()).await.is_ok();
        assert!(
            is_in_time,
            "the run stays {:?}, after {:?}: {schedule:#?}",
            self.outcome(),
            self.world.audience.heard()
        );
        sleep(CALM_AFTER.saturating_sub(self.world.began.elapsed()) + SETTLING).await;
        self.start(Fate::default()).product.squad.keep_house().await.unwrap();
        sleep(Duration::from_secs(10)).await;
        self.check_promises(schedule).await;
    }

    /// After a failure, the client and the operator turn to the next process.
    async fn complete_the_run(&self) {
        let mut place = 0;
        let mut approved = BTreeSet::new();
        while self.outcome().as_deref() != Some("completed") {
            let Replica { process, product } = self.replica(place);
            let acted = process.death.run_until_cancelled(self.act(&product, &mut approved)).await;
            place += usize::from(acted != Some(true));
            sleep(PAUSE).await;
        }
    }

    /// Returns whether the process did as it was asked.
    async fn act(&self, product: &Product, approved: &mut BTreeSet<u32>) -> bool {
        // A client whose request went unanswered looks for its run before it asks again.
        let Some(run) = self.run_id() else {
            return !product.call(REQUESTER, "squad_run", json!({ "request": TONIGHT })).await.is_error;
        };
        if self.outcome().as_deref() == Some("failed") {
            return product.admin(OPERATOR, "retry", &run).await.status == 200;
        }
        let announced = self.world.audience.heard().holds;
        let Some(hold) = announced.into_iter().find(|hold| !approved.contains(hold)) else { return true };
        let (bearer, version) = (format!("Bearer {OPERATOR}"), format!("\"{hold}\""));
        let headers = [("authorization", bearer.as_str()), ("if-match", version.as_str())];
        let reply =
            product.send("POST", "/admin/approve", &headers, json!({ "runId": run }).to_string()).await;
        reply.status != 500 && approved.insert(hold)
    }

    async fn check_promises(&self, schedule: &Schedule) {
        let world = &self.world;
        let detail = self.inspector.inspect(&self.run_id().unwrap()).await;
        let spend = self.inspector.spend().await;
        let spent = spend["spentUsd"].as_f64().unwrap();
        let calls = world.model.steps().len();
        let heard = world.audience.heard();
        let announced = BTreeSet::from_iter(&heard.holds).len();
        let is_undisturbed = schedule.fates.len() == 1 && world.losses.load(SeqCst) == 0;
        let count = |collection| world.stored(collection).len();

        let promises = [
            ("the verdict is Go", detail["verdict"] == "Go"),
            (
                "no call is made unapproved, or once its answer is recorded",
                world.breaches.lock().unwrap().is_empty(),
            ),
            (
                "there is one run, with one answer to each step",
                (count(Collection::Runs), count(Collection::Journal)) == (1, COUNCIL_CALLS),
            ),
            ("every call is charged", price_of(&world.model.steps()) <= spent),
            ("the run's books and the tenant's agree", detail["usage"]["estimatedCostUsd"] == spent),
            ("nothing stays reserved", spend["reservedUsd"] == 0.0),
            ("a lone process that lives pays for each answer once", !is_undisturbed || spent == COUNCIL_USD),
            (
                "one fault costs one wave at most",
                world.faults.load(SeqCst) > 1 || spent <= COUNCIL_USD + WAVE_USD,
            ),
            (
                "every hold is announced and decided",
                [announced, count(Collection::Approvals)] == [self.holds_in_audit(); 2],
            ),
            ("observers hear of all spend", heard.spent_usd >= spent),
            ("observers hear of the end", heard.outcomes.iter().any(|outcome| outcome == "completed")),
            ("no hint or notice is left", count(Collection::Due) == 0),
        ];
        for (promise, holds) in promises {
            assert!(
                holds,
                "not so: {promise}\n{calls} calls, {spent} spent, {heard:?}, {:?}\n{schedule:?}",
                world.breaches
            );
        }
    }
}
