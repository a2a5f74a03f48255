//! The deadline that a client gives its call.

use hyper::HeaderMap;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};
use tonic::Status;

/// The client's clock starts before ours, so it may cancel an expired call this much before we would.
const CLIENT_LEAD: Duration = Duration::from_millis(50);

pub struct Deadline(Option<Instant>);

impl Deadline {
    /// A header that cannot be read sets no deadline.
    pub fn of(headers: &HeaderMap) -> Self {
        let timeout = headers
            .get("grpc-timeout")
            .and_then(|value| parse_timeout(value.to_str().ok()?));
        Self(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    pub async fn passed(&self) -> Status {
        match self.0 {
            Some(deadline) if deadline <= Instant::now() => {}
            Some(deadline) => sleep_until(deadline).await,
            None => std::future::pending().await,
        }
        exceeded()
    }

    /// Tells a cancellation that the deadline caused from any other.
    pub fn explain(&self, status: Status) -> Status {
        let is_due = |deadline| Instant::now() + CLIENT_LEAD >= deadline;
        if status.code() == tonic::Code::Cancelled && self.0.is_some_and(is_due) {
            exceeded()
        } else {
            status
        }
    }
}

fn exceeded() -> Status {
    Status::deadline_exceeded("the call's deadline has passed")
}

fn parse_timeout(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(number.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_read_in_every_unit() {
        for text in ["1H", "60M", "3600S", "3600000m"] {
            assert_eq!(parse_timeout(text), Some(Duration::from_secs(3600)));
        }
        assert_eq!(
            [parse_timeout("2u"), parse_timeout("2000n")],
            [Some(Duration::from_micros(2)); 2]
        );
        assert_eq!(["", "S", "5", "-1S", "1s"].map(parse_timeout), [None; 5]);
    }

    #[test]
    fn only_a_cancellation_at_the_deadline_is_put_down_to_it() {
        let explained = |left| {
            Deadline(Some(Instant::now() + left))
                .explain(Status::cancelled(""))
                .code()
        };
        assert_eq!(explained(CLIENT_LEAD / 2), tonic::Code::DeadlineExceeded);
        assert_eq!(explained(Duration::from_secs(3600)), tonic::Code::Cancelled);
    }
}
