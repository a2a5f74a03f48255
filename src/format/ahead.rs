//! Reading on a second thread, for work that has to take its items one by one.

use std::sync::mpsc::sync_channel;

/// The same items. From the third on, which small inputs never reach, a thread makes them ahead of their use.
pub(crate) fn read_ahead<Item: Send + 'static>(
    mut items: impl Iterator<Item = Item> + Send + 'static,
) -> Box<dyn Iterator<Item = Item> + Send> {
    let first: Vec<Item> = items.by_ref().take(2).collect();
    if first.len() < 2 || rayon::current_num_threads() == 1 {
        return Box::new(first.into_iter().chain(items));
    }
    let (sender, receiver) = sync_channel(4);
    let reading = std::thread::spawn(move || items.try_for_each(|item| sender.send(item).ok()));
    // Without this, a panic in the reader would look like the end of the input.
    let ending = std::iter::once_with(|| reading.join().map_err(std::panic::resume_unwind))
        .filter_map(|_| None);
    Box::new(first.into_iter().chain(receiver).chain(ending))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::with_threads;

    #[test]
    fn items_come_in_order_and_a_panic_is_not_an_end() {
        for length in [0, 1, 2, 3, 100] {
            assert!(with_threads(2, || read_ahead(0..length).eq(0..length)));
        }
        let failing = || {
            with_threads(2, || {
                read_ahead((0..9).inspect(|&item| assert!(item < 5))).count()
            })
        };
        assert!(std::panic::catch_unwind(failing).is_err());
    }
}
