"""Predicting each token of a translation from its source and the tokens before it."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from sacrebleu.metrics import CHRF

from course_lib.backend import keras, tf
from course_lib.batching import SentenceBatches
from course_lib.models import Decoder, TextModel
from course_lib.planning.corpus_ids import CorpusIds
from course_lib.planning.recipe import Recipe
from course_lib.training.augmented import AugmentedBatches
from course_lib.training.losses import has_linear_softmax, log_frequencies, softmax_loss
from course_lib.training.scoring.perplexity import PAIR_SIGNATURE, pair_perplexity
from course_lib.training.task import Task

_MOST_TRANSLATED = 500  # pairs at each validation, since decoding is slower than scoring
_DECODED_TOGETHER = 128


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
        self.chrf = _greedy_chrf(network, ids, longest)

    def loss(
        self, batch: Sequence[tf.Tensor], carried: Sequence[tf.Tensor], step: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        source, source_mask, target, mask = batch
        features = self.network.features(source, source_mask, target, training=True)
        loss = softmax_loss(self.network, features, target, mask, self.recipe.label_smoothing)
        return loss, tf.reduce_sum(mask), []


def _greedy_chrf(network: keras.Model, ids: CorpusIds, longest: int) -> Callable[[], float]:
    """Return a function that translates an even sample of the validation pairs, and scores it."""
    sources, targets = ids.valid
    rows = [row for row in range(len(sources)) if len(sources[row]) <= longest]
    rows = rows[:: math.ceil(len(rows) / _MOST_TRANSLATED)]
    rows.sort(key=lambda row: len(sources[row]))  # so that a batch has little padding
    codec = ids.codecs["target"]
    references = [codec.tokeniser.as_asked(ids.valid_texts[row][1]) for row in rows]
    model = TextModel(network, ids.codecs)
    decoder = cache(lambda: Decoder(model))  # compiled at its first use

    def chrf() -> float:
        outputs = []
        for start in range(0, len(rows), _DECODED_TOGETHER):
            batch = rows[start : start + _DECODED_TOGETHER]
            # An untrained model seldom writes <eos>, so the references' lengths set a limit.
            limit = min(longest, 2 * max(len(targets[row]) for row in batch))
            beams = decoder().search([sources[row] for row in batch], limit)
            outputs += [codec.decode(beam[0].ids) for beam in beams]
        return CHRF().corpus_score(outputs, [references]).score

    return chrf
