//! The `.ine` reader, on the forms that cdd and lrs accept and on broken files.

#![cfg(feature = "ine")]
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod seeded;

use mc_formats::ine::{Fault, IneError, parse};
use mc_volume::{BodyError, ParseNumberError};
use proptest::prelude::*;

const CLEAN: &str =
    "H-representation\nlinearity 1 3\nbegin\n3 3 rational\n0 1 0\n0 0 1\n1/2 -1 -1\nend\n";

fn contents(text: &str) -> impl PartialEq + std::fmt::Debug + use<> {
    let polytope = parse(text).unwrap().body.polytope().clone();
    (polytope.inequalities(), polytope.equalities())
}

#[track_caller]
fn assert_same(from: &str, to: &str) {
    assert!(CLEAN.contains(from));
    assert_eq!(contents(&CLEAN.replace(from, to)), contents(CLEAN));
}

#[track_caller]
fn fault(from: &str, to: &str) -> (usize, Fault) {
    let IneError { line, fault } = parse(&CLEAN.replace(from, to)).unwrap_err();
    (line, fault)
}

#[test]
fn rows_mean_b_plus_ax_is_not_negative() {
    let polytope = parse(CLEAN).unwrap().body.polytope().clone();
    let ((a, b), (a_eq, b_eq)) = (polytope.inequalities(), polytope.equalities());
    assert_eq!((a.as_slice(), b.as_slice()), (&[-1.0, 0.0, 0.0, -1.0][..], &[0.0, 0.0][..]));
    assert_eq!((a_eq.as_slice(), b_eq.as_slice()), (&[-1.0, -1.0][..], &[-0.5][..]));
}

#[test]
fn free_text_and_comments_are_skipped() {
    for preamble in [
        "",
        "segment.ine\n27.1.2\n",
        "3 rows: we begin with the convex hull of the nonnegative points\n",
        "linearity is used, and one equality\n",
        "*linearity 2 1 2\n* V-representation\n# begin\n",
    ] {
        assert_same("H-representation\n", preamble);
    }
    assert_same("0 0 1\n", "0 0 1 * y ≥ 0\n* a comment in the matrix\n");
    assert_same("begin\n", "begin\n* the size\n");
}

#[test]
fn layout_does_not_matter() {
    for separator in ["\r\n", "\r", " ", "\n\n", " \n\t"] {
        assert_same("\n", separator);
    }
    assert_same(" 1 0\n", "\n1\n0 ");
    assert_same(" ", "\t");
    assert_same("end\n", "end");
    assert_same("H-representation\n", "\u{feff}");
    assert_eq!(contents(&CLEAN.to_uppercase()), contents(CLEAN));
}

#[test]
fn numbers_have_many_spellings() {
    for row in ["0.5 -1. -1.0", "5e-1 -1E0 -10e-1", "+.5 -3/3 -1"] {
        assert_same("1/2 -1 -1", row);
    }
    assert_same("3 3 rational", "***** 3 real");
}

#[test]
fn linearity_has_many_forms() {
    for form in [
        "equality 1 3",
        "partial_enum 1 3",
        "linearity 1,3",
        "linearity 1\n3",
        "title linearity 2 3 3",
    ] {
        assert_same("linearity 1 3", form);
    }
    let after_end = CLEAN.replace("linearity 1 3\n", "") + "maxdepth 2\nlinearity 1 3\n";
    assert_eq!(contents(&after_end), contents(CLEAN));
}

#[test]
fn options_that_keep_the_body_are_ignored() {
    assert_same("end\n", "end\nproject 1 2\nmaximize\n0 1 1\ninput_incidence\n*linearity 1 1\n");
}

#[test]
fn free_text_does_not_overrule_the_representation() {
    let segment = |before: &str, after: &str| {
        contents(&format!("{before}\nbegin 2 2 integer 1 3 1 5 end\n{after}"))
    };
    let hull = segment("V-representation", "");
    assert_ne!(segment("", ""), hull);
    for (before, after) in [
        ("V-representation\nmade from its H-representation", ""),
        ("V-representation", "its H-representation has two rows"),
        ("segment V-representation", ""),
        ("V–Representation:", ""),
        ("V representation", ""),
        ("", "hull"),
    ] {
        assert_eq!(segment(before, after), hull, "{before}");
    }
    assert_same("end\n", "end\nits V-representation has two rows");
    assert_eq!(fault("end\n", "end\nV-representation\n"), (9, Fault::Representation));
}

#[test]
fn nonnegative_adds_the_orthant() {
    assert_eq!(
        contents("nonnegative\nlinearity 1 1\nbegin 1 3 rational 1/2 -1 -1 end"),
        contents(CLEAN)
    );
    assert_eq!(fault("end\n", "end\nnonnegative\n"), (9, Fault::LateNonnegative));
}

#[test]
fn faults_have_a_line_and_a_cause() {
    let number = |word: &str, error| Fault::Number { word: format!("`{word}`"), error };
    let count = |found, rows| Fault::Count { found, rows, columns: 3 };
    assert_eq!(fault(CLEAN, ""), (1, Fault::NoBegin));
    assert_eq!(fault("rational", "complex"), (4, Fault::Header));
    assert_eq!(fault("3 3 ", "-3 3 "), (4, Fault::Header));
    assert_eq!(fault("3 3 ", "3 1 "), (4, Fault::Body(BodyError::Variables(0))));
    assert_eq!(
        fault("3 3 ", "3 1000000001 "),
        (4, Fault::Body(BodyError::Variables(1_000_000_000)))
    );
    assert_eq!(
        fault("3 3 ", "1000000000 3 "),
        (4, Fault::Oversold { rows: 1_000_000_000, columns: 3 })
    );
    assert_eq!(fault("1/2", "nan"), (7, number("nan", ParseNumberError::Syntax)));
    assert_eq!(fault("1/2", "0,5"), (7, number("0,5", ParseNumberError::Syntax)));
    assert_eq!(fault("1/2", "1/0"), (7, number("1/0", ParseNumberError::ZeroDenominator)));
    assert_eq!(fault("0 0 1", "0 1"), (7, count(8, 3)));
    assert_eq!(fault("3 3 ", "2 3 "), (8, count(9, 2)));
    assert_eq!(fault("end\n", ""), (7, Fault::NoEnd));
    assert_eq!(fault("1 3\n", "1 4\n"), (2, Fault::NoSuchRow { row: 4, rows: 3 }));
    assert_eq!(fault("1 3\n", "1 0\n"), (2, Fault::NoSuchRow { row: 0, rows: 3 }));
    for linearity in
        ["linearity 2 3", "linearity 1 2 3", "linearity", "linearity: 1 3", "linearity 1;3"]
    {
        assert_eq!(fault("linearity 1 3", linearity), (2, Fault::Linearity));
    }
    assert_eq!(fault("end\n", "end\nbegin 0 2 real end"), (9, Fault::SecondMatrix));
}

proptest! {
    #![proptest_config(seeded::cases(256))]

    #[test]
    fn a_damaged_file_is_read_or_refused_at_one_of_its_lines(
        at in 0..CLEAN.len(),
        length in 0..6_usize,
        patch in "[-+*/,.e0-9 \r\né]{0,6}|end|begin|linearity|18446744073709551615",
    ) {
        let text = format!("{}{patch}{}", &CLEAN[..at], &CLEAN[(at + length).min(CLEAN.len())..]);
        match parse(&text) {
            Ok(polytope) => prop_assert!(polytope.body.variables() > 0),
            Err(error) => prop_assert!((1..=text.split(['\r', '\n']).count()).contains(&error.line)),
        }
    }
}
