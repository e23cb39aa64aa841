use reqwest::{Client, header::HeaderMap};
use rmcp::{
    ServiceError, ServiceExt,
    model::CallToolRequestParams,
    service::ClientInitializeError,
    transport::{
        DynamicTransportError, StreamableHttpClientTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use squad_ports::{Access, Finding, Source};

use crate::{Failure, MAX_MESSAGE_BYTES, cut, error_line, sse};

/// Calls each allow-listed tool that the server offers, and no other.
pub(crate) async fn read(
    client: &Client,
    source: &Source,
    headers: HeaderMap,
    question: &str,
    findings: &mut Vec<Finding>,
) -> Result<(), Failure> {
    let Access::Mcp { address, over_sse, tools, arguments, question_as } = &source.access else {
        return Ok(());
    };
    let server = if *over_sse {
        ().serve(sse::connect(client, address.url.parse()?, headers).await?).await.map_err(of_start)?
    } else {
        let config = StreamableHttpClientTransportConfig::with_uri(address.url.as_str())
            .custom_headers(headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect())
            .max_sse_event_size(MAX_MESSAGE_BYTES)
            .max_json_response_size(MAX_MESSAGE_BYTES);
        ().serve(StreamableHttpClientTransport::with_client(client.clone(), config))
            .await
            .map_err(of_start)?
    };
    let (offered, mut arguments) = (server.list_all_tools().await.map_err(of_call)?, arguments.clone());
    arguments.extend(question_as.clone().map(|name| (name, question.into())));
    for tool in tools {
        let call = async {
            let result = server
                .call_tool(CallToolRequestParams::new(tool.clone()).with_arguments(arguments.clone()))
                .await
                .map_err(of_call)?;
            let text = result
                .content
                .iter()
                .filter_map(|block| Some(block.as_text()?.text.as_str()))
                .collect::<Vec<_>>()
                .join("\n");
            let text = if text.trim().is_empty() { "(no text content)" } else { &text };
            if result.is_error == Some(true) { Err(Failure::from(text)) } else { Ok(cut(text, usize::MAX)) }
        };
        let text = if offered.iter().any(|offered| offered.name == *tool) {
            call.await.map_err(|failure| error_line(&*failure, address))
        } else {
            Err("not exposed by server".into())
        };
        findings.push(Finding { label: format!("{}:{tool}", source.label), text });
    }
    Ok(())
}

fn of_start(error: ClientInitializeError) -> Failure {
    match error {
        ClientInitializeError::TransportError { error, .. } => of_transport(error),
        other => other.into(),
    }
}

fn of_call(error: ServiceError) -> Failure {
    match error {
        ServiceError::TransportSend(error) => of_transport(error),
        other => other.into(),
    }
}

/// rmcp's transport errors do not give their source, and print as Rust type names.
fn of_transport(error: DynamicTransportError) -> Failure {
    match error.error.downcast::<StreamableHttpError<reqwest::Error>>().map(|error| *error) {
        Ok(StreamableHttpError::Client(cause)) => cause.into(),
        Ok(other) => other.into(),
        Err(other) => other,
    }
}
