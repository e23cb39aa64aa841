//! From the fragments of calls that run side by side to one text that only grows.

use std::{
    collections::HashMap,
    pin::Pin,
    sync::{Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, ready},
};

use futures::Stream;
use squad_core::{
    Caller, Remark, Squad,
    run::Run,
    views::artifact::{artifact, artifact_so_far},
};
use squad_ports::{Event, Observer, RunId, TenantId};
use tokio::{
    sync::{mpsc, watch},
    task::JoinHandle,
};

use super::{Error, Response, TraceEvent, trace};

/// Sent when a call broke off and is made again, because text that has been sent cannot be taken back.
const RESTART: &str = "\n\n[The model's answer broke off and starts again.]\n\n";

/// One piece of a streamed response.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// It follows the earlier pieces, and never replaces them.
    pub text: String,
}

/// A stream whose texts join to the response's. An error, if there is one, is its last item.
pub struct Updates {
    updates: mpsc::UnboundedReceiver<Update>,
    work: Option<JoinHandle<Result<Response, Error>>>,
    ending: Option<Result<Response, Error>>,
}

impl Updates {
    pub(super) fn new(
        updates: mpsc::UnboundedReceiver<Update>,
        work: JoinHandle<Result<Response, Error>>,
    ) -> Self {
        Self { updates, work: Some(work), ending: None }
    }

    /// Reads to the end, and gives the whole response with its verdict and cost.
    pub async fn finish(mut self) -> Result<Response, Error> {
        while futures::StreamExt::next(&mut self).await.is_some() {}
        self.ending.unwrap_or_else(|| Ok(Response::default()))
    }
}

impl Stream for Updates {
    type Item = Result<Update, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(update) = ready!(self.updates.poll_recv(context)) {
            return Poll::Ready(Some(Ok(update)));
        }
        let Some(work) = &mut self.work else { return Poll::Ready(None) };
        let ending = ready!(Pin::new(work).poll(context))
            .unwrap_or_else(|error| Err(Error::new("internal_error", error)));
        self.work = None;
        Poll::Ready(self.ending.insert(ending).as_ref().err().cloned().map(Err))
    }
}

/// The text so far of each call in flight, by step.
type Drafts = watch::Sender<HashMap<usize, String>>;

/// Hears the events of an agent's runs, and passes them to its streams and its trace callback.
#[derive(Default)]
pub(super) struct Relay {
    pub on_trace: Option<trace::Callback>,
    drafts: Mutex<HashMap<RunId, Drafts>>,
}

impl Observer for Relay {
    fn observe(&self, _: &TenantId, run: RunId, event: &Event<'_>) {
        match event {
            Event::Dispatched { call, .. } => {
                self.drafts().entry(run).or_default().send_modify(|drafts| drop(drafts.remove(&call.step)))
            }
            Event::Fragment { call, text } => self
                .drafts()
                .entry(run)
                .or_default()
                .send_modify(|drafts| drafts.entry(call.step).or_default().push_str(text)),
            Event::Left { .. } => drop(self.drafts().remove(&run)),
            _ => {}
        }
        self.trace_event(event);
    }
}

impl Relay {
    /// Follows the run to its end, or cancels it once nobody reads `sender` any more.
    pub(super) async fn stream(
        &self,
        squad: &Squad,
        caller: &Caller,
        started: Run,
        sender: &mpsc::UnboundedSender<Update>,
    ) -> Result<Run, squad_core::Error> {
        let id = started.id();
        let (states, mut state) = watch::channel(started.clone());
        let mut drafts = self.drafts().entry(id).or_default().subscribe();
        let mut sent = String::new();
        let mut send = |text: String| {
            let fresh = match text.strip_prefix(&sent) {
                Some(more) => more.to_owned(),
                None if sent.starts_with(&text) => return,
                None => {
                    let shared = text.bytes().zip(sent.bytes()).take_while(|(a, b)| a == b).count();
                    format!(
                        "{RESTART}{}",
                        &text[text[..text.floor_char_boundary(shared)]
                            .rfind("\n## ")
                            .map_or(0, |at| at + 1)..]
                    )
                }
            };
            sent = text;
            if !fresh.is_empty() {
                sender.send(Update { text: fresh }).ok();
            }
        };
        let following =
            squad.runs().follow(caller, started, None, |run| drop(states.send_replace(run.clone())));
        let relaying = async {
            loop {
                send(artifact_so_far(&state.borrow_and_update(), &drafts.borrow_and_update()));
                tokio::select! {
                    () = sender.closed() => return,
                    Ok(()) = drafts.changed() => {}
                    Ok(()) = state.changed() => {}
                }
            }
        };
        // The cancel comes once `following` is dropped, since that may hold a lock which the cancel needs.
        let ended = tokio::select! {
            ended = following => ended,
            () = relaying => squad.runs().cancel(caller, id, Remark::default()).await,
        };
        self.drafts().remove(&id);
        ended.inspect(|run| send(full_text(run)))
    }

    pub(super) fn trace(&self, event: impl FnOnce() -> TraceEvent) {
        if let Some(callback) = &self.on_trace {
            drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| callback(&event()))));
        }
    }

    fn drafts(&self) -> MutexGuard<'_, HashMap<RunId, Drafts>> {
        self.drafts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The artifact, and what its reader must be told.
pub(super) fn full_text(run: &Run) -> String {
    run.header.plan.notes.iter().fold(artifact(run), |text, note| format!("{text}\n\n> {note}"))
}
