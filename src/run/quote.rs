//! What an operator is asked to approve.

use super::{Forecast, Quote, Run, Terms};
use crate::{Uncast, Usd, text::comma_list};

impl Quote {
    /// `month_left` is what the tenant may still spend.
    pub(crate) fn of(run: &Run, month_left: Usd, terms: &Terms<'_>) -> Result<Self, Uncast> {
        let forecast = Forecast::of(run, terms.cast, terms.policy)?;
        let Forecast { expected, worst_case, warnings, .. } =
            forecast.within_month(run.header.usage.cost, month_left, terms.policy);
        let mut models = Vec::new();
        for name in terms.models_of(&run.header).map(|model| &model.name.name) {
            models.extend((!models.contains(&name)).then_some(name));
        }
        Ok(Self {
            worst_case,
            expected: Some(expected),
            warnings,
            model: comma_list(models),
            fingerprint: terms.fingerprint(&run.header),
        })
    }
}
