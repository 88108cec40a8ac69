//! What is said of empty and unbounded bodies.

use mc_volume::Relation::{AtLeast, AtMost, Equal};
use mc_volume::{Body, Conflict, Polytope};

#[test]
fn a_conflict_is_the_chain_that_matters_among_many_rows() {
    // x₀ ≥ 0.5 passes along ten equalities to x₁₀ ≤ 0.25, within a cube of 600 rows.
    let mut polytope = Polytope::cube(300).unwrap();
    (0..20).for_each(|j| polytope.constrain([(j, 1.0), (j + 1, -1.0)], Equal, 0.0).unwrap());
    polytope.constrain([(0, 1.0)], AtLeast, 0.5).unwrap();
    assert_eq!(Body::from(polytope.clone()).conflict(&()), None);
    polytope.constrain([(10, 1.0)], AtMost, 0.25).unwrap();
    assert_eq!(
        Body::from(polytope).conflict(&()),
        Some(Conflict { inequalities: vec![600, 601], equalities: (0..10).collect() })
    );
}

#[test]
fn a_conflict_too_slight_for_floats_is_found_too() {
    let table = "x,y,,\n1,1,<=,1\n1,0,>=,0.5\n1,-1,<=,7\n0,1,>=,0.50000000000001\n";
    let model = mc_formats::model::parse(table).unwrap();
    assert_eq!(
        model.describe(&model.body().unwrap().conflict(&()).unwrap()),
        ["x ≥ 0.5", "y ≥ 0.50000000000001", "line 2"]
    );
}

#[test]
fn a_row_at_the_end_of_the_range_does_not_hide_a_conflict() {
    let mut polytope = Polytope::cube(300).unwrap();
    polytope.constrain([(0, 1e-200), (1, 1e-200)], AtMost, 1e200).unwrap();
    polytope.constrain([(0, 1.0)], AtLeast, 2.0).unwrap();
    let conflict = Body::from(polytope).conflict(&()).unwrap();
    assert_eq!((conflict.inequalities.len(), conflict.inequalities[1]), (2, 601));
}

#[test]
fn the_variable_that_escapes_is_named() {
    let escapes = |rows: &str| {
        mc_formats::model::parse(&format!("x,y,z,,\n1,0,0,>=,0\n1,0,0,<=,1\n{rows}"))
            .unwrap()
            .body()
            .unwrap()
            .escaping_variable(&())
    };
    // A ray, a line, and neither.
    let cases = ["1,1,0,=,3\n0,0,1,>=,0\n", "0,1,1,=,3\n", "1,1,0,=,3\n0,1,1,=,3\n"];
    assert_eq!(cases.map(escapes), [Some(2), Some(1), None]);
}
