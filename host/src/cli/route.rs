use anyhow::{Result, bail};
use serde_json::json;
use squad_core::{
    Error, Job, Options, Order, Toolset,
    routing::{Meaning, route},
    run::{Plan, Run, When},
    text::comma_list,
    views::report,
};
use squad_ports::TenantId;

use super::{driving, models, request::RequestFlags, terminal};
use crate::wiring::{Purpose, Wiring, local_caller};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What the squad would be asked
    request: String,
    #[command(flatten)]
    flags: RequestFlags,
    /// Also ask the fast model who is needed, as a run does. It makes one call
    #[arg(long)]
    triage: bool,
    /// Print `roles`, `council` and `reasons` as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn execute(args: Args, wiring: &Wiring) -> Result<()> {
    let (_, order) =
        args.flags.order(&wiring.catalog_of(&[Toolset::Squad])?, &wiring.casts, &args.request, None)?;
    let cast = wiring.casts.chosen_by(&order.options)?;
    let meaning = if args.triage { Meaning::Triaged } else { Meaning::Ignored };
    let mut plan = route(&order.job, &order.brief, &order.options, cast, meaning).map_err(Error::from)?;
    if args.triage && plan.triage_step().is_none() {
        return Err(Error::Invalid(
            "only squad_run is triaged, and not in another tool's team; leave out --triage".into(),
        )
        .into());
    }
    let triaged = if args.triage { Some(triage(order.clone(), wiring).await?) } else { None };
    if let Some(run) = &triaged {
        plan.take_triage(run.journal.triage().unwrap_or(Err("it did not finish")), cast, &order.options);
    }

    if args.json {
        let council: Vec<_> = plan.council().iter().map(|seat| &seat.role).collect();
        let mut result = json!({
            "roles": plan.roles(), "council": council, "reasons": plan.reasons, "notes": plan.notes,
            "cast": plan.cast, "board": plan.board_label(),
        });
        triaged.iter().filter_map(report::triage).for_each(|triage| result["triage"] = triage);
        return terminal::show_json(&result);
    }
    let reasons: String = plan.reasons.iter().map(|reason| format!("\n- {reason}")).collect();
    let notes: String = plan.notes.iter().map(|note| format!("\n\n{note}")).collect();
    let judges = format!("Cast: {}. Board: {}.", cast.label(), plan.board_label());
    terminal::show(&format!("{}\n\n{judges}", format!("{}\n{reasons}{notes}", waves(&plan)).trim_end()))
}

/// It is a run of one step, so that the caps hold for its call.
async fn triage(order: Order, wiring: &Wiring) -> Result<Run> {
    let squad = wiring.squad(Purpose::Drive)?;
    if !squad.runs().has_model() {
        bail!("--triage needs a model. {}", models::how_to_name_one("route REQUEST --triage", wiring));
    }
    let caller = local_caller(TenantId::local());
    let order = Order {
        tool: "route".into(),
        job: Job::Triage,
        options: Options { mode: None, ..order.options },
        ..order
    };
    let run = squad.runs().start(&caller, order).await.map_err(driving::with_code)?;
    driving::drive(wiring, &squad, &caller, run).await
}

fn waves(plan: &Plan) -> String {
    let rows = plan.waves().into_iter().zip(1..).map(|(wave, number)| {
        let first = wave[0].1;
        let stage = first.duty.name().replace("ballot", "council");
        let who = comma_list(
            wave.iter().map(|(_, step)| format!("{} ({})", step.casting.role, step.casting.agent)),
        );
        [
            format!("{number}."),
            if first.when == When::ConditionsSet { format!("{stage}, on conditions") } else { stage },
            who,
        ]
    });
    terminal::columns(&rows.collect::<Vec<_>>())
}
