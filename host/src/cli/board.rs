//! Checks a board, and says who would sit on a change and why.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::{Value, json};
use squad_config::Settings;
use squad_core::{
    Cast, Error,
    board::Board,
    budget::tokens,
    review::{ReviewOrder, Selection},
    run::{Duty, Run},
    text::{comma_list, counted},
    views::review::Review,
};
use squad_ports::{TenantId, Timestamp, workspace::Span};

use super::{
    review::SubjectFlags,
    terminal::{columns, say, show, show_json},
};
use crate::wiring::{Purpose, Wiring, find_project_board, load_cast, local_caller, with_placed_board};

const MISPLACED: [&str; 4] = [".squad.yml", ".github/squad.yml", "Squad.yml", "squad.yml.txt"];

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check the board as it is on disk, and say who would sit on this change and why
    Check {
        #[command(flatten)]
        subject: Box<SubjectFlags>,
        /// Print `board`, `seats`, `reasons` and `warnings` as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of squad.yml, for an editor
    Schema,
}

/// The top of the repository, or else the working folder. It is empty if that is where the person is.
pub(super) fn project_folder() -> PathBuf {
    let here = Path::new(".").canonicalize().ok();
    squad_workspace::repository_root(Path::new("."))
        .filter(|root| Some(root) != here.as_ref())
        .unwrap_or_default()
}

pub(super) async fn execute(command: Command, settings: Settings) -> Result<()> {
    match command {
        Command::Check { subject, json } => check(subject.order()?, settings, json).await,
        Command::Schema => show(squad_cast::board::SCHEMA.trim_end()),
    }
}

async fn check(order: ReviewOrder, settings: Settings, as_json: bool) -> Result<()> {
    let folder = project_folder();
    let is_named = settings.board_file.is_some();
    let file = if is_named { settings.board_file.clone() } else { find_project_board(Path::new(""))? };
    let mut cast = match &settings.cast_dir {
        Some(chosen) => load_cast(Some(chosen))?.cast,
        None => squad_cast::load(squad_cast::locate(None, &folder)?.as_deref())?.cast,
    };
    let mut findings = Vec::new();
    if let Some(file) = &file {
        cast = with_placed_board(cast, file, Path::new("."), &mut findings)?;
    }
    let mut warnings: Vec<String> = findings.iter().map(ToString::to_string).collect();
    let ended = cast.board.waivers.iter().filter(|waiver| !waiver.holds_at(Timestamp::now()));
    warnings.extend(
        ended.map(|waiver| {
            format!("the waiver of {} ended on {}; remove or renew it", waiver.id, waiver.until)
        }),
    );
    if let Some(own) = file.as_deref().and_then(Path::parent).filter(|_| !is_named) {
        warnings.extend(doubts(&cast.board, &Path::new(".").join(own)));
    }
    let misplaced = MISPLACED.iter().filter(|name| file.is_none() && folder.join(name).is_file());
    warnings.extend(
        misplaced
            .map(|name| format!("{name} is not used; a board is squad.yml, at the top of the repository")),
    );

    let mut wiring = Wiring::for_review(settings)?;
    wiring.require_models_of(&cast)?;
    let by_base = if is_named { None } else { Some(prepare(&wiring, order.clone()).await) };
    wiring.judge_with(cast.clone());
    let is_default_subject = matches!(order.selection, Selection::Change(Span::Working { base: None }));
    let run = match prepare(&wiring, order).await? {
        Ok(run) => Some(run),
        // A board is worth checking where there is no change.
        Err(why) if is_default_subject && matches!(why.code(), "subject_empty" | "subject_unreadable") => {
            say(&format!("No seats are shown, since {why}."));
            None
        }
        Err(why) => return Err(why.into()),
    };
    if let Some(by_base) = by_base.transpose()?.filter(|_| run.is_some()) {
        warnings.extend(difference(&by_base, &cast.board));
    }
    let review = run.as_ref().and_then(Review::of);
    if as_json {
        show_json(&report(&cast, review.as_ref(), &warnings))
    } else {
        show(&text(&cast, review.as_ref(), &warnings))
    }
}

/// What is valid on disk in `folder`, and may not do as it is meant to.
fn doubts(board: &Board, folder: &Path) -> Vec<String> {
    let mut doubts = Vec::new();
    let files = squad_workspace::project_files(folder);
    if squad_workspace::repository_root(folder).is_none() {
        return doubts;
    }
    for rule in &board.rules {
        let unmatched = rule.paths.unmatched(&files).into_iter();
        doubts.extend(unmatched.map(|pattern| format!("`{pattern}` matches no file yet ({})", rule.source)));
    }
    let needed = BTreeSet::from_iter(
        board.sources.iter().chain(board.standards.iter().map(|standard| &standard.path)),
    );
    let lost = needed.into_iter().filter(|path| !files.iter().any(|file| Path::new(file).starts_with(path)));
    doubts.extend(lost.map(|path| {
        format!("{path} is a link or is ignored by git, so a review will not find it in the base commit")
    }));
    doubts
}

/// The inner error is the review's own refusal.
async fn prepare(wiring: &Wiring, order: ReviewOrder) -> Result<Result<Run, Error>> {
    Ok(wiring.squad(Purpose::Administer)?.reviews().prepare(&local_caller(TenantId::local()), order).await)
}

/// What to say if `review` would not use `board`.
fn difference(by_base: &Result<Run, Error>, board: &Board) -> Option<String> {
    match by_base {
        Ok(run) if run.header.plan.board_digest() == board.digest() => None,
        Ok(_) if !board.place.is_empty() => {
            Some("`squad-mcp review` takes a board below the top only if --board names it".into())
        }
        Ok(run) => Some(format!(
            "`squad-mcp review` takes its board from the base ({}), which seats {}; this one counts once it is merged",
            run.header.plan.board_label(),
            comma_list(Review::of(run)?.seats())
        )),
        Err(why) => Some(format!("`squad-mcp review` would give no verdict: {why}")),
    }
}

fn report(cast: &Cast, review: Option<&Review<'_>>, warnings: &[String]) -> Value {
    let standards = cast.board.standards.iter().map(|standard| {
        json!({ "path": standard.path, "seats": if standard.seats.is_empty() { json!("all") } else { json!(standard.seats) }, "tokens": tokens::estimate(&standard.text) })
    });
    json!({
        "cast": cast.label(),
        "board": cast.board.label(),
        "boardDigest": cast.board.digest(),
        "standards": standards.collect::<Value>(),
        "seats": review.map(Review::seats).unwrap_or_default(),
        "reasons": review.map_or(&[][..], |review| &review.run.header.plan.reasons),
        "boardChanges": review.map_or(&[][..], |review| &review.pinned.board_changes),
        "warnings": warnings,
    })
}

fn text(cast: &Cast, review: Option<&Review<'_>>, warnings: &[String]) -> String {
    let mut blocks = vec![match cast.board.origin {
        Some(_) => format!("{}.", summary(&cast.board)),
        None => "There is no squad.yml, so the built-in board sits. `squad-mcp init` writes one.".into(),
    }];
    if let Some(review) = review {
        let plan = &review.run.header.plan;
        let seats = review.seats().into_iter().filter_map(|role| {
            let step =
                plan.steps.iter().find(|step| step.duty == Duty::Findings && step.casting.role == role)?;
            let standards = review.run.standards(step, cast);
            let size: usize = standards.iter().map(|standard| tokens::estimate(&standard.text)).sum();
            let given =
                (size > 0).then(|| format!("{}, about {size} tokens", counted(standards.len(), "standard")));
            Some([format!("  {role}"), step.casting.agent.clone(), given.unwrap_or_default()])
        });
        let reasons: String = plan.reasons.iter().map(|reason| format!("\n- {reason}")).collect();
        let title = review.pinned.subject.title();
        blocks.push(format!(
            "On {title}, these would sit:\n{}\n{reasons}",
            columns(&seats.collect::<Vec<_>>())
        ));
    }
    blocks.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    blocks.join("\n\n")
}

pub(super) fn summary(board: &Board) -> String {
    format!(
        "{} is valid: {}, {} and {}",
        board.label(),
        counted(board.rules.len(), "rule"),
        counted(board.standards.len(), "standard"),
        counted(board.waivers.len(), "waiver")
    )
}
