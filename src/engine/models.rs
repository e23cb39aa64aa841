//! The models that this process can call, and so the terms on which it runs a plan.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, OnceLock},
};

use squad_ports::provider::ModelProvider;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    Casts, Error, ModelChoice, ModelSet, ModelSpec, Policy, Provider,
    run::{ModelTerms, PersonaDigests, RunHeader, Terms},
};

pub(super) struct Models {
    providers: Option<ModelSet<Provider>>,
    /// By the name of a model that limits its calls. All of this process's runs queue here.
    places: HashMap<String, Semaphore>,
    casts: Arc<Casts>,
    policy: Arc<Policy>,
    /// By the cast's name. A server that makes no call never needs them.
    digests: OnceLock<BTreeMap<Option<String>, PersonaDigests>>,
    federation_digests: OnceLock<PersonaDigests>,
}

impl Models {
    pub(super) fn new(providers: Option<ModelSet<Provider>>, casts: Arc<Casts>, policy: Arc<Policy>) -> Self {
        let places = policy
            .models
            .iter()
            .filter_map(|(_, model)| Some((model.name.clone(), Semaphore::new(model.concurrency? as usize))));
        Self {
            providers,
            places: places.collect(),
            casts,
            policy,
            digests: OnceLock::new(),
            federation_digests: OnceLock::new(),
        }
    }

    pub(super) fn providers(&self) -> Result<&ModelSet<Provider>, Error> {
        self.providers.as_ref().ok_or(Error::NoModel { settings: self.policy.setting_names.model })
    }

    pub(super) fn provider(&self, choice: &ModelChoice) -> Option<&dyn ModelProvider> {
        self.providers.as_ref()?.get(choice)?.as_deref().ok()
    }

    /// Waits until `model` may be sent another call.
    pub(super) async fn place_at(&self, model: &ModelSpec) -> Option<SemaphorePermit<'_>> {
        self.places.get(&model.name)?.acquire().await.ok()
    }

    pub(super) fn terms(&self, run: &RunHeader) -> Result<Terms<'_>, Error> {
        let models = self.providers()?.map(|provider| match provider {
            Ok(provider) => Ok(ModelTerms { backend_id: provider.id(), name: provider.model() }),
            Err(why) => Err(why.as_str()),
        });
        let cast = self.casts.chosen_by(&run.options)?;
        let digests = self.digests.get_or_init(|| {
            self.casts.all().map(|cast| (cast.name.clone(), PersonaDigests::of(cast))).collect()
        });
        let digests = digests
            .get(&cast.name)
            .unwrap_or_else(|| self.federation_digests.get_or_init(|| PersonaDigests::of(cast)));
        Ok(Terms { cast, digests, models, policy: &self.policy })
    }
}
