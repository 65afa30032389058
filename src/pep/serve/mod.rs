//! The hook's decisions over HTTP. The server keeps nothing between requests.
//!
//! This process only moves bytes. Events are parsed and judged in worker processes, because a thread
//! that overflows its stack or never finishes cannot be stopped without stopping everything.

mod http;
mod metrics;
mod notice;
mod policy;
mod pool;
mod recorder;
mod tokens;
pub mod worker;

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use self::http::Service;
use self::notice::say;
use self::policy::Policies;
use self::pool::Pool;
use self::tokens::Tokens;
use crate::host::Failure;

/// Further connections wait in the listener's queue.
const MAX_CONNECTIONS: usize = 8192;
/// For the workers' pipes, the table and the log.
const SPARE_DESCRIPTORS: usize = 256;
/// Enough for any request that had begun.
const DRAIN_TIME: Duration = Duration::from_secs(8);

pub struct Options {
    /// One for each profile.
    pub tables: Vec<PathBuf>,
    pub listen: SocketAddr,
    pub token_file: Option<PathBuf>,
    /// In place of the paths in the tables. `-` is standard output.
    pub audit_log: Option<PathBuf>,
    /// The arguments with which this binary runs [`worker::run`].
    pub worker_arguments: Vec<OsString>,
}

/// Serves until SIGTERM or Ctrl-C, then finishes the requests that have begun.
pub fn run(options: Options) -> Result<(), Failure> {
    let Options { tables, listen, token_file, audit_log, worker_arguments } = options;
    let tokens = token_file.as_deref().map(Tokens::read).transpose()?;
    if tokens.is_none() && !listen.ip().to_canonical().is_loopback() {
        return Err(Failure::Usage(format!(
            "{listen} can be reached from other machines, so it needs a token; pass --token-file, or listen on 127.0.0.1"
        )));
    }
    let mut policies: Vec<Policies> = Vec::new();
    for table in tables {
        let watched = Policies::watch(table, audit_log.clone())?;
        let profile = &watched.current().table.profile;
        if policies.iter().any(|other| other.current().table.profile == *profile) {
            return Err(Failure::Usage(format!("two tables are for the profile `{profile}`; give each profile once")));
        }
        policies.push(watched);
    }
    let cannot_serve = |error: io::Error| Failure::Usage(format!("cannot serve on {listen}: {error}"));
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let pool = Pool::new(worker_arguments, cores).map_err(cannot_serve)?;
    let service = Arc::new(Service::new(policies, pool, tokens));

    // The workers need most of the cores, and only the log blocks.
    let threads = cores.div_ceil(3);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .max_blocking_threads(1)
        .enable_all()
        .build();
    let runtime = runtime.map_err(cannot_serve)?;
    runtime.block_on(accept_until_stopped(listen, service)).map_err(cannot_serve)?;
    runtime.shutdown_timeout(DRAIN_TIME);
    Ok(())
}

async fn accept_until_stopped(address: SocketAddr, service: Arc<Service>) -> io::Result<()> {
    let mut stop = std::pin::pin!(system::stop_signal()?);
    let listener = TcpListener::bind(address).await?;
    let room = system::descriptor_limit().saturating_sub(SPARE_DESCRIPTORS).clamp(1, MAX_CONNECTIONS);
    let slots = Arc::new(Semaphore::new(room));
    let connections = GracefulShutdown::new();
    say(&format!("listening on http://{}", listener.local_addr()?));
    loop {
        let next = async { (Arc::clone(&slots).acquire_owned().await, listener.accept().await) };
        match tokio::select! { () = &mut stop => break, next = next => next } {
            (slot, Ok((stream, peer))) => {
                let connection = Arc::clone(&service).serve(stream, peer.ip(), connections.watcher());
                tokio::spawn(async move {
                    connection.await;
                    drop(slot);
                });
            }
            // The caller gave up, or the system is short of something for a moment.
            (_, Err(_)) => sleep(Duration::from_millis(10)).await,
        }
    }
    drop(listener);
    say("finishing the open requests");
    let _ = timeout(DRAIN_TIME, connections.shutdown()).await;
    Ok(())
}

#[cfg(unix)]
mod system {
    use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};
    use nix::sys::signal::Signal;
    use tokio::signal::unix::{SignalKind, signal};

    pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        // Listening is enough to keep a log past `ulimit -f` from ending the process.
        drop(signal(SignalKind::from_raw(Signal::SIGXFSZ as i32))?);
        Ok(async move {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        })
    }

    /// Raises the customary soft limit of 1,024 as far as is needed and permitted.
    pub fn descriptor_limit() -> usize {
        let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap_or_default();
        let wanted = hard.min((super::MAX_CONNECTIONS + super::SPARE_DESCRIPTORS) as rlim_t).max(soft);
        let granted = if setrlimit(Resource::RLIMIT_NOFILE, wanted, hard).is_ok() { wanted } else { soft };
        usize::try_from(granted).unwrap_or(usize::MAX)
    }
}

#[cfg(not(unix))]
mod system {
    pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move {
            interrupt.recv().await;
        })
    }

    pub fn descriptor_limit() -> usize {
        usize::MAX
    }
}
