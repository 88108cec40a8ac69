//! `rapidmix amplify`, as a user runs it.

use rapidmix_tests::Outcome;

fn run(command: &str, options: &str) -> Outcome {
    Outcome::of(env!("CARGO_BIN_EXE_rapidmix-under-test"), "amplify", command.as_ref(), options)
}

#[test]
fn pseudoprimes_fail_and_primes_pass() {
    let composites =
        ["0", "1", "4", "561", "41041", "3215031751", "3825123056546413051", "2^523-1"];
    for (number, is_prime) in composites
        .map(|number| (number, false))
        .into_iter()
        .chain(["2", "3", "5", "2^521-1"].map(|number| (number, true)))
    {
        let outcome = run("prime", &format!("{number} --json --seed 1"));
        assert!(outcome.status == 0 && outcome.json()["probably_prime"] == is_prime, "{outcome:?}");
    }
}

#[test]
fn a_large_prime_takes_a_twentieth_of_the_bits() {
    // The largest prime of 2,048 bits. Independent trials take at least 64 × 2,048.
    let found = run("prime", "2^2048-1557 --target-error 2^-128 --json --seed 1").json();
    assert!(
        found["probably_prime"] == true
            && found["error_bound"].as_f64().unwrap() <= 0.5_f64.powi(128)
    );
    assert!(
        20 * found["bits_used"].as_u64().unwrap() <= 64 * 2048
            && found["bits_used"] == found["plan"]["bits"]
    );
}

#[test]
fn bits_may_come_from_a_file_that_must_suffice() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [0x5a; 20]).unwrap();
    let with = |target: &str| {
        run(
            "prime",
            &format!("101 --target-error {target} --json --random-bits {}", file.path().display()),
        )
    };
    assert!(
        with("1e-3").json()["probably_prime"] == true
            && with("1e-30").stderr.contains("ran out after 160")
    );
}

#[test]
fn a_plan_lists_the_schemes_and_says_who_wins() {
    let found =
        run("plan", "--seed-bits 2000 --base-error 1/100 --target-error 2^-64 --json").json();
    let scheme = |name: &str| {
        found["schemes"].as_array().unwrap().iter().find(|scheme| scheme["name"] == name).unwrap()
    };
    assert!(
        scheme("independent")["bits"] == 50_000
            && scheme("walk-7k")["trials"] == 448
            && found["best"] == *scheme("walk")
    );
    assert_eq!(found["unavailable"][0]["name"], "two-point");
    assert!(
        run("plan", "--seed-bits 16 --base-error 0.25 --target-error 1e-9 --one-sided")
            .stdout
            .contains("independent trials win")
    );
}

#[test]
fn impossible_requests_say_which_condition_fails() {
    for (options, expected) in [
        ("--base-error 0.5 --target-error 0.1", "below 1/2"),
        ("--base-error 0.1 --target-error 0", "above 0"),
        ("--base-error 1 --target-error 0.1 --one-sided", "below 1,"),
    ] {
        let refused = run("plan", &format!("--seed-bits 10 {options}"));
        assert!(refused.status == 2 && refused.stderr.contains(expected), "{refused:?}");
    }
}
