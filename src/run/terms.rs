//! The conditions under which this process runs the steps of one plan.

use std::collections::BTreeSet;

use squad_ports::{Finding, ModelName, provider::Prompt};

use super::{FailureCode, PersonaDigests, Plan, Run, RunHeader, Step, StepId, window};
use crate::{Cast, Error, ModelSet, Policy, Uncast, budget::Usage, prompt};

pub(crate) struct Terms<'a> {
    pub cast: &'a Cast,
    pub digests: &'a PersonaDigests,
    /// An error says why that model cannot be called.
    pub models: ModelSet<Result<ModelTerms, &'a str>>,
    pub policy: &'a Policy,
}

pub(crate) struct ModelTerms {
    pub backend_id: &'static str,
    pub name: ModelName,
}

impl Terms<'_> {
    pub(crate) fn model(&self, step: &Step) -> Result<&ModelTerms, Error> {
        let why = match self.models.get(&step.model) {
            Some(Ok(model)) => return Ok(model),
            Some(Err(why)) => (*why).to_owned(),
            None => self.policy.models.no_such(&step.model, self.policy.setting_names.models_file),
        };
        let message = format!("{} has no model to call: {why}", step.casting.role);
        Err(Error::refused(FailureCode::ModelUnavailable.name(), message))
    }

    /// So that no step is paid for in a run that cannot end.
    pub(crate) fn require_models(&self, plan: &Plan) -> Result<(), Error> {
        plan.possible_steps().try_for_each(|step| self.model(step).map(drop))
    }

    /// Those that `run` may call, to which its approval is bound. Triage may add any seat.
    pub(super) fn models_of(&self, run: &RunHeader) -> impl Iterator<Item = &ModelTerms> {
        let mut choices = BTreeSet::from_iter(run.plan.steps.iter().map(|step| step.model.clone()));
        if run.plan.triage_step().is_some() {
            choices.extend(self.cast.board.models.values().cloned());
        }
        choices.into_iter().filter_map(|choice| self.models.get(&choice)?.as_ref().ok())
    }

    /// The next prompt of step `id`. Until its datasources' `findings` are known, it has room for the most that they can give.
    pub(crate) fn next_prompt(
        &self,
        run: &Run,
        id: StepId,
        findings: Option<&[Finding]>,
    ) -> Result<Prompt, Uncast> {
        let step = run.step(id);
        let model = self.policy.model(step);
        let mut prompt = prompt::call_for(run, id, self.cast, window::output_limit(step, model), findings)?;
        window::fit_output(&mut prompt, model);
        Ok(prompt)
    }

    pub(crate) fn next_worst_case(&self, run: &Run, step: StepId) -> Result<Usage, Uncast> {
        Ok(self.policy.model(run.step(step)).prices.worst_case(&self.next_prompt(run, step, None)?))
    }
}
