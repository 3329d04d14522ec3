"""Checks for lesson 14. This file contains the answers."""

import numpy as np

from course_lib.classroom.checks.arrays import sizes, small
from course_lib.classroom.checks.exercise import Exercise


def _calls(random: np.random.Generator) -> tuple:
    shapes, rates = [(2, 3), (3, 2), (2, 4), (3, 3)], [0.1, 0.2, 0.3]
    picks = random.integers([4, 3], size=(random.integers(6, 14), 2))
    return ([(random.integers(9, size=shapes[s], dtype=np.int32), rates[r]) for s, r in picks],)


def _clipped(gradient: np.ndarray, limit: float) -> np.ndarray:
    return gradient * limit / max(limit, float(np.linalg.norm(gradient)))


def _tiny_calls(random: np.random.Generator) -> tuple:
    shapes, rates = [(1, 1), (1, 2), (2, 1)], [0.0, 1e-5, 1.001e-5]
    picks = random.integers(3, size=(random.integers(1, 5), 2))
    return ([(random.integers(3, size=shapes[s], dtype=np.int32), rates[r]) for s, r in picks],)


def _tiny_times(random: np.random.Generator) -> tuple:
    (parts,) = sizes(random, 1)
    return random.integers(1, 5, parts), random.choice([0.5, 1, 2, 3], parts)


def _tiny_shares(random: np.random.Generator) -> tuple:
    scale = random.choice([0.1, 1, 1, 1000])
    return scale * small(random, *sizes(random, 2)), float(random.choice([0.5, 1, 2]))


EXERCISES = {
    "overall_gain": Exercise(
        inputs=lambda r: (r.uniform(1, 99, 3), r.uniform(1, 9, 3)),
        edges=_tiny_times,
        cases={"an infinite speed-up": (np.array([1.0, 2]), np.array([1, np.inf]))},
        reference=lambda times, gains: sum(times) / sum(times / gains),
        mistakes={
            "Speed-ups cannot be averaged, even by share. Compute each part's new time.": (
                lambda times, gains: np.average(gains, weights=times)
            ),
            "That is the new time divided by the old. Divide the old time by the new.": (
                lambda times, gains: sum(times / gains) / sum(times)
            ),
            "The times are not shares: they need not add up to 1.": (
                lambda times, gains: 1 / sum(times / gains)
            ),
        },
    ),
    "share_in_loop": Exercise(
        inputs=lambda r: tuple(map(int, r.integers(8, 999, 2))),
        edges=lambda r: tuple(sizes(r, 2)),
        reference=lambda inputs, width: 2 * width / (3 * (inputs + width)),
        mistakes={
            "W_h needs three products. One of them, its own gradient, can leave the loop.": (
                lambda inputs, width: width / (inputs + width)
            ),
            "The backward loop has a product too: it passes the gradient back one time step.": (
                lambda inputs, width: width / (3 * (inputs + width))
            ),
            "That is true only when `inputs` equals `width`. W_x and W_h can differ in size.": (
                lambda inputs, width: 1 / 3
            ),
        },
    ),
    "count_traces": Exercise(
        inputs=_calls,
        edges=_tiny_calls,
        reference=lambda calls: len({(ids.shape, rate) for ids, rate in calls}),
        mistakes={
            "A Python float is built into the graph, so each new value needs a new graph.": (
                lambda calls: len({ids.shape for ids, _ in calls})
            ),
            "A call with an earlier shape and rate reuses that graph, whatever the ids are.": len,
            "Two arrays of one size can still differ in shape.": (
                lambda calls: len({(ids.size, rate) for ids, rate in calls})
            ),
        },
    ),
    "team_update": Exercise(
        inputs=lambda r: (r.normal(size=(r.integers(2, 5), 6)), r.uniform(0.5, 6)),
        edges=_tiny_shares,
        cases={"shares that sum to zero": (np.array([[2.0], [-2]]), 1.0)},
        reference=lambda gradients, limit: _clipped(gradients.sum(0), limit),
        planted=lambda gradients, limit: sum(_clipped(g, limit) for g in gradients),
        mistakes={
            "The shares are already divided by the whole batch. Add them; do not average.": (
                lambda gradients, limit: _clipped(gradients.mean(0), limit)
            ),
            "You took the norm of the whole matrix. Take the norm of the sum of its rows.": (
                lambda gradients, limit: _clipped(gradients, limit).sum(0)
            ),
        },
    ),
}
