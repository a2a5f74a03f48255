//! Pipelines: steps and a target, and the one runner that `apply` and `serve` share.

mod batch;
mod companions;
mod config;
mod summary;
mod target;

pub use batch::Batch;
pub(crate) use companions::Companions;
pub(crate) use config::choose;
pub use config::{Config, OpenTables};
pub use summary::{Summary, TableCoverage};
pub use target::Target;

use crate::format::{Block, Format, Sentences, Supplied};
use crate::key::is_punctuation_at;
use crate::sentence::Syntax;
use crate::transform::{
    Context, Effects, FeatureColumn, Lookup, Registry, Setup, Step, Tables, Transform,
};
use crate::{Column, Error, Result, Sentence, invalid};

/// A pipeline as the user wrote it.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// The parser to write for, if the output is not simply in the input's format.
    #[serde(rename = "for")]
    pub target: Option<Target>,
    /// Whether that parser is trained and run without the input's tags.
    #[serde(default)]
    pub untagged: bool,
    /// The steps, in order.
    #[serde(default)]
    pub steps: Vec<Step>,
}

/// Steps that are ready to run, with their tables open.
///
/// ```
/// use wordkin::pipeline::{Config, Pipeline, Plan};
/// use wordkin::transform::Registry;
///
/// let plan = Plan { steps: vec!["suffix".parse()?], ..Plan::default() };
/// let pipeline = Pipeline::new(&plan, &Registry::builtin(), &mut Config::default().tables()?)?;
/// let annotated = pipeline.annotate("1\tgauean\tgau\tNOUN\t_\t_\t0\troot\t_\t_\n", None)?;
/// assert_eq!(annotated, "1\tgauean\tgau\tNOUN\t_\tSuffix=ean\t0\troot\t_\t_\n\n");
/// # Ok::<(), wordkin::Error>(())
/// ```
pub struct Pipeline {
    steps: Vec<Box<dyn Transform>>,
    plan: Plan,
    effects: Effects,
    max_words: usize,
}

/// What a block became.
#[derive(Debug, Default)]
pub(crate) struct Rendered {
    pub data: String,
    /// The target's companions that grow with the data, if they are wanted.
    pub companions: Vec<String>,
    pub sentences: u64,
    pub tokens: u64,
    /// Sentences with no words, which the target parser cannot read.
    pub left_out: u64,
}

impl Pipeline {
    /// Builds every step, and checks that they fit together.
    pub fn new(plan: &Plan, registry: &Registry, tables: &mut dyn Tables) -> Result<Self> {
        if plan.untagged && !plan.target.is_some_and(Target::needs_tags) {
            return Err(invalid!(
                "`untagged` is for malt, mate and udpipe; name one of those, or leave it out"
            ));
        }
        let default_column = plan
            .target
            .map_or(FeatureColumn::Feats, Target::feature_column);
        let mut setup = Setup::new(
            tables,
            default_column,
            plan.target.and_then(Target::tag_joiner),
        );
        let mut steps: Vec<_> = plan
            .steps
            .iter()
            .map(|step| registry.build(step, &mut setup))
            .collect::<Result<_>>()?;
        if let Some(target) = plan.target {
            if let Some(step) = target.implied_step(&setup.effects) {
                steps.push(registry.build(&step, &mut setup)?);
            }
            if let Some(column) = setup
                .effects
                .writes
                .iter()
                .find(|&&column| !target.keeps(column))
            {
                return Err(unread_column(*column, target));
            }
        }
        Ok(Self {
            steps,
            plan: plan.clone(),
            effects: setup.effects,
            max_words: usize::MAX,
        })
    }

    /// Makes a sentence with more words an error.
    pub fn limited_to(self, max_words: usize) -> Self {
        Self { max_words, ..self }
    }

    #[inline]
    pub(crate) fn check_length(&self, words: usize) -> Result<()> {
        match self.max_words {
            most if words <= most => Ok(()),
            most => Err(Error::limit(
                format!("the sentence has over {most} words"),
                "split it, or raise [max_sentence_words]",
            )),
        }
    }

    /// Runs the steps on one sentence, and leaves it with the values that the target parser would be given.
    pub fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        self.run_steps(sentence, context)?;
        if let Some(target) = self.plan.target {
            self.ensure_fit_for(target, sentence)?;
            target.finish(sentence, &self.effects.features);
        }
        Ok(())
    }

    fn run_steps(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        if sentence.is_empty() {
            return Ok(());
        }
        self.check_length(sentence.len())?;
        if self.plan.target.is_some() {
            Column::ALL
                .into_iter()
                .for_each(|column| sentence.fill_twin(column));
        }
        if self.plan.untagged {
            sentence.blank_column(Column::Upos);
            sentence.blank_column(Column::Xpos);
        }
        self.steps
            .iter()
            .try_for_each(|step| step.apply(sentence, context))?;
        if sentence.is_edited(Column::Feats) {
            // A step may have emptied one twin, which a second run would fill.
            sentence.fill_twin(Column::Feats);
        }
        Ok(())
    }

    /// Annotates whole sentences in memory. Without a format, the first lines decide.
    pub fn annotate(&self, text: &str, format: Option<Format>) -> Result<String> {
        let mut rendered = Rendered::default();
        self.run(
            Block::new(text, format)?,
            None,
            &mut Context::default(),
            &mut rendered,
            |outcome, _| outcome,
        )?;
        Ok(rendered.data)
    }

    /// Annotates a block. `after_each` gets each sentence's outcome with the output so far, and may end the run.
    pub(crate) fn run(
        &self,
        block: Block,
        mut supplied: Option<Supplied>,
        context: &mut Context,
        out: &mut Rendered,
        mut after_each: impl FnMut(Result<()>, &Rendered) -> Result<()>,
    ) -> Result<()> {
        let format = block.format();
        out.data.reserve(block.bytes.len() * 3 / 2);
        let mut sentences = Sentences::new(block)?;
        loop {
            match sentences.advance() {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error) => {
                    after_each(Err(error), out)?;
                    continue;
                }
            }
            let sentence = &mut sentences.current;
            supplied
                .iter_mut()
                .for_each(|supplied| supplied.give(sentence));
            let outcome = self
                .run_steps(sentence, context)
                .and_then(|()| self.write(sentence, format, out));
            after_each(outcome.map_err(|error| error.at(sentences.place())), out)?;
        }
    }

    fn write(&self, sentence: &mut Sentence, format: Format, out: &mut Rendered) -> Result<()> {
        let is_lost =
            |&column: &Column| !self.plan.target.is_some_and(|target| target.keeps(column));
        if let Some(column) = sentence.added_columns().find(is_lost) {
            return Err(Error::invalid(
                format!("a step writes {column}, which this {format} input lacks"),
                "use another step, or convert with [target]",
            ));
        }
        match self.plan.target {
            Some(target) => {
                self.ensure_fit_for(target, sentence)?;
                target.write(sentence, format, &self.effects.features, out);
            }
            None => sentence.write(&mut out.data),
        }
        out.sentences += u64::from(!sentence.is_filler());
        out.tokens += sentence.len() as u64;
        Ok(())
    }

    fn ensure_fit_for(&self, target: Target, sentence: &Sentence) -> Result<()> {
        let is_lost = |column: Column| sentence.is_edited(column) && target.loses(column, sentence);
        if let Some(column) = self
            .effects
            .may_write
            .iter()
            .copied()
            .find(|&column| is_lost(column))
        {
            return Err(unread_column(column, target));
        }
        if target.needs_tags() && !self.plan.untagged && !self.has_tags(sentence) {
            let place = if sentence.layout().gold_places[Column::Xpos as usize].is_some() {
                " in PPOS"
            } else {
                ""
            };
            return Err(Error::invalid(
                format!(
                    "this sentence has no tags{place}, and a {target} parser that was trained with tags fails without them"
                ),
                "tag the input, or train and parse with [untagged] (`untagged = true` in a configuration)",
            ));
        }
        Ok(())
    }

    fn has_tags(&self, sentence: &Sentence) -> bool {
        // A cluster that should stand behind a tag cannot stand in for it.
        let is_real = |tag: &str| {
            self.effects
                .tag_joiner
                .is_none_or(|joiner| tag.contains(joiner))
        };
        let is_tagged = |token| {
            sentence.get(token, Column::Upos).is_some()
                || sentence.get(token, Column::Xpos).is_some_and(is_real)
        };
        // Tags cannot change the parse of one word. Plain text is refused even so, since none of it has any.
        if sentence.len() == 1 && sentence.layout().syntax != Syntax::Spaces {
            return true;
        }
        // Some tokenisers tag punctuation and nothing else.
        let mut words = sentence
            .tokens()
            .filter(|&token| !is_punctuation_at(sentence, token))
            .peekable();
        words.peek().is_none() || words.any(is_tagged)
    }

    /// The steps and the target.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A digest of all that decides the output. The names of tables and files, and the spelling of options, do not.
    pub fn version(&self) -> String {
        let Plan {
            target, untagged, ..
        } = &self.plan;
        let target = target.map(|target| target.to_string());
        let all = serde_json::json!([self.effects.step_digests, target, untagged]);
        crate::container::digest([all.to_string().as_bytes()])
    }

    /// Whether a step has said that even one sentence can take it long.
    pub fn may_be_slow(&self) -> bool {
        self.effects.may_be_slow
    }

    /// The tables that the steps use.
    pub fn lookups(&self) -> &[Lookup] {
        &self.effects.lookups
    }

    /// The columns that [`Pipeline::apply`] reads, the form among them.
    pub fn reads(&self) -> impl Iterator<Item = Column> + '_ {
        let [finished, _] = self
            .plan
            .target
            .map(Target::finishing_columns)
            .unwrap_or_default();
        Column::ALL.into_iter().filter(move |column| {
            *column == Column::Form
                || self.effects.reads.contains(column)
                || finished.contains(column)
        })
    }

    /// The columns that it may write.
    pub fn writes(&self) -> impl Iterator<Item = Column> + '_ {
        let [_, finished] = self
            .plan
            .target
            .map(Target::finishing_columns)
            .unwrap_or_default();
        Column::ALL.into_iter().filter(move |column| {
            let is_blanked = self.plan.untagged && matches!(column, Column::Upos | Column::Xpos);
            let by_steps =
                self.effects.writes.contains(column) || self.effects.may_write.contains(column);
            is_blanked || by_steps || finished.contains(column)
        })
    }
}

fn unread_column(column: Column, target: Target) -> Error {
    invalid!("a step writes {column}, which {target} does not read; change or drop that step")
}

/// Fails unless `version` is the one that is `wanted`, or none is.
pub(crate) fn insist_on(wanted: &str, version: &str) -> Result<()> {
    if wanted.is_empty() || wanted == version {
        return Ok(());
    }
    Err(invalid!(
        "the version is {version}, not the one asked for; go back to the old tables, or retrain with the new"
    ))
}
