//! A month's spend, straight from the store.

use std::collections::BTreeMap;

use anyhow::Result;
use squad_core::{Usd, budget::Month};

use super::{
    runs::StoreFlags,
    terminal::{columns, show, show_json},
};
use crate::wiring::{Purpose, Wiring, local_caller};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Such as 2026-12 [default: this one]
    #[arg(long)]
    month: Option<Month>,
    #[command(flatten)]
    flags: StoreFlags,
}

pub(super) async fn execute(
    Args { month, flags: StoreFlags { tenant, json } }: Args,
    wiring: &Wiring,
) -> Result<()> {
    let operator = local_caller(tenant);
    let report = wiring.squad(Purpose::Administer)?.oversight().spend(&operator, month).await?;
    if json {
        return show_json(&report);
    }
    let [spent, ceiling, reserved] =
        [report.spent_usd, report.ceiling_usd, report.reserved_usd].map(Usd::dollars);
    let (tenant, month) = (operator.tenant(), &report.month);
    let mut parts = vec![format!(
        "In {month}, the tenant {tenant} has spent {spent} of {ceiling}, and reserved {reserved}."
    )];
    let named = |(subject, sum): (&String, &f64)| {
        (
            report.names.get(subject).map_or_else(|| subject.clone(), |name| format!("{name} ({subject})")),
            *sum,
        )
    };
    parts.extend(table("PERSON", &report.by_person.iter().map(named).collect()));
    parts.extend(table("GROUP", &report.by_group));
    parts.extend(table("MODEL", &report.by_model));
    if report.unattributed_usd > 0.0 {
        parts.push(format!(
            "An earlier release spent {}, and did not note for whom.",
            Usd::dollars(report.unattributed_usd)
        ));
    }
    show(&parts.join("\n\n"))
}

/// The largest first.
fn table(heading: &str, sums: &BTreeMap<String, f64>) -> Option<String> {
    let mut sums = Vec::from_iter(sums.iter().map(|(name, sum)| (Usd::dollars(*sum), name)));
    sums.sort_by_key(|(sum, _)| std::cmp::Reverse(*sum));
    let rows = sums.iter().map(|(sum, name)| [sum.to_string(), name.to_string()]);
    (!sums.is_empty())
        .then(|| columns(&Vec::from_iter([["SPENT".into(), heading.into()]].into_iter().chain(rows))))
}
