use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wordkin::{Column, Key, Sentence, Source, Table};

pub const CONLLU: &str = "\
# sent_id = 1
1\tDogs\tdog\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\t_
2\tbarked\tbark\tVERB\t_\t_\t0\troot\t_\t_
3\t.\t.\tPUNCT\t.\t_\t2\tpunct\t_\t_

";

/// Sentences in which words of the kinds `a`, `b`, `c` and `d` follow each other in turn.
pub fn patterned(sentences: usize) -> Vec<Vec<String>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut word = |kind| format!("{kind}{}", random.random_range(0..20));
    (0..sentences)
        .map(|_| ["a", "b", "c", "d"].map(&mut word).into())
        .collect()
}

pub fn as_text(sentences: &[Vec<String>]) -> String {
    sentences
        .iter()
        .map(|words| words.join(" ") + "\n")
        .collect()
}

pub fn imported(paths: &str, key: Key) -> Table {
    Table::import(&Source::memory(paths), None, key).unwrap()
}

pub fn small_table() -> Table {
    imported(
        "00\tdogs\t3\n01\tcats\t2\n10\tbarked\t1\n",
        Key::form().lowercase(),
    )
}

pub fn tagged(forms: &[&str], tags: &[&str]) -> Sentence {
    Sentence::from_columns(&[(Column::Form, forms), (Column::Upos, tags)]).unwrap()
}
