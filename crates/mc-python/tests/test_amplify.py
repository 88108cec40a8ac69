import threading
from fractions import Fraction

import numpy as np
import pytest

import rapidmix


def test_a_majority_corrects_a_two_sided_test():
    # The proved error is the false-alarm rate.
    seeds = []

    def test(seed):
        assert threading.current_thread() is threading.main_thread()
        seeds.append(seed)
        return np.bool_(seed % 8 != 0)

    decision = rapidmix.amplify(test, 1000, 1 / 8, 1e-9, max_trials=300, seed=1)
    assert decision
    assert decision.error_bound <= 1e-9
    assert decision.trials == len(seeds)
    assert decision.bits < 1000 * len(seeds) / 4
    assert max(seeds).bit_length() in range(990, 1001)


def test_a_certain_verdict_ends_the_run_with_its_witness():
    seeds = []

    def test(seed):
        seeds.append(seed)
        return seed % 4 != 3

    decision = rapidmix.amplify(test, 64, 0.75, 2.0**-40, certain=False, fewest="trials", seed=1)
    assert not decision
    assert (decision.witness, decision.error_bound) == (seeds[-1], 0)
    assert [seed % 4 for seed in seeds].count(3) == 1


def test_random_bits_may_be_the_callers():
    seeds = []
    options = {"certain": True, "fewest": "trials", "random_bits": b"\x07\x09"}
    rapidmix.amplify(lambda seed: seeds.append(seed) is not None, 8, 0.5, 0.25, **options)
    assert seeds == [7, 9]
    with pytest.raises(rapidmix.InputError, match="ran out"):
        rapidmix.amplify(lambda _: False, 8, 0.5, 0.01, **options)


def test_faults_of_the_test_pass_through():
    with pytest.raises(ZeroDivisionError):
        rapidmix.amplify(lambda seed: seed / 0 > 1, 8, 0.25, 0.01)
    with pytest.raises(TypeError, match="bool, not None"):
        rapidmix.amplify(lambda _: None, 8, 0.25, 0.01)


def test_a_target_may_be_smaller_than_any_float():
    independent = rapidmix.amplification_plans(10, 0.5, Fraction(1, 2**2000), one_sided=True)[0]
    assert (independent.trials, independent.bits) == (2000, 20_000)
    with pytest.raises(rapidmix.InputError, match="above 0"):
        rapidmix.amplification_plans(10, 0.25, 2.0**-2000)


def test_primes():
    assert [n for n in range(30) if rapidmix.is_prime(n)] == [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]
    assert rapidmix.is_prime(2**521 - 1)
    assert rapidmix.is_prime(np.int64(561)).witness is not None
    for number in (-7, 7.0, 2**40_000 + 1):
        with pytest.raises(rapidmix.InputError):
            rapidmix.is_prime(number)
