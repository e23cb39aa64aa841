//! Tries each thing that the service depends on, and says how to mend what fails.

use std::{path::Path, process::ExitCode};

use anyhow::{Result, bail};
use squad_cast::Severity;
use squad_config::{Backend, Settings, SettingsError, SignIn};
use squad_core::Cast;
use squad_ports::{Fragments, ModelCall, Tier};

use super::terminal::show;
use crate::wiring::{Wiring, find_project_board, load_cast, load_team, with_any_board};

#[derive(Default)]
struct Report {
    faults: usize,
}

impl Report {
    fn line(&self, mark: &str, subject: &str, text: &str) {
        drop(show(&format!("{mark:5} {subject:9} {}", text.replace('\n', "\n                "))));
    }

    fn check(&mut self, subject: &str, result: Result<String>) {
        match result {
            Ok(text) => self.line("ok", subject, &text),
            Err(error) => {
                self.faults += 1;
                self.line("FAIL", subject, &format!("{error:#}"));
            }
        }
    }
}

pub(super) async fn examine(settings: Result<Settings, SettingsError>) -> ExitCode {
    let mut report = Report::default();
    match settings {
        Err(SettingsError(problems)) => problems
            .into_iter()
            .for_each(|problem| report.check("settings", Err(anyhow::Error::msg(problem)))),
        Ok(settings) => {
            report.check("settings", Ok("every value is understood".into()));
            settings.warnings.iter().for_each(|warning| report.line("warn", "settings", warning));
            let cast = check_cast(&settings, &mut report);
            let cast = check_board(cast, &settings, &mut report);
            for (name, folder) in &settings.teams {
                report.check(
                    "team",
                    load_team(folder).map(|loaded| format!("{name} is {}", super::cast::summary(&loaded))),
                );
            }
            let wiring = match Wiring::with_cast(settings, cast) {
                Ok(wiring) => wiring,
                Err(error) => {
                    report.check("sources", Err(error));
                    return ExitCode::FAILURE;
                }
            };
            report.check("store", check_store(&wiring).await);
            if let Some(template) = &wiring.settings.render.brand_template {
                report.check(
                    "template",
                    wiring.renderer(Some(template)).map(|_| format!("{} can be used", template.display())),
                );
            }
            report.check("keys", check_keys(&wiring).await);
            report.check("model", check_model(&wiring).await);
            super::serve::price_notice(&wiring).inspect(|notice| report.line("warn", "model", notice));
        }
    }
    if report.faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn check_cast(settings: &Settings, report: &mut Report) -> Cast {
    let loaded = match load_cast(settings.cast_dir.as_deref()) {
        Ok(loaded) => loaded,
        Err(error) => {
            report.check("cast", Err(error));
            return Cast::default();
        }
    };
    report.check("cast", Ok(super::cast::summary(&loaded)));
    for finding in &loaded.findings {
        match finding.severity {
            Severity::Note | Severity::Warning => report.line("warn", "cast", &finding.to_string()),
            Severity::Error => report.check("cast", Err(anyhow::Error::msg(finding.to_string()))),
        }
    }
    loaded.cast
}

fn check_board(cast: Cast, settings: &Settings, report: &mut Report) -> Cast {
    let mut findings = Vec::new();
    let found =
        settings.board_file.clone().map_or_else(|| find_project_board(Path::new("")), |file| Ok(Some(file)));
    let seated =
        match found.and_then(|file| with_any_board(cast.clone(), file.as_deref(), None, &mut findings)) {
            Ok(seated) => seated,
            Err(error) => {
                report.check("board", Err(error.into()));
                return cast;
            }
        };
    if seated.board.origin.is_some() {
        let caveat = if settings.board_file.is_none() {
            "; `serve` uses it only if SQUAD_MCP_BOARD_FILE names it"
        } else {
            ""
        };
        report.check("board", Ok(super::board::summary(&seated.board) + caveat));
    }
    findings.iter().for_each(|finding| report.line("warn", "board", &finding.to_string()));
    seated
}

async fn check_store(wiring: &Wiring) -> Result<String> {
    let sealing = if wiring.settings.store.key.is_some() { "encrypted" } else { "not encrypted" };
    let place = match &wiring.settings.store.backend {
        Backend::File { dir } if matches!(dir.try_exists(), Ok(false)) => {
            return Ok(format!("{} will be made on the first write; {sealing}", dir.display()));
        }
        Backend::File { dir } => dir.display().to_string(),
        Backend::Table { table, .. } => format!("the table {table}"),
    };
    let storage = wiring.storage()?;
    storage.check().await?;
    let unreadable = storage.unreadable_records().await?;
    if !unreadable.is_empty() {
        bail!(
            "{place} has records that cannot be read; the others can be used:\n{}",
            super::store::first_few(&unreadable)
        );
    }
    Ok(format!("{place} can be read and written; {sealing}"))
}

async fn check_keys(wiring: &Wiring) -> Result<String> {
    match wiring.settings.http.sign_in()? {
        SignIn::Trial => Ok("no sign-in is set, so `serve` is a local trial".into()),
        #[cfg(feature = "http")]
        SignIn::Entra(settings) => {
            wiring.entra(settings)?.check().await?;
            Ok("the signing keys can be fetched".into())
        }
        #[cfg(not(feature = "http"))]
        SignIn::Entra(_) => Err(crate::wiring::absent::lacks("http", "sign-in")),
    }
}

/// One call of a few tokens, which no ledger records.
async fn check_model(wiring: &Wiring) -> Result<String> {
    let Some(model) = wiring.model()? else {
        return Ok("none is set, so tools return charters; set SQUAD_MCP_MODEL_ENDPOINT and SQUAD_MCP_MODEL_DEPLOYMENT to run the squad here".into());
    };
    let mut answered: Vec<String> = Vec::new();
    for tier in [Tier::Default, Tier::Fast] {
        let name = model.model(tier).name;
        if !answered.contains(&name) {
            let call = ModelCall {
                system: "Reply with one word.".into(),
                user: "Ready?".into(),
                schema: None,
                tier,
                max_output_tokens: 16,
            };
            if let Err(error) = model.complete(call, Fragments::default()).await {
                bail!("{name}: {error}");
            }
            answered.push(name);
        }
    }
    Ok(format!("{} answered", answered.join(" and ")))
}
