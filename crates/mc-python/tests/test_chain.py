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
        {"a": 2 / 11, "b": 5 / 11, "c": 4 / 11}
    )
    assert analysis.reversible


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_a_loop_counts_once_as_in_networkx(kind):
    graph = kind([(0, 1), (0, 0)])
    for walk in [graph, graph.to_directed()]:
        assert rapidmix.FiniteChain(walk).stationary() == pytest.approx([2 / 3, 1 / 3])


def test_an_entry_that_is_negative_by_rounding_is_zero():
    matrix = np.array([[0.9, 0.1, 1 - 0.9 - 0.1], [0.1, 0.8, 0.1], [0, 0.2, 0.8]])
    assert matrix.min() < 0
    for form in [matrix, scipy.sparse.csr_array(matrix)]:
        assert rapidmix.FiniteChain(form).stationary() == pytest.approx([0.4, 0.4, 0.2])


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
