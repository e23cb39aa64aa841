//! The blockers and conditions of every verdict, straight on the store.

use anyhow::{Result, ensure};
use squad_core::{
    Caller, Remark, Squad,
    decision::{Resolution, Status},
    engine::{Oversight, PageRequest, Period},
    memory::Project,
    run::RunName,
    text::{counted, shortened},
    views::{record::facts::short_id, report::ConditionReport},
};

use super::{
    driving::find_run,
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
    /// The run that has it
    run_id: RunName,
    /// Such as F-1a2b3c4d5e6f
    id: String,
    /// Why, for the audit
    #[arg(long, visible_alias = "reason", value_name = "TEXT")]
    comment: String,
}

pub(super) async fn execute(
    Args { verb, flags: StoreFlags { tenant, json } }: Args,
    wiring: &Wiring,
) -> Result<()> {
    let squad = wiring.squad(Purpose::Administer)?;
    let operator = local_caller(tenant);
    let (target, resolution) = match verb {
        Verb::Close(target) => (target, Resolution::Fixed),
        Verb::Waive(target) => (target, Resolution::Waived),
        Verb::List { run_id, project, all } => {
            let (mut reports, left_out) = match run_id {
                Some(name) => {
                    let run = squad
                        .runs()
                        .peek(&operator, find_run(&squad, wiring, &operator, &name).await?)
                        .await?;
                    let report = |tracked| ConditionReport::new(&run.header, &run.signature, tracked);
                    (run.conditions().into_iter().map(report).collect(), 0)
                }
                None => of_every_run(&squad, &operator).await?,
            };
            let has_any = reports.iter().any(|report| report.matches(None, project.as_ref()));
            reports.retain(|report| report.matches((!all).then_some(Status::Open), project.as_ref()));
            match (json, reports.is_empty(), has_any) {
                (true, ..) => show_json(&reports)?,
                (_, false, _) => show_list(&reports)?,
                _ if left_out > 0 => {}
                (_, _, true) => say("None is open."),
                (_, _, false) => say(&format!("No run that was asked for has any. {}", wiring.store_hint())),
            }
            ensure!(
                left_out == 0,
                "the list is not whole, since {} could not be read",
                counted(left_out, "run")
            );
            return Ok(());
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

/// With them comes the number of runs that cannot be read.
async fn of_every_run(squad: &Squad, operator: &Caller) -> Result<(Vec<ConditionReport>, usize)> {
    let (mut reports, mut left_out) = (Vec::new(), 0);
    let mut cursor = None;
    loop {
        let request = PageRequest {
            period: Period::default(),
            cursor: cursor.as_deref(),
            limit: Oversight::LARGEST_PAGE,
        };
        let page = squad.oversight().conditions(operator, request).await?;
        page.unreadable.iter().for_each(|record| say(&format!("Left out: {}.", record.message)));
        left_out += page.unreadable.len();
        reports.extend(page.items);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok((reports, left_out));
        }
    }
}

fn show_list(reports: &[ConditionReport]) -> Result<()> {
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
