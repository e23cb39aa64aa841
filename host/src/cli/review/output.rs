//! The forms in which a review is printed.

use std::{
    fs::OpenOptions,
    io::{IsTerminal, Write},
};

use anyhow::{Context, Result};
use squad_core::{
    Squad,
    run::Run,
    text::abridge,
    views::review::{Review, github},
};
use squad_protocol::reply::{self, Paging};

use super::colour;
use crate::cli::terminal::{say, show, show_json, write_out};

/// GitHub drops a summary over 1 MiB.
const SUMMARY_BYTES: usize = 1_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// The decision record, in colour on a terminal unless NO_COLOR is set
    #[default]
    Markdown,
    /// For programs, and for a later --since
    Json,
    /// For code scanning
    Sarif,
    /// Annotations, the step's summary, and the outputs `verdict` and `run-id`
    Github,
}

impl Format {
    pub(super) fn print(self, run: &Run, squad: &Squad) -> Result<()> {
        let review = Review::of(run).context("the run is no review")?;
        match self {
            Self::Markdown if wants_colour() => write_out(&colour::draw(&review.record())),
            Self::Markdown => show(&review.markdown()),
            Self::Json => {
                show_json(&reply::run(run, None, &squad.casts().default, Paging::Whole)?.structured)
            }
            Self::Sarif => show_json(&review.sarif()),
            Self::Github => {
                show(&review.annotations())?;
                let verdict = run.header.verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
                append_to("GITHUB_OUTPUT", &format!("verdict={verdict}\nrun-id={}", run.id()))?;
                append_to("GITHUB_STEP_SUMMARY", &abridge(&review.markdown(), SUMMARY_BYTES))
            }
        }
    }

    /// On GitHub, a review that could not start must say so where its verdict would have stood.
    pub(super) fn report_error(self, error: &anyhow::Error) {
        if self == Self::Github {
            let why = format!("{error:#}");
            let reported = show(&github::error(&why))
                .and_then(|()| append_to("GITHUB_STEP_SUMMARY", &github::summary_of_error(&why)));
            reported.unwrap_or_else(|error| say(&format!("squad-mcp: {error:#}")));
        }
    }
}

fn wants_colour() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    std::io::stdout().is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// To the file that `variable` names, if it is set.
fn append_to(variable: &str, text: &str) -> Result<()> {
    let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) else { return Ok(()) };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "{text}"))
        .with_context(|| format!("{variable} names {path:?}, which cannot be written"))
}
