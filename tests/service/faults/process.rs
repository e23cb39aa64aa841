//! One process's view of the store, the model and the approvers, with its fate applied.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use serde_json::Value;
use squad_approval::StoredApprovals;
use squad_memory::MemoryStore;
use squad_ports::{
    ApprovalChannel, Batch, Collection, Decision, Fragments, HoldId, HoldNotice, Key, ModelBackend,
    ModelCall, ModelError, ModelName, Partition, Record, RunStateStore, Scan, StoreError, Tier, Undelivered,
    Version, async_trait,
};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::schedule::{CALM_AFTER, Fate, Fault};
use crate::harness::{
    audience::Audience,
    model::{Answered, ScriptedModel, step_name},
};

const STALL: Duration = Duration::from_secs(45);

/// What the processes share, and what has befallen them.
pub struct World {
    pub store: Arc<MemoryStore>,
    pub model: ScriptedModel,
    pub audience: Audience,
    pub began: Instant,
    pub model_changes_at: Option<Duration>,
    pub rng: Mutex<fastrand::Rng>,
    pub faults: AtomicUsize,
    /// Deaths and broken streams, either of which may lose an answer.
    pub losses: AtomicUsize,
    pub breaches: Mutex<Vec<String>>,
}

impl World {
    pub fn stored(&self, collection: Collection) -> Vec<Value> {
        let records = self.store.snapshot();
        let wanted = records.iter().filter(|(_, record)| record.key.collection == collection);
        wanted.map(|(_, record)| record.decode().unwrap()).collect()
    }

    fn strikes(&self, share: f32) -> bool {
        let strikes = self.began.elapsed() < CALM_AFTER && self.rng.lock().unwrap().f32() < share;
        self.faults.fetch_add(strikes.into(), SeqCst);
        strikes
    }

    fn check_call_is_allowed(&self, step: &str) {
        let runs = self.stored(Collection::Runs);
        let answers_this_step = |run: &Value, entry: &Value| {
            let planned = &run["plan"]["steps"][entry["answer"]["step"].as_u64().unwrap() as usize];
            let role = planned["casting"]["role"].as_str().unwrap();
            match planned["duty"].as_str().unwrap() {
                duty @ ("ballot" | "backlog" | "triage") => step == format!("{role}:{duty}"),
                _ => step == role,
            }
        };
        let breach = match runs.iter().find(|run| !run["gate"]["decision"].is_null()) {
            None => "ran before approval",
            Some(run)
                if self.stored(Collection::Journal).iter().any(|entry| answers_this_step(run, entry)) =>
            {
                "ran again once recorded"
            }
            Some(_) => return,
        };
        self.breaches.lock().unwrap().push(format!("{step} {breach}"));
    }
}

pub struct Process {
    world: Arc<World>,
    fate: Fate,
    pub events: AtomicUsize,
    pub death: CancellationToken,
}

impl Process {
    pub fn new(world: &Arc<World>, fate: Fate) -> Self {
        Self { world: world.clone(), fate, events: AtomicUsize::new(0), death: CancellationToken::new() }
    }

    /// A dead process gets no further than this.
    async fn pause(&self) {
        let jitter = Duration::from_millis(self.world.rng.lock().unwrap().u64(0..20));
        sleep(jitter).await;
        if self.death.is_cancelled() {
            std::future::pending::<()>().await;
        }
    }

    async fn die_if(&self, is_due: bool) {
        if is_due {
            self.world.losses.fetch_add(1, SeqCst);
            self.death.cancel();
        }
        self.pause().await;
    }

    fn next_fault(&self) -> Option<Fault> {
        let fault = self.fate.faults.get(&self.events.fetch_add(1, SeqCst)).copied();
        self.world.faults.fetch_add(fault.is_some().into(), SeqCst);
        fault
    }

    fn is_cut_off(&self, is_read: bool) -> bool {
        let now = self.world.began.elapsed();
        let mut outages = self.fate.outages.iter().filter(|outage| outage.fails_reads || !is_read);
        outages.any(|outage| outage.during.contains(&now)) && self.world.strikes(1.0)
    }

    async fn may_read(&self) -> Result<(), StoreError> {
        self.pause().await;
        if self.is_cut_off(true) || self.world.strikes(self.fate.failing_reads) {
            Err(lost())
        } else {
            Ok(())
        }
    }
}

fn lost() -> StoreError {
    StoreError::Unavailable("the connection broke".into())
}

#[async_trait]
impl RunStateStore for Process {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        self.may_read().await?;
        self.world.store.get(partition, key).await
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        self.may_read().await?;
        self.world.store.scan(partition, scan).await
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        self.pause().await;
        if self.is_cut_off(false) {
            return Err(lost());
        }
        let fault = self.next_fault();
        match fault {
            Some(Fault::LosesRequest) => return Err(lost()),
            Some(Fault::Stalls) => sleep(STALL).await,
            _ => {}
        }
        self.die_if(fault == Some(Fault::DiesBefore)).await;
        let committed = self.world.store.commit(partition, batch).await;
        self.die_if(fault == Some(Fault::DiesAfter)).await;
        if fault == Some(Fault::LosesReply) { Err(lost()) } else { committed }
    }
}

#[async_trait]
impl ModelBackend for Process {
    fn id(&self) -> &'static str {
        self.world.model.id()
    }

    fn model(&self, tier: Tier) -> ModelName {
        let World { model, began, model_changes_at, .. } = &*self.world;
        let has_changed = model_changes_at.is_some_and(|moment| began.elapsed() >= moment);
        ModelName { name: if has_changed { "successor" } else { model.name }.into(), ..model.model(tier) }
    }

    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Answered {
        let fault = self.next_fault();
        self.die_if(fault == Some(Fault::DiesBefore)).await;
        if fault == Some(Fault::LosesRequest) {
            return Err(ModelError::Busy { message: "no connection".into(), retry_after: None });
        }
        let schema = call.schema.as_ref().map(|schema| schema.name);
        self.world.check_call_is_allowed(&step_name(&call.system, schema));
        let answered = self.world.model.complete(call, fragments).await;
        self.die_if(fault == Some(Fault::DiesAfter)).await;
        match fault {
            Some(Fault::LosesReply) => {
                self.world.losses.fetch_add(1, SeqCst);
                return Err(ModelError::Lost("the stream broke".into()));
            }
            Some(Fault::Stalls) => sleep(STALL).await,
            _ => {}
        }
        answered
    }
}

pub struct Approvers(pub Arc<Process>);

#[async_trait]
impl ApprovalChannel for Approvers {
    async fn announce(&self, notice: &HoldNotice) {
        drop(self.deliver(notice).await);
    }

    async fn deliver(&self, notice: &HoldNotice) -> Result<(), Undelivered> {
        let Process { world, fate, .. } = &*self.0;
        self.0.pause().await;
        if world.strikes(fate.failing_notices) {
            return Err(Undelivered::new("502"));
        }
        world.audience.hear_of(notice);
        Ok(())
    }

    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError> {
        StoredApprovals(self.0.clone()).decide(hold, decision).await
    }

    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError> {
        StoredApprovals(self.0.clone()).decision(hold).await
    }
}
