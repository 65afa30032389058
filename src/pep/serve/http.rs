//! Connections, routes and the limits on what a caller can make the server hold.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::Watcher;
use serde_json::json;
use tokio::net::TcpStream;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::policy::Policies;
use super::pool::Pool;
use super::recorder::Recorder;
use super::tokens::Tokens;
use super::worker::Reply;
use crate::client::wire::{MAX_INPUT_BYTES, json_line};
use crate::pep::failure::unavailable;

/// The largest event that is judged.
const MAX_BODY_BYTES: usize = 16 << 20;
/// All bodies together.
const MAX_HELD_BYTES: usize = 512 << 20;
/// How much of a refused body is read here, to find the event's name. All of it could be what stopped a worker.
const NAMING_BYTES: usize = 16 << 10;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// For a request's head to arrive, counted from the previous answer.
const HEAD_TIME: Duration = Duration::from_secs(10);
/// Tells callers to drop an idle connection well before the server does, so that no request meets a closing one.
const KEEP_ALIVE: &str = "timeout=5";
const BODY_TIME: Duration = Duration::from_secs(5);
/// From one request to the next. It ends a connection whose caller does not read the answer.
const EXCHANGE_TIME: Duration = Duration::from_secs(20);

type Response = hyper::Response<Full<Bytes>>;

pub struct Service {
    policies: Policies,
    pool: Pool,
    recorder: Arc<Recorder>,
    tokens: Option<Tokens>,
    held_bytes: Semaphore,
}

impl Service {
    pub fn new(policies: Policies, pool: Pool, tokens: Option<Tokens>) -> Self {
        Self { policies, pool, recorder: Arc::default(), tokens, held_bytes: Semaphore::new(MAX_HELD_BYTES) }
    }

    pub async fn serve(self: Arc<Self>, stream: TcpStream, shutdown: Watcher) {
        let _ = stream.set_nodelay(true);
        let requested = Notify::new();
        let service = service_fn(|request| async {
            requested.notify_one();
            Ok::<_, Infallible>(self.route(request).await)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIME)
            .max_buf_size(MAX_HEAD_BYTES)
            // Otherwise a caller could cancel a decision, and its record, by hanging up.
            .half_close(true)
            .serve_connection(TokioIo::new(stream), service);
        let stalled = async { while timeout(EXCHANGE_TIME, requested.notified()).await.is_ok() {} };
        tokio::select! { _ = shutdown.watch(connection) => {}, () = stalled => {} }
    }

    async fn route(&self, request: Request<Incoming>) -> Response {
        let credentials = request.headers().get(AUTHORIZATION).map(HeaderValue::as_bytes);
        let admitted = self.tokens.as_ref().is_none_or(|tokens| tokens.admit(credentials));
        match (request.method(), request.uri().path()) {
            (&Method::POST, "/hook" | "/") if admitted => self.decide(request).await,
            (&Method::POST, "/hook" | "/") => {
                refuse(StatusCode::UNAUTHORIZED, "a valid bearer token is required", Some((WWW_AUTHENTICATE, "Bearer")))
            }
            (&Method::GET | &Method::HEAD, "/healthz") => {
                let (digest, stale) = (&self.policies.current().table.digest, self.policies.is_stale());
                respond(StatusCode::OK, json_line(&json!({ "status": "ok", "digest": digest, "stale": stale })))
            }
            (_, "/hook" | "/") => refuse(StatusCode::METHOD_NOT_ALLOWED, "use POST", Some((ALLOW, "POST"))),
            (_, "/healthz") => refuse(StatusCode::METHOD_NOT_ALLOWED, "use GET", Some((ALLOW, "GET, HEAD"))),
            _ => refuse(StatusCode::NOT_FOUND, "the paths are /hook and /healthz", None),
        }
    }

    async fn decide(&self, request: Request<Incoming>) -> Response {
        let mut parameters = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let registered = parameters.find(|(name, _)| name == "event").map(|(_, event)| event.into_owned());
        let mut event = Vec::new();
        let received = timeout(BODY_TIME, self.receive(request.into_body(), &mut event)).await;

        let policy = self.policies.current();
        let reply = match received.unwrap_or(Err(unavailable!("the event arrived too slowly"))) {
            Ok(_held) => self.pool.decide(&policy, registered.as_deref(), &event).await,
            Err(reason) => Err(reason),
        };
        let reply = reply.unwrap_or_else(|reason| {
            Reply::refuse(&policy.table, registered.as_deref(), event.get(..NAMING_BYTES).unwrap_or(&event), reason)
        });
        if !reply.record.is_empty() {
            let recorder = Arc::clone(&self.recorder);
            let _ = tokio::task::spawn_blocking(move || recorder.record(policy.log.as_ref(), &reply.record)).await;
        }
        // The client reads the body only of a success. Anything else is a failed hook, like exit code 1.
        respond(if reply.failed { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::OK }, reply.answer)
    }

    /// A body that cannot be kept is still read for a while: a caller that is cut off never sees the refusal.
    async fn receive(&self, mut body: Incoming, event: &mut Vec<u8>) -> Result<SemaphorePermit<'_>, &'static str> {
        const TOO_LARGE: &str = unavailable!("the event is larger than the server's limit");
        let hold = |bytes: usize| {
            self.held_bytes.try_acquire_many(bytes as u32).map_err(|_| unavailable!("the server is overloaded"))
        };
        let (mut held, mut length) = (hold(0), 0);
        while body.size_hint().lower().max(length as u64) <= MAX_INPUT_BYTES as u64 {
            let Some(frame) = body.frame().await else { return held };
            let frame = frame.map_err(|_| unavailable!("the event was cut short"))?;
            let Some(data) = frame.data_ref() else { continue };
            length += data.len();
            held = held.and_then(|mut held| {
                held.merge(if length > MAX_BODY_BYTES { Err(TOO_LARGE) } else { hold(data.len()) }?);
                event.extend_from_slice(data);
                Ok(held)
            });
            if held.is_err() {
                event.truncate(NAMING_BYTES);
                event.shrink_to_fit();
            }
        }
        Err(TOO_LARGE)
    }
}

fn respond(status: StatusCode, json: Vec<u8>) -> Response {
    let mut response = Response::new(Full::from(json));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response.headers_mut().insert(HeaderName::from_static("keep-alive"), HeaderValue::from_static(KEEP_ALIVE));
    response
}

fn refuse(status: StatusCode, error: &str, header: Option<(HeaderName, &'static str)>) -> Response {
    let mut response = respond(status, json_line(&json!({ "error": error })));
    response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
