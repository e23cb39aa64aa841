//! The store as JSON Lines: a header, a line per record, and a count by which a cut-off file is known.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use squad_config::Backend;
use squad_core::{
    storage::{
        Unreadable,
        backup::{Export, Exported, Import},
    },
    text::counted,
};
use squad_ports::{Collection, Key, Partition, Record, TenantId, record::FORMAT};

use super::terminal::say;
use crate::wiring::Wiring;

/// Room for the largest record, sealed and in base64.
const MAX_LINE_BYTES: usize = squad_ports::MAX_VALUE_BYTES * 3 / 2;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write every record as JSON Lines. Encrypted records stay encrypted
    Export {
        /// A new file [default: stdout]
        file: Option<PathBuf>,
        /// The same as FILE
        #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
        output: Option<PathBuf>,
    },
    /// Add an export's records to the store, encrypted with its current key. Nothing is ever overwritten
    Import {
        /// The export [default: stdin]
        file: Option<PathBuf>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Record {
        tenant: Option<TenantId>,
        collection: String,
        key: String,
        value: String,
    },
    Header {
        export: String,
        format: u32,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        piecemeal: bool,
    },
    End {
        records: usize,
    },
}

pub(super) async fn execute(command: Command, wiring: &Wiring) -> Result<()> {
    let named = |file: Option<PathBuf>| file.filter(|path| path != Path::new("-"));
    match command {
        Command::Export { file, output } => {
            if let Backend::File { dir } = &wiring.settings.store.backend {
                ensure!(
                    dir.exists(),
                    "there is no store in {}; check SQUAD_MCP_RUN_STATE_DIR",
                    dir.display()
                );
            }
            let Some(path) = named(file.or(output)) else { return export(wiring, io::stdout()).await };
            let file = create_private(&path).with_context(|| {
                format!("cannot make {}; an export never replaces a file", path.display())
            })?;
            export(wiring, file).await.inspect_err(|_| drop(std::fs::remove_file(&path)))
        }
        Command::Import { file } => match named(file) {
            Some(path) => {
                import(wiring, || File::open(&path).with_context(|| path.display().to_string())).await
            }
            None => {
                let mut bytes = Vec::new();
                io::stdin().read_to_end(&mut bytes)?;
                import(wiring, || Ok(Cursor::new(&bytes))).await
            }
        },
    }
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

async fn export(wiring: &Wiring, to: impl Write) -> Result<()> {
    let storage = wiring.raw_storage()?;
    let keys = wiring.keyring();
    let unseal = |partition: &Partition, key: &Key, value| keys.open(partition, key, value);
    let mut to = BufWriter::new(to);
    let mut records = 0;
    let mut write = |line: Line| -> Result<()> { Ok(writeln!(to, "{}", serde_json::to_string(&line)?)?) };
    let export = Export::open(&storage).await?;
    write(Line::Header { export: "squad-mcp".into(), format: FORMAT, piecemeal: export.is_piecemeal() })?;
    let damaged = export
        .visit(&unseal, |partition, Record { key, value, .. }| {
            records += 1;
            let tenant = partition.name().parse().ok();
            write(Line::Record {
                tenant,
                collection: key.collection.name().into(),
                key: key.name,
                value: BASE64_STANDARD.encode(value),
            })
        })
        .await?;
    write(Line::End { records })?;
    to.flush()?;
    say(&format!("Exported {records} records."));
    warn_of(&damaged);
    Ok(())
}

/// Checks all of the export, and only then reads it again to write.
async fn import<R: Read>(wiring: &Wiring, open: impl Fn() -> Result<R>) -> Result<()> {
    let storage = wiring.storage()?;
    let keys = wiring.keyring();
    let unseal = |partition: &Partition, key: &Key, value| keys.open(partition, key, value);
    let mut import = Import::new(&storage, &unseal);
    if is_piecemeal(open()?) {
        let survey = async |record| {
            import.survey(record);
            Ok(())
        };
        each_record(open()?, survey).await.context("nothing was imported")?;
    }
    each_record(open()?, async |record| Ok(import.check(record).await?))
        .await
        .context("nothing was imported")?;

    let interrupted = "the import stopped part of the way; run it again to finish";
    each_record(open()?, async |record| Ok(import.add(record).await?)).await.context(interrupted)?;
    let summary = import.finish().await.context(interrupted)?;
    say(&format!("Imported {} records; {} were there already.", summary.added, summary.present));
    if summary.left_out > 0 {
        let records = counted(summary.left_out, "record");
        say(&format!("Left out {records} that came after their run or room had been copied."));
    }
    warn_of(&summary.damaged);
    Ok(())
}

/// A file that has no header is refused when it is checked.
fn is_piecemeal(from: impl Read) -> bool {
    const HEADER_BYTES: u64 = 4_096;
    let lines = BufReader::new(from.take(HEADER_BYTES)).lines().map_while(Result::ok);
    let mut parsed = lines.filter_map(|line| serde_json::from_str(line.trim_start_matches('\u{feff}')).ok());
    matches!(parsed.next(), Some(Line::Header { piecemeal: true, .. }))
}

fn warn_of(damaged: &[Unreadable]) {
    if !damaged.is_empty() {
        say(&format!(
            "warning: some records are damaged; whatever could be read of them is copied as it is:\n{}",
            first_few(damaged)
        ));
    }
}

/// A line each.
pub(super) fn first_few(records: &[Unreadable]) -> String {
    const MOST_NAMED: usize = 20;
    let more =
        records.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    records.iter().take(MOST_NAMED).map(ToString::to_string).chain(more).collect::<Vec<_>>().join("\n")
}

async fn each_record(from: impl Read, mut visit: impl AsyncFnMut(Exported) -> Result<()>) -> Result<()> {
    let mut count = 0;
    let mut has_header = false;
    let mut declared = None;
    let mut from = BufReader::new(from);
    for number in 1.. {
        let mut line = String::new();
        let at = || format!("line {number}");
        match from
            .by_ref()
            .take(MAX_LINE_BYTES as u64)
            .read_line(&mut line)
            .context("it is not UTF-8 text")
            .with_context(at)?
        {
            0 => break,
            MAX_LINE_BYTES => {
                bail!("line {number} is over the limit of {MAX_LINE_BYTES} bytes, so it is no record")
            }
            _ => {}
        }
        let line = line.trim_start_matches('\u{feff}').trim();
        match serde_json::from_str(line) {
            _ if line.is_empty() => {}
            Ok(Line::Header { format, .. }) if !has_header => {
                ensure!(
                    format <= FORMAT,
                    "the export has format {format}, from a newer squad-mcp; upgrade this one"
                );
                has_header = true;
            }
            Ok(Line::Record { tenant, collection, key, value }) if has_header && declared.is_none() => {
                let partition = tenant.map_or(Partition::System, Partition::Tenant);
                visit(decoded(partition, &collection, key, &value).with_context(at)?)
                    .await
                    .with_context(at)?;
                count += 1;
            }
            Ok(Line::End { records }) if has_header && declared.is_none() => declared = Some(records),
            _ => bail!("line {number} is not what `squad-mcp store export` writes there"),
        }
    }
    ensure!(
        declared == Some(count),
        "the export is cut off or was edited: its last line does not count its {count} records"
    );
    Ok(())
}

fn decoded(partition: Partition, collection: &str, name: String, value: &str) -> Result<Exported> {
    let known = Collection::ALL.iter().find(|known| known.name() == collection);
    let key = known
        .with_context(|| format!("this squad-mcp has no collection {collection:?}; upgrade it"))?
        .key(name);
    Ok(Exported { partition, key, value: BASE64_STANDARD.decode(value).context("its value is not base64")? })
}
