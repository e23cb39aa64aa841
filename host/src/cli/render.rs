use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::terminal::{say, show};
use crate::wiring::Wiring;

/// Above the renderer's own limit, so that the renderer is the one to state it.
const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The slides, as YAML
    content: PathBuf,
    /// Size, document properties and layout names, as YAML
    #[arg(long, value_name = "FILE")]
    style: Option<PathBuf>,
    /// A .pptx or .potx to build on [default: SQUAD_MCP_RENDER_BRAND_TEMPLATE_PATH]
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// The .pptx to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(super) async fn execute(args: Args, wiring: &Wiring) -> Result<()> {
    let read =
        |path: &Path| squad_cast::read_text(path, MAX_FILE_BYTES).with_context(|| path.display().to_string());
    let renderer =
        wiring.renderer(args.template.as_deref().or(wiring.settings.render.brand_template.as_deref()))?;
    let deck = renderer
        .render(read(&args.content)?, args.style.as_deref().map(read).transpose()?)
        .await
        .context("Render input rejected")?;
    deck.warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
    std::fs::write(&args.output, deck.bytes).with_context(|| args.output.display().to_string())?;
    show(&format!("Wrote {} (slides: {})", args.output.display(), deck.slides))
}
