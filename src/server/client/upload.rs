//! Reads a batch's input and turns it into requests, while the replies are being received.

use crate::format::Block;
use crate::io::into_text;
use crate::server::grpc::FORMATS;
use crate::server::proto::AnnotateTextRequest;
use crate::{Place, Result, invalid};
use std::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

/// The reading thread is at most this many requests ahead of the network.
const READ_AHEAD: usize = 2;

/// A request, and the place that its errors belong to.
pub struct Outgoing {
    pub request: AnnotateTextRequest,
    pub origin: Place,
}

impl Outgoing {
    pub fn of_block(block: Block) -> Result<Self> {
        let dialect = block.dialect;
        let found = FORMATS
            .into_iter()
            .find(|(_, format)| *format == dialect.format);
        let Some((format, _)) = found else {
            let error = invalid!(
                "gRPC cannot carry {}; convert the file first",
                dialect.format
            );
            return Err(error.at(&block.start));
        };
        let request = AnnotateTextRequest {
            text: into_text(block.bytes, &block.start)?,
            format: format.into(),
            columns: dialect.header(),
            first_line: block.start.line.unwrap_or(1),
            ..Default::default()
        };
        Ok(Self {
            request,
            origin: block.start,
        })
    }
}

/// The origin of each request that awaits its reply, and then any error that ended the reading.
pub type Origins = mpsc::Receiver<Result<Place>>;

pub struct Upload {
    pub requests: ReceiverStream<AnnotateTextRequest>,
    pub origins: Origins,
}

impl Upload {
    /// Reads the requests on a thread of their own, since reading blocks.
    pub fn start(outgoing: impl Iterator<Item = Result<Outgoing>> + Send + 'static) -> Self {
        let (request_sender, requests) = tokio::sync::mpsc::channel(READ_AHEAD);
        let (origin_sender, origins) = mpsc::channel();
        std::thread::spawn(move || {
            for next in outgoing {
                let next = match next {
                    Ok(next) => next,
                    Err(error) => {
                        let _ = origin_sender.send(Err(error));
                        return;
                    }
                };
                // The origin goes first, so that it is there when the reply arrives.
                if origin_sender.send(Ok(next.origin)).is_err() {
                    return;
                }
                if request_sender.blocking_send(next.request).is_err() {
                    return;
                }
            }
        });
        Self {
            requests: ReceiverStream::new(requests),
            origins,
        }
    }
}
