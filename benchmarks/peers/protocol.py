"""How a language model is timed. Every side, ours too, goes through these functions.

A side is a `step(inputs, targets, afresh)` that returns its loss, and a `perplexity(ids)`.
Each result is a line of JSON on standard output.
"""

import argparse
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np

WORDS, WIDTH, ROWS, WINDOW = 10_000, 300, 20, 35  # the book's
TARGET, LIMIT = 108.7, 2400  # validation perplexity; seconds of training
Step = Callable[[np.ndarray, np.ndarray, bool], float]


def windows(
    ids: np.ndarray, rows: int, window: int
) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
    """Endless inputs and targets, and whether they begin an epoch."""
    count = (len(ids) - 1) // (rows * window)
    inputs, targets = (ids[i : i + count * rows * window].reshape(rows, -1) for i in (0, 1))
    for i in itertools.cycle(range(count)):
        span = slice(i * window, (i + 1) * window)
        yield inputs[:, span].copy(), targets[:, span].copy(), i == 0


def rate(step: Step, ids: np.ndarray, steps: int = 8) -> None:
    """For each line on standard input, the tokens a second of a short burst of steps.

    One step before each burst is not timed: it traces, or refills the processor's cache.
    """
    feed = windows(ids, ROWS, WINDOW)
    for _ in sys.stdin:
        step(*next(feed))
        start = time.perf_counter()
        for batch in itertools.islice(feed, steps):
            step(*batch)
        print(steps * ROWS * WINDOW / (time.perf_counter() - start), flush=True)


def race(
    step: Step,
    validate: Callable[[], float],
    ids: np.ndarray,
    shape: tuple[int, int] = (ROWS, WINDOW),
) -> None:
    """Train to the target. The clock counts every step, tracing included, and no validation.

    Validation comes after each epoch, and after each eighth of one once within 10% of the target.
    """
    epoch, seconds, perplexity = (len(ids) - 1) // (shape[0] * shape[1]), 0.0, np.inf
    for number, batch in enumerate(windows(ids, *shape), 1):
        start = time.perf_counter()
        step(*batch)
        seconds += time.perf_counter() - start
        close = perplexity < 1.1 * TARGET and number % epoch % (epoch // 8 + 1) == 0
        if close or number % epoch == 0 or seconds > LIMIT:
            perplexity = validate()
            row = {"epochs": number / epoch, "seconds": seconds, "perplexity": perplexity}
            print(json.dumps({**row, "reached": perplexity <= TARGET}), flush=True)
            if perplexity <= TARGET or seconds > LIMIT:
                return


def serve(argv: list[str], step: Step, perplexity: Callable[[np.ndarray], float]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("work", choices=["rate", "race"])
    parser.add_argument("ids", help="an .npz file with the arrays train and valid")
    args = parser.parse_args(argv)
    train, valid = (np.load(args.ids)[name] for name in ("train", "valid"))
    if args.work == "rate":
        rate(step, train)
    else:
        race(step, lambda: perplexity(valid), train)
