"""Find topics in images or video with no labels: bags of visual words, clustered by the service with features=raw."""

import argparse
import sys
import tempfile
import uuid
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

from examples.footage import SHIPPED, Collection, from_folder
from examples.markdown import print_table
from examples.words import describe, word_shares
from occupancy.mixture.density import Floats, Indices
from tests.support.processes import Server

MOST_CLUSTERS = 16
FINDING = ["This service", "Variational Gaussian", "Gaussian, BIC sweep"]
TOLD = ["This service", "Gaussian, diagonal", "Gaussian, full", "k-means"]
SHAPES = ("diag", "full")


def by_service(http: httpx.Client, features: Floats, most: int, seed: int) -> Indices:
    # If a row's proportions are Dirichlet, its ratios to the last column are inverted Dirichlet with the same α.
    ratios = features[:, :-1] / features[:, -1:]
    rows = [{f"word_{column}": value for column, value in enumerate(row)} for row in ratios.tolist()]
    space = {"space": uuid.uuid4().hex}
    options = {"features": "raw", "max_components": most, "seed": seed, "wait": True}
    job = http.post("/fit", params=space | options, json=rows).json()
    if job["status"] != "succeeded":
        raise SystemExit(f"The service made no model: {job.get('error') or job.get('detail')}")
    answer = http.post("/predict", params=space, json=rows).raise_for_status().json()
    return np.array([prediction["cluster"] for prediction in answer["predictions"]])


def by_every_method(http: httpx.Client, shares: Floats, topics: int, seed: int) -> list[Indices]:
    """The clusters of each method in FINDING, then of each in TOLD."""
    roots = np.sqrt(shares)  # The usual way to make distances between histograms Euclidean.
    most = min(max(MOST_CLUSTERS, topics), len(roots))
    gaussian = partial(GaussianMixture, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        sweep = [gaussian(m, covariance_type=shape).fit(roots) for shape in SHAPES for m in range(1, most + 1)]
        return [
            by_service(http, roots, most, seed),
            BayesianGaussianMixture(n_components=most, max_iter=500, random_state=seed).fit_predict(roots),
            min(sweep, key=lambda mixture: mixture.bic(roots)).predict(roots),
            by_service(http, roots, topics, seed),
            *(gaussian(topics, covariance_type=shape, n_init=5).fit_predict(roots) for shape in SHAPES),
            KMeans(topics, n_init=10, random_state=seed).fit_predict(roots),
        ]


def scores(topics: list[str], clusters: Indices) -> tuple[float, float, int]:
    """Accuracy with one cluster matched to each topic, the adjusted Rand index, and the number of clusters."""
    table = contingency_matrix(topics, clusters)
    matched = table[linear_sum_assignment(table, maximize=True)].sum()
    return matched / len(topics), adjusted_rand_score(topics, clusters), table.shape[1]


def compare(http: httpx.Client, collection: Collection, words: int, seeds: int) -> tuple[str, Floats]:
    """The collection's size, and each method's `scores`, averaged over vocabularies: (methods, 3)."""
    topics, descriptors = [], []
    for topic, pixels in collection():
        topics.append(topic)
        descriptors.append(describe(pixels))
    count, results = len(set(topics)), []
    for seed in range(seeds):
        shares = word_shares(descriptors, words, seed)
        results.append([scores(topics, clusters) for clusters in by_every_method(http, shares, count, seed)])
    return f"{len(topics)} in {count}", np.mean(results, axis=0)


def cells(results: Floats, with_count: bool) -> Iterator[str]:
    for accuracy, rand, count in results:
        text = f"{accuracy:.2f} / {rand:.2f}" + (f" ({count:.1f})" if with_count else "")
        yield f"**{text}**" if round(rand, 2) == round(results[:, 1].max(), 2) else text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.topics", description=__doc__)
    parser.add_argument("medium", choices=SHIPPED)
    parser.add_argument("folder", nargs="?", type=Path, help="one subfolder a topic (default: what packages ship)")
    parser.add_argument("--words", type=int, default=64, help="the size of the vocabulary (default: 64)")
    parser.add_argument("--seeds", type=int, default=10, help="vocabularies to average over (default: 10)")
    arguments = parser.parse_args()
    if arguments.seeds < 1 or arguments.words < 2:
        parser.error("--seeds must be at least 1, and --words at least 2")
    collections = SHIPPED[arguments.medium]
    if arguments.folder:
        collections = {arguments.folder.resolve().name: partial(from_folder, arguments.folder, arguments.medium)}

    finding, told = [], []
    with tempfile.TemporaryDirectory() as scratch, Server(scratch) as service:
        for name, collection in collections.items():
            print(f"{name}...", file=sys.stderr)
            size, results = compare(service.http, collection, arguments.words, arguments.seeds)
            finding.append([name, size, *cells(results[: len(FINDING)], with_count=True)])
            told.append([name, size, *cells(results[len(FINDING) :], with_count=False)])
    print("Accuracy / adjusted Rand index (clusters found)\n")
    print_table(["Finding the number", "Items in topics", *FINDING], finding)
    print_table(["Told the number", "Items in topics", *TOLD], told)


if __name__ == "__main__":
    main()
