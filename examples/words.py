"""Bags of visual words: how often each kind of local patch occurs in an item."""

import numpy as np
from skimage.feature import daisy
from sklearn.cluster import KMeans

from occupancy.mixture.density import Floats

VOCABULARY_PATCHES = 10_000
SMOOTHING = 0.5  # added to every count, since a Dirichlet has no room for zeros


def describe(channels: Floats) -> Floats:
    """DAISY descriptors, a dense relative of SIFT, on a grid: (patches, features), with the channels end to end."""
    grids = [daisy(channel, step=3, radius=6, rings=1, histograms=4, orientations=8) for channel in channels]
    joined = np.concatenate(grids, axis=2)
    return joined.reshape(-1, joined.shape[2]).astype(np.float32)


def word_shares(descriptors: list[Floats], words: int, seed: int) -> Floats:
    """Learn a vocabulary by k-means, and give each item's share of each word: (items, words)."""
    patches = np.concatenate(descriptors)
    chosen = np.random.default_rng(seed).permutation(len(patches))[:VOCABULARY_PATCHES]
    vocabulary = KMeans(words, random_state=seed).fit(patches[chosen])
    counts = np.array([np.bincount(vocabulary.predict(item), minlength=words) for item in descriptors]) + SMOOTHING
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares
