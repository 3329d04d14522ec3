"""Checks for lesson 13. This file contains the answers."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from course_lib.classroom.checks.arrays import OVERFLOW, bare_softmax, sizes, small, softmax
from course_lib.classroom.checks.exercise import Exercise


def _best(offers: np.ndarray, beam: int) -> tuple[np.ndarray, np.ndarray]:
    rows, tokens = zip(*sorted(np.ndindex(offers.shape), key=lambda at: -offers[at]), strict=True)
    return np.array(rows[:beam]), np.array(tokens[:beam])


def _other_ties(result: Any, totals: np.ndarray, log_p: np.ndarray, beam: int) -> bool:
    """Offers that tie may come in any order, but none may come twice."""
    offers = dict(np.ndenumerate(totals[:, None] + log_p))
    chosen = list(zip(*result, strict=True))
    best = sorted(offers.values(), reverse=True)[:beam]
    return len(set(chosen)) == beam and [offers[at] for at in chosen] == best


def _tiny_offers(random: np.random.Generator) -> tuple:
    hypotheses, size = sizes(random, 2)
    totals = -random.integers(3, size=hypotheses) - random.choice([0.0, 0.0, 1000.0])
    log_p = random.choice([-1, -2, -3, -np.inf], (hypotheses, size))
    log_p[:, 0] = log_p[:, 0].clip(-4)
    return totals, log_p, int(random.integers(1, np.isfinite(log_p).sum() + 1))


def _tiny_beam(random: np.random.Generator) -> tuple:
    hypotheses, time, width, beam = sizes(random, 4)
    written, states = random.integers(3, 9, (hypotheses, time)), small(random, hypotheses, width)
    return written, states, random.integers(hypotheses, size=beam), random.integers(3, 9, beam)


def _tiny_list(random: np.random.Generator) -> tuple:
    (count,) = sizes(random, 1)
    scores = random.choice([0.0, 20, 50], (count, count))
    np.fill_diagonal(scores, 100)
    return scores, -1 - random.integers(3, size=count) - random.choice([0.0, 0.0, 1000.0])


def _append(written: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    return np.column_stack([written, tokens])


def _share(leads: np.ndarray, counts: Callable[[int, int], bool]) -> float:
    totals = [np.dot(signs, leads) for signs in product([1, -1], repeat=len(leads))]
    return float(np.mean([counts(total, leads.sum()) for total in totals]))


EXERCISES = {
    "best_offers": Exercise(
        inputs=lambda r: (-r.random(3), np.log(softmax(r.normal(size=(3, 7)))), r.integers(3, 6)),
        edges=_tiny_offers,
        also_right=_other_ties,
        reference=lambda totals, log_p, beam: _best(totals[:, None] + log_p, beam),
        mistakes={
            "You ranked the last tokens alone. Add each hypothesis's total so far.": (
                lambda totals, log_p, beam: _best(log_p, beam)
            ),
            "These are logarithms: add them where probabilities would be multiplied.": (
                lambda totals, log_p, beam: _best(totals[:, None] * log_p, beam)
            ),
            "Those are the least likely offers: `argsort` puts the smallest first.": (
                lambda totals, log_p, beam: _best(-totals[:, None] - log_p, beam)
            ),
            "Return the parents first, and then the tokens.": (
                lambda totals, log_p, beam: _best(totals[:, None] + log_p, beam)[::-1]
            ),
        },
    ),
    "move_beam": Exercise(
        inputs=lambda r: (
            r.integers(3, 50, (4, 3)),
            r.normal(size=(4, 5)),
            r.integers(4, size=4),
            r.integers(3, 50, 4),
        ),
        edges=_tiny_beam,
        reference=lambda w, states, parents, tokens: (_append(w[parents], tokens), states[parents]),
        planted=lambda w, states, parents, tokens: (_append(w[parents], tokens), states),
        mistakes={
            "`states` is right now. But `tokens` is already in the new order: do not move it.": (
                lambda w, states, parents, tokens: (_append(w, tokens)[parents], states[parents])
            ),
            "Now no row follows its parent. The rows of `written` and `states` both must.": (
                lambda w, states, parents, tokens: (_append(w, tokens), states)
            ),
        },
    ),
    "expected_scores": Exercise(
        inputs=lambda r: (100 * r.random((4, 4)), -5 - 3 * r.random(4)),
        edges=_tiny_list,
        cases={"totals that are far apart": (100 * np.eye(2), np.array([-1.0, -1000]))},
        reference=lambda scores, totals: scores @ softmax(totals),
        mistakes={
            "The list holds only part of the probability. Scale the probabilities to sum to 1.": (
                lambda scores, totals: scores @ np.exp(totals)
            ),
            "`totals` holds logarithms. Turn them into probabilities first.": (
                lambda scores, totals: scores @ totals / totals.sum()
            ),
            "You averaged over the outputs. Average each row, over the references.": (
                lambda scores, totals: softmax(totals) @ scores
            ),
            "A likely hypothesis should count for more than an unlikely one.": (
                lambda scores, totals: scores.mean(1)
            ),
            OVERFLOW: lambda scores, totals: scores @ bare_softmax(totals),
        },
    ),
    "swap_test": Exercise(
        inputs=lambda r: (r.integers(-6, 7, r.integers(4, 8)),),
        edges=lambda r: (r.integers(-2, 3, r.integers(1, 5)),),
        reference=lambda leads: _share(leads, lambda total, real: abs(total) >= abs(real)),
        mistakes={
            "Ties count too: the real outcome is one of the ways, so the p-value is never 0.": (
                lambda leads: _share(leads, lambda total, real: abs(total) > abs(real))
            ),
            "A lead as large in the other direction counts too. Compare absolute values.": (
                lambda leads: _share(leads, lambda total, real: total >= real)
            ),
            "Take the absolute value of each sum, as well as that of the real one.": (
                lambda leads: _share(leads, lambda total, real: total >= abs(real))
            ),
        },
    ),
}
