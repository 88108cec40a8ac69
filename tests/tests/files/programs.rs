//! Files as other programs write them: Python's json, cobra, scipy, pandas and R.

use std::fs;

use rapidmix_tests::Outcome;

use crate::BINARY;

fn run(command: &str, text: &str, options: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Outcome::of(BINARY, command, file.path(), &format!("{options} --json --seed 1"))
}

#[track_caller]
fn assert_refused(command: &str, text: &str, options: &str, cause: &str) {
    let outcome = run(command, text, options);
    assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{text}: {outcome:?}");
}

/// An uptake of at most `supply`, which splits into two outlets of at most `capacity`.
fn fork(supply: &str, capacity: &str, metabolite: &str) -> String {
    let reaction = |id: &str, change: i8, most: &str| {
        format!(
            r#"{{"id": "{id}", "metabolites": {{"a": {change}}}, "lower_bound": 0, "upper_bound": {most}}}"#
        )
    };
    let reactions =
        [reaction("up", 1, supply), reaction("x", -1, capacity), reaction("y", -1, capacity)];
    format!(
        r#"{{"metabolites": [{{"id": "a"{metabolite}}}], "reactions": [{}]}}"#,
        reactions.join(", ")
    )
}

#[test]
fn json_may_hold_infinity_and_nan() {
    let plain = run("volume", &fork("10", "1000", ""), "").json();
    // Twice the half-width of a 95% interval: a false alarm once in 10⁴.
    assert!((plain["volume"].as_f64().unwrap() / (50.0 * 3_f64.sqrt()) - 1.0).abs() < 0.2);
    assert_eq!(run("volume", &fork("10", "1000", r#", "charge": NaN"#), "").json(), plain);
    let open = run("volume", &fork("10", r#""inf""#, ""), "").json();
    assert_eq!(open["status"], "ok");
    assert_eq!(run("volume", &fork("10", "Infinity", ""), "").json(), open);
    assert_refused("volume", &fork("NaN", "1000", ""), "", "expected a bound");
    assert_refused("volume", &fork("-Infinity", "1000", ""), "", "expected a bound");
}

#[test]
fn the_largest_float_is_no_bound() {
    for largest in ["1.7976931348623157e+308", "1.79769313486232e+308", "1.797e308"] {
        let parameter = format!(r#"<parameter id="UPPER_BOUND" value="{largest}"/>"#);
        let sbml = format!(
            r#"<sbml><model><listOfReactions><reaction id="v" reversible="false">
            <kineticLaw>{parameter}</kineticLaw></reaction></listOfReactions></model></sbml>"#
        );
        for text in [fork(largest, largest, ""), sbml] {
            assert_eq!(run("volume", &text, "").json()["status"], "unbounded", "{text}");
        }
    }
}

#[test]
fn a_boundary_that_only_its_suffix_marks_is_named() {
    let sbml = |outside: &str, flag: &str| {
        let side = |list: &str, species: &str| {
            format!(r#"<listOf{list}><speciesReference species="{species}"/></listOf{list}>"#)
        };
        let inside = side("Reactants", "M_a_e");
        format!(
            r#"<sbml><model><listOfSpecies><species id="M_a_e"/><species id="{outside}" {flag}/></listOfSpecies>
            <listOfReactions><reaction id="EX">{inside}{}</reaction><reaction id="use">{inside}</reaction>
            </listOfReactions></model></sbml>"#,
            side("Products", outside)
        )
    };
    let bounds = "--bound EX=-10:0 --bound use=0:";
    assert_refused("volume", &sbml("M_a_b", ""), bounds, "blocked because `M_a_b` is balanced");
    let marked = sbml("M_a_b", r#"boundaryCondition="true""#);
    assert_eq!(run("volume", &marked, bounds).json()["dimension"], 1);
    // A dead end that merely has such a name is no boundary.
    assert_eq!(run("volume", &sbml("M_chlorophyll_b", ""), bounds).json()["dimension"], 0);
}

#[test]
fn scipy_writes_unsigned_integers() {
    let triangle = "%%MatrixMarket matrix coordinate unsigned-integer symmetric\n%\n3 3 3\n2 1 1\n3 1 1\n3 2 1\n";
    assert_eq!(run("colorings count", triangle, "-k 3").json()["count"], "6");
}

#[test]
fn an_entry_that_is_negative_by_rounding_is_zero() {
    let table = |corner: &str| format!("0.9,0.1,{corner}\n0.1,0.8,0.1\n0,0.2,0.8\n");
    for options in ["", "--normalize"] {
        let plain = run("chain", &table("0"), options).json();
        assert_eq!(run("chain", &table("-2e-17"), options).json(), plain);
        assert_refused("chain", &table("-1e-6"), options, "not a probability");
    }
    // Among weights as small as itself, it is no rounding.
    assert_refused("chain", "1e-17,-2e-17\n1,1\n", "--normalize", "not a probability");
}

#[test]
fn a_state_without_transitions_is_named_wherever_it_stands() {
    for cell in ["NaN", "NA", "#DIV/0!", "", "0"] {
        for (place, state) in ["a", "b", "c"].into_iter().enumerate() {
            let mut rows = ["a,0.5,0.5,0".to_owned(), "b,0.2,0.3,0.5".into(), "c,0,0.5,0.5".into()];
            rows[place] = [state, cell, cell, cell].join(",");
            let cause = format!("line {}: state `{state}` has no transitions", place + 2);
            assert_refused("chain", &format!(",a,b,c\n{}\n", rows.join("\n")), "", &cause);
        }
    }
    assert_refused("chain", "0.5 0.5\nnan nan\n", "", "line 2: state 1 has no transitions");
}
