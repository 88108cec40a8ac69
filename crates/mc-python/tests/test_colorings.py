import collections
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.stats

import rapidmix

PETERSEN = nx.petersen_graph()
LABELS = ["a", ("b", 1), 2.5, frozenset([1]), -4, True, b"x", "Émile", 10**30, 0]


@pytest.mark.parametrize(
    "graph",
    [
        PETERSEN,
        nx.relabel_nodes(PETERSEN, dict(enumerate(LABELS))),
        nx.relabel_nodes(PETERSEN, {v: 9 - v for v in PETERSEN}),
        nx.DiGraph(PETERSEN.edges),
        nx.MultiDiGraph(PETERSEN),
        nx.MultiGraph([*PETERSEN.edges] * 2),
        nx.disjoint_union(nx.path_graph(3), PETERSEN).subgraph(range(3, 13)),
        list(PETERSEN.edges),
        PETERSEN.edges,
        nx.to_numpy_array(PETERSEN, dtype=bool),
        np.triu(nx.to_numpy_array(PETERSEN, dtype=int)),
        nx.to_scipy_sparse_array(PETERSEN, format="coo"),
        nx.to_pandas_adjacency(PETERSEN).iloc[:, ::-1],
    ],
)
def test_every_kind_of_graph_gives_the_chromatic_polynomial(graph):
    found = rapidmix.count_colorings(graph, 4)
    assert (found.count, found.guarantee) == (12960, "exact")


def test_counts_are_whole_numbers_of_any_size():
    found = rapidmix.count_colorings(nx.cycle_graph(20_000), 3)
    assert found.count == 2**20_000 + 2
    assert "e6020 (exact)" in repr(found)
    assert rapidmix.count_colorings(nx.empty_graph(3), 5).count == 125
    assert rapidmix.count_colorings(nx.Graph(), 5).count == 1


def test_an_estimate_holds():
    # The confidence is the false-alarm rate.
    found = rapidmix.count_colorings(PETERSEN, 4, method="estimate", confidence=1 - 1e-6, seed=1)
    assert found.count is None
    assert found.ln_interval[0] <= math.log(12960) <= found.ln_interval[1]


def test_zero_is_a_count_but_gives_no_sample():
    looped = nx.Graph([("a", "b"), ("b", "b")])
    found = rapidmix.count_colorings(looped, 3)
    assert (found.count, found.ln_count) == (0, -math.inf)
    assert "'b' has a loop" in found.reason
    assert rapidmix.count_colorings(looped, 3, ignore_loops=True).count == 6
    with pytest.raises(rapidmix.EmptyError, match="'b' has a loop"):
        rapidmix.sample_colorings(looped, 3)


def test_samples_are_uniform_and_keep_their_labels():
    grid, lists = nx.grid_2d_graph(2, 2), {(0, 0): 2, (1, 1): [0, 2]}
    before = nx.to_dict_of_dicts(grid)
    samples = rapidmix.sample_colorings(grid, 3, lists=lists, draws=5000, seed=1)
    assert all(each[u] != each[v] for each in samples for u, v in grid.edges)
    assert (samples.to_pandas()[(0, 0)] == 2).all()
    seen = collections.Counter(map(tuple, samples.draws.tolist()))
    assert len(seen) == rapidmix.count_colorings(grid, 3, lists=lists).count == 5
    assert scipy.stats.chisquare(list(seen.values())).pvalue > 1e-6
    assert nx.to_dict_of_dicts(grid) == before


def test_files_keep_their_names_and_may_hold_several_graphs(tmp_path):
    path = tmp_path / "graphs"
    path.write_text("from;to\nAda;Émile\nÉmile;Kurt\n")
    assert list(rapidmix.sample_colorings(path, 2)[0]) == ["Ada", "Émile", "Kurt"]
    path.write_bytes(b"".join(map(nx.to_graph6_bytes, [PETERSEN, nx.path_graph(2)])))
    graphs = rapidmix.read_graphs(path)
    assert [rapidmix.count_colorings(graph, 3).count for graph in graphs] == [120, 6]
    assert nx.is_isomorphic(graphs[0].to_networkx(), PETERSEN)
    assert (graphs[0].to_scipy() != nx.to_scipy_sparse_array(PETERSEN)).nnz == 0
    with pytest.raises(rapidmix.InputError, match="2 graphs"):
        rapidmix.count_colorings(path, 3)


@pytest.mark.parametrize(
    ("graph", "arguments", "message"),
    [
        (np.array(list(PETERSEN.edges)), {}, "list of pairs"),
        (np.full((2, 2), np.nan), {}, "NaN at"),
        (np.zeros(3), {}, "rows and columns"),
        (pd.DataFrame(np.eye(2), ["a", "b"], ["a", "c"]), {}, "same labels"),
        ([(0, 1, 2)], {}, "list of pairs"),
        ({"ab": "cd"}, {}, "dictionary"),
        (7, {}, "list of pairs"),
        (rapidmix.Graph("ab", np.array([[0, 2]], np.uint32), np.ones(1)), {}, "two of them"),
        (PETERSEN, {"k": -1}, "k must be"),
        (PETERSEN, {"lists": {"z": [0]}}, "no vertex"),
        (PETERSEN, {"lists": {0: [3]}}, "at most 2"),
        (PETERSEN, {"method": "jerrum"}, "2Δ"),
    ],
)
def test_bad_arguments_name_their_fault(graph, arguments, message):
    with pytest.raises(rapidmix.InputError, match=message):
        rapidmix.count_colorings(graph, **{"k": 3} | arguments)


def test_a_count_that_does_not_fit_is_unconverged():
    with pytest.raises(rapidmix.UnconvergedError, match="too wide"):
        rapidmix.count_colorings(nx.grid_2d_graph(30, 30), 9, method="exact", memory=1)
