//! How errors become gRPC statuses. Clients read the daemon's options as its flags.

use super::proto::SentenceError;
use crate::Error;
use crate::error::as_flag;
use tonic::{Code, Status};

pub fn from_error(code: Code, error: &Error) -> Status {
    Status::new(code, error.worded(as_flag))
}

pub fn invalid_argument(error: Error) -> Status {
    from_error(Code::InvalidArgument, &error)
}

/// The status of a call past a limit. The advice marks options as that of [`Error::limit`] does.
pub fn exhausted(cause: &str, advice: &str) -> Status {
    from_error(Code::ResourceExhausted, &Error::limit(cause, advice))
}

pub fn cancelled() -> Status {
    Status::cancelled("the client has cancelled the call")
}

pub fn shutting_down() -> Status {
    Status::unavailable("the daemon is shutting down")
}

/// The error of one sentence, which does not fail its call.
pub fn sentence_error(error: &Error) -> SentenceError {
    let code = match error.cause() {
        Error::Limit(_) => Code::ResourceExhausted,
        _ => Code::InvalidArgument,
    };
    SentenceError {
        code: code.into(),
        message: error.worded(as_flag),
        ..Default::default()
    }
}

/// The error of one sentence of text, with its line in a field and not in the message.
pub fn sentence_error_with_line(error: &Error) -> SentenceError {
    match error {
        Error::At { place, cause } => SentenceError {
            line: place.line.unwrap_or_default(),
            ..sentence_error(cause)
        },
        _ => sentence_error(error),
    }
}
