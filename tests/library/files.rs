//! The files of every format version, and those of releases to come.

use crate::support::{patterned, small_table};
use std::path::Path;
use wordkin::error::{FileKind, Novelty};
use wordkin::table::{ExportFormat, Granularity};
use wordkin::{Brown, Counts, Error, Key, Result, Table};
use xxhash_rust::xxh3::xxh3_64;

const V1_TABLE: &[u8] = include_bytes!("../fixtures/v1.kin");
const V2_TABLE: &[u8] = include_bytes!("../fixtures/v2.kin");
const V1_COUNTS: &[u8] = include_bytes!("../fixtures/v1.counts");
const V2_COUNTS: &[u8] = include_bytes!("../fixtures/v2.counts");
const SPELLING_TABLE: &[u8] = include_bytes!("../fixtures/v2-spelling.kin");
const CAPITALS_COUNTS: &[u8] = include_bytes!("../fixtures/v2-capitals.counts");
const PATHS: &str = include_str!("../fixtures/v1.paths");
const NGRAMS: &str = include_str!("../fixtures/v1.ngrams");

/// A file of format version 2, read and written by the rules of `docs/file-formats.md` alone.
struct Layout {
    magic: Vec<u8>,
    sections: Vec<Section>,
}

struct Section {
    name: String,
    flags: u64,
    bytes: Vec<u8>,
}

impl Layout {
    fn of(file: &[u8]) -> Self {
        let number = |at: usize| u64::from_le_bytes(*file[at..].first_chunk().unwrap());
        let count = number(24) as usize;
        let mut end = 32 + 32 * count;
        let mut sections = Vec::new();
        for entry in (1..=count).map(|index| 32 * index) {
            let start = end.next_multiple_of(64);
            end = start + number(entry + 24) as usize;
            sections.push(Section {
                name: String::from_utf8_lossy(&file[entry..entry + 16]).replace('\0', ""),
                flags: number(entry + 16),
                bytes: file[start..end].to_vec(),
            });
        }
        Self {
            magic: file[..8].to_vec(),
            sections,
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let mut file = self.magic.clone();
        for number in [2, 0, self.sections.len() as u64] {
            file.extend(number.to_le_bytes());
        }
        for section in &self.sections {
            file.extend(format!("{:\0<16}", section.name).bytes());
            file.extend(section.flags.to_le_bytes());
            file.extend((section.bytes.len() as u64).to_le_bytes());
        }
        for section in &self.sections {
            file.resize(file.len().next_multiple_of(64), 0);
            file.extend(&section.bytes);
        }
        let checksum = xxh3_64(&file[24..]);
        file[16..24].copy_from_slice(&checksum.to_le_bytes());
        file
    }

    fn with_section(mut self, name: &str, flags: u64) -> Self {
        let name = name.to_owned();
        self.sections.insert(
            2,
            Section {
                name,
                flags,
                bytes: vec![7; 99],
            },
        );
        self
    }

    fn with_description(mut self, old: &str, new: &str) -> Self {
        let text = String::from_utf8_lossy(&self.sections[0].bytes).into_owned();
        assert!(text.contains(old));
        self.sections[0].bytes = text.replace(old, new).into();
        self
    }
}

#[track_caller]
fn assert_is_the_fixture(table: &Table) {
    let mut paths = Vec::new();
    let cut = table.cut(Granularity::Full).unwrap();
    cut.export(ExportFormat::Paths, &mut paths).unwrap();
    assert_eq!(String::from_utf8(paths).unwrap(), PATHS);
    assert_eq!(table.key().to_string(), "--key lemma+suffix --lowercase");
    assert_eq!(table.merges().len(), 4);
    for line in PATHS.lines() {
        let row: Vec<&str> = line.split('\t').collect();
        assert_eq!(table.label_of(&row[1].to_uppercase()), Some(row[0]));
    }
}

#[track_caller]
fn novelty(outcome: Result<impl std::fmt::Debug>) -> Novelty {
    let error = outcome.unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("newer release") && !message.contains("damaged"),
        "{message}"
    );
    match error {
        Error::TooNew { novelty, .. } => novelty,
        other => panic!("{other}"),
    }
}

#[test]
fn the_files_of_each_format_version_open_whole() {
    let [old, new] = [V1_TABLE, V2_TABLE].map(|file| Table::from_bytes(file).unwrap());
    assert_is_the_fixture(&old);
    assert_is_the_fixture(&new);
    assert_eq!(old.provenance(), new.provenance());
    assert_eq!(old.merges(), new.merges());
    // A parser's training data names its table by this.
    assert_eq!(old.version(), "a22493c1b4ef9c6c");
    assert_eq!(old.as_bytes(), V1_TABLE);

    for file in [V1_COUNTS, V2_COUNTS] {
        let mut ngrams = Vec::new();
        Counts::from_bytes(file)
            .unwrap()
            .write_ngrams(&mut ngrams)
            .unwrap();
        assert_eq!(String::from_utf8(ngrams).unwrap(), NGRAMS);
    }
}

#[test]
fn a_stored_model_of_spelling_makes_the_guesses_that_it_made() {
    let table = Table::from_bytes(SPELLING_TABLE).unwrap();
    let guesses = ["foxes", "talked", "Clara", "clara", "17"].map(|word| table.label_of(word));
    assert_eq!(guesses, ["10", "1110", "1111", "10", "1110"].map(Some));

    let counts = Counts::from_bytes(CAPITALS_COUNTS).unwrap();
    assert_eq!(counts.to_bytes(), CAPITALS_COUNTS);
}

#[test]
fn files_are_written_as_the_fixtures_and_the_manual_have_them() {
    let counts = Counts::from_bytes(V1_COUNTS).unwrap();
    assert_eq!(counts.to_bytes(), V2_COUNTS);
    assert_eq!(Brown::new(5).fit(counts).unwrap().as_bytes(), V2_TABLE);
    for file in [V2_TABLE, V2_COUNTS, small_table().as_bytes()] {
        assert_eq!(Layout::of(file).bytes(), file);
    }
}

#[test]
fn sections_are_found_by_name_and_an_optional_one_is_passed_over() {
    let mut layout = Layout::of(V2_TABLE).with_section("later", 0);
    layout.sections.reverse();
    let file = layout.bytes();
    let table = Table::from_bytes(&file).unwrap();
    assert_is_the_fixture(&table);
    assert_eq!(table.as_bytes(), file);

    let counts = Counts::from_bytes(&Layout::of(V2_COUNTS).with_section("later", 0).bytes());
    assert_eq!(counts.unwrap().to_bytes(), V2_COUNTS);

    let described = Layout::of(V2_TABLE).with_description("\"source\"", "\"author\":1,\"source\"");
    assert_is_the_fixture(&Table::from_bytes(&described.bytes()).unwrap());
}

#[test]
fn a_file_from_a_newer_release_is_called_that() {
    let mut later_version = V2_TABLE.to_vec();
    later_version[8] = 3;
    later_version[16] ^= 1;
    assert_eq!(
        novelty(Table::from_bytes(&later_version)),
        Novelty::Version(3)
    );

    let with_required = |file| Layout::of(file).with_section("later", 1).bytes();
    let section = Novelty::Section("later".to_owned());
    assert_eq!(
        novelty(Table::from_bytes(&with_required(V2_TABLE))),
        section
    );
    assert_eq!(
        novelty(Counts::from_bytes(&with_required(V2_COUNTS))),
        section
    );

    for (old, new, named) in [
        ("\"lowercase\"", "\"stem\":true,\"lowercase\"", "stem"),
        ("lemma+suffix", "syllable", "syllable"),
        ("\"brown\"", "\"spectral\"", "spectral"),
    ] {
        let file = Layout::of(V2_TABLE).with_description(old, new).bytes();
        assert!(
            novelty(Table::from_bytes(&file))
                .to_string()
                .contains(named)
        );
    }
}

#[test]
fn a_missing_or_repeated_section_is_damage() {
    let is_damaged = |layout: Layout| {
        matches!(
            Table::from_bytes(&layout.bytes()),
            Err(Error::Damaged(FileKind::Table))
        )
    };
    assert!(is_damaged(Layout::of(V2_TABLE).with_section("counts", 1)));
    let sections = Layout::of(V2_TABLE).sections;
    for (index, section) in sections.iter().enumerate() {
        let mut layout = Layout::of(V2_TABLE);
        layout.sections.remove(index);
        assert_eq!(is_damaged(layout), section.flags == 1, "{}", section.name);
    }
}

/// The file cut off at each of these places, and the file with a bit flipped there.
fn damaged(whole: &[u8], step: usize) -> impl Iterator<Item = Vec<u8>> {
    (0..whole.len()).step_by(step).flat_map(|place| {
        let mut flipped = whole.to_vec();
        flipped[place] ^= 1 << (place % 8);
        [whole[..place].to_vec(), flipped]
    })
}

#[test]
fn cut_or_flipped_bytes_are_always_refused() {
    for whole in [V1_TABLE, V2_TABLE] {
        assert!(damaged(whole, 1).all(|bytes| Table::from_bytes(&bytes).is_err()));
    }
    for whole in [V1_COUNTS, V2_COUNTS] {
        assert!(damaged(whole, 1).all(|bytes| Counts::from_bytes(&bytes).is_err()));
    }
}

#[test]
fn each_way_to_open_a_file_refuses_a_damaged_one_by_name() {
    type Open = fn(&Path) -> Result<()>;
    let opens: [(&[u8], Open); 3] = [
        (V2_TABLE, |path| Table::open(path).map(drop)),
        (V2_TABLE, |path| Table::map(path).map(drop)),
        (V2_COUNTS, |path| Counts::open(path).map(drop)),
    ];
    for (whole, open) in opens {
        let folder = tempfile::tempdir().unwrap();
        for (number, bytes) in damaged(whole, 13).enumerate() {
            let path = folder.path().join(format!("{number}.file"));
            std::fs::write(&path, bytes).unwrap();
            let error = open(&path).unwrap_err().to_string();
            assert!(error.contains(".file: this "), "{error}");
        }
    }
}

#[test]
fn one_kind_of_file_is_not_taken_for_another() {
    let error = Table::from_bytes(V2_COUNTS).unwrap_err();
    assert!(matches!(error, Error::WrongKind(FileKind::Table)));
    let error = Counts::from_bytes(b"").unwrap_err();
    assert!(matches!(error, Error::WrongKind(FileKind::Counts)));
}

#[test]
fn what_is_saved_opens_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let counts = Counts::of(patterned(20), Key::form()).unwrap();
    counts.save(path("c.counts")).unwrap();
    assert_eq!(Counts::open(path("c.counts")).unwrap(), counts);

    // Bytes from a buffer or a database need not be aligned.
    let shifted = [&[0], V2_TABLE].concat();
    Table::from_bytes(&shifted[1..])
        .unwrap()
        .save(path("t.kin"))
        .unwrap();
    assert_is_the_fixture(&Table::open(path("t.kin")).unwrap());
    assert_is_the_fixture(&Table::map(path("t.kin")).unwrap());
}

#[test]
fn a_compressed_name_is_honoured_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.kin.gz");
    let saved = Table::from_bytes(V2_TABLE).unwrap().save(&path);
    if cfg!(feature = "compression") {
        saved.unwrap();
        assert!(std::fs::read(&path).unwrap().starts_with(&[0x1f, 0x8b]));
        assert_is_the_fixture(&Table::open(&path).unwrap());
    } else {
        assert!(saved.unwrap_err().to_string().contains("`compression`"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        std::fs::write(&path, [0x1f, 0x8b, 8, 0]).unwrap();
        assert!(
            Table::open(&path)
                .unwrap_err()
                .to_string()
                .contains("`compression`")
        );
    }
}
