"""Beam search over a batch of sentences. It knows nothing of networks, and is all NumPy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# One step of a network. Each row is a hypothesis that has not ended. It takes each row's sentence,
# the row of the last call that it grew from (at first, its sentence), and its last token.
# It returns the log-probabilities and ids of the best next tokens, both [rows, candidates].
Advance = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


class Hypothesis(NamedTuple):
    ids: list[int]  # with `<eos>`, unless the length limit came first
    score: float


def beam_search(
    advance: Advance, max_lengths: list[int], *, beam: int, sos: int, eos: int, alpha: float
) -> list[list[Hypothesis]]:
    """Return up to `beam` hypotheses for each sentence, the best first.

    The beam holds the likeliest hypotheses, ended or not, and the search stops when all of them
    have ended. They are then ranked by log-probability / length ** alpha. An ended hypothesis is
    never computed again, so one long sentence does not slow its batch.
    """
    batch_size = len(max_lengths)
    limits = np.array(max_lengths)[:, None]
    sentences = np.arange(batch_size)[:, None]
    ids = np.full((batch_size, beam, 1), sos)  # [batch, beam, length]
    totals = np.full((batch_size, beam), -np.inf)  # log-probabilities; -inf is an empty place
    totals[:, 0] = 0
    parent_rows = np.repeat(sentences, beam, axis=1)

    for length in range(limits.max()):
        ended = (ids[..., -1] == eos) | (length >= limits)  # [batch, beam]
        live = np.isfinite(totals) & ~ended
        if not live.any():
            break
        log_p, tokens = advance(np.nonzero(live)[0], parent_rows[live], ids[live, -1])

        # A live hypothesis has several candidates. An ended one has one: itself, padded with <eos>.
        candidates = log_p.shape[1]
        candidate_totals = np.full((batch_size, beam, candidates), -np.inf)
        candidate_tokens = np.full((batch_size, beam, candidates), eos)
        candidate_totals[live] = totals[live, None] + log_p
        candidate_tokens[live] = tokens
        candidate_totals[ended, 0] = totals[ended]

        # Each sentence keeps its `beam` best candidates, from whichever hypotheses they come.
        ranking = np.argsort(-candidate_totals.reshape(batch_size, -1), axis=1, kind="stable")
        parents, choices = np.divmod(ranking[:, :beam], candidates)
        totals = candidate_totals[sentences, parents, choices]
        ids = np.dstack([ids[sentences, parents], candidate_tokens[sentences, parents, choices]])
        rows = (np.cumsum(live) - 1).reshape(batch_size, beam)  # in the call to `advance` above
        parent_rows = rows[sentences, parents]

    ids = ids[..., 1:]  # without <sos>
    lengths = np.minimum((ids != eos).sum(axis=2) + 1, limits)
    scores = totals / lengths**alpha
    return [_ranked(ids[n], lengths[n], scores[n]) for n in range(batch_size)]


def _ranked(ids: np.ndarray, lengths: np.ndarray, scores: np.ndarray) -> list[Hypothesis]:
    """One sentence's beam, best first, without its padding and its empty places."""
    return [
        Hypothesis(ids[place, : lengths[place]].tolist(), float(scores[place]))
        for place in np.argsort(-scores, kind="stable")
        if np.isfinite(scores[place])
    ]
