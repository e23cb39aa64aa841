//! Erasing a person, straight on the store.

use anyhow::{Result, ensure};
use squad_core::{
    Error, Usd,
    erasure::{ErasureReport, Redacted, Removed},
    storage::Writing,
    text::{comma_list, counted, first_few},
};
use squad_ports::TenantId;

use super::terminal::{show, show_json};
use crate::wiring::{Purpose, Wiring, local_caller};

const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The person, by the subject that `runs show` or `spend` gives
    #[arg(long)]
    subject: String,
    /// Whose records [default: the one tenant that knows the subject]
    #[arg(long)]
    tenant: Option<TenantId>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn execute(Args { subject, tenant, dry_run, json }: Args, wiring: &Wiring) -> Result<()> {
    let squad = wiring.squad(Purpose::Administer)?;
    squad.storage().check().await?;
    let (erasure, subject) = (squad.erasure(), subject.trim());
    let (mut found, mut others): (Vec<_>, Vec<_>) =
        erasure.find(tenant.clone(), subject).await?.into_iter().partition(|report| !report.found_nothing());
    if found.len() > 1 {
        let choices = found.iter().map(|it| format!("--tenant {} --subject {}", it.tenant, it.subject));
        let why = format!(
            "that may be several people, so nothing was erased; choose one of: {}",
            comma_list(choices)
        );
        return Err(Error::Invalid(why).into());
    }
    // With nothing found, there may still be records that could not be read, or an erasure to finish.
    others.sort_by_key(|report| report.unreadable.len());
    let (tenant, subject) = found
        .pop()
        .or(others.pop())
        .map_or((tenant.unwrap_or_else(TenantId::local), subject.into()), |report| {
            (report.tenant, report.subject)
        });
    let writing = if dry_run { Writing::DryRun } else { Writing::Real };
    let report = erasure.erase(&local_caller(tenant), &subject, writing).await;
    squad.stop().await;
    let report = report?;
    if json {
        show_json(&report)?;
    } else {
        show(&in_words(&report, writing, wiring).join("\n"))?;
    }
    ensure!(
        report.unreadable.is_empty(),
        "the erasure is not whole, since {} could not be read: {}",
        counted(report.unreadable.len(), "record"),
        first_few(report.unreadable.iter().map(|record| &record.message), MOST_NAMED)
    );
    Ok(())
}

fn in_words(report: &ErasureReport, writing: Writing, wiring: &Wiring) -> Vec<String> {
    let ErasureReport { tenant, subject, .. } = report;
    let opening = match writing {
        _ if report.found_nothing() => format!(
            "Nothing of {subject} is stored, so nothing was changed. Give the subject in full, as `runs show` does. {}",
            wiring.store_hint()
        ),
        Writing::DryRun => {
            format!("Nothing was changed. Erasing {subject} from the tenant {tenant} would do this:")
        }
        Writing::Real => format!("Erased {subject} from the tenant {tenant}."),
    };
    let Removed { runs, notes, workflows, conversations, decks } = report.removed;
    let removed = [
        (runs, "run"),
        (notes, "note"),
        (workflows, "workflow"),
        (conversations, "conversation"),
        (decks, "deck"),
    ];
    let Redacted {
        runs_of_others,
        audit_events,
        decisions,
        notes,
        messages,
        teams,
        allowances,
        months_of_spend,
    } = report.redacted;
    let redacted = [
        (runs_of_others, "other run"),
        (audit_events, "audit event"),
        (decisions, "decision"),
        (notes, "note"),
        (messages, "message"),
        (teams, "team"),
        (allowances, "allowance"),
        (months_of_spend, "monthly ledger"),
    ];
    let kept = (months_of_spend > 0)
        .then(|| format!("{} of spend, under nobody's name", Usd::dollars(report.kept_usd)));
    let unattributed = (report.unattributed > 0).then(|| {
        format!(
            "{} from an earlier release, which did not note authors",
            counted(report.unattributed, "record")
        )
    });
    let facts = [
        ("Removed", counts(&removed)),
        ("Name and words taken out of", counts(&redacted)),
        ("Kept", kept.unwrap_or_default()),
        ("Signed again", first_few(&report.signed_again, MOST_NAMED)),
        (
            "No longer signed, for want of a key that vouches for them",
            first_few(&report.signature_removed, MOST_NAMED),
        ),
        ("Left", unattributed.unwrap_or_default()),
        ("Still named in what others wrote", first_few(&report.mentioned_in, MOST_NAMED)),
    ];
    let lines = facts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("  {label}: {text}"));
    [opening].into_iter().chain(lines).collect()
}

fn counts(counts: &[(usize, &str)]) -> String {
    comma_list(counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)))
}
