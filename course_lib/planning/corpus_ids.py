"""A corpus as the ids that a recipe will train on."""

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib.data import Codec, Corpus, Vocabulary
from course_lib.data.vocabulary import EOS, SOS, UNK
from course_lib.planning.recipe import Recipe
from course_lib.storage.model_codecs import codecs_of

Sentences = list[list[int]]
_MOST_VALIDATED = 4000  # pairs or lines: more would slow training, and choose no better


@dataclass(frozen=True)
class CorpusIds:
    codecs: dict[str, Codec]  # by side
    train: list[Sentences]  # one item for each side
    valid: list[Sentences]
    length: int  # a language model's window, or the longest sentence to train on
    texts: list[Any]  # the lines or pairs that `train` was made from
    valid_texts: list[Any]  # and those of `valid`

    @property
    def sizes(self) -> dict[str, int]:
        """The size of each side's vocabulary."""
        return {side: len(codec.vocabulary) for side, codec in self.codecs.items()}

    @property
    def can_renumber(self) -> bool:
        """Whether both sides can spell any number. Read as words, a new one would be `<unk>`."""
        return all(codec.tokeniser.unit in ("subword", "char") for codec in self.codecs.values())

    def lengths(self) -> NDArray[np.int64]:
        """[sides, training examples], in ids with `<eos>`."""
        return np.array([[len(ids) for ids in side] for side in self.train], np.int64)


def encode_corpus(corpus: Corpus, recipe: Recipe) -> CorpusIds:
    """Make each side's codec, or take that of the model to fine-tune, and encode the text."""
    held_out = corpus.splits.valid
    if corpus.parallel and held_out:  # pairs are taken evenly, but running text must run on
        held_out = held_out[:: math.ceil(len(held_out) / _MOST_VALIDATED)]
    held_out = held_out[:_MOST_VALIDATED]

    codecs = codecs_of(recipe.start_from) if recipe.start_from else {}
    train, valid = [], []
    for side, name in enumerate(recipe.sides):
        train_lines, valid_lines = corpus.splits.train, held_out
        if corpus.parallel:
            train_lines = [pair[side] for pair in train_lines]
            valid_lines = [pair[side] for pair in valid_lines]
        if name in codecs:
            sentences = [codecs[name].encode(line) for line in train_lines]
        else:
            codecs[name], sentences = _build_and_encode(train_lines, corpus, recipe, side)
        train.append(sentences)
        valid.append([codecs[name].encode(line) for line in valid_lines])
    length = _length_limit(train, recipe)
    return CorpusIds(codecs, train, valid, length, corpus.splits.train, held_out)


def _build_and_encode(
    lines: list[str], corpus: Corpus, recipe: Recipe, side: int
) -> tuple[Codec, Sentences]:
    """Return a new codec for the training `lines` of one side, and the ids of those lines."""
    tokeniser, max_size = corpus.tokenisers[side], recipe.max_sizes[side]
    if tokeniser.unit == "subword":
        codec = Codec.build(tokeniser, lines, max_size=min(max_size, recipe.subwords))
        return codec, [codec.encode(line) for line in lines]

    # Each line is split only once. `intern` keeps one copy of each token, to save memory.
    sentences = [tuple(map(sys.intern, tokeniser.split(line))) for line in lines]
    if corpus.vocabularies:
        vocabulary = corpus.vocabularies[side]
    else:
        specials = [EOS] if corpus.name == "ptb" else [UNK, SOS, EOS]
        vocabulary = Vocabulary.build(
            sentences, specials=specials, max_size=max_size, min_count=recipe.min_count
        )
    codec = Codec(tokeniser, vocabulary)
    return codec, [codec.encode_tokens(tokens) for tokens in sentences]


def _length_limit(train: list[Sentences], recipe: Recipe) -> int:
    """The recipe's `length`, raised as far as its `longest` to keep 98% of the pairs."""
    if not recipe.longest or not train[0]:
        return recipe.length
    longer_sides = [max(map(len, pair)) for pair in zip(*train, strict=True)]
    needed = math.ceil(np.percentile(longer_sides, 98))
    return min(max(needed, recipe.length), recipe.longest)
