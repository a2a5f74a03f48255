//! Health and reflection, which tonic's services answer.

use super::budget::{Account, Budget};
use super::call::Call;
use super::proto;
use super::reply::{Part, Reply};
use super::service;
use bytes::{BufMut, Bytes};
use futures_util::StreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use hyper::{HeaderMap, Request, Uri};
use std::convert::Infallible;
use std::sync::Arc;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::{Code, Status};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower::ServiceExt;

/// These requests hold only a name.
pub const MAX_REQUEST_BYTES: usize = 4 << 10;
/// The stream's window, tonic's buffers, and the few replies that reflection queues.
const CALL_BYTES: usize = 192 << 10;
/// This is room for about 1,300 calls.
const BUDGET_BYTES: usize = 224 << 20;

pub fn is_health(path: &str) -> bool {
    path.starts_with("/grpc.health.v1.Health/")
}

pub fn is_reflection(path: &str) -> bool {
    path.starts_with("/grpc.reflection.")
}

pub struct StandardServices {
    routes: Routes,
    health: HealthReporter,
    /// Health needs no token, so its calls must never end those of `wordkin.v1` or take their room.
    pub budget: Arc<Budget>,
}

impl StandardServices {
    pub async fn new() -> std::io::Result<Self> {
        let (health, health_service) = tonic_health::server::health_reporter();
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let routes = Routes::new(health_service)
            .add_service(reflection().build_v1().map_err(std::io::Error::other)?)
            .add_service(
                reflection()
                    .build_v1alpha()
                    .map_err(std::io::Error::other)?,
            );
        let services = Self {
            routes: routes.prepare(),
            health,
            budget: Budget::new(BUDGET_BYTES, 0),
        };
        services.report(ServingStatus::Serving).await;
        Ok(services)
    }

    pub async fn report_not_serving(&self) {
        self.report(ServingStatus::NotServing).await;
    }

    async fn report(&self, status: ServingStatus) {
        for name in ["", service::NAME] {
            self.health.set_service_status(name, status).await;
        }
    }

    pub async fn answer(&self, uri: Uri, call: &Call<'_>) -> Result<(), Status> {
        let _buffers = call.account.take(CALL_BYTES)?;
        let (sender, receiver) = mpsc::channel(1);
        let frames =
            ReceiverStream::new(receiver).map(|bytes| Ok::<_, Infallible>(Frame::data(bytes)));
        let mut request = Request::new(StreamBody::new(frames));
        *request.uri_mut() = uri;
        *request.method_mut() = hyper::Method::POST;
        let replies = async {
            let Ok(response) = self.routes.clone().oneshot(request).await;
            forward_replies(response, call).await
        };
        tokio::select! {
            biased;
            Err(status) = forward_requests(call, sender) => Err(status),
            outcome = replies => outcome,
        }
    }
}

async fn forward_requests(call: &Call<'_>, sender: mpsc::Sender<Bytes>) -> Result<(), Status> {
    while let Some(request) = call.inbox.next().await? {
        let request = request.decompressed()?;
        let mut message = vec![0];
        message.put_u32(request.bytes.len() as u32);
        message.put_slice(&request.bytes);
        if sender.send(message.into()).await.is_err() {
            break;
        }
    }
    Ok(())
}

async fn forward_replies(
    response: hyper::Response<tonic::body::Body>,
    call: &Call<'_>,
) -> Result<(), Status> {
    check_status(response.headers())?;
    call.outbox.open()?;
    let mut body = response.into_body();
    while let Some(frame) = body.frame().await.transpose()? {
        if let Some(messages) = frame.data_ref() {
            call.outbox.send(as_reply(call.account, messages)?).await?;
        } else if let Some(trailers) = frame.trailers_ref() {
            check_status(trailers)?;
        }
    }
    Ok(())
}

fn as_reply(account: &Account, messages: &[u8]) -> Result<Reply, Status> {
    Ok(Reply(vec![Part::new(account, &[messages])?]))
}

fn check_status(headers: &HeaderMap) -> Result<(), Status> {
    Status::from_header_map(headers)
        .filter(|status| status.code() != Code::Ok)
        .map_or(Ok(()), Err)
}
