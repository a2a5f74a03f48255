//! Puts back what a pipeline and a parser took out.

use super::arborescence::is_tree;
use super::arcs::{write_with_arc_columns, write_with_arcs};
use super::roots::join_roots;
use crate::config::options::ReadOptions;
use crate::format::{Aligned, Format, Reader};
use crate::io::Output;
use crate::sentence::escape::{push_in_tree, unescape_label};
use crate::sentence::{Column, Label, NO_PARENT, Origin, Sentence, Syntax, is_wrapper};
use crate::{Result, invalid};
use std::io::Write;
use std::path::PathBuf;

/// A parser's output, and the file that its input was made from.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Restore {
    /// The parser's output, in UTF-8
    pub parsed: PathBuf,
    /// The file that the parser's input was made from; the input options describe this one
    #[arg(long, value_name = "FILE")]
    pub original: PathBuf,
    /// Where a sentence has several roots, attach the others to the one with the most words under it
    #[arg(long, alias = "repair-roots")]
    pub single_root: bool,
    /// Compare only the number of words, for a pipeline that rewrote them in its own way
    #[arg(long)]
    pub any_words: bool,
    /// How to read the original.
    #[command(flatten)]
    pub read: ReadOptions,
}

impl Restore {
    /// Writes the restored sentences, and returns their number.
    pub fn run(&self, output: &mut Output) -> Result<u64> {
        let mut original = Reader::open(&self.read.source(&self.original))?;
        let mut parsed =
            Reader::open(&crate::Source::file(&self.parsed))?.beside_encoding(self.read.encoding);
        let is_trees = parsed.format() == Format::BRACKETS;
        let separator = if is_trees && self.original_has_hash_functions()? {
            '#'
        } else {
            '-'
        };
        let (rule, mut text) = (
            if self.any_words {
                Aligned::Length
            } else {
                Aligned::Parse
            },
            String::new(),
        );
        while original.advance(|filler| {
            if !is_trees {
                write_with_arc_columns(filler, &[], &mut text)
            }
        })? {
            if original.current().is_empty() {
                // The parser was never given this tree.
                text.extend([original.current().to_string().trim(), "\n"]);
                continue;
            }
            parsed.follow(Some(original.current()), || original.place(), rule)?;
            match is_trees {
                true => restore_tree(
                    parsed.current_mut(),
                    original.current(),
                    separator,
                    &mut text,
                ),
                false => self.restore_arcs(&mut parsed, &mut original, &mut text)?,
            }
            output.write_all(text.drain(..).as_str().as_bytes())?;
        }
        parsed.follow(None, || original.place(), rule)?;
        output.write_all(text.as_bytes())?;
        Ok(original.count())
    }

    /// Whether the original's own functions stand behind `#`, so that the parser's should stay there.
    fn original_has_hash_functions(&self) -> Result<bool> {
        if !self.original.is_file() {
            return Ok(false);
        }
        let mut reader = Reader::open(&self.read.source(&self.original))?;
        while reader.count() < 1000
            && let Some(tree) = reader.next_sentence()?
        {
            if let Some(label) = tree
                .node_range()
                .filter_map(|node| tree.label(node))
                .find(|label| !label.function.is_empty())
            {
                return Ok(label.function.starts_with('#'));
            }
        }
        Ok(false)
    }

    fn restore_arcs(
        &self,
        parsed: &mut Reader,
        original: &mut Reader,
        out: &mut String,
    ) -> Result<()> {
        let parse = parsed.current();
        let arcs = parse.tokens().map(|token| {
            parse
                .arc(token, Origin::Parser)
                .map(|(head, label)| (head, label.to_owned()))
        });
        let mut arcs: Vec<(usize, String)> = arcs
            .collect::<Result<_>>()
            .map_err(|error| error.at(parsed.place()))?;
        if arcs.is_empty() {
            return Err(
                invalid!("the parser's output has an empty sentence here; parse it again")
                    .at(parsed.place()),
            );
        } else if self.single_root {
            join_roots(&mut arcs, original.current());
            if !is_tree(
                &[0].into_iter()
                    .chain(arcs.iter().map(|arc| arc.0))
                    .collect::<Vec<_>>(),
            ) {
                return Err(invalid!(
                    "this parse has a cycle; `wordkin vote` with this one file makes it a tree"
                )
                .at(parsed.place()));
            }
        }
        let restored = if original.current().layout().syntax == Syntax::Tabs {
            original.current_mut()
        } else {
            // The original has no place for arcs, so its columns go into the parser's file instead.
            let (parse, original) = (parsed.current_mut(), original.current());
            for (token, column) in parse
                .tokens()
                .flat_map(|token| Column::ALL[..5].iter().map(move |&column| (token, column)))
            {
                match column {
                    Column::Form => {
                        parse.set(token, column, &crate::key::plain_form(original, token))
                    }
                    _ if original.has(column) && parse.has(column) => parse.set(
                        token,
                        column,
                        original.get(token, column).unwrap_or_default(),
                    ),
                    _ => {}
                }
            }
            parse
        };
        write_with_arcs(restored, &arcs, out);
        Ok(())
    }
}

/// Writes the parser's phrases over the original words and tags, on one line.
fn restore_tree(parse: &mut Sentence, original: &Sentence, separator: char, out: &mut String) {
    if parse.is_empty() {
        return out.push_str("(())\n");
    }
    let top = original
        .nodes()
        .first()
        .filter(|top| original.has_joined_labels() && top.parent == NO_PARENT);
    let wrapper = top
        .and_then(|_| original.label(0))
        .map(|label| label.category)
        .filter(|label| is_wrapper(label));
    let wrapper = wrapper.or((!original.has_joined_labels()).then_some("ROOT"));
    let mut outline = parse.outline();
    let is_wrapping = |node: usize| {
        parse.token_of(node).is_none()
            && parse
                .label(node)
                .is_some_and(|label| is_wrapper(label.category))
    };
    outline.drain(
        ..outline
            .iter()
            .take_while(|top| is_wrapping(top.node) && top.width() == parse.len())
            .count(),
    );
    let wrapper = wrapper.or((outline[0].width() < parse.len()).then_some("ROOT"));

    let push_label = |Label { category, function }: Label<'_>, out: &mut String| {
        push_in_tree(out, &unescape_label(category));
        push_in_tree(
            out,
            &unescape_label(&function.replace('#', separator.encode_utf8(&mut [0; 4]))),
        );
    };
    let start = out.len();
    wrapper.inspect(|wrapper| out.extend(["(", wrapper]));
    parse.write_outline(&outline, out, |node, out| {
        let label = parse.label(node).unwrap_or_default();
        let Some(token) = parse.token_of(node) else {
            return push_label(label, out);
        };
        let tag = original
            .get(token, Column::Xpos)
            .or_else(|| original.get(token, Column::Upos));
        match (original.preterminal(token), tag) {
            (Some(label), _) if original.has_joined_labels() => {
                let annotation = original.label_annotation(token);
                return out.extend([
                    label.category,
                    label.function,
                    annotation,
                    " ",
                    original.form(token),
                ]);
            }
            // Brackets can hold this one STTS tag as it is.
            (_, Some("$(")) => out.push_str("$("),
            (_, Some(tag)) => push_in_tree(out, tag),
            (_, None) => push_label(label, out),
        }
        if let Some(label) = original
            .preterminal(token)
            .filter(|label| !label.function.is_empty())
        {
            push_in_tree(out, &format!("-{}", label.function));
        }
        out.push(' ');
        push_in_tree(out, original.form(token));
    });
    match wrapper {
        Some(_) => out.push(')'),
        None => drop(out.remove(start)),
    }
    out.push('\n');
}
