//! Matrices as people and programs save them.

#![cfg(feature = "matrix")]
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod seeded;

use mc_formats::matrix::{Fault, parse};
use proptest::prelude::*;

#[track_caller]
fn assert_reads(text: &str, labels: &[&str]) {
    let matrix = parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let mut entries = matrix.entries;
    entries.sort_by_key(|&(i, j, _)| (i, j));
    assert_eq!(
        (matrix.size, entries),
        (2, vec![(0, 0, 0.25), (0, 1, 0.75), (1, 0, 1.0)]),
        "{text:?}"
    );
    assert_eq!(matrix.labels.unwrap_or_default(), labels, "{text:?}");
}

#[track_caller]
fn fault(text: &str) -> (usize, Fault) {
    let error = parse(text).unwrap_err();
    (error.line, error.fault)
}

#[test]
fn bare_tables() {
    for text in [
        "0.25,0.75\n1,0",
        "\u{feff}0.25, 0.75\r\n\r\n1, 0\r\n",
        "0.25,0.75\r1,0\r",
        "sep=;\n0,25;0,75\n1;0\n",
        "\"0,25\",\"0,75\"\n1,0",
        "0,25\t0,75\n1\t0",
        "  2.5e-01   7.5E-01\n  1.0  0.0",
        "1/4,3/4\n1,",
        "25%;75 %\n100%;0%",
        "0.25,0.75,\n1,0,\n,,\n",
        ",,\n,0.25,0.75\n,1,0",
        "Transitions in 2024\n# a comment\n0.25,0.75\n1,0\nSource: survey",
        "Table 1,\n,\n0.25,0.75\n1,0",
        "Survey, wave, 2\n0.25,0.75\n1,0",
        "Survey, 2024\n0.25,0.75\n1,0",
        "Table 1\n0.25 0.75\n1 0",
        "0,250;0,750\n1,000;-",
        "0.250;0.750\n1.000;0",
    ] {
        assert_reads(text, &[]);
    }
}

#[test]
fn labelled_tables() {
    for text in [
        ",a,é b\na,0.25,0.75\né b,1,0",
        "a,é b\n0.25,0.75\n1,0",
        "a,0.25,0.75\né b,1,0",
        "\"a\" \"é b\"\n\"a\" 0.25 0.75\n\"é b\" 1 0",
        "Title;;\n;;\nfrom/to;A;É B\na;0,25;0,75\né b;1;",
        ",é b,a\na,0.75,0.25\né b,0,1",
        ",to é b,to a\na,0.75,0.25\né b,0,1",
        "Survey,2024,\n,a,é b\na,0.25,0.75\né b,1,0",
        "é b,a,from\n0.75,0.25,a\n0,1,é b",
        ",a,é b,remark\na,0.25,0.75,checked\né b,1,0,",
        ",a,é b,Total\na,0.25,0.75,1\né b,1,0,1\nTotal,1.25,0.75,2",
        "\"\",V1,V2\na,0.25,0.75\né b,1,0",
        ",a,é b\n,-,-\na,0.25,0.75\né b,1,0",
    ] {
        assert_reads(text, &["a", "é b"]);
    }
}

#[test]
fn numbers_as_labels() {
    for text in [
        ",0,1\n0,0.25,0.75\n1,1,0",
        "0,1\n0.25,0.75\n1,0",
        "0,0.25,0.75\n1,1,0",
        "state,0,1\n0,0.25,0.75\n1,1,0",
    ] {
        assert_reads(text, &["0", "1"]);
    }
    assert_reads(",10,20\n10,0.25,0.75\n20,1,0", &["10", "20"]);
    assert_reads(",0,1+\n0,0.25,0.75\n1+,1,0", &["0", "1+"]);
    assert_reads(",1,0\n0,0.75,0.25\n1,0,1", &["0", "1"]);
    assert_reads("from,2.0,1.0\n1,0.75,0.25\n2,0,1", &["1", "2"]);
    assert_reads(",X2,X1\n1,0.75,0.25\n2,0,1", &["1", "2"]);
    assert_reads(",#1,#2\n#1,0.25,0.75\n#2,1,0", &["#1", "#2"]);
    assert_reads(",some,all\nsome,0.25,0.75\nall,1,0", &["some", "all"]);
    assert_eq!(parse(",1\n1,").unwrap().entries, [(0, 1, 1.0), (1, 0, 1.0)]);
    assert_eq!(parse("1").unwrap().entries, [(0, 0, 1.0)]);
    assert_eq!(parse(",a,b\na,1,\nb,1,").unwrap().entries, [(0, 0, 1.0), (1, 0, 1.0)]);
}

#[test]
fn faults_in_a_table() {
    assert_eq!(fault(",a,quit\na,1,0\njoin,0,1"), (2, Fault::Labels("`quit`".into())));
    assert_eq!(fault("\"1,200\",300\n4,5"), (1, Fault::Mark("`1,200`".into())));
    for text in ["1.200;300\n4;5", "1.200\t0,5\n4\t5"] {
        assert_eq!(fault(text), (1, Fault::Mark("`1.200`".into())));
    }
    assert!(
        matches!(fault("a,M\u{fffd}ller\n0,1\n1,0").1, Fault::Expected(form) if form.contains("UTF-8"))
    );
    assert_eq!(fault("from,to,p\n0,1,1\n1,0,0.5\n1,1,0.5"), (1, Fault::EdgeList));
    assert_eq!(fault("only words"), (1, Fault::Empty));
    assert_eq!(fault("0.5,0.5\n\n0.5,NaN"), (3, Fault::Number("`NaN`".into())));
    assert_eq!(fault("0.5,0.5,0\n0.5,0.5\n0,0,1"), (2, Fault::Ragged { expected: 3, found: 2 }));
    assert_eq!(fault("0.5,0.5,0\n0.5,0.5,0"), (1, Fault::NotSquare(2, 3)));
    assert_eq!(fault("0.5,0.5\n0.5,0.5\n1,0"), (1, Fault::NotSquare(3, 2)));
    assert_eq!(fault(",b,c\na,1,0\nb,0,1"), (2, Fault::Labels("`c`".into())));
}

#[test]
fn matrix_market() {
    let market =
        |kind: &str, body: &str| format!("%%MatrixMarket matrix {kind}\r\n% a comment\n\n{body}");
    assert_reads(
        &market("coordinate real general", "2 2 4\n2 1 1\n1 1 .25\n2 2 0\n 1\t2 7.5e-1\n"),
        &[],
    );
    assert_reads(&market("ARRAY Real General", "2 2\n0.25\n1\n0.75\n0"), &[]);
    let mirrored = [(1, 0, 1.0), (1, 1, 1.0), (0, 1, 1.0)];
    for (kind, body) in [
        ("coordinate pattern symmetric", "2 2 2\n2 1\n2 2"),
        ("array integer symmetric", "2 2\n0\n1\n1"),
    ] {
        assert_eq!(parse(&market(kind, body)).unwrap().entries, mirrored);
    }

    let general = |body| fault(&market("coordinate real general", body));
    assert_eq!(fault(&market("coordinate complex general", "1 1 0")), (1, Fault::Banner));
    assert_eq!(
        fault(&market("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1")),
        (6, Fault::Mirrored(1, 2))
    );
    assert_eq!(general("2 3 0"), (4, Fault::NotSquare(2, 3)));
    assert_eq!(general("2 2 1\n0 1 1"), (5, Fault::Index(2)));
    assert_eq!(general("2 2 1\n1 1 inf"), (5, Fault::Number("`inf`".into())));
    assert_eq!(
        general("9 9 1000000000000\n1 1 1"),
        (4, Fault::Count { promised: 1_000_000_000_000, found: 1 })
    );
}

proptest! {
    #![proptest_config(seeded::cases(5000))]

    #[test]
    fn any_small_table_is_read_or_refused(text in "([01a,;\"\t ]{0,7}[\n\r]){0,5}") {
        if let Ok(matrix) = parse(&text) {
            prop_assert!(matrix.entries.iter().all(|&(i, j, _)| i.max(j) < matrix.size));
            prop_assert!(matrix.labels.is_none_or(|labels| labels.len() == matrix.size));
        }
    }
}
