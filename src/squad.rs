//! Connects the services to their ports, and starts and stops their background work.

use std::{sync::Arc, time::Duration};

use squad_ports::{
    ApprovalChannel, BlobRenderSink, Clock, Datasource, DeckRenderer, Observer, RunStateStore,
    provider::ModelProvider, signing::Signer, workspace::Workspace,
};

use crate::{
    Casts, Error, ModelSet, Policy,
    conversation::Conversations,
    decision::Decisions,
    decks::{DeckPorts, Decks},
    engine::{self, Engine, Granting, Oversight, Queues, Runs, Worker},
    erasure::Erasure,
    housekeeping::{self, Housekeeping},
    memory::{Memory, Notes},
    retry,
    review::{Judges, Reviews},
    rooms::Rooms,
    routing::Planner,
    storage::Storage,
    sync::{Cores, Shutdown},
    workflow::Workflows,
};

/// How long a stop waits, after the grace for calls in flight, for their commits.
const LAST_COMMITS: Duration = Duration::from_secs(3);

/// A model, or why it cannot be called. Only a plan that needs it is refused.
pub type Provider = Result<Arc<dyn ModelProvider>, String>;

pub struct Ports {
    pub store: Arc<dyn RunStateStore>,
    pub approvals: Arc<dyn ApprovalChannel>,
    pub clock: Arc<dyn Clock>,
    /// Without them, this process can read and decide on runs but drives none.
    pub models: Option<ModelSet<Provider>>,
    pub decks: Option<DeckPorts>,
    /// Those in the squad's own store. Their links expire whether or not this process renders any.
    pub stored_decks: Arc<dyn BlobRenderSink>,
    /// For the deck of a decision, whether or not `decks` are offered as a tool.
    pub renderer: Arc<dyn DeckRenderer>,
    /// With one, every decision that this process finishes is signed.
    pub signer: Option<Arc<dyn Signer>>,
    pub datasource: Option<Arc<dyn Datasource>>,
    pub observers: Vec<Arc<dyn Observer>>,
    /// A process that has remote callers has none, so it can read no file for them.
    pub workspace: Option<Arc<dyn Workspace>>,
    /// With `None`, this process's own cast and board judge every review.
    pub judges: Option<Arc<dyn Judges>>,
}

/// One process's services. Cheap to clone; any number of processes may share a store.
#[derive(Clone)]
pub struct Squad(Arc<Services>);

struct Services {
    casts: Arc<Casts>,
    policy: Arc<Policy>,
    storage: Arc<Storage>,
    cores: Arc<Cores>,
    planner: Arc<Planner>,
    engine: Engine,
    reviews: Reviews,
    memory: Arc<Memory>,
    notes: Notes,
    conversations: Arc<Conversations>,
    workflows: Workflows,
    rooms: Rooms,
    decks: Option<Decks>,
    stored_decks: Arc<dyn BlobRenderSink>,
    clock: Arc<dyn Clock>,
    shutdown: Shutdown,
}

impl Squad {
    pub fn new(casts: Casts, ports: Ports, policy: Policy) -> Self {
        let casts = Arc::new(casts);
        let policy = Arc::new(policy);
        let clock = ports.clock.clone();
        let shutdown = Shutdown::default();
        let storage =
            Arc::new(Storage::new(ports.store.clone(), clock.clone()).with_signer(ports.signer.clone()));
        let cores = Arc::new(Cores::new(policy.cores, shutdown.clone()));
        let planner = Arc::new(Planner::new(casts.clone(), cores.clone()));
        let memory = Arc::new(Memory {
            storage: storage.clone(),
            casts: casts.clone(),
            policy: policy.clone(),
            cores: cores.clone(),
        });
        let engine = Engine::new(&ports, &memory, &planner, &shutdown);
        let conversations = Conversations {
            sessions: crate::conversation::Sessions::new(storage.clone(), clock.clone(), policy.lease),
            casts: casts.clone(),
            planner: planner.clone(),
            runs: engine.runs.clone(),
            clock: clock.clone(),
            shutdown: shutdown.clone(),
        };
        let reviews = Reviews {
            has_model: ports.models.is_some(),
            workspace: ports.workspace.clone(),
            judges: ports.judges,
            decisions: Decisions { storage: storage.clone() },
            memory: memory.clone(),
            casts: casts.clone(),
            policy: policy.clone(),
            cores: cores.clone(),
            clock: clock.clone(),
        };
        Self(Arc::new(Services {
            reviews,
            notes: Notes::new(memory.clone(), clock.clone()),
            memory,
            conversations: Arc::new(conversations),
            workflows: Workflows::new(storage.clone(), clock.clone(), ports.workspace),
            rooms: Rooms::new(storage.clone(), clock.clone(), shutdown.clone()),
            decks: ports.decks.map(|ports| {
                Decks::new(ports, policy.cores, storage.clone(), clock.clone(), shutdown.clone())
            }),
            stored_decks: ports.stored_decks,
            casts,
            policy,
            storage,
            cores,
            planner,
            engine,
            clock,
            shutdown,
        }))
    }

    pub fn casts(&self) -> &Casts {
        &self.0.casts
    }

    pub fn policy(&self) -> &Policy {
        &self.0.policy
    }

    pub fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub fn cores(&self) -> &Cores {
        &self.0.cores
    }

    pub fn planner(&self) -> &Planner {
        &self.0.planner
    }

    pub fn runs(&self) -> &Arc<Runs> {
        &self.0.engine.runs
    }

    pub fn reviews(&self) -> &Reviews {
        &self.0.reviews
    }

    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    pub fn notes(&self) -> &Notes {
        &self.0.notes
    }

    pub fn oversight(&self) -> &Oversight {
        &self.0.engine.oversight
    }

    pub fn granting(&self) -> &Granting {
        &self.0.engine.granting
    }

    pub fn erasure(&self) -> Erasure {
        let Services { storage, engine, stored_decks, policy, clock, .. } = &*self.0;
        Erasure {
            storage: storage.clone(),
            runs: engine.runs.clone(),
            decks: stored_decks.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
        }
    }

    pub fn queues(&self) -> &Queues {
        &self.0.engine.queues
    }

    pub fn worker(&self) -> &Worker {
        &self.0.engine.worker
    }

    pub fn conversations(&self) -> &Arc<Conversations> {
        &self.0.conversations
    }

    pub fn workflows(&self) -> &Workflows {
        &self.0.workflows
    }

    pub fn rooms(&self) -> &Rooms {
        &self.0.rooms
    }

    /// `None` if this process renders none.
    pub fn decks(&self) -> Option<&Decks> {
        self.0.decks.as_ref()
    }

    /// Sweeps for due runs every `interval` and keeps house every hour, until the squad is stopped.
    pub async fn work(&self, interval: Duration) {
        let hourly = async {
            loop {
                if let Err(error) = self.keep_house().await {
                    tracing::warn!(%error, "the housekeeping is left for the next hour");
                }
                self.0.clock.sleep(housekeeping::INTERVAL).await;
            }
        };
        tokio::join!(self.worker().sweep_every(interval), self.0.shutdown.begun.run_until_cancelled(hourly));
    }

    /// Drives every due run until none is left that this process can take, and keeps house.
    pub async fn work_once(&self) -> Result<(), Error> {
        self.worker().drain().await?;
        let pass = retry::through_outage(&*self.0.clock, retry::SHORT_STORE_OUTAGE, || self.keep_house());
        self.0.shutdown.begun.run_until_cancelled(pass).await.transpose().map(drop)
    }

    /// Removes what has outlived its time, and returns how many runs were among it.
    pub async fn keep_house(&self) -> Result<usize, Error> {
        let services = &*self.0;
        let housekeeping = Housekeeping {
            storage: &services.storage,
            worker: &services.engine.worker,
            runs: &services.engine.retention,
            workflows: &services.workflows,
            rooms: &services.rooms,
            conversations: &services.conversations,
            decks: &*services.stored_decks,
            lifetimes: services.policy.lifetimes,
            clock: &*services.clock,
        };
        housekeeping.pass().await
    }

    /// Starts no more calls, records those in flight that end in time, and hands every run back.
    pub async fn stop(&self) {
        self.0.shutdown.stop(self.0.clock.sleep(engine::GRACE + LAST_COMMITS)).await;
    }
}
