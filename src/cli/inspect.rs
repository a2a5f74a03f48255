//! `wordkin inspect`

use crate::Result;
use crate::io::{Encoding, Files, Output, Source};
use crate::table::{Entry, Table};
use crate::vectors::Vectors;
use std::path::PathBuf;

/// Summarise a table or vector file, or show words with their cluster mates or nearest neighbours
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wordkin inspect news.kin Monday\n  wordkin inspect news.vec Bilbao"
)]
pub struct Inspect {
    /// A table, or word vectors
    #[arg(value_name = "TABLE|VECTORS")]
    file: PathBuf,
    /// Words to look up; for a lemma key, give the lemma
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// How many mates or neighbours to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// The vector file's character encoding, such as latin1
    #[arg(long, default_value = "utf-8")]
    encoding: Encoding,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let mut out = Files::reading([&self.file])?.create(None)?;
        match Table::is_table_file(&self.file) {
            true => self.show_table(&Table::open(&self.file)?, &mut out),
            false => self.show_vectors(
                Vectors::read(&Source::new(&self.file, self.encoding))?,
                &mut out,
            ),
        }?;
        out.commit()
    }

    fn show_vectors(&self, mut vectors: Vectors, out: &mut Output) -> Result<()> {
        if self.words.is_empty() {
            return writeln!(
                out,
                "words       {}\ndimensions  {}",
                vectors.words().len(),
                vectors.dimensions()
            );
        }
        vectors.normalise();
        for word in &self.words {
            writeln!(out, "{word}")?;
            match vectors.nearest(word, self.top) {
                Some(nearest) => nearest
                    .iter()
                    .try_for_each(|(other, cosine)| writeln!(out, "  {cosine:.4}  {other}")),
                None => out.write("  unknown: not among the vectors\n"),
            }?;
        }
        Ok(())
    }

    fn show_table(&self, table: &Table, out: &mut Output) -> Result<()> {
        if self.words.is_empty() {
            return summarise(table, out);
        }
        let attachments = table.attachments();
        for word in &self.words {
            let bare = attachments.strip(word);
            let key = table.key().of_bare_word(bare) + &word[bare.len()..];
            // A word given without its tag or morphology stands for all that the table has of it.
            let variants = table
                .entries()
                .filter(|entry| attachments.strip(entry.key) == key);
            let entries: Vec<Entry<'_>> = match table.entry(&key) {
                None if table.key().has_attachment() => variants.collect(),
                found => found.into_iter().collect(),
            };
            writeln!(out, "{word}")?;
            if entries.is_empty() {
                writeln!(out, "  key    {key}\n  unknown: not in the table")?;
            }
            for Entry {
                key,
                count,
                cluster,
            } in entries
            {
                let mates = table
                    .members(cluster)
                    .map(|mate| mate.key)
                    .filter(|mate| *mate != key);
                let mates = mates.take(self.top).collect::<Vec<_>>().join(" ");
                let (kind, label) = (
                    if table.has_paths() { "path " } else { "class" },
                    table.label(cluster),
                );
                writeln!(
                    out,
                    "  key    {key}\n  {kind}  {label}\n  count  {count}\n  mates  {mates}"
                )?;
            }
        }
        Ok(())
    }
}

fn summarise(table: &Table, out: &mut Output) -> Result<()> {
    let provenance = table.provenance();
    let labels = match table.labels().map(str::len).max() {
        Some(longest) if table.has_paths() => format!("bit-strings, up to {longest} long"),
        _ => "flat classes".to_owned(),
    };
    let options: Vec<String> = provenance
        .options
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    let rows = [
        ("method", provenance.method.to_string()),
        ("key", provenance.key.to_string()),
        ("options", options.join(" ")),
        ("words", table.len().to_string()),
        (
            "tokens",
            table
                .counts()
                .iter()
                .copied()
                .fold(0, u64::saturating_add)
                .to_string(),
        ),
        ("clusters", table.cluster_count().to_string()),
        ("labels", labels),
        ("source", provenance.source.clone()),
        ("version", table.version()),
    ];
    rows.iter()
        .filter(|(_, value)| !value.is_empty())
        .try_for_each(|(name, value)| writeln!(out, "{name:<10}{value}"))
}
