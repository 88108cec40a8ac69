"""Intervals are asked for at confidence 1 − 10⁻⁶, which is the false-alarm rate of each check."""

import math

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse

import rapidmix

SURE = {"confidence": 1 - 1e-6, "seed": 1}
A = np.vstack([-np.eye(4), np.ones((1, 4))])
B = np.array([0.0, 0, 0, 0, 1])


def holds(found, truth):
    return found.interval[0] <= truth <= found.interval[1]


@pytest.mark.parametrize("method", ["auto", "nested-balls", "rejection"])
def test_a_simplex_by_each_method(method):
    found = rapidmix.volume(A, B, method=method, **SURE)
    assert holds(found, 1 / 24)
    assert found.guarantee == ("proved" if method == "rejection" else "estimated")


def test_equalities_are_measured_within_the_hull():
    found = rapidmix.volume(A_eq=np.ones((1, 4)), b_eq=1, bounds=(0, None), **SURE)
    assert holds(found, 2 / 6)
    assert (found.dimension, found.ambient_dimension) == (3, 4)


def test_a_hull_may_be_cut():
    square = [[0, 0], [0, 2], [2, 0], [2, 2], [1, 1]]
    assert holds(rapidmix.volume(vertices=square, **SURE), 4)
    assert holds(rapidmix.volume(vertices=square, A=[[1, 1]], b=[1], **SURE), 0.5)


def test_sizes_past_the_range_of_floats_keep_their_logarithm():
    found = rapidmix.volume(bounds=[(0, 1e40)] * 10, **SURE)
    assert found.volume == math.inf
    assert found.ln_interval[0] <= 400 * math.log(10) <= found.ln_interval[1]


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        unaligned,
        lambda a: a.astype(np.int8),
        lambda a: a.astype(">f4"),
        lambda a: a.astype(object),
        lambda a: np.repeat(a, 3, axis=0)[::3],
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.ma.masked_invalid(a),
        lambda a: pd.DataFrame(a),
        lambda a: scipy.sparse.coo_array(np.atleast_2d(a).astype(int)),
        lambda a: scipy.sparse.csc_matrix(a),
        lambda a: scipy.sparse.dok_matrix(np.atleast_2d(a)),
    ],
)
def test_every_kind_of_array_gives_the_same_digits(convert):
    assert rapidmix.volume(convert(A), convert(B), seed=1) == rapidmix.volume(A=A, b=B, seed=1)


def test_repeated_sparse_entries_add_and_stay_as_they_are():
    rows = scipy.sparse.csr_array(([1.0, 0.5, 0.5], [1, 0, 0], [0, 3]), shape=(1, 2))
    assert holds(rapidmix.volume(rows, [1], bounds=(0, None), **SURE), 0.5)
    assert rows.indices.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "bounds",
    [
        (0, None),
        [(0, math.inf)] * 2,
        np.array([[0, np.inf]] * 2),
        scipy.optimize.Bounds(0),
        {"y": (0, None), "x": (0, None)},
        pd.DataFrame({"low": 0, "high": np.inf}, index=["y", "x"]),
    ],
)
def test_every_kind_of_bounds_gives_the_same_digits(bounds):
    def measure(bounds):
        return rapidmix.volume(pd.DataFrame({"x": [1], "y": [2]}), [1], bounds=bounds, seed=1)

    assert measure(bounds) == measure([(0, None), (0, None)])


def test_labelled_sides_follow_their_rows():
    rows = pd.DataFrame([[1], [-2]], index=["top", "bottom"])
    assert rapidmix.volume(rows, pd.Series({"bottom": 2, "top": 3})).volume == pytest.approx(4)


def test_no_bound_is_implied():
    with pytest.raises(rapidmix.UnboundedError, match="free escapes") as caught:
        rapidmix.volume([[1, 0], [-1, 0], [0, 1]], [1, 1, 1], names=["held", "free"])
    assert caught.value.variable == "free"


def test_an_empty_body_names_its_conflict():
    with pytest.raises(rapidmix.EmptyError, match=r"A\[1\]") as caught:
        rapidmix.volume([[1, 0], [1, 1]], [np.inf, -1], bounds=(0, 1))
    assert caught.value.conflict == ["x1 ≥ 0", "x2 ≥ 0", "A[1]"]


def damaged():
    rows = scipy.sparse.csr_array(A)
    rows.indices[0] = 99
    return rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give a path"),
        ({"A": A}, "given together"),
        ({"A": B, "b": B}, "rows and columns"),
        ({"A": A, "b": B[:3]}, "5 in all"),
        ({"A": A[:, :0], "b": B}, "between 1 and"),
        ({"A": [[1, 2], [3]], "b": [1, 1]}, "real numbers"),
        ({"A": A * 1j, "b": B}, "complex"),
        ({"A": A.astype(str), "b": B}, "real numbers"),
        ({"A": np.ma.masked_equal(A, 1), "b": B}, "masked"),
        ({"A": damaged(), "b": B}, "inconsistent"),
        ({"A": np.where(A > 0, np.nan, A), "b": B}, r"A\[4\].*NaN"),
        ({"A": A, "b": B * np.nan}, r"A\[0\] has the bound NaN"),
        ({"A_eq": A, "b_eq": np.inf}, "bound inf"),
        ({"A": A, "b": B, "A_eq": [[1, 1]], "b_eq": [1]}, "2 columns, for 4"),
        ({"A": A, "b": B, "bounds": [(0, 1)] * 3}, "3 pairs"),
        ({"A": A, "b": B, "bounds": (0, 1, 2)}, "pairs"),
        ({"A": A, "b": B, "bounds": (np.nan, 1)}, "x1 has the bound NaN"),
        ({"A": A, "b": B, "bounds": {"x": (0, 1)}}, "no variable `x`; there are x1"),
        ({"A": A, "b": B, "names": "abc"}, "number of names"),
        ({"vertices": [[0, np.nan]]}, "NaN"),
        ({"A": A, "b": B, "error": 10}, "0.1 means"),
        ({"A": A, "b": B, "method": "magic"}, "nested-balls"),
        ({"A": A, "b": B, "seed": -1}, "seed must be at least 0"),
        ({"A": A, "b": B, "threads": 1.5}, "integer"),
        ({"A": A, "b": B, "time_limit": np.nan}, "positive"),
        ({"A": A, "b": B, "executor": 4}, "Dask client"),
    ],
)
def test_bad_arguments_name_their_fault(arguments, message):
    with pytest.raises(rapidmix.InputError, match=message):
        rapidmix.volume(**arguments)


def test_bad_files_name_their_fault(tmp_path):
    path = tmp_path / "body.ine"
    with pytest.raises(FileNotFoundError, match=r"body\.ine"):
        rapidmix.volume(path)
    path.write_text("begin\n1 2 integer\n1 one\nend\n")
    with pytest.raises(rapidmix.FormatError, match=r"body\.ine: line 3"):
        rapidmix.volume(str(path))


def test_an_unconverged_run_carries_a_wider_interval():
    with pytest.raises(rapidmix.UnconvergedError) as caught:
        rapidmix.volume(bounds=[(0, 1)] * 20, error=1e-4, time_limit=1, **SURE)
    partial = caught.value.partial
    assert holds(partial, 1)
    assert partial.interval[1] > partial.volume * (1 + 1e-4)


def test_rounded_arrays_give_the_body_that_was_meant():
    weights = {"A_eq": [[1, 1, 1]], "b_eq": [1]}
    floors = [(floor, None) for floor in np.array([0.1, 0.3, 0.6], dtype=np.float32)]
    point = rapidmix.volume(**weights, bounds=floors)
    assert point.dimension == 0
    assert "x1 ≥ 0.1" in point.note
    assert "32-bit" in point.note
    with pytest.raises(rapidmix.EmptyError, match=r"must give way by 3\.7"):
        rapidmix.volume(**weights, bounds=floors, digits="exact")

    shares = np.random.default_rng(1).dirichlet(np.ones(4), 30).round(6)
    samples = rapidmix.sample(vertices=shares, draws=400, seed=1)
    assert samples.dimension == 3
    assert "one flat" in repr(samples)
    assert rapidmix.volume(vertices=shares, digits="exact", seed=1).dimension == 4


def test_digits_settle_an_ambiguous_body():
    floors = [(floor, None) for floor in (0.142857, 0.285714, 0.571427)]
    weights = {"A_eq": [[1, 1, 1]], "b_eq": [1], "bounds": floors, "seed": 1}
    with pytest.raises(rapidmix.InputError, match=r"last digits of x1 ≥ 0\.142857"):
        rapidmix.volume(**weights)
    assert [rapidmix.volume(**weights, digits=d).dimension for d in (6, "exact")] == [0, 2]
    with pytest.raises(rapidmix.InputError, match="from 3 to 17"):
        rapidmix.volume(**weights, digits=0)
