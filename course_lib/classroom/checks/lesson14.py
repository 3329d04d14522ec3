"""Checks for lesson 14. Reading on gives the answers away."""

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _calls(random: np.random.Generator) -> tuple:
    shapes, rates = [(2, 3), (3, 2), (2, 4), (3, 3)], [0.1, 0.2, 0.3]
    picks = random.integers([4, 3], size=(random.integers(6, 14), 2))
    return ([(random.integers(9, size=shapes[s], dtype=np.int32), rates[r]) for s, r in picks],)


def _clipped(gradient: np.ndarray, limit: float) -> np.ndarray:
    return gradient * min(1.0, limit / float(np.linalg.norm(gradient)))


EXERCISES = {
    "overall_gain": Exercise(
        inputs=lambda r: (r.uniform(1, 99, 3), r.uniform(1, 9, 3)),
        reference=lambda times, gains: sum(times) / sum(times / gains),
        mistakes={
            "Gains cannot be averaged, even by share. Work out each part's new time.": (
                lambda times, gains: np.average(gains, weights=times)
            ),
            "That is the new time over the old. A gain is the other way up.": (
                lambda times, gains: sum(times / gains) / sum(times)
            ),
            "The times are not shares: they need not add up to 1.": (
                lambda times, gains: 1 / sum(times / gains)
            ),
        },
    ),
    "share_in_loop": Exercise(
        inputs=lambda r: tuple(map(int, r.integers(8, 999, 2))),
        reference=lambda inputs, width: 2 * width / (3 * (inputs + width)),
        mistakes={
            "Of the three products that W_h brings, one leaves the loop: its own gradient.": (
                lambda inputs, width: width / (inputs + width)
            ),
            "The backward loop has a product too, to carry the gradient to the step before.": (
                lambda inputs, width: width / (3 * (inputs + width))
            ),
            "That holds only when `inputs` equals `width`. W_x and W_h can differ in size.": (
                lambda inputs, width: 1 / 3
            ),
        },
    ),
    "count_traces": Exercise(
        inputs=_calls,
        reference=lambda calls: len({(ids.shape, rate) for ids, rate in calls}),
        mistakes={
            "A Python float is built into the graph, so each new value needs a new one.": (
                lambda calls: len({ids.shape for ids, _ in calls})
            ),
            "An array's values do not matter, only its shape, and old graphs are kept.": len,
            "Two arrays of one size can still differ in shape.": (
                lambda calls: len({(ids.size, rate) for ids, rate in calls})
            ),
        },
    ),
    "team_update": Exercise(
        inputs=lambda r: (r.normal(size=(r.integers(2, 5), 6)), r.uniform(0.5, 6)),
        reference=lambda gradients, limit: _clipped(gradients.sum(0), limit),
        planted=lambda gradients, limit: sum(_clipped(g, limit) for g in gradients),
        mistakes={
            "The shares are already divided by the whole batch. Add them; do not average.": (
                lambda gradients, limit: _clipped(gradients.mean(0), limit)
            ),
            "You took the norm of all the shares side by side. Take the norm of their sum.": (
                lambda gradients, limit: _clipped(gradients, limit).sum(0)
            ),
        },
    ),
}
