//! Parallel work on a stream, with results taken in the stream's order.

use crate::Result;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, PoisonError};

/// Runs `work` on every item and `consume` on the results, in order. Returns each thread's state.
///
/// A thread carries one item from reading to consuming, which bounds memory and keeps the item in that
/// core's cache. The error returned is the first in stream order.
///
/// The threads wait for each other, so they are not rayon's: `work` may then use rayon itself.
pub(crate) fn for_each_ordered<Item, State: Send, Done>(
    items: impl Iterator<Item = Result<Item>> + Send,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, Item) -> Result<Done> + Sync,
    consume: impl FnMut(&mut State, Done) -> Result<()> + Send,
) -> Result<Vec<State>> {
    let feed = Mutex::new((items.fuse(), None::<Receiver<()>>));
    let consume = Mutex::new(consume);
    let worker = || {
        let mut state = new_state();
        loop {
            let (finished, next_turn) = sync_channel(1);
            let mut feed = feed.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(item) = feed.0.next() else { break };
            let turn = feed.1.replace(next_turn);
            drop(feed);
            let done = item.and_then(|item| work(&mut state, item));
            // A sender that is dropped unused means that an earlier item failed.
            if turn.is_some_and(|turn| turn.recv().is_err()) {
                break;
            }
            consume.lock().unwrap_or_else(PoisonError::into_inner)(&mut state, done?)?;
            let _ = finished.send(());
        }
        Ok(state)
    };
    std::thread::scope(|scope| {
        // If the system grants fewer threads, those do all the work.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..rayon::current_num_threads()).map_while(spawn).collect();
        let mut states = vec![worker()];
        for helper in helpers {
            states.push(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        states.into_iter().collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_stop_at_the_first_error() {
        let mut seen = Vec::new();
        let work = |_: &mut (), n: u32| {
            if n < 500 {
                Ok(n)
            } else {
                Err(crate::invalid!("{n}"))
            }
        };
        let result = crate::testing::with_threads(4, || {
            for_each_ordered(
                (0..1000).map(Ok),
                || (),
                work,
                |_, n| {
                    seen.push(n);
                    Ok(())
                },
            )
        });
        assert_eq!(result.unwrap_err().to_string(), "500");
        assert_eq!(seen, (0..500).collect::<Vec<_>>());
    }

    #[test]
    fn work_may_wait_on_rayon() {
        let wait_for_the_pool = |(): &mut (), n: u32| {
            let (sender, receiver) = sync_channel(1);
            rayon::spawn(move || sender.send(n).unwrap());
            Ok(receiver
                .recv_timeout(std::time::Duration::from_secs(20))
                .unwrap())
        };
        for_each_ordered((0..100).map(Ok), || (), wait_for_the_pool, |_, _| Ok(())).unwrap();
    }
}
