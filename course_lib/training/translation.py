"""Predicting each token of a translation from its source and the tokens before it."""

from collections.abc import Sequence

import numpy as np

from course_lib.backend import keras, tf
from course_lib.batching import SentenceBatches
from course_lib.planning.corpus_ids import CorpusIds
from course_lib.planning.recipe import Recipe
from course_lib.training.augmented import AugmentedBatches
from course_lib.training.losses import has_linear_softmax, log_frequencies, softmax_loss
from course_lib.training.scoring.perplexity import PAIR_SIGNATURE, pair_perplexity
from course_lib.training.task import Task


class TranslationTask(Task):
    def __init__(
        self, network: keras.Model, recipe: Recipe, ids: CorpusIds, seed: int, device: str
    ) -> None:
        super().__init__(network, recipe)
        sources, targets = ids.train
        if recipe.renumbering or recipe.subword_sampling:
            self.batches = AugmentedBatches(ids, recipe, seed, device)
        else:
            self.batches = SentenceBatches(
                sources,
                targets,
                batch_size=recipe.batch_size,
                max_length=ids.length,
                seed=seed,
                device=device,
            )
        self.signature = PAIR_SIGNATURE
        tokens = [float(target_mask.sum()) for *_, target_mask in self.batches.validation()]
        self.tokens_per_batch = float(np.mean(tokens))
        if recipe.unigram_bias and has_linear_softmax(network):
            network.bias.assign(log_frequencies(np.concatenate(targets), ids.sizes["target"]))
        longest = max(ids.length, 200)  # or one page-long pair would need gigabytes of logits
        held_out = SentenceBatches(*ids.valid, batch_size=32, max_length=longest)
        self.validate = pair_perplexity(network, held_out)

    def loss(
        self, batch: Sequence[tf.Tensor], carried: Sequence[tf.Tensor], step: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        source, source_mask, target, mask = batch
        features = self.network.features(source, source_mask, target, training=True)
        loss = softmax_loss(self.network, features, target, mask, self.recipe.label_smoothing)
        return loss, tf.reduce_sum(mask), []
