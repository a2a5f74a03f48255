//! Vector files, word2vec and K-means.

use crate::building::{clusters, has_one_kind_each};
use crate::support::{Folder, column, conll};
use rand::{RngExt, SeedableRng};

/// A file in word2vec's binary format, with `ending` after each row.
fn binary(header: &str, rows: &[(&[u8], [f32; 2])], ending: &str) -> Vec<u8> {
    let mut bytes = header.as_bytes().to_vec();
    for (word, vector) in rows {
        bytes.extend_from_slice(word);
        bytes.push(b' ');
        bytes.extend(vector.iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend_from_slice(ending.as_bytes());
    }
    bytes
}

/// Each line keeps to the words of one topic.
fn topical_corpus() -> String {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
    let mut text = String::new();
    for line in 0..1500 {
        let topic = ["a", "b", "c"][line % 3];
        for _ in 0..10 {
            text += &format!("{topic}{} ", random.random_range(0..20));
        }
        text.push('\n');
    }
    text
}

#[test]
fn every_form_gives_the_same_neighbours() {
    let rows: [(&[u8], _); 3] = [
        (b"a", [1.0, 0.0]),
        (b"b", [3.0, 4.0]),
        (b"zero", [0.0, 0.0]),
    ];
    let folder = Folder::new();
    for file in [
        binary("3 2\n", &rows, "\n"),
        binary("3 2\n", &rows, ""),
        b"3 2\na 1.0 0.0 \nb 3.0 4.0 \nzero 0 0 \n".to_vec(),
        b"a 1 0\nb 3e0 4\nzero 0 -0\n".to_vec(),
    ] {
        folder.write("v", file);
        assert_eq!(folder.ok("inspect v a"), "a\n  0.6000  b\n  0.0000  zero\n");
    }
}

#[test]
fn a_word_with_spaces_or_cut_inside_a_character_leaves_later_rows_intact() {
    let folder = Folder::new();
    folder.write("v", b"a 1 0\n. . . 1 1\ncaf\xc3 0 1\nz -1 0\n");
    assert_eq!(
        folder.ok("inspect v a"),
        "a\n  0.7071  . . .\n  0.0000  caf\u{fffd}\n  -1.0000  z\n"
    );
    folder.write(
        "v",
        binary(
            "3 2\n",
            &[
                (b"a", [1.0, 0.0]),
                (b"caf\xc3", [0.0, 1.0]),
                (b"z", [-1.0, 0.0]),
            ],
            "\n",
        ),
    );
    assert_eq!(
        folder.ok("inspect v a"),
        "a\n  0.0000  caf\u{fffd}\n  -1.0000  z\n"
    );
}

#[test]
fn a_bad_vector_file_is_refused_with_its_cause() {
    let folder = Folder::new();
    let whole = binary("2 2\n", &[(b"a", [1.0, 0.0]), (b"b", [0.0, 1.0])], "\n");
    for (file, parts) in [
        (&b"3 2\na 1 0\n"[..], &["says 3 rows", "has 1"][..]),
        (b"1000000000000 2\na 1 0\n", &["says 1000000000000 rows"]),
        (b"1 1000000000000\na 1 0\n", &["limit"]),
        (
            &binary("1000000000000 2\n", &[(b"a", [1.0, 0.0])], ""),
            &["says 1000000000000 rows"],
        ),
        (&whole[..whole.len() - 3], &["inside row 2"]),
        (b"a 1 0\nb NaN 0\n", &["v:2:", "NaN"]),
        (
            &binary("1 2\n", &[(b"a", [f32::NAN, 0.0])], ""),
            &["row 1", "NaN"],
        ),
        (b"a 1 0\nb 1\n", &["v:2:", "2 numbers"]),
        (b"a 1 0\nb 1 2 3\n", &["v:2:", "2 numbers"]),
        (b"a 1 0\nse\xf1or 1 0\n", &["v:2:", "--encoding"]),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", &["fastText model", ".vec"]),
        (b"\x80\x04\x95", &["gensim", "save_word2vec_format"]),
        (b"", &["no vectors"]),
    ] {
        folder.write("v", file);
        folder.fails("build kmeans --vectors v -k 1 -o t.kin", parts);
    }
}

#[test]
fn zero_and_identical_vectors_still_fill_every_cluster() {
    let folder = Folder::new();
    for rows in [
        "a 0 0\nb 0 0\nc 0 0\nd 0 0\n",
        "a 1 1\nb 1 1\nc 1 1\nd 0 0\n",
    ] {
        folder.write("v", rows);
        folder.ok("build kmeans --vectors v -k 3 --hierarchy -o t.kin");
        assert_eq!(clusters(&folder, "t.kin").len(), 3);
        assert!(!folder.ok("inspect v a").contains("NaN"));
    }
}

#[test]
fn both_models_learn_topics_in_both_file_forms_and_one_thread_repeats_itself() {
    let folder = Folder::new();
    folder.write("c", topical_corpus());
    for (options, file) in [
        ("--model skipgram --negative 8", "v.bin"),
        ("--model cbow --negative 3", "v.vec"),
    ] {
        let embed = |more: &str| {
            folder.ok(&format!(
                "embed c --dim 20 --sample 0 {options} {more} -o {file}"
            ));
            folder.bytes(file)
        };
        assert!(embed("--threads 1") == embed("--threads 1"));
        assert!(embed("--threads 1") != embed("--threads 1 --seed 2"));
        embed("--threads 3");
        let nearest = folder.ok(&format!("inspect {file} b7 -n 19"));
        assert_eq!(
            nearest.lines().filter(|line| line.contains("  b")).count(),
            19,
            "{nearest}"
        );
    }
}

#[test]
fn kmeans_from_a_corpus_gives_cluster_wv_and_on_request_a_tree() {
    let folder = Folder::new();
    let build = "build kmeans c -k 6 --dim 20 --sample 0";
    folder.write("c", topical_corpus());
    folder.ok(&format!("{build} --threads 1 -o flat.kin"));
    assert!(folder.run(&format!("{build} --threads 3 -o -")).stdout == folder.bytes("flat.kin"));
    let classes = folder.ok("export flat.kin");
    let class = classes
        .lines()
        .find_map(|line| line.strip_prefix("b7\t"))
        .unwrap();
    let output = folder.apply(conll("1 b7"), "--step 'feats table=flat.kin'");
    assert_eq!(column(&output, 5), [format!("ClusterWV={class}")]);
    folder.fails(
        "apply input --step 'feats table=flat.kin bits=2'",
        &["flat classes"],
    );
    folder.ok(&format!("{build} --hierarchy -o tree.kin"));
    let output = folder.ok("apply input --step 'feats table=tree.kin bits=1'");
    assert!(column(&output, 5)[0].ends_with(&format!("|ClusterWV={class}")));
    let three = clusters(&folder, "tree.kin --clusters 3");
    assert_eq!(three.len(), 3);
    assert!(has_one_kind_each(&three));
}
