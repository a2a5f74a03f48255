//! The tasks of one lane, which connections take turns to run.

use std::collections::BTreeMap;

/// A task's place in its queue: with those of its connection, in the order of arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    pub connection: u64,
    pub number: u64,
}

pub type Task = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Queue {
    waiting: BTreeMap<Ticket, Task>,
    running: Vec<Ticket>,
    /// The next turn is that of the first connection from this one on that has a task.
    next_connection: u64,
    /// How many threads serve this queue.
    pub threads: usize,
}

impl Queue {
    pub fn push(&mut self, ticket: Ticket, task: Task) {
        self.waiting.insert(ticket, task);
    }

    /// Removes a task that has not started yet.
    pub fn remove(&mut self, ticket: Ticket) -> Option<Task> {
        self.waiting.remove(&ticket)
    }

    /// Takes the next task in round-robin order, so a busy connection delays others by only one.
    pub fn start_next(&mut self, max_per_connection: usize) -> Option<(Ticket, Task)> {
        let turn = Ticket {
            connection: self.next_connection,
            number: 0,
        };
        let wrapping_around = self.waiting.range(turn..).chain(&self.waiting);
        let ticket = wrapping_around
            .map(|(ticket, _)| *ticket)
            .find(|ticket| self.running_for(ticket.connection) < max_per_connection)?;
        self.next_connection = ticket.connection + 1;
        self.running.push(ticket);
        self.waiting.remove_entry(&ticket)
    }

    pub fn finish(&mut self, ticket: Ticket) {
        self.running.retain(|&running| running != ticket);
    }

    fn running_for(&self, connection: u64) -> usize {
        let running = self.running.iter();
        running
            .filter(|ticket| ticket.connection == connection)
            .count()
    }
}
