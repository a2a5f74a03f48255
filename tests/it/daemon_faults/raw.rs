//! A client that speaks HTTP/2 itself. It can stop halfway, has no timer, and never reconnects.

use bytes::{BufMut, Bytes};
use h2::client::{ResponseFuture, SendRequest};
use h2::{Reason, RecvStream, SendStream};
use hyper::{HeaderMap, Request, Response};
use std::future::poll_fn;
use tokio::net::TcpStream;
use tonic::{Code, Status};

/// The message of the status that stands for a stream whose replies the daemon has discarded.
pub const RESET: &str = "reset";

/// Names and values.
pub type Headers<'a> = &'a [(&'a str, &'a str)];

pub struct RawClient {
    sender: SendRequest<Bytes>,
}

impl RawClient {
    pub async fn connect(address: &str) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        let handshake = h2::client::Builder::new()
            .initial_connection_window_size(1 << 30)
            .handshake(socket);
        let (sender, connection) = handshake.await.unwrap();
        tokio::spawn(connection);
        Self { sender }
    }

    /// Sends only the headers. `method` is one of `wordkin.v1`, or a whole path.
    pub async fn open(&self, method: &str, headers: Headers<'_>) -> RawCall {
        let uri = if method.starts_with('/') {
            format!("http://localhost{method}")
        } else {
            format!("http://localhost/wordkin.v1.Wordkin/{method}")
        };
        let mut request = Request::post(uri)
            .header("content-type", "application/grpc")
            .header("te", "trailers");
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let request = request.body(()).unwrap();
        let mut sender = self.sender.clone().ready().await.unwrap();
        let (response, body) = sender.send_request(request, false).unwrap();
        RawCall { response, body }
    }

    /// Sends one message, and waits only for the headers of the reply.
    pub async fn call_without_reading(
        &self,
        method: &str,
        headers: Headers<'_>,
        message: &[u8],
    ) -> UnreadReply {
        let mut call = self.open(method, headers).await;
        let is_compressed = headers.iter().any(|(name, _)| *name == "grpc-encoding");
        call.send(with_prefix(is_compressed, message)).await;
        call.end();
        call.unread().await
    }

    /// Sends one message, and reads all that comes back.
    pub async fn call(&self, method: &str, headers: Headers<'_>, message: &[u8]) -> Status {
        let reply = self.call_without_reading(method, headers, message).await;
        reply.status().await
    }

    /// Makes the simplest call, to see whether the connection is still served.
    pub async fn describe(&self) -> Code {
        self.call("Describe", &[], &[]).await.code()
    }
}

pub struct RawCall {
    response: ResponseFuture,
    body: SendStream<Bytes>,
}

impl RawCall {
    /// Returns once the daemon's window has taken all the bytes, or the daemon has ended the call.
    pub async fn send(&mut self, mut bytes: Bytes) {
        while !bytes.is_empty() {
            self.body.reserve_capacity(bytes.len());
            let granted = poll_fn(|context| self.body.poll_capacity(context)).await;
            let Some(Ok(capacity)) = granted else {
                return;
            };
            let piece = bytes.split_to(capacity.min(bytes.len()));
            let _ = self.body.send_data(piece, false);
        }
    }

    pub fn end(&mut self) {
        let _ = self.body.send_data(Bytes::new(), true);
    }

    /// Waits for the daemon's headers, and leaves the rest unread.
    pub async fn unread(self) -> UnreadReply {
        UnreadReply {
            response: self.response.await,
            _body: self.body,
        }
    }

    pub async fn status(self) -> Status {
        self.unread().await.status().await
    }
}

pub struct UnreadReply {
    response: Result<Response<RecvStream>, h2::Error>,
    _body: SendStream<Bytes>,
}

impl UnreadReply {
    pub async fn status(self) -> Status {
        match self.read_to_end().await {
            Ok(headers) => Status::from_header_map(&headers).unwrap(),
            Err(error) if error.reason() == Some(Reason::ENHANCE_YOUR_CALM) => {
                Status::resource_exhausted(RESET)
            }
            Err(error) => panic!("{error}"),
        }
    }

    /// Returns the trailers, or the headers of a response that has nothing else.
    async fn read_to_end(self) -> Result<HeaderMap, h2::Error> {
        let (head, mut body) = self.response?.into_parts();
        while let Some(data) = body.data().await.transpose()? {
            body.flow_control().release_capacity(data.len())?;
        }
        Ok(body.trailers().await?.unwrap_or(head.headers))
    }
}

/// An uncompressed message with gRPC's prefix.
pub fn framed(message: &[u8]) -> Bytes {
    with_prefix(false, message)
}

fn with_prefix(is_compressed: bool, message: &[u8]) -> Bytes {
    let mut bytes = vec![u8::from(is_compressed)];
    bytes.put_u32(message.len() as u32);
    bytes.put_slice(message);
    bytes.into()
}
