//! Flat bodies whose numbers were printed with limited digits.

use mc_core::stream;
use mc_formats::ine::{self, Fault};
use mc_formats::model;
use mc_volume::PrepareError::{Ambiguous, Empty, Unbounded};
use mc_volume::Relation::{AtLeast, Equal};
use mc_volume::{Body, BodyError, Digits, Polytope, Precision, Prepared};
use nalgebra::DMatrix;
use rand::RngExt;
use rapidmix_tests::assert_volume;
use rapidmix_tests::printed::{Family, Format, Meant};
use rayon::prelude::*;
use statrs::function::factorial::ln_factorial;

use crate::{refusal, rows};

/// Whether the body is read as it was meant. It may be refused as ambiguous, but not misread.
fn is_read(meant: &Meant, format: Format) -> bool {
    let file = meant.file(format);
    let body = match ine::parse(&file) {
        Err(error) if matches!(error.fault, Fault::Body(BodyError::Ambiguous(_))) => return false,
        outcome => outcome.unwrap().body,
    };
    let dimension = match Prepared::new(&body, &()) {
        Ok(prepared) => Some(prepared.dimension()),
        Err(Unbounded) => None,
        Err(Ambiguous(_)) => return false,
        Err(error) => panic!("{error}\n{file}"),
    };
    assert_eq!(dimension, meant.dimension, "{format:?}\n{file}");
    true
}

fn dimension(body: impl Into<Body>) -> usize {
    Prepared::new(&body.into(), &()).unwrap().dimension()
}

#[test]
fn printed_bodies_are_read_as_meant_or_called_ambiguous() {
    let significant = [6, 8, 10, 12, 14, 15, 16, 17].map(Format::Significant);
    let others = [Format::Single, Format::ShortSingle, Format::Decimals(6), Format::Decimals(10)];
    for (number, format) in (0..).zip(significant.into_iter().chain(others)) {
        let read = |&family: &Family| {
            let mut rng = stream(number, family as u64);
            (0..100).filter(|_| is_read(&family.draw(&mut rng), format)).count()
        };
        let counts: Vec<usize> = Family::ALL.par_iter().map(read).collect();
        assert!(counts.iter().all(|&count| count >= 95), "{format:?}: {counts:?}");
    }
}

#[test]
fn the_volume_is_that_of_the_body_that_was_meant() {
    let mut rng = stream(1, 0);
    for family in [Family::Pair, Family::OptimalFace] {
        for format in [Format::Significant(6), Format::Significant(15), Format::Single] {
            let meant = family.draw(&mut rng);
            let body = ine::parse(&meant.file(format)).unwrap().body;
            let found = assert_volume(body, meant.dimension.unwrap(), meant.ln_volume.unwrap());
            assert!(found.setting.approximate_equalities);
        }
    }
}

#[test]
fn a_few_units_in_the_last_place_are_thin_and_not_flat() {
    // The floors sum to 0.999999, which rounding explains, to 0.999997, which it might, and to 0.999989.
    let weights = |last: &str| rows(1, &["1 -1 -1 -1", "-0.142857 1 0 0", "-0.285714 0 1 0", last]);
    assert_eq!(dimension(weights("-0.571428 0 0 1")), 0);
    assert_eq!(dimension(weights("-0.571418 0 0 1")), 2);
    let doubtful = weights("-0.571427 0 0 1");
    assert!(matches!(refusal(doubtful.clone()), Some(Ambiguous(rows)) if rows.count == 3));
    assert_eq!(dimension(doubtful.clone().with_digits(Digits::Significant(6))), 0);
    assert_eq!(dimension(doubtful.with_digits(Digits::Exact)), 2);
}

#[test]
fn a_thin_cloud_of_printed_points_keeps_its_dimension() {
    let mut rng = stream(1, 0);
    for (d, thickness) in [(2, 1e-5), (3, 3e-5), (5, 1e-4), (3, 1e-3)] {
        let mut points = DMatrix::from_fn(40, d, |_, _| rng.random_range(0.1..0.2));
        for mut point in points.row_iter_mut() {
            point[0] = 1.0 - point.columns(1, d - 1).sum() + thickness * rng.random::<f64>();
        }
        let printed = points.map(|x: f64| format!("{x:.5e}").parse::<f64>().unwrap());
        assert_eq!(dimension(Body::convex_hull(&printed).unwrap()), d);
    }
}

#[test]
fn two_sides_of_one_sum_stay_apart() {
    let others = ["0.314159 0 1", "0.271828 0 -1"];
    for sides in
        [["-0.123456 1 0", "0.123457 -1 0"], ["-1 0.577216 1.41421", "1.000001 -0.577216 -1.41421"]]
    {
        assert_eq!(dimension(rows(0, &[sides, others].concat())), 2);
    }
    assert_eq!(
        refusal(rows(0, &["-0.123457 1 0", "0.123456 -1 0", others[0], others[1]])),
        Some(Empty)
    );
}

#[test]
fn integers_fractions_and_short_decimals_stay_exact() {
    for floors in
        [["0.333", "0.333", "0.333"], ["142857/1000000", "285714/1000000", "571428/1000000"]]
    {
        let [x, y, z] = floors;
        let body = [format!("-{x} 1 0 0"), format!("-{y} 0 1 0"), format!("-{z} 0 0 1")];
        assert_eq!(dimension(rows(1, &["1 -1 -1 -1", &body[0], &body[1], &body[2]])), 2);
    }
    let whole = ["1000000 -1 -1 -1", "-142857 1 0 0", "-285714 0 1 0", "-571428 0 0 1"];
    assert_eq!(dimension(rows(1, &whole)), 2);
    let prices = ["4321.10 -1 -1 -1", "-1234.56 1 0 0", "-987.65 0 1 0", "-2098.88 0 0 1"];
    assert_eq!(dimension(rows(1, &prices)), 2);
}

#[test]
fn long_decimals_that_are_exact_leave_an_ill_conditioned_body_alone() {
    let powers = DMatrix::from_fn(6, 5, |i, j| {
        let exact = [20_u64, 21, 25, 26, 28, 29][i].pow(j as u32 + 1);
        format!("{exact}e-{}", j + 1).parse().unwrap()
    });
    assert_eq!(dimension(Body::convex_hull(&powers).unwrap()), 5);
    let tiny_beside_long = ["100 -2.54321 -0.000004", "0 1 0", "0 0 1"];
    assert_volume(rows(0, &tiny_beside_long), 2, (5e3 / 2.54321 / 4e-6_f64).ln());
    let halves = ["-838195.5 1 0", "-560000 0 1", "1398193.5 -1 -1"];
    assert_eq!(refusal(rows(0, &halves)), Some(Empty));
}

#[test]
fn each_column_may_have_its_own_format() {
    let mut rng = stream(1, 0);
    let mut points = DMatrix::from_fn(10, 3, |_, _| rng.random::<f64>());
    for mut point in points.row_iter_mut() {
        point[2] = 0.3 * point[0] + 0.7 * point[1];
        for (x, places) in point.iter_mut().zip([6, 6, 8]) {
            *x = format!("{x:.places$}").parse().unwrap();
        }
    }
    assert_eq!(dimension(Body::convex_hull(&points).unwrap()), 2);
}

#[test]
fn rows_less_their_means_are_flat() {
    let mut rng = stream(1, 0);
    let mut points = DMatrix::from_fn(12, 3, |_, _| 1000.0 + rng.random::<f64>());
    points.row_iter_mut().for_each(|mut point| point.add_scalar_mut(-point.mean()));
    assert_eq!(dimension(Body::convex_hull(&points).unwrap()), 2);
}

#[test]
fn stated_digits_reach_large_numbers_that_print_as_integers() {
    let floors = rows(1, &["1e+06 -1 -1 -1", "-324441 1 0 0", "-619540 0 1 0", "-56018.5 0 0 1"]);
    assert!(matches!(refusal(floors.clone()), Some(Ambiguous(_))));
    assert_eq!(dimension(floors.with_digits(Digits::Significant(6))), 0);
}

#[test]
fn single_precision_floors_that_sum_to_one_leave_a_point() {
    for floors in [[0.1_f32, 0.3, 0.6], [0.1, 0.2, 0.7]] {
        let mut weights = Polytope::whole_space(3).unwrap();
        weights.constrain((0..3).map(|j| (j, 1.0)), Equal, 1.0).unwrap();
        for (j, floor) in floors.into_iter().enumerate() {
            weights.constrain([(j, 1.0)], AtLeast, floor.into()).unwrap();
        }
        let coincidence = assert_volume(weights, 0, 0.0).setting.coincidence.unwrap();
        assert_eq!((coincidence.precision, coincidence.count), (Precision::Single, 3));
    }
}

/// Growth is at most 10/7, and there the two by-products share what is left.
fn growth_floor(floor: &str) -> model::Model {
    let table = format!(
        "growth,uptake,a,b,,\n7,-1,0,0,<=,0\n0,1,0,0,<=,10\n0,-1,1,1,<=,0\n\
         0,0,1,0,>=,0\n0,0,0,1,>=,0\n1,0,0,0,>=,{floor}\n"
    );
    model::parse(&table).unwrap()
}

#[test]
fn a_floor_at_a_printed_optimum_gives_the_optimal_face() {
    let solved =
        [1.0 + 3e-10, 1.0 + 2e-14, 1.0, 1.0 - 2e-14].map(|error| (10.0 / 7.0 * error).to_string());
    for floor in solved.iter().map(String::as_str).chain(["1.42857", "1.428571429"]) {
        let model = growth_floor(floor);
        let found = assert_volume(model.body().unwrap(), 2, 50_f64.ln());
        let note = model.note(&found.setting.coincidence.unwrap());
        assert!(note.text.starts_with("growth ≥ 1.42857"), "{note:?}");
    }
    assert_eq!(dimension(growth_floor(&(10.0 / 7.0 - 1e-9).to_string()).body().unwrap()), 4);
}

#[test]
fn a_near_miss_says_how_near_and_what_to_relax() {
    let model = growth_floor("1.4286");
    let message = model.explain(&model.body().unwrap(), Empty, &()).unwrap().message.unwrap();
    assert!(
        message.ends_with("growth ≥ 1.4286 must give way by 2.86e-5, or uptake ≤ 10 by 0.0002"),
        "{message}"
    );
}

#[test]
fn a_flat_hull_may_be_cut_by_its_own_plane() {
    let meant = Family::Proportions.draw(&mut stream(1, 0));
    let hull = ine::parse(&meant.file(Format::Significant(6))).unwrap().body;
    for relation in [Equal, AtLeast] {
        let mut body = hull.clone();
        body.constrain((0..body.variables()).map(|j| (j, 1.0)), relation, 1.0).unwrap();
        assert_eq!(Some(dimension(body)), meant.dimension);
    }
}

#[test]
fn a_point_is_divided_by_its_first_entry() {
    let body =
        ine::parse("V-representation\nbegin 3 3 integer  2 0 0  2 1 0  2 0 1 end").unwrap().body;
    assert_volume(body, 2, 0.125_f64.ln());
}

#[test]
fn a_cyclic_polytope_has_the_volume_of_its_simplices() {
    let points = DMatrix::from_fn(28, 14, |i, j| (i as f64 + 1.0).powi(j as i32 + 1));
    let ln_volume = cone_volumes(&mut vec![1.0], 2.0).ln() - ln_factorial(14);
    assert_volume(Body::convex_hull(&points).unwrap(), 14, ln_volume);
}

/// By Gale's condition, the facets that miss the first point are the sets of seven adjacent pairs. Each
/// spans with that point a simplex whose determinant is Vandermonde's.
fn cone_volumes(chosen: &mut Vec<f64>, next: f64) -> f64 {
    if chosen.len() == 15 {
        let gaps = |j: usize| chosen[..j].iter().map(|t| chosen[j] - t).product::<f64>();
        return (0..15).map(gaps).product();
    }
    if next >= 28.0 {
        return 0.0;
    }
    chosen.extend([next, next + 1.0]);
    let with_pair = cone_volumes(chosen, next + 2.0);
    chosen.truncate(chosen.len() - 2);
    with_pair + cone_volumes(chosen, next + 1.0)
}
