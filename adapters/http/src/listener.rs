//! Accepting connections. `axum::serve` has no limit on the time that headers may take, so this is our own loop.

use std::{io, net::SocketAddr, pin::pin, time::Duration};

use axum::{Router, serve::Listener};
use futures::TryFutureExt;
use http_body_util::BodyExt;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use tokio::net::{TcpListener, TcpSocket};

use crate::connections::Connections;

/// Also how long an idle connection is kept.
const HEADER_TIME_LIMIT: Duration = Duration::from_secs(30);
/// Container platforms kill a process 30 s after they ask it to stop.
const DRAIN_TIME_LIMIT: Duration = Duration::from_secs(24);
/// What a connection buffers at most, which also bounds a request's headers.
const BUFFER_BYTES: usize = 64 * 1024;
/// With the usual 128, one tenant's burst fills the queue, and anyone's next connection waits a second to try again.
const BACKLOG: u32 = 4_096;

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows it would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves until `stop` completes, then lets the requests in hand finish.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    max_connections: usize,
    stop: impl Future<Output = ()>,
) {
    let draining = GracefulShutdown::new();
    let mut connections = Connections::new(max_connections);
    let mut stop = pin!(stop);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME_LIMIT).max_buf_size(BUFFER_BYTES);
    loop {
        let accept = async {
            let (stream, _) = Listener::accept(&mut listener).await;
            (stream, connections.admit().await)
        };
        let (stream, connection) = tokio::select! {
            accepted = accept => accepted,
            () = &mut stop => break,
        };
        drop(stream.set_nodelay(true));
        let evicted = connection.evicted.clone();
        let routes = TowerToHyperService::new(router.clone());
        let service = service_fn(move |request| {
            let busy = connection.busy();
            // A streamed answer is in hand until its body ends.
            routes.call(request).map_ok(|response| {
                response.map(|body| {
                    body.map_err(move |error| {
                        let _until_dropped = &busy;
                        error
                    })
                })
            })
        });
        tokio::spawn(
            evicted.run_until_cancelled_owned(
                draining.watch(http.serve_connection(TokioIo::new(stream), service)),
            ),
        );
    }
    drop(listener);
    if tokio::time::timeout(DRAIN_TIME_LIMIT, draining.shutdown()).await.is_err() {
        tracing::warn!("some requests were still open at the stop");
    }
}
