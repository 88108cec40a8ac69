//! Small bodies that are flat, thin, far, empty or unbounded, each in its own way.

use std::f64::consts::{LN_2, LN_10};

use mc_core::Guarantee;
use mc_volume::PrepareError::{Empty, Precision, Unbounded};
use rapidmix_tests::assert_volume;

use crate::{refusal, rows};

#[test]
fn a_point_has_volume_one() {
    let declared = assert_volume(rows(2, &["-3 1 1", "1 1 -1", "0 1 0"]), 0, 0.0);
    assert_eq!(declared.estimate.guarantee, Guarantee::Exact);
    assert_volume(rows(0, &["-1 1 0 0", "-2 0 1 0", "-3 0 0 1", "6 -1 -1 -1"]), 0, 0.0);
}

#[test]
fn a_segment_is_exact() {
    let segment = assert_volume(rows(0, &["2 1", "5 -1", "9 -1"]), 1, 7_f64.ln());
    assert_eq!(segment.estimate.guarantee, Guarantee::Exact);
}

#[test]
fn equalities_are_measured_in_their_hull() {
    // The segment from (4, 0) to (0, 3), declared, hidden in a pair, and declared twice.
    let ends = ["0 1 0", "0 0 1"];
    assert_volume(rows(1, &["12 -3 -4", ends[0], ends[1]]), 1, 5_f64.ln());
    assert_volume(rows(0, &["12 -3 -4", "-1 1/4 1/3", ends[0], ends[1]]), 1, 5_f64.ln());
    assert_volume(rows(2, &["12 -3 -4", "1.2 -0.3 -0.4", ends[0], ends[1]]), 1, 5_f64.ln());
}

#[test]
fn equalities_hide_in_a_cycle() {
    // x ≤ y ≤ z ≤ x, in a box with a free fourth variable.
    let cycle = ["0 -1 1 0 0", "0 0 -1 1 0", "0 1 0 -1 0"];
    let sides = ["0 1 0 0 0", "1 0 0 -1 0", "0 0 0 0 1", "2 0 0 0 -1"];
    assert_volume(rows(0, &[&cycle[..], &sides].concat()), 2, 12_f64.sqrt().ln());
}

#[test]
fn useless_rows_change_nothing() {
    let square = ["0 1 0", "0 0 1", "3 -1 0", "3 0 -1"];
    for extra in
        ["0 0 0", "5 0 0", "6 -2 0", "6 -1 -1", "1e30 -1 2", "1e300 1 1", "0 1e-200 1e-200"]
    {
        assert_volume(rows(0, &[&square[..], &[extra; 3]].concat()), 2, 9_f64.ln());
    }
    assert_volume(rows(1, &[&["0 0 0"], &square[..]].concat()), 2, 9_f64.ln());
}

#[test]
fn thin_is_not_flat() {
    for digits in [3, 9, 15, 18, 40, 250] {
        let ln_width = -f64::from(digits) * LN_10;
        let [upright, slanted] = ["0 -1", "1 -1"].map(|normal| format!("1e-{digits} {normal}"));
        assert_volume(rows(0, &["0 1 0", "1 -1 0", "0 0 1", &upright]), 2, ln_width);
        assert_volume(rows(0, &["0 1 0", "1 -1 0", "0 -1 1", &slanted]), 2, ln_width);
    }
}

#[test]
fn thin_beside_flat_stays_thin() {
    // y = x, and 0 ≤ z − x − y ≤ 10⁻¹⁴.
    let body = ["0 1 0 0", "1 -1 0 0", "0 1 -1 0", "0 -1 1 0", "0 -1 -1 1", "1e-14 1 1 -1"];
    assert_volume(rows(0, &body), 2, LN_2 / 2.0 - 14.0 * LN_10);
}

#[test]
fn a_slab_between_large_integers_needs_more_than_f64() {
    // The two long rows differ by 1 in 10²⁰, and the shear has determinant 7·10¹⁸ + 1.
    let slab = [
        "-100000000000000000000 7000000000000000001 -3000000000000000007",
        "100000000000000000001 -7000000000000000001 3000000000000000007",
    ];
    assert_volume(rows(0, &[slab[0], slab[1], "0 0 1", "1 0 -1"]), 2, -7e18_f64.ln());
}

#[test]
fn far_is_not_flat() {
    for digits in [6, 12, 17, 21] {
        let far = 10_u128.pow(digits);
        let body = [format!("-{far} 1 0"), format!("-{far} 0 1"), format!("{} -1 -1", 2 * far + 2)];
        assert_volume(rows(0, &body.each_ref().map(String::as_str)), 2, LN_2);
    }
}

#[test]
fn close_bounds_far_out_stay_apart() {
    let interval = ["-1700000000.123456 1 0", "1700000000.123466 -1 0", "0 0 1", "1 0 -1"];
    assert_volume(rows(0, &interval), 2, -5.0 * LN_10);
}

#[test]
fn a_sum_that_a_program_printed_is_no_contradiction() {
    let sums = ["-0.1 1 0 0", "-0.2 0 1 0", "-0.30000000000000004 1 1 0", "0 0 0 1", "1 0 0 -1"];
    assert!(assert_volume(rows(3, &sums), 1, 0.0).setting.approximate_equalities);
}

#[test]
fn large_is_not_unbounded() {
    assert_volume(rows(0, &["0 1 0", "0 0 1", "1e200 -1 0", "1e250 0 -1"]), 2, 450.0 * LN_10);
    assert_volume(rows(0, &["0 1 0", "0 0 1", "1e200 -1 0", "1e-200 0 -1"]), 2, 0.0);
    // A wedge around the diagonal that closes after 10¹⁸.
    let wedge = ["0 1 0", "0 -1 1", "1 0.999999999999999999 -1"];
    assert_volume(rows(0, &wedge), 2, 18.0 * LN_10 - LN_2);
}

#[test]
fn contradictions_are_empty() {
    assert_eq!(refusal(rows(0, &["-2 1 0", "1 -1 0", "0 0 1", "1 0 -1"])), Some(Empty));
    assert_eq!(refusal(rows(0, &["-1 0 0", "0 1 0"])), Some(Empty));
    assert_eq!(refusal(rows(2, &["0 1 1", "-1 1 1", "0 1 0"])), Some(Empty));
    assert_eq!(refusal(rows(1, &["5 -1 -1", "1 -1 0", "1 0 -1"])), Some(Empty));
    // Empty comes before unbounded, and a miss by a hair is a miss.
    assert_eq!(refusal(rows(0, &["-1 1 1 0", "0 -1 -1 0", "0 0 0 1"])), Some(Empty));
    assert_eq!(refusal(rows(0, &["0 1 0", "1 -1 0", "0 -1 1", "-1e-25 1 -1"])), Some(Empty));
}

#[test]
fn rays_and_lines_are_unbounded() {
    let strip = ["0 1 0", "2 -1 0", "0 0 1"];
    let slanted_strip = ["0 3 -7", "1 -3 7", "0 1 1"];
    let cone = ["0 2 -1", "0 -1 2", "-1 1 1"];
    let prism_over_a_line = ["0 1 0 -1", "0 0 1 -1", "1 -1 -1 2"];
    let flat_ray = ["0 1 -1", "0 -1 1", "0 1 0"];
    let opening_wedge = ["0 1 0", "0 -1 1", "1 1.000000000000000001 -1"];
    for body in
        [strip, slanted_strip, cone, prism_over_a_line, flat_ray, opening_wedge, ["0 0 0"; 3]]
    {
        assert_eq!(refusal(rows(0, &body)), Some(Unbounded), "{body:?}");
    }
    assert_eq!(refusal(rows(1, &["1 1 1"])), Some(Unbounded));
}

#[test]
fn what_extended_precision_cannot_settle_is_said() {
    let top = format!("1.{}1 -1 -1", "0".repeat(50));
    assert_eq!(refusal(rows(0, &["0 1 0", "1 -1 0", "-1 1 1", &top])), Some(Precision));
}

#[test]
fn printed_floats_that_agree_to_their_rounding_are_equal() {
    let same_line = ["1 -0.33333333333333331 -0.14285714285714285", "21 -7 -3", "0 1 0", "0 0 1"];
    assert!(
        assert_volume(rows(2, &same_line), 1, 58_f64.sqrt().ln()).setting.approximate_equalities
    );
    assert!(
        !assert_volume(rows(1, &same_line[1..]), 1, 58_f64.sqrt().ln())
            .setting
            .approximate_equalities
    );
}
