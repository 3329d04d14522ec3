"""How long a run is, and roughly how much time and memory it takes."""

import math
from dataclasses import dataclass

import numpy as np
import psutil
from numpy.typing import NDArray

from course_lib.planning.architectures import least_weights
from course_lib.planning.configs import Config, vocabulary_sizes
from course_lib.planning.recipe import Recipe

_OPERATIONS_PER_SECOND = 100e9  # in training, on the AMD cores that docs/results.md describes
_BYTES_PER_WEIGHT = 16  # the weight, its gradient and Adam's two moments, all float32


@dataclass(frozen=True)
class Workload:
    steps: int
    epoch: int  # in steps; 0 if the text does not fill a batch
    batch_tokens: NDArray  # [sides], on average
    too_long: int  # pairs that training leaves out


def workload(recipe: Recipe, lengths: NDArray, limit: int, steps: int | None) -> Workload:
    """`lengths` is [sides, training examples], and `limit` the longest sentence that is kept."""
    if len(lengths) == 2:
        kept = lengths.max(axis=0) <= limit  # [pairs]
        too_long = int((~kept).sum())
        epoch = math.ceil(kept.sum() / recipe.batch_size)
        batch_tokens = lengths[:, kept].sum(axis=1) / max(epoch, 1)
    else:
        too_long = 0
        batch_tokens = np.array([recipe.batch_size * recipe.length])
        epoch = int((lengths.sum() - 1) // batch_tokens[0])
    return Workload(steps or recipe.planned_steps(epoch), epoch, batch_tokens, too_long)


def minutes(recipe: Recipe, config: Config, work: Workload) -> float | None:
    """The time of training on two cores, or None if the config does not count its weights."""
    if not least_weights(config):
        return None
    outputs = list(vocabulary_sizes(config).values())[-1]
    if recipe.sampled:
        outputs = min(outputs, 3 * recipe.sampled)
    in_layers = work.batch_tokens @ config.layer_weights()
    in_softmax = work.batch_tokens[-1] * (config.width * outputs)
    operations = 6 * float(in_layers + in_softmax)  # two forwards and four back, for each weight
    if recipe.optimizer == "muon":  # five rounds of three products for each matrix
        operations += 30 * config.width * sum(config.layer_weights())
    return work.steps * operations / _OPERATIONS_PER_SECOND / 60


def too_large_for_memory(config: Config) -> str | None:
    """A message for the user if this machine cannot train the network, or else None."""
    weights = least_weights(config)
    needed, memory = _BYTES_PER_WEIGHT * weights, psutil.virtual_memory().total
    if needed <= memory:
        return None
    return (
        f"Training {weights:,} weights takes over {needed / 1e9:.0f} GB, and this machine "
        f"has {memory / 1e9:.0f}; lower --width or --layers."
    )
