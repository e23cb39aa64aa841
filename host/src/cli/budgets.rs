//! Monthly budgets, straight on the store.

use anyhow::Result;
use squad_core::{Remark, Usd, views::report::BudgetReport};

use super::{
    runs::StoreFlags,
    standing::{HolderFlags, dollars},
    terminal::{columns, say, show, show_json},
};
use crate::wiring::{Purpose, Wiring, local_caller};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    flags: StoreFlags,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List them against this month's use
    List,
    /// Set or change one. What was spent already in this month counts
    #[command(visible_alias = "add")]
    Set {
        #[command(flatten)]
        holder: HolderFlags,
        /// The most for each calendar month; a group's members share it
        #[arg(long, value_name = "USD", value_parser = dollars)]
        month_usd: Usd,
        /// Why, for the audit
        #[arg(long)]
        comment: Option<String>,
    },
    /// Lift one
    Revoke {
        #[command(flatten)]
        holder: HolderFlags,
        /// Why, for the audit
        #[arg(long)]
        comment: Option<String>,
    },
}

pub(super) async fn execute(
    Args { verb, flags: StoreFlags { tenant, json } }: Args,
    wiring: &Wiring,
) -> Result<()> {
    let squad = wiring.squad(Purpose::Administer)?;
    let (granting, operator) = (squad.granting(), local_caller(tenant));
    let tenant = operator.tenant();
    match verb {
        Verb::List => match granting.budgets(&operator).await? {
            reports if json => show_json(&reports)?,
            reports if reports.is_empty() => {
                say(&format!("The tenant {tenant} has none. {}", wiring.store_hint()))
            }
            reports => show_list(&reports)?,
        },
        Verb::Set { holder, month_usd, comment } => {
            let comment = Remark::new(comment.as_deref())?;
            let report = granting.set_budget(&operator, holder.holder()?, month_usd, comment).await?;
            if json {
                return show_json(&report);
            }
            say(&format!("In the tenant {tenant}:"));
            show_list(&[report])?;
        }
        Verb::Revoke { holder, comment } => {
            let report =
                granting.revoke_budget(&operator, holder.holder()?, Remark::new(comment.as_deref())?).await?;
            if json {
                return show_json(&report);
            }
            show(&format!("In the tenant {tenant}, {} has no budget now.", report.holder))?;
        }
    }
    Ok(())
}

fn show_list(reports: &[BudgetReport]) -> Result<()> {
    let header = ["FOR", "A MONTH", "SPENT", "RESERVED", "LEFT", "SET BY"].map(String::from);
    let rows = reports.iter().map(|it| {
        let [month, spent, reserved, left] = [it.month_usd, it.spent_usd, it.reserved_usd, it.remaining_usd]
            .map(|sum| Usd::dollars(sum).to_string());
        [it.holder.to_string(), month, spent, reserved, left, it.set_by.shown().into()]
    });
    show(&columns(&Vec::from_iter([header].into_iter().chain(rows))))
}
