//! What a review pins: one record of facts, and its files in batches, since a subject can outgrow a value.

use std::collections::BTreeMap;

use squad_ports::{
    BadRecord, RunId, StoreError, Write,
    workspace::{Revisions, Skipped},
};

use super::{REVIEW_FORMAT, RunRecords};
use crate::{
    board::Standard,
    review::{Kind, Part, Pinned, Room, Subject},
    run::RunHeader,
    storage::keys,
};

/// The largest subject then makes 17 batches, which fit one commit beside the rest of its run.
const BATCH_BYTES: usize = 4 << 20;

pub(crate) struct PinnedRecord {
    pub kind: Kind,
    pub name: String,
    pub digest: String,
    pub revisions: Option<Revisions>,
    pub file_count: usize,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
    pub parts: Vec<Part>,
    pub room: Room,
    pub personas: BTreeMap<String, String>,
    pub standards: Option<Vec<Standard>>,
    pub board_changes: Vec<String>,
}

pub(super) fn writes(run: RunId, pinned: &Pinned) -> Vec<Write> {
    let Pinned { subject, parts, room, personas, standards, board_changes } = pinned.clone();
    let Subject { kind, name, digest, revisions, files, skipped, warnings } = subject;
    let file_count = files.len();
    let record = PinnedRecord {
        kind,
        name,
        digest,
        revisions,
        file_count,
        skipped,
        warnings,
        parts,
        room,
        personas,
        standards,
        board_changes,
    };
    let mut writes = vec![keys::pinned(run).in_format(REVIEW_FORMAT).create(&record)];

    let mut batch = Vec::new();
    let mut bytes = 0;
    for (file, number) in files.into_iter().zip(1..) {
        bytes += file.text.len();
        batch.push(file);
        if bytes >= BATCH_BYTES || number == file_count {
            let key = keys::subject_files(run).key(format!("{:02}", writes.len()));
            writes.push(key.in_format(REVIEW_FORMAT).create(&std::mem::take(&mut batch)));
            bytes = 0;
        }
    }
    writes
}

impl RunRecords<'_> {
    /// `None` if a record of it is missing.
    pub(super) async fn pinned(&self, header: &RunHeader) -> Result<Option<Pinned>, StoreError> {
        let Some(found) = self.records.get(&keys::pinned(header.id)).await? else { return Ok(None) };
        let PinnedRecord {
            kind,
            name,
            digest,
            revisions,
            file_count,
            skipped,
            warnings,
            parts,
            room,
            personas,
            standards,
            board_changes,
        } = found.value;
        let mut files = Vec::new();
        for batch in self.records.walk(&keys::subject_files(header.id)).entries().await? {
            files.extend(batch.map_err(BadRecord::into_error)?.value);
        }
        let mut pieces = parts.iter().flat_map(|part| &part.pieces);
        let is_whole = files.len() == file_count
            && pieces.all(|piece| {
                files.get(piece.file).is_some_and(|file| file.text.get(piece.start..piece.end).is_some())
            })
            && header.plan.steps.iter().all(|step| step.part.is_some_and(|part| part < parts.len()));
        let subject = Subject { kind, name, digest, revisions, files, skipped, warnings };
        Ok(is_whole.then_some(Pinned { subject, parts, room, personas, standards, board_changes }))
    }
}
