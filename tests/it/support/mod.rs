//! A folder to run the program in, and small inputs that several tests share.

pub mod daemon;
pub mod soak;

use rand::{RngExt, SeedableRng};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The clusters of the example in Goenaga et al.'s SPMRL 2014 paper.
pub const PAPER_PATHS: &str = "10100\tDonostia\t9\n\
     1000\tra\t8\n\
     10000000\tnoa\t7\n\
     1010101\tgaur\t6\n\
     111111\tgau\t5\n\
     1000\tean\t4\n";

/// Names an emulator, such as `qemu-aarch64`, that starts a program built for another processor.
const RUNNER_VARIABLE: &str = "WORDKIN_TEST_RUNNER";

/// A temporary folder to run the program in.
pub struct Folder {
    temporary: tempfile::TempDir,
    pub program: PathBuf,
    /// Arguments of the shell's `ulimit`, such as `-n 64`, under which commands run on Unix.
    pub ulimit: Option<String>,
}

impl Folder {
    pub fn new() -> Self {
        Self {
            temporary: tempfile::tempdir().unwrap(),
            program: env!("CARGO_BIN_EXE_wordkin").into(),
            ulimit: None,
        }
    }

    /// A folder with the table `t.kin`, imported from these paths with these flags.
    pub fn with_table(paths: &str, flags: &str) -> Self {
        let folder = Self::new();
        folder.write("t.paths", paths);
        folder.ok(&format!("import t.paths -o t.kin {flags}"));
        folder
    }

    /// A folder that configures the pipelines `plain` and `looping`, whose script never ends.
    pub fn with_looping_script() -> Self {
        let folder = Self::new();
        folder.write("loop.rhai", "loop {}");
        folder.write(
            "wordkin.toml",
            "pipelines.looping.steps = [{ use = 'script', file = 'loop.rhai' }]\n\
             pipelines.plain.steps = [{ use = 'suffix' }]",
        );
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.temporary.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The sorted names of the folder's files.
    pub fn names(&self) -> Vec<String> {
        file_names(self.temporary.path())
    }

    /// The program with these arguments, which are split as a Unix shell would split them.
    ///
    /// A backslash is an escape on every system, so put a path through [`quoted`].
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = match &self.ulimit {
            Some(limit) => self.shell(&format!(r#"ulimit {limit} && exec "$@""#)),
            None => self.command_of(&self.invocation()),
        };
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// A script for a Unix shell, in which `"$@"` starts the program.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command_of(&["sh".into()]);
        command.args(["-c", script, "sh"]).args(self.invocation());
        command
    }

    /// The words that start the program.
    fn invocation(&self) -> Vec<OsString> {
        let mut words = Vec::from_iter(std::env::var_os(RUNNER_VARIABLE));
        words.push(self.program.clone().into());
        words
    }

    fn command_of(&self, words: &[OsString]) -> Command {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .current_dir(self.temporary.path())
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Standard output and standard error of a run that must succeed.
    #[track_caller]
    pub fn both(&self, arguments: &str) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.run(arguments);
        let messages = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{arguments}: {messages}");
        (String::from_utf8(stdout).unwrap(), messages)
    }

    /// Standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let (output, _) = self.both(arguments);
        output
    }

    /// Standard error of a run that must succeed.
    #[track_caller]
    pub fn messages(&self, arguments: &str) -> String {
        let (_, messages) = self.both(arguments);
        messages
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Asserts a clean failure whose message has all these parts, and that no file appeared.
    #[track_caller]
    pub fn fails(&self, arguments: &str, parts: &[&str]) {
        let before = self.names();
        let Output { status, stderr, .. } = self.run(arguments);
        let message = String::from_utf8(stderr).unwrap();
        assert!(
            matches!(status.code(), Some(1 | 2)),
            "{arguments}: {status} {message}"
        );
        assert!(
            parts.iter().all(|part| message.contains(part)),
            "{arguments}: {message}"
        );
        assert_eq!(self.names(), before);
    }

    /// What `apply` makes of this input.
    #[track_caller]
    pub fn apply(&self, input: impl AsRef<[u8]>, arguments: &str) -> String {
        self.write("input", input);
        self.ok(&format!("apply input {arguments}"))
    }
}

/// A path as one argument of [`Folder::command`], whatever spaces or backslashes it has.
pub fn quoted(path: impl AsRef<Path>) -> String {
    let path = path.as_ref().to_str().unwrap();
    shlex::try_quote(path).unwrap().into_owned()
}

/// The sorted names of a folder's files.
pub fn file_names(folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in folder.read_dir().unwrap() {
        names.push(entry.unwrap().file_name().display().to_string());
    }
    names.sort();
    names
}

/// The built form of one of the Rust programs in `examples`.
pub fn example_program(name: &str) -> PathBuf {
    let examples = Path::new(env!("CARGO_BIN_EXE_wordkin")).with_file_name("examples");
    examples
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION)
}

/// Makes ten columns of CoNLL from rows that have spaces between their cells.
///
/// A `~` stands for a space inside a cell, and the cells that a row leaves out become `_`.
pub fn conll(rows: &str) -> String {
    conll_of_width(rows, 10)
}

pub fn conll_of_width(rows: &str, width: usize) -> String {
    let line = |row: &str| {
        if row.is_empty() || row.starts_with('#') {
            return format!("{row}\n");
        }
        let mut cells: Vec<&str> = row.split(' ').collect();
        cells.resize(width.max(cells.len()), "_");
        cells.join("\t").replace('~', " ") + "\n"
    };
    rows.lines().map(str::trim).map(line).collect::<String>() + "\n"
}

/// One column of every word.
pub fn column(conll: &str, index: usize) -> Vec<&str> {
    conll
        .lines()
        .filter(|line| line.contains('\t'))
        .map(|line| line.split('\t').nth(index).unwrap())
        .collect()
}

/// Lines in which words of the kinds `a`, `b`, `c` and `d` follow each other in turn.
pub fn patterned_corpus(lines: usize, words_per_kind: u32) -> String {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(7);
    let mut word = |kind| {
        // The smaller of two draws makes some words more frequent than others.
        let first = random.random_range(0..words_per_kind);
        let second = random.random_range(0..words_per_kind);
        format!("{kind}{}", first.min(second))
    };
    (0..lines)
        .map(|_| ["a", "b", "c", "d"].map(&mut word).join(" ") + "\n")
        .collect()
}

/// The text of a file in `examples`.
pub fn example(name: &str) -> String {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    std::fs::read_to_string(examples.join(name)).unwrap()
}
