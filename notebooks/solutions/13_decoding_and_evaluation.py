"""Worked answers for lesson 13."""

from itertools import product

import numpy as np


def best_offers(totals, log_p, beam):
    offers = totals[:, None] + log_p  # [hypotheses, vocabulary]
    best = np.argsort(-offers.ravel())[:beam]
    return np.divmod(best, log_p.shape[1])  # a flat index is row * vocabulary + column


def move_beam(written, states, parents, tokens):
    # The states stayed in their old rows, so a hypothesis went on from another one's past.
    return np.column_stack([written[parents], tokens]), states[parents]


def expected_scores(scores, totals):
    weights = np.exp(totals - totals.max())
    return scores @ weights / weights.sum()


def swap_test(leads):
    signs = np.array(list(product([1, -1], repeat=len(leads))))  # [ways, sentences]
    return np.mean(abs(signs @ leads) >= abs(leads.sum()))
