//! Real corpora, treebanks and other tools' output, from the folder in `WORDKIN_DATA`.

use crate::support::daemon::Daemon;
use crate::support::{Folder, column};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A folder in which `data` and `golden` lead to the real files.
fn folder() -> Folder {
    let (folder, root) = (
        Folder::new(),
        Path::new(&std::env::var("WORDKIN_DATA").unwrap())
            .canonicalize()
            .unwrap(),
    );
    ["data", "golden"]
        .iter()
        .for_each(|name| std::os::unix::fs::symlink(root.join(name), folder.path(name)).unwrap());
    folder
}

/// Every file under a path, less licences and READMEs.
fn files(path: PathBuf) -> Vec<PathBuf> {
    let name = path
        .file_name()
        .unwrap()
        .display()
        .to_string()
        .to_lowercase();
    match path.read_dir() {
        Ok(entries) => entries
            .flat_map(|entry| files(entry.unwrap().path()))
            .collect(),
        Err(_)
            if ["readme", "licen", "cc-by"]
                .iter()
                .any(|part| name.contains(part)) =>
        {
            Vec::new()
        }
        Err(_) => vec![path],
    }
}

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
            (0..=path.len()).for_each(|length| {
                words
                    .entry(&path[..length])
                    .or_default()
                    .extend([word.to_owned()])
            });
        }
        words.into_values().collect::<BTreeSet<_>>()
    };
    let folder = folder();
    folder.ok("build brown golden/tie-free.txt.zst -k 50 --min-count 1 --stream -o t.kin");
    assert!(
        subtrees(&folder.ok("export t.kin"))
            == subtrees(&folder.read("golden/tie-free.wcluster-k50.paths"))
    );
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn brown_is_within_half_a_percent_of_wcluster_and_exchange_above_mkcls() {
    let (folder, corpus) = (folder(), "data/text/en-1m.txt.zst");
    for (method, k, peer, least) in [
        ("brown --stream", 100, "wcluster-k100.paths", 0.995),
        ("brown --stream", 200, "wcluster-k200.paths", 0.995),
        ("brown --stream", 800, "wcluster-k800.paths", 0.995),
        ("exchange", 100, "mkcls-k100.classes", 1.0),
        ("exchange", 800, "mkcls-k800.classes", 1.0),
    ] {
        folder.ok(&format!("build {method} {corpus} -k {k} -o ours.kin"));
        folder.ok(&format!("import golden/en-1m.{peer}.zst -o peer.kin"));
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
    let (folder, corpus) = (
        folder(),
        "corpus = ['data/text/hu-nerkor.conllu.zst'], key = 'lemma+suffix'",
    );
    let config = format!(
        "tables.brown = {{ path = 'b.kin', build = {{ method = 'brown', clusters = 800, {corpus} }} }}\n\
         tables.kmeans = {{ path = 'k.kin', build = {{ method = 'kmeans', epochs = 1, {corpus} }} }}\n\
         pipelines.p.steps = [{{ use = 'feats', table = 'brown' }}, {{ use = 'feats', table = 'kmeans' }}, {{ use = 'suffix' }}]\n"
    );
    let apply = "apply data/ud/hu-szeged/hu_szeged-ud-train.conllu.zst";
    let local = folder.write("wordkin.toml", config).ok(apply);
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
    let folder = folder();
    folder.ok("import data/formats/clusters/wcluster.paths -o t.kin");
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
        .flat_map(|place| files(folder.path("data").join(place)))
        .collect();
    assert!(treebanks.len() > 50);
    for path in treebanks {
        let (bytes, name) = (content(&path), path.display().to_string());
        let (text, flags) = match String::from_utf8(bytes.clone()) {
            Ok(text) => (text, ""),
            Err(_) => (
                encoding_rs::WINDOWS_1252.decode(&bytes).0.into_owned(),
                "--encoding latin1",
            ),
        };
        assert!(
            folder.ok(&format!("apply '{name}' {flags}")).trim() == text.trim(),
            "{name}"
        );
        let steps = match name.contains("/trees/") {
            true => "--step 'tags table=t.kin' --step labels",
            false => "--step 'feats table=t.kin' --step 'suffix rule=last'",
        };
        let once = folder.ok(&format!("apply '{name}' {flags} {steps}"));
        assert!(folder.apply(&once, steps) == once, "{name}");
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn invalid_ud_cases_are_processed_or_refused_with_a_line() {
    let folder = folder();
    for path in files(folder.path("data/formats/ud-test-cases")) {
        let run = folder.run(&format!(
            "apply '{}' --step 'suffix rule=last'",
            path.display()
        ));
        let message = String::from_utf8_lossy(&run.stderr);
        let line = message
            .split_once(".conllu:")
            .map(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()));
        assert!(
            run.status.success() || (run.status.code(), line) == (Some(1), Some(true)),
            "{message}"
        );
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs WORDKIN_DATA")]
fn every_cluster_and_vector_file_loads_whole() {
    let folder = folder();
    let rows = |path: &Path| {
        content(path)
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.is_empty())
            .count()
    };
    for path in files(folder.path("data/formats/clusters"))
        .iter()
        .filter(|path| path.extension().is_none_or(|end| end != "cats"))
    {
        folder.ok(&format!("import '{}' -o t.kin", path.display()));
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
        let messages = folder
            .both(&format!(
                "build kmeans --vectors data/formats/vectors/{name} -k 20 -o t.kin"
            ))
            .1;
        assert_eq!(messages, format!("t.kin: {words} words in 20 clusters\n"));
    }
}
