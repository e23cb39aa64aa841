//! What a review pins, and the readings of its answers.

use std::collections::BTreeMap;

use squad_ports::workspace::{Revisions, Skipped};

use crate::{
    board::{Citation, Standard},
    review::{
        Challenge, Check, Flaw, Kind, Part, Piece, Place, Raised, Recheck, Room, Ruling, SeatAnswer, Served,
        Severity,
    },
    storage::{
        form::{stored_enum, stored_newtype, stored_struct},
        runs::PinnedRecord,
    },
};

stored_struct!(PinnedRecord as PinnedForm {
    kind: Kind,
    name: String,
    digest: String,
    revisions: Option<Revisions>,
    file_count: usize,
    skipped: Vec<Skipped>,
    warnings: Vec<String>,
    parts: Vec<Part>,
    room: Room,
    personas: BTreeMap<String, String>,
    standards: Option<Vec<Standard>>,
    #[serde(default)]
    board_changes: Vec<String>,
});
stored_enum!(Kind as KindForm { Change = "change", Document = "document" });
stored_struct!(Part as PartForm { pieces: Vec<Piece> });
stored_struct!(Piece as PieceForm { file: usize, start: usize, end: usize });
stored_struct!(Room as RoomForm { overview: usize, follow_up: usize });

stored_struct!(SeatAnswer as SeatAnswerForm {
    summary: String,
    findings: Vec<Raised>,
    flaw: Option<Flaw>,
    served: Vec<Served>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier: Vec<Recheck>,
    is_last: bool,
});
stored_newtype!(Served(String));
stored_enum!(Flaw as FlawForm { CutOff = "cut_off", NoFindings = "no_findings", UnclearFinding = "unclear_finding" });
stored_struct!(Raised as RaisedForm {
    id: String,
    severity: Severity,
    title: String,
    why: String,
    fix: String,
    path: String,
    check: Check,
    standard: Option<Citation>,
});
stored_enum!(Severity as SeverityForm { Note = "note", Condition = "condition", Blocker = "blocker" });
stored_enum!(Check as CheckForm {
    Quoted(place: Place) = "quoted",
    Omission = "omission",
    NotFound(claimed: String) = "not_found",
});
stored_struct!(Place as PlaceForm {
    line: u32,
    end_line: u32,
    quote: String,
    excerpt: String,
    removed_before: Option<u32>,
    section: Option<String>,
    #[serde(default)]
    takes_id: bool,
});

stored_struct!(Ruling as RulingForm { id: String, challenge: Challenge, why: String });
stored_enum!(Challenge as ChallengeForm {
    Upheld = "upheld",
    Silent = "silent",
    Refuted { path: String, place: Place } = "refuted",
    Unproven = "unproven",
    Duplicate { of: String } = "duplicate",
});
