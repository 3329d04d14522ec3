"""Checks for lesson 05. This file contains the answers."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.classroom.checks.arrays import sizes
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.exercise import Exercise
from course_lib.classroom.checks.pipeline import consume_and_watch, imitation_pipeline

_ERRORS = [OSError, ValueError, RuntimeError]
_LOST = "Some items are missing from your output. Did you empty the buffer at the end?"
_EARLY = "An item leaves before it could have entered a buffer of `keep` + 1 items."
_UNEVEN = "Each of the `keep` + 1 items must have the same chance to leave, the newest too."


def _sizing(tick: Callable) -> Callable:
    def queue_sizes(offered: list[int], wanted: list[int], capacity: int) -> list[int]:
        held = [0]
        for put, take in zip(offered, wanted, strict=True):
            held.append(tick(held[-1], put, take, capacity))
        return held[1:]

    return queue_sizes


def _consuming(order: str = "flag close join", always: bool = True, hide: bool = False) -> Callable:
    def consume(coordinator: Any, queue: Any, threads: list, use: Callable, count: int) -> None:
        failure = None
        try:
            for _ in range(count):
                use(queue.dequeue())
        except Exception as error:
            failure = error
        steps = {
            "flag": coordinator.request_stop,
            "close": lambda: queue.close(cancel_pending_enqueues=True),
            "join": lambda: coordinator.join(threads),
        }
        for step in order.split() if always or not failure else ():
            steps[step]()
        if failure and not hide:
            raise failure

    return consume


def _shuffle(items: list, keep: int, random: np.random.Generator) -> list:
    buffer, out = [], []
    for item in items:
        buffer.append(item)
        if len(buffer) > keep:
            out.append(buffer.pop(random.integers(len(buffer))))
    return out + buffer


def _mixing(order: Any, items: list, keep: int, _: Any) -> bool:
    """Follow the buffer, and see which of its items left at each turn."""
    order = list(order)
    if Counter(order) - Counter(items):
        raise Fault("Your output repeats an item, or holds something that is not in `items`.")
    if len(order) < len(items):
        raise Fault(_LOST)
    buffer, places = items[:keep], []
    for newest, leaving in zip(items[keep:], order, strict=False):
        buffer.append(newest)
        if leaving not in buffer:
            raise Fault(_EARLY)
        places.append(buffer.index(leaving))
        del buffer[places[-1]]
    if len(places) > 500:  # enough turns that chance cannot make a right answer look uneven
        shares = np.bincount(places, minlength=keep + 1) / len(places) * (keep + 1)
        if shares.min() < 0.3 or shares.max() > 1.8:
            raise Fault(_UNEVEN)
    return True


EXERCISES = {
    "queue_sizes": Exercise(
        inputs=lambda r: (*r.integers(6, size=(2, 12)).tolist(), int(r.integers(3, 7))),
        edges=lambda r: (*r.integers(4, size=(2, r.integers(1, 5))).tolist(), *sizes(r, 1)),
        reference=_sizing(lambda n, put, take, most: max(min(n + put, most) - take, 0)),
        mistakes={
            "The capacity applies as the items go in, before the consumer takes any.": (
                _sizing(lambda n, put, take, most: min(max(n + put - take, 0), most))
            ),
            "The size of a queue cannot be negative.": (
                _sizing(lambda n, put, take, most: min(n + put, most) - take)
            ),
        },
    ),
    "consume": Exercise(
        inputs=lambda r: imitation_pipeline(4, int(r.integers(1, 9)), _ERRORS[r.integers(3)]),
        cases={
            "nothing to take": imitation_pipeline(0, failing=1),
            "no error": imitation_pipeline(1, failing=2),
            "an error at the first item": imitation_pipeline(1, failing=1),
        },
        run=consume_and_watch,
        subject="what happened",
        reference=_consuming(),
        planted=_consuming(always=False),
        mistakes={
            "The threads stop now, but the error is hidden. The caller must still get it.": (
                _consuming(hide=True)
            ),
            "The join would wait for ever: the queue must be closed before it.": (
                _consuming("flag join close")
            ),
            "Request the stop first, or the cancelled enqueue counts as a real error.": (
                _consuming("close flag join")
            ),
        },
    ),
    "producers_needed": Exercise(
        inputs=lambda r: tuple(r.integers([2, 5, 2], [30, 12, 9]).tolist()),
        edges=lambda r: tuple(sizes(r, 3, most=6)),
        cases={
            "an exact division, which floats can miss by a rounding error": (27, 21, 49),
            "an exact division, which a quotient of floats can miss": (33, 9, 33),
            "a result that is only just over a whole number": (1001, 1000, 1),
        },
        reference=lambda read, step, batch: -(-read * batch // step),
        mistakes={
            "Round up: with one producer too few, the queue becomes empty.": lambda r, s, b: (
                r * b // s
            ),
            "When the division is exact, you start one producer too many.": lambda r, s, b: (
                r * b // s + 1
            ),
            "A training step uses a whole batch, not one item.": lambda r, s, _: -(-r // s),
        },
    ),
    "shuffle_stream": Exercise(
        inputs=lambda r: (r.permutation(600).tolist(), int(r.integers(2, 7)), r),
        edges=lambda r: (r.integers(4, size=r.integers(7)).tolist(), int(r.integers(5)), r),
        reference=_shuffle,
        observe=_mixing,
        mistakes={
            _LOST: lambda items, keep, random: _shuffle(items, keep, random)[:-keep],
            _EARLY: lambda items, _, random: list(random.permutation(items)),
            _UNEVEN: lambda items, keep, random: _shuffle(items, keep - 1, random),
        },
    ),
}
