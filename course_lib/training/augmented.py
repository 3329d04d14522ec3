"""Batches of pairs that are changed at random, in a new way for each epoch."""

from collections.abc import Iterator
from random import Random

from course_lib.batching import SentenceBatches
from course_lib.batching.base import Batch
from course_lib.data.augmentation import SubwordSampler, random_number, renumber
from course_lib.planning.corpus_ids import CorpusIds, Sentences
from course_lib.planning.recipe import Recipe


class AugmentedBatches(SentenceBatches):
    """An epoch depends only on the seed and its number, so `position` is still the only state.

    The limit of length is applied before the changes, and `validation` gives the unchanged pairs.
    """

    def __init__(self, ids: CorpusIds, recipe: Recipe, seed: int, device: str) -> None:
        super().__init__(
            *ids.train,
            batch_size=recipe.batch_size,
            max_length=ids.length,
            seed=seed,
            device=device,
        )
        self._ids, self._device_name = ids, device
        self._source, self._target = ids.codecs["source"], ids.codecs["target"]
        self._renumbering = recipe.renumbering if ids.can_renumber else 0
        rate = recipe.subword_sampling if self._source.tokeniser.unit == "subword" else 0
        self._sample_subwords = SubwordSampler(self._source.vocabulary, rate)

    def training(self) -> Iterator[Batch]:
        while True:
            epoch = self.position // len(self)
            batches = SentenceBatches(
                *self._changed_pairs(epoch),
                batch_size=self.batch_size,
                seed=self.seed,
                device=self._device_name,
            )
            feed = batches.training()
            while self.position // len(self) == epoch:
                batches.position = self.position  # the caller may have set it
                self.position += 1
                yield next(feed)

    def _changed_pairs(self, epoch: int) -> tuple[Sentences, Sentences]:
        """The ids of this epoch's sources and targets."""
        random = Random(f"{self.seed} {epoch}")
        sources, targets = [], []
        for row in self._kept:
            source, target = self._ids.train[0][row], self._ids.train[1][row]
            if random.random() < self._renumbering:
                pair = renumber(self._ids.texts[row], lambda: random_number(random))
                if pair != self._ids.texts[row]:
                    source, target = self._source.encode(pair[0]), self._target.encode(pair[1])
            sources.append(self._sample_subwords(source, random))
            targets.append(target)
        return sources, targets
