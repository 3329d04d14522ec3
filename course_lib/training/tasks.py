"""What the loop needs to train each kind of model: a network, batches, a loss and a score."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from course_lib.backend import tf
from course_lib.batching import SentenceBatches, StreamWindows
from course_lib.batching.base import Batches
from course_lib.data import Codec
from course_lib.errors import CourseError
from course_lib.models import LanguageModel, LanguageModelConfig, Translator, TranslatorConfig
from course_lib.models.layers import share_of_batch
from course_lib.planning.encoding import Encoded
from course_lib.planning.presets import Recipe
from course_lib.training.evaluation import IDS, MASK, pair_perplexity, stream_perplexity
from course_lib.training.losses import (
    activation_penalty,
    fused_cross_entropy,
    log_frequencies,
    sampled_cross_entropy,
)
from course_lib.training.team import Team


class Share(NamedTuple):
    rows: tf.Tensor  # of the whole batch
    weights: tf.Tensor  # 1, or 0 for a row that only fills a place


class Task(ABC):
    recipe: Recipe
    network: Any
    codecs: dict[str, Codec]
    batches: Batches
    signature: list[Any]  # of a batch
    tokens_per_batch: float  # on average
    validate: Callable[[], float]
    carried: list[Any]  # variables that last from one step to the next

    @abstractmethod
    def loss(self, step: Any, share: Share, *batch: Any) -> list[tf.Tensor]:
        """The summed loss and the number of tokens in `share`, then its part of each `carried`."""

    def compile(self, optimizer: Any, team: Team | None = None) -> Any:
        """The training step. It is traced for all batch shapes at once."""
        recipe, weights, team = self.recipe, self.network.trainable_variables, team or Team()
        # We add the replicas' gradients up ourselves, since clipping needs the sum. Keras has no
        # public way to be told so, and would add them up again.
        optimizer._all_reduce_sum_gradients = list

        def on_replica(*batch: Any) -> list[tf.Tensor]:
            rows = tf.shape(batch[0])[0]
            share = Share(*team.share(rows))
            sharing = share_of_batch(share.rows, rows) if team.replicas > 1 else nullcontext()
            with sharing, tf.GradientTape() as tape:
                step = tf.cast(optimizer.iterations, tf.int64)
                results = self.loss(step, share, *(tf.gather(part, share.rows) for part in batch))
                per = (
                    tf.cast(rows, tf.float32) if recipe.loss_per == "row" else self.tokens_per_batch
                )
                objective = results[0] / per
            # An embedding's gradient is a list of rows with repeats; its norm needs them added up.
            gradients = [tf.convert_to_tensor(g) for g in tape.gradient(objective, weights)]
            sums = team.add_up([*gradients, *results])
            clipped, norm = tf.clip_by_global_norm(sums[: len(weights)], recipe.clip)
            optimizer.apply(clipped, weights)
            total, tokens, *carried = sums[len(weights) :]
            loss = tf.where(tf.math.is_finite(norm), total / tokens, np.nan)  # blame this batch
            return [loss, *carried]

        @tf.function(input_signature=self.signature, autograph=False)
        def train_step(*batch: Any) -> tf.Tensor:
            loss, *carried = team.run(on_replica, *batch)
            for variable, value in zip(self.carried, carried, strict=True):
                variable.assign(value)
            return loss

        return train_step


class LanguageModelling(Task):
    def __init__(self, recipe: Recipe, encoded: Encoded, seed: int, device: str = "cpu") -> None:
        self.recipe, self._seed = recipe, seed
        self.codecs, size = encoded.codecs, len(encoded.codecs["text"].vocabulary)
        ids, valid = (
            np.fromiter(chain.from_iterable(side), np.int32)
            for (side,) in (encoded.train, encoded.valid)
        )
        if len(ids) <= recipe.batch_size * recipe.length or len(valid) < 2:
            raise CourseError(
                f"The text is too small: training has {len(ids):,} tokens and needs over "
                f"{recipe.batch_size * recipe.length:,}; add more, or lower --batch-size."
            )
        self.batches = StreamWindows(
            ids, batch_size=recipe.batch_size, window=recipe.length, device=device
        )
        self.signature = [tf.TensorSpec([recipe.batch_size, recipe.length], tf.int32)] * 2
        self.tokens_per_batch = recipe.batch_size * recipe.length
        self.network = LanguageModel(LanguageModelConfig(size, **recipe.network))
        unigram = log_frequencies(ids, size)
        if recipe.unigram_bias:
            self.network.bias.assign(unigram)
        self._log_q = tf.nn.log_softmax(0.75 * unigram)
        self.carried = [tf.Variable(self.network.zero_state(recipe.batch_size), trainable=False)]
        self.validate = stream_perplexity(self.network, valid)

    def loss(self, step: Any, share: Share, *batch: Any) -> list[tf.Tensor]:
        (inputs, targets), (carried,), network = batch, self.carried, self.network
        state = tf.where(step % len(self.batches) == 0, 0.0, carried)  # an epoch starts afresh
        state = [tf.unstack(s) for s in tf.unstack(tf.gather(state, share.rows, axis=2))]
        features, state = network(inputs, state, training=True)
        mask = share.weights[:, None]  # [rows, 1]
        # Our rows of the state in their places, and zeros for the rows of the other replicas.
        ours = tf.transpose(tf.stack(state) * mask, [2, 0, 1, 3])
        ours = tf.math.unsorted_segment_sum(ours, share.rows, self.recipe.batch_size)
        total = self._cross_entropy(step, features, targets, mask)
        if self.recipe.activation_penalties:
            total += activation_penalty(features, mask, *self.recipe.activation_penalties)
        return [total, tf.reduce_sum(mask) * self.recipe.length, tf.transpose(ours, [1, 2, 0, 3])]

    def _cross_entropy(self, step: Any, features: Any, targets: Any, mask: Any) -> tf.Tensor:
        recipe, count = self.recipe, self.recipe.sampled or len(self._log_q)
        table, bias = map(tf.convert_to_tensor, (self.network.output_table, self.network.bias))
        given, seed = (features, targets, table, bias), tf.stack([np.int64(self._seed), step])
        full = partial(fused_cross_entropy, *given, mask, recipe.label_smoothing)
        sampled = partial(sampled_cross_entropy, *given, self._log_q, count, seed, mask)
        if count >= len(self._log_q):
            return full()
        if recipe.sampled_until is None:
            return sampled()
        return tf.cond(step < recipe.sampled_until, sampled, full)


class Translation(Task):
    def __init__(self, recipe: Recipe, encoded: Encoded, seed: int, device: str = "cpu") -> None:
        self.recipe, self.signature, self.carried = recipe, [IDS, MASK, IDS, MASK], []
        self.codecs, train = encoded.codecs, encoded.train
        self.batches = SentenceBatches(
            *train,
            batch_size=recipe.batch_size,
            max_length=encoded.length,
            seed=seed,
            device=device,
        )
        self.tokens_per_batch = float(
            np.mean([float(b[3].sum()) for b in self.batches.validation()])
        )
        sizes = [len(codec.vocabulary) for codec in self.codecs.values()]
        self.network = Translator(TranslatorConfig(sizes[0], sizes[1], **recipe.network))
        if recipe.unigram_bias:
            self.network.bias.assign(log_frequencies(np.concatenate(train[1]), sizes[1]))
        longest = max(encoded.length, 200)  # or one page-long pair would need gigabytes of logits
        held_out = SentenceBatches(*encoded.valid, batch_size=32, max_length=longest)
        self.validate = pair_perplexity(self.network, held_out)

    def loss(self, step: Any, share: Share, *batch: Any) -> list[tf.Tensor]:
        source, source_mask, target, target_mask = batch
        network, smoothing = self.network, self.recipe.label_smoothing
        features = network.features(source, source_mask, target, training=True)
        table = network.target_embedding.embeddings
        target_mask *= share.weights[:, None]
        total = fused_cross_entropy(features, target, table, network.bias, target_mask, smoothing)
        return [total, tf.reduce_sum(target_mask)]
