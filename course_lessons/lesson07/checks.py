"""Checks for lesson 07. This file contains the answers."""

from itertools import takewhile

import numpy as np

from course_lib.classroom.checks.arrays import sizes
from course_lib.classroom.checks.exercise import Exercise

_WORDS = ["a", "b", "c", "d", "e", "f", "g"]


def _corpus(random: np.random.Generator) -> tuple:
    sentences = [random.choice(_WORDS, random.integers(1, 9)).tolist() for _ in range(12)]
    return sentences, set(random.choice(_WORDS, 5, replace=False).tolist())


def _counts(random: np.random.Generator) -> tuple:
    """The total is a power of two, so that a share can fall exactly on a boundary."""
    counts = 1 + random.multinomial(56, random.dirichlet(np.ones(8)))
    return counts.tolist(), int(random.integers(20, 65)) / 64


def _size(counts: list[int], share: float) -> int:
    return next(n for n in range(len(counts) + 1) if sum(counts[:n]) >= share * sum(counts))


def _padded_ids(random: np.random.Generator) -> tuple:
    rows = [[*random.choice([0, 3, 4, 5], length), 2] for length in random.permutation(6)[:4]]
    return (np.array([row + [0] * (6 - len(row)) for row in rows]),)


def _mask(ids: np.ndarray, extra: int = 1) -> np.ndarray:
    lengths = [len(list(takewhile(lambda i: i != 2, row))) + extra for row in ids]
    return (np.arange(ids.shape[1]) < np.array(lengths)[:, None]).astype(float)


def _splits(random: np.random.Generator) -> tuple:
    pairs = [(f"en {random.integers(9)}", f"zh {random.integers(9)}") for _ in range(14)]
    return pairs[:9], pairs[9:]


def _without(train: list, test: list, sides: tuple[int, ...]) -> list:
    return [pair for pair in train if all(pair[s] != held[s] for held in test for s in sides)]


def _tiny_corpus(random: np.random.Generator) -> tuple:
    words = ["a", "A", "ab"]
    lengths = random.integers(4, size=random.integers(1, 4))
    known = {word for word in words if random.random() < 0.6}
    return [random.choice(words, length).tolist() for length in lengths], known


def _tiny_counts(random: np.random.Generator) -> tuple:
    """The total is 8, and a share falls either on a boundary or halfway between two."""
    (tokens,) = sizes(random, 1, most=4)
    counts = 1 + random.multinomial(8 - tokens, np.ones(tokens) / tokens)
    return counts.tolist(), int(random.integers(1, 17)) / 16


def _tiny_ids(random: np.random.Generator) -> tuple:
    batch, time = sizes(random, 2, most=4)
    rows = [[*random.choice([0, 3], words), 2] for words in random.integers(time, size=batch)]
    return (np.array([row + [0] * (time - len(row)) for row in rows]),)


def _tiny_splits(random: np.random.Generator) -> tuple:
    texts = ["Go", "go", "Go.", "Go on"]
    pairs = [tuple(pair) for pair in random.choice(texts, (6, 2)).tolist()]
    return pairs[: random.integers(1, 4)], pairs[3 : random.integers(3, 7)]


EXERCISES = {
    "spoiled_share": Exercise(
        inputs=_corpus,
        edges=_tiny_corpus,
        cases={"a repeated sentence": ([["a"], ["a"], ["b"]], {"b"})},
        reference=lambda rows, known: np.mean([not set(row) <= known for row in rows]),
        mistakes={
            "That is the share of tokens. Count each sentence once.": (
                lambda rows, known: np.mean([word not in known for row in rows for word in row])
            ),
            "That is a percentage. Return a fraction, from 0 to 1.": (
                lambda rows, known: 100 * np.mean([not set(row) <= known for row in rows])
            ),
            "That is the share of sentences with no out-of-vocabulary token.": (
                lambda rows, known: np.mean([set(row) <= known for row in rows])
            ),
        },
    ),
    "size_for_coverage": Exercise(
        inputs=_counts,
        edges=_tiny_counts,
        cases={"the exercise's own example": ([1, 6, 3], 0.8)},
        reference=lambda counts, share: _size(sorted(counts, reverse=True), share),
        mistakes={
            "You returned the last token's index, which counts from 0. The size is one more.": (
                lambda counts, share: _size(sorted(counts, reverse=True), share) - 1
            ),
            "Covering exactly `share` is enough: use >=, not >.": (
                lambda c, share: 1 + np.sum(np.cumsum(sorted(c)[::-1]) <= sum(c) * share)
            ),
            "The counts come in any order. Take the commonest first.": _size,
            "You took the rarest tokens first.": lambda counts, share: _size(sorted(counts), share),
        },
    ),
    "mask_of": Exercise(
        inputs=_padded_ids,
        edges=_tiny_ids,
        reference=_mask,
        planted=lambda ids: ids != 0,
        mistakes={
            "Counting the non-zero ids misses each <unk>. Find the <eos> instead.": (
                lambda ids: np.arange(ids.shape[1]) < (ids != 0).sum(1, keepdims=True)
            ),
            "Your mask hides <eos>. It is a real token: a model must learn to predict it.": (
                lambda ids: _mask(ids, extra=0)
            ),
        },
    ),
    "decontaminate": Exercise(
        inputs=_splits,
        edges=_tiny_splits,
        cases={"a repeated training pair": ([("a", "b"), ("a", "b")], [("c", "d")])},
        reference=lambda train, test: _without(train, test, (0, 1)),
        mistakes={
            "You removed only whole pairs. One shared side is already a leak.": (
                lambda train, test: [pair for pair in train if pair not in test]
            ),
            "You compared only sources. A shared target leaks too.": (
                lambda train, test: _without(train, test, (0,))
            ),
        },
    ),
}
