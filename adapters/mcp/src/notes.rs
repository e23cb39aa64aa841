//! Notes, as tools and as resources.

use std::{
    collections::BTreeSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use rmcp::{
    ErrorData,
    model::{
        ErrorCode, ReadResourceResult, Resource, ResourceContents, ResourceTemplate,
        ResourceUpdatedNotificationParam,
    },
};
use serde_json::{Value, json};
use squad_catalog::call::{NoteCall, NoteItem};
use squad_core::{
    Caller, Error,
    memory::{
        Project, READ_SCOPE, WriteOutcome,
        note::{MAX_ITEMS, MAX_NOTES, NoteName},
    },
    text::first_chars,
};

use crate::{
    Server,
    handler::Context,
    reply::{self, Reply},
};

pub(crate) const SCHEME: &str = "squad-memory://";
const MARKDOWN: &str = "text/markdown";

/// The addresses of the notes that the one client wants to hear of.
#[derive(Default)]
pub(crate) struct Subscriptions(Mutex<BTreeSet<String>>);

impl Subscriptions {
    fn lock(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn templates() -> Vec<ResourceTemplate> {
    let template = |(path, name)| {
        ResourceTemplate::new(format!("{SCHEME}{{project}}/{path}"), name).with_mime_type(MARKDOWN)
    };
    [("history/{agent}", "An agent's history"), ("repo-memory/{name}", "A note on a repository")]
        .map(template)
        .into()
}

fn name_at(uri: &str) -> Result<NoteName, ErrorData> {
    uri.strip_prefix(SCHEME).and_then(|name| name.parse().ok()).ok_or_else(no_such_note)
}

fn no_such_note() -> ErrorData {
    ErrorData::invalid_params("there is no such note; resources/list gives their addresses", None)
}

fn store_failure(error: &Error) -> ErrorData {
    ErrorData::internal_error(reply::refusal(error, false, None).text, None)
}

impl Server {
    pub(crate) async fn note(
        &self,
        call: NoteCall,
        caller: &Caller,
        context: &Context,
    ) -> Result<Reply, Error> {
        match call {
            NoteCall::Read { project, path } => {
                let name = NoteName::new(project.parse()?, &path)?;
                let note = self.squad.notes().read(caller, &name).await?;
                Ok(Reply::data(json!({
                    "project": name.project, "path": name.path(), "content": note.content, "etag": note.etag,
                    "updatedAt": note.updated_at.as_millisecond(),
                })))
            }
            NoteCall::Write { project, path, content, expected_etag } => {
                let project: Project = project.parse()?;
                let (name, outcome) = self
                    .write_note(&project, NoteItem { path, content, expected_etag }, caller, context)
                    .await?;
                Ok(match outcome {
                    WriteOutcome::Written { etag } => {
                        Reply::data(json!({ "project": project, "path": name.path(), "etag": etag }))
                    }
                    WriteOutcome::Conflict { current } => conflict(current),
                })
            }
            NoteCall::Sync { items, .. } if items.len() > MAX_ITEMS => Err(Error::Invalid(format!(
                "`items` holds at most {MAX_ITEMS} notes; send the rest in another call"
            ))),
            NoteCall::Sync { project, items } => {
                let project: Project = project.parse()?;
                let mut results = Vec::new();
                for item in items {
                    results.push(self.sync_note(&project, item, caller, context).await);
                }
                Ok(Reply::data(json!({ "project": project, "results": results })))
            }
        }
    }

    async fn sync_note(&self, project: &Project, item: Value, caller: &Caller, context: &Context) -> Value {
        let path = first_chars(item["path"].as_str().unwrap_or_default(), 300);
        let written = match serde_json::from_value(item) {
            Ok(item) => self.write_note(project, item, caller, context).await,
            Err(_) => Err(Error::Invalid(
                "an item has `path` and `content`, and perhaps `expectedEtag`, each as text".into(),
            )),
        };
        match written {
            Ok((_, WriteOutcome::Written { etag })) => json!({ "path": path, "ok": true, "etag": etag }),
            Ok((_, WriteOutcome::Conflict { current })) => {
                json!({ "path": path, "ok": false, "conflict": true, "currentEtag": current })
            }
            Err(error) => {
                json!({ "path": path, "ok": false, "message": reply::refusal(&error, caller.is_local(), None).text })
            }
        }
    }

    async fn write_note(
        &self,
        project: &Project,
        item: NoteItem,
        caller: &Caller,
        context: &Context,
    ) -> Result<(NoteName, WriteOutcome), Error> {
        let name = NoteName::new(project.clone(), &item.path)?;
        let expected = item.expected_etag.as_deref().map(str::trim).filter(|etag| !etag.is_empty());
        let outcome = self.squad.notes().write(caller, &name, &item.content, expected).await?;
        let uri = format!("{SCHEME}{name}");
        if matches!(outcome, WriteOutcome::Written { .. }) && self.shared.subscriptions.lock().contains(&uri)
        {
            drop(context.peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await);
        }
        Ok((name, outcome))
    }

    /// None for a caller who may not read them.
    pub(crate) async fn note_resources(&self, caller: &Caller) -> Result<Vec<Resource>, ErrorData> {
        if !caller.has_scope(READ_SCOPE) {
            return Ok(Vec::new());
        }
        let names = self.squad.notes().names(caller).await.map_err(|error| store_failure(&error))?;
        Ok(names
            .iter()
            .map(|name| Resource::new(format!("{SCHEME}{name}"), name.to_string()).with_mime_type(MARKDOWN))
            .collect())
    }

    pub(crate) async fn read_note_resource(
        &self,
        caller: &Caller,
        uri: &str,
    ) -> Result<ReadResourceResult, ErrorData> {
        if !caller.has_scope(READ_SCOPE) {
            return Err(ErrorData::invalid_request(
                format!("reading notes needs the scope {READ_SCOPE}"),
                None,
            ));
        }
        match self.squad.notes().read(caller, &name_at(uri)?).await {
            Ok(note) => Ok(ReadResourceResult::new(vec![
                ResourceContents::text(note.content, uri).with_mime_type(MARKDOWN),
            ])),
            Err(error @ Error::Store(_)) => Err(store_failure(&error)),
            Err(_) => Err(no_such_note()),
        }
    }

    pub(crate) fn subscribe_to_note(&self, uri: String) -> Result<(), ErrorData> {
        let mut subscriptions = self.subscriptions()?;
        name_at(&uri)?;
        if subscriptions.len() >= MAX_NOTES {
            return Err(ErrorData::invalid_params(
                format!("at most {MAX_NOTES} notes can be subscribed to"),
                None,
            ));
        }
        subscriptions.insert(uri);
        Ok(())
    }

    pub(crate) fn unsubscribe_from_note(&self, uri: &str) -> Result<(), ErrorData> {
        self.subscriptions()?.remove(uri);
        Ok(())
    }

    fn subscriptions(&self) -> Result<MutexGuard<'_, BTreeSet<String>>, ErrorData> {
        let options = &self.shared.options;
        (options.notes && options.has_one_client).then(|| self.shared.subscriptions.lock()).ok_or_else(|| {
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "this server sends no notice of changes", None)
        })
    }
}

fn conflict(current: Option<String>) -> Reply {
    let why = match &current {
        Some(etag) => format!(
            "nothing was written: the note has changed, and its etag is now {etag}; read it again, and merge"
        ),
        None => "nothing was written: there is no such note; leave out `expectedEtag` to create it".into(),
    };
    let mut reply = reply::refusal(&Error::refused("memory_conflict", why), false, None);
    reply.structured["conflict"] = true.into();
    reply.structured["currentEtag"] = current.into();
    reply
}
