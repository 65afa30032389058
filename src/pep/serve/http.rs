//! Connections, routes and the limits on what a caller can make the server hold.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::Watcher;
use jiff::Timestamp;
use serde_json::json;
use tokio::net::TcpStream;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::metrics::Metrics;
use super::policy::{Policies, Policy};
use super::pool::Pool;
use super::recorder::Recorder;
use super::tokens::Tokens;
use super::worker::{self, Outcome, Reply};
use crate::audit::{Basis, Record};
use crate::client::Verdict;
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

/// The log keeps everything, so callers with no token must not be able to fill the disk. All are counted.
const REFUSALS_LOGGED_A_SECOND: i64 = 10;

pub struct Service {
    /// One for each profile, and at least one.
    profiles: Vec<Policies>,
    pool: Pool,
    recorder: Arc<Recorder>,
    tokens: Option<Tokens>,
    metrics: Metrics,
    held_bytes: Semaphore,
    /// The next free place for a refusal's record, counting [`REFUSALS_LOGGED_A_SECOND`] for each second.
    next_refusal: AtomicI64,
}

impl Service {
    pub fn new(profiles: Vec<Policies>, pool: Pool, tokens: Option<Tokens>) -> Self {
        let (recorder, metrics, next_refusal) = Default::default();
        Self { profiles, pool, recorder, tokens, metrics, held_bytes: Semaphore::new(MAX_HELD_BYTES), next_refusal }
    }

    pub async fn serve(self: Arc<Self>, stream: TcpStream, peer: IpAddr, shutdown: Watcher) {
        let _ = stream.set_nodelay(true);
        let requested = Notify::new();
        let service = service_fn(|request| async {
            requested.notify_one();
            Ok::<_, Infallible>(self.route(request, peer).await)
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

    async fn route(&self, request: Request<Incoming>, peer: IpAddr) -> Response {
        let path = request.uri().path();
        let is_hook = matches!(path, "/hook" | "/") || path.starts_with("/hook/");
        match (request.method(), path) {
            (&Method::POST, _) if is_hook => self.admit(request, peer).await,
            _ if is_hook => refuse(StatusCode::METHOD_NOT_ALLOWED, "use POST", Some((ALLOW, "POST"))),
            (&Method::GET | &Method::HEAD, "/healthz") => respond(StatusCode::OK, self.health()),
            (&Method::GET | &Method::HEAD, "/metrics") => {
                let mut response = respond(StatusCode::OK, self.metrics.text(&self.profiles).into());
                response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; version=0.0.4"));
                response
            }
            (_, "/healthz" | "/metrics") => {
                refuse(StatusCode::METHOD_NOT_ALLOWED, "use GET", Some((ALLOW, "GET, HEAD")))
            }
            _ => refuse(StatusCode::NOT_FOUND, "the paths are /hook, /hook/PROFILE, /healthz and /metrics", None),
        }
    }

    fn health(&self) -> Vec<u8> {
        let policies: Vec<_> = self.profiles.iter().map(Policies::current).collect();
        let digests: serde_json::Value =
            policies.iter().map(|it| (&it.table.profile, it.table.digest.as_str())).collect();
        let (digest, stale) =
            (policies.first().map(|it| &it.table.digest), self.profiles.iter().any(Policies::is_stale));
        json_line(&json!({ "status": "ok", "digest": digest, "stale": stale, "profiles": digests }))
    }

    /// The one that `path` names. With several, a caller never gets another's by default.
    fn profile_at(&self, path: &str) -> Option<(usize, Arc<Policy>)> {
        let mut policies = self.profiles.iter().map(Policies::current).enumerate();
        match path.strip_prefix("/hook/") {
            Some(name) => {
                let (name, _) = url::form_urlencoded::parse(name.as_bytes()).next()?;
                policies.find(|(_, policy)| policy.table.profile == name)
            }
            None if self.profiles.len() == 1 => policies.next(),
            None => None,
        }
    }

    async fn admit(&self, request: Request<Incoming>, peer: IpAddr) -> Response {
        let credentials = request.headers().get(AUTHORIZATION).map(HeaderValue::as_bytes);
        let token = self.tokens.as_ref().and_then(|tokens| tokens.find(credentials));
        let profile = self.profile_at(request.uri().path());
        let mut parameters = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let known = worker::Request {
            profile: profile.as_ref().map_or(0, |(index, _)| *index),
            registered: parameters.find(|(name, _)| name == "event").map(|(_, event)| event.into_owned()),
            caller: token.and_then(|token| token.name.clone()),
            address: peer.to_canonical().to_string(),
        };
        let (status, reason, header) = match profile {
            _ if self.tokens.is_some() && token.is_none() => {
                (StatusCode::UNAUTHORIZED, "a valid bearer token is required", Some((WWW_AUTHENTICATE, "Bearer")))
            }
            None => (StatusCode::NOT_FOUND, "name one of this server's profiles: /hook/PROFILE", None),
            Some((_, policy)) => return self.decide(policy, &known, request.into_body()).await,
        };
        self.note_refusal(&known, reason).await;
        refuse(status, reason, header)
    }

    async fn decide(&self, policy: Arc<Policy>, request: &worker::Request, body: Incoming) -> Response {
        let (start, mut event) = (Instant::now(), Vec::new());
        let received = timeout(BODY_TIME, self.receive(body, &mut event)).await;
        let reply = match received.unwrap_or(Err(unavailable!("the event arrived too slowly"))) {
            Ok(_held) => self.pool.decide(&policy, request, &event).await,
            Err(reason) => Err(reason),
        };
        let reply = reply.unwrap_or_else(|reason| {
            Reply::refuse(&policy.table, request, event.get(..NAMING_BYTES).unwrap_or(&event), reason)
        });
        self.record(Arc::clone(&policy), reply.record).await;
        // The client reads the body only of a success. Anything else is a failed hook, like exit code 1.
        let (status, outcome) = match reply.outcome {
            Outcome::Judged(verdict) => (StatusCode::OK, verdict.to_string()),
            Outcome::Unavailable => (StatusCode::OK, "unavailable".into()),
            Outcome::Failed => (StatusCode::INTERNAL_SERVER_ERROR, "unavailable".into()),
        };
        self.metrics.count_decision(&policy.table.profile, &outcome, start.elapsed());
        respond(status, reply.answer)
    }

    async fn note_refusal(&self, request: &worker::Request, reason: &str) {
        self.metrics.count_refusal();
        let time = Timestamp::now();
        let first = time.as_second() * REFUSALS_LOGGED_A_SECOND;
        let take = |next: i64| if next < first + REFUSALS_LOGGED_A_SECOND { Some(next.max(first) + 1) } else { None };
        if let Some(policy) = self.profiles.get(request.profile).map(Policies::current)
            && policy.table.audit.is_some()
            && self.next_refusal.try_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok()
        {
            let record = request.sign(Record::of_failure(time, &policy.table, None, None, Verdict::Deny, reason));
            let line = Record { basis: Basis::Unauthorized, reason: Some(reason.into()), ..record }.line();
            self.record(policy, line).await;
        }
    }

    async fn record(&self, policy: Arc<Policy>, line: Vec<u8>) {
        if line.is_empty() {
            return;
        }
        let recorder = Arc::clone(&self.recorder);
        if !matches!(tokio::task::spawn_blocking(move || recorder.record(&policy, &line)).await, Ok(true)) {
            self.metrics.count_log_failure();
        }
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
