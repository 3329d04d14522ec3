"""Checks for lesson 13. This file contains the answers.

Each exercise has a reference, and functions that make common mistakes. Their docstrings are hints.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib.classroom.checks.arrays import OVERFLOW, bare_softmax, sizes, small, softmax
from course_lib.classroom.checks.exercise import Exercise, with_hints

EXERCISES: dict[str, Exercise] = {}


def highest_entries(offers: NDArray, beam: int) -> tuple[NDArray, NDArray]:
    """The rows and the columns of the `beam` highest entries, the highest first."""
    places = sorted(np.ndindex(offers.shape), key=lambda place: -offers[place])
    rows, columns = np.array(places[:beam]).T
    return rows, columns


def best_offers(totals: NDArray, log_p: NDArray, beam: int) -> tuple:
    return highest_entries(totals[:, None] + log_p, beam)


def ignores_totals(totals: NDArray, log_p: NDArray, beam: int) -> tuple:
    """You ranked the last tokens alone. Add each hypothesis's total so far."""
    return highest_entries(log_p, beam)


def multiplies(totals: NDArray, log_p: NDArray, beam: int) -> tuple:
    """These are logarithms: add them where probabilities would be multiplied."""
    return highest_entries(totals[:, None] * log_p, beam)


def worst_offers(totals: NDArray, log_p: NDArray, beam: int) -> tuple:
    """Those are the least likely offers: `argsort` puts the smallest first."""
    return best_offers(-totals, -log_p, beam)


def tokens_first(totals: NDArray, log_p: NDArray, beam: int) -> tuple:
    """Return the parents first, and then the tokens."""
    parents, tokens = best_offers(totals, log_p, beam)
    return tokens, parents


def are_as_good(result: Sequence[NDArray], totals: NDArray, log_p: NDArray, beam: int) -> bool:
    """Offers that tie may come in any order, but none may come twice."""
    offers = dict(np.ndenumerate(totals[:, None] + log_p))
    chosen = list(zip(*result, strict=True))
    best = sorted(offers.values(), reverse=True)[:beam]
    return len(set(chosen)) == beam and [offers[place] for place in chosen] == best


def draw_offers(random: Generator) -> tuple:
    return -random.random(3), np.log(softmax(random.normal(size=(3, 7)))), random.integers(3, 6)


def draw_tiny_offers(random: Generator) -> tuple:
    hypotheses, size = sizes(random, 2)
    totals = -random.integers(3, size=hypotheses) - random.choice([0.0, 0.0, 1000.0])
    log_p = random.choice([-1, -2, -3, -np.inf], (hypotheses, size))
    log_p[:, 0] = log_p[:, 0].clip(-4)  # every hypothesis can be continued
    return totals, log_p, int(random.integers(1, np.isfinite(log_p).sum() + 1))


EXERCISES["best_offers"] = Exercise(
    inputs=draw_offers,
    edges=draw_tiny_offers,
    also_right=are_as_good,
    reference=best_offers,
    mistakes=with_hints(ignores_totals, multiplies, worst_offers, tokens_first),
)


def move_beam(written: NDArray, states: NDArray, parents: NDArray, tokens: NDArray) -> tuple:
    rows = [[*written[parent], token] for parent, token in zip(parents, tokens, strict=True)]
    return np.array(rows), np.array([states[parent] for parent in parents])


def states_stay(written: NDArray, states: NDArray, parents: NDArray, tokens: NDArray) -> tuple:
    return np.column_stack([written[parents], tokens]), states


def tokens_move(written: NDArray, states: NDArray, parents: NDArray, tokens: NDArray) -> tuple:
    """`states` is right now. But `tokens` is already in the new order: do not move it."""
    return np.column_stack([written, tokens])[parents], states[parents]


def nothing_moves(written: NDArray, states: NDArray, parents: NDArray, tokens: NDArray) -> tuple:
    """Now no row follows its parent. The rows of `written` and `states` both must."""
    return np.column_stack([written, tokens]), states


def draw_beam(random: Generator) -> tuple:
    written, states = random.integers(3, 50, (4, 3)), random.normal(size=(4, 5))
    return written, states, random.integers(4, size=4), random.integers(3, 50, 4)


def draw_tiny_beam(random: Generator) -> tuple:
    hypotheses, time, width, beam = sizes(random, 4)
    written, states = random.integers(3, 9, (hypotheses, time)), small(random, hypotheses, width)
    return written, states, random.integers(hypotheses, size=beam), random.integers(3, 9, beam)


EXERCISES["move_beam"] = Exercise(
    inputs=draw_beam,
    edges=draw_tiny_beam,
    reference=move_beam,
    planted=states_stay,
    mistakes=with_hints(tokens_move, nothing_moves),
)


def expected_scores(scores: NDArray, totals: NDArray) -> NDArray:
    chances = np.exp(totals - np.logaddexp.reduce(totals))
    return np.average(scores, axis=1, weights=chances)


def not_normalised(scores: NDArray, totals: NDArray) -> NDArray:
    """The list holds only part of the probability. Scale the probabilities to sum to 1."""
    return scores @ np.exp(totals)


def weighs_by_logarithms(scores: NDArray, totals: NDArray) -> NDArray:
    """`totals` holds logarithms. Turn them into probabilities first."""
    return scores @ totals / totals.sum()


def averages_columns(scores: NDArray, totals: NDArray) -> NDArray:
    """You averaged over the outputs. Average each row, over the references."""
    return expected_scores(scores.T, totals)


def unweighted(scores: NDArray, totals: NDArray) -> NDArray:
    """A likely hypothesis should count for more than an unlikely one."""
    return scores.mean(1)


def overflows(scores: NDArray, totals: NDArray) -> NDArray:
    return scores @ bare_softmax(totals)


def draw_tiny_list(random: Generator) -> tuple:
    (count,) = sizes(random, 1)
    scores = random.choice([0.0, 20, 50], (count, count))
    np.fill_diagonal(scores, 100)
    return scores, -1 - random.integers(3, size=count) - random.choice([0.0, 0.0, 1000.0])


EXERCISES["expected_scores"] = Exercise(
    inputs=lambda random: (100 * random.random((4, 4)), -5 - 3 * random.random(4)),
    edges=draw_tiny_list,
    cases={"totals that are far apart": (100 * np.eye(2), np.array([-1.0, -1000]))},
    reference=expected_scores,
    mistakes={
        **with_hints(not_normalised, weighs_by_logarithms, averages_columns, unweighted),
        OVERFLOW: overflows,
    },
)


def possible_sums(leads: NDArray) -> NDArray:
    """The sum of the leads, for each way of choosing their signs."""
    sums = np.zeros(1, int)
    for lead in leads:
        sums = np.concatenate([sums + lead, sums - lead])
    return sums


def swap_test(leads: NDArray) -> float:
    return float(np.mean(abs(possible_sums(leads)) >= abs(leads.sum())))


def leaves_out_ties(leads: NDArray) -> float:
    """Ties count too: the real outcome is one of the ways, so the p-value is never 0."""
    return float(np.mean(abs(possible_sums(leads)) > abs(leads.sum())))


def one_sided(leads: NDArray) -> float:
    """A lead as large in the other direction counts too. Compare absolute values."""
    return float(np.mean(possible_sums(leads) >= leads.sum()))


def one_absolute_value(leads: NDArray) -> float:
    """Take the absolute value of each sum, as well as that of the real one."""
    return float(np.mean(possible_sums(leads) >= abs(leads.sum())))


EXERCISES["swap_test"] = Exercise(
    inputs=lambda random: (random.integers(-6, 7, random.integers(4, 8)),),
    edges=lambda random: (random.integers(-2, 3, random.integers(1, 5)),),
    reference=swap_test,
    mistakes=with_hints(leaves_out_ties, one_sided, one_absolute_value),
)
