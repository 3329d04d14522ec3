"""Checks for lesson 14. This file contains the answers.

Each exercise has a reference, and functions that make common mistakes. Their docstrings are hints.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib.classroom.checks.arrays import sizes, small
from course_lib.classroom.checks.exercise import Exercise, with_hints

EXERCISES: dict[str, Exercise] = {}

Calls = list[tuple[NDArray, float]]


def overall_gain(times: NDArray, gains: NDArray) -> float:
    """The harmonic mean of the speed-ups, weighted by time."""
    return 1 / np.average(1 / gains, weights=times)


def averages_gains(times: NDArray, gains: NDArray) -> float:
    """Speed-ups cannot be averaged, even by share. Compute each part's new time."""
    return np.average(gains, weights=times)


def inverted(times: NDArray, gains: NDArray) -> float:
    """That is the new time divided by the old. Divide the old time by the new."""
    return 1 / overall_gain(times, gains)


def times_as_shares(times: NDArray, gains: NDArray) -> float:
    """The times are not shares: they need not add up to 1."""
    return 1 / sum(times / gains)


def draw_tiny_times(random: Generator) -> tuple:
    (parts,) = sizes(random, 1)
    return random.integers(1, 5, parts), random.choice([0.5, 1, 2, 3], parts)


EXERCISES["overall_gain"] = Exercise(
    inputs=lambda random: (random.uniform(1, 99, 3), random.uniform(1, 9, 3)),
    edges=draw_tiny_times,
    cases={"an infinite speed-up": (np.array([1.0, 2]), np.array([1, np.inf]))},
    reference=overall_gain,
    mistakes=with_hints(averages_gains, inverted, times_as_shares),
)


def share_in_loop(inputs: int, width: int) -> float:
    """Two of the three products with W_h are in the loop, and none of the three with W_x."""
    return 2 * width / (3 * (inputs + width))


def three_products(inputs: int, width: int) -> float:
    """W_h needs three products. One of them, its own gradient, can leave the loop."""
    return width / (inputs + width)


def one_product(inputs: int, width: int) -> float:
    """The backward loop has a product too: it passes the gradient back one time step."""
    return width / (3 * (inputs + width))


def assumes_equal_sizes(inputs: int, width: int) -> float:
    """That is true only when `inputs` equals `width`. W_x and W_h can differ in size."""
    return 1 / 3


EXERCISES["share_in_loop"] = Exercise(
    inputs=lambda random: tuple(random.integers(8, 999, 2).tolist()),
    edges=lambda random: tuple(sizes(random, 2)),
    reference=share_in_loop,
    mistakes=with_hints(three_products, one_product, assumes_equal_sizes),
)


def count_traces(calls: Calls) -> int:
    """Count the calls for which no earlier call has the same shape and rate."""
    signatures = [(ids.shape, rate) for ids, rate in calls]
    return sum(signature not in signatures[:n] for n, signature in enumerate(signatures))


def ignores_rate(calls: Calls) -> int:
    """A Python float is built into the graph, so each new value needs a new graph."""
    return len({ids.shape for ids, _ in calls})


def traces_every_call(calls: Calls) -> int:
    """A call with an earlier shape and rate reuses that graph, whatever the ids are."""
    return len(calls)


def compares_sizes(calls: Calls) -> int:
    """Two arrays of one size can still differ in shape."""
    return len({(ids.size, rate) for ids, rate in calls})


def draw_calls(random: Generator) -> tuple:
    shapes, rates = [(2, 3), (3, 2), (2, 4), (3, 3)], [0.1, 0.2, 0.3]
    picks = random.integers([4, 3], size=(random.integers(6, 14), 2))
    return ([(random.integers(9, size=shapes[s], dtype=np.int32), rates[r]) for s, r in picks],)


def draw_tiny_calls(random: Generator) -> tuple:
    shapes, rates = [(1, 1), (1, 2), (2, 1)], [0.0, 1e-5, 1.001e-5]
    picks = random.integers(3, size=(random.integers(1, 5), 2))
    return ([(random.integers(3, size=shapes[s], dtype=np.int32), rates[r]) for s, r in picks],)


EXERCISES["count_traces"] = Exercise(
    inputs=draw_calls,
    edges=draw_tiny_calls,
    reference=count_traces,
    mistakes=with_hints(ignores_rate, traces_every_call, compares_sizes),
)


def clipped(gradient: NDArray, limit: float) -> NDArray:
    norm = np.sqrt(np.sum(gradient**2))
    return gradient if norm <= limit else gradient * limit / norm


def team_update(gradients: NDArray, limit: float) -> NDArray:
    return clipped(gradients.sum(0), limit)


def clips_each_share(gradients: NDArray, limit: float) -> NDArray:
    return np.sum([clipped(share, limit) for share in gradients], axis=0)


def averages_shares(gradients: NDArray, limit: float) -> NDArray:
    """The shares are already divided by the whole batch. Add them; do not average."""
    return clipped(gradients.mean(0), limit)


def norm_of_matrix(gradients: NDArray, limit: float) -> NDArray:
    """You took the norm of the whole matrix. Take the norm of the sum of its rows."""
    return clipped(gradients, limit).sum(0)


def draw_tiny_shares(random: Generator) -> tuple:
    scale = random.choice([0.1, 1, 1, 1000])
    return scale * small(random, *sizes(random, 2)), float(random.choice([0.5, 1, 2]))


EXERCISES["team_update"] = Exercise(
    inputs=lambda random: (random.normal(size=(random.integers(2, 5), 6)), random.uniform(0.5, 6)),
    edges=draw_tiny_shares,
    cases={"shares that sum to zero": (np.array([[2.0], [-2]]), 1.0)},
    reference=team_update,
    planted=clips_each_share,
    mistakes=with_hints(averages_shares, norm_of_matrix),
)
