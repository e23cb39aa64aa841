//! Standing approvals, straight on the store.

use anyhow::Result;
use squad_core::{
    Error, Remark, Usd,
    budget::{Grant, Holder},
    views::report::StandingReport,
};
use squad_ports::Timestamp;

use super::{
    runs::StoreFlags,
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
    /// List them against their use, newest first
    List,
    /// Let runs start with no hold, if they are expected to fit both sums
    #[command(visible_alias = "add")]
    Grant {
        #[command(flatten)]
        holder: HolderFlags,
        /// The approved sum of each run
        #[arg(long, value_name = "USD", value_parser = dollars)]
        max_run_usd: Usd,
        /// The most that all of them may spend
        #[arg(long, value_name = "USD", value_parser = dollars)]
        total_usd: Usd,
        /// Its last day, such as 2027-03-31, or a time with its zone
        #[arg(long, value_name = "WHEN", visible_alias = "expires", value_parser = Grant::expiry)]
        expires_at: Timestamp,
        /// Why, for the audit
        #[arg(long)]
        comment: Option<String>,
    },
    /// End one. The runs that it has released are held before their next call
    Revoke {
        /// Such as S-1a2b3c4d5e6f
        id: String,
        /// Why, for the audit
        #[arg(long)]
        comment: Option<String>,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct HolderFlags {
    /// For everyone whose token names this group
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// For one person, by the subject that `runs show` gives
    #[arg(long)]
    subject: Option<String>,
}

impl HolderFlags {
    pub(super) fn holder(&self) -> Result<Holder, Error> {
        Holder::new(self.group.as_deref(), self.subject.as_deref())
    }
}

pub(super) fn dollars(text: &str) -> Result<Usd, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse().ok();
    amount.and_then(Usd::checked).ok_or("give US dollars such as 12.5, with no sign or separator")
}

pub(super) async fn execute(
    Args { verb, flags: StoreFlags { tenant, json } }: Args,
    wiring: &Wiring,
) -> Result<()> {
    let squad = wiring.squad(Purpose::Administer)?;
    let (granting, operator) = (squad.granting(), local_caller(tenant));
    let report = match verb {
        Verb::List => {
            let reports = granting.standing(&operator).await?;
            if !json && reports.is_empty() {
                say(&format!("The tenant {} has none. {}", operator.tenant(), wiring.store_hint()));
                return Ok(());
            }
            return if json { show_json(&reports) } else { show_list(&reports) };
        }
        Verb::Grant { holder, max_run_usd, total_usd, expires_at, comment } => {
            let grant =
                Grant { holder: holder.holder()?, max_run: max_run_usd, total: total_usd, expires_at };
            granting.grant(&operator, grant, Remark::new(comment.as_deref())?).await?
        }
        Verb::Revoke { id, comment } => {
            granting.revoke(&operator, &id, Remark::new(comment.as_deref())?).await?
        }
    };
    if json {
        return show_json(&report);
    }
    say(&format!("In the tenant {}:", operator.tenant()));
    show_list(&[report])
}

fn show_list(reports: &[StandingReport]) -> Result<()> {
    let header =
        ["ID", "STATUS", "FOR", "A RUN", "TOTAL", "SPENT", "RUNS", "EXPIRES", "GRANTED BY"].map(String::from);
    let rows = reports.iter().map(|it| {
        [
            it.id.clone(),
            it.status.to_string(),
            it.grant.holder.to_string(),
            Usd::dollars(it.grant.max_run_usd).to_string(),
            Usd::dollars(it.grant.total_usd).to_string(),
            Usd::dollars(it.spent_usd).to_string(),
            it.runs.to_string(),
            it.grant.expires_at.strftime("%Y-%m-%d %H:%M UTC").to_string(),
            it.granted_by.shown().into(),
        ]
    });
    show(&columns(&Vec::from_iter([header].into_iter().chain(rows))))
}
