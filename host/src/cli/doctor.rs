//! Tries each thing that the service depends on, and says how to mend what fails.

use std::{path::Path, process::ExitCode, time::Instant};

use anyhow::{Result, bail};
use squad_cast::Severity;
use squad_config::{Backend, Model, Settings, SettingsError, SignIn};
use squad_core::{Cast, council::read_ballot, prompt, run::window, text::counted};
use squad_ports::{Finish, Fragments, provider::ProviderError};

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
            if let Some(signer) = wiring.signer().transpose() {
                report.check(
                    "signing",
                    signer.map(|signer| {
                        format!("decisions are signed with the key {:.16}", signer.public_key().id())
                    }),
                );
            }
            report.check("keys", check_keys(&wiring).await);
            check_models(&wiring, &mut report).await;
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
        Backend::Postgres(database) => database.name.clone(),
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
        SignIn::OAuth { entra, issuers } => {
            wiring.oauth(entra, &issuers)?.0.check().await?;
            Ok("the signing keys can be fetched".into())
        }
        #[cfg(not(feature = "http"))]
        SignIn::OAuth { .. } => Err(crate::wiring::absent::lacks("http", "sign-in")),
    }
}

async fn check_models(wiring: &Wiring, report: &mut Report) {
    let settings = &wiring.settings.models;
    if settings.default.is_none() {
        let how = super::models::how_to_name_one("doctor", wiring);
        report.line("ok", "model", &format!("none is set, so tools return charters. {how}"));
    }
    if let Err(why) = wiring.require_models_of(&wiring.casts.default) {
        report.check("board", Err(why.into()));
    }
    let mut tried = Vec::new();
    for model in settings.default.iter().chain(&settings.fast).chain(settings.named.values()) {
        let identity = (&model.spec.name, &model.connection.model);
        if !tried.contains(&identity) {
            tried.push(identity);
            let name = wiring.label(model);
            let tried = try_model(model, wiring).await;
            report.check(
                "model",
                tried.map(|how| format!("{name} {how}")).map_err(|why| why.context(name.to_owned())),
            );
        }
    }
}

/// Asks for one ballot, as a run would. No ledger records the call.
async fn try_model(model: &Model, wiring: &Wiring) -> Result<String> {
    let Model { spec, .. } = model;
    let provider = wiring.provider(model)?;
    let prompt = prompt::trial(spec);
    let started = Instant::now();
    let reply = match provider.answer(&prompt, &Fragments::default()).await {
        Err(ProviderError::Spoiled { .. }) => provider.answer(&prompt, &Fragments::default()).await,
        other => other,
    }?;
    let answer = &reply.completion;
    if let Some(why) = answer.tokens.and_then(|tokens| window::truncation(&prompt, tokens.input, spec)) {
        bail!(why);
    }
    if answer.finish == Finish::Cut {
        bail!(
            "its answer was cut off at {} tokens; raise {}",
            prompt.max_output_tokens,
            spec.remedies.output_limit
        );
    }
    let served = reply.model.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    let usage = answer.tokens.map_or("it reports no usage, so costs are estimated".into(), |tokens| {
        let cost = spec.prices.of(tokens, reply.cache).cost;
        format!("{} in and {} out, {cost}", counted(tokens.input as usize, "token"), tokens.output)
    });
    let ballot = match read_ballot(&answer.text, answer.finish) {
        Ok(_) => String::new(),
        Err(why) => format!("\nIts ballot could not be read ({why}), so it may be too weak for a seat."),
    };
    Ok(format!("answered{served} in {:.1} s; {usage}{ballot}", started.elapsed().as_secs_f64()))
}
