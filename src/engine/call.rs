//! One attempt at a step: its datasources are read, its model is called in its turn, and observers are told.

use std::{
    fmt::Display,
    sync::{Arc, Mutex, PoisonError},
};

use sha2::{Digest, Sha256};
use squad_ports::{
    Call, Clock, Datasource, Event, Finding, Fragments, ModelError, TenantId,
    provider::{ModelProvider, Prompt, ProviderError, Reply},
};
use tokio_util::sync::DropGuard;

use super::{models::Models, observers::Observers, warming::Warming};
use crate::{
    Persona, prompt,
    review::AnswerChecker,
    run::{Attempt, CallRecord, Run, commands::settle::Returned, window},
    sync::Shutdown,
};

#[derive(Clone)]
pub(super) struct Calls {
    pub models: Arc<Models>,
    pub datasource: Option<Arc<dyn Datasource>>,
    pub checker: AnswerChecker,
    pub observers: Observers,
    pub clock: Arc<dyn Clock>,
    pub shutdown: Shutdown,
}

/// What stops an attempt before the model is called costs nothing.
fn refused(why: impl Display) -> ProviderError {
    ModelError::Refused(why.to_string()).into()
}

impl Calls {
    pub(super) async fn make(
        self,
        tenant: TenantId,
        run: Run,
        attempt: Attempt,
        warming: Arc<Warming>,
    ) -> Returned {
        let made = self.complete(&tenant, &run, &attempt, &warming).await;
        let mut returned = made.unwrap_or_else(|error| Returned::plain(Err(error)));
        if let (Ok(Reply { completion, .. }), None) = (&returned.result, &returned.truncation) {
            returned.checked = Box::pin(self.checker.check(
                &tenant,
                &run,
                attempt.step,
                &completion.text,
                completion.finish,
            ))
            .await;
        }
        returned
    }

    async fn complete(
        &self,
        tenant: &TenantId,
        run: &Run,
        attempt: &Attempt,
        warming: &Warming,
    ) -> Result<Returned, ProviderError> {
        let step = run.step(attempt.step);
        let terms = self.models.terms(&run.header).map_err(refused)?;
        let provider = self.models.provider(&step.model).ok_or_else(|| refused("its model is not set"))?;
        let model = terms.policy.model(step);
        let persona = &*run.persona(attempt.step, terms.cast).map_err(refused)?;

        let findings = self.read_sources(tenant, run, persona).await;
        let mut prompt = terms.next_prompt(run, attempt.step, Some(&findings)).map_err(refused)?;
        // Findings that are shorter than their room leave more of the window, but no more is reserved.
        prompt.max_output_tokens = prompt.max_output_tokens.min(attempt.worst_case.tokens.output as u32);

        let turn = async {
            let first = warming.take_turn(step, &prompt, model, &*self.clock).await;
            (first, self.models.place_at(model).await)
        };
        let (first, _place) = tokio::select! {
            biased;
            turn = turn => turn,
            () = self.shutdown.begun.cancelled() => {
                let message = "the process stopped before this call's turn came".into();
                return Err(ModelError::Busy { message, retry_after: None }.into());
            }
        };
        let call = Call {
            id: format!("{}/{}/{}", run.id(), attempt.step, attempt.revision),
            step: attempt.step,
            role: step.casting.role.to_string(),
            persona: persona.name.clone(),
            description: persona.description.clone(),
            backend: provider.id(),
            model: provider.model().name,
        };
        let record =
            CallRecord { model: call.model.clone(), prompt_digest: digest(&prompt), ..CallRecord::default() };
        let result = self.ask(provider, &prompt, first, tenant, run, Arc::new(call)).await;
        let read = result.as_ref().ok().and_then(|reply| reply.completion.tokens);
        Ok(Returned {
            call: record,
            gaps: prompt::gaps(&persona.sources, &findings),
            truncation: read.and_then(|tokens| window::truncation(&prompt, tokens.input, model)),
            ..Returned::plain(result)
        })
    }

    /// `first` is dropped at the first sign that the model has read the prompt.
    async fn ask(
        &self,
        provider: &dyn ModelProvider,
        prompt: &Prompt,
        first: Option<DropGuard>,
        tenant: &TenantId,
        run: &Run,
        call: Arc<Call>,
    ) -> Result<Reply, ProviderError> {
        let id = run.id();
        let fragments = {
            let first = Mutex::new(first);
            let observers = self.observers.clone();
            let tenant = tenant.clone();
            let call = call.clone();
            Fragments::to(move |text| {
                first.lock().unwrap_or_else(PoisonError::into_inner).take();
                if !text.is_empty() {
                    observers.notify(&tenant, id, &Event::Fragment { call: &call, text });
                }
            })
        };
        self.observers.notify(tenant, id, &Event::Dispatched { call: &call, prompt: &prompt.data });
        let result = provider.answer(prompt, &fragments).await;
        if !self.observers.is_empty() {
            let result = result.clone().map(|reply| reply.completion).map_err(ModelError::from);
            self.observers.notify(tenant, id, &Event::Answered { call: &call, result: &result });
        }
        result
    }

    async fn read_sources(&self, tenant: &TenantId, run: &Run, persona: &Persona) -> Vec<Finding> {
        match &self.datasource {
            Some(datasource) if !persona.sources.is_empty() => {
                datasource.collect(tenant, &persona.sources, run.brief.request()).await
            }
            _ => Vec::new(),
        }
    }
}

/// Of the system message, a blank line and the user message.
fn digest(prompt: &Prompt) -> String {
    let hash =
        Sha256::new().chain_update(&prompt.rules).chain_update("\n\n").chain_update(prompt.user_message());
    format!("sha256:{}", hex::encode(hash.finalize()))
}
