"""Checks for lesson 13. Reading on gives the answers away."""

from collections.abc import Callable
from itertools import product

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, softmax


def _best(offers: np.ndarray, beam: int) -> tuple[np.ndarray, np.ndarray]:
    rows, tokens = zip(*sorted(np.ndindex(offers.shape), key=lambda at: -offers[at]), strict=True)
    return np.array(rows[:beam]), np.array(tokens[:beam])


def _append(written: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    return np.column_stack([written, tokens])


def _share(leads: np.ndarray, counts: Callable[[int, int], bool]) -> float:
    totals = [np.dot(signs, leads) for signs in product([1, -1], repeat=len(leads))]
    return float(np.mean([counts(total, leads.sum()) for total in totals]))


EXERCISES = {
    "best_offers": Exercise(
        inputs=lambda r: (-r.random(3), np.log(softmax(r.normal(size=(3, 7)))), r.integers(3, 6)),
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
        reference=lambda w, states, parents, tokens: (_append(w[parents], tokens), states[parents]),
        planted=lambda w, states, parents, tokens: (_append(w[parents], tokens), states),
        mistakes={
            "The states are right. But `tokens` is in the new order already, so leave it so.": (
                lambda w, states, parents, tokens: (_append(w, tokens)[parents], states[parents])
            ),
            "Now no row follows its parent. Both the ids and the states have to.": (
                lambda w, states, parents, tokens: (_append(w, tokens), states)
            ),
        },
    ),
    "expected_scores": Exercise(
        inputs=lambda r: (100 * r.random((4, 4)), -5 - 3 * r.random(4)),
        reference=lambda scores, totals: scores @ softmax(totals),
        mistakes={
            "The beam holds only part of the probability. Scale the weights to add up to 1.": (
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
        },
    ),
    "swap_test": Exercise(
        inputs=lambda r: (r.integers(-6, 7, r.integers(4, 8)),),
        reference=lambda leads: _share(leads, lambda total, real: abs(total) >= abs(real)),
        mistakes={
            "Ties count too: the real outcome is one of the ways, so p is never 0.": (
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
