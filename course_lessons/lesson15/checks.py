"""Checks for lesson 15. This file contains the answers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.classroom.checks.arrays import sizes
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.comparing import same
from course_lib.classroom.checks.exercise import Exercise

_TEST_DECIDES = "When validation scores tie, your choice depends on the test score. It must not."


def _slipped(random: np.random.Generator) -> tuple:
    sources = random.integers(3, 40, 80)
    return sources, np.roll(3 * sources + random.integers(8, size=80), random.integers(-3, 4))


def _short_slipped(random: np.random.Generator) -> tuple:
    sources = random.integers(1, 20, 24)
    targets = np.roll(sources, random.integers(-3, 4))
    return (sources, 2 * targets + 1) if random.random() < 0.5 else (3 * sources, targets)


def _shift(sources: np.ndarray, targets: np.ndarray) -> int:
    return max(range(-3, 4), key=lambda k: np.corrcoef(sources, np.roll(targets, -k))[0, 1])


def _id_lists(random: np.random.Generator) -> tuple:
    return [random.integers(500, size=n).tolist() for n in random.integers(2, 6, 12)], int(
        random.integers(2, 10)
    )


def _tiny_id_lists(random: np.random.Generator) -> tuple:
    lengths = sizes(random, random.integers(1, 5))
    wanted = int(random.integers(1, len(lengths) + 1))
    return [random.integers(5, size=n).tolist() for n in lengths], wanted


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


def _tiny_trials(random: np.random.Generator) -> tuple:
    def trial(name: str) -> dict:
        return {
            "name": name,
            "valid_perplexity": float(random.integers(5, 8)),
            "valid_bleu": float(random.choice([0, 20, 20.25])),
            "test_bleu": float(random.choice([0, 20, 21])),
        }

    return ([trial(name) for name in "abc"[: random.integers(1, 4)]],)


def _among_best(result: Any, trials: list[dict]) -> bool:
    best = max(trial["valid_bleu"] for trial in trials)
    tied = [trial for trial in trials if trial["valid_bleu"] == best]
    return any(same(result, (trial["name"], trial["test_bleu"])) for trial in tied)


def _choose_twice(answer: Callable, trials: list[dict]) -> Any:
    """Among trials that tie, other test scores must give the same choice."""
    others = [trial | {"test_bleu": 50 - trial["test_bleu"]} for trial in trials]
    result = answer(trials)
    if _among_best(result, trials):
        second = answer(others)
        if _among_best(second, others) and second[0] != result[0]:
            raise Fault(_TEST_DECIDES)
    return result


EXERCISES = {
    "find_shift": Exercise(
        inputs=_slipped,
        edges=_short_slipped,
        reference=_shift,
        mistakes={
            "The sign is wrong: k is positive when the matching target comes later.": (
                lambda sources, targets: -_shift(sources, targets)
            ),
            "That is the index in your list of shifts, not the shift.": (
                lambda sources, targets: _shift(sources, targets) + 3
            ),
        },
    ),
    "size_for_sentences": Exercise(
        inputs=_id_lists,
        edges=_tiny_id_lists,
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
        edges=lambda r: (r.choice(["he", "the", "t", "then"], r.integers(7)).tolist(),),
        cases={
            "tokens that share letters": (["the", "he", "hehe"],),
            "tokens that differ in case": (["The", "the"],),
            "a long run": (list("abcdefghijkl" * 2),),
        },
        reference=_stutters,
        mistakes={
            "You find only a single repeated token.": lambda tokens: _stutters(tokens, 1),
            "You find only short runs. A run can have any length.": lambda tokens: _stutters(
                tokens, 2
            ),
            "A token may occur twice. It counts only if a run is repeated immediately.": (
                lambda tokens: len(set(tokens)) < len(tokens)
            ),
            "You miss a repeated run that ends at the last token.": lambda tokens: _stutters(
                tokens[:-1]
            ),
        },
    ),
    "final_result": Exercise(
        inputs=_trials,
        edges=_tiny_trials,
        run=_choose_twice,
        also_right=_among_best,
        reference=_choosing(max, "valid_bleu"),
        planted=_choosing(max, "test_bleu"),
        mistakes={
            "Perplexities over different vocabularies cannot be compared. Use validation BLEU.": (
                _choosing(min, "valid_perplexity")
            ),
            _TEST_DECIDES: lambda trials: _choosing(max, "valid_bleu")(
                sorted(trials, key=lambda trial: -trial["test_bleu"])
            ),
        },
    ),
}
