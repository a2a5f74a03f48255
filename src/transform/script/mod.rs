//! The `script` step: a user's Rhai program, run once a sentence.

mod bindings;
mod engine;

use super::{Context, FeatureColumn, Lookup, Setup, Transform};

use crate::{Column, Error, Place, Result, Sentence, invalid};
use rhai::{AST, Engine, EvalAltResult, Position, Scope};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

/// Run a Rhai script on each sentence
#[derive(clap::Args)]
pub struct Options {
    /// The script
    #[arg(long)]
    file: PathBuf,
    /// Tables for the script, besides those of earlier steps; `cluster` reads the first
    #[arg(long, value_name = "TABLE,...", value_delimiter = ',')]
    table: Vec<String>,
    /// Try an unknown key again without its tag or morphology, and then in lower case
    #[arg(long)]
    fallback: bool,
    /// Where set_feature writes [default: feats, or misc for UDPipe]
    #[arg(long)]
    column: Option<FeatureColumn>,
}

struct Program {
    code: String,
    place: Place,
    lookups: Vec<Lookup>,
    column: Column,
}

pub struct Script(Arc<Program>);

type Compiled = (Weak<Program>, AST);

thread_local! {
    /// Rhai is faster without its thread-safe mode, so each thread compiles scripts for itself.
    static INTERPRETER: RefCell<(Engine, Vec<Compiled>)> = RefCell::new((engine::new(), Vec::new()));
}

impl Script {
    pub fn new(options: Options, setup: &mut Setup<'_>) -> Result<Self> {
        setup.may_be_slow();
        let own = options
            .table
            .iter()
            .map(|name| setup.lookup(name, options.fallback));
        let mut lookups = own.collect::<Result<Vec<Lookup>>>()?;
        lookups.extend_from_slice(setup.lookups());
        Column::ALL
            .into_iter()
            .for_each(|column| setup.reads(column));
        let column = setup.feature_column(options.column);
        let program = Program {
            code: setup.read_file(&options.file)?,
            place: options.file.as_path().into(),
            lookups,
            column,
        };
        program.declare(setup);
        INTERPRETER.with_borrow(|(engine, _)| program.compile(engine))?;
        Ok(Self(Arc::new(program)))
    }
}

impl Program {
    fn declare(&self, setup: &mut Setup<'_>) {
        for column in Column::ALL {
            if self
                .code
                .contains(&format!("set_{}", column.name().to_lowercase()))
            {
                setup.may_write(column);
            }
        }
        let feature_column = self.code.contains("set_feature").then_some(self.column);
        feature_column
            .into_iter()
            .for_each(|column| setup.may_write(column));

        // A table's name matters only where the script asks for it by that name.
        let mention = |lookup: &Lookup| self.code.trim().find(&format!("\"{}\"", lookup.name()));
        let tables: BTreeSet<_> = self
            .lookups
            .iter()
            .map(|lookup| (mention(lookup), lookup.version()))
            .collect();
        setup.decided_by((feature_column.map(Column::name), tables));
    }

    fn compile(&self, engine: &Engine) -> Result<AST> {
        engine
            .compile(&self.code)
            .map_err(|error| self.locate(invalid!("{}", error.0), error.1))
    }

    fn explain(&self, mut error: EvalAltResult) -> Error {
        let mut position = Position::NONE;
        loop {
            position = Some(error.take_position())
                .filter(|inner| !inner.is_none())
                .unwrap_or(position);
            match error {
                EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => error = *inner,
                _ => break,
            }
        }
        let cause = match error {
            EvalAltResult::ErrorTerminated(..) | EvalAltResult::ErrorStackOverflow(..) => {
                Error::Limit(
                    "the script does not finish this sentence; look for an endless loop".into(),
                )
            }
            EvalAltResult::ErrorDataTooLarge(..) => {
                Error::Limit(format!("{error}; keep less in one value").into())
            }
            EvalAltResult::ErrorRuntime(message, _) => invalid!("{message}"),
            _ => invalid!("{error}"),
        };
        self.locate(cause, position)
    }

    fn locate(&self, error: Error, position: Position) -> Error {
        error.at(Place {
            line: position.line().map(|line| line as u64),
            ..self.place.clone()
        })
    }
}

impl Transform for Script {
    fn apply(&self, sentence: &mut Sentence, context: &mut Context) -> Result<()> {
        INTERPRETER.with_borrow_mut(|(engine, compiled)| {
            compiled.retain(|(program, _)| program.strong_count() > 0);
            let known = compiled
                .iter()
                .position(|(program, _)| program.as_ptr() == Arc::as_ptr(&self.0));
            let index = known.unwrap_or(compiled.len());
            if known.is_none() {
                compiled.push((Arc::downgrade(&self.0), self.0.compile(engine)?));
            }
            let mut scope = Scope::new();
            scope.push_constant("tokens", 0..sentence.len() as rhai::INT);
            engine::start_budget(sentence.len());
            let run = || engine.run_ast_with_scope(&mut scope, &compiled[index].1);
            bindings::lend(&self.0, sentence, context, run).map_err(|error| self.0.explain(*error))
        })
    }
}
