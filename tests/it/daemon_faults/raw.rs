//! A client that speaks HTTP/2 itself. It can stop halfway, has no timer of its own, and never reconnects.

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use h2::{Reason, SendStream};
use std::future::poll_fn;
use tokio::net::TcpStream;
use tonic::{Code, Status};

pub struct RawClient(SendRequest<Bytes>);

impl RawClient {
    pub async fn connect(address: &str) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        let handshake = h2::client::Builder::new()
            .initial_connection_window_size(1 << 30)
            .handshake(socket);
        let (client, connection) = handshake.await.unwrap();
        tokio::spawn(connection);
        Self(client)
    }

    /// `method` is one of `wordkin.v1`, or a whole path.
    pub async fn open(&self, method: &str, headers: &[(&str, &str)]) -> RawCall {
        let service = if method.starts_with('/') {
            ""
        } else {
            "/wordkin.v1.Wordkin/"
        };
        let mut request = hyper::Request::post(format!("http://localhost{service}{method}"));
        for (name, value) in [("content-type", "application/grpc"), ("te", "trailers")]
            .iter()
            .chain(headers)
        {
            request = request.header(*name, *value);
        }
        let mut client = self.0.clone().ready().await.unwrap();
        let (response, body) = client
            .send_request(request.body(()).unwrap(), false)
            .unwrap();
        RawCall { response, body }
    }

    /// Sends one message, and reads all that comes back.
    pub async fn call(&self, method: &str, headers: &[(&str, &str)], message: &[u8]) -> Status {
        let mut call = self.open(method, headers).await;
        let is_compressed = headers.iter().any(|(name, _)| *name == "grpc-encoding");
        call.send(framed(is_compressed, message)).await;
        call.end();
        call.status().await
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
            let Some(Ok(room)) = poll_fn(|context| self.body.poll_capacity(context)).await else {
                return;
            };
            let _ = self
                .body
                .send_data(bytes.split_to(room.min(bytes.len())), false);
        }
    }

    pub fn end(&mut self) {
        let _ = self.body.send_data(Bytes::new(), true);
    }

    /// Waits for the daemon's first answer, and leaves it unread.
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
    response: Result<hyper::Response<h2::RecvStream>, h2::Error>,
    _body: SendStream<Bytes>,
}

impl UnreadReply {
    pub async fn status(self) -> Status {
        let read = async {
            let (head, mut body) = self.response?.into_parts();
            while let Some(data) = body.data().await.transpose()? {
                body.flow_control().release_capacity(data.len())?;
            }
            Ok::<_, h2::Error>(body.trailers().await?.unwrap_or(head.headers))
        };
        match read.await {
            Ok(headers) => Status::from_header_map(&headers).unwrap(),
            Err(error) if error.reason() == Some(Reason::ENHANCE_YOUR_CALM) => {
                Status::new(Code::ResourceExhausted, "reset")
            }
            Err(error) => panic!("{error}"),
        }
    }
}

/// A message behind gRPC's prefix.
pub fn framed(is_compressed: bool, message: &[u8]) -> Bytes {
    [
        &[u8::from(is_compressed)],
        &(message.len() as u32).to_be_bytes()[..],
        message,
    ]
    .concat()
    .into()
}
