"""Checks for lesson 15. Reading on gives the answers away."""

from collections.abc import Callable

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _slipped(random: np.random.Generator) -> tuple:
    sources = random.integers(3, 40, 80)
    return sources, np.roll(3 * sources + random.integers(8, size=80), random.integers(-3, 4))


def _shift(sources: np.ndarray, targets: np.ndarray) -> int:
    return max(range(-3, 4), key=lambda k: np.corrcoef(sources, np.roll(targets, -k))[0, 1])


def _needed(counts: np.ndarray, share: float) -> int:
    return next(n for n in range(len(counts) + 1) if counts[:n].sum() >= share * counts.sum())


def _size(counts: np.ndarray, share: float) -> int:
    return _needed(np.sort(counts)[::-1], share)


def _sentence(random: np.random.Generator) -> tuple:
    tokens = random.permutation(list("abcdefg")).tolist()
    start, width = random.integers(3), random.choice([1, 2, 4])
    end = start + width
    run, gap = tokens[start:end], ["h"] * (random.random() < 0.4)
    return (tokens[:end] + gap + run + tokens[end:] * (random.random() < 0.5),)


def _stutters(tokens: list[str], widest: int = 99) -> bool:
    spans = ((n, width) for n in range(len(tokens)) for width in range(1, widest + 1))
    return any(tokens[n : n + width] == tokens[n + width : n + 2 * width] for n, width in spans)


def _trials(random: np.random.Generator) -> tuple:
    return (
        [
            {
                "name": name,
                "valid_perplexity": random.uniform(5, 9),
                "test_bleu": random.uniform(20, 30),
            }
            for name in "abcde"
        ],
    )


def _choosing(best: Callable, key: str) -> Callable:
    def final_result(trials: list[dict]) -> tuple:
        chosen = best(trials, key=lambda trial: trial[key])
        return chosen["name"], chosen["test_bleu"]

    return final_result


EXERCISES = {
    "find_shift": Exercise(
        inputs=_slipped,
        reference=_shift,
        mistakes={
            "The sign is wrong: k is positive when the right target is further down.": (
                lambda sources, targets: -_shift(sources, targets)
            ),
            "That is the position in your list of shifts, not the shift.": (
                lambda sources, targets: _shift(sources, targets) + 3
            ),
        },
    ),
    "size_for_coverage": Exercise(
        inputs=lambda r: (1 + 500 // r.integers(1, 60, 40), r.uniform(0.5, 0.95)),
        reference=_size,
        mistakes={
            "Sort the counts first, the largest at the front.": _needed,
            "You start with the rarest.": lambda counts, share: _needed(np.sort(counts), share),
            "That is the position of the last one needed. The size is one more.": (
                lambda counts, share: _size(counts, share) - 1
            ),
        },
    ),
    "stutters": Exercise(
        inputs=_sentence,
        reference=_stutters,
        mistakes={
            "You find only a single repeated token.": lambda tokens: _stutters(tokens, 1),
            "A run can be of any length.": lambda tokens: _stutters(tokens, 2),
            "A word may well come twice. It is a stutter only with nothing in between.": (
                lambda tokens: len(set(tokens)) < len(tokens)
            ),
            "You miss a stutter at the very end.": lambda tokens: _stutters(tokens[:-1]),
        },
    ),
    "final_result": Exercise(
        inputs=_trials,
        reference=_choosing(min, "valid_perplexity"),
        planted=_choosing(max, "test_bleu"),
        mistakes={
            "The right set, but a lower perplexity is better.": _choosing(max, "valid_perplexity"),
        },
    ),
}
