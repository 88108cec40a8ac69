//! `rapidmix expander`, as a user runs it.

use std::fs;
use std::path::Path;

use rapidmix_tests::Outcome;
use serde_json::json;

fn run(command: &str, file: &Path, options: &str) -> Outcome {
    Outcome::of(
        env!("CARGO_BIN_EXE_rapidmix-under-test"),
        &format!("expander {command}"),
        file,
        options,
    )
}

/// The file that `build` writes, and what `check` says of it.
fn build_and_check(family: &str) -> (String, serde_json::Value) {
    let file = tempfile::Builder::new().suffix(".mtx").tempfile().unwrap();
    let built = run(&format!("build {family} --out"), file.path(), "--seed 1");
    assert_eq!(built.status, 0, "{built:?}");
    (fs::read_to_string(&file).unwrap(), run("check", file.path(), "--json").json())
}

fn check(text: &str) -> serde_json::Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    run("check", file.path(), "--json").json()
}

#[test]
fn the_margulis_graph_survives_its_file() {
    let (text, found) = build_and_check("margulis -m 16");
    assert!(
        text.starts_with("%%MatrixMarket matrix coordinate integer symmetric\n")
            && text.contains("\n1 1 4\n")
    );
    assert_eq!(
        [&found["vertices"], &found["degree"], &found["bipartite"], &found["ramanujan"]],
        [&json!(256), &json!(8), &json!(false), &json!(false)]
    );
    assert!((found["lambda2"].as_f64().unwrap() - 0.7567894801).abs() < 1e-10);
    assert!((found["lambda_min"].as_f64().unwrap() + 0.7339548453).abs() < 1e-10);
}

#[test]
fn every_family_is_built() {
    for (family, vertices, degree, is_bipartite) in [
        ("gg5 --m 4", 32, 5, true),
        ("gg7 -m 5 --lazy", 50, 14, false),
        ("mgg8 -m 3 --power 2", 9, 64, false),
        ("lps -p 5 -q 13", 2184, 6, true),
        ("random -n 100 -d 5", 100, 5, false),
    ] {
        let found = build_and_check(family).1;
        assert_eq!(
            [&found["vertices"], &found["degree"], &found["bipartite"]],
            [&json!(vertices), &json!(degree), &json!(is_bipartite)],
            "{family}"
        );
    }
}

#[test]
fn lists_of_edges_get_their_answers() {
    let edge = check("a b\n");
    assert!(
        edge["status"] == "ok"
            && edge["ramanujan"] == true
            && edge["lambda_min"] == -1.0
            && edge["mixing_time"].is_null()
    );
    assert_eq!(
        ["1 2\n2 3\n3 1\n", "1 2\n2 1\n2 3\n3 2\n3 1\n1 3\n", "1 2\n1 2\n2 3\n2 3\n3 1\n3 1\n"]
            .map(|text| check(text)["degree"].take()),
        [2, 2, 4]
    );
    let bowtie = check("a b\nb c\nc a\nc d\nd e\ne f\nf d\n");
    assert!(
        bowtie["degree"].is_null()
            && bowtie["ramanujan"].is_null()
            && bowtie["witness"].as_array().unwrap().len() == 3
    );
    assert_eq!(bowtie["conductance"][1], 1.0 / 7.0);
}

#[test]
fn impossible_requests_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (family, expected) in [
        ("lps -p 4 -q 13", "odd prime"),
        ("random -n 7 -d 3", "even"),
        ("margulis -m 0", "from 1"),
        ("margulis -m 1000000", "a file may have"),
    ] {
        let refused = run(&format!("build {family} --out"), &folder.path().join("g.mtx"), "");
        assert!(refused.status == 2 && refused.stderr.contains(expected), "{refused:?}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
