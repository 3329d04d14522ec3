"""A neural cache (Grave, Joulin and Usunier, 2017).

A token that followed a similar context a little earlier in the text is likely to come again.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Window(NamedTuple):
    """A stretch of text as a language model read it."""

    features: np.ndarray  # [time, width], from which each target was predicted
    targets: np.ndarray  # [time]
    losses: np.ndarray  # [time]: -ln p of each target


def perplexities(
    windows: Iterable[Window], size: int = 2000, sharpness: float = 10.0, share: float = 0.15
) -> tuple[float, float]:
    """Return the text's perplexity without the cache, and with it.

    The cache's `share` of each prediction is a vote of the last `size` targets. A target's vote is
    exp(`sharpness` times the cosine of its features and the present ones). The paper has a dot
    product; a cosine lets one setting suit models of any width and scale.
    The defaults were chosen on PTB's validation text.
    """
    plain_loss, cached_loss, count = 0.0, 0.0, 0
    keys = tokens = np.empty(0)  # the cache: features of length 1, and the target of each
    for features, targets, losses in windows:
        queries = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
        keys = np.concatenate([keys[-size:], queries]) if count else queries
        tokens = np.concatenate([tokens[-size:], targets]) if count else targets

        positions = np.arange(len(tokens))
        age = positions[-len(targets) :, None] - positions  # [time, cache]
        votes = np.exp(sharpness * (queries @ keys.T - 1)) * ((age > 0) & (age <= size))
        all_votes = votes.sum(axis=1)
        right_votes = np.sum(votes * (tokens == targets[:, None]), axis=1)
        model_p = np.exp(-losses.astype(float))
        # The first target has an empty cache, and keeps the model's probability.
        cache_p = np.divide(right_votes, all_votes, out=model_p.copy(), where=all_votes > 0)

        plain_loss += losses.sum(dtype=float)
        cached_loss -= np.log((1 - share) * model_p + share * cache_p).sum()
        count += len(targets)
    return float(np.exp(plain_loss / count)), float(np.exp(cached_loss / count))
