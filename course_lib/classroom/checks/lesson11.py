"""Checks for lesson 11. Reading on gives the answers away."""

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, random_mask, softmax


def _padded(random: np.random.Generator) -> tuple:
    mask = random_mask(random, 4, 7)
    ids = random.choice([0, 3, 4, 5, 6, 7], mask.shape)  # 0 is <unk> here, as well as padding
    ids[range(len(ids)), mask.sum(1).astype(int) - 1] = 2
    return ids * mask.astype(int), mask


def _with_sos(random: np.random.Generator) -> tuple:
    ids, mask = (np.pad(array, [(0, 0), (1, 0)], constant_values=1) for array in _padded(random))
    return ids, mask


def _reverse(ids: np.ndarray, mask: np.ndarray, keep: int = 1) -> np.ndarray:
    for row, length in zip(ids, mask.sum(1).astype(int), strict=True):
        row[: length - keep] = row[: length - keep][::-1].copy()
    return ids


def _chosen(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, target[..., None], -1)[..., 0]


def _entropy(right: float, wrong: float, size: int) -> float:
    return -right * np.log(right) - (size - 1) * wrong * np.log(wrong)


EXERCISES = {
    "reverse_words": Exercise(
        inputs=_padded,
        reference=_reverse,
        mistakes={
            "You reversed the padding too, so it now comes first.": lambda ids, mask: ids[:, ::-1],
            "You moved <eos> to the front. It stays last.": lambda ids, mask: _reverse(
                ids, mask, 0
            ),
        },
    ),
    "teacher_forcing": Exercise(
        inputs=_with_sos,
        reference=lambda ids, mask: (ids[:, :-1], ids[:, 1:], mask[:, 1:]),
        planted=lambda ids, mask: (ids[:, :-1], ids[:, 1:], mask[:, :-1]),
        mistakes={
            "Id 0 is <unk> as well as padding, so the ids cannot tell you the mask.": (
                lambda ids, mask: (ids[:, :-1], ids[:, 1:], ids[:, 1:] != 0)
            ),
            "Now the labels equal the inputs, and the decoder would learn to copy.": (
                lambda ids, mask: (ids[:, :-1], ids[:, :-1], mask[:, :-1])
            ),
        },
    ),
    "lowest_loss": Exercise(
        inputs=lambda r: (int(r.integers(3, 30)), r.uniform(0.05, 0.4)),
        reference=lambda size, e: _entropy(1 - e + e / size, e / size, size),
        mistakes={
            "The right token gets its own share of the smoothing too: 1 - e + e / V.": (
                lambda size, e: _entropy(1 - e, e / (size - 1), size)
            ),
            "That is the right token's term alone, unweighted. Sum over the whole vocabulary.": (
                lambda size, e: -np.log(1 - e + e / size)
            ),
            "Only a one-hot target can be matched at a loss of 0.": lambda size, e: 0.0,
        },
    ),
    "log_probabilities": Exercise(
        inputs=lambda r: (r.normal(size=(4, 7, 8)), *_padded(r)),
        reference=lambda z, target, mask: (np.log(_chosen(softmax(z), target)) * mask).sum(1),
        mistakes={
            "That is the mean per token. A sentence's log-probability is the sum.": (
                lambda z, y, mask: (np.log(_chosen(softmax(z), y)) * mask).sum(1) / mask.sum(1)
            ),
            "The padding is in your sum.": (
                lambda z, target, mask: np.log(_chosen(softmax(z), target)).sum(1)
            ),
            "Logits are not log-probabilities until they have been through a softmax.": (
                lambda z, target, mask: (_chosen(z, target) * mask).sum(1)
            ),
            "That is the loss. A log-probability has the opposite sign.": (
                lambda z, target, mask: -(np.log(_chosen(softmax(z), target)) * mask).sum(1)
            ),
        },
    ),
}
