//! The models that this process can call, and so the terms on which it runs a plan.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use squad_ports::ModelBackend;

use crate::{
    Casts, Error, Policy,
    run::{ModelChoice, ModelTerms, PersonaDigests, RunHeader, Terms},
};

pub(super) struct Models {
    backend: Option<Arc<dyn ModelBackend>>,
    casts: Arc<Casts>,
    policy: Arc<Policy>,
    /// By the cast's name. A server that makes no call never needs them.
    digests: OnceLock<BTreeMap<Option<String>, PersonaDigests>>,
}

impl Models {
    pub(super) fn new(
        backend: Option<Arc<dyn ModelBackend>>,
        casts: Arc<Casts>,
        policy: Arc<Policy>,
    ) -> Self {
        Self { backend, casts, policy, digests: OnceLock::new() }
    }

    pub(super) fn backend(&self) -> Result<&dyn ModelBackend, Error> {
        self.backend.as_deref().ok_or(Error::NoModel { settings: self.policy.setting_names.model })
    }

    pub(super) fn terms(&self, run: &RunHeader) -> Result<Terms<'_>, Error> {
        let backend = self.backend()?;
        let cast = self.casts.chosen_by(&run.options)?;
        let digests = self.digests.get_or_init(|| {
            self.casts.all().map(|cast| (cast.name.clone(), PersonaDigests::of(cast))).collect()
        });
        let terms_of = |choice: &ModelChoice| ModelTerms {
            backend_id: backend.id(),
            name: backend.model(choice.tier()),
            prices: self.policy.prices,
            max_output_tokens: self.policy.max_output_tokens,
        };
        let models = ModelChoice::ALL.into_iter().map(|choice| (choice.clone(), terms_of(&choice))).collect();
        Ok(Terms { cast, digests: &digests[&cast.name], models, policy: &self.policy })
    }
}
