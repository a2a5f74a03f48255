//! The recipe of an Exchange table.

use super::brown::{BrownRecipe, DEFAULT_CLUSTERS};
use crate::config::options::fraction;
use crate::io::{Files, Output};
use crate::train::{Pass, Recorded, Search};
use crate::{Exchange, Locate, Observer, Result, Table, invalid};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, clap::Args)]
pub struct ExchangeRecipe {
    /// Also use the words' endings and capitals, which places rare words better and lets the table
    /// guess unknown ones
    #[arg(long)]
    spelling: bool,
    /// Passes over the vocabulary [default: 50]
    #[arg(long, value_name = "N")]
    passes: Option<u32>,
    /// The noise that annealing starts with, in nats a bigram [default: by the number of clusters]
    #[arg(long, value_name = "X", value_parser = fraction)]
    temperature: Option<f64>,
    /// Make only moves that gain, and stop when there are none
    #[arg(long, conflicts_with = "temperature")]
    greedy: bool,
    /// Stochastic Exchange: no annealing, and this share of moves made at random
    #[arg(long, value_name = "SHARE", value_parser = fraction)]
    #[arg(num_args = 0..=1, default_missing_value = "0.05")]
    #[arg(conflicts_with_all = ["temperature", "greedy"])]
    stochastic: Option<f64>,
    /// Start from this table's clusters, and by default keep their number; add --greedy to stay
    /// near them
    #[arg(long, value_name = "TABLE")]
    pub init: Option<PathBuf>,
    /// Write each pass's number, AMI in bits and count of moves to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Keep the clustering after each pass in this folder, as pass-001.kin and so on
    #[arg(long, value_name = "FOLDER")]
    pub keep_passes: Option<PathBuf>,
    #[command(flatten, next_help_heading = None)]
    pub base: BrownRecipe,
}

impl ExchangeRecipe {
    /// Returns the table, and the log if one is wanted, which is still to be committed.
    pub fn build(
        &self,
        files: &mut Files,
        observer: &Arc<dyn Observer>,
    ) -> Result<(Table, Option<Output>)> {
        let exchange = match &self.init {
            Some(path) => Exchange::refining(&Table::open(path)?),
            None => Exchange::new(DEFAULT_CLUSTERS),
        };
        let exchange = self.configure(exchange).observed_by(observer.clone());
        if let Some(folder) = &self.keep_passes {
            ensure_no_passes(folder)?;
        }
        let mut log = self.open_log(files)?;
        exchange.check()?;
        let table = exchange.fit_with_passes(self.base.count(observer)?, |pass| {
            if let Some(log) = &mut log {
                writeln!(
                    log,
                    "{}\t{:.9}\t{}",
                    pass.number(),
                    pass.ami(),
                    pass.moves()
                )?;
            }
            match &self.keep_passes {
                Some(folder) => keep(pass, folder, files),
                None => Ok(()),
            }
        })?;
        Ok((table, log))
    }

    /// The table to start from is not opened for this, since it may be gone by now.
    pub fn recorded(&self) -> Recorded {
        let mut options = self.configure(Exchange::new(DEFAULT_CLUSTERS)).recorded();
        options.set("stream", self.base.stream);
        if self.init.is_some() {
            options.set("init", true);
            if self.base.clusters.is_none() {
                options.0.remove("clusters");
            }
        }
        options
    }

    fn configure(&self, mut exchange: Exchange) -> Exchange {
        if let Some(clusters) = self.base.clusters {
            exchange = exchange.clusters(clusters);
        }
        if let Some(passes) = self.passes {
            exchange = exchange.passes(passes);
        }
        let search = match (self.temperature, self.stochastic) {
            (Some(start), _) => Search::AnnealingFrom(start),
            (_, Some(share)) => Search::Stochastic(share),
            _ if self.greedy => Search::Greedy,
            _ => Search::Annealing,
        };
        exchange
            .search(search)
            .spelling(self.spelling)
            .min_count(self.base.min_count)
            .seed(self.base.seed)
    }

    fn open_log(&self, files: &mut Files) -> Result<Option<Output>> {
        let Some(path) = &self.log else {
            return Ok(None);
        };
        let mut log = files.create(Some(path))?;
        writeln!(log, "pass\tami\tmoves")?;
        Ok(Some(log))
    }
}

fn keep(pass: &Pass<'_>, folder: &Path, files: &mut Files) -> Result<()> {
    std::fs::create_dir_all(folder).at(folder)?;
    let path = folder.join(format!("pass-{:03}.kin", pass.number()));
    let mut output = files.create_unnamed(&path, &[])?;
    output.write_all(pass.table()?.as_bytes())?;
    output.commit()
}

fn ensure_no_passes(folder: &Path) -> Result<()> {
    let is_pass = |name: &str| name.starts_with("pass-") && name.ends_with(".kin");
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    if entries.any(|entry| is_pass(&entry.file_name().to_string_lossy())) {
        let error =
            invalid!("this folder has the passes of an earlier run; empty it, or name another");
        return Err(error.at(folder));
    }
    Ok(())
}
