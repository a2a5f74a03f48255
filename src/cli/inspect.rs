//! `wordkin inspect`

use super::App;
use crate::io::{Encoding, Files};
use crate::table::Resolver;
use crate::{Result, Source, Table, Vectors};
use std::io::Write;
use std::path::PathBuf;

/// Summarise a table or vector file, or show words with their cluster mates or nearest neighbours
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wordkin inspect news.kin Monday
  wordkin inspect news.vec Bilbao")]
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
    pub fn run(self, app: &App) -> Result<()> {
        let mut out = Files::reading([&self.file])?.create(None)?;
        if Table::is_table_file(&self.file) {
            self.show_table(&Table::open(&self.file)?, &mut out)?;
        } else {
            let source = Source::file(&self.file).with_encoding(self.encoding);
            let vectors = Vectors::read(&source.observed_by(app.observer()))?;
            self.show_vectors(vectors, &mut out)?;
        }
        out.commit()
    }

    fn show_vectors(&self, mut vectors: Vectors, out: &mut impl Write) -> Result<()> {
        if self.words.is_empty() {
            writeln!(out, "words       {}", vectors.words().len())?;
            writeln!(out, "dimensions  {}", vectors.dimensions())?;
            return Ok(());
        }
        vectors.normalise();
        for word in &self.words {
            writeln!(out, "{word}")?;
            let Some(nearest) = vectors.nearest(word, self.top) else {
                writeln!(out, "  unknown: not among the vectors")?;
                continue;
            };
            for (other, cosine) in nearest {
                writeln!(out, "  {cosine:.4}  {other}")?;
            }
        }
        Ok(())
    }

    fn show_table(&self, table: &Table, out: &mut impl Write) -> Result<()> {
        if self.words.is_empty() {
            return summarise(table, out);
        }
        let resolver = Resolver::new(table).with_guesses();
        for word in &self.words {
            writeln!(out, "{word}")?;
            let entries = resolver.entries(word);
            if entries.is_empty() {
                self.show_unknown(&resolver, word, out)?;
            }
            for entry in entries {
                writeln!(out, "  key    {}", entry.key)?;
                show_label(table, entry.cluster, out)?;
                writeln!(out, "  count  {}", entry.count)?;
                self.show_mates(table, entry.cluster, entry.key, out)?;
            }
        }
        Ok(())
    }

    fn show_unknown(&self, resolver: &Resolver, word: &str, out: &mut impl Write) -> Result<()> {
        let key = resolver.key_of(word);
        writeln!(out, "  key    {key}")?;
        let Some(guess) = resolver.word(word) else {
            writeln!(out, "  unknown: not in the table")?;
            return Ok(());
        };
        show_label(resolver.table(), guess.cluster, out)?;
        writeln!(out, "  guessed from its spelling: not in the table")?;
        self.show_mates(resolver.table(), guess.cluster, &key, out)
    }

    fn show_mates(
        &self,
        table: &Table,
        cluster: u32,
        key: &str,
        out: &mut impl Write,
    ) -> Result<()> {
        let members = table.members(cluster).map(|member| member.key);
        let mates: Vec<&str> = members.filter(|&mate| mate != key).take(self.top).collect();
        writeln!(out, "  mates  {}", mates.join(" "))?;
        Ok(())
    }
}

fn show_label(table: &Table, cluster: u32, out: &mut impl Write) -> Result<()> {
    let kind = if table.has_paths() { "path " } else { "class" };
    writeln!(out, "  {kind}  {}", table.label(cluster))?;
    Ok(())
}

fn summarise(table: &Table, out: &mut impl Write) -> Result<()> {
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
    let tokens = table.counts().iter().copied().fold(0, u64::saturating_add);
    let rows = [
        ("method", provenance.method.to_string()),
        ("key", provenance.key.to_string()),
        ("options", options.join(" ")),
        ("words", table.len().to_string()),
        ("tokens", tokens.to_string()),
        ("clusters", table.cluster_count().to_string()),
        ("labels", labels),
        ("source", provenance.source.clone()),
        ("version", table.version()),
    ];
    for (name, value) in rows {
        if !value.is_empty() {
            writeln!(out, "{name:<10}{value}")?;
        }
    }
    Ok(())
}
