//! All the files of one run, so that it never writes over one that it reads or has written.

use super::destination::Destination;
use super::draft::Draft;
use super::identity::Identity;
use super::ownership::Ownership;
use super::{Output, is_stdin};
use crate::{Locate, Place, Result, invalid};
use std::path::Path;

/// The inputs and outputs of a run. Every [`Output`] is opened here.
///
/// Files are told apart by what they are and not by how they were named, so `./a`, `a` and a link
/// to it are one file.
#[derive(Debug, Default)]
pub struct Files {
    inputs: Vec<Identity>,
    outputs: Vec<Identity>,
    /// The owner and mode of files that the user did not name.
    ownership: Option<Ownership>,
    replaces_unnamed: bool,
}

impl Files {
    /// A run that reads these files, where `-` is standard input.
    pub fn reading(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut files = Self::default();
        for input in inputs {
            files.read(input.as_ref())?;
        }
        Ok(files)
    }

    /// Says whether files that the user did not name may be replaced, whatever they hold.
    pub fn forcing(self, replaces_unnamed: bool) -> Self {
        Self {
            replaces_unnamed,
            ..self
        }
    }

    /// Adds an input. A missing one is left for its reader to report.
    pub fn read(&mut self, path: &Path) -> Result<()> {
        let identity = if is_stdin(path) {
            Identity::of_standard_input()
        } else {
            Identity::of_file(path)
        };
        let Some(identity) = identity else {
            return Ok(());
        };
        if self.outputs.contains(&identity) {
            return Err(also_an_input().at(path));
        }
        self.inputs.push(identity);
        Ok(())
    }

    /// Opens a file that the user named, or standard output for `None` or `-`.
    pub fn create(&mut self, path: Option<&Path>) -> Result<Output> {
        let path = path.filter(|path| path.as_os_str() != "-");
        let place = match path {
            Some(path) => Place::from(path),
            None => Place::from("standard output".to_owned()),
        };
        let destination = match path {
            Some(path) => Destination::of(path).at(&place)?,
            None => Destination::standard_output().at(&place)?,
        };
        self.claim(&destination).at(&place)?;
        let ownership = destination.ownership();
        if self.ownership.is_none() {
            self.ownership.clone_from(&ownership);
        }
        open(destination, ownership, path, place)
    }

    /// Opens a file whose name the program chose, such as a companion.
    ///
    /// It is as private as the file that the run's first output replaces. Unless the run is
    /// [forced](Files::forcing), it replaces only a file with the same content or with one of the
    /// `known` digests.
    pub(crate) fn create_unnamed(&mut self, path: &Path, known: &[String]) -> Result<Output> {
        let destination = Destination::of(path).at(path)?;
        self.claim(&destination).at(path)?;
        let ownership = match (self.ownership.clone(), destination.ownership()) {
            (Some(main), Some(old)) => Some(main.no_wider_than(&old)),
            (main, old) => main.or(old),
        };
        let output = open(destination, ownership, Some(path), path.into())?;
        let replaceable = if self.replaces_unnamed {
            None
        } else {
            Some(known.to_vec())
        };
        Ok(output.guarded(replaceable))
    }

    /// Makes files that the user did not name as private as this input, whose text they will hold.
    pub(crate) fn keep_as_private_as(&mut self, input: &Path) -> Result<()> {
        self.ownership = Ownership::of_copy(input).at(input)?;
        Ok(())
    }

    /// Whether the run reads or writes this file.
    pub(crate) fn uses(&self, path: &Path) -> bool {
        Identity::of_file(path)
            .is_some_and(|file| self.inputs.contains(&file) || self.outputs.contains(&file))
    }

    /// Adds an output, unless the run already reads or writes that file.
    fn claim(&mut self, destination: &Destination) -> Result<()> {
        let Some(identity) = destination.identity() else {
            return Ok(());
        };
        if self.inputs.contains(&identity) {
            return Err(also_an_input());
        }
        if self.outputs.contains(&identity) {
            return Err(invalid!(
                "two outputs would go to this file; give each its own name"
            ));
        }
        self.outputs.push(identity);
        Ok(())
    }
}

fn open(
    destination: Destination,
    ownership: Option<Ownership>,
    path: Option<&Path>,
    place: Place,
) -> Result<Output> {
    match destination {
        Destination::Stream { file, .. } => Output::new(file, None, path, place),
        Destination::File(target) => {
            let (file, draft) = Draft::beside(target, ownership).at(&place)?;
            Output::new(file, Some(draft), path, place)
        }
    }
}

fn also_an_input() -> crate::Error {
    invalid!("this file is also an input; write to another")
}
