//! The index, what a run has recalled, and notes.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use squad_ports::{RunId, Timestamp};

use crate::{
    decision::Topic,
    memory::note::Passage,
    memory::{
        Card, Project, Recalled, Terms,
        note::{Note, NoteList},
    },
    storage::{
        Stored,
        form::{FormOf, stored_newtype, stored_struct},
    },
};

stored_newtype!(Project(String));
stored_struct!(Recalled as RecalledForm { text: Arc<str>, runs: Vec<RunId>, #[serde(default)] authors: Vec<String> });
stored_struct!(Note as NoteForm { content: String, etag: String, updated_at: Timestamp, #[serde(default)] passages: Vec<Passage> });
stored_struct!(Passage as PassageForm { author: Option<String>, lines: usize });
stored_newtype!(NoteList(BTreeMap<String, usize>));

/// Thousands are read at once, so it is kept short. Moments are in milliseconds, and a term is four bytes.
#[derive(Serialize, Deserialize)]
pub(crate) struct CardForm {
    run: RunId,
    revision: u64,
    created: i64,
    filed: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: FormOf<Option<Topic>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<RunId>,
    open: bool,
    #[serde(with = "crate::base64_text")]
    terms: Vec<u8>,
}

impl Stored for Card {
    type Form = CardForm;

    fn to_form(&self) -> CardForm {
        let Self { run, revision, created_at, filed_at, topic, follows, has_open_conditions, terms } = self;
        CardForm {
            run: *run,
            revision: *revision,
            created: created_at.as_millisecond(),
            filed: filed_at.as_millisecond(),
            topic: topic.to_form(),
            follows: *follows,
            open: *has_open_conditions,
            terms: Vec::from_iter(terms.0.iter().map(|term| term.to_be_bytes())).into_flattened(),
        }
    }

    fn from_form(CardForm { run, revision, created, filed, topic, follows, open, terms }: CardForm) -> Self {
        let [created_at, filed_at] =
            [created, filed].map(|moment| Timestamp::from_millisecond(moment).unwrap_or_default());
        Self {
            run,
            revision,
            created_at,
            filed_at,
            topic: Stored::from_form(topic),
            follows,
            has_open_conditions: open,
            terms: Terms(terms.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect()),
        }
    }
}
