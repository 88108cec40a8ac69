import networkx as nx
import numpy as np
import pytest
import scipy.io

import rapidmix
from rapidmix import expander


@pytest.mark.parametrize(
    "graph",
    [
        expander.margulis(6),
        expander.margulis(5, power=2, lazy=True),
        expander.gabber_galil(4, 5),
        expander.gabber_galil(4, 7, lazy=True),
        expander.lps(3, 5),
        expander.random_regular(30, 4, seed=1),
    ],
    ids=repr,
)
def test_every_form_of_an_expander_has_the_spectrum_that_numpy_finds(graph, tmp_path):
    matrix = graph.to_scipy().toarray()
    least, *_, second, top = np.linalg.eigvalsh(matrix / graph.degree)
    assert top == pytest.approx(1)
    low, high = graph.proved_bound or (-1, 1)
    assert low - 1e-12 <= least <= second <= high + 1e-12
    path = tmp_path / "graph.mtx"
    graph.save(path)
    assert (scipy.io.mmread(path, spmatrix=False).toarray() == matrix).all()
    assert (graph.to_graph().to_scipy().toarray() == matrix).all()
    for form in (graph, graph.to_networkx(), graph.to_scipy(), path):
        survey = expander.check(form)
        assert (survey.lambda2, survey.lambda_min) == pytest.approx((second, least), abs=1e-7)
        assert survey.degree == graph.degree


@pytest.mark.parametrize("weight", ["weight", None])
def test_weights_are_those_of_networkx(weight):
    club = nx.relabel_nodes(nx.karate_club_graph(), "member {}".format)
    survey = expander.check(club, weight=weight)
    assert survey.lambda2 == pytest.approx(1 - nx.normalized_laplacian_spectrum(club, weight)[1])
    assert survey.conductance[1] == pytest.approx(
        nx.conductance(club, survey.witness, weight=weight)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: expander.check(nx.DiGraph([(0, 1)])), "to_undirected"),
        (lambda: expander.check(nx.Graph()), "no vertex"),
        (lambda: expander.check(nx.Graph([(0, 1, {"weight": np.nan})])), "weight NaN"),
        (lambda: expander.check(expander.margulis(10**6)), "limit"),
        (lambda: expander.margulis(10**6).neighbors(), "limit"),
        (lambda: expander.gabber_galil(4, 6), "5 or 7"),
        (lambda: expander.lps(4, 13), "prime"),
        (lambda: expander.random_regular(5, 3), "even"),
    ],
)
def test_bad_arguments_name_their_fault(call, message):
    with pytest.raises(rapidmix.InputError, match=message):
        call()


def test_a_file_that_could_not_be_read_back_is_not_written(tmp_path):
    with pytest.raises(rapidmix.InputError, match="a file may have"):
        expander.margulis(5000).save(tmp_path / "large.mtx")
    assert not any(tmp_path.iterdir())
