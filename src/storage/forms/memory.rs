//! The index, what a run has recalled, and notes.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use squad_ports::{RunId, Timestamp};

use crate::{
    decision::Topic,
    memory::{
        Card, Project, Recalled, Terms,
        note::{Note, NoteList},
    },
    storage::{
        Stored,
        form::{stored_newtype, stored_struct},
    },
};

stored_newtype!(Project(String));
stored_struct!(Recalled as RecalledForm { text: Arc<str>, runs: Vec<RunId> });
stored_struct!(Note as NoteForm { content: String, etag: String, updated_at: Timestamp });
stored_newtype!(NoteList(BTreeMap<String, usize>));

stored_struct!(Card as CardForm {
    run: RunId,
    revision: u64,
    created_at: Timestamp,
    filed_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<Topic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<RunId>,
    #[serde(rename = "open")]
    has_open_conditions: bool,
    terms: Terms,
});

/// Four bytes a term, in base64.
#[derive(Serialize, Deserialize)]
pub(crate) struct TermsForm(#[serde(with = "crate::base64_text")] Vec<u8>);

impl Stored for Terms {
    type Form = TermsForm;

    fn to_form(&self) -> TermsForm {
        TermsForm(self.0.iter().flat_map(|term| term.to_be_bytes()).collect())
    }

    fn from_form(TermsForm(bytes): TermsForm) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect())
    }
}
