//! The blockers and conditions of every verdict, straight on the store.

use anyhow::Result;
use squad_core::{
    Caller, Remark, Squad,
    decision::{Resolution, Status},
    engine::{Oversight, PageRequest},
    memory::Project,
    run::RunName,
    text::shortened,
    views::{record::facts::short_id, report::ConditionReport},
};
use squad_ports::TenantId;

use super::{
    driving::find_run,
    terminal::{columns, say, show, show_json},
};
use crate::wiring::{Purpose, Wiring, local_caller};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    verb: Verb,
    /// Whose runs
    #[arg(long, global = true, default_value = "local")]
    tenant: TenantId,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List those that are open, newest first. One that a later review carries on is listed under that review
    List {
        /// Only this run's
        run_id: Option<RunName>,
        /// Only this project's
        #[arg(long, value_name = "NAME", conflicts_with = "run_id")]
        project: Option<Project>,
        /// Also those that are fixed or waived
        #[arg(long)]
        all: bool,
    },
    /// Record that one is fixed
    Close(Target),
    /// Accept one as it is. The reviews that follow this run up do not count it
    Waive(Target),
}

#[derive(clap::Args)]
struct Target {
    run_id: RunName,
    /// Such as F-1a2b3c4d5e6f
    id: String,
    /// Why, for the audit
    #[arg(long, visible_alias = "reason", value_name = "TEXT")]
    comment: String,
}

pub(super) async fn execute(Args { verb, tenant, json }: Args, wiring: &Wiring) -> Result<()> {
    let squad = wiring.squad(Purpose::Administer)?;
    let operator = local_caller(tenant);
    let (target, resolution) = match verb {
        Verb::Close(target) => (target, Resolution::Fixed),
        Verb::Waive(target) => (target, Resolution::Waived),
        Verb::List { run_id, project, all } => {
            let mut reports = match run_id {
                Some(name) => {
                    let run = squad
                        .runs()
                        .peek(&operator, find_run(&squad, wiring, &operator, &name).await?)
                        .await?;
                    let report = |tracked| ConditionReport::new(&run.header, &run.signature, tracked);
                    run.conditions().into_iter().map(report).collect()
                }
                None => of_every_run(&squad, &operator).await?,
            };
            reports.retain(|it| {
                (all || it.tracked.status == Status::Open) && (project.is_none() || it.project == project)
            });
            return if json { show_json(&reports) } else { show_list(&reports, all, wiring) };
        }
    };
    let id = find_run(&squad, wiring, &operator, &target.run_id).await?;
    let reason = Remark::new(Some(&target.comment))?;
    let (run, tracked) = squad.runs().close_condition(&operator, id, &target.id, resolution, reason).await?;
    squad.stop().await;
    if json {
        return show_json(&ConditionReport::new(&run.header, &run.signature, tracked));
    }
    let open = run.conditions().iter().filter(|tracked| tracked.is_open()).count();
    show(&format!(
        "{} is {}, which leaves {open} open. The verdict stays as it was given.",
        tracked.condition.id, tracked.status
    ))
}

async fn of_every_run(squad: &Squad, operator: &Caller) -> Result<Vec<ConditionReport>> {
    let mut reports = Vec::new();
    let mut cursor = None;
    loop {
        let request = PageRequest { month: None, cursor: cursor.as_deref(), limit: Oversight::LARGEST_PAGE };
        let page = squad.oversight().conditions(operator, request).await?;
        page.unreadable.iter().for_each(|record| say(&format!("Left out: {}.", record.message)));
        reports.extend(page.items);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(reports);
        }
    }
}

fn show_list(reports: &[ConditionReport], all: bool, wiring: &Wiring) -> Result<()> {
    if reports.is_empty() {
        say(&format!("{} {}", if all { "There are none." } else { "None is open." }, wiring.store_hint()));
        return Ok(());
    }
    let header = ["RUN", "DATE", "ID", "SEVERITY", "STATUS", "WHAT"].map(String::from);
    let rows = reports.iter().map(|report| {
        let it = &report.tracked;
        let altered =
            if report.signature.as_ref().is_some_and(|it| it.differs()) { " (run ALTERED)" } else { "" };
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = if it.path.is_empty() { String::new() } else { format!(" ({}{line})", it.path) };
        [
            short_id(&report.run_id),
            report.created_at.strftime("%Y-%m-%d").to_string(),
            it.id.clone(),
            it.severity.to_string(),
            format!("{}{altered}", it.status),
            shortened(&format!("{}{place}", it.title), 100),
        ]
    });
    show(&columns(&[header].into_iter().chain(rows).collect::<Vec<_>>()))
}
