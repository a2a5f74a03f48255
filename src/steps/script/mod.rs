//! The `script` step: a user's Rhai program, run once a sentence.

mod bindings;
mod engine;
mod program;

use program::Program;
use rhai::{AST, Engine, Scope};
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use wordkin::transform::{Context, FeatureColumn, Setup, Step, TableOptions, TableRef, Transform};
use wordkin::{Column, Result, Sentence};

/// Run a Rhai script on each sentence
#[derive(Clone, Debug, clap::Args)]
pub struct Script {
    /// The script
    #[arg(long)]
    file: PathBuf,
    /// Tables for the script, besides those of earlier steps; `cluster` reads the first
    #[arg(long, value_name = "TABLE,...", value_delimiter = ',')]
    table: Vec<TableRef>,
    /// Try an unknown key again without its tag or morphology, and then in lower case
    #[arg(long)]
    fallback: bool,
    /// Whether a table that was built with --spelling guesses the clusters of unknown words
    #[arg(long, default_value = "true", action = clap::ArgAction::Set)]
    guess: bool,
    /// Where set_feature writes [default: feats, or misc for UDPipe]
    #[arg(long)]
    column: Option<FeatureColumn>,
}

impl Script {
    /// Runs the script in this file.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            table: Vec::new(),
            fallback: false,
            guess: true,
            column: None,
        }
    }

    /// Gives the script one more table. Its `cluster` reads the first.
    pub fn table(mut self, table: impl Into<TableRef>) -> Self {
        self.table.push(table.into());
        self
    }

    /// Says whether an unknown key is tried again in plainer forms.
    pub fn fallback(self, fallback: bool) -> Self {
        Self { fallback, ..self }
    }

    /// Says whether a table that can guess the clusters of unknown words does so, as by default.
    pub fn guess(self, guess: bool) -> Self {
        Self { guess, ..self }
    }

    /// Chooses the column of `set_feature`, which is otherwise the one that the parser wants.
    pub fn column(mut self, column: FeatureColumn) -> Self {
        self.column = Some(column);
        self
    }
}

impl Step for Script {
    const NAME: &'static str = "script";

    fn prepare(self, setup: &mut Setup<'_>) -> Result<Box<dyn Transform>> {
        setup.may_be_slow();
        for column in Column::ALL {
            setup.reads(column);
        }
        let mut lookups = Vec::new();
        for table in self.table {
            let options = TableOptions {
                table,
                fallback: self.fallback,
                guess: self.guess,
            };
            lookups.push(options.open(setup)?);
        }
        lookups.extend_from_slice(setup.lookups());
        let program = Program {
            code: setup.read_file(&self.file)?,
            place: (&self.file).into(),
            lookups,
            sees_guesses: self.guess,
            column: setup.feature_column(self.column),
        };
        program.declare(setup);
        // A mistake in the script is found now, and not at the first sentence.
        INTERPRETER.with_borrow(|interpreter| program.compile(&interpreter.engine))?;
        Ok(Box::new(Prepared(Arc::new(program))))
    }
}

struct Prepared(Arc<Program>);

impl Transform for Prepared {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        INTERPRETER.with_borrow_mut(|interpreter| interpreter.run(&self.0, sentence, context))
    }
}

thread_local! {
    /// Rhai is faster without its thread-safe mode, so each thread compiles scripts for itself.
    static INTERPRETER: RefCell<Interpreter> = RefCell::new(Interpreter {
        engine: engine::new(),
        compiled: Vec::new(),
    });
}

struct Interpreter {
    engine: Engine,
    compiled: Vec<Compiled>,
}

struct Compiled {
    program: Weak<Program>,
    tree: AST,
}

impl Interpreter {
    fn run(
        &mut self,
        program: &Arc<Program>,
        sentence: &mut Sentence,
        context: &mut Context,
    ) -> Result<()> {
        let index = self.compile_once(program)?;
        let tree = &self.compiled[index].tree;
        let mut scope = Scope::new();
        scope.push_constant("tokens", 0..sentence.len() as rhai::INT);
        engine::start_budget(sentence.len());
        let run = || self.engine.run_ast_with_scope(&mut scope, tree);
        let outcome = bindings::with_sentence(program, sentence, context, run);
        outcome.map_err(|error| program.explain(*error))
    }

    /// Returns the program's index among those that are compiled.
    fn compile_once(&mut self, program: &Arc<Program>) -> Result<usize> {
        // The scripts of pipelines that a reload has replaced are let go.
        self.compiled
            .retain(|other| other.program.strong_count() > 0);
        let is_same = |other: &Compiled| other.program.as_ptr() == Arc::as_ptr(program);
        if let Some(index) = self.compiled.iter().position(is_same) {
            return Ok(index);
        }
        self.compiled.push(Compiled {
            program: Arc::downgrade(program),
            tree: program.compile(&self.engine)?,
        });
        Ok(self.compiled.len() - 1)
    }
}
