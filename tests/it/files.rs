//! Files as people save them, and what becomes of output when something goes wrong.

use crate::support::{Folder, example, file_names, patterned_corpus};
use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Stdio};

/// The text as various editors would save it, each with a name for messages.
fn resaved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    vec![
        ("CRLF", crlf.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("no final newline", text.trim_end().into()),
        (
            "blank lines",
            format!("\n \n{}\n\t\n", text.replace("\n\n", "\n \t\n\n\n")).into(),
        ),
    ]
}

#[test]
fn every_reader_gives_the_clean_files_result() {
    let folder = Folder::new();
    folder.write("c.txt", example("corpus.txt"));
    folder.write("t.conllu", example("treebank.conllu"));
    folder.write("t.ptb", example("trees.ptb"));
    folder.ok("build brown c.txt -k 8 -o t.kin");
    let config = "[pipelines.p]\nsteps = [{ use = 'feats', table = 't.kin' }]\n";
    for (text, command) in [
        (
            example("treebank.conllu"),
            "apply file --step 'feats table=t.kin'",
        ),
        (example("trees.ptb"), "apply file --step 'tags table=t.kin'"),
        (
            example("corpus.txt"),
            "apply file --step 'terminals table=t.kin'",
        ),
        (example("corpus.txt"), "count file --to-ngrams"),
        (
            "#BOS 1\ndog\tNN\t--\t--\t0\n#EOS 1\n".to_owned(),
            "apply file --step 'tags table=t.kin'",
        ),
        (
            "# global.columns = FORM FEATS\ndog\t_\n\n".to_owned(),
            "apply file --step 'feats table=t.kin'",
        ),
        (folder.ok("export t.kin"), "import file -o -"),
        (
            folder.ok("count c.txt --to-ngrams"),
            "count file --from-ngrams --to-ngrams",
        ),
        ("2 2\ndog 1 0\ncat 0.5 0.5\n".to_owned(), "inspect file dog"),
        ("dog 1 0\ncat 0.5 0.5\n".to_owned(), "inspect file dog"),
        (config.to_owned(), "apply t.conllu -c file"),
        (
            example("scripts/shape.rhai"),
            "apply t.conllu --step 'script file=file'",
        ),
        (
            "LABELED 1\nDELETE_LABEL S\n".to_owned(),
            "eval trees t.ptb t.ptb --params file --json",
        ),
    ] {
        folder.write("file", &text);
        let clean = folder.run(command);
        assert!(clean.status.success(), "{command}");
        for (name, bytes) in resaved(&text) {
            folder.write("file", bytes);
            let found = folder.run(command);
            // Space between trees is the file's own layout, and stays.
            let keeps_blanks = name == "blank lines" && command.contains("tags");
            let seen = |output: &[u8]| {
                let mut bytes = output.to_vec();
                if keeps_blanks {
                    bytes.retain(|byte| !byte.is_ascii_whitespace());
                }
                bytes
            };
            assert!(
                seen(&found.stdout) == seen(&clean.stdout),
                "{command}, {name}: {}",
                String::from_utf8_lossy(&found.stderr)
            );
        }
    }
}

#[test]
fn compressed_files_joined_streams_and_standard_input_are_read_and_cut_files_refused() {
    let folder = Folder::new();
    let text = patterned_corpus(3000, 50);
    folder.write("my corpus.txt", &text);
    for extension in ["gz", "zst", "xz", "bz2"] {
        folder.ok(&format!("apply 'my corpus.txt' -o c.txt.{extension}"));
        let packed = folder.bytes(&format!("c.txt.{extension}"));
        assert!(packed.len() < text.len() / 2);
        assert_eq!(folder.apply(packed.repeat(2), ""), text.repeat(2));
        let piped = folder
            .command("apply")
            .stdin(File::open(folder.path("input")).unwrap())
            .output()
            .unwrap();
        assert_eq!(piped.stdout, text.repeat(2).as_bytes());
        for length in [packed.len() / 2, packed.len() - 1] {
            folder.write("cut", &packed[..length]);
            folder.fails("build brown cut -o t.kin", &["cut: ", "cut off"]);
        }
    }
}

#[test]
fn other_encodings_are_named_and_then_read() {
    let folder = Folder::new();
    folder.write("l1.txt", b"one\ntwo\nse\xf1or\n");
    folder.fails("apply l1.txt -o out", &["l1.txt:3:", "--encoding"]);
    assert_eq!(
        folder.ok("apply l1.txt --encoding iso-8859-1"),
        "one\ntwo\nseñor\n"
    );
    folder.write("16.txt", b"a\0 \0b\0\n\0");
    folder.fails("apply 16.txt", &["16.txt:1:", "utf-16le"]);
    assert_eq!(folder.ok("apply 16.txt --encoding utf-16le"), "a b\n");
}

#[test]
fn files_joined_with_their_byte_order_marks_are_read() {
    let folder = Folder::new();
    for text in [example("treebank.conllu"), example("corpus.txt")] {
        assert_eq!(
            folder.apply(format!("\u{feff}{text}").repeat(2), ""),
            text.repeat(2)
        );
    }
}

#[test]
fn an_error_deep_in_a_large_file_names_its_line_and_keeps_the_old_output() {
    let folder = Folder::new();
    let good = example("treebank.conllu").repeat(400);
    folder.write("big.conllu", format!("{good}1\tbroken\n\n{good}"));
    folder.write("out", "old");
    folder.fails(
        "apply big.conllu -o out",
        &[&format!("big.conllu:{}:", good.lines().count() + 1)],
    );
    assert_eq!(folder.read("out"), "old");
}

#[test]
fn no_verb_writes_over_its_input() {
    let folder = Folder::with_table("0\tdog\n1\tcat\n", "");
    folder.write("a.conllu", example("treebank.conllu"));
    // On Windows, only privileged users may make a symbolic link.
    #[cfg(unix)]
    std::os::unix::fs::symlink("a.conllu", folder.path("link")).unwrap();
    #[cfg(windows)]
    std::fs::hard_link(folder.path("a.conllu"), folder.path("link")).unwrap();
    for command in [
        "apply a.conllu -o ./a.conllu",
        "apply a.conllu -o link",
        "apply a.conllu --step 'feats table=t.kin' -o t.kin",
        "build brown a.conllu -o a.conllu",
        "count a.conllu -o a.conllu",
        "embed a.conllu -o a.conllu",
        "import t.paths -o t.paths",
        "export t.kin -o t.kin",
        "vote a.conllu a.conllu -o a.conllu",
        "restore a.conllu --original link -o a.conllu",
        "report t.kin -o t.kin",
    ] {
        folder.fails(command, &["also an input"]);
    }
    let appending = File::options().append(true).open(folder.path("a.conllu"));
    let mut to_input = folder.command("apply a.conllu");
    to_input.stdout(appending.unwrap());
    let mut from_output = folder.command("apply -o a.conllu");
    from_output.stdin(File::open(folder.path("a.conllu")).unwrap());
    for mut command in [to_input, from_output] {
        let run = command.output().unwrap();
        assert!(!run.status.success());
        assert!(String::from_utf8_lossy(&run.stderr).contains("also an input"));
    }
    assert_eq!(folder.read("a.conllu"), example("treebank.conllu"));
}

/// Starts a run that has begun to write `out`, and that waits for more input.
pub fn start_writing(folder: &Folder) -> Child {
    let mut command = folder.command("apply -o out");
    let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the run is under way once it has been written.
    let text = patterned_corpus(100_000, 50);
    let input = process.stdin.as_mut().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    process
}

#[test]
fn a_run_that_is_killed_in_mid_write_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("out", "old");
    let mut process = start_writing(&folder);
    process.kill().unwrap();
    assert!(!process.wait().unwrap().success());
    assert_eq!(folder.read("out"), "old");
    // The run had no chance to remove its temporary file.
    assert_eq!(folder.names().len(), 2);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::new();
    folder.write("a.txt", patterned_corpus(100_000, 50));
    let mut command = folder.command("apply a.txt");
    let mut process = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = process.stdout.take().unwrap();
    output.read_exact(&mut [0; 10]).unwrap();
    drop(output);
    let ended = process.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(141));
    assert_eq!(ended.stderr, b"");
}

#[test]
fn every_verbs_help_has_an_example_and_the_binary_gives_completions_and_man_pages() {
    let folder = Folder::new();
    folder.ok("man pages");
    let pages = file_names(&folder.path("pages"));
    assert!(pages.contains(&"wordkin-build-brown.1".to_owned()));
    for page in pages {
        let verb = page
            .trim_start_matches("wordkin")
            .trim_end_matches(".1")
            .replace('-', " ");
        assert!(
            folder.ok(&format!("{verb} --help")).contains("Example"),
            "{verb}"
        );
    }
    assert!(folder.ok("completions bash").contains("--min-count"));
}
