use anyhow::Result;
use serde_json::json;
use squad_core::{
    Error, Toolset,
    routing::route,
    run::{Plan, When},
    text::comma_list,
};

use super::{request::RequestFlags, terminal};
use crate::wiring::Wiring;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What the squad would be asked
    request: String,
    #[command(flatten)]
    flags: RequestFlags,
    /// Print `roles`, `council` and `reasons` as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args, wiring: &Wiring) -> Result<()> {
    let (_, order) = args.flags.order(&wiring.catalog_of(&[Toolset::Squad])?, &args.request, None)?;
    let plan =
        route(&order.job, order.brief.request(), &order.options, wiring.casts.chosen_by(&order.options)?)
            .map_err(Error::from)?;
    if args.json {
        let council: Vec<_> = plan.council().iter().map(|seat| &seat.role).collect();
        return terminal::show_json(
            &json!({ "roles": plan.roles(), "council": council, "reasons": plan.reasons }),
        );
    }
    let reasons: String = plan.reasons.iter().map(|reason| format!("\n- {reason}")).collect();
    terminal::show(format!("{}\n{reasons}", waves(&plan)).trim_end())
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
