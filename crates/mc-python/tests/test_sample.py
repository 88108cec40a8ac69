"""Means are held to five standard errors: a false alarm once in 10⁶ for each."""

import math

import cobra
import numpy as np
import pandas as pd
import pytest

import rapidmix

BOX = {"bounds": {"x": (0, 10), "y": (-10, 10)}, "seed": 1}


def expect_means(samples, **means):
    table = samples.summary()
    for name, mean in means.items():
        assert abs(samples[name].mean() - mean) < 5 * table.loc[name, "mcse_mean"], name


def test_draws_converge_and_keep_their_constraints():
    samples = rapidmix.sample(A_eq=np.ones((1, 5)), b_eq=[1], bounds=(0, None), ess=2000, seed=1)
    assert min(samples.min_ess, samples.min_ess_tail) >= 2000
    assert samples.max_rhat <= 1.01
    assert samples.draws.min() >= 0
    np.testing.assert_allclose(samples.draws.sum(axis=2), 1, atol=1e-12)
    expect_means(samples, x1=0.2, x5=0.2)


@pytest.mark.parametrize(("draws", "shape"), [(1, (1, 1, 2)), (9, (3, 3, 2)), (400, (4, 100, 2))])
def test_draws_are_a_total(draws, shape):
    assert np.asarray(rapidmix.sample(draws=draws, **BOX)).shape == shape


def test_a_point_is_exact():
    samples = rapidmix.sample(bounds=[(2, 2), (3, 3)], draws=8)
    assert (samples.draws == [2, 3]).all()
    assert samples.guarantee == "exact"


HALF_NORMAL = math.sqrt(2 / math.pi)
COVARIANCE = pd.DataFrame([[4, 1], [1, 1]], index=["y", "x"], columns=["y", "x"])


@pytest.mark.parametrize(
    ("target", "x", "y"),
    [
        (rapidmix.Gaussian([0, 2], 1), HALF_NORMAL, 2),
        (rapidmix.Gaussian({"y": 2}, 1), 5, 2),
        (rapidmix.Gaussian(0, {"x": 1}), HALF_NORMAL, 0),
        (rapidmix.Gaussian(0, cov=COVARIANCE), HALF_NORMAL, HALF_NORMAL),
        (rapidmix.Exponential({"x": 4}), 0.25, 0),
        (lambda point: -4 * point[0] - (point[1] - 2) ** 2, 0.25, 2),
    ],
)
def test_targets(target, x, y):
    expect_means(rapidmix.sample(target=target, **BOX), x=x, y=y)


def test_an_exception_in_a_density_passes_through():
    with pytest.raises(ZeroDivisionError):
        rapidmix.sample(target=lambda point: 1 / int(point[0] < 9), **BOX)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ess": 10, "draws": 10}, "not both"),
        ({"ess": math.nan}, "effective sample size"),
        ({"draws": 10, "chains": 4}, "divide"),
        ({"target": "gaussian"}, "target must be"),
        ({"target": rapidmix.Gaussian(0)}, "sd or cov"),
        ({"target": rapidmix.Gaussian([0, 0, 0], 1)}, "2 in all"),
        ({"target": rapidmix.Gaussian({"x": 0}, {"y": 1})}, "y has an sd, but no mean"),
        ({"target": rapidmix.Gaussian(0, cov=[[1, 2], [2, 1]])}, "positive definite"),
    ],
)
def test_bad_arguments_name_their_fault(arguments, message):
    with pytest.raises(rapidmix.InputError, match=message):
        rapidmix.sample(**arguments, **BOX)


def test_too_many_draws_are_refused():
    with pytest.raises(MemoryError, match="GiB"):
        rapidmix.sample(draws=10**11, **BOX)


def test_an_unconverged_run_carries_its_draws():
    with pytest.raises(rapidmix.UnconvergedError) as caught:
        rapidmix.sample(bounds=[(1, 2)] * 200, draws=2 * 10**6, time_limit=1.5, threads=1)
    draws = caught.value.partial.draws
    assert 0 < draws.shape[1] < 500_000
    assert draws.min() >= 1


def test_a_table_and_a_page(tmp_path):
    samples = rapidmix.sample(bounds={"<b>": (0, 1), "fixed": (2, 2)}, draws=2000, seed=1)
    table = samples.to_pandas()
    assert table.loc[(3, 7), "<b>"] == samples.draws[3, 7, 0]
    assert samples.summary().loc["<b>", "50%"] == pytest.approx(table["<b>"].median())
    samples.report(tmp_path / "page.html")
    assert "&lt;b&gt;" in (tmp_path / "page.html").read_text()


@pytest.fixture
def model():
    """An uptake splits into two outlets, of which the second may run backwards."""
    model, pool = cobra.Model(), cobra.Metabolite("pool")
    for name, change, bounds in [("up", 1, (0, 6)), ("a", -1, (0, 1e3)), ("b", -1, (-3, 1e3))]:
        reaction = cobra.Reaction(name, lower_bound=bounds[0], upper_bound=bounds[1])
        reaction.add_metabolites({pool: change})
        model.add_reactions([reaction])
    return model


def constrain(model, expression, **sides):
    model.add_cons_vars(model.problem.Constraint(expression, name="extra", **sides))


def test_a_model_keeps_its_extra_constraints_and_is_not_changed(model):
    constrain(model, model.reactions.b.flux_expression, lb=0)
    before = model.solver.to_json()
    expect_means(rapidmix.sample(model, seed=1), up=4, a=2, b=2)
    expect_means(rapidmix.sample(model, bounds={"up": (3, 3)}, seed=1), a=1.5)
    assert model.solver.to_json() == before


def test_a_model_is_read_as_it_stands(model):
    with model:
        model.reactions.a.knock_out()
        assert rapidmix.volume(model).volume == pytest.approx(6 * math.sqrt(2))
        constrain(model, model.reactions.up.forward_variable, ub=2)
        assert rapidmix.volume(model).volume == pytest.approx(2 * math.sqrt(2))
    model.constraints.pool.ub = 1
    assert rapidmix.volume(model).dimension == 3


def test_extra_variables_are_sampled_too(model):
    twice = model.problem.Variable("twice")
    constrain(model, twice - 2 * model.reactions.b.flux_expression, lb=0, ub=0)
    samples = rapidmix.sample(model, draws=100)
    np.testing.assert_allclose(samples["twice"], 2 * samples["b"], atol=1e-12)


def test_a_conflict_is_in_the_names_of_the_model(model):
    constrain(model, model.reactions.a.flux_expression, lb=10)
    with pytest.raises(rapidmix.EmptyError) as caught:
        rapidmix.sample(model)
    assert set(caught.value.conflict) == {"up ≤ 6", "b ≥ -3", "extra", "the balance of pool"}


def test_what_is_no_flux_polytope_is_refused(model):
    with model:
        constrain(model, model.reactions.b.forward_variable, ub=1)
        with pytest.raises(rapidmix.InputError, match="two directions of b"):
            rapidmix.sample(model)
    model.add_cons_vars(model.problem.Variable("switch", type="binary"))
    with pytest.raises(rapidmix.InputError, match="switch is binary"):
        rapidmix.sample(model)


def test_a_real_model_is_one_body_whether_live_or_as_arrays():
    """Its balances are dependent, and only exact cancellation among floats shows it."""
    model = cobra.io.load_model("textbook")
    rows, bounds = (
        cobra.util.create_stoichiometric_matrix(model),
        [r.bounds for r in model.reactions],
    )
    live = rapidmix.volume(model, confidence=1 - 1e-6, seed=1)
    for order in np.random.default_rng(1).permuted([range(len(rows))] * 10, axis=1):
        found = rapidmix.volume(
            A_eq=rows[order], b_eq=0, bounds=bounds, confidence=1 - 1e-6, seed=2
        )
        assert found.dimension == live.dimension == 24
        assert found.ln_volume == pytest.approx(live.ln_volume, abs=2 * math.log(1.1))
