//! The operator's verbs, straight on the store.

use anyhow::Result;
use squad_core::{
    Error, Remark, Usd,
    budget::Month,
    engine::{Oversight, PageRequest, Period, RunFilter, VerdictFilter},
    run::{Outcome, Performer, RunName},
    text::{block_quote, first_chars, first_few, one_line},
    views::report::{RunDetail, RunSummary},
};
use squad_ports::{Ruling, TenantId, Timestamp};

use super::{
    driving::find_run,
    export,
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

/// What every verb takes that works straight on the store.
#[derive(clap::Args)]
pub(super) struct StoreFlags {
    /// Whose records
    #[arg(long, global = true, default_value = "local")]
    pub tenant: TenantId,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List runs, newest first
    List {
        /// held, running, paused, completed, failed, rejected or cancelled
        #[arg(long, visible_alias = "status")]
        outcome: Option<Outcome>,
        /// Go, Go-With-Conditions, Stop, or none for a completed run on which no council sat
        #[arg(long)]
        verdict: Option<VerdictFilter>,
        /// Started in this month, such as 2026-12
        #[arg(long)]
        month: Option<Month>,
        /// How many at most
        #[arg(long, default_value_t = Oversight::DEFAULT_PAGE)]
        limit: usize,
    },
    /// Show a run: requester, request, plan, worst-case cost, result and audit
    Show { run_id: RunName },
    /// Write a run's decision record, tickets, deck or signature
    Export(export::Args),
    /// Approve a held run, as `show` describes it
    Approve {
        #[command(flatten)]
        run: Target,
        /// Approve only if the run is still at this hold, as `show` numbered it
        #[arg(long)]
        hold: Option<u32>,
    },
    /// Reject a held run
    Reject(Target),
    /// End a held, running or paused run
    Cancel(Target),
    /// Set a failed run going again from its last finished step
    Retry(Target),
}

#[derive(clap::Args)]
struct Target {
    run_id: RunName,
    /// Why, for the audit
    #[arg(long)]
    comment: Option<String>,
}

impl Target {
    fn comment(&self) -> Result<Remark, Error> {
        Remark::new(self.comment.as_deref())
    }
}

pub(super) async fn execute(
    Args { verb, flags: StoreFlags { tenant, json } }: Args,
    wiring: &Wiring,
) -> Result<()> {
    let squad = wiring.squad(Purpose::Administer)?;
    let operator = local_caller(tenant);
    let find = async |name| find_run(&squad, wiring, &operator, &name).await;
    let (run, done) = match verb {
        Verb::List { outcome, verdict, month, limit } => {
            let filter = RunFilter { outcome, verdict, ..RunFilter::default() };
            let period = Period::new(month.as_ref(), None, None)?;
            let mut runs = Vec::new();
            let mut cursor = None;
            loop {
                let limit_of_page = limit.min(Oversight::LARGEST_PAGE);
                let request = PageRequest { period, cursor: cursor.as_deref(), limit: limit_of_page };
                let page = squad.oversight().list(&operator, &filter, request).await?;
                page.unreadable.iter().for_each(|record| say(&format!("Left out: {}.", record.message)));
                runs.extend(page.items);
                cursor = page.next_cursor;
                if cursor.is_none() || runs.len() >= limit {
                    runs.truncate(limit);
                    return if json { show_json(&runs) } else { show_list(&runs, cursor.is_some(), wiring) };
                }
            }
        }
        Verb::Show { run_id } => {
            let detail = squad.oversight().inspect(&operator, find(run_id).await?).await?;
            detail.unreadable.iter().for_each(|record| say(&format!("Left out: {}.", record.message)));
            if json { show_json(&detail) } else { show(&describe(&detail)) }?;
            return detail
                .summary
                .signature
                .filter(|it| it.differs())
                .map_or(Ok(()), |it| anyhow::bail!(it.message));
        }
        Verb::Export(args) => {
            let id = find(args.run_id.clone()).await?;
            return export::execute(args, json, &squad, &operator, id).await;
        }
        Verb::Approve { run, hold } => (
            squad
                .runs()
                .decide(&operator, find(run.run_id.clone()).await?, Ruling::Approve, run.comment()?, hold)
                .await?
                .0,
            "Approved",
        ),
        Verb::Reject(run) => (
            squad
                .runs()
                .decide(&operator, find(run.run_id.clone()).await?, Ruling::Reject, run.comment()?, None)
                .await?
                .0,
            "Rejected",
        ),
        Verb::Cancel(run) => (
            squad.runs().cancel(&operator, find(run.run_id.clone()).await?, run.comment()?).await?,
            "Cancelled",
        ),
        Verb::Retry(run) => (
            squad.runs().retry(&operator, find(run.run_id.clone()).await?, run.comment()?).await?,
            "Retrying",
        ),
    };
    squad.stop().await;
    if json {
        return show_json(&RunSummary::from(&run.header));
    }
    let next = if run.header.outcome() == Outcome::Running {
        " A `serve` or `worker` on this store takes it up."
    } else {
        ""
    };
    show(&format!("{done} {}.{next}", run.header.id))
}

fn minute(moment: Timestamp) -> String {
    moment.strftime("%Y-%m-%d %H:%M").to_string()
}

fn show_list(runs: &[RunSummary], has_more: bool, wiring: &Wiring) -> Result<()> {
    if runs.is_empty() {
        say(&format!("No runs. Other tenants' runs need --tenant. {}", wiring.store_hint()));
        return Ok(());
    }
    let header = ["RUN", "CREATED (UTC)", "OUTCOME", "VERDICT", "COST", "REQUEST"].map(String::from);
    let rows = runs.iter().map(|run| {
        let mut verdict = run.verdict.map_or("-".into(), |verdict| verdict.to_string());
        verdict.extend(run.signature.as_ref().filter(|it| it.differs()).map(|_| " (ALTERED)"));
        let cost = Usd::dollars(run.usage.estimated_cost_usd).to_string();
        [
            run.run_id.to_string(),
            minute(run.created_at),
            run.situation
                .map_or(run.outcome.to_string(), |situation| format!("{} ({situation})", run.outcome)),
            verdict,
            cost,
            first_chars(&run.title, 60),
        ]
    });
    show(&columns(&[header].into_iter().chain(rows).collect::<Vec<_>>()))?;
    if runs.iter().filter_map(|run| run.signature.as_ref()).any(|signature| signature.differs()) {
        say("A run that is marked ALTERED was changed after it was signed; `runs show` says in what.");
    }
    if has_more {
        say("There are older runs; raise --limit to see them.");
    }
    Ok(())
}

fn named(subject: &str, name: Option<&str>) -> String {
    name.map_or(subject.into(), |name| format!("{} ({subject})", one_line(name)))
}

fn describe(detail: &RunDetail) -> String {
    let run = &detail.summary;

    let facts = [
        ("Run", Some(format!("{} ({})", run.run_id, run.tool))),
        ("Outcome", Some(run.outcome.to_string())),
        ("Reason", detail.error.clone().or(run.reason.clone())),
        ("Verdict", run.verdict.map(|verdict| verdict.to_string())),
        ("Signature", run.signature.as_ref().map(|signature| signature.message.clone())),
        ("Project", run.project.as_ref().map(ToString::to_string)),
        ("Requester", Some(named(&run.requester.subject, run.requester.name.as_deref()))),
        (
            "Performer",
            (run.performer == Performer::Client).then(|| "the caller's own model wrote the outputs".into()),
        ),
        ("Hold", detail.hold.map(|hold| hold.to_string())),
        ("Cast", detail.cast.clone()),
        ("Model", detail.model.clone()),
        ("Expected", run.expected_usd.map(|cost| Usd::dollars(cost).to_string())),
        ("Worst case", run.worst_case_usd.map(|cost| Usd::dollars(cost).to_string())),
        ("Warning", (!run.warnings.is_empty()).then(|| run.warnings.join(" "))),
        ("Spent", Some(Usd::dollars(run.usage.estimated_cost_usd).to_string())),
        ("Expires", run.expires_at.map(|moment| format!("{} UTC", minute(moment)))),
    ];
    let facts: Vec<[String; 2]> =
        facts.into_iter().filter_map(|(name, value)| Some([format!("{name}:"), value?])).collect();
    let plan = detail.plan.iter().map(|step| {
        [
            format!("  wave {}", step.wave),
            step.role.to_string(),
            step.duty.name().into(),
            format!("{:?}", step.status).to_lowercase(),
            if step.model == "default" { String::new() } else { format!("on {}", step.model) },
        ]
    });
    let audit = detail.audit.iter().map(|event| {
        let verdict = event.verdict.map(|verdict| verdict.to_string());
        let ids = (!event.conditions.is_empty()).then(|| first_few(&event.conditions, 3));
        let comment =
            Vec::from_iter([verdict, ids, event.comment.as_deref().map(one_line)].into_iter().flatten())
                .join(": ");
        [
            format!("  {}", minute(event.at)),
            format!("{:?}", event.action).to_lowercase(),
            named(&event.by, event.by_name.as_deref()),
            comment,
        ]
    });
    let conditions =
        detail.findings.iter().flatten().map(|it| {
            [format!("  {}", it.id), it.severity.to_string(), it.status.to_string(), it.title.clone()]
        });
    // Quoted, so that a request cannot pose as the facts above it.
    let sections = [
        ("Request", block_quote(&detail.request)),
        ("Context", detail.context.as_deref().map(block_quote).unwrap_or_default()),
        (
            "Subject",
            detail
                .subject_text
                .as_deref()
                .filter(|_| run.outcome == Outcome::Held)
                .map(block_quote)
                .unwrap_or_default(),
        ),
        ("Recalled", detail.recalled.as_deref().map(block_quote).unwrap_or_default()),
        ("Conditions", columns(&conditions.collect::<Vec<_>>())),
        ("Plan", columns(&plan.collect::<Vec<_>>())),
        ("Why", detail.reasons.iter().map(|reason| format!("  {reason}")).collect::<Vec<_>>().join("\n")),
        ("Audit", columns(&audit.collect::<Vec<_>>())),
        ("Result", detail.artifact.clone()),
    ];
    let sections = sections
        .into_iter()
        .filter(|(_, body)| !body.is_empty())
        .map(|(title, body)| format!("\n\n{title}:\n{body}"));
    columns(&facts) + &sections.collect::<String>()
}
