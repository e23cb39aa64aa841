//! The methods of the protocol, each passed on to the module that serves it.

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, CreateTaskResult,
        ErrorCode, GetPromptRequestParams, GetPromptResponse, GetTaskParams, GetTaskResult, Implementation,
        JsonObject, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
        PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
        ServerConfig, SubscribeRequestParams, UnsubscribeRequestParams, UpdateTaskParams,
    },
    service::RequestContext,
};
use squad_catalog::{Call, Handler, Tool};
use squad_core::{
    Casts, Error,
    conversation::Query,
    text::{comma_list, first_chars},
};
use tracing::Instrument;

use crate::{
    Server, Visitor, notes, personas,
    reply::{self, Reply},
    review_prompt, teams, workflows,
};

pub(crate) type Context = RequestContext<RoleServer>;

pub(crate) const UNKNOWN_TOOL: &str = "unknown_tool";

pub(crate) enum Answer {
    Reply(Reply),
    /// The client collects the reply later.
    Task(CreateTaskResult),
}

// Every request holds room for the largest of these futures, so the large ones are boxed.
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools();
        // An embedded server's personas are its system prompts, which callers have no need to read.
        let mut capabilities = if self.squad.runs().has_model() {
            tools.enable_tasks().build()
        } else {
            tools.enable_resources().enable_prompts().build()
        };
        if self.shared.options.notes {
            capabilities.resources.get_or_insert_default().subscribe =
                self.shared.options.has_one_client.then_some(true);
        }
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("squad-mcp", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let caller = self.visitor(&context)?.caller;
        let allowed = self.shared.offered.iter().filter(|(scope, _)| caller.has_scope(scope));
        Ok(ListToolsResult::with_all_items(allowed.map(|(_, tool)| tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let visitor = self.visitor(&context)?;
        let (Some(scope), Some(tool)) =
            (self.scope_of(&request.name), self.shared.catalog.tool(&request.name))
        else {
            return Err(self.no_such_tool(&request.name, &visitor));
        };
        if !visitor.caller.has_scope(scope) {
            return Err(ErrorData::invalid_request(format!("{} needs the scope {scope}", tool.id), None));
        }
        let arguments = request.arguments.unwrap_or_default();
        Ok(self.answer(tool, arguments, &visitor, &context).instrument(visitor.span.clone()).await)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let personas = self.visible_casts(&context).map(personas::resources);
        let resources = match self.shared.options.notes {
            true => {
                [personas.unwrap_or_default(), self.note_resources(&self.visitor(&context)?.caller).await?]
                    .concat()
            }
            false => personas?,
        };
        Ok(ListResourcesResult::with_all_items(resources))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let templates = match self.shared.options.notes {
            true => notes::templates(),
            false => self.visible_casts(&context).map(|_| Vec::new())?,
        };
        Ok(ListResourceTemplatesResult::with_all_items(templates))
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        self.subscribe_to_note(request.uri)
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        self.unsubscribe_from_note(&request.uri)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if self.shared.options.notes
            && (request.uri.starts_with(notes::SCHEME) || self.squad.runs().has_model())
        {
            return Box::pin(self.read_note_resource(&self.visitor(&context)?.caller, &request.uri))
                .await
                .map(Into::into);
        }
        personas::read(self.visible_casts(&context)?, &request.uri).map(Into::into)
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let casts = self.visible_casts(&context)?;
        let review = self.offers_review_prompt(casts).then(review_prompt::listed);
        Ok(ListPromptsResult::with_all_items(review.into_iter().chain(personas::prompts(casts)).collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let casts = self.visible_casts(&context)?;
        if request.name == review_prompt::NAME && self.offers_review_prompt(casts) {
            return Ok(review_prompt::prompt(&request, self.squad.reviews().reads_files()).into());
        }
        personas::prompt(casts, &request).map(Into::into)
    }

    async fn get_task(&self, request: GetTaskParams, context: Context) -> Result<GetTaskResult, ErrorData> {
        Box::pin(self.task(&self.visitor(&context)?.caller, &request.task_id)).await.map(GetTaskResult::new)
    }

    /// A run asks its client for nothing, so there is nothing to take from an update.
    async fn update_task(&self, request: UpdateTaskParams, context: Context) -> Result<(), ErrorData> {
        Box::pin(self.task(&self.visitor(&context)?.caller, &request.task_id)).await.map(drop)
    }

    async fn cancel_task(&self, request: CancelTaskParams, context: Context) -> Result<(), ErrorData> {
        Box::pin(self.cancel_run_of_task(&self.visitor(&context)?.caller, &request.task_id)).await
    }
}

impl Server {
    async fn answer(
        &self,
        tool: &Tool,
        arguments: JsonObject,
        visitor: &Visitor,
        context: &Context,
    ) -> CallToolResponse {
        tracing::debug!(tool = tool.id, "tool called");
        let (answer, ignored) = match tool.call(arguments) {
            Ok((call, ignored)) => (Box::pin(self.dispatch(tool, call, visitor, context)).await, ignored),
            Err(error) => (Err(error), Vec::new()),
        };
        let reply = match answer {
            Ok(Answer::Task(task)) => return CallToolResponse::Task(task),
            Ok(Answer::Reply(reply)) => reply,
            Err(error) => {
                reply::refusal(&error, visitor.caller.is_local(), self.shared.options.store_hint.as_deref())
            }
        };
        let answers_in_json = matches!(tool.handler, Handler::Workflow | Handler::Team)
            || (matches!(tool.handler, Handler::Query | Handler::Note | Handler::History) && !reply.is_error);
        let reply = reply.naming_ignored(&ignored);
        let reply = if answers_in_json {
            Reply { is_error: reply.is_error, ..Reply::data(reply.structured) }
        } else {
            reply
        };
        CallToolResponse::Complete(reply.into())
    }

    async fn dispatch(
        &self,
        tool: &Tool,
        call: Call,
        visitor: &Visitor,
        context: &Context,
    ) -> Result<Answer, Error> {
        let caller = &visitor.caller;
        let reply = match call {
            Call::Start(request) => return self.start(tool, *request, visitor, context).await,
            Call::Status(status) => self.status(status, visitor, context).await?,
            Call::Runs(find) => self.find_runs(find, caller).await?,
            Call::Ask(ask) => return self.ask(tool, ask, visitor, context).await,
            Call::Note(call) => self.note(call, caller, context).await?,
            Call::History(query) => self.history(query, caller).await?,
            Call::Continue(call) => self.resume(call, visitor, context).await?,
            Call::Cancel(cancel) => self.cancel(cancel, caller).await?,
            Call::Step(fetch) => self.step(fetch, caller).await?,
            Call::Persona(fetch) => personas::reply(self.squad.casts(), &fetch.role)?,
            Call::Render(render) => {
                let decks = self
                    .squad
                    .decks()
                    .ok_or_else(|| Error::Invalid("this server renders no decks".into()))?;
                let deck =
                    while_wanted(context, decks.render(caller, render.content_yaml, render.style_yaml))
                        .await?;
                reply::deck(&deck, &visitor.base_url)
            }
            Call::Query(query) => {
                let query = Query { traceparent: visitor.traceparent.clone(), ..query };
                Reply::data(serde_json::json!(
                    while_wanted(context, Box::pin(self.squad.conversations().ask(caller, query))).await?
                ))
            }
            Call::Workflow(call) => Reply::data(workflows::call(&self.squad, caller, call).await?),
            Call::Team(call) => {
                let (rooms, store_hint) =
                    (self.squad.rooms().of(caller).await, self.shared.options.store_hint.as_deref());
                Reply::data(teams::answer(&rooms, call, store_hint).await?)
            }
        };
        Ok(reply.into())
    }

    /// A cast that has a role of that name keeps its prompt.
    fn offers_review_prompt(&self, casts: &Casts) -> bool {
        self.scope_of("squad_step").is_some() && personas::find(casts, review_prompt::NAME).is_none()
    }

    fn visitor(&self, context: &Context) -> Result<Visitor, ErrorData> {
        (self.shared.identify)(&context.extensions)
            .ok_or_else(|| ErrorData::invalid_request("the caller is not signed in", None))
    }

    /// Personas are for clients that do the work themselves, and that may call some tool.
    fn visible_casts(&self, context: &Context) -> Result<&Casts, ErrorData> {
        let caller = self.visitor(context)?.caller;
        if self.squad.runs().has_model() {
            Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "this server has tools only", None))
        } else if self.scopes().iter().any(|scope| caller.has_scope(scope)) {
            Ok(self.squad.casts())
        } else {
            Err(ErrorData::invalid_request("reading personas needs the scope of a squad tool", None))
        }
    }

    fn no_such_tool(&self, name: &str, visitor: &Visitor) -> ErrorData {
        let yours = self.shared.offered.iter().filter(|(scope, _)| visitor.caller.has_scope(scope));
        let yours = comma_list(yours.map(|(_, tool)| &tool.name));
        match self.shared.catalog.tool(name) {
            Some(_) => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("{name} is not turned on in this server; you can call: {yours}"),
                None,
            ),
            None => ErrorData::invalid_params(
                format!("there is no tool `{}`; you can call: {yours}", first_chars(name, 64)),
                Some(serde_json::json!({ "code": UNKNOWN_TOOL })),
            ),
        }
    }
}

/// A call that waits in a queue leaves it when its client does.
async fn while_wanted<T>(
    context: &Context,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    context
        .ct
        .run_until_cancelled(work)
        .await
        .unwrap_or_else(|| Err(Error::refused("cancelled", "the call was cancelled")))
}

impl From<Reply> for CallToolResult {
    fn from(reply: Reply) -> Self {
        let mut result = Self::success(vec![rmcp::model::ContentBlock::text(reply.text)]);
        result.structured_content = Some(reply.structured);
        result.is_error = reply.is_error.then_some(true);
        result
    }
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self::Reply(reply)
    }
}
