"""Group points that are alike: hands into buckets, or cards into a few that stand for all.

Stored runs depend on the buckets, so these must come out the same on every machine. That is why
k-means works on whole numbers, small enough for float32 to hold every sum exactly.
"""

import numpy as np

from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Singles, kernel, unrolling_kernel
from counterplay.jit.vector import if_positive, lanes_of, load, splat_like, store

LARGEST_COORDINATE = 1000  # with up to 16 of them
_ROUNDS = 60
_GOLDEN = 0.6180339887498949


def k_means(points: np.ndarray, count: int) -> Integers:
    """Find `count` centres for [points, coordinates], by Lloyd's rounds after k-means++."""
    centres = _spread_centres(points.astype(np.int64), count)
    for _ in range(_ROUNDS):
        cluster = nearest_centres(points, centres)
        sizes = np.bincount(cluster, minlength=count)[:, None]
        sums = np.transpose([np.bincount(cluster, own, count) for own in points.T])
        means = (2 * sums.astype(np.int64) + sizes) // np.maximum(2 * sizes, 1)
        centres = np.where(sizes > 0, means, centres)
    return centres


def _spread_centres(points: Integers, count: int) -> Integers:
    """Choose each next centre in proportion to the squared distance from those before it."""
    distances = np.full(len(points), points.shape[1] * LARGEST_COORDINATE**2)
    centres = []
    for number in range(count):
        cumulative = distances.cumsum()
        ticket = int((number + 1) * _GOLDEN % 1 * cumulative[-1])
        centres.append(points[cumulative.searchsorted(ticket)])
        offsets = points - centres[-1]
        distances = np.minimum(distances, np.einsum("ij,ij->i", offsets, offsets))
    return np.array(centres)


def nearest_centres(points: np.ndarray, centres: Integers) -> np.ndarray:
    """[points] give the number of the nearest of up to 256 centres; of equals, the first."""
    nearest = np.empty(len(points), np.uint8)
    half_squares = (centres**2).sum(axis=1) // 2
    room = aligned_zeros(16 * (points.shape[1] + 1), np.float32)
    _find_nearest(
        points, centres.astype(np.float32), half_squares.astype(np.float32), room, nearest
    )
    return nearest


@unrolling_kernel
def _find_nearest(
    points: np.ndarray, centres: Singles, half_squares: Singles, room: Singles, nearest: np.ndarray
) -> None:
    """The nearest centre c to a point x has the least |c|²/2 − x·c. Each lane takes one point."""
    lanes = lanes_of(room)
    axes = points.shape[1]
    for first in range(0, len(points), lanes):
        taken = min(lanes, len(points) - first)
        for lane in range(taken):
            for axis in range(axes):
                room[np.uint64(axis * lanes + lane)] = points[first + lane, axis]
        least = splat_like(np.inf, room)
        chosen = splat_like(0, room)
        for centre in range(np.uint64(len(centres))):
            score = splat_like(half_squares[centre], room)
            for axis in range(np.uint64(axes)):
                coordinates = load(room, np.int64(axis) * lanes)
                score = score - coordinates * splat_like(centres[centre, axis], room)
            chosen = if_positive(least - score, splat_like(centre, room), chosen)
            least = if_positive(least - score, score, least)
        store(room, axes * lanes, chosen)
        for lane in range(taken):
            nearest[first + lane] = room[axes * lanes + lane]


def squared_distances(points: np.ndarray) -> Floats:
    """[points, points] for the rows of a matrix. Between whole numbers they are exact."""
    products = np.einsum("ik,jk->ij", points, points)  # BLAS would wake its threads for so little
    return (np.add.outer(products.diagonal(), products.diagonal()) - 2 * products).astype(float)


def ward_clusters(distances: Floats, sizes: np.ndarray, count: int) -> Integers:
    """Merge points of these sizes into `count` clusters, and name each by one of its points."""
    cluster = np.arange(len(sizes))
    _merge_nearest(distances.copy(), sizes.astype(float), cluster, count)
    return cluster


@kernel
def _merge_nearest(distances: Floats, sizes: Floats, cluster: Integers, count: int) -> None:
    """Ward's clustering: merge the two clusters that add least variance, until `count` are left.

    `distances` are squared, between the clusters' centres. A cluster that is gone has size 0.
    """
    points = len(sizes)
    for _ in range(points - count):
        least = np.inf
        kept = gone = 0
        for a in range(points):
            for b in range(a):
                if sizes[a] and sizes[b]:
                    added = distances[a, b] * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
                    if added < least:
                        least = added
                        kept = b
                        gone = a

        share = sizes[gone] / (sizes[kept] + sizes[gone])
        spread = share * (1 - share) * distances[kept, gone]
        for other in range(points):
            mean = (1 - share) * distances[kept, other] + share * distances[gone, other]
            distances[kept, other] = distances[other, kept] = mean - spread
            if cluster[other] == gone:
                cluster[other] = kept
        sizes[kept] += sizes[gone]
        sizes[gone] = 0
