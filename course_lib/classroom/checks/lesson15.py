"""Checks for lesson 15. Reading on gives the answers away."""

from collections.abc import Callable

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _slipped(random: np.random.Generator) -> tuple:
    sources = random.integers(3, 40, 80)
    return sources, np.roll(3 * sources + random.integers(8, size=80), random.integers(-3, 4))


def _shift(sources: np.ndarray, targets: np.ndarray) -> int:
    return max(range(-3, 4), key=lambda k: np.corrcoef(sources, np.roll(targets, -k))[0, 1])


def _id_lists(random: np.random.Generator) -> tuple:
    return [random.integers(500, size=n).tolist() for n in random.integers(2, 6, 12)], int(
        random.integers(2, 10)
    )


def _size(sentences: list[list[int]], wanted: int, rarest: Callable = max) -> int:
    return next(n for n in range(501) if sum(rarest(ids) < n for ids in sentences) >= wanted)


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
    ranges = {"valid_perplexity": (5, 9), "valid_bleu": (20, 30), "test_bleu": (20, 30)}
    scores = ({key: random.uniform(*span) for key, span in ranges.items()} for _ in range(5))
    return ([{"name": name, **trial} for name, trial in zip("abcde", scores, strict=True)],)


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
    "size_for_sentences": Exercise(
        inputs=_id_lists,
        reference=_size,
        mistakes={
            "That is the largest id that is needed. The size is one more.": (
                lambda sentences, wanted: _size(sentences, wanted) - 1
            ),
            "You cover one sentence more than is wanted.": (
                lambda sentences, wanted: _size(sentences, wanted + 1)
            ),
            "A sentence is covered only when its rarest token is.": (
                lambda sentences, wanted: _size(sentences, wanted, min)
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
        reference=_choosing(max, "valid_bleu"),
        planted=_choosing(max, "test_bleu"),
        mistakes={
            "The right set. But a smaller vocabulary flatters perplexity: <unk> is easy.": (
                _choosing(min, "valid_perplexity")
            ),
        },
    ),
}
