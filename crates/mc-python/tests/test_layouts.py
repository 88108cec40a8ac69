"""`format` and `columns` settle how a path is read."""

import numpy as np
import pytest

import rapidmix


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "table.csv"
        path.write_text(text)
        return path

    return save


@pytest.mark.parametrize("columns", [["seller", "buyer"], ("seller", np.int64(2))])
def test_columns_pick_the_ends_of_edges(saved, columns):
    path = saved("price,seller,buyer\n5,Ada,Kurt\n7,Kurt,Emmy\n")
    (graph,) = rapidmix.read_graphs(path, columns=columns)
    assert list(graph.vertices) == ["Ada", "Kurt", "Emmy"]
    assert graph.edges.tolist() == [[0, 1], [1, 2]]


def test_a_format_tells_a_matrix_from_a_list(saved):
    path = saved("0 1 2\n1 0 2\n2 3 0\n")
    assert len(rapidmix.read_graphs(path, format="table")[0].vertices) == 3
    assert len(rapidmix.read_graphs(path, format="edges")[0].vertices) == 4


def test_columns_of_chains_and_bodies(saved):
    path = saved("days,state,sun,rain\n200,sun,0.9,0.1\n165,rain,0.5,0.5\n")
    assert rapidmix.FiniteChain(path, format="table", columns=range(1, 4)).states == ["sun", "rain"]
    path = saved("limit,kind,cost,x\n3,<=,7,1\n0,>=,8,1\n")
    columns = ["x", "kind", "limit"]
    assert rapidmix.volume(path, columns=columns, seed=1).volume == pytest.approx(3, rel=0.2)
    samples = rapidmix.sample(path, format="table", columns=columns, seed=1)
    assert samples.variables == ["x"]


def test_a_layout_that_cannot_apply_is_refused(saved):
    path = saved("a,b\nb,c\n")
    for layout, cause in [
        ({"format": "csv"}, "there are dimacs, graph6"),
        ({"columns": "a,b"}, "must be a list"),
        ({"columns": []}, "is empty"),
        ({"columns": [0, -1]}, "a column"),
    ]:
        with pytest.raises(rapidmix.InputError, match=cause):
            rapidmix.read_graphs(path, **layout)
    with pytest.raises(rapidmix.FormatError, match="the table has 2"):
        rapidmix.read_graphs(path, columns=[0, 2])
    with pytest.raises(rapidmix.InputError, match="only to the path"):
        rapidmix.FiniteChain(np.eye(2), format="table")
