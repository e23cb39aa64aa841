//! Checks a signed decision, so that a deploy step can demand a Go for exactly one commit.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow};
use squad_core::{
    attestation::{self, Attested},
    council::Verdict,
    run::Performer,
    text::{comma_list, one_line},
    views::record::facts::closure_line,
};
use squad_ports::MAX_VALUE_BYTES;

use super::{
    driving::exit_code,
    input,
    terminal::{columns, show},
};
use crate::wiring::signing::public_key;

const HOSTED: &str = "A client's own model wrote the answers. The signature shows what was handed in, and that code checked \
    and counted it; not that any model read the subject.";

#[derive(clap::Args)]
pub(super) struct Args {
    /// What `runs export --format attestation` wrote, or - for stdin
    file: PathBuf,
    /// The public key, from `keys new`
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Demand that the decision is on exactly this commit. A full id needs no repository
    #[arg(long, value_name = "REF")]
    commit: Option<String>,
    /// Exit with 0 on Go-With-Conditions
    #[arg(long)]
    allow_conditions: bool,
}

pub(super) fn execute(Args { file, key, commit, allow_conditions }: Args) -> Result<ExitCode> {
    let key = public_key(&key).with_context(|| format!("--key {}", key.display()))?;
    let commit = commit.as_deref().map(full_id).transpose()?;
    let not_verified = || format!("{} is not verified", file.display());
    let text = input::text(&file, MAX_VALUE_BYTES).map_err(anyhow::Error::msg).with_context(not_verified)?;
    let (verdict, attested) =
        attestation::verify(&text, &key, commit.as_deref()).with_context(not_verified)?;
    show(&describe(verdict, &attested, commit.is_some()))?;
    Ok(exit_code(Some(verdict), allow_conditions))
}

fn full_id(name: &str) -> Result<String> {
    let name = name.trim();
    let is_full = [40, 64].contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    Ok(if is_full {
        name.into()
    } else {
        squad_workspace::commit_id(Path::new("."), name).map_err(|_| {
        anyhow!("--commit {name:?} names no commit of a repository here; give the commit's full id, which needs none")
    })?
    })
}

fn describe(verdict: Verdict, attested: &Attested, commit_was_demanded: bool) -> String {
    let subject = attested.inputs.subject.as_ref();
    let commit = subject.and_then(|subject| subject.commit.as_ref());
    let approver =
        attested.approval.as_ref().map(|approval| approval.by_name.clone().unwrap_or(approval.by.clone()));
    let facts = [
        ("Subject", Some(subject.map_or(&attested.title, |subject| &subject.title).clone())),
        (
            "Commit",
            commit.map(|id| {
                format!("{id}{}", if commit_was_demanded { "" } else { " (not compared; pass --commit)" })
            }),
        ),
        ("Changed since", subject.and_then(|subject| subject.base.clone())),
        ("Decided", Some(format!("{} UTC", attested.decided_at().strftime("%Y-%m-%d %H:%M")))),
        ("Board", Some(attested.board.clone())),
        ("Models", (!attested.models.is_empty()).then(|| comma_list(&attested.models))),
        ("Requester", Some(attested.requester.shown().into())),
        ("Approver", approver),
        ("Cost", (attested.performer == Performer::Server).then(|| attested.cost.usd.0.to_string())),
        ("Run", Some(attested.run_id.to_string())),
    ];
    let facts = Vec::from_iter(
        facts.into_iter().filter_map(|(name, text)| Some([format!("{name}:"), one_line(&text?)])),
    );
    let hosted = (attested.performer == Performer::Client).then_some(HOSTED);
    let cautions = hosted.into_iter().chain(attested.plan.notes.iter().map(String::as_str));
    let cautions: String = cautions.map(|caution| format!("\nCaution: {caution}")).collect();
    let uncounted = attested.uncounted_findings().into_iter().map(|finding| {
        let waiver = finding.operators_waiver().filter(|_| !finding.is_fixed()).map(closure_line);
        let how = waiver.map_or(finding.status().to_string(), |(by, why)| one_line(&format!("{by} {why}")));
        format!("\nNot counted: the {} {}, {} ({how})", finding.severity(), finding.id, finding.lead().title)
    });
    format!("Verified. Verdict: {verdict}.\n{}{}{cautions}", columns(&facts), uncounted.collect::<String>())
}
