//! Parallel work on a stream, with results taken in the stream's order.

use crate::Result;
use std::iter::Fuse;
use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, RecvError, SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Runs `work` on the items in parallel, and `consume` on the results in order.
///
/// Returns each thread's state, or the first error in the order of the stream.
///
/// One thread carries an item all the way from reading to consuming. That bounds memory, and keeps
/// the item in that core's cache.
pub(crate) fn for_each_ordered<Item, State: Send, Done>(
    items: impl Iterator<Item = Result<Item>> + Send,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, Item) -> Result<Done> + Sync,
    consume: impl FnMut(&mut State, Done) -> Result<()> + Send,
) -> Result<Vec<State>> {
    let queue = Mutex::new(Queue {
        items: items.fuse(),
        last_finished: None,
    });
    let consume = Mutex::new(consume);
    let results = on_all_threads(|| {
        let mut state = new_state();
        while let Some((item, turn)) = take_next(&queue) {
            // An error waits for its turn too, since an earlier item may yet fail.
            let done = item.and_then(|item| work(&mut state, item));
            if turn.wait().is_err() {
                // An earlier item has failed, and its thread reports that.
                break;
            }
            let done = done?;
            lock(&consume)(&mut state, done)?;
            turn.finish();
        }
        Ok(state)
    });
    results.into_iter().collect()
}

/// The items that no thread has taken yet.
struct Queue<I> {
    items: Fuse<I>,
    /// Signals when the item that was taken last has been consumed.
    last_finished: Option<Receiver<()>>,
}

/// Takes an item, with a turn that comes after that of the item before it.
fn take_next<I: Iterator>(queue: &Mutex<Queue<I>>) -> Option<(I::Item, Turn)> {
    let (finished, receiver) = sync_channel(1);
    let mut queue = lock(queue);
    let item = queue.items.next()?;
    let previous = queue.last_finished.replace(receiver);
    Some((item, Turn { previous, finished }))
}

/// An item's place in the order of consuming.
///
/// Channels link the turns into a chain. An error or a panic drops a turn before it is finished,
/// which fails the next turn, and so on until every thread has stopped.
struct Turn {
    /// The first item has nothing to wait for.
    previous: Option<Receiver<()>>,
    finished: SyncSender<()>,
}

impl Turn {
    /// Waits until all earlier items have been consumed, and fails if one of them never will be.
    fn wait(&self) -> Result<(), RecvError> {
        match &self.previous {
            Some(previous) => previous.recv(),
            None => Ok(()),
        }
    }

    /// Lets the next item be consumed.
    fn finish(self) {
        // The receiver is gone only if the next item's thread has panicked.
        let _ = self.finished.send(());
    }
}

/// Runs `task` once on each of as many threads as rayon has, of which this thread is one.
///
/// The threads are not rayon's own. Tasks that wait for each other would block its pool, and then
/// could not use rayon themselves.
fn on_all_threads<T: Send>(task: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let mut helpers = Vec::new();
        for _ in 1..rayon::current_num_threads() {
            match thread::Builder::new().spawn_scoped(scope, &task) {
                Ok(helper) => helpers.push(helper),
                // If the system grants fewer threads, those do all the work.
                Err(_) => break,
            }
        }
        let mut results = vec![task()];
        for helper in helpers {
            let result = helper.join().unwrap_or_else(|panic| resume_unwind(panic));
            results.push(result);
        }
        results
    })
}

/// Ignores poisoning, since the panic that caused it is passed on when its thread is joined.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::invalid;
    use crate::testing::with_threads;
    use std::time::Duration;

    #[test]
    fn results_keep_their_order_and_stop_at_the_first_error() {
        let fail_from_500 = |(): &mut (), number: u32| {
            if number < 500 {
                Ok(number)
            } else {
                Err(invalid!("{number}"))
            }
        };
        let mut seen = Vec::new();
        let record = |(): &mut (), number| {
            seen.push(number);
            Ok(())
        };
        let items = (0..1000).map(Ok);
        let result = with_threads(4, || for_each_ordered(items, || (), fail_from_500, record));
        assert_eq!(result.unwrap_err().to_string(), "500");
        assert_eq!(seen, (0..500).collect::<Vec<_>>());
    }

    #[test]
    fn work_may_wait_on_rayon() {
        let wait_for_the_pool = |(): &mut (), number: u32| {
            let (sender, receiver) = sync_channel(1);
            rayon::spawn(move || sender.send(number).unwrap());
            let answer = receiver.recv_timeout(Duration::from_secs(20));
            Ok(answer.unwrap())
        };
        for_each_ordered((0..100).map(Ok), || (), wait_for_the_pool, |_, _| Ok(())).unwrap();
    }
}
