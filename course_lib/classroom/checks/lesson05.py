"""Checks for lesson 05. Reading on gives the answers away."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _sizing(tick: Callable) -> Callable:
    def queue_sizes(offered: list[int], wanted: list[int], capacity: int) -> list[int]:
        sizes = [0]
        for put, take in zip(offered, wanted, strict=True):
            sizes.append(tick(sizes[-1], put, take, capacity))
        return sizes[1:]

    return queue_sizes


class _Blocked:
    """A coordinator, a full queue and a thread in one. The thread waits inside `enqueue`."""

    def __init__(self) -> None:
        self.flag = self.closed = False
        self.producer, self.outcome = "still waiting", "never joined"

    def dequeue(self) -> int:
        return 0

    def request_stop(self) -> None:
        self.flag = True

    def close(self, cancel_pending_enqueues: bool = False) -> None:
        self.closed = True
        if cancel_pending_enqueues and self.producer == "still waiting":
            self.producer = "stopped" if self.flag else "failed with CancelledError"

    def join(self, threads: Any = None, **_: Any) -> None:
        queue = "closed" if self.closed else "open"
        self.outcome = f"at the join, the queue was {queue} and the producer {self.producer}"


def _consume(answer: Callable, count: int, failing: int) -> str:
    pipeline, used, raised = _Blocked(), [], False

    def use(item: int) -> None:
        used.append(item)
        if len(used) == failing:
            raise OSError("the consumer failed")

    try:
        answer(pipeline, pipeline, [pipeline], use, count)
    except OSError:
        raised = True
    return f"{len(used)} items used; {'an' if raised else 'no'} error raised; {pipeline.outcome}"


def _consuming(
    order: str = "request_stop close join", always: bool = True, hide: bool = False
) -> Callable:
    def consume(coordinator: Any, queue: Any, threads: list, use: Callable, count: int) -> None:
        failure = None
        try:
            for _ in range(count):
                use(queue.dequeue())
        except OSError as error:
            failure = error
        for step in order.split() if always or not failure else ():
            queue.close(True) if step == "close" else getattr(coordinator, step)()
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


def _mixing(order: list, items: list, keep: int, _: Any) -> str:
    """What every right answer shares. With 600 items, chance cannot make one look wrong."""
    if sorted(order) != items:
        return "items lost or repeated"
    early = np.array(order) - np.arange(len(order))
    if early.max() > keep:
        return "an item that left before it could have entered the buffer"
    if early.max() < keep:
        return "less mixing than the buffer allows"
    if early.min() >= -keep:
        return "no item that stayed long in the buffer"
    return "every item once, mixed as far as the buffer allows"


EXERCISES = {
    "queue_sizes": Exercise(
        inputs=lambda r: (*r.integers(6, size=(2, 12)).tolist(), int(r.integers(3, 7))),
        reference=_sizing(lambda n, put, take, most: max(min(n + put, most) - take, 0)),
        mistakes={
            "The capacity applies as the items go in, before the consumer takes any.": (
                _sizing(lambda n, put, take, most: min(max(n + put - take, 0), most))
            ),
            "A queue cannot hold fewer than no items.": (
                _sizing(lambda n, put, take, most: min(n + put, most) - take)
            ),
        },
    ),
    "consume": Exercise(
        inputs=lambda r: (4, int(r.integers(1, 9))),
        run=_consume,
        reference=_consuming(),
        planted=_consuming(always=False),
        mistakes={
            "The threads stop now, but the error is swallowed. The caller must still get it.": (
                _consuming(hide=True)
            ),
            "The join would wait for ever: the queue must be closed before it.": (
                _consuming("request_stop join close")
            ),
            "Raise the flag first, or the cancelled enqueue counts as a real error.": (
                _consuming("close request_stop join")
            ),
        },
    ),
    "producers_needed": Exercise(
        inputs=lambda r: tuple(r.integers([2, 5, 2], [30, 12, 9]).tolist()),
        reference=lambda read, step, batch: -(-read * batch // step),
        mistakes={
            "Round up: with a producer too few, the queue runs dry.": lambda r, s, b: r * b // s,
            "When the division is exact, you start one too many.": lambda r, s, b: r * b // s + 1,
            "A step uses a whole batch, not one item.": lambda r, s, _: -(-r // s),
        },
    ),
    "shuffle_stream": Exercise(
        inputs=lambda r: (list(range(600)), int(r.integers(3, 8)), r),
        reference=_shuffle,
        observe=_mixing,
        mistakes={
            "Some items are lost or repeated. Did you empty the buffer at the end?": (
                lambda items, keep, random: _shuffle(items, keep, random)[:-keep]
            ),
            "An item comes out too early: you are holding more than `keep` + 1 at once.": (
                lambda items, _, random: list(random.permutation(items))
            ),
            "You mix too little. Choose among all `keep` + 1 items, the newest too.": (
                lambda items, keep, random: _shuffle(items, keep - 1, random)
            ),
        },
    ),
}
