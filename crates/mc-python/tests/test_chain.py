import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import rapidmix

P = np.array([[0.9, 0.1], [0.3, 0.7]])


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (P.tolist(), {}),
        (P.T, {"transpose": True}),
        (scipy.sparse.csr_array(P.T), {"transpose": True}),
        (np.array([[9, 1], [30, 70]]), {"normalize": True}),
        (pd.DataFrame(P[:, ::-1], index=["dry", "wet"], columns=["wet", "dry"]), {}),
        (nx.DiGraph(P), {}),
        (nx.DiGraph(P.T), {"transpose": True}),
    ],
)
def test_two_states_in_every_form(matrix, options):
    chain = rapidmix.FiniteChain(matrix, **options)
    assert chain.stationary() == pytest.approx([0.75, 0.25])
    assert chain.spectral_gap() == pytest.approx(0.4)
    assert chain.mixing_time(0.01) == math.ceil(math.log(0.01 / 0.75, 0.6))
    assert chain.hitting_times([chain.states[1]]) == pytest.approx([10, 0])


def test_a_walk_rests_in_proportion_to_weighted_degree():
    graph = nx.MultiGraph([("a", "b"), ("a", "b"), ("b", "c", {"weight": 3}), ("c", "c")])
    analysis = rapidmix.FiniteChain(graph).analyze()
    assert analysis.to_pandas()[0].to_dict() == pytest.approx(
        {"a": 2 / 12, "b": 5 / 12, "c": 5 / 12}
    )
    assert analysis.reversible


def test_several_closed_classes():
    chain = rapidmix.FiniteChain([[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]])
    analysis = chain.analyze()
    assert analysis.stationary.tolist() == [[1, 0, 0], [0, 0, 1]]
    assert [each.is_closed for each in analysis.classes] == [True, False, True]
    assert analysis.mixing_time is None
    with pytest.raises(rapidmix.InputError, match="2 closed classes"):
        chain.stationary()


def test_a_plot(tmp_path):
    rapidmix.FiniteChain(P).analyze(plot=tmp_path / "plot.svg")
    assert "worst start" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (P.T, "transpose="),
        (P * 100, "normalize=True"),
        (P[:1], "1 × 2"),
        (np.zeros((0, 0)), "not empty"),
        (P * np.nan, "NaN is not a probability"),
        (scipy.sparse.csr_array(-P), "-0.9 is not a probability"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), "heavy"),
    ],
)
def test_bad_matrices_name_their_fault(matrix, message):
    with pytest.raises(rapidmix.InputError, match=message):
        rapidmix.FiniteChain(matrix)
