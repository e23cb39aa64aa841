//! One attempt at a step: its datasources are read, its model is called, and observers are told.

use std::{fmt::Display, sync::Arc};

use squad_ports::{Call, Completion, Datasource, Event, Finding, Fragments, ModelError, TenantId};

use super::{models::Models, observers::Observers};
use crate::{
    Persona, prompt,
    review::AnswerChecker,
    run::{Attempt, Run, commands::settle::Returned},
};

#[derive(Clone)]
pub(super) struct Calls {
    pub models: Arc<Models>,
    pub datasource: Option<Arc<dyn Datasource>>,
    pub checker: AnswerChecker,
    pub observers: Observers,
}

/// What stops an attempt before the model is called costs nothing.
fn refused(why: impl Display) -> ModelError {
    ModelError::Refused(why.to_string())
}

impl Calls {
    pub(super) async fn make(self, tenant: TenantId, run: Run, attempt: Attempt) -> Returned {
        let mut gaps = Vec::new();
        let result = self.complete(&tenant, &run, &attempt, &mut gaps).await;
        let checked = match &result {
            Ok(answer) => self.checker.check(&tenant, &run, attempt.step, &answer.text, answer.finish).await,
            Err(_) => None,
        };
        Returned { result, gaps, checked }
    }

    async fn complete(
        &self,
        tenant: &TenantId,
        run: &Run,
        attempt: &Attempt,
        gaps: &mut Vec<String>,
    ) -> Result<Completion, ModelError> {
        let step = run.step(attempt.step);
        let backend = self.models.backend().map_err(refused)?;
        let terms = self.models.terms(&run.header).map_err(refused)?;
        let model = terms.model(step);
        let persona = &*run.persona(attempt.step, terms.cast).map_err(refused)?;

        let findings = self.read_sources(tenant, run, persona).await;
        *gaps = prompt::gaps(&persona.sources, &findings);
        let request =
            prompt::call_for(run, attempt.step, terms.cast, model.max_output_tokens, Some(&findings))
                .map_err(refused)?;
        if self.observers.is_empty() {
            return backend.complete(request, Fragments::default()).await;
        }

        let id = run.id();
        let call = Arc::new(Call {
            id: format!("{id}/{}/{}", attempt.step, attempt.revision),
            step: attempt.step,
            role: step.casting.role.to_string(),
            persona: persona.name.clone(),
            description: persona.description.clone(),
            backend: model.backend_id,
            model: model.name.name.clone(),
        });
        let fragments = {
            let observers = self.observers.clone();
            let tenant = tenant.clone();
            let call = call.clone();
            Fragments::to(move |text| observers.notify(&tenant, id, &Event::Fragment { call: &call, text }))
        };
        self.observers.notify(tenant, id, &Event::Dispatched { call: &call, prompt: &request.user });
        let result = backend.complete(request, fragments).await;
        self.observers.notify(tenant, id, &Event::Answered { call: &call, result: &result });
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
