//! Runs a batch on a daemon.

use super::access::{Access, explain};
use super::listen::Address;
use super::proto::{self, AnnotateTextRequest, wordkin_client::WordkinClient};
use super::{CONNECTION_WINDOW, FORMATS};
use crate::format::Block;
use crate::io::{Output, into_text};
use crate::pipeline::{Batch, Companions, Summary, TableCoverage};
use crate::progress::Note;
use crate::transform::Coverage;
use crate::{Error, Locate, Place, Result, invalid};
use std::io::Write;
use std::time::Duration;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};

/// The reply to a block is seldom larger, and so comes in one frame.
const REPLY_BYTES: u32 = 256 << 10;

/// A daemon to send the work to.
#[derive(Clone, Debug)]
pub struct Remote {
    /// Where the daemon listens.
    pub address: Address,
    /// Certificates and a token.
    pub access: Access,
    /// The pipeline to run, if the daemon has several.
    pub pipeline: Option<String>,
    /// The version that the pipeline must have.
    pub expected_version: Option<String>,
}

impl Remote {
    /// Streams the batch through a pipeline of the daemon. The first bad sentence stops it.
    pub fn run(&self, batch: &Batch) -> Result<Summary> {
        let server = &self.address;
        let pipeline = self.pipeline.as_deref();
        let (mut output, mut files) = batch.open()?;
        let Access {
            tls_cert,
            tls_key,
            tls_ca,
            token_file,
        } = &self.access;
        for path in [tls_cert, tls_key, tls_ca, token_file]
            .into_iter()
            .flatten()
        {
            files.read(path)?;
        }
        // Writing blocks while the output's reader pauses, so another thread has to answer the daemon's pings.
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let (summary, companions) =
            runtime.block_on(self.stream(server, pipeline, batch, &mut output))?;
        companions.commit_with(output, &summary.version, &mut files)?;
        Ok(summary)
    }

    async fn stream(
        &self,
        server: &Address,
        pipeline: Option<&str>,
        batch: &Batch,
        output: &mut Output,
    ) -> Result<(Summary, Companions)> {
        let failed = |status: Status| failure(&status).at(server.to_string());
        let channel = self.connect(server).await.at(server.to_string())?;
        let mut client = WordkinClient::new(channel).max_decoding_message_size(usize::MAX);
        let described = client
            .describe(self.authorized(proto::DescribeRequest {})?)
            .await;
        let loaded = described.map_err(failed)?.into_inner();
        let chosen = loaded
            .pipelines
            .iter()
            .find(|other| pipeline.is_none_or(|name| name == other.name));
        let target_name = chosen.map_or("", |chosen| &chosen.target);
        let target = batch.registry.target(target_name).ok();
        let main = batch.main_file(output);
        if main.is_some() && !target_name.is_empty() {
            match target
                .as_ref()
                .map(|target| target.profile().growing_companions)
            {
                Some([]) => {}
                Some(extensions) => batch.reporter.note(Note::LocalCompanions(extensions)),
                None => batch
                    .reporter
                    .note(Note::UnknownTarget(target_name.to_owned())),
            }
        }
        let mut companions = Companions::beside(main, target, &batch.registry);

        // The first request has no text, so that a wrong pipeline or version fails even for empty input.
        let opening = AnnotateTextRequest {
            pipeline: pipeline.unwrap_or_default().to_owned(),
            version: self.expected_version.clone().unwrap_or_default(),
            ..Default::default()
        };
        let blocks = batch
            .blocks(target_name.is_empty())?
            .map(|block| request(block?));
        let opening = std::iter::once(Ok((Place::from(server.to_string()), opening)));
        let (requests, owed) = send_from_thread(opening.chain(blocks));
        let call = client
            .annotate_text_stream(self.authorized(requests)?)
            .await;
        let mut replies = call.map_err(failed)?.into_inner();

        let mut summary = Summary::default();
        while let Some(reply) = replies.message().await.map_err(failed)? {
            let file = owed
                .try_recv()
                .map_err(|_| invalid!("the daemon sent a reply too many"))??;
            if let Some(proto::SentenceError { message, line, .. }) = reply.errors.first() {
                return Err(invalid!("{message}").at(Place {
                    line: (*line > 0).then_some(*line),
                    ..file
                }));
            }
            companions.add(&reply.text, &mut [])?;
            output.write_all(reply.text.as_bytes())?;
            add_reply(&mut summary, reply, &loaded.tables);
        }
        match owed.try_recv() {
            Ok(origin) => Err(invalid!("the daemon ended the stream early").at(origin?)),
            Err(_) => Ok((summary, companions)),
        }
    }

    async fn connect(&self, server: &Address) -> Result<Channel> {
        let tls = self.access.client_tls()?;
        if self.access.token_file.is_some() && tls.is_none() && !server.is_local()? {
            return Err(invalid!(
                "the token would cross the network unencrypted; give --tls-ca"
            ));
        }
        let host = match server {
            Address::Tcp(address) => address.as_str(),
            Address::Unix(_) => "localhost",
        };
        let uri = format!("{}://{host}", if tls.is_some() { "https" } else { "http" });
        let connected = async {
            let endpoint = Endpoint::from_shared(uri)?
                .connect_timeout(Duration::from_secs(10))
                .http2_keep_alive_interval(Duration::from_secs(30))
                .initial_stream_window_size(8 * REPLY_BYTES)
                .initial_connection_window_size(CONNECTION_WINDOW)
                .max_frame_size(REPLY_BYTES);
            let endpoint = tls.into_iter().try_fold(endpoint, Endpoint::tls_config)?;
            match server.clone() {
                Address::Tcp(_) => endpoint.connect().await,
                // Tonic's own `unix:` addresses cannot have TLS.
                Address::Unix(path) => {
                    let socket = move |_| {
                        let path = path.clone();
                        async move {
                            tokio::net::UnixStream::connect(path)
                                .await
                                .map(hyper_util::rt::TokioIo::new)
                        }
                    };
                    endpoint
                        .connect_with_connector(tower::service_fn(socket))
                        .await
                }
            }
        };
        connected.await.map_err(|error| {
            invalid!(
                "cannot connect ({}); check the address, and any TLS files",
                explain(&error)
            )
        })
    }

    fn authorized<T>(&self, message: T) -> Result<Request<T>> {
        let mut request = Request::new(message);
        if let Some(header) = self.access.authorization()? {
            request.metadata_mut().insert(
                "authorization",
                header.parse().map_err(std::io::Error::other)?,
            );
        }
        Ok(request)
    }
}

fn failure(status: &Status) -> Error {
    let cause =
        std::error::Error::source(status).map_or_else(|| status.message().to_owned(), explain);
    invalid!("{cause} ({:?})", status.code())
}

/// Reads requests beside the network's work. The receiver has each one's file, or the error that ended the reading.
fn send_from_thread(
    requests: impl Iterator<Item = Result<(Place, AnnotateTextRequest)>> + Send + 'static,
) -> (
    ReceiverStream<AnnotateTextRequest>,
    std::sync::mpsc::Receiver<Result<Place>>,
) {
    let ((queue, queued), (origins, owed)) =
        (tokio::sync::mpsc::channel(2), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        for next in requests {
            match next {
                Ok((place, request)) => {
                    if origins.send(Ok(place)).is_err() || queue.blocking_send(request).is_err() {
                        return;
                    }
                }
                Err(error) => return drop(origins.send(Err(error))),
            }
        }
    });
    (ReceiverStream::new(queued), owed)
}

fn request(
    Block {
        bytes,
        dialect,
        start,
        ..
    }: Block,
) -> Result<(Place, AnnotateTextRequest)> {
    let request = AnnotateTextRequest {
        text: into_text(bytes, &start)?,
        format: FORMATS
            .into_iter()
            .find(|(_, format)| *format == dialect.format)
            .map_or(0, |(named, _)| named.into()),
        columns: dialect.header(),
        first_line: start.line.unwrap_or(1),
        ..Default::default()
    };
    Ok((start, request))
}

fn add_reply(summary: &mut Summary, reply: proto::AnnotateTextResponse, tables: &[proto::Table]) {
    summary.version = reply.version;
    summary.sentences += reply.sentences;
    summary.tokens += reply.tokens;
    summary.left_out += reply.left_out;
    for (
        index,
        proto::Coverage {
            table,
            tokens,
            known,
        },
    ) in reply.coverage.into_iter().enumerate()
    {
        if index == summary.tables.len() {
            let key = tables
                .iter()
                .find(|other| other.name == table)
                .map(|table| table.key.clone())
                .unwrap_or_default();
            summary.tables.push(TableCoverage {
                table,
                key,
                coverage: Coverage::default(),
            });
        }
        summary.tables[index].coverage += Coverage { tokens, known };
    }
}
