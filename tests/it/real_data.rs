//! Real corpora, treebanks and other tools' output, from the folder in `WORDKIN_DATA`.

use crate::support::daemon::Daemon;
use crate::support::{Folder, column, quoted};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The absolute path of a real file or folder, since the program runs in a temporary one.
fn real(name: &str) -> PathBuf {
    let root = std::env::var_os("WORDKIN_DATA").unwrap();
    std::path::absolute(root).unwrap().join(name)
}

/// Every file under a path, except licences and READMEs.
fn files(path: PathBuf) -> Vec<PathBuf> {
    if let Ok(entries) = path.read_dir() {
        return entries
            .flat_map(|entry| files(entry.unwrap().path()))
            .collect();
    }
    let name = path.file_name().unwrap().to_string_lossy().to_lowercase();
    let is_notice = ["readme", "licen", "cc-by"]
        .iter()
        .any(|part| name.contains(part));
    if is_notice { Vec::new() } else { vec![path] }
}

/// The bytes of a file, decompressed if they are Zstandard.
fn content(path: &Path) -> Vec<u8> {
    let bytes = std::fs::read(path).unwrap();
    zstd::decode_all(bytes.as_slice()).unwrap_or(bytes)
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn the_tree_equals_wclusters_where_no_counts_tie() {
    let subtrees = |paths: &str| {
        let mut words: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for (path, word) in column(paths, 0).into_iter().zip(column(paths, 1)) {
            for length in 0..=path.len() {
                words
                    .entry(&path[..length])
                    .or_default()
                    .insert(word.to_owned());
            }
        }
        words.into_values().collect::<BTreeSet<_>>()
    };
    let folder = Folder::new();
    let corpus = quoted(real("golden/tie-free.txt.zst"));
    folder.ok(&format!(
        "build brown {corpus} -k 50 --min-count 1 --stream -o t.kin"
    ));
    let ours = folder.ok("export t.kin");
    let theirs = std::fs::read_to_string(real("golden/tie-free.wcluster-k50.paths")).unwrap();
    assert!(subtrees(&ours) == subtrees(&theirs));
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn brown_is_within_half_a_percent_of_wcluster_and_exchange_above_mkcls() {
    let folder = Folder::new();
    let corpus = quoted(real("data/text/en-1m.txt.zst"));
    for (method, k, peer, least) in [
        ("brown --stream", 100, "wcluster-k100.paths", 0.995),
        ("brown --stream", 200, "wcluster-k200.paths", 0.995),
        ("brown --stream", 800, "wcluster-k800.paths", 0.995),
        ("exchange", 100, "mkcls-k100.classes", 1.0),
        ("exchange", 800, "mkcls-k800.classes", 1.0),
    ] {
        folder.ok(&format!("build {method} {corpus} -k {k} -o ours.kin"));
        let peer_file = quoted(real(&format!("golden/en-1m.{peer}.zst")));
        folder.ok(&format!("import {peer_file} -o peer.kin"));
        let stream = method.strip_prefix("brown").unwrap_or_default();
        let tables = &folder.json(&format!(
            "eval clusters ours.kin peer.kin --corpus {corpus} {stream}"
        ))["tables"];
        let [ours, theirs] = [0, 1].map(|index| tables[index]["ami"].as_f64().unwrap());
        assert!(ours > least * theirs, "{peer}: {ours} against {theirs}");
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn hungarian_gets_all_four_features_with_the_same_bytes_from_apply_and_the_daemon() {
    let folder = Folder::new();
    let text = toml::Value::from(real("data/text/hu-nerkor.conllu.zst").to_str().unwrap());
    let corpus = format!("corpus = [{text}], key = 'lemma+suffix'");
    let config = format!(
        "tables.brown = {{ path = 'b.kin', build = \
         {{ method = 'brown', clusters = 800, {corpus} }} }}\n\
         tables.kmeans = {{ path = 'k.kin', build = \
         {{ method = 'kmeans', epochs = 1, {corpus} }} }}\n\
         pipelines.p.steps = [{{ use = 'feats', table = 'brown' }}, \
         {{ use = 'feats', table = 'kmeans' }}, {{ use = 'suffix' }}]\n"
    );
    let treebank = quoted(real("data/ud/hu-szeged/hu_szeged-ud-train.conllu.zst"));
    let apply = format!("apply {treebank}");
    folder.write("wordkin.toml", config);
    let local = folder.ok(&apply);
    let daemon = Daemon::start(&folder, "");
    assert!(folder.ok(&format!("{apply} --server {}", daemon.address)) == local);
    let words = column(&local, 5).len();
    for (name, least_share) in [
        ("ClusterS=", 0.9),
        ("ClusterF=", 0.9),
        ("ClusterWV=", 0.8),
        ("Suffix=", 0.25),
    ] {
        assert!(
            local.matches(name).count() as f64 > least_share * words as f64,
            "{name}"
        );
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn every_treebank_passes_through_unchanged_and_a_second_run_changes_nothing() {
    let folder = Folder::new();
    let paths = quoted(real("data/formats/clusters/wcluster.paths"));
    folder.ok(&format!("import {paths} -o t.kin"));
    let places = [
        "ud",
        "trees",
        "formats/conll2009",
        "formats/conllu-plus",
        "formats/conllx",
        "formats/negra",
        "formats/ud-test-cases/valid",
    ];
    let treebanks: Vec<PathBuf> = places
        .iter()
        .flat_map(|place| files(real("data").join(place)))
        .collect();
    assert!(treebanks.len() > 50);
    for path in treebanks {
        let bytes = content(&path);
        let name = quoted(&path);
        let (text, flags) = match String::from_utf8(bytes.clone()) {
            Ok(text) => (text, ""),
            Err(_) => (
                encoding_rs::WINDOWS_1252.decode(&bytes).0.into_owned(),
                "--encoding latin1",
            ),
        };
        assert!(
            folder.ok(&format!("apply {name} {flags}")).trim() == text.trim(),
            "{name}"
        );
        let steps = if path.starts_with(real("data/trees")) {
            "--step 'tags table=t.kin' --step labels"
        } else {
            "--step 'feats table=t.kin' --step 'suffix rule=last'"
        };
        let once = folder.ok(&format!("apply {name} {flags} {steps}"));
        assert!(folder.apply(&once, steps) == once, "{name}");
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn invalid_ud_cases_are_processed_or_refused_with_a_line() {
    let folder = Folder::new();
    for path in files(real("data/formats/ud-test-cases")) {
        let run = folder.run(&format!("apply {} --step 'suffix rule=last'", quoted(path)));
        let message = String::from_utf8_lossy(&run.stderr);
        if !run.status.success() {
            assert_eq!(run.status.code(), Some(1), "{message}");
            let (_, line) = message.split_once(".conllu:").expect(&message);
            assert!(line.starts_with(|c: char| c.is_ascii_digit()), "{message}");
        }
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn every_cluster_and_vector_file_loads_whole() {
    let folder = Folder::new();
    let rows = |path: &Path| {
        content(path)
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.is_empty())
            .count()
    };
    for path in &files(real("data/formats/clusters")) {
        if path
            .extension()
            .is_some_and(|extension| extension == "cats")
        {
            continue;
        }
        folder.ok(&format!("import {} -o t.kin", quoted(path)));
        assert_eq!(
            folder.ok("export t.kin").lines().count(),
            rows(path),
            "{}",
            path.display()
        );
    }
    for (name, words) in [
        ("word2vec.txt", 2558),
        ("word2vec.bin", 2558),
        ("fasttext.vec", 2558),
        ("gensim-euclidean_vectors.bin", 2747),
        ("gensim-lee_fasttext.vec", 1762),
        ("gensim-crime-and-punishment.vec", 291),
        ("glove-excerpt.txt", 76),
    ] {
        let vectors = quoted(real("data/formats/vectors").join(name));
        let messages = folder.messages(&format!("build kmeans --vectors {vectors} -k 20 -o t.kin"));
        assert_eq!(messages, format!("t.kin: {words} words in 20 clusters\n"));
    }
}
