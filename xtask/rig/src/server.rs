use std::net::TcpListener;
use std::thread::JoinHandle;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use tokio::sync::oneshot;

/// An HTTP server on a loopback port and a thread of its own. It stops when dropped.
pub struct Server {
    pub port: u16,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Port 0 picks a free one.
    pub fn start(routes: Router, port: u16) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).expect("bind a loopback port");
        listener.set_nonblocking(true).expect("make the listener non-blocking");
        let port = listener.local_addr().expect("read the port").port();
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().expect("start tokio");
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).expect("adopt the listener");
                let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
                tokio::spawn(axum::serve(listener, routes.layer(DefaultBodyLimit::disable())).into_future());
                stopped.await.ok();
            });
            runtime.shutdown_background();
        });
        Self { port, running: Some((stop, thread)) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}
