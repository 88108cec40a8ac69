"""Data frames: labels are labels, and a list of edges is no matrix."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import rapidmix
from rapidmix import expander


def counts(path):
    return pd.crosstab(np.array(path[:-1]), np.array(path[1:]))


@pytest.mark.parametrize("transpose", [False, True])
def test_a_state_that_is_never_left_is_named(transpose):
    table = counts([0, 1, 2, 1, 2, 3])
    assert (list(table.index), list(table.columns)) == ([0, 1, 2], [1, 2, 3])
    for frame in [table, table.rename_axis(index=None, columns=None).set_axis([0, 1, 2])]:
        with pytest.raises(rapidmix.InputError, match=f"{0 if transpose else 3} has no row"):
            rapidmix.FiniteChain(
                frame.T if transpose else frame, normalize=True, transpose=transpose
            )


@pytest.mark.parametrize("transpose", [False, True])
def test_a_state_that_is_never_entered_is_transient(transpose):
    table = counts([0, 1, 2, 2, 1])
    chain = rapidmix.FiniteChain(
        table.T if transpose else table, normalize=True, transpose=transpose
    )
    assert chain.states == [0, 1, 2]
    assert chain.stationary() == pytest.approx([0, 1 / 3, 2 / 3])


@pytest.mark.parametrize(
    ("index", "columns", "states"),
    [(None, [1, 2], [1, 2]), (["a", "b"], None, ["a", "b"]), ([0, 1], ["a", "b"], ["a", "b"])],
)
def test_a_mere_numbering_goes_by_position(index, columns, states):
    chain = rapidmix.FiniteChain(pd.DataFrame([[0.9, 0.1], [0.3, 0.7]], index, columns))
    assert (chain.states, chain.stationary()) == (states, pytest.approx([0.75, 0.25]))


def test_labels_match_across_their_types():
    frame = pd.DataFrame([[0.1, 0.9], [0.7, 0.3]], index=[0.0, 1.0], columns=["1", "0"])
    assert rapidmix.FiniteChain(frame).stationary() == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize("vertices", [3, 4, 9])
@pytest.mark.parametrize("weight", [None, 2.0])
def test_a_list_of_edges_is_read_whatever_its_shape(vertices, weight):
    path = nx.path_graph(vertices)
    if weight:
        path.edges[0, 1]["weight"] = weight
    frame = nx.to_pandas_edgelist(path)
    assert rapidmix.count_colorings(frame, 3).count == 3 * 2 ** (vertices - 1)
    assert expander.check(frame).lambda2 == pytest.approx(expander.check(path).lambda2)
    with pytest.raises(rapidmix.InputError, match="lists transitions"):
        rapidmix.FiniteChain(frame, normalize=True)


@pytest.mark.parametrize("columns", [None, ["parent", "child"]])
def test_a_frame_that_may_be_either_is_refused(columns):
    with pytest.raises(rapidmix.InputError, match="may list edges"):
        rapidmix.count_colorings(pd.DataFrame([(0, 1), (1, 2)], columns=columns), 3)


def test_adjacency_frames_stay_matrices():
    path = nx.path_graph(["u", "v", "w"])
    labelled, values = nx.to_pandas_adjacency(path), nx.to_numpy_array(path)
    for frame in [labelled, labelled.reset_index(drop=True), pd.DataFrame(values)]:
        assert rapidmix.count_colorings(frame, 3).count == 12
