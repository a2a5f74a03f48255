//! The numbers by which the rows of NEGRA export name their parents.

use crate::limits::MAX_TREE_DEPTH;
use crate::sentence::{NO_PARENT, Node, ancestry};
use crate::{Result, invalid};
use std::collections::{HashMap, HashSet};

/// The lowest number that a phrase can have.
pub const FIRST_PHRASE: u32 = 500;
/// The parent's number in a row that has none.
const VIRTUAL_ROOT: u32 = 0;

/// A row whose first field is like `#500`. Such rows are ordered by that number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NumberedRow {
    pub number: u32,
    /// The row's index among the nodes.
    pub node: u32,
}

/// How many of the numbered rows are words, such as the hashtag `#2020`.
///
/// Words stand before phrases, so this looks for the first phrase. A row is surely a phrase if it
/// is a parent and no later row has its number. So is one directly before a phrase, if its number
/// is one less.
pub fn count_numbered_words(nodes: &[Node], rows: &[NumberedRow]) -> usize {
    let Some((first, later)) = rows.split_first() else {
        return 0;
    };
    // The first row is nearly always a phrase, which can be seen without hashing.
    if nodes.iter().any(|node| node.parent == first.number)
        && later.iter().all(|row| row.number != first.number)
    {
        return 0;
    }
    let parents: HashSet<u32> = nodes.iter().map(|node| node.parent).collect();
    let last_node: HashMap<u32, u32> = rows.iter().map(|row| (row.number, row.node)).collect();
    let is_phrase =
        |row: &NumberedRow| parents.contains(&row.number) && last_node[&row.number] == row.node;
    let Some(mut first_phrase) = rows.iter().position(is_phrase) else {
        return rows.len();
    };
    while first_phrase > 0 && are_consecutive(rows[first_phrase - 1], rows[first_phrase]) {
        first_phrase -= 1;
    }
    first_phrase
}

fn are_consecutive(row: NumberedRow, next: NumberedRow) -> bool {
    row.number == next.number - 1 && row.node == next.node - 1
}

/// Turns the number of each node's parent into its index, and checks that the result is a tree.
pub fn link_parents(nodes: &mut [Node], phrases: &mut [NumberedRow]) -> Result<()> {
    phrases.sort_unstable();
    for node in nodes.iter_mut() {
        let number = node.parent;
        node.parent = if number == VIRTUAL_ROOT {
            NO_PARENT
        } else {
            node_of_phrase(number, phrases).ok_or_else(|| {
                invalid!("the sentence has no phrase #{number}, which a row names")
            })?
        };
    }
    check_depth(nodes, phrases)
}

/// The index of the node with this number. `phrases` must be sorted.
#[inline]
fn node_of_phrase(number: u32, phrases: &[NumberedRow]) -> Option<u32> {
    // Phrases are nearly always numbered without gaps.
    let usual_index = number.checked_sub(FIRST_PHRASE)? as usize;
    if let Some(phrase) = phrases.get(usual_index)
        && phrase.number == number
    {
        return Some(phrase.node);
    }
    let found = phrases.binary_search_by_key(&number, |phrase| phrase.number);
    Some(phrases[found.ok()?].node)
}

fn check_depth(nodes: &[Node], phrases: &[NumberedRow]) -> Result<()> {
    // If every phrase stands before its parent, there is no cycle.
    let precedes_parent = |phrase: &NumberedRow| nodes[phrase.node as usize].parent > phrase.node;
    if phrases.len() < MAX_TREE_DEPTH && phrases.iter().all(precedes_parent) {
        return Ok(());
    }
    for phrase in phrases {
        let mut path_to_root = ancestry(nodes, phrase.node as usize);
        if path_to_root.nth(MAX_TREE_DEPTH).is_some() {
            return Err(invalid!(
                "phrase #{} is its own ancestor, or over {MAX_TREE_DEPTH} levels deep",
                phrase.number
            ));
        }
    }
    Ok(())
}
