//! The deadline that a client gives its call.

use hyper::HeaderMap;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};
use tonic::{Code, Status};

/// The client starts timing first, so it may cancel an expired call this much before the daemon.
const CLIENT_LEAD: Duration = Duration::from_millis(50);

pub struct Deadline {
    time: Option<Instant>,
}

impl Deadline {
    /// A header that cannot be read sets no deadline.
    pub fn of(headers: &HeaderMap) -> Self {
        let header = headers.get("grpc-timeout");
        let timeout = header.and_then(|value| parse_timeout(value.to_str().ok()?));
        Self {
            time: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
        }
    }

    /// Waits until the deadline has passed, which without one is for ever.
    pub async fn passed(&self) -> Status {
        match self.time {
            // A timer is rounded up to the next millisecond, in which a small call would finish.
            Some(time) if time <= Instant::now() => {}
            Some(time) => sleep_until(time).await,
            None => std::future::pending().await,
        }
        exceeded()
    }

    /// Turns a cancellation that the deadline has caused into `DEADLINE_EXCEEDED`.
    pub fn explain(&self, status: Status) -> Status {
        let is_due = |time| Instant::now() + CLIENT_LEAD >= time;
        if status.code() == Code::Cancelled && self.time.is_some_and(is_due) {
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
        for text in ["2u", "2000n"] {
            assert_eq!(parse_timeout(text), Some(Duration::from_micros(2)));
        }
        for text in ["", "S", "5", "-1S", "1s"] {
            assert_eq!(parse_timeout(text), None);
        }
    }

    #[test]
    fn only_a_cancellation_at_the_deadline_is_put_down_to_it() {
        let code_with = |time_left| {
            let time = Some(Instant::now() + time_left);
            Deadline { time }.explain(Status::cancelled("")).code()
        };
        assert_eq!(code_with(CLIENT_LEAD / 2), Code::DeadlineExceeded);
        assert_eq!(code_with(Duration::from_secs(3600)), Code::Cancelled);
    }
}
