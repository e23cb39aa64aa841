//! The download of a deck that this service keeps itself. The signed link stands in for a token.

use axum::{
    extract::State,
    http::{Uri, header},
    response::IntoResponse,
};
use squad_ports::PPTX_CONTENT_TYPE;

use crate::{Problem, Shared};

pub(crate) async fn download(State(app): State<Shared>, uri: Uri) -> Result<impl IntoResponse, Problem> {
    let deck = match app.squad.decks() {
        Some(decks) => decks.fetch(uri.path_and_query().map_or("", |link| link.as_str())).await?,
        None => None,
    };
    let deck = deck.ok_or_else(|| {
        Problem::forbidden("link_not_valid", "this link has expired or was changed; render the deck again")
    })?;
    Ok((
        [
            (header::CONTENT_TYPE, PPTX_CONTENT_TYPE),
            (header::CONTENT_DISPOSITION, "attachment; filename=\"deck.pptx\""),
        ],
        deck,
    ))
}
