//! The commands that keep running: stdio, `serve` and `worker`.

use anyhow::Result;

use crate::wiring::{Purpose, Wiring};

pub(super) async fn stdio(wiring: &Wiring) -> Result<()> {
    tracing::debug!(personas = wiring.casts.default.personas.len(), "serving MCP on stdio");
    Ok(squad_protocol::serve_stdio(wiring.stdio_server()?).await?)
}

#[cfg(feature = "http")]
pub(super) async fn http(wiring: &Wiring) -> Result<()> {
    use anyhow::Context;

    let crate::wiring::Service { router, squad, trial } = wiring.service()?;
    check_store_at_start(&squad).await?;
    serve_metrics(wiring, &squad)?;
    let wanted = wiring.settings.http.address();
    let stop = stop_signal();
    let listener = squad_http::listen(wanted)
        .with_context(|| format!("cannot listen on {wanted}; set PORT to a free port"))?;
    let address = listener.local_addr()?;
    let mode = if squad.runs().has_model() { "embedded" } else { "delegated" };
    tracing::info!(mode, pipeline = wiring.settings.http.pipeline(), "listening on http://{address}");
    price_notice(wiring).inspect(|notice| tracing::warn!("{notice}"));
    if let Some(tokens) = trial {
        super::terminal::show(&trial_banner(address, &tokens, squad.runs().has_model()))?;
    }

    let (stopping, stop_listening) = tokio::sync::oneshot::channel();
    let serving =
        squad_http::serve(listener, router, crate::wiring::open_files::max_inbound_connections(), async {
            drop(stop_listening.await)
        });
    let working = async {
        if squad.policy().adopts_runs {
            squad.work(wiring.settings.worker.interval).await;
        }
    };
    let stopper = async {
        stop.await;
        tracing::info!("stopping: finishing the calls in flight and handing runs back");
        stopping.send(()).ok();
        squad.stop().await;
    };
    // A sweep that hangs on the store must not outlast the stop.
    tokio::select! {
        _ = async { tokio::join!(serving, stopper) } => {}
        () = async { working.await; std::future::pending().await } => {}
    }
    wiring.flush_traces();
    Ok(())
}

#[cfg(not(feature = "http"))]
pub(super) async fn http(_: &Wiring) -> Result<()> {
    Err(crate::wiring::absent::lacks("http", "`serve`"))
}

#[cfg(feature = "http")]
fn trial_banner(
    address: std::net::SocketAddr,
    tokens: &crate::wiring::TrialTokens,
    has_model: bool,
) -> String {
    let server = serde_json::json!({
        "type": "http",
        "url": format!("http://{address}/mcp"),
        "headers": { "Authorization": format!("Bearer {}", tokens.caller) },
    });
    // A fragment is never sent to a server, so this token reaches no log.
    let console = if cfg!(feature = "console") {
        format!("Console: http://{address}/console#token={}\n", tokens.operator)
    } else {
        String::new()
    };
    let model = if has_model {
        "squad_run waits for your approval: `squad-mcp runs list`, then `squad-mcp runs approve RUN_ID`."
    } else {
        "No model is set, so the tools return charters for your client's own model to follow.\n\
         To have the squad do the work, pass --model, or set SQUAD_MCP_MODEL_ENDPOINT and SQUAD_MCP_MODEL_DEPLOYMENT."
    };
    format!(
        "squad-mcp local trial at http://{address}, for this machine only. Its tokens last until it stops.\n\n\
         Paste this into your MCP client's configuration (VS Code calls the top key \"servers\"):\n\n{:#}\n\n\
         Operator token, for the admin API; keep it from the client: {}\n{console}\n{model}",
        serde_json::json!({ "mcpServers": { "squad": server } }),
        tokens.operator,
    )
}

pub(super) async fn worker(wiring: &Wiring, once: bool) -> Result<()> {
    let squad = wiring.squad(Purpose::Drive)?;
    let stop = stop_signal();
    squad.runs().require_model()?;
    check_store_at_start(&squad).await?;
    serve_metrics(wiring, &squad)?;
    price_notice(wiring).inspect(|notice| tracing::warn!("{notice}"));
    tracing::info!("worker started");
    let worked = tokio::select! {
        worked = squad.work_once(), if once || wiring.settings.worker.once => worked,
        () = squad.work(wiring.settings.worker.interval), if !(once || wiring.settings.worker.once) => Ok(()),
        () = stop => Ok(()),
    };
    squad.stop().await;
    wiring.flush_traces();
    Ok(worked?)
}

/// In the background, until the process ends, so that its probes still pass while it stops.
#[cfg(feature = "http")]
fn serve_metrics(wiring: &Wiring, squad: &squad_core::Squad) -> Result<()> {
    use anyhow::Context;

    const MAX_CONNECTIONS: usize = 16;
    let Some(wanted) = wiring.settings.http.metrics_address else { return Ok(()) };
    let listener = squad_http::listen(wanted)
        .with_context(|| format!("cannot listen on {wanted}; give SQUAD_MCP_METRICS_ADDRESS a free port"))?;
    tracing::info!("metrics are at http://{}/metrics", listener.local_addr()?);
    let router = squad_http::metrics_router(squad.clone(), wiring.metrics.clone());
    tokio::spawn(squad_http::serve(listener, router, MAX_CONNECTIONS, std::future::pending()));
    Ok(())
}

#[cfg(not(feature = "http"))]
fn serve_metrics(wiring: &Wiring, _: &squad_core::Squad) -> Result<()> {
    let lacking = || crate::wiring::absent::lacks("http", "SQUAD_MCP_METRICS_ADDRESS");
    wiring.settings.http.metrics_address.map_or(Ok(()), |_| Err(lacking()))
}

/// A store that cannot be opened stops the start. One that is away or full may recover, and `/ready` says so meanwhile.
async fn check_store_at_start(squad: &squad_core::Squad) -> Result<()> {
    match tokio::time::timeout(std::time::Duration::from_secs(5), squad.storage().check()).await {
        Ok(Ok(())) => {}
        Ok(Err(error @ squad_ports::StoreError::Unreadable(_))) => return Err(error.into()),
        Ok(Err(error)) => tracing::warn!("{error}"),
        Err(_) => tracing::warn!("the store does not answer"),
    }
    Ok(())
}

pub(super) fn price_notice(wiring: &Wiring) -> Option<String> {
    super::models::price_notice(&super::models::all(wiring), wiring)
}

/// Completes on Ctrl-C or SIGTERM. It listens from the moment that it is called.
#[cfg(unix)]
pub(super) fn stop_signal() -> impl Future<Output = ()> {
    use tokio::signal::unix::{SignalKind, signal};

    let signals = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()));
    async {
        let (Ok(mut interrupt), Ok(mut terminate)) = signals else { return std::future::pending().await };
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(not(unix))]
pub async fn stop_signal() {
    drop(tokio::signal::ctrl_c().await);
}
