//! Health and reflection, which tonic's services answer.

use super::budget::Budget;
use super::call::Call;
use super::reply::{Part, Reply};
use super::request::SizeLimit;
use super::{grpc, proto};
use bytes::Bytes;
use futures_util::StreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use hyper::{HeaderMap, Request, Uri};
use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::{Code, Status};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower::ServiceExt;

/// These requests hold only a name, so their limit is small and no option raises it.
pub const SIZE_LIMIT: SizeLimit = SizeLimit {
    bytes: 4 << 10,
    advice: "send less at once",
};
/// A call takes this much for its window, tonic's buffers, and the replies that reflection queues.
const CALL_BYTES: usize = 192 << 10;
/// This is enough for about 1,300 calls.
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
    /// Anyone may call health, so these calls must not share a budget with those of `wordkin.v1`.
    pub budget: Arc<Budget>,
}

impl StandardServices {
    pub async fn new() -> io::Result<Self> {
        let (health, health_service) = tonic_health::server::health_reporter();
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let reflection_v1 = reflection().build_v1().map_err(io::Error::other)?;
        let reflection_v1alpha = reflection().build_v1alpha().map_err(io::Error::other)?;
        let routes = Routes::new(health_service)
            .add_service(reflection_v1)
            .add_service(reflection_v1alpha);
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
        // The empty name stands for the daemon as a whole.
        for name in ["", grpc::SERVICE] {
            self.health.set_service_status(name, status).await;
        }
    }

    pub async fn answer(&self, uri: Uri, call: &Call<'_>) -> Result<(), Status> {
        let _buffers = call.account.charge(CALL_BYTES)?;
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

/// Passes the requests on to tonic, once they have been limited and decompressed.
async fn forward_requests(call: &Call<'_>, sender: mpsc::Sender<Bytes>) -> Result<(), Status> {
    while let Some(request) = call.inbox.next().await? {
        let request = request.decompressed()?;
        let prefix = grpc::prefix(request.bytes.len() as u32);
        let message = [&prefix[..], &request.bytes].concat();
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
            let parts = vec![Part::new(call.account, &[messages])?];
            call.outbox.send(Reply { parts }).await?;
        } else if let Some(trailers) = frame.trailers_ref() {
            check_status(trailers)?;
        }
    }
    Ok(())
}

fn check_status(headers: &HeaderMap) -> Result<(), Status> {
    match Status::from_header_map(headers) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok(()),
    }
}
