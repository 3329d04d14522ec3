"""Checks for lesson 16. This file contains the answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from course_lib.classroom.checks.exercise import Exercise

_TEXTS = [" tea", "茶 tea 茶", "café é", "🍵🍵 ok"]


def _merge(tokens: Sequence, pair: tuple, new: Any) -> list:
    if tuple(tokens[:2]) == pair:
        return [new, *_merge(tokens[2:], pair, new)]
    return [tokens[0], *_merge(tokens[1:], pair, new)] if tokens else []


def _word(random: np.random.Generator, tokens: Sequence[str], most: int) -> tuple:
    return tuple(random.choice(list(tokens), random.integers(1, most + 1)).tolist())


def _corpus(random: np.random.Generator, words: int = 8, most: int = 8) -> tuple:
    tokens = ["a", "a", "b", "ab"]
    counts = {_word(random, tokens, most): int(random.integers(1, 6)) for _ in range(words)}
    return counts, ("a", str(random.choice(["a", "b"])))


def _saved(word_counts: dict, pair: tuple) -> int:
    return sum(n * (len(word) - len(_merge(word, pair, None))) for word, n in word_counts.items())


def _word_and_merges(random: np.random.Generator, most: int = 12, count: int = 6) -> tuple:
    """As in a learnt list, a merge joins tokens that exist already, and makes a new one."""
    tokens, merges = list("abc"), []
    for _ in range(count):
        pair = tuple(random.choice(tokens[:5], 2).tolist())
        if "".join(pair) not in tokens:
            tokens.append("".join(pair))
            merges.append(pair)
    return _word(random, "abc", most), merges


def _in_order(tokens: Sequence, merges: list) -> tuple:
    for pair in merges:
        tokens = _merge(tokens, pair, "".join(pair))
    return tuple(tokens)


def _leftmost(tokens: tuple, merges: list) -> tuple:
    for i, pair in enumerate(pairwise(tokens)):
        if pair in merges:
            return _leftmost((*tokens[:i], "".join(pair), *tokens[i + 2 :]), merges)
    return tokens


def _learn(ids: list, how_many: int, order: Callable = sorted, first: int = 256) -> tuple:
    merges: list[tuple] = []
    while len(merges) < how_many and (counts := Counter(pairwise(ids))):
        merges.append(max(order(counts), key=counts.__getitem__))
        ids = _merge(ids, merges[-1], first + len(merges) - 1)
    return merges, ids


def _encoded(random: np.random.Generator, words: int = 4) -> tuple:
    """Sometimes the last byte is lost, as when a model stops in the middle of a character."""
    data = list("".join(random.choice(_TEXTS, words)).encode())
    merges, ids = _learn(data[: len(data) - random.integers(2)], int(random.integers(3 * words)))
    return ids, merges


def _spell(ids: Sequence[int], merges: list) -> bytes:
    return b"".join(bytes([i]) if i < 256 else _spell(merges[i - 256], merges) for i in ids)


def _word_and_tokens(random: np.random.Generator, most: int = 10, count: int = 12) -> tuple:
    tokens = ["".join(_word(random, "ab", 3)) for _ in range(count)]
    log_p = {token: -float(random.integers(1, 17)) / 2 for token in tokens}
    return "".join(_word(random, "ab", most)), log_p


def _score(word: str, log_p: dict, combine: Callable = max, greedy: bool = False) -> float:
    starts = sorted((token for token in log_p if word.startswith(token)), key=len)
    scores = [
        log_p[token] + _score(word[len(token) :], log_p, combine, greedy)
        for token in (starts[-1:] if greedy else starts)
    ]
    return float(combine(scores)) if scores else -np.inf if word else 0.0


EXERCISES = {
    "tokens_saved": Exercise(
        inputs=_corpus,
        edges=partial(_corpus, words=1, most=4),
        reference=_saved,
        mistakes={
            "That is the pair's count. A token that was merged cannot begin the next pair.": (
                lambda words, pair: sum(n * [*pairwise(w)].count(pair) for w, n in words.items())
            ),
            "You count each distinct word once. Multiply by the number of times that it occurs.": (
                lambda words, pair: _saved(dict.fromkeys(words, 1), pair)
            ),
        },
    ),
    "apply_merges": Exercise(
        inputs=_word_and_merges,
        edges=partial(_word_and_merges, most=4, count=3),
        cases={
            "the exercise's own example": (tuple("abc"), [("b", "c"), ("a", "b")]),
            "a pair that overlaps itself": (tuple("aaa"), [("a", "a")]),
        },
        reference=_in_order,
        planted=_leftmost,
        mistakes={
            "You apply the last merge first. The merge that was learnt first comes first.": (
                lambda tokens, merges: _in_order(tokens, merges[::-1])
            ),
        },
    ),
    "learn_on_ids": Exercise(
        inputs=lambda r: (r.integers(97, 100, 30).tolist(), int(r.integers(2, 7))),
        edges=lambda r: (r.choice([0, 255], r.integers(6)).tolist(), int(r.integers(4))),
        reference=_learn,
        mistakes={
            "Among equal counts, you take the pair that occurs first. Take the smallest.": (
                partial(_learn, order=list)
            ),
            "Your new ids start at 257. The first merge makes 256.": partial(_learn, first=257),
        },
    ),
    "decode_ids": Exercise(
        inputs=_encoded,
        edges=partial(_encoded, words=1),
        cases={"no ids": ([], []), "half a character": ([97, 256], [(232, 140)])},
        reference=lambda ids, merges: _spell(ids, merges).decode(errors="ignore"),
        mistakes={
            "You decode each token alone. Join all the bytes first.": (
                lambda ids, merges: "".join(
                    _spell([i], merges).decode(errors="ignore") for i in ids
                )
            ),
            "You make each byte a character. A character may have up to four bytes.": (
                lambda ids, merges: _spell(ids, merges).decode("latin-1")
            ),
        },
    ),
    "best_score": Exercise(
        inputs=_word_and_tokens,
        edges=partial(_word_and_tokens, most=3, count=4),
        cases={"a long token": ("abababab", {"a": -2.0, "b": -2.0, "abababab": -9.0})},
        reference=_score,
        mistakes={
            "You always take the longest token. A shorter one can lead to a better cut.": (
                partial(_score, greedy=True)
            ),
            "That is the total probability of all cuts. Take the maximum, not the sum.": (
                partial(_score, combine=np.logaddexp.reduce)
            ),
        },
    ),
}
