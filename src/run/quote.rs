//! What an operator is asked to approve.

use super::{Quote, Run, Step, Terms};
use crate::{Cast, Uncast, Usd, budget::Prices, prompt, text::comma_list};

impl Quote {
    pub(crate) fn of(run: &Run, terms: &Terms<'_>) -> Result<Self, Uncast> {
        let rates = |step: &Step| (terms.model(step).prices, terms.model(step).max_output_tokens);
        let mut worst_case = Self::worst_case(run, terms.cast, rates)?;
        for plan in run.header.plan.costliest_outcomes(terms.cast, &run.header.options, prompt::persona_bytes)
        {
            let mut triaged = run.clone();
            triaged.header.plan = plan;
            worst_case = worst_case.max(Self::worst_case(&triaged, terms.cast, rates)?);
        }
        let mut models = Vec::from_iter(terms.models_of(&run.header).map(|model| &model.name.name));
        models.dedup();
        Ok(Self { worst_case, model: comma_list(models), fingerprint: terms.fingerprint(&run.header) })
    }

    /// What the run has spent, plus the worst case of every turn that its plan still allows.
    /// `rates` gives a step's prices and output limit.
    pub(crate) fn worst_case(
        run: &Run,
        cast: &Cast,
        rates: impl Fn(&Step) -> (Prices, u32),
    ) -> Result<Usd, Uncast> {
        let progress = run.progress();
        let mut worst_case = run.header.usage.cost;
        for (id, step) in run.header.plan.steps.iter().enumerate() {
            if progress.final_answer(id).is_none() && !progress.is_skipped(id) {
                let (prices, max_output_tokens) = rates(step);
                let cost =
                    prices.worst_case(&prompt::largest_call_for(run, id, cast, max_output_tokens)?).cost;
                // A seat that is tried again after a failure may be past its turns, and has one more.
                let turns_left =
                    usize::from(step.turns).saturating_sub(run.journal.answers(id).count()).max(1);
                worst_case += (0..turns_left).map(|_| cost).sum();
            }
        }
        Ok(worst_case)
    }
}
