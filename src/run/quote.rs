//! What an operator is asked to approve.

use super::{Quote, Run, Terms};
use crate::{Uncast, Usd, prompt, text::comma_list};

impl Quote {
    /// What the run has spent, plus the worst case of every turn that its plan still allows.
    pub(crate) fn of(run: &Run, terms: &Terms<'_>) -> Result<Self, Uncast> {
        let progress = run.progress();
        let mut worst_case: Usd = run.header.usage.cost;
        for (id, step) in run.header.plan.steps.iter().enumerate() {
            if progress.final_answer(id).is_none() && !progress.is_skipped(id) {
                let model = terms.model(step);
                let largest = prompt::largest_call_for(run, id, terms.cast, model.max_output_tokens)?;
                let cost = model.prices.worst_case(&largest).cost;
                worst_case += (run.journal.answers(id).count()..step.turns.into()).map(|_| cost).sum();
            }
        }
        let model = comma_list(terms.models.values().map(|model| &model.name.name));
        Ok(Self { worst_case, model, fingerprint: terms.fingerprint(&run.header.plan) })
    }
}
