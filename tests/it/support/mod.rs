pub mod daemon;
pub mod soak;

use rand::{RngExt, SeedableRng};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The clusters of the example in Goenaga et al.'s SPMRL 2014 paper.
pub const PAPER_PATHS: &str = "10100\tDonostia\t9\n1000\tra\t8\n10000000\tnoa\t7\n1010101\tgaur\t6\n111111\tgau\t5\n1000\tean\t4\n";

/// A temporary folder to run the program in.
pub struct Folder {
    temporary: tempfile::TempDir,
    pub program: PathBuf,
    /// Arguments of the shell's `ulimit`, such as `-n 64`, under which commands run.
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

    /// With `t.kin`, imported from these paths with these flags.
    pub fn with_table(paths: &str, flags: &str) -> Self {
        let folder = Self::new();
        folder
            .write("t.paths", paths)
            .ok(&format!("import t.paths -o t.kin {flags}"));
        folder
    }

    /// A folder whose configuration has the pipelines `plain` and `looping`, whose script never ends.
    pub fn with_looping_script() -> Self {
        let folder = Self::new();
        folder.write("loop.rhai", "loop {}").write(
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

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .path("")
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().file_name().display().to_string())
            .collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        if let Some(limit) = &self.ulimit {
            command = Command::new("sh");
            command
                .arg("-c")
                .arg(format!(r#"ulimit {limit} && exec "$0" "$@""#))
                .arg(&self.program);
        }
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.path(""))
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

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.both(arguments).0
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
        self.write("input", input)
            .ok(&format!("apply input {arguments}"))
    }
}

/// CoNLL from rows with spaces between columns, `~` for a space, and `_` for the columns that are left out.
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
        format!(
            "{kind}{}",
            random
                .random_range(0..words_per_kind)
                .min(random.random_range(0..words_per_kind))
        )
    };
    (0..lines)
        .map(|_| ["a", "b", "c", "d"].map(&mut word).join(" ") + "\n")
        .collect()
}

pub fn example(name: &str) -> String {
    std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("examples")
            .join(name),
    )
    .unwrap()
}
