//! A wordkin target for MSTParser, whose own format has four lines a sentence.
//!
//! ```
//! use mst_target::Mst;
//! use wordkin::{Key, Pipeline, Source, Table, steps::Tags};
//!
//! let table = Table::import(&Source::memory("10\tDogs\n11\tbark\n"), None, Key::form())?;
//! let pipeline = Pipeline::builder().step(Tags::new(&table)).target(Mst).build()?;
//! let conllu = "1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n\
//!               2\tbark\t_\tVERB\t_\t_\t0\troot\t_\t_\n";
//! assert_eq!(
//!     pipeline.worker().annotate_text(conllu, None)?,
//!     "Dogs\tbark\n10\t11\nnsubj\troot\n2\t0\n\n"
//! );
//! # Ok::<(), wordkin::Error>(())
//! ```

use wordkin::escape::push_escaped;
use wordkin::transform::{Profile, Sink, Target};
use wordkin::{Column, Result, Sentence};

/// MSTParser, with `format:MST`.
pub struct Mst;

impl Target for Mst {
    fn profile(&self) -> Profile {
        Profile {
            // The format has no features, so a pipeline with `feats` is refused.
            reads: &[Column::Form, Column::Xpos, Column::Head, Column::Deprel],
            ..Profile::named("mst", "MSTParser: lines of words, tags, labels and heads")
        }
    }

    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()> {
        let sentence = &*sentence;
        let tag = |token| sentence.finest_tag(token).unwrap_or("_");
        let label = |token| sentence.gold(token, Column::Deprel).unwrap_or("_");
        // The parser wants a number here even in text that is still to be parsed.
        let head = |token| sentence.gold(token, Column::Head).unwrap_or("0");

        write_line(sentence, |token| sentence.form(token), sink.text);
        write_line(sentence, tag, sink.text);
        write_line(sentence, label, sink.text);
        write_line(sentence, head, sink.text);
        sink.text.push('\n');
        Ok(())
    }
}

fn write_line<'a>(sentence: &Sentence, value: impl Fn(usize) -> &'a str, out: &mut String) {
    for token in sentence.tokens() {
        if token > 0 {
            out.push('\t');
        }
        // A word of a tree may hold a tab, which must not become a separator.
        push_escaped(out, value(token), char::is_control);
    }
    out.push('\n');
}
