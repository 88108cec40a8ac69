"""These run under ArviZ 0.x and 1.x, and need nothing else that is optional."""

import arviz
import pytest

import rapidmix


def test_arviz_agrees_and_selects_variables_by_name():
    bounds = {"PGI": (0, 1), "EX_o2(e)": (-5, 0), "fixed": (2, 2)}
    samples = rapidmix.sample(bounds=bounds, draws=2000, seed=1)
    data, ours = samples.to_arviz(), samples.summary()
    assert list(arviz.summary(data).index) == list(bounds)
    theirs = arviz.summary(data, var_names=["PGI"], round_to="none")
    assert list(theirs.index) == ["PGI"]
    for statistic in ["mean", "ess_bulk", "r_hat"]:
        assert theirs.loc["PGI", statistic] == pytest.approx(ours.loc["PGI", statistic], rel=1e-6)


def test_names_that_arviz_needs_make_way():
    names = ["chain", "chain_", "draw", "variable", "summary", "metric", "sample", "a/b", "a_b"]
    samples = rapidmix.sample(bounds=[(j, j + 1) for j in range(9)], names=names, seed=1)
    means = arviz.summary(samples.to_arviz(), round_to="none")["mean"]
    assert means.tolist() == pytest.approx(samples.summary()["mean"].tolist())
    assert [int(means[name]) for name in ["chain__", "chain_", "a_b_", "a_b"]] == [0, 1, 7, 8]
