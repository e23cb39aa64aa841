//! What a run keeps of its board.

use std::sync::Arc;

use jiff::civil::Date;

use crate::{
    Role,
    board::{AppliedBoard, Citation, Origin, Standard, Waiver},
    review::Place,
    storage::form::stored_struct,
};

stored_struct!(AppliedBoard as AppliedBoardForm { origin: Origin, standards: Vec<String>, waivers: Vec<Waiver> });
stored_struct!(Origin as OriginForm { name: String, digest: String });
stored_struct!(Waiver as WaiverForm { id: String, why: String, until: Date });
stored_struct!(Standard as StandardForm { path: String, text: Arc<str>, seats: Vec<Role> });
stored_struct!(Citation as CitationForm { path: String, place: Place });
