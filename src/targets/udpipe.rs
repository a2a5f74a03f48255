//! CoNLL-U for UDPipe, which embeds FEATS as one symbol. A cluster harms there, and helps in XPOS.

use memchr::memmem;
use wordkin::format::{FineTag, Format, write_ten_columns};
use wordkin::steps::Tags;
use wordkin::transform::{Companion, FeatureColumn, Profile, Setup, Sink, Target};
use wordkin::{Column, Result, Sentence};

const OPTIONS: &str = "use_gold_tags=1;embedding_xpostag=20";
/// By default, UDPipe refuses to train unless each tree has one root, and no other arc is `root`.
const ANY_ROOTS: &str = "single_root=0";
const HEAD_CELL: usize = 6;
const DEPREL_CELL: usize = 7;

/// The parser of UDPipe 1.
#[derive(Clone, Copy, Debug)]
pub struct Udpipe;

impl Target for Udpipe {
    fn profile(&self) -> Profile {
        let summary = "UDPipe: CoNLL-U with the cluster in XPOS, and training options";
        Profile {
            feature_column: FeatureColumn::Misc,
            tag_joiner: Some('~'),
            native_format: Some(Format::CONLLU),
            ..Profile::named("udpipe", summary)
        }
    }

    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()> {
        if sink.format == Format::CONLLU {
            sentence.blank_missing_heads();
            sentence.write(sink.text);
        } else {
            write_ten_columns(sentence, FineTag::Blank, sink.text);
        }
        Ok(())
    }

    /// Unless a step sets XPOS already, the first table's clusters go there.
    fn complete(&self, setup: &mut Setup<'_>) -> Result<()> {
        match setup.lookups().first() {
            Some(lookup) if !setup.is_written(Column::Xpos) => {
                setup.add(Tags::new(lookup).fallback(lookup.has_fallback()))
            }
            _ => Ok(()),
        }
    }

    fn companions(&self) -> Vec<Companion> {
        vec![Companion {
            extension: "options",
            text: format!("{OPTIONS}\n"),
            ..Companion::default()
        }]
    }

    fn revise(&self, companions: &mut [Companion], written: &str) {
        for options in companions {
            if !options.text.contains(ANY_ROOTS) && has_other_roots(written.as_bytes()) {
                options.text = format!("{OPTIONS};{ANY_ROOTS}\n");
            }
        }
    }
}

/// Whether any of these CoNLL-U sentences has other roots than UDPipe expects.
fn has_other_roots(text: &[u8]) -> bool {
    let roots = rows_with(text, "\t0\t", HEAD_CELL);
    let labelled = rows_with(text, "\troot\t", DEPREL_CELL);
    let in_one_sentence =
        |&[first, second]: &[usize; 2]| memmem::find(&text[first..second], b"\n\n").is_none();
    roots != labelled || roots.array_windows().any(in_one_sentence)
}

/// The start of each row that has a value in a cell.
///
/// Searching for the value is far faster than cutting every row.
fn rows_with(text: &[u8], value_between_tabs: &str, cell: usize) -> Vec<usize> {
    let row_of = |tab: usize| {
        let start = memchr::memrchr(b'\n', &text[..tab]).map_or(0, |line_feed| line_feed + 1);
        let tabs = text[start..=tab].iter().filter(|&&byte| byte == b'\t');
        (tabs.count() == cell).then_some(start)
    };
    memmem::find_iter(text, value_between_tabs)
        .filter_map(row_of)
        .collect()
}
