//! Reading on a second thread, for work that has to take its items one by one.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

/// So many items are made on the caller's thread, so that a small input starts no other.
const ITEMS_WITHOUT_THREAD: usize = 2;
/// How many finished items may wait for the caller.
const QUEUE_LENGTH: usize = 4;

/// The same items, which a thread makes ahead of their use if there are many.
pub(super) fn read_ahead<Item: Send + 'static>(
    mut items: impl Iterator<Item = Item> + Send + 'static,
) -> Box<dyn Iterator<Item = Item> + Send> {
    let first: Vec<Item> = items.by_ref().take(ITEMS_WITHOUT_THREAD).collect();
    if first.len() < ITEMS_WITHOUT_THREAD || rayon::current_num_threads() == 1 {
        return Box::new(first.into_iter().chain(items));
    }
    Box::new(first.into_iter().chain(FromThread::start(items)))
}

/// The items that another thread makes. The thread stops when this is dropped.
struct FromThread<Item> {
    receiver: Receiver<Item>,
    thread: Option<JoinHandle<()>>,
}

impl<Item: Send + 'static> FromThread<Item> {
    fn start(items: impl Iterator<Item = Item> + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(QUEUE_LENGTH);
        let thread = std::thread::spawn(move || {
            for item in items {
                if sender.send(item).is_err() {
                    break;
                }
            }
        });
        Self {
            receiver,
            thread: Some(thread),
        }
    }
}

impl<Item> Iterator for FromThread<Item> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        if let Ok(item) = self.receiver.recv() {
            return Some(item);
        }
        // Without this, a panic on the other thread would look like the end of the input.
        if let Err(panic) = self.thread.take()?.join() {
            std::panic::resume_unwind(panic);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::with_threads;

    #[test]
    fn items_come_in_order() {
        for length in [0, 1, 2, 3, 100] {
            assert!(with_threads(2, || read_ahead(0..length).eq(0..length)));
        }
    }

    #[test]
    fn a_panic_is_not_an_end() {
        let failing_items = (0..9).map(|item| assert!(item < 5));
        let read = || with_threads(2, || read_ahead(failing_items).count());
        assert!(std::panic::catch_unwind(read).is_err());
    }
}
