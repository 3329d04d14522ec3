"""Perplexity, always from the totals of a whole text.

Each function here compiles its step once, and returns a function that uses the network's weights
as they are when it is called. Training calls that at every validation.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from course_lib.backend import tf
from course_lib.batching import SentenceBatches, StreamWindows
from course_lib.models.interfaces import LanguageModelProtocol, State, TranslatorProtocol
from course_lib.training.losses import cross_entropy
from course_lib.training.scoring.neural_cache import Window

_IDS, _MASK = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.float32)
PAIR_SIGNATURE = [_IDS, _MASK, _IDS, _MASK]  # the source, then the target


def stream_perplexity(network: LanguageModelProtocol, ids: np.ndarray) -> Callable[[], float]:
    """Return a function that scores `ids` as one stream."""
    read = stream_reader(network, ids)

    def perplexity() -> float:
        loss = sum(window.losses.sum(dtype=float) for window in read())
        return float(np.exp(loss / (len(ids) - 1)))  # the first id is not predicted

    return perplexity


def stream_reader(
    network: LanguageModelProtocol, ids: np.ndarray
) -> Callable[[], Iterator[Window]]:
    """Return a function that reads `ids` window by window, with the state carried throughout."""
    windows = StreamWindows(ids, batch_size=1, window=500, keep_tail=True)

    def read_window(inputs: tf.Tensor, targets: tf.Tensor, state: State) -> tuple:
        features, state = network(inputs, state)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, network.logits(features))
        return features, losses, state

    # Without `partial`, TensorFlow adds up the traces of all readers, and warns of too many.
    step = tf.function(partial(read_window), autograph=False)

    def read() -> Iterator[Window]:
        state = network.zero_state(1)
        for inputs, targets in windows.validation():
            features, losses, state = step(inputs, targets, state)
            yield Window(features[0].numpy(), targets[0], losses[0].numpy())

    return read


def pair_perplexity(network: TranslatorProtocol, batches: SentenceBatches) -> Callable[[], float]:
    """Return a function that scores the targets of `batches`, given their sources."""

    @tf.function(input_signature=PAIR_SIGNATURE, autograph=False)
    def loss_and_tokens(
        source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, target_mask: tf.Tensor
    ) -> tf.Tensor:
        logits = network.logits(network.features(source, source_mask, target))
        return tf.stack([cross_entropy(logits, target, target_mask), tf.reduce_sum(target_mask)])

    def perplexity() -> float:
        totals = [loss_and_tokens(*batch) for batch in batches.validation()]
        loss, tokens = np.array(totals, float).sum(axis=0)
        return float(np.exp(loss / tokens))

    return perplexity
