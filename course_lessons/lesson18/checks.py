"""Checks for lesson 18. This file contains the answers."""

from functools import partial

import numpy as np

from course_lib.classroom.checks.arrays import OVERFLOW, bare_softmax, sizes, small, softmax
from course_lib.classroom.checks.exercise import Exercise, faulty


def _rotate(x: np.ndarray, start: int, fault: str = "") -> np.ndarray:
    (time, width), turned = x.shape, np.zeros(x.shape)
    for t in range(time):
        position = t if fault == "start" else start + t
        for i in range(width // 2):
            angle = position * 10_000 ** (-(1 if fault == "exponent" else 2) * i / width)
            pair = [i, width // 2 + i] if fault == "halves" else [2 * i, 2 * i + 1]
            z = complex(*x[t, pair]) * np.exp((-1j if fault == "sign" else 1j) * angle)
            turned[t, pair] = z.real, z.imag
    return turned


def _attend(
    queries: np.ndarray, keys: np.ndarray, values: np.ndarray, fault: str = ""
) -> np.ndarray:
    corner = fault == "corner" or (fault == "several" and len(queries) > 1)
    past, rows = 0 if corner else len(keys) - len(queries), []
    to_weights = bare_softmax if fault == "overflow" else softmax
    for t, query in enumerate(queries):
        last = {"none": len(keys), "itself": max(1, past + t)}.get(fault, past + t + 1)
        seen = slice(past if fault == "new" else 0, last)
        rows.append(to_weights(keys[seen] @ query / len(query) ** 0.5) @ values[seen])
    return np.array(rows)


def _ordinary_attention(random: np.random.Generator) -> tuple:
    time, source = random.choice([1, 3, 4]), random.integers(5, 8)
    return random.normal(size=(time, 4)), *random.normal(size=(2, source, 4))


def _tiny_attention(random: np.random.Generator) -> tuple:
    time, past, width = sizes(random, 3)
    return small(random, time, width), *small(random, 2, time + past - 1, width)


def _tokens(memory: int, layers: int, groups: int, head_width: int, fault: str = "") -> float:
    cost = (1 if fault == "values" else 2) * layers * groups * head_width
    cost *= 4 if fault == "float32" else 2
    return memory / cost if fault == "fraction" else memory // cost


def _nucleus(p: np.ndarray, top_p: float, fault: str = "") -> np.ndarray:
    if fault == "rounding" and np.cumsum(-np.sort(-p))[-1] < top_p:
        return np.eye(len(p))[p.argmax()]
    kept = np.zeros(len(p))
    for token in np.argsort(-p):
        if fault == "short" and kept.any() and kept.sum() + p[token] > top_p:
            break
        kept[token] = p[token]
        if kept.sum() > top_p or (kept.sum() == top_p and fault != "equal"):
            break
    kept = -np.sort(-kept) if fault == "sorted" else kept
    return kept if fault == "sum" else kept / kept.sum()


EXERCISES = {
    "rotate_neighbours": Exercise(
        inputs=lambda r: (r.normal(size=(3, 8)), int(r.integers(1, 20))),
        edges=lambda r: (small(r, *np.multiply(sizes(r, 2), [1, 2])), int(r.integers(3))),
        reference=_rotate,
        mistakes=faulty(
            _rotate,
            {
                "halves": "That pairs the two halves, as `rotate` does. Pair neighbouring entries.",
                "start": "The first row is at position `start`.",
                "sign": "Your pairs turn in the other direction. Check the signs of the sines.",
                "exponent": "Check the frequencies: the exponent is -2i / width.",
            },
        ),
    ),
    "cached_attention": Exercise(
        inputs=_ordinary_attention,
        edges=_tiny_attention,
        cases={
            "large scores for one query": (
                np.array([[1.0], [1000.0]]),
                np.array([[1.0], [2.0], [3.0]]),
                np.array([[4.0], [5.0], [6.0]]),
            )
        },
        reference=_attend,
        planted=partial(_attend, fault="corner"),
        mistakes=faulty(
            _attend,
            {
                "none": "With several new positions, an earlier one now sees a later one.",
                "several": "That is right for one new position, but there may be several.",
                "itself": "A position may see its own key.",
                "new": "The new positions see each other, but they must see the cache too.",
                "overflow": OVERFLOW,
            },
        ),
    ),
    "tokens_that_fit": Exercise(
        inputs=lambda r: (int(r.integers(10**7, 10**8)), *r.integers(2, 9, 3).tolist()),
        edges=lambda r: (4 * int(r.integers(12)), *sizes(r, 3, most=2)),
        reference=_tokens,
        mistakes=faulty(
            _tokens,
            {
                "values": "That is double the answer. Count a key and a value, two bytes a number.",
                "float32": "Your answer is half the right one. Each number takes two bytes.",
                "fraction": "Round down to a whole number of tokens.",
            },
        ),
    ),
    "nucleus": Exercise(
        inputs=lambda r: (softmax(r.normal(size=8)), float(r.uniform(0.5, 0.95))),
        edges=lambda r: (softmax(r.normal(size=sizes(r, 1))), float(r.choice([0.01, 0.6, 1.0]))),
        cases={"a total of exactly top_p": (np.array([0.25, 0.5, 0.1875, 0.0625]), 0.75)},
        reference=_nucleus,
        mistakes=faulty(
            _nucleus,
            {
                "short": "You stop one token too early. Keep the one that crosses the threshold.",
                "sum": "The probabilities that are left must add up to 1.",
                "sorted": "Return the probabilities in the tokens' own order.",
                "equal": "A total of exactly `top_p` is enough.",
                "rounding": "Rounding can leave every total just under 1. Then keep all tokens.",
            },
        ),
    ),
}
