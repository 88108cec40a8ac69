//! Every reader gives one result, however its file was saved.

use std::fs;

use rapidmix_tests::Outcome;

use crate::BINARY;

const VOLUME: [&str; 2] = ["volume", "--error 0.3"];
const CHAIN: [&str; 2] = ["chain", ""];
const COUNT: [&str; 2] = ["colorings count", "-k 3"];

const TABLES: [([&str; 2], &str); 4] = [
    (VOLUME, include_str!("../../data/models/portfolio.csv")),
    (CHAIN, include_str!("../../data/chains/weather.csv")),
    (COUNT, include_str!("../../data/graphs/australia.csv")),
    (COUNT, ",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n"),
];
const TEXTS: [([&str; 2], &str); 5] = [
    (VOLUME, include_str!("../../data/octahedron.ine")),
    (VOLUME, include_str!("../../data/pyramid.ext")),
    (CHAIN, include_str!("../../data/chains/stored_zeros.mtx")),
    (COUNT, include_str!("../../data/graphs/petersen.col")),
    (COUNT, "Cl\n"),
];
const MARKUP: [([&str; 2], &str); 2] = [
    (VOLUME, include_str!("../../data/models/fermentation.json")),
    (VOLUME, include_str!("../../data/models/uptake.xml")),
];

fn run([command, options]: [&str; 2], bytes: impl AsRef<[u8]>) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Outcome::of(BINARY, command, file.path(), &format!("{options} --json --seed 1"))
}

#[track_caller]
fn assert_alike(samples: &[([&str; 2], &str)], ways: &[fn(&str) -> Vec<u8>]) {
    for &(command, text) in samples {
        let clean = run(command, text).json();
        assert_eq!(clean["status"], "ok", "{text}");
        for (way, save) in ways.iter().enumerate() {
            assert_eq!(run(command, save(text)).json(), clean, "way {way} of {text}");
        }
    }
}

#[test]
fn encodings_line_endings_and_empty_lines() {
    assert_alike(
        &[&TABLES[..], &TEXTS, &MARKUP].concat(),
        &[
            |text| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")).into(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ],
    );
}

#[test]
fn titles() {
    assert_alike(
        &[&TABLES[..], &TEXTS].concat(),
        &[
            |text| format!("Résumé of the survey\n\n{text}").into(),
            // A title is skipped, so it may be in another encoding.
            |text| [b"R\xe9sum\xe9 of the survey\n", text.as_bytes()].concat(),
        ],
    );
}

#[test]
fn separators_and_empty_rows() {
    assert_alike(
        &TABLES,
        &[
            |text| text.replace(',', "\t").into(),
            |text| text.replace(',', ";").replace('.', ",").into(),
            |text| text.replace('\n', "\n,,,\n").into(),
        ],
    );
}

#[test]
fn what_is_no_text_is_named() {
    for command in [VOLUME, CHAIN, COUNT] {
        for (bytes, cause) in
            [(&b"\n"[..], "the file is empty"), (b"PK\x03\x04\0\0", "a binary file")]
        {
            let outcome = run(command, bytes);
            assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
        }
    }
}
