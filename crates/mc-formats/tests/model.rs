//! Models in each of their formats.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod seeded;

use mc_formats::model::parse;
use proptest::prelude::*;

/// The names, the bounds, and every constraint.
fn summary(text: &str) -> String {
    let model = parse(text).unwrap_or_else(|error| panic!("{error} in {text}"));
    let body = model.body().unwrap();
    let rows = [body.polytope().inequalities(), body.polytope().equalities()].map(|(a, b)| {
        let row = |i: usize| {
            a.row(i)
                .iter()
                .chain([&b[i]])
                .map(|x| (x + 0.0).to_string())
                .collect::<Vec<_>>()
                .join(" ")
        };
        (0..b.len()).map(row).collect::<Vec<_>>().join("; ")
    });
    format!("{} | {} | {}", model.names().join(" "), rows[0], rows[1])
}

/// Two reactions through a metabolite, with a boundary species at one end.
fn sbml(first: &str, second: &str, law: [&str; 2], rest: &str) -> String {
    format!(
        r#"<?xml version="1.0"?>
<sbml xmlns="urn:core" xmlns:f="urn:fbc"><model>
<listOfSpecies><species id="M_a"/><species id="M_out" boundaryCondition="true"/></listOfSpecies>{rest}
<listOfReactions>
<reaction id="R_in__40__e__41__" {first}><listOfReactants><speciesReference species="M_out"/></listOfReactants>
<listOfProducts><speciesReference species="M_a"/></listOfProducts>{}</reaction>
<reaction id="R_use__D" {second}><listOfReactants><speciesReference species="M_a" stoichiometry="0.5"/></listOfReactants>{}</reaction>
</listOfReactions></model></sbml>"#,
        law[0], law[1]
    )
}

#[test]
fn a_network_reads_alike_in_every_form() {
    let law = |low: &str, high: &str| {
        format!(
            r#"<kineticLaw><listOfParameters><parameter id="LOWER_BOUND" value="{low}"/><parameter id="UPPER_BOUND" value="{high}"/></listOfParameters></kineticLaw>"#
        )
    };
    let parameters = r#"<listOfParameters><parameter id="a" value="-2"/><parameter id="b" value="10"/><parameter id="c" value="0"/><parameter id="d" value="INF"/></listOfParameters>"#;
    let first_version = r#"<f:listOfFluxBounds><f:fluxBound f:reaction="R_in__40__e__41__" f:operation="greaterEqual" f:value="-2"/>
<f:fluxBound f:reaction="R_in__40__e__41__" f:operation="lessEqual" f:value="1e1"/></f:listOfFluxBounds>"#;
    for text in [
        sbml(r#"f:lowerFluxBound="a" f:upperFluxBound="b""#, r#"f:lowerFluxBound="c" f:upperFluxBound="d""#, [""; 2], parameters),
        sbml("", r#"reversible="false""#, [""; 2], first_version),
        sbml("", "", [&law("-2", "10"), &law("0", "INF")], ""),
        r#"{"reactions": [{"id": "in(e)", "metabolites": {"a": 1.0}, "lower_bound": -2, "upper_bound": 10.0},
            {"id": "use__D", "metabolites": {"a": -0.5}, "lower_bound": 0, "upper_bound": "inf"}]}"#.into(),
        "in(e),use__D,sense,rhs\n1,-0.5,=,0\n1,0,>=,-2\n1,0,<=,10\n0,1,>=,0\n".into(),
        "\u{feff}My network\r\n\r\nname;in(e);use__D;;\r\nbalance;1;-0,5;'=;0\r\n;;;;\r\nlow;-1;;≤;2\r\n;1;;=<;10\r\n;;1;≥;0\r\nSource: ours\r\n".into(),
        ",in(e),use__D,op,b\nBalances,,,,\n0,1,-1/2,==,0\n1,1,0,>=,-2\n2,1,0,<=,1e1\n3,0,1,>=,0%\n".into(),
    ] {
        assert_eq!(summary(&text), "in(e) use__D | -1 0 2; 1 0 10; 0 -1 0 | 1 -0.5 0", "{text}");
    }
}

#[test]
fn species_are_told_apart_by_their_ids() {
    let text = sbml("", "", [""; 2], "").replace("M_out", "a");
    assert_eq!(summary(&text.replace("true", "False")), "in(e) use__D |  | -1 0 0; 1 -0.5 0");
    assert_eq!(summary(&text.replace("true", "True")), "in(e) use__D |  | 1 -0.5 0");
}

#[test]
fn sbml_that_would_be_misread_is_refused() {
    let with = |rest: &str| sbml(r#"f:upperFluxBound="b""#, "", [""; 2], rest);
    let changed = |from: &str, to: &str| sbml("", "", [""; 2], "").replacen(from, to, 1);
    let ruled = |rule: &str| {
        with(&format!(
            r#"<listOfParameters><parameter id="b" value="1"/></listOfParameters><listOfRules><{rule} variable="b"/></listOfRules>"#
        ))
    };
    let bounded = |reaction: &str, operation: &str| {
        with(&format!(
            r#"<listOfFluxBounds><fluxBound reaction="{reaction}" operation="{operation}" value="1"/></listOfFluxBounds>"#
        ))
    };
    for (text, expected) in [
        (ruled("assignmentRule"), "line 5: bounds given by formulas"),
        (ruled("rateRule"), "line 5: bounds given by formulas"),
        (bounded("R_use__D", "le"), "line 3: expected `lessEqual`"),
        (bounded("use", "equal"), "line 3: expected a reaction of the model"),
        (with("<listOfSubmodels><submodel/></listOfSubmodels>"), "line 3: submodels are not read"),
        (changed("<sbml", r#"<sbml level="1""#), "line 2: expected SBML of level 2 or 3"),
        (changed("<sbml", r#"<sbml level="3""#), "line 5: expected a `stoichiometry`"),
        (changed("M_out", "M_Out"), "line 5: expected a species of the model"),
        (changed("true", "yes"), "line 3: expected `true` or `false`"),
    ] {
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}: {message}");
    }
}

#[test]
fn a_sign_does_not_make_decimals_look_like_thousands() {
    assert_eq!(summary("2;-0,125;<=;6\n"), "x1 x2 | 2 -0.125 6 | ");
}

#[test]
fn variables_without_names_are_numbered() {
    for text in ["2 3 <= 6\n", "begin 1 3 integer 6 -2 -3 end"] {
        assert_eq!(summary(text), "x1 x2 | 2 3 6 | ");
    }
}

#[test]
fn generators_may_be_points_rays_and_lines() {
    assert_eq!(
        summary("V-representation\nbegin 2 2 integer 1 3 1 5 end"),
        "x1 | 0.5 2.5; -0.5 -1.5 | "
    );
    let escapes = |text: &str| parse(text).unwrap().body().unwrap().escaping_variable(&());
    assert_eq!(
        ["begin 2 3 integer 1 0 0 0 0 1 end", "linearity 1 1\nbegin 1 3 integer 0 1 0 end"]
            .map(|text| escapes(&format!("V-representation\n{text}"))),
        [Some(1), Some(0)]
    );
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, expected) in [
        ("hello\n".into(), "line 1: this is not SBML"),
        ("x,x,,\n1,1,<=,1\n".into(), "line 1: two variables are named `x`"),
        ("x,y,,\n1,1,<=,1\n1,one,<=,1\n".into(), "line 3: expected a finite number"),
        ("x,y,,\n1,1,<=,1\n1,2,,1\n".into(), "line 3: expected `<=`"),
        ("x,y,,\n1,1,<=,1\n1,2,<=,\n".into(), "line 3: expected a finite number"),
        ("x,y,,\n1,2,<=,n/a\n1,1,<=,1\n".into(), "line 2: expected a finite number"),
        ("x,y,,\nNaN,2,<=,1\n,1,>=,0\n".into(), "line 2: expected a finite number"),
        ("x,y,,\n$5,2,<=,1\n$3,1,>=,0\n".into(), "line 2: expected a finite number"),
        ("x,y,,\n1,2,le,1\n1,1,<=,1\n".into(), "line 2: expected the names"),
        ("x;y;;\n1;2;<=;1,200\n".into(), "line 2: expected numbers without grouping"),
        ("x;y;;\n1;2;<=;-123,456\n".into(), "line 2: expected numbers without grouping"),
        ("x;y;;\n0,5;2;<=;1.200\n".into(), "line 2: expected numbers without grouping"),
        ("x,y,,\n1,2,<=,2,5\n".into(), "line 2: expected the coefficients, the relation"),
        ("b,,x,y\n9,>=,1,2\n".into(), "line 2: expected the coefficients, the relation"),
        ("x,M\u{fffd}ller,,\n1,2,<=,2\n".into(), "line 1: expected names in UTF-8"),
        (
            r#"{"metabolites": [{"id": "a", "_bound": 2}], "reactions": []}"#.into(),
            "line 1: balances other",
        ),
        ("{\n\"reactions\": [\n{\"id\": \"v\"}]}".into(), "line 3: expected a reaction with"),
        ("{\n\"reactions\": [".into(), "line 2: malformed JSON"),
        ("<sbml>\n<model>\n</sbml>".into(), "line 3: malformed XML"),
        (sbml(r#"f:lowerFluxBound="a""#, "", [""; 2], ""), "line 5: expected a parameter"),
        ("V-representation\nbegin 1 2 integer -2 1 end".into(), "line 2: row 1 must start with a"),
    ] {
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text:?}: {message}");
    }
}

proptest! {
    #![proptest_config(seeded::cases(256))]

    #[test]
    fn no_table_causes_a_panic(text in "(<=|=|x|name|[0-2]|[,,,;\n\n \"%]|é){0,40}") {
        if let Ok(model) = parse(&text) {
            prop_assert_eq!(model.body().unwrap().variables(), model.names().len());
        }
    }
}
