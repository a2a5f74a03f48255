//! The steps and targets that users can name.

use super::settings::{self, Description, Settings};
use super::setup::{Behaviour, place_of_step};
use super::{Setup, Step, StepText, Target, Transform};
use crate::{Error, Locate, Result};
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::Arc;

type Build = dyn Fn(&Settings, &mut Setup<'_>) -> Result<()> + Send + Sync;

#[derive(Clone)]
struct Plugin {
    build: Arc<Build>,
    describe: fn() -> Description,
}

/// Steps and targets by name.
///
/// Pass one to `cli::main` to have them in the command line and the daemon. The default one is
/// empty.
#[derive(Clone, Default)]
pub struct Registry {
    steps: BTreeMap<&'static str, Plugin>,
    targets: Vec<Arc<dyn Target>>,
}

impl Registry {
    /// The steps and targets that come with wordkin.
    pub fn builtin() -> Self {
        crate::targets::register(crate::steps::register(Self::default()))
    }

    /// Adds a step, or replaces the one of that name.
    ///
    /// The doc comments of `Options` and of its `#[arg(long)]` fields become the step's manual.
    pub fn with<Options: clap::Args + 'static, T: Transform + 'static>(
        self,
        name: &'static str,
        new: fn(Options, &mut Setup<'_>) -> Result<T>,
    ) -> Self {
        self.with_plugin::<Options>(name, move |settings, setup| {
            setup.add_with(name, |setup| {
                let transform = new(settings.parse()?, setup)?;
                let behaviour = Behaviour::Options(settings.resolve::<Options>()?);
                Ok((Box::new(transform), behaviour))
            })
        })
    }

    /// Like [`Registry::with`], for a step that Rust code can also give as a typed value.
    pub fn with_step<S: Step + clap::Args>(self) -> Self {
        self.with_plugin::<S>(S::NAME, |settings, setup| {
            let step: S = settings.parse().at(place_of_step(S::NAME))?;
            setup.add(step)
        })
    }

    fn with_plugin<Options: clap::Args>(
        mut self,
        name: &'static str,
        build: impl Fn(&Settings, &mut Setup<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let plugin = Plugin {
            build: Arc::new(build),
            describe: settings::describe::<Options>,
        };
        self.steps.insert(name, plugin);
        self
    }

    /// Adds a target, or replaces the one of that name.
    pub fn with_target(mut self, target: impl Target + 'static) -> Self {
        let name = target.profile().name;
        self.targets.retain(|other| other.profile().name != name);
        self.targets.push(Arc::new(target));
        self
    }

    /// The target with this name.
    pub fn target(&self, name: &str) -> Result<Arc<dyn Target>> {
        let names = || self.targets().map(|target| target.profile().name);
        match names().position(|other| other == name) {
            Some(index) => Ok(self.targets[index].clone()),
            None => Err(Error::unknown("parser", name, names())),
        }
    }

    /// Every target, in the order in which they were added.
    pub fn targets(&self) -> impl Iterator<Item = &dyn Target> {
        self.targets.iter().map(Arc::as_ref)
    }

    /// Every step with its options, as text.
    pub fn manual(&self) -> String {
        let mut manual = String::new();
        for (name, plugin) in &self.steps {
            let description = (plugin.describe)();
            let _ = writeln!(manual, "{name}: {}", description.summary);
            for option in description.options {
                let _ = writeln!(manual, "  {:<22}{}", option.usage, option.help);
            }
            manual.push('\n');
        }
        manual
    }

    /// Builds a step, and adds it to the pipeline that is being set up.
    pub(crate) fn build(&self, step: &StepText, setup: &mut Setup<'_>) -> Result<()> {
        match self.steps.get(step.name()) {
            Some(plugin) => (plugin.build)(&step.settings, setup),
            None => Err(Error::unknown("step", step.name(), self.steps.keys())),
        }
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let targets: Vec<&str> = self.targets().map(|target| target.profile().name).collect();
        f.debug_struct("Registry")
            .field("steps", &self.steps.keys())
            .field("targets", &targets)
            .finish()
    }
}
