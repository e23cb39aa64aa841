use squad_ports::{RunId, Timestamp};

use crate::{
    Casting,
    conversation::{Exchange, History, Session, Unclaimed},
    storage::form::{stored_newtype, stored_struct},
};

stored_struct!(Session as SessionForm {
    history: History,
    #[serde(rename = "turn")]
    pending: Option<(RunId, Timestamp)>,
    pending_question: Option<String>,
    unclaimed: Option<Unclaimed>,
    owner: Option<String>,
});
stored_struct!(Unclaimed as UnclaimedForm { question: String, run: RunId, until: Timestamp });
stored_newtype!(History(Vec<Exchange>));
stored_struct!(Exchange as ExchangeForm { agent: Casting, question: String, answer: String, at: Timestamp });
