//! The conditions under which this process runs the steps of one plan.

use std::collections::{BTreeMap, BTreeSet};

use squad_ports::{ModelCall, ModelName};

use super::{ModelChoice, PersonaDigests, Run, RunHeader, Step, StepId};
use crate::{
    Cast, Policy, Uncast,
    budget::{Prices, Usage},
    prompt,
};

pub(crate) struct Terms<'a> {
    pub cast: &'a Cast,
    pub digests: &'a PersonaDigests,
    /// Each model that a plan can name.
    pub models: BTreeMap<ModelChoice, ModelTerms>,
    pub policy: &'a Policy,
}

pub(crate) struct ModelTerms {
    pub backend_id: &'static str,
    pub name: ModelName,
    pub prices: Prices,
    pub max_output_tokens: u32,
}

impl Terms<'_> {
    pub(crate) fn model(&self, step: &Step) -> &ModelTerms {
        &self.models[&step.model]
    }

    /// Those that `run` may call, to which its approval is bound. Triage may add any seat.
    pub(super) fn models_of(&self, run: &RunHeader) -> impl Iterator<Item = &ModelTerms> {
        let mut choices = BTreeSet::from_iter(run.plan.steps.iter().map(|step| step.model.clone()));
        if run.plan.triage_step().is_some() {
            choices.extend(self.cast.board.models.values().cloned());
        }
        choices.into_iter().map(|choice| &self.models[&choice])
    }

    /// The next call of `step`, with room for the most that its datasources can give.
    pub(crate) fn next_call(&self, run: &Run, step: StepId) -> Result<ModelCall, Uncast> {
        prompt::call_for(run, step, self.cast, self.model(run.step(step)).max_output_tokens, None)
    }

    pub(crate) fn next_worst_case(&self, run: &Run, step: StepId) -> Result<Usage, Uncast> {
        Ok(self.model(run.step(step)).prices.worst_case(&self.next_call(run, step)?))
    }
}
