//! What stands before every service but health: the bearer token, and the refusal of new calls in a drain.

use super::metrics::Metrics;
use futures_util::future::{BoxFuture, FutureExt, TryFutureExt};
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use subtle::ConstantTimeEq;
use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::server::NamedService;
use tonic::{Code, Status};

pub struct Rules {
    /// The whole `authorization` header that calls must carry.
    pub authorization: Option<String>,
    pub draining: AtomicBool,
    pub metrics: Arc<Metrics>,
}

#[derive(Clone)]
pub struct Gate<S>(pub S, pub Arc<Rules>);

/// tonic reports a message that is too large as `OUT_OF_RANGE`, where gRPC's own code is `RESOURCE_EXHAUSTED`.
pub fn exhausted_if_too_large(status: Status) -> Status {
    match status.code() {
        Code::OutOfRange => Status::resource_exhausted(
            "the message is too large; send less at once, or raise --max-message-mib",
        ),
        _ => status,
    }
}

impl Rules {
    fn refusal(&self, headers: &http::HeaderMap) -> Option<Status> {
        let given = headers.get("authorization").map_or(&[][..], |value| value.as_bytes());
        if self.authorization.as_ref().is_some_and(|wanted| !bool::from(wanted.as_bytes().ct_eq(given))) {
            return Some(Status::unauthenticated("send the daemon's token as `authorization: Bearer TOKEN`"));
        }
        self.draining.load(Relaxed).then(|| Status::unavailable("the daemon is shutting down"))
    }

    fn refuse(&self, status: Status) -> http::Response<Body> {
        self.metrics.called("refused", status.code());
        status.into_http()
    }
}

impl<S> Service<http::Request<Body>> for Gate<S>
where
    S: Service<
            http::Request<Body>,
            Response = http::Response<Body>,
            Error = Infallible,
            Future: Send + 'static,
        >,
{
    type Response = S::Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<S::Response, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let rules = self.1.clone();
        if let Some(status) = rules.refusal(request.headers()) {
            return std::future::ready(Ok(rules.refuse(status))).boxed();
        }
        let translate = move |response: S::Response| match Status::from_header_map(response.headers()) {
            Some(status) if status.code() == Code::OutOfRange => rules.refuse(exhausted_if_too_large(status)),
            _ => response,
        };
        self.0.call(request).map_ok(translate).boxed()
    }
}

impl<S: NamedService> NamedService for Gate<S> {
    const NAME: &'static str = S::NAME;
}
