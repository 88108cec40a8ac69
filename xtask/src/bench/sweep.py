"""Large and awkward inputs, through the Python package, beside scipy where it has the job."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cobra
import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh
from scipy.spatial import ConvexHull

import rapidmix

Job = Callable[[], object]
RNG = np.random.default_rng(0)
SAME: dict[str, Any] = {"seed": 1, "threads": 1}


def seconds(job: Job) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def row(name: str, ours: Job, peer: str = "", theirs: Job | None = None) -> None:
    other = f"{seconds(theirs):.3f}" if theirs else ""
    print(f"| {name} | {seconds(ours):.3f} | {peer} | {other} |")


def sphere(count: int, d: int) -> NDArray[np.float64]:
    points = RNG.normal(size=(count, d))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def hull(name: str, points: NDArray[np.float64]) -> None:
    row(
        f"Volume of the hull of {name}",
        lambda: rapidmix.volume(vertices=points, **SAME),
        "Qhull, exact",
        lambda: ConvexHull(points).volume,
    )


def tall(count: int, d: int) -> None:
    a = sphere(count, d)
    row(f"Volume, {count:,} rows, d = {d}", lambda: rapidmix.volume(a, 1, **SAME))
    row(f"Sample, {count:,} rows, d = {d}", lambda: rapidmix.sample(a, 1, **SAME))


def hubs(n: int) -> None:
    graph = nx.barabasi_albert_graph(n, 3, seed=1)
    name = f"Count 12-colourings, preferential attachment, n = {n:,}"
    row(name, lambda: rapidmix.count_colorings(graph, 12, **SAME))


def spectra(n: int, states: int, folder: Path) -> None:
    tree = nx.random_labeled_tree(n, seed=1)
    row(
        f"λ₂ of a tree, n = {n:,}, from networkx",
        lambda: rapidmix.expander.check(tree, threads=1),
        "eigsh, given a good shift",
        lambda: eigsh(nx.normalized_laplacian_matrix(tree).tocsc(), k=2, sigma=-1e-10),
    )
    dense = RNG.dirichlet(np.ones(states), states)
    row(
        f"Gap, dense and not reversible, n = {states:,}",
        lambda: rapidmix.FiniteChain(dense, threads=1).spectral_gap(),
        "numpy eigvals",
        lambda: np.linalg.eigvals(dense),
    )
    ends = np.repeat(np.arange(n), 5), RNG.integers(0, n, 5 * n)
    sparse = scipy.sparse.coo_array((np.full(5 * n, 0.2), ends), shape=(n, n))
    row(
        f"Gap, sparse and not reversible, n = {n:,}",
        lambda: rapidmix.FiniteChain(sparse, threads=1).spectral_gap(),
    )

    table, market = folder / "dense.csv", folder / "sparse.mtx"
    np.savetxt(table, dense, delimiter=",")
    scipy.io.mmwrite(market, sparse)
    row(
        "Read the dense one from CSV",
        lambda: rapidmix.FiniteChain(table),
        "numpy loadtxt",
        lambda: np.loadtxt(table, delimiter=","),
    )
    row(
        "Read the sparse one from Matrix Market",
        lambda: rapidmix.FiniteChain(market),
        "scipy mmread",
        lambda: scipy.io.mmread(market).tocsr(),
    )


def main() -> None:
    print("| Job | CPU s | Peer | Its CPU s |\n|---|---|---|---|")
    for count, d in [(200_000, 3), (2000, 6), (2000, 8)]:
        hull(f"{count:,} Gaussian points, d = {d}", RNG.normal(size=(count, d)))
    hull("5,000 points on a sphere, d = 3", sphere(5000, 3))
    with tempfile.TemporaryDirectory() as folder:
        spectra(100_000, 3000, Path(folder))
    for count, d in [(10_000, 50), (100_000, 20), (100_000, 50)]:
        tall(count, d)
    for n in [10_000, 100_000]:
        hubs(n)
    model = Path(cobra.__path__[0], "data", "salmonella.xml.gz")
    row("Sample `salmonella.xml.gz`, d = 738", lambda: rapidmix.sample(model, **SAME))


if __name__ == "__main__":
    main()
