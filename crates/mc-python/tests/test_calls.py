"""What every call promises: results that print and pickle, a free interpreter, and Ctrl-C."""

import _thread
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import promptly

import rapidmix
from rapidmix import expander

PETERSEN = nx.petersen_graph()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rapidmix.volume(bounds=[(0, 1)] * 3), "95% confidence, estimated"),
        (lambda: rapidmix.sample(bounds=[(0, 1)] * 3), "least ESS"),
        (lambda: rapidmix.count_colorings(PETERSEN, 3), "120 (exact)"),
        (lambda: rapidmix.sample_colorings(PETERSEN, 3), "perfectly uniform"),
        (lambda: rapidmix.FiniteChain(PETERSEN).analyze(), "10, reversible"),
        (lambda: expander.check(PETERSEN), "0.3333333333"),
        (lambda: rapidmix.is_prime(97), "probability at most 2^-"),
    ],
)
def test_results_print_pickle_and_convert(call, words):
    result = call()
    copy = pickle.loads(pickle.dumps(result))
    assert words in repr(result) == str(copy)
    assert isinstance(copy.to_pandas(), pd.Series | pd.DataFrame)
    assert copy.to_pandas().equals(result.to_pandas())


def test_chains_expanders_and_exceptions_pickle():
    chain, graph = rapidmix.FiniteChain([[0.9, 0.1], [0.3, 0.7]]), expander.random_regular(20, 3)
    errors = rapidmix.UnconvergedError("short", [1]), rapidmix.EmptyError("none", ["x ≤ 0"])
    copies = pickle.loads(pickle.dumps((chain, graph, *errors)))
    assert copies[0].stationary() == pytest.approx(chain.stationary())
    assert (copies[1].neighbors() == graph.neighbors()).all()
    assert (copies[2].partial, str(copies[3])) == ([1], "none\n  x ≤ 0")


def test_a_drawn_seed_repeats_its_run_on_any_threads():
    first = rapidmix.volume(bounds=[(0, 1)] * 9, threads=1)
    assert rapidmix.volume(bounds=[(0, 1)] * 9, threads=3, seed=first.seed) == first


ENDLESS = {
    "volume": lambda **options: rapidmix.volume(bounds=[(0, 1)] * 50, error=3e-4, **options),
    "sample": lambda **options: rapidmix.sample(
        bounds=[(0, 1)] * 2, target=lambda _: 0.0, ess=1e6, **options
    ),
    "count": lambda **options: rapidmix.count_colorings(
        nx.grid_2d_graph(30, 30), 4, error=1e-4, **options
    ),
    "colorings": lambda **options: rapidmix.sample_colorings(
        nx.cycle_graph(300), 5, draws=10**6, method="glauber", **options
    ),
    "prime": lambda **options: rapidmix.is_prime(2**9689 - 1, 1e-300, **options),
    "long prime": lambda **options: rapidmix.is_prime(2**23209 - 1, **options),
    "normal": lambda **options: rapidmix.sample(
        bounds=[(0, 1)] * 500, target=rapidmix.Gaussian(3, 0.001), ess=1e5, **options
    ),
    "correlated": lambda **options: rapidmix.sample(
        bounds=[(0, None)] * 500, target=rapidmix.Gaussian(0, cov=1 + np.eye(500)), **options
    ),
    "slow density": lambda **options: rapidmix.sample(
        bounds=[(0, 1)] * 2, target=lambda _: time.sleep(0.05) or 0.0, **options
    ),
    "expander": lambda **options: expander.random_regular(3 * 10**6, 3, **options),
    "amplify": lambda **options: rapidmix.amplify(
        lambda _: time.sleep(0.1) is None, 9, 0.49, 1e-9, **options
    ),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_from_another_thread_stops_a_call(name):
    """The timer can only fire if the call has released the interpreter."""
    # A job that a shell put in the background starts out ignoring Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with promptly(), pytest.raises(KeyboardInterrupt) as caught:
        ENDLESS[name](time_limit=60)
    assert not isinstance(caught.value.__context__, rapidmix.UnconvergedError)


@pytest.mark.parametrize("name", ENDLESS)
def test_a_time_limit_stops_a_call(name):
    with promptly(), pytest.raises(rapidmix.UnconvergedError, match="stopped"):
        ENDLESS[name](time_limit=0.2)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs named pipes")
@pytest.mark.parametrize("call", [rapidmix.FiniteChain, expander.check])
def test_a_step_that_cannot_listen_is_left_behind(call, tmp_path):
    os.mkfifo(tmp_path / "silent")
    with promptly(), pytest.raises(rapidmix.UnconvergedError, match="stopped"):
        call(tmp_path / "silent", time_limit=0.1, threads=1)
    assert expander.check(PETERSEN, threads=1).lambda2 == pytest.approx(1 / 3)
    (tmp_path / "silent").write_text("")


@pytest.mark.parametrize(
    ("write", "start"),
    [
        (lambda path: rapidmix.sample(bounds=(0, 1), draws=40).report(path), "<!doctype"),
        (lambda path: rapidmix.FiniteChain(PETERSEN).analyze(plot=path), "<svg"),
        (lambda path: expander.margulis(3).save(path), "%%matrixmarket"),
    ],
)
def test_writers_take_a_dash_and_a_dangling_link(write, start, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("-")
    assert capfd.readouterr().out.lower().startswith(start)
    (tmp_path / "link").symlink_to("new")
    write(tmp_path / "link")
    assert (tmp_path / "new").read_text().lower().startswith(start)
    assert sorted(os.listdir()) == ["link", "new"]


def test_progress_reaches_a_function_which_may_stop_the_call():
    def stop_once_begun(fraction):
        assert 0 <= fraction <= 1
        if fraction > 0:
            raise StopIteration

    with pytest.raises(StopIteration):
        ENDLESS["volume"](progress=stop_once_begun, time_limit=60)


@pytest.mark.parametrize("progress", [True, None])
def test_a_bar_is_drawn_and_cleared_only_where_it_is_wanted(progress, capsys):
    with pytest.raises(rapidmix.UnconvergedError):
        ENDLESS["volume"](progress=progress, time_limit=1.3)
    shown = capsys.readouterr().err
    assert ("%" in shown and shown.endswith(" \r")) if progress else not shown


def test_only_numpy_is_imported():
    script = "import sys, rapidmix; rapidmix.volume(bounds=(0, 1)); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in modules
    assert not {"scipy", "pandas", "networkx", "cobra", "concurrent"} & set(modules)
