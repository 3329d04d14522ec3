"""Predicting each token of a stream, with the state carried from one window to the next."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from course_lib.backend import keras, tf
from course_lib.batching import StreamWindows
from course_lib.errors import CourseError
from course_lib.planning.corpus_ids import CorpusIds
from course_lib.planning.recipe import Recipe
from course_lib.training.fast.losses import sampled_cross_entropy
from course_lib.training.losses import has_linear_softmax, log_frequencies, softmax_loss
from course_lib.training.scoring.perplexity import stream_perplexity
from course_lib.training.task import Task


class LanguageModellingTask(Task):
    def __init__(
        self, network: keras.Model, recipe: Recipe, ids: CorpusIds, seed: int, device: str
    ) -> None:
        batch_size, window = recipe.batch_size, recipe.length
        train = np.fromiter(chain.from_iterable(ids.train[0]), np.int32)
        valid = np.fromiter(chain.from_iterable(ids.valid[0]), np.int32)
        if len(train) <= batch_size * window or len(valid) < 2:
            raise CourseError(
                f"The text is too small: training has {len(train):,} tokens and needs over "
                f"{batch_size * window:,}; add more, or lower --batch-size."
            )
        self._zero_state = network.zero_state(batch_size)
        super().__init__(network, recipe, carried=tf.nest.flatten(self._zero_state))
        self.batches = StreamWindows(train, batch_size=batch_size, window=window, device=device)
        self.signature = [tf.TensorSpec([batch_size, window], tf.int32)] * 2  # inputs and targets
        self.tokens_per_batch = batch_size * window
        self.validate = stream_perplexity(network, valid)

        unigram = log_frequencies(train, ids.sizes["text"])
        if recipe.unigram_bias and has_linear_softmax(network):
            network.bias.assign(unigram)
        # The sampled softmax draws tokens in proportion to their frequency ** 0.75.
        self._log_q = tf.nn.log_softmax(0.75 * unigram)
        self._seed = seed

    def loss(
        self, batch: Sequence[tf.Tensor], carried: Sequence[tf.Tensor], step: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        inputs, targets = batch
        # `carried` is a flat list of variables. The network wants tensors, in its own structure.
        state = tf.nest.pack_sequence_as(self._zero_state, [tf.identity(x) for x in carried])
        features, state = self.network(inputs, state, training=True)
        loss = self._cross_entropy(features, targets, tf.cast(step, tf.int64))
        if self.recipe.activation_penalties:
            loss += _activation_penalty(features, *self.recipe.activation_penalties)
        tokens = tf.cast(tf.size(targets), tf.float32)
        return loss, tokens, tf.nest.flatten(state)

    def _cross_entropy(self, features: tf.Tensor, targets: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
        """The full softmax's loss or the sampled one's, as the recipe asks for this step."""
        network, recipe, count = self.network, self.recipe, self.recipe.sampled

        def full() -> tf.Tensor:
            return softmax_loss(network, features, targets, 1.0, recipe.label_smoothing)

        if not count or count >= len(self._log_q) or not has_linear_softmax(network):
            return full()

        def sampled() -> tf.Tensor:
            seed = tf.stack([np.int64(self._seed), step])  # so a resumed run draws the same tokens
            table, bias, smoothing = network.output_table, network.bias, recipe.label_smoothing
            return sampled_cross_entropy(
                features, targets, table, bias, self._log_q, count, seed, smoothing=smoothing
            )

        if recipe.sampled_until is None:
            return sampled()
        return tf.cond(step < recipe.sampled_until, sampled, full)


def _activation_penalty(features: tf.Tensor, size_weight: float, change_weight: float) -> tf.Tensor:
    """A penalty on features that are large, or that change much from one position to the next."""
    changes = features[:, 1:] - features[:, :-1]
    size_penalty = size_weight * tf.reduce_sum(tf.reduce_mean(features * features, axis=2))
    change_penalty = change_weight * tf.reduce_sum(tf.reduce_mean(changes * changes, axis=2))
    return size_penalty + change_penalty
