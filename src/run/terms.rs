//! The conditions under which this process runs the steps of one plan.

use std::collections::BTreeMap;

use squad_ports::ModelName;

use super::{ModelChoice, PersonaDigests, Run, Step, StepId};
use crate::{
    Cast, Policy, Uncast,
    budget::{Prices, Usage},
    prompt,
};

pub(crate) struct Terms<'a> {
    pub cast: &'a Cast,
    pub digests: &'a PersonaDigests,
    /// Each model that the plan names.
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

    /// The most that the next call of `step` can cost, whatever its datasources give.
    pub(crate) fn next_worst_case(&self, run: &Run, step: StepId) -> Result<Usage, Uncast> {
        let model = self.model(run.step(step));
        Ok(model.prices.worst_case(&prompt::call_for(run, step, self.cast, model.max_output_tokens, None)?))
    }
}
