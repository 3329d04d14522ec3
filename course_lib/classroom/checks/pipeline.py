"""An imitation of lesson 05's coordinator, queue and producer thread, which never blocks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from course_lib.classroom.language import say


@dataclass(repr=False)
class _Imitation:
    """Plays all three parts. The producer is waiting inside `enqueue`, since the queue is full."""

    flag: bool = False
    closed: bool = False
    taken: int = 0
    producer: str = "waiting"
    at_join: tuple[bool, str] | None = None  # `closed` and `producer`
    error: BaseException | None = None

    def __repr__(self) -> str:
        return say("<an imitation>")

    def dequeue(self) -> int:
        self.taken += 1
        return self.taken - 1

    def dequeue_many(self, n: int) -> list[int]:
        return [self.dequeue() for _ in range(n)]

    def close(self, cancel_pending_enqueues: bool = False) -> None:
        self.closed = True
        if cancel_pending_enqueues and self.is_alive():
            self.producer = "stopped" if self.flag else "failed"

    def is_closed(self) -> bool:
        return self.closed

    def is_alive(self) -> bool:
        return self.producer == "waiting"

    def should_stop(self) -> bool:
        return self.flag

    def request_stop(self, ex: Any = None) -> None:
        if not self.flag:
            self.error = ex[1] if isinstance(ex, tuple) else ex
        self.flag = True

    @contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.request_stop(error)

    def raise_requested_exception(self) -> None:
        if self.error:
            raise self.error

    def join(self, *_: Any, **__: Any) -> None:
        """Only the first call counts: if that one blocks, no later line runs."""
        self.at_join = self.at_join or (self.closed, self.producer)
        self.raise_requested_exception()


@dataclass(repr=False)
class _Use:
    failing: int
    error: Exception
    items: list[int] = field(default_factory=list)

    def __repr__(self) -> str:
        return say(
            "<a function that raises {} at call {}>", type(self.error).__name__, self.failing
        )

    def __call__(self, item: int) -> None:
        self.items.append(item)
        if len(self.items) == self.failing:
            raise self.error


@dataclass(repr=False)
class _Events:
    """Put into words only when shown, so that they compare alike in any language."""

    items: list[int]
    raised: bool
    at_join: tuple[bool, str] | None

    def __repr__(self) -> str:
        raised = say("the error was raised") if self.raised else say("no error was raised")
        joined = say("there was no join")
        if self.at_join:
            queue = say("closed") if self.at_join[0] else say("open")
            ends = {"stopped": say("had stopped"), "failed": say("had failed with CancelledError")}
            producer = ends.get(self.at_join[1], say("was still waiting"))
            joined = say("at the join, the queue was {} and the producer {}", queue, producer)
        return say("items {} were used; {}; {}", self.items, raised, joined)


def imitation_pipeline(count: int, failing: int, error: type[Exception] = OSError) -> tuple:
    """The arguments of `consume`. Call number `failing` of `use` raises `error`."""
    imitation = _Imitation()
    return imitation, imitation, [imitation], _Use(failing, error("`use` failed")), count


def consume_and_watch(consume: Callable, *arguments: Any) -> _Events:
    imitation, _, _, use, _ = arguments
    raised = False
    try:
        consume(*arguments)
    except Exception as error:
        if use.error not in (error, error.__cause__):
            raise
        raised = True
    return _Events(use.items, raised, imitation.at_join)
