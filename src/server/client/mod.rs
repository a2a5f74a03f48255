//! Runs a batch on a daemon.

mod channel;
mod upload;

use super::access::{Access, with_causes};
use super::address::Address;
use super::proto::wordkin_client::WordkinClient;
use super::proto::{self, AnnotateTextRequest, AnnotateTextResponse, DescribeResponse};
use crate::io::Output;
use crate::pipeline::{Batch, Companions, Summary, TableCoverage};
use crate::progress::Note;
use crate::transform::Coverage;
use crate::{Error, Locate, Place, Result, invalid};
use std::io::{self, Write};
use tonic::transport::Channel;
use tonic::{Request, Status};
use upload::{Origins, Outgoing, Upload};

type Client = WordkinClient<Channel>;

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
        let (mut output, mut files) = batch.open()?;
        for path in self.access.files() {
            files.read(path)?;
        }
        // Writing blocks while the output's reader pauses, so another thread has to answer pings.
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let (summary, companions) = runtime.block_on(self.stream(batch, &mut output))?;
        companions.commit_with(output, &summary.version, &mut files)?;
        Ok(summary)
    }

    async fn stream(&self, batch: &Batch, output: &mut Output) -> Result<(Summary, Companions)> {
        let failed = |status| self.failure(&status);
        let mut client = self.connect().await?;
        let describe = self.authorized(proto::DescribeRequest {})?;
        let loaded = client
            .describe(describe)
            .await
            .map_err(failed)?
            .into_inner();
        let target = self.target_in(&loaded);
        let mut companions = companions_for(target, batch, output);

        let blocks = batch.blocks(target.is_none())?;
        let texts = blocks.map(|block| Outgoing::of_block(block?));
        let upload = Upload::start(std::iter::once(Ok(self.first_request())).chain(texts));
        let call = client.annotate_text_stream(self.authorized(upload.requests)?);
        let mut replies = call.await.map_err(failed)?.into_inner();

        let mut summary = Summary::default();
        while let Some(reply) = replies.message().await.map_err(failed)? {
            check_reply(&reply, &upload.origins)?;
            companions.add(&reply.text, &mut [])?;
            output.write_all(reply.text.as_bytes())?;
            add_to_summary(&mut summary, reply, &loaded.tables);
        }
        if let Ok(unanswered) = upload.origins.try_recv() {
            return Err(invalid!("the daemon ended the stream early").at(unanswered?));
        }
        Ok((summary, companions))
    }

    async fn connect(&self) -> Result<Client> {
        let connected = channel::connect(&self.address, &self.access).await;
        let channel = connected.at(self.address.to_string())?;
        Ok(Client::new(channel).max_decoding_message_size(usize::MAX))
    }

    /// The name of the parser that the chosen pipeline writes for, if it has one.
    fn target_in<'a>(&self, loaded: &'a DescribeResponse) -> Option<&'a str> {
        let pipeline = match &self.pipeline {
            Some(name) => loaded.pipelines.iter().find(|other| other.name == *name)?,
            None => loaded.pipelines.first()?,
        };
        Some(pipeline.target.as_str()).filter(|target| !target.is_empty())
    }

    /// The first request has no text, so a wrong pipeline or version fails even for empty input.
    fn first_request(&self) -> Outgoing {
        let request = AnnotateTextRequest {
            pipeline: self.pipeline.clone().unwrap_or_default(),
            version: self.expected_version.clone().unwrap_or_default(),
            ..Default::default()
        };
        Outgoing {
            request,
            origin: self.address.to_string().into(),
        }
    }

    fn authorized<T>(&self, message: T) -> Result<Request<T>> {
        let mut request = Request::new(message);
        if let Some(token) = self.access.token()? {
            let header = format!("Bearer {token}")
                .parse()
                .map_err(io::Error::other)?;
            request.metadata_mut().insert("authorization", header);
        }
        Ok(request)
    }

    fn failure(&self, status: &Status) -> Error {
        let cause = match std::error::Error::source(status) {
            Some(source) => with_causes(source),
            None => status.message().to_owned(),
        };
        invalid!("{cause} ({:?})", status.code()).at(self.address.to_string())
    }
}

/// Prepares the target's companion files, and tells the user of any that cannot be written.
fn companions_for(target_name: Option<&str>, batch: &Batch, output: &Output) -> Companions {
    let main_file = batch.main_file(output);
    let target = target_name.and_then(|name| batch.registry.target(name).ok());
    if main_file.is_some()
        && let Some(name) = target_name
    {
        match target
            .as_ref()
            .map(|target| target.profile().growing_companions)
        {
            Some([]) => {}
            Some(extensions) => batch.reporter.note(Note::LocalCompanions(extensions)),
            None => batch.reporter.note(Note::UnknownTarget(name.to_owned())),
        }
    }
    Companions::beside(main_file, target, &batch.registry)
}

/// Matches a reply with its request, and fails at the first bad sentence in it.
fn check_reply(reply: &AnnotateTextResponse, origins: &Origins) -> Result<()> {
    let Ok(origin) = origins.try_recv() else {
        return Err(invalid!("the daemon sent a reply too many"));
    };
    let origin = origin?;
    let Some(error) = reply.errors.first() else {
        return Ok(());
    };
    let place = Place {
        // In the schema, line 0 stands for none.
        line: (error.line > 0).then_some(error.line),
        ..origin
    };
    Err(invalid!("{}", error.message).at(place))
}

fn add_to_summary(summary: &mut Summary, reply: AnnotateTextResponse, tables: &[proto::Table]) {
    summary.version = reply.version;
    summary.sentences += reply.sentences;
    summary.tokens += reply.tokens;
    summary.left_out += reply.left_out;
    for (index, coverage) in reply.coverage.into_iter().enumerate() {
        if index == summary.tables.len() {
            let described = tables.iter().find(|table| table.name == coverage.table);
            summary.tables.push(TableCoverage {
                table: coverage.table,
                key: described.map(|table| table.key.clone()).unwrap_or_default(),
                coverage: Coverage::default(),
            });
        }
        summary.tables[index].coverage += Coverage {
            tokens: coverage.tokens,
            known: coverage.known,
            guessed: coverage.guessed,
        };
    }
}
