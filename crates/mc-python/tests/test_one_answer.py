"""One seed gives one answer from the binary, from Python, and on any executor."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from conftest import promptly
from distributed import Client, LocalCluster

import rapidmix

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def volume(data, error=0.05, **options):
    return rapidmix.volume(data / "birkhoff10.ine", error=error, seed=7, **options).ln_volume


def sample(data, draws=2000, **options):
    return rapidmix.sample(data / "birkhoff10.ine", draws=draws, seed=7, **options).draws


def count(data, error=0.05, **options):
    options |= {"method": "estimate", "error": error, "seed": 7}
    return rapidmix.count_colorings(data / "graphs" / "petersen.col", 4, **options).ln_count


def test_the_binary_agrees_on_bodies(binary, data, tmp_path):
    body, out = data / "birkhoff10.ine", tmp_path / "draws.npy"
    assert binary("volume", body, "--error", 0.05, "--seed", 7)["ln_volume"] == volume(data)
    binary("sample", body, "--draws", 2000, "--seed", 7, "--out", out)
    assert (np.load(out) == sample(data)).all()
    theirs = binary("sample", body, "--ess", 500, "--gaussian", "0:0.1", "--seed", 7, "--out", out)
    ours = rapidmix.sample(body, ess=500, target=rapidmix.Gaussian(0, 0.1), seed=7)
    assert (np.load(out) == ours.draws).all()
    assert (theirs["min_ess"], theirs["max_rhat"]) == (ours.min_ess, ours.max_rhat)


def test_the_binary_agrees_on_graphs(binary, data, tmp_path):
    graph, out = data / "graphs" / "petersen.col", tmp_path / "graph.mtx"
    estimate = ["--method", "estimate", "--error", 0.05, "--seed", 7]
    assert binary("colorings", "count", graph, "-k", 4, *estimate)["ln_count"] == count(data)
    theirs = binary("colorings", "sample", graph, "-k", 4, "--draws", 9, "--seed", 7)["colorings"]
    assert theirs == rapidmix.sample_colorings(graph, 4, draws=9, seed=7).draws.tolist()
    binary("expander", "build", "random", "-n", 99, "-d", 4, "--seed", 7, "--out", out)
    ours = rapidmix.expander.random_regular(99, 4, seed=7)
    assert (rapidmix.read_graphs(out)[0].to_scipy() != ours.to_scipy()).nnz == 0
    assert binary("expander", "check", out)["lambda2"] == rapidmix.expander.check(out).lambda2


def test_the_binary_agrees_on_chains_and_primes(binary, data):
    theirs, ours = (
        binary("chain", data / "chains" / "weather.csv"),
        rapidmix.FiniteChain(data / "chains" / "weather.csv"),
    )
    assert (theirs["labels"], theirs["stationary"]) == (
        ours.states,
        ours.analyze().stationary.tolist(),
    )
    theirs = binary("amplify", "prime", "2^127+1", "--seed", 7)
    assert int(theirs["witness"]) == rapidmix.is_prime(2**127 + 1, seed=7).witness


class Counting(ThreadPoolExecutor):
    tasks = with_plan = 0

    def submit(self, function, key, orders, plan):
        future = super().submit(function, key, orders, plan)
        self.tasks, self.with_plan = self.tasks + 1, self.with_plan + (plan is not None)
        return future


@pytest.mark.parametrize("job", [volume, sample, count])
def test_threads_agree_and_get_the_plan_only_while_they_lack_it(job, data):
    with Counting(2) as executor:
        assert np.array_equal(job(data, executor=executor), job(data))
        first, sent = executor.tasks, executor.with_plan
        job(data, executor=executor)
    assert executor.tasks > first > 0
    assert executor.with_plan == sent


@pytest.mark.parametrize("start", {"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
def test_processes_agree_even_if_forked_after_a_run(start, data):
    graph, options = nx.cycle_graph(4), {"method": "jerrum", "error": 0.5, "seed": 1}
    here = volume(data, error=0.04), rapidmix.count_colorings(graph, 5, **options)
    with ProcessPoolExecutor(2, multiprocessing.get_context(start)) as executor:
        assert volume(data, error=0.04, executor=executor) == here[0]
        assert rapidmix.count_colorings(graph, 5, executor=executor, **options) == here[1]
        assert executor.submit(rapidmix.count_colorings, graph, 5, **options).result(60) == here[1]


def test_the_failure_of_an_executor_passes_through(data):
    executor = ThreadPoolExecutor()
    executor.shutdown()
    with pytest.raises(RuntimeError, match="after shutdown"):
        volume(data, executor=executor)


def test_tasks_that_a_shutdown_cancels_are_named(data):
    executor, gate = Counting(1), threading.Event()
    ThreadPoolExecutor.submit(executor, gate.wait)

    def shut_down_once_queued(_):
        if executor.tasks == 4:
            executor.shutdown(wait=False, cancel_futures=True)

    try:
        with promptly(), pytest.raises(rapidmix.ClusterError, match="cancelled a task"):
            sample(data, executor=executor, progress=shut_down_once_queued, time_limit=30)
    finally:
        gate.set()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda outputs: [output[:3] for output in outputs], "block 0 cannot be decoded"),
        (lambda outputs: outputs * 2, "a task of 1 blocks gave"),
        (lambda _: "done", "gave 'done'"),
        (lambda _: None, "gave None"),
    ],
)
def test_a_damaged_reply_is_named(damage, message, data):
    class Damaging(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            return super().submit(lambda: (outputs := function(*arguments)) and damage(outputs))

    with Damaging(1) as executor, pytest.raises(rapidmix.ClusterError, match=message):
        sample(data, executor=executor)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address=None, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def tasks_run(client):
    counts = client.run(lambda dask_worker: (os.getpid(), dask_worker.state.executed_count))
    return dict(counts.values())


@pytest.mark.parametrize(
    ("job", "size"),
    [(volume, {"error": 0.015}), (sample, {"draws": 80_000}), (count, {"error": 2e-4})],
)
def test_dask_agrees_though_a_worker_is_killed_in_mid_run(job, size, data, client):
    client.wait_for_workers(2, timeout=60)
    before, killed = tasks_run(client), []

    def kill_a_busy_worker(fraction):
        busy = [] if killed else [pid for pid, n in tasks_run(client).items() if n > before[pid]]
        if busy and fraction < 0.9:
            os.kill(busy[0], signal.SIGKILL)
            killed.append(busy[0])

    assert np.array_equal(
        job(data, executor=client, progress=kill_a_busy_worker, **size), job(data, **size)
    )
    assert killed


def test_a_time_limit_holds_on_a_cluster(data, client):
    with pytest.raises(rapidmix.UnconvergedError, match="stopped"):
        volume(data, error=1e-3, executor=client, time_limit=1)


@pytest.mark.parametrize("job", [volume, sample, count])
def test_a_time_limit_holds_though_a_worker_is_paused(job, data, client):
    client.wait_for_workers(2, timeout=60)
    paused = min(tasks_run(client))
    os.kill(paused, signal.SIGSTOP)
    try:
        with promptly(), pytest.raises(rapidmix.UnconvergedError, match="stopped"):
            job(data, executor=client, time_limit=1)
    finally:
        os.kill(paused, signal.SIGCONT)
